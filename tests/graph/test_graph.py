import numpy as np
import polars as pl
import pytest

from pathe.graph.graph import Graph, directed


def graph_with_hubs(rng):
    ends = (50 * rng.random((400, 2)) ** 3).astype(np.int32)
    triples = np.unique(np.insert(ends, 1, rng.integers(2, size=400), axis=1), axis=0)
    return Graph(pl.Series([f"e{number}" for number in range(50)]), ("a", "b"), triples)


@pytest.mark.parametrize("size", [0, 1, 4, 20, 50])
def test_answers_among_some_entities_are_the_stated_ones(size):
    rng = np.random.default_rng(size)
    graph, among = graph_with_hubs(rng), np.sort(rng.choice(50, size, replace=False))
    anchors, types = np.divmod(rng.permutation(200), 4)
    edges = set(map(tuple, directed(graph.triples, 2).tolist()))
    expected = [(i, j) for i in range(200) for j in range(size) if (anchors[i], types[i], among[j]) in edges]
    assert sorted(zip(*graph.answers_among(anchors, types, among), strict=True)) == expected


@pytest.mark.parametrize("size", [0, 1, 20, 50])
def test_an_induced_graph_holds_the_triples_between_its_entities(size):
    rng = np.random.default_rng(size)
    graph, entities = graph_with_hubs(rng), np.sort(rng.choice(50, size, replace=False))
    part, ids = graph.induced(entities), entities.tolist()
    expected = [[ids.index(h), r, ids.index(t)] for h, r, t in graph.triples.tolist() if h in ids and t in ids]
    assert part.triples.tolist() == expected
    assert part.entities.to_list() == [f"e{number}" for number in ids]
