"""The values of the article's repository, which has six significant digits, or four decimals where it says so."""

from functools import cache

import pytest
import yaml

from pathe.analysis.ceiling import ceilings
from pathe.analysis.structure.distances import PAIRS
from pathe.analysis.structure.inductive import inductive_metrics
from pathe.analysis.structure.metrics import flat, measure
from pathe.io.loading import load_graph

GRAPHS = ("fb15k237", "wn18rr")
FOUR_DECIMALS = ("degree_ratio", "train_relation_entropy_norm", "inference_relation_entropy_norm")


@pytest.fixture(scope="module")
def published(shared):
    return yaml.safe_load((shared / "reference" / "published_analysis.yaml").read_bytes())


@pytest.fixture(scope="module")
def measured(datasets):
    @cache
    def of(graph):
        dataset = load_graph(datasets / graph).dataset()
        return flat(measure(dataset)) | ceilings(dataset)

    return of


def sampling_error(name, value):
    """What another seed may change."""
    if name.startswith("reach_within"):  # three standard errors of the difference between two samples
        return {"abs": 3 * (2 * value * (1 - value) / PAIRS) ** 0.5}
    if name == "diameter_lower_bound":
        return {"abs": 1}
    return {"rel": 0.03 if name == "distance_std" or name.startswith("metapaths") else 0.01}


@pytest.mark.parametrize("graph", GRAPHS)
def test_exact_metrics_and_ceilings_match(published, measured, graph):
    rows = published["structure"] | published["query_level"]["ceiling"]
    exact = {name: row[graph] for name, row in rows.items() if row["kind"] == "exact"}
    assert len(exact) > 90
    assert {name: measured(graph)[name] for name in exact} == pytest.approx(exact, rel=1e-5, abs=0)


@pytest.mark.parametrize("graph", GRAPHS)
def test_sampled_metrics_agree(published, measured, graph):
    sampled = {name: row[graph] for name, row in published["structure"].items() if row["kind"] == "sampled"}
    expected = {name: pytest.approx(value, **sampling_error(name, value)) for name, value in sampled.items()}
    expected["clustering_mean"] = pytest.approx(sampled["clustering_mean"], rel=1e-5)  # the very same sample
    assert {name: measured(graph)[name] for name in sampled} == expected


@pytest.mark.parametrize("graph", [f"{family}_v{version}" for family in GRAPHS for version in (1, 2, 3, 4)])
def test_inductive_splits_match(published, datasets, graph):
    dataset = load_graph(datasets / graph).dataset()
    found, rows = inductive_metrics(dataset.train, dataset.inference.train), published["inductive"]
    found |= {name: round(found[name], 4) for name in FOUR_DECIMALS}
    expected = {name: row[graph] for name, row in rows.items()}
    assert {name: found[name] for name in rows} == pytest.approx(expected, rel=1e-5, abs=0)
