import numpy as np
import polars as pl
import pytest

from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.models.confidence import demand
from pathe.models.confidence.demand import DEMAND, Demand


def random_graph(seed, entities=7, relations=3, size=30):
    """Small and dense, so that it has loops, twins, parallel edges and entities with a single fact."""
    triples = np.random.default_rng(seed).integers([entities, relations, entities], size=(size, 3))
    labels = pl.Series([f"e{number}" for number in range(entities + 1)])
    return Graph(labels, tuple("pqrs"[: relations + 1]), np.unique(triples, axis=0).astype(np.int32))


def every_query(graph):
    return np.array(list(np.ndindex(graph.num_entities, 2 * graph.num_relations)), np.int32)


@pytest.mark.parametrize("seed", range(3))
def test_features_agree_with_counting_by_hand(seed):
    graph = random_graph(seed, size=18)
    counts, count, queries = graph.counts.toarray(), graph.num_relations, every_query(graph)
    for (anchor, asked), row in zip(queries, Demand(graph).open(queries), strict=True):
        found, own, others = dict(zip(DEMAND, row, strict=True)), counts[anchor], np.delete(counts, anchor, axis=0)
        sizes = others[:, asked]
        share, fan_out = (np.sum(sizes > 0) + 0.5) / len(counts), (sizes.sum() + 1) / (np.sum(sizes > 0) + 1)
        groups = [sizes[others[:, held] > 0] for held in np.flatnonzero(own) if held != asked]
        fits = [np.log((np.sum(group > 0) + share / 2) / (len(group) + 0.5)) for group in groups] or [np.log(share)]
        fan_outs = [(group.sum() + fan_out) / (np.sum(group > 0) + 1) for group in groups] or [fan_out]
        assert found == pytest.approx(
            {
                "answers": np.log1p(own[asked]),
                "unanswered": float(own[asked] == 0),
                "degree": np.log1p(own.sum()),
                "isolated": float(not groups),
                "holders": np.log1p(np.sum(sizes > 0)),
                "held_share": np.log(share),
                "answer_holders": np.log1p(np.sum(others[:, (asked + count) % (2 * count)] > 0)),
                "fan_out": np.log(fan_out),
                "several": np.log((np.sum(sizes > 1) + 0.5) / (np.sum(sizes > 0) + 1)),
                "one_more": np.log((np.sum(sizes > own[asked]) + 0.5) / (np.sum(sizes >= max(own[asked], 1)) + 1)),
                "peers": np.log1p(max(map(len, groups), default=0)),
                "holding_peers": np.log1p(max((np.sum(group > 0) for group in groups), default=0)),
                "best_fit": max(fits),
                "worst_fit": min(fits),
                "mean_fit": np.mean(fits),
                "peer_answers": np.mean(np.log(fan_outs)),
            }
        )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("hiding", [Hiding(), Hiding(mirrors=((0, 0), (1, 2))), Hiding(every_link=True)])
def test_a_hidden_fact_leaves_no_trace(seed, hiding):
    graph = random_graph(seed, size=14 + 12 * seed)
    count = graph.num_relations
    edges = directed(np.concatenate([graph.triples, random_graph(seed + 9, size=8).triples]), count)
    for edge, found in zip(edges, Demand(graph).without(edges, hiding), strict=True):
        hidden = {(edge[0], type, edge[2]) for type in hiding.edges(graph, edge[None])[1]}
        kept = [(h, r, t) not in hidden and (t, r + count, h) not in hidden for h, r, t in graph.triples]
        rest = Graph(graph.entities, graph.relations, graph.triples[kept])
        assert not rest.contains(edge[None])[0]
        assert found == pytest.approx(Demand(rest).open(edge[None, :2])[0])


def test_a_full_cache_changes_nothing(monkeypatch):
    graph = random_graph(0)
    expected = Demand(graph).open(every_query(graph))
    monkeypatch.setattr(demand, "_MOST_CACHED", 20)
    assert np.array_equal(Demand(graph).open(every_query(graph)), expected)
