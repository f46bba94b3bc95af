import json

import numpy as np
import polars as pl
import pytest
import yaml
from scipy import stats

import pathe
from pathe.analysis.covariates import aligned, query_table
from pathe.analysis.pooling import COVARIATES, moments, pooled_regression, reweighted_mrr, standardised_ols
from pathe.analysis.queries import quantiles, spearman, study_queries
from pathe.errors import PatheError
from pathe.evaluation.evaluator import evaluate_model
from pathe.models.checkpoint import Trained
from pathe.models.popularity import Popularity, PopularityConfig


@pytest.fixture
def paper(tmp_path, write_triples):
    """a, b and c have one context. The first test triple names an entity that training lacks."""
    splits = {
        "train": ["a likes x", "b likes x", "c likes y", "x near y", "y likes x"],
        "valid": ["b likes y"],
        "test": ["a likes new", "a likes y", "c near x"],
    }
    for name, triples in splits.items():
        write_triples(tmp_path / f"{name}.tsv", map(str.split, triples))
    return pathe.load_graph(tmp_path).dataset()


def rank_file(dataset, tails, heads):
    """With a row of nulls for the triple that names the new entity, and in another order than the queries."""
    seen = iter(zip(tails, heads, strict=True))
    rows = []
    for number, triple in enumerate(dataset.test):
        ranks = next(seen) if triple[2] < dataset.train.num_entities else (None, None)
        rows += [(number, side, rank) for side, rank in zip(("tail", "head"), ranks, strict=True)]
    return pl.DataFrame(rows[::-1], {"query": pl.Int64, "side": pl.String, "rank_seen": pl.Float64}, orient="row")


def test_covariates_of_a_graph_worked_out_on_paper(paper):
    # (?, likes, y) has the answers a, b and c, so a has no rival in its class; (?, near, x) has c alone.
    assert query_table(paper).drop("query").rows() == [
        ("tail", 3, 3, 1, 1, 4),
        ("tail", 4, 2, 1, 1, 1),
        ("head", 1, 1, 1, 3, 4),
        ("head", 1, 1, 3, 4, 1),
    ]


def test_a_study_worked_out_on_paper(paper):
    ranks = {"pathe": ([1, 2], [4, 5]), "complex": ([1, 1], [2, 2]), "popularity": ([2, 2], [1, 10])}
    study = study_queries(paper, {model: rank_file(paper, *sides) for model, sides in ranks.items()})
    json.dumps(study, allow_nan=False)
    own = study["models"]["pathe"]
    assert own["overall"]["mrr"] == pytest.approx((1 + 1 / 2 + 1 / 4 + 1 / 5) / 4)
    assert [group["mrr"] for group in own["by_side"].values()] == pytest.approx([0.75, 0.225])
    assert [group["mrr"] for group in own["by_degree"].values()] == pytest.approx([0.225, 0.75, *[None] * 5])
    assert own["by_k"]["3-5"] == dict(queries=1, mrr=0.2, hits1=0, hits10=1, median_degree=1, share_k_is_1=0)
    assert own["by_degree_and_k"]["1-5"]["2-10"] == {"queries": 1, "mrr": 0.2}
    assert [own["retained_share"][name] for name in ("overall", "1-2", ">100")] == pytest.approx([0.65, 0.45, None])
    assert own["against_popularity"] == pytest.approx({"better": 0.5, "worse": 0.25, "mrr_of_the_better": 0.675})
    assert own["spearman_with_rank"]["answer_degree"] == pytest.approx(stats.spearmanr([1, 2, 4, 5], [3, 4, 1, 1])[0])
    assert study["agreement"][0] == {"models": ["pathe", "complex"], "spearman": pytest.approx(0.8**0.5)}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda ranks: ranks.filter(pl.col("side") == "tail"),
        lambda ranks: ranks.with_columns(pl.col("query") + 1),
        lambda ranks: ranks.with_columns(side=pl.lit("tail")),
        lambda ranks: ranks.fill_null(1),
    ],
)
def test_ranks_of_other_queries_are_refused(paper, spoil):
    with pytest.raises(PatheError, match=r"old\.parquet ranks other queries"):
        aligned(query_table(paper), spoil(rank_file(paper, [1, 2], [3, 4])), "old.parquet")


@pytest.mark.parametrize("graph", ["fb15k237", "wn18rr"])
def test_popularity_by_degree_is_the_published_one(shared, datasets, graph):
    published = yaml.safe_load((shared / "reference/published_analysis.yaml").read_bytes())["query_level"]
    dataset = pathe.load_graph(datasets / graph).dataset()
    model = Trained(model=Popularity(PopularityConfig(), dataset.train.relations))
    ranks = evaluate_model(model, dataset, assume_new=True).table()
    bins = study_queries(dataset, {"popularity": ranks})["models"]["popularity"]["by_degree"]
    expected = published["by_answer_degree"]
    assert list(bins) == expected["bins"]
    assert [group["queries"] for group in bins.values()] == expected["num_queries"][graph]
    assert [group["mrr"] for group in bins.values()] == pytest.approx(expected["popularity_mrr"][graph], rel=1e-5)


def test_reweighting_the_published_bins_gives_the_published_values(shared):
    published = yaml.safe_load((shared / "reference/published_analysis.yaml").read_bytes())["query_level"]
    bins = published["by_answer_degree"]
    for name, row in published["reweighted_mrr"].items():
        rates = bins["pathe_mrr"][name.removeprefix("rates_of_")]
        for graph in row.keys() - {"kind"}:
            assert reweighted_mrr(rates, bins["num_queries"][graph]) == pytest.approx(row[graph], abs=6e-5)


def test_reweighting_leaves_out_the_bins_that_a_graph_lacks():
    assert reweighted_mrr([None, 0.2, 0.6], [90, 3, 1]) == pytest.approx(0.3)
    assert reweighted_mrr([None, 0.2], [5, 0]) is None


def test_partial_spearman_agrees_with_the_inverse_of_the_correlation_matrix():
    values = np.random.default_rng(0).integers(6, size=(200, 4)).cumsum(axis=1)
    for count in (2, 3, 4):
        precision = np.linalg.inv(np.corrcoef(stats.rankdata(values[:, :count], axis=0).T))
        expected = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
        assert spearman(*values[:, :count].T) == pytest.approx(expected)
    first, second, constant = values[:, 0], values[:, 1], np.ones(200)
    assert spearman(first, second, constant) == pytest.approx(stats.spearmanr(first, second)[0])
    assert spearman(first, constant) is None
    assert spearman(first, second, second**2) is None


def test_quantile_groups_are_those_of_pandas():
    import pandas as pd

    values = np.random.default_rng(0).geometric(0.3, 501)
    for count in (5, 10):
        expected = pd.qcut(values, count, labels=False, duplicates="drop")
        groups = quantiles(values, count)
        assert [group.tolist() for group in groups.values()] == [(expected == i).tolist() for i in np.unique(expected)]
    assert list(quantiles(np.array([1, 2, 3, 9]), 2)) == ["1-2", "3-9"]
    assert list(quantiles(np.full(4, 7), 5)) == ["7"]


def sample(seed, size):
    rng = np.random.default_rng(seed)
    covariates = rng.geometric(0.1, (size, 5)).cumsum(axis=1)
    return covariates, np.ceil(covariates[:, 1] / covariates[:, 0] * rng.lognormal(seed, 1, size))


def least_squares(inputs, target):
    design = np.column_stack([np.ones(len(target)), inputs])
    weights = np.linalg.lstsq(design, target)[0]
    return weights[1:], 1 - np.var(target - design @ weights) / np.var(target)


def test_the_standardised_regression_equals_least_squares_on_the_queries():
    covariates, ranks = sample(0, 300)
    weights, r2 = least_squares(stats.zscore(np.log1p(covariates)), stats.zscore(np.log(ranks)))
    assert list(standardised_ols(moments(covariates, ranks)).values()) == pytest.approx([*weights, r2], abs=1e-6)


def test_a_coefficient_that_the_queries_do_not_decide_is_null():
    covariates, ranks = sample(0, 300)
    covariates[:, COVARIATES.index("k")] = 1
    assert [name for name, value in standardised_ols(moments(covariates, ranks)).items() if value is None] == ["k"]
    covariates[:, 1] = covariates[:, 0]
    assert [name for name, value in standardised_ols(moments(covariates, ranks)).items() if value] == ["r2"]
    assert not any(standardised_ols(moments(covariates, np.full(300, 3.0))).values())


@pytest.mark.parametrize("count", [0, 1, 5])
def test_the_pooled_regression_equals_least_squares_with_indicators(count):
    sizes = [50, 200, 90]
    graphs = {f"graph{seed}": sample(seed, size) for seed, size in enumerate(sizes)}
    covariates, ranks = map(np.concatenate, zip(*graphs.values(), strict=True))
    indicators = np.eye(3).repeat(sizes, axis=0)[:, 1:]
    weights, r2 = least_squares(np.column_stack([indicators, np.log1p(covariates[:, :count])]), np.log(ranks))
    found, gaps = pooled_regression({name: moments(*graph) for name, graph in graphs.items()}, count)
    assert [found, *gaps.values()] == pytest.approx([r2, 0, *weights[:2]], abs=1e-6)
