import numpy as np
import polars as pl
import pytest
import torch

from pathe.evaluation import ranking
from pathe.evaluation.ranking import NotANumberError, draw_negatives, metrics, rank, with_facts
from pathe.graph.graph import Graph, directed

RELATIONS = 3


class Table:
    """A scorer that looks up [entities, types, entities] scores."""

    def __init__(self, table):
        self.table, self.asked = table, []

    def scores(self, queries, candidates=None):
        self.asked.append(queries)
        return torch.from_numpy(self.table[queries[:, 0], queries[:, 1]])


def case(seed, entities=40, levels=6, dtype=np.float32):
    """Facts, some of them to rank, and scores with many ties."""
    rng = np.random.default_rng(seed)
    triples = np.unique(rng.integers([entities, RELATIONS, entities], size=(8 * entities, 3)), axis=0).astype(np.int32)
    facts = Graph(pl.Series([f"e{n}" for n in range(entities)]), ("a", "b", "c"), triples)
    table = rng.integers(levels, size=(entities, 2 * RELATIONS, entities)).astype(dtype)
    return facts, triples[rng.random(len(triples)) < 0.3], table


def brute_force(table, edge, facts, among):
    anchor, kind, answer = edge
    true = {t for s, k, t in directed(facts.triples, RELATIONS).tolist() if (s, k) == (anchor, kind)}
    row = table[anchor, kind]
    return 1 + sum((row[e] > row[answer]) + (row[e] == row[answer]) / 2 for e in among if e not in true)


@pytest.mark.parametrize(("seed", "levels"), [(0, 2), (1, 6), (2, 10**6)])
def test_ranks_equal_pykeens(seed, levels):
    from pykeen.evaluation import RankBasedEvaluator
    from pykeen.evaluation.evaluator import create_sparse_positive_filter_, filter_scores_

    facts, test, table = case(seed, levels=levels)
    edges = directed(test, RELATIONS)
    batch, known, rows = torch.tensor(test).long(), torch.tensor(facts.triples).long(), torch.arange(len(test))
    evaluator = RankBasedEvaluator(clear_on_finalize=False)
    for side, column, asked in (("tail", 2, edges[: len(test)]), ("head", 0, edges[len(test) :])):
        scores = Table(table).scores(asked)
        true = scores[rows, batch[:, column]]
        scores = filter_scores_(scores, create_sparse_positive_filter_(batch, known, filter_col=column)[0])
        scores[rows, batch[:, column]] = true
        evaluator.process_scores_(batch, side, scores, true_scores=true[:, None])
    theirs = np.concatenate([*evaluator.ranks["tail", "realistic"], *evaluator.ranks["head", "realistic"]])
    ours = rank(Table(table), edges, facts)["all"]
    np.testing.assert_array_equal(ours, theirs)
    result = evaluator.finalize()
    for key, name in {"mrr": "mrr", "hits1": "hits@1", "hits3": "hits@3", "hits10": "hits@10"}.items():
        assert metrics(ours)[key] == pytest.approx(result.get_metric(name), abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_protocols_and_candidates_equal_brute_force(seed, monkeypatch):
    monkeypatch.setattr(ranking, "SCORES_AT_ONCE", 1)
    facts, test, table = case(seed, dtype=np.float64)
    candidates = np.flatnonzero(np.random.default_rng(seed).random(40) < 0.6) if seed else np.arange(40)
    edges = directed(test, RELATIONS)
    edges = edges[np.isin(edges[:, 2], candidates)]
    ranks = rank(Table(table), edges, facts, num_seen=30, candidates=candidates if seed else None)
    seen = candidates[candidates < 30]
    np.testing.assert_array_equal(ranks["all"], [brute_force(table, edge, facts, candidates) for edge in edges])
    np.testing.assert_array_equal(
        ranks["seen"], [brute_force(table, edge, facts, seen) if edge[::2].max() < 30 else np.nan for edge in edges]
    )


def test_constant_scores_rank_in_the_middle():
    facts, test, table = case(0, levels=1)
    edges = directed(test, RELATIONS)
    rivals = 40 - np.bincount(facts.answers(edges[:, 0], edges[:, 1])[0])
    np.testing.assert_array_equal(rank(Table(table), edges, facts)["all"], 1 + rivals / 2)


@pytest.mark.parametrize("place", ["answer", "rival"])
def test_a_nan_score_is_an_error(place):
    facts, test, table = case(0)
    head, relation, tail = test[0]
    table[head, relation, tail if place == "answer" else (tail + 1) % 40] = np.nan
    with pytest.raises(NotANumberError):
        rank(Table(table), test, facts)


def test_the_model_is_asked_each_query_once_and_never_shown_an_answer():
    facts, test, table = case(0)
    scorer = Table(table)
    rank(scorer, test, facts)
    assert sorted(np.concatenate(scorer.asked).tolist()) == np.unique(test[:, :2], axis=0).tolist()


@pytest.mark.parametrize("entities", [30, 90])
def test_sampled_negatives_are_distinct_non_answers_and_rank_as_brute_force(entities):
    facts, test, table = case(0, entities)
    edges = directed(test[:10], RELATIONS)
    negatives = draw_negatives(edges, facts, np.arange(entities), 1)
    ranks = rank(Table(table), edges, facts, negatives=negatives)["sampled"]
    generators = [np.random.default_rng((seed, 1)) for seed in range(5)]
    for edge, drawn, found in zip(edges, negatives, ranks, strict=True):
        free = np.setdiff1d(np.arange(entities), facts.answers(edge[:1], edge[1:2])[1])
        expected = [generator.choice(free, min(50, len(free)), replace=False).tolist() for generator in generators]
        assert [row[row >= 0].tolist() for row in drawn] == expected
        assert found.tolist() == [brute_force(table, edge, facts, row) for row in expected]


def test_a_filter_holds_each_fact_once_in_order():
    facts, test, _ = case(0)
    half = Graph(facts.entities, facts.relations, facts.triples[::2])
    np.testing.assert_array_equal(with_facts(half, facts.triples[1::2], test).triples, facts.triples)


def test_metrics_skip_queries_without_a_rank_and_test_fractional_ranks():
    found = metrics(np.array([1, 1.5, np.nan, 10.5]))
    assert found == pytest.approx(
        {"mrr": (1 + 2 / 3 + 2 / 21) / 3, "hits1": 1 / 3, "hits3": 2 / 3, "hits10": 2 / 3, "queries": 3}
    )
    assert metrics(np.array([np.nan]))["mrr"] is None
