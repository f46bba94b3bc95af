import json
from itertools import permutations

import numpy as np
import pytest
import yaml
from scipy import stats

from pathe.analysis.correlations import METRICS, SHORT, inductive, profiles, transductive
from pathe.analysis.permutation import correlate, holm
from pathe.errors import PatheError

NAMES = ("pearson", "spearman", "kendall")
TARGETS = ("link_mrr", "link_hits10", "link_efficiency")
GRAPHS = ("fb15k237", "wn18rr", "codex_l", "yago310")


@pytest.fixture(scope="module")
def published(shared):
    return yaml.safe_load((shared / "reference/published_analysis.yaml").read_bytes())


def by_graph(metrics, graphs):
    return {graph: {name: values[graph] for name, values in metrics.items()} for graph in graphs}


@pytest.fixture(scope="module")
def article(published):
    targets = {target: {graph: published["performance"][target][graph] for graph in GRAPHS} for target in TARGETS}
    return transductive(by_graph(published["structure"], GRAPHS), targets)


def test_the_published_inputs_give_the_published_coefficients(published, article):
    expected = published["correlations"]["transductive"]
    assert list(METRICS) == list(expected)
    assert list(SHORT) == [name for name, row in expected.items() if row.get("short_table")]
    for target in TARGETS:
        for metric, cell in article["cells"][target].items():
            # The inputs were published to six digits, of which lcc_fraction varies in the last three.
            slack = 3e-4 if metric == "lcc_fraction" else 1e-4
            assert [cell[name] for name in NAMES] == pytest.approx(expected[metric][target], abs=slack), metric


def test_the_published_perfect_matches_are_found_and_none_is_significant(article):
    def perfect(target):
        return {name for name, cell in article["cells"][target].items() if cell["kendall_concordance"] == 1}

    assert perfect("link_mrr") == perfect("link_hits10") == {"relation_entropy_norm", "paths_per_entity_mean"}
    degrees = {"triples_per_entity", "degree_mean", "degree_median", "degree_entropy"}
    assert perfect("link_efficiency") == degrees | {"clustering_mean"}
    cells = [cell for row in article["cells"].values() for cell in row.values()]
    assert article["comparisons"] == len(cells) == 87
    assert min(cell["spearman_p"] for cell in cells) == pytest.approx(1 / 12)
    assert {cell["spearman_p_holm"] for cell in cells} == {1}


def test_eight_of_the_ten_published_intervals_span_everything(article):
    intervals = [found["interval"] for found in article["bootstrap"]]
    assert len(intervals) == 10
    assert sum(interval == pytest.approx([-1, 1], abs=1e-3) for interval in intervals) == 8


def test_the_published_inductive_inputs_give_the_published_coefficients(published):
    scores = published["performance"]["inductive_hits10"]
    families = {name: {split: scores[split] for split in scores if split.startswith(name)} for name in GRAPHS[:2]}
    found = inductive(by_graph(published["inductive"], scores.keys() - {"kind"}), families)
    for metric, row in published["correlations"]["inductive"].items():
        assert [found["pooled"][metric][name] for name in ("n", *NAMES)] == pytest.approx([8, *row["pooled"]], abs=1e-4)
        for family in families:
            assert [found[family][metric][name] for name in NAMES[1:]] == pytest.approx(
                row[f"within_{family}"], abs=1e-4
            )
        if metric != "inference_num_relations":  # it has ties, where the published p is an approximation
            assert found["pooled"][metric]["kendall_p"] == pytest.approx(row["p"][2], abs=1e-4)


def test_coefficients_and_p_values_equal_scipy_over_every_order():
    x, y = np.array([1.0, 1, 4, 9, 2]), np.array([0.3, 0.1, 0.3, 0.8, 0.5])
    (cell,) = correlate(x[None], y)
    for name, coefficient in zip(NAMES, (stats.pearsonr, stats.spearmanr, stats.kendalltau), strict=True):
        null = np.array([coefficient(x, order)[0] for order in permutations(y)])
        assert cell[name] == pytest.approx(null[0])
        assert cell[f"{name}_p"] == pytest.approx((abs(null) >= abs(null[0]) - 1e-9).mean())


def test_an_undefined_metric_leaves_its_graph_out_and_a_constant_one_has_no_coefficient():
    metrics = np.array([[1, np.nan, 3, 4], [0.1, 0.1, 0.1, 0.1], [1, 2, np.nan, np.nan], [4, 3, 2, 1]])
    cells = correlate(metrics, np.array([1.0, 2, 3, 4]))
    found = [(cell["n"], cell["spearman"], cell["spearman_p"]) for cell in cells]
    assert found == [(3, 1, 1 / 3), (4, None, None), (2, None, None), (4, -1, 1 / 12)]


def test_too_many_graphs_to_enumerate_are_refused():
    with pytest.raises(PatheError, match="at most 9"):
        correlate(np.ones((1, 10)), np.arange(10.0))


def test_holm_on_paper():
    assert holm([0.04, 0.01, 0.6, 0.03, 0.7]) == pytest.approx([0.12, 0.05, 1, 0.12, 1])


def test_readings_and_profiles_on_paper():
    columns = {"degree_mean": [2, 1, 4, 3], "relation_gini": [1, 3, 2, 4], "assortativity": [0, None, 1, 2]}
    structures = {
        graph: dict.fromkeys(METRICS, 1) | {name: values[i] for name, values in columns.items()}
        for i, graph in enumerate("abcd")
    }
    study = transductive(structures, {"mrr": dict(zip("abcd", [0.1, 0.2, 0.3, 0.4], strict=True))})
    keys = ("effect", "spearman_concordance", "separates_halves")
    read = {name: [cell[key] for key in keys] for name, cell in study["cells"]["mrr"].items()}
    assert read["degree_mean"] == ["large", 0.6, True]
    assert read["relation_gini"] == ["large", -0.8, False]
    assert read["assortativity"] == ["large", None, True]
    assert read["transitivity"] == [None] * 3
    assert study["comparisons"] == 3

    found = profiles(structures)
    assert list(found["degree_mean"]["z"].values()) == pytest.approx(stats.zscore(columns["degree_mean"]))
    assert found["degree_mean"]["percent_above"]["b c"] == -75
    assert found["assortativity"]["z"]["b"] is found["transitivity"]["z"]["a"] is None
    json.dumps([study, found], allow_nan=False)
