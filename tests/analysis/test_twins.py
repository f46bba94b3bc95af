import numpy as np
import polars as pl
import pytest

from pathe.analysis.twins import find_twins, has_twin, twin_table
from pathe.graph.mirrors import find_mirrors
from pathe.io.loading import load_graph

PAIRS = [(f"a{n}", f"b{n}") for n in range(10)]


@pytest.fixture(scope="module")
def graph():
    rows = [(a, "parent", b) for a, b in PAIRS] + [(b, "child", a) for a, b in PAIRS[:8]]
    rows += [(a, "raises", b) for a, b in PAIRS[3:]] + [(a, "names", b) for a, b in PAIRS[:2]]
    rows += [("x", "wed", "y"), ("y", "wed", "x"), ("x", "wed", "z"), ("x", "is", "x"), ("x", "equals", "x")]
    return load_graph(pl.DataFrame(rows, ["head", "relation", "tail"], orient="row")).given


def test_twins_share_most_pairs_of_both_and_loops_make_none(graph):
    assert twin_table(graph, find_twins(graph)).rows() == [
        ("child", "parent", "inverse", 8, 1),
        ("parent", "raises", "duplicate", 7, 0.7),
        ("child", "raises", "inverse", 5, 5 / 8),
        ("wed", "wed", "symmetric", 2, 2 / 3),
    ]


def test_a_twin_that_holds_one_way_is_listed_from_the_smaller_relation():
    rows = [(b, "child", a) for a, b in PAIRS] + [(a, "mother", b) for a, b in PAIRS[:4]]
    graph = load_graph(pl.DataFrame(rows, ["head", "relation", "tail"], orient="row")).given
    assert twin_table(graph, find_twins(graph)).rows() == [("mother", "child", "inverse", 4, 1)]


def test_inverse_twins_are_the_mirrors_that_a_split_keeps_together(graph):
    count = graph.num_relations
    assert sorted((r, s - count) for r, s, _ in find_twins(graph).tolist() if s >= count) == list(find_mirrors(graph))


def test_a_triple_has_a_twin_from_either_side(graph):
    expected = {
        ("a0", "raises", "b0"): True,
        ("b9", "child", "a9"): True,
        ("a9", "parent", "b9"): True,  # by its second twin
        ("z", "wed", "x"): True,
        ("x", "wed", "z"): False,
        ("a0", "child", "b0"): False,
        ("a5", "names", "b5"): False,
    }
    entity, relation = graph.entities.to_list().index, graph.relations.index
    triples = np.array([(entity(h), relation(r), entity(t)) for h, r, t in expected])
    assert has_twin(graph, find_twins(graph), triples).tolist() == list(expected.values())
