import numpy as np
import polars as pl
import pytest
import torch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path

from pathe.errors import PatheError
from pathe.evaluation.ranking import rank, with_facts
from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.models.bridge import Bridge, BridgeConfig, model, network
from pathe.models.bridge.defaults import distances
from pathe.models.bridge.propagation import propagate
from pathe.training.trainer import train_model


def graph_of(triples, entities, relations=3):
    labels = pl.Series(np.arange(entities)).cast(pl.String)
    return Graph(labels, tuple(map(str, range(relations))), np.unique(np.array(triples, np.int32), axis=0))


def random_triples(rng, entities, count, skew=1):
    ends = (entities * rng.random((count, 2)) ** skew).astype(np.int32)
    return rng.permutation(np.unique(np.insert(ends, 1, rng.integers(3, size=count), axis=1), axis=0))


def composed_triples(rng, entities):
    """Relation 2 is relation 0 followed by relation 1, and comes first."""
    ids, first, second = np.arange(entities), rng.permutation(entities), rng.permutation(entities)
    parts = [np.stack([ids, np.full(entities, r), to], 1) for r, to in ((2, second[first]), (0, first), (1, second))]
    return np.concatenate(parts).astype(np.int32)


def untrained(graph, **settings):
    torch.manual_seed(0)
    bridge = Bridge(
        BridgeConfig(**{"hops": 4, "senders": 12, "shortlist": 20, "statistics": True} | settings), graph.relations
    )
    for parameter in bridge.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return bridge.eval()


def mrr(bridge, graph, held_out):
    ranks = rank(bridge.scorer(graph), directed(held_out, graph.num_relations), with_facts(graph, held_out))
    return np.mean(1 / ranks["all"])


def fit(graph, valid, steps=60):
    return train_model(graph, valid, settings={"train.steps": steps, "train.validations": 0}).model


@pytest.fixture(scope="module")
def composer():
    triples = composed_triples(np.random.default_rng(0), 300)
    return fit(graph_of(triples[40:], 300), triples[:40])


def test_a_random_graph_ranks_at_chance():
    triples = random_triples(np.random.default_rng(0), 200, 2500)
    graph, held_out = graph_of(triples[600:], 200), triples[:600]
    bridge = fit(graph, held_out[:100], 100)
    assert mrr(bridge, graph, held_out) == pytest.approx(np.mean(1 / np.arange(1, 198)), abs=0.01)  # 4 standard errors
    # A target edge that showed through in training would bring the loss near 0.
    assert bridge.loss(graph, graph.triples[::10], Hiding(), np.random.default_rng(0)) > 0.9 * 1.3 * np.log(197)


def test_a_rule_carries_over_to_new_entities(composer):
    triples = composed_triples(np.random.default_rng(1), 500)
    assert mrr(composer, graph_of(triples[100:], 500), triples[:100]) > 0.95


def test_the_explanation_is_the_rule(composer):
    triples = composed_triples(np.random.default_rng(1), 500)
    graph = graph_of(triples[20:], 500)
    for (head, _, tail), paths in zip(triples[:20], composer.scorer(graph).paths(triples[:20], None, 3), strict=True):
        assert paths[0].edges[:, 1].tolist() == [0, 1]
        for path in paths:
            assert graph.contains(path.edges).all()
            assert [head, *path.edges[:, 2]] == [*path.edges[:, 0], tail]


def test_training_on_part_of_a_large_graph_learns_the_rule(monkeypatch):
    monkeypatch.setattr(model, "MOST_CONTEXTS", 0)
    triples = composed_triples(np.random.default_rng(0), 6000)
    graph = graph_of(triples[40:], 6000)
    assert mrr(fit(graph, triples[:40]), graph, triples[:40]) > 0.95


def test_a_part_that_holds_the_whole_graph_gives_the_same_loss(monkeypatch):
    graph = graph_of(random_triples(np.random.default_rng(0), 60, 300, skew=2), 70)
    bridge = untrained(graph, negatives=100, fanout=40, fanin=5)
    whole = bridge.loss(graph, graph.triples[::30], Hiding(), np.random.default_rng(0))
    monkeypatch.setattr(model, "MOST_CONTEXTS", 0)
    torch.testing.assert_close(bridge.loss(graph, graph.triples[::30], Hiding(), np.random.default_rng(0)), whole)


def test_hidden_facts_leave_no_trace_in_later_scores():
    graph = graph_of(random_triples(np.random.default_rng(0), 80, 400, skew=2), 80)
    bridge = untrained(graph)
    used = bridge.scorer(graph)
    for edges in (graph.triples[:3], graph.triples[50:60], graph.triples[90:92]):
        assert used.scores_without(edges, Hiding()).equal(bridge.scorer(graph).scores_without(edges, Hiding()))


def test_scores_do_not_depend_on_the_other_queries():
    graph = graph_of(random_triples(np.random.default_rng(0), 80, 400, skew=2), 80)
    scorer, queries = untrained(graph).scorer(graph), directed(graph.triples[::9], 3)[:, :2]
    alone = torch.cat([scorer.scores(query[None]) for query in queries])
    torch.testing.assert_close(scorer.scores(queries), alone, atol=1e-3, rtol=1e-4)


def test_scores_do_not_depend_on_the_held_out_answer():
    rng = np.random.default_rng(0)
    graph = graph_of(random_triples(rng, 80, 400, skew=2), 80)
    scorer = untrained(graph).scorer(graph)
    scores = scorer.scores(np.array([[3, 1]]))[0]
    free = np.setdiff1d(np.arange(80), graph.answers(np.array([3]), np.array([1]))[1])
    for answer in free[::7]:
        edge = np.array([[3, 1, answer]], np.int32)
        expected = (scores[free] > scores[answer]).sum() + ((scores[free] == scores[answer]).sum() + 1) / 2
        assert rank(scorer, edge, with_facts(graph, edge))["all"] == expected.item()


@pytest.mark.parametrize("every_link", [False, True])
def test_a_hidden_edge_is_as_good_as_absent(every_link):
    graph = graph_of(random_triples(np.random.default_rng(0), 40, 300, skew=2), 40)
    bridge, hiding = untrained(graph, fanout=40, fanin=5, statistics=False), Hiding(every_link=every_link)
    for triple in graph.triples[::15]:
        linked = (np.sort(graph.triples[:, ::2]) == np.sort(triple[::2])).all(1)
        rest = graph_of(graph.triples[~(linked if every_link else (graph.triples == triple).all(1))], 40)
        edges = directed(triple[None], 3)
        hidden, absent = (bridge.scorer(g).scores_without(edges, hiding) for g in (graph, rest))
        read = torch.ones_like(hidden, dtype=torch.bool)
        read[rest.answers(edges[:, 0], edges[:, 1])] = False
        torch.testing.assert_close(hidden[read], absent[read], atol=1e-4, rtol=1e-4)


def test_interchangeable_entities_tie_exactly():
    leaves = np.arange(50, 87)
    core = random_triples(np.random.default_rng(0), 50, 200)
    graph = graph_of([*core, *[(1, 0, leaf) for leaf in leaves]], 100)
    for shortlist in (20, 1024):
        scores = untrained(graph, shortlist=shortlist).scorer(graph).scores(core[:9, :2] % [50, 2] + [0, 1])
        assert (scores[:, leaves] == scores[:, 50:51]).all()
        assert (scores[:, 87:] == scores[:, 87:88]).all()


def test_a_hub_costs_a_query_no_more_than_its_limits():
    graph = graph_of([*((spoke, 0, 0) for spoke in range(1, 100_001)), (1, 1, 2), (2, 1, 3)], 100_001)
    scorer = untrained(graph).scorer(graph)
    scorer.limits = scorer.limits._replace(hub_edges=1000, least_worth=-np.inf)
    with scorer.explainer(np.array([[0, 1, 3], [1, 2, 0], [1, 1, 3]]), None) as explainer:
        assert 0 < max(map(len, explainer.messages())) < 100


def test_the_torch_form_gives_the_same_loss_and_scores(monkeypatch):
    graph = graph_of(random_triples(np.random.default_rng(0), 60, 300, skew=2), 60)
    bridge = untrained(graph, negatives=10)

    def results():
        loss = bridge.loss(graph, graph.triples[:8], Hiding(), np.random.default_rng(0))
        return loss, bridge.scorer(graph).scores(graph.triples[:8, :2])

    compiled = results()
    monkeypatch.setattr(network, "find_shortlist", propagate)
    torch.testing.assert_close(results(), compiled, atol=1e-4, rtol=1e-4)


def test_distances_equal_scipy():
    rng = np.random.default_rng(0)
    graph, pairs = graph_of(random_triples(rng, 100, 110), 100), rng.integers(100, size=(150, 2))
    lengths = shortest_path(
        coo_array((np.ones(len(graph.triples)), graph.triples.T[::2]), (100, 100)).sign(), directed=False
    )
    np.testing.assert_array_equal(distances(graph, pairs, 4), lengths[tuple(pairs.T)].clip(max=5))


@pytest.mark.parametrize(("gap", "hops"), [(2, 4), (4, 5), (9, 6)])
def test_hops_follow_the_validation_pairs(gap, hops):
    chain = graph_of([(i, 0, i + 1) for i in range(99)], 100)
    assert Bridge.complete(BridgeConfig(), chain, np.array([(i, 1, i + gap) for i in range(50)])).hops == hops


def test_a_width_that_the_kernel_cannot_take_is_refused():
    with pytest.raises(PatheError, match="one of 8, 16"):
        BridgeConfig(width=48)
