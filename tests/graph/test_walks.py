from collections import Counter

import numpy as np
import polars as pl
import pytest
import torch

from pathe.errors import PatheError
from pathe.graph.graph import Graph
from pathe.graph.walks import MinedGraph, Mining, walks_of
from pathe.io.context import read_context, write_context
from pathe.io.walks import read_walks, write_walks


def graph_of(triples, entities=None):
    triples = np.unique(np.array(triples, np.int32), axis=0)
    labels = pl.Series([f"e{i}" for i in range(entities or triples[:, ::2].max() + 1)])
    return Graph(labels, tuple(f"r{i}" for i in range(triples[:, 1].max() + 1)), triples)


def random_graph(seed=0, entities=None, size=40, triples=70):
    return graph_of(np.random.default_rng(seed).integers([size, 4, size], size=(triples, 3)), entities or size)


def listed(graph, mining):
    walks = walks_of(graph, mining)
    hops = np.split(graph.triples[walks.hops], walks.starts[1:-1]) if len(walks) else []
    return [tuple(map(tuple, walk.tolist())) for walk in hops]


def allowed_walks(graph, entity, steps):
    """By brute force, every walk that the rules accept for the entity."""
    found, triples = set(), list(map(tuple, graph.triples.tolist()))
    for near, far in ((0, 2), (2, 0)):
        pending = [((), (entity,))]
        while pending:
            walk, visited = pending.pop()
            onward = [triple for triple in triples if triple[near] == visited[-1]]
            if len(walk) == steps or not onward:
                found.add(walk[::-1] if near else walk)
            else:
                pending += [((*walk, t), (*visited, t[far])) for t in onward if t[far] not in visited]
    return found


def pattern(walk):
    return tuple(relation for _, relation, _ in walk)


@pytest.mark.parametrize("shortest", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_each_entity_gets_one_walk_for_every_relation_sequence_that_the_rules_allow(seed, shortest):
    graph = random_graph(seed, triples=50)
    mined = listed(graph, Mining(walks=200, steps=3, shortest=shortest, seed=seed))
    assert len(mined) > 50
    for entity in range(graph.num_entities):
        allowed = {walk for walk in allowed_walks(graph, entity, 3) if len(walk) >= shortest}
        patterns = set(map(pattern, allowed)) if any(len(walk) >= 2 for walk in allowed) else set()
        own, mined = mined[: len(patterns)], mined[len(patterns) :]
        assert set(own) <= allowed
        assert set(map(pattern, own)) == patterns
    assert not mined


def test_the_coin_is_fair_and_parallel_edges_count_separately():
    # Entity 0 has one walk in and three out, two of which differ only in a parallel edge.
    graph = graph_of([(0, 0, 1), (0, 1, 1), (0, 2, 2), (1, 0, 3), (2, 0, 3), (4, 3, 0), (5, 3, 4)])
    firsts = Counter(pattern(listed(graph, Mining(walks=1, steps=2, seed=seed))[0]) for seed in range(1200))
    expected = {(3, 3): 600, (0, 0): 200, (1, 0): 200, (2, 0): 200}
    assert firsts == pytest.approx(expected, abs=55)


def test_the_seed_decides_the_bytes_and_the_thread_count_does_not(tmp_path):
    before, written = torch.get_num_threads(), []
    for threads, seed in ((1, 0), (3, 0), (1, 1)):
        torch.set_num_threads(threads)
        walks = write_walks(random_graph(size=300, triples=700), Mining(seed=seed), tmp_path / "walks.parquet")
        written.append(((tmp_path / "walks.parquet").read_bytes(), walks.hops.tolist()))
    torch.set_num_threads(before)
    assert written[0] == written[1]
    assert written[0][1] != written[2][1]


def test_stored_results_serve_the_graph_with_more_entities_and_nothing_is_computed_again(tmp_path, monkeypatch):
    mining, walks, context = Mining(steps=4, seed=5), tmp_path / "walks.parquet", tmp_path / "context.parquet"
    write_walks(random_graph(), mining, walks)
    write_context(random_graph(), context)
    fresh, graph = random_graph(entities=43), random_graph(entities=43)
    expected, counts = listed(fresh, mining), fresh.counts
    monkeypatch.setattr("pathe.graph.walks.mine", None)
    monkeypatch.setattr(Graph, "_count", None)
    known = random_graph()
    stored = {"stored_counts": read_context(known, context), "walks": read_walks(graph, walks)}
    graph = MinedGraph(graph.entities, graph.relations, graph.triples, **stored)
    assert listed(graph, mining) == expected
    for name in ("data", "indices", "indptr"):
        np.testing.assert_array_equal(getattr(graph.counts, name), getattr(counts, name), strict=True)
    rows = pl.read_parquet(walks).select("entities", "relations").rows()
    assert [tuple(zip(entities, relations, entities[1:], strict=False)) for entities, relations in rows] == expected
    bundles = Counter(key for h, r, t in graph.triples.tolist() for key in ((h, r, False), (t, r, True)))
    assert {row[:3]: row[3] for row in pl.read_parquet(context).rows()} == bundles


def test_a_graph_without_walks_round_trips(tmp_path):
    write_walks(graph_of([(0, 0, 1)]), Mining(), tmp_path / "walks.parquet")
    assert len(read_walks(graph_of([(0, 0, 1)]), tmp_path / "walks.parquet")) == 0


def test_a_file_of_another_graph_or_content_is_refused(tmp_path):
    write_walks(random_graph(0), Mining(), tmp_path / "walks.parquet")
    with pytest.raises(PatheError, match="walks of this graph"):
        read_walks(random_graph(1), tmp_path / "walks.parquet")
    with pytest.raises(PatheError, match="context of this graph"):
        read_context(random_graph(0), tmp_path / "walks.parquet")
    with pytest.raises(PatheError, match="cannot read"):
        read_walks(random_graph(0), tmp_path / "missing.parquet")
