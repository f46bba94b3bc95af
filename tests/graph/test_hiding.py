import numpy as np
import polars as pl
import pytest

from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import ANCHOR, ANSWER, NEITHER, Hiding
from pathe.graph.mirrors import find_mirrors, find_twins
from pathe.graph.numbering import TRIPLE, distinct
from pathe.graph.relabel import with_relations
from pathe.io.loading import load_graph


def random_graph(rng, entities=6, relations=4, facts=70):
    triples = distinct(rng.integers([entities, relations, entities], size=(facts, 3)))
    return Graph(pl.Series([f"e{n}" for n in range(entities)]), tuple("pqrs"[:relations]), triples)


@pytest.mark.parametrize("seed", range(10))
def test_a_fact_is_hidden_with_all_that_its_twins_lead_to(seed):
    rng = np.random.default_rng(seed)
    graph = random_graph(rng)
    twins = tuple((int(r), int(s), bool(rng.integers(2))) for r, s in rng.integers(4, size=(2, 2)))
    rules = [(0, 1, True), *twins]
    facts, edges = set(map(tuple, graph.triples.tolist())), directed(graph.triples, 4)
    owners, types = Hiding(mirrors=((0, 1),), twins=twins).edges(graph, edges)

    def triple(source, edge_type, target):
        return (source, edge_type, target) if edge_type < 4 else (target, edge_type - 4, source)

    for number, (source, asked, target) in enumerate(edges.tolist()):
        expected = {triple(source, asked, target)}
        for _ in range(8):
            for r, s, backward in [*rules, *((s, r, backward) for r, s, backward in rules)]:
                expected |= {(t, s, h) if backward else (h, s, t) for h, own, t in expected if own == r} & facts
        assert {triple(source, found, target) for found in types[owners == number].tolist()} == expected


def test_a_twin_need_not_hold_the_other_way():
    rows = [(f"a{n}", "mother of" if n % 2 else "father of", f"b{n}") for n in range(40)]
    rows += [(f"b{n}", "child of", f"a{n}") for n in range(2, 40)]
    rows += [(f"a{n}", "raises", f"b{n}") for n in range(0, 40, 2)] + [(f"a{n}", "sees", f"b{n}") for n in range(15)]
    rows += [(f"a{n}", "sees", f"b{n + 1}") for n in range(5)]
    graph = load_graph(pl.DataFrame(rows, TRIPLE, orient="row")).given
    assert not find_mirrors(graph)
    assert {(graph.relations[r], graph.relations[s], backward) for r, s, backward in find_twins(graph)} == {
        ("mother of", "child of", True),
        ("father of", "child of", True),
        ("raises", "child of", True),
        ("father of", "raises", False),
        ("raises", "father of", False),
    }


def test_bundles_are_hidden_at_the_cold_end_with_their_twins():
    graph, rng = random_graph(np.random.default_rng(0)), np.random.default_rng(0)
    edges = np.array([[0, 0, 1], [1, 4, 0], [0, 2, 1]])
    ends, types = Hiding(twins=((0, 1, True),), cold_types=(0,), cold_share=0.9).bundles(graph, edges, rng)
    assert ends.tolist() == [ANCHOR, ANSWER, NEITHER]
    assert [np.flatnonzero(row).tolist() for row in types] == [[0, 5], [1, 4], []]
    _, types = Hiding(cold_types=(0, 3), cold_together=True).bundles(graph, edges, rng)
    assert [np.flatnonzero(row).tolist() for row in types] == [[0, 3], [4, 7], []]


def test_without_a_cold_end_a_share_of_the_anchors_lose_their_answers():
    rng = np.random.default_rng(0)
    graph = random_graph(rng)
    edges = np.tile(graph.triples, (40, 1))
    ends, types = Hiding(cold_share=0.25).bundles(graph, edges, rng)
    assert set(ends) == {NEITHER, ANCHOR} and (ends == ANCHOR).mean() == pytest.approx(0.25, abs=0.03)
    assert np.array_equal(types, np.eye(8, dtype=bool)[edges[:, 1]] & (ends == ANCHOR)[:, None])
    assert not Hiding().bundles(graph, edges, rng)[0].any()


def test_facts_of_unknown_relations_are_left_out_aloud(caplog):
    graph = random_graph(np.random.default_rng(0))
    kept = with_relations(graph, ("s", "p", "other"))
    expected = sorted([h, {3: 0, 0: 1}[r], t] for h, r, t in graph.triples.tolist() if r in (0, 3))
    assert kept.triples.tolist() == expected
    assert f"left out {len(graph.triples) - len(expected)} of {len(graph.triples)} facts" in caplog.text
    with_relations(graph, ("P", "q"))
    assert "'p', 'r', 's'; for the first, did you mean 'P'?" in caplog.text
    with pytest.raises(ValueError, match="knows none of the graph's relations"):
        with_relations(graph, ("other",))
