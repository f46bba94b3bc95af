import itertools
from collections import Counter

import numpy as np
import polars as pl
import pytest
import torch

from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.kernels.bags import routed_bag_sums, routed_bag_sums_torch
from pathe.kernels.bridge.evidence import rule_scores
from pathe.models.bridge import Bridge, BridgeConfig, mining
from pathe.models.bridge.contexts import Contexts, hidden_types, log_counts
from pathe.models.bridge.statistics import Statistics

RELATIONS, TYPES = 3, 6


def graph_of(triples, entities=25):
    labels = pl.Series(np.arange(entities)).cast(pl.String)
    return Graph(labels, tuple(map(str, range(RELATIONS))), np.unique(np.array(triples, np.int32), axis=0))


def random_graph(seed, entities=25, count=130):
    rng = np.random.default_rng(seed)
    ends = (entities * rng.random((count, 2)) ** 1.5).astype(int)
    return graph_of(np.insert(ends, 1, rng.integers(RELATIONS, size=count), axis=1), entities)


def two_steps(graph):
    """Every (start, first type, middle, second type, end) whose middle is neither of its ends."""
    edges = directed(graph.triples, RELATIONS).tolist()
    joined = itertools.product(edges, edges)
    return [(a, r, z, s, b) for (a, r, z), (y, s, b) in joined if y == z and z not in (a, b)]


def hits_by_brute_force(graph, asked):
    facts = {(a, b) for a, r, b in directed(graph.triples, RELATIONS).tolist() if r == asked}
    return Counter(r * TYPES + s for a, r, _, s, b in two_steps(graph) if (a, b) in facts)


def described(graph, edges, hiding):
    queries, own = Contexts.of(graph).answered_queries(graph, edges, hidden_types(graph, edges, hiding))
    return queries, Statistics.of(graph).of_queries(edges, queries, own)


@pytest.mark.parametrize("seed", range(3))
def test_rules_are_counted_as_by_brute_force(seed):
    graph = random_graph(seed)
    graph = graph_of(graph.triples[graph.triples[:, 0] != graph.triples[:, 2]])
    paths = Counter(r * TYPES + s for a, r, _, s, b in two_steps(graph) if a != b or s != (r + RELATIONS) % TYPES)
    for asked, mined in enumerate(Statistics.of(graph).miner._mined(np.arange(TYPES))):
        assert dict(zip(mined.keys, mined.hits, strict=True)) == hits_by_brute_force(graph, asked)
        assert mined.bodies.tolist() == [paths[key] for key in mined.keys]


@pytest.mark.parametrize("seed", range(3))
def test_a_hidden_fact_counts_in_no_share_and_no_rule(seed):
    graph = random_graph(seed)
    triples = graph.triples[graph.triples[:, 0] != graph.triples[:, 2]]
    graph = graph_of(triples)
    for triple in triples[::6]:
        rest = graph_of(triples[~(np.sort(triples[:, ::2]) == np.sort(triple[::2])).all(1)])
        for edge in directed(triple[None], RELATIONS):
            hidden, absent = (described(g, edge[None], Hiding(every_link=True))[1] for g in (graph, rest))
            recalls = [
                {key: pytest.approx(recall) for key, recall in zip(r.key, r.recall, strict=True) if recall}
                for r in (hidden.rules, absent.rules)
            ]
            assert recalls[0] == recalls[1]
            np.testing.assert_array_equal(hidden.pair_row, absent.pair_row)
            np.testing.assert_allclose(hidden.shares[:, :11], absent.shares[:, :11], atol=1e-6)
            # The rest are divided by the sizes of the whole graph, which are a little larger.
            np.testing.assert_allclose(hidden.shares, absent.shares, rtol=0.25, atol=1e-6)


def test_type_features_leave_out_a_batch():
    graph = random_graph(0, 200, 900)
    edges = directed(graph.triples[::40], RELATIONS)
    rest = graph_of(np.delete(graph.triples, np.s_[::40], axis=0), 200)
    features = Statistics.of(graph).type_features(edges, hidden_types(graph, edges, Hiding()))
    np.testing.assert_allclose(features, Statistics.of(rest).type_features(), atol=0.006)
    assert np.abs(features - Statistics.of(graph).type_features()).max() > 0.006


@pytest.mark.parametrize("seed", range(3))
def test_rule_scores_equal_brute_force(seed):
    graph = random_graph(seed)
    graph = graph_of(graph.triples[graph.triples[:, 0] != graph.triples[:, 2]])
    triple = graph.triples[2:3]
    queries, statistics = described(graph, triple, Hiding())
    rules, rest = statistics.rules, graph_of(np.delete(graph.triples, 2, axis=0))
    anchor, asked = triple[0, :2]
    expected, sizes = np.zeros((25, 7)), rest.counts.toarray()

    def note(entity, family, confidence):
        expected[entity, family : family + 2] += max(0, confidence - expected[entity, family]), confidence

    def targets(entity, edge_type):
        return {b for a, r, b in directed(rest.triples, RELATIONS).tolist() if (a, r) == (entity, edge_type)}

    for start, first, middle, second, end in two_steps(rest):
        if start == anchor != end:
            for rule in np.flatnonzero((rules.key == first * TYPES + second) & (rules.confidence > 0)):
                note(end, 0, rules.confidence[rule])
                expected[end, 6] += rules.recall[rule] / sizes[start, first] / sizes[middle, second]
    for constant, edge_type in itertools.product(range(25), range(TYPES)):
        alike = targets(constant, edge_type)
        if anchor in alike:
            answers = [found for other in alike - {anchor} if (found := targets(other, asked))]
            for end, count in Counter(end for found in answers for end in found - {constant}).items():
                note(end, 2, count / (len(answers) + 2))
        for end in alike if constant != anchor else ():
            note(end, 4, len(alike & targets(anchor, asked)) / (len(alike) + 2))
    scores = rule_scores(Contexts.of(graph).edges, queries, rules, 999, np.arange(25, dtype=np.int32)[None])[0]
    assert expected.any(axis=0).all()
    np.testing.assert_allclose(scores[1:], expected, rtol=1e-4)
    stated = rest.answers(triple[:, 0], triple[:, 1])[1]
    np.testing.assert_allclose(scores[0], np.delete(expected, stated, axis=0).max(0), rtol=1e-4)


def test_renaming_entities_and_relations_changes_no_score(monkeypatch):
    monkeypatch.setattr(mining, "MOST_FACTS", 40)  # so that the facts are sampled
    graph, rng = random_graph(0, 120, 700), np.random.default_rng(0)
    torch.manual_seed(0)
    model = Bridge(BridgeConfig(hops=3, senders=8, statistics=True), ()).eval()
    for parameter in model.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    entities, relations = rng.permutation(120), np.array([2, 0, 1])

    def renamed(triples):
        return np.stack([entities[triples[:, 0]], relations[triples[:, 1]], entities[triples[:, 2]]], axis=1)

    asked = graph.triples[::30]
    before = model.scorer(graph).scores(directed(asked, RELATIONS)[:, :2])
    after = model.scorer(graph_of(renamed(graph.triples), 120)).scores(directed(renamed(asked), RELATIONS)[:, :2])
    torch.testing.assert_close(after[:, entities], before, atol=1e-3, rtol=1e-3)


def test_routed_bag_sums_equal_their_torch_form():
    rng, weights = np.random.default_rng(0), log_counts(random_graph(0).counts)
    bags, routes = rng.integers(25, size=(9, 5), dtype=np.int32), rng.integers(7, size=(9, TYPES), dtype=np.int32)
    table, pull = torch.randn(7, 32, requires_grad=True), torch.randn(9, 5, 32)
    ours, theirs = (form(weights, bags, routes, table) for form in (routed_bag_sums, routed_bag_sums_torch))
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        *(torch.autograd.grad(sums, table, pull) for sums in (ours, theirs)), atol=1e-4, rtol=1e-4
    )
