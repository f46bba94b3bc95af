import numpy as np
import polars as pl
import pytest

from pathe.errors import PatheError
from pathe.graph.hiding import Hiding
from pathe.graph.imitation import choose_hiding
from pathe.graph.mirrors import find_mirrors, mirrored_share
from pathe.graph.numbering import TRIPLE, assemble, labelled
from pathe.io.loading import load_graph

TWINS = {"child": "parent", "parent": "child", "spouse": "spouse"}


def source(rows):
    return load_graph(pl.DataFrame(list(rows), TRIPLE, orient="row"))


def splits(dataset):
    return [set(labelled(dataset.context, triples).rows()) for triples in dataset.splits.values()]


def family(seed, entities=100, facts=600):
    rng = np.random.default_rng(seed)
    kinds = rng.choice(["parent", "spouse", "knows", "likes"], facts)
    rows = {
        (f"e{h}", str(r), f"e{t}") for (h, t), r in zip(rng.integers(entities, size=(facts, 2)), kinds, strict=True)
    }
    return sorted(rows | {(t, TWINS[r], h) for h, r, t in rows if r in TWINS} | {("e0", "rare", "e1")})


@pytest.mark.parametrize("seed", range(25))
def test_a_split_is_a_partition_that_keeps_relations_entities_and_twins(seed):
    rows = family(seed, entities=30 + 10 * seed)
    dataset = source(rows).dataset(seed)
    train, valid, test = splits(dataset)
    assert sorted([*train, *valid, *test]) == rows
    assert all(0.07 < len(part) / len(rows) < 0.13 for part in (valid, test))
    assert {row[1] for row in train} == {row[1] for row in rows}
    assert {end for row in train for end in row[::2]} == {end for row in rows for end in row[::2]}
    for part in train, valid, test:
        assert all((t, TWINS[r], h) in part for h, r, t in part if r in TWINS)


def test_the_seed_decides_the_split_and_the_order_of_rows_does_not():
    rows = family(0)
    assert splits(source(rows).dataset(1)) == splits(source(rows[::-1]).dataset(1)) != splits(source(rows).dataset(2))


def test_a_graph_with_more_entities_than_triples_is_split_with_a_warning(caplog):
    dataset = source((f"a{n}", "r", f"b{n}") for n in range(50)).dataset()
    assert [len(part) for part in splits(dataset)] == [40, 5, 5]
    assert (dataset.train.num_entities, len(dataset.entities)) == (80, 100)
    assert "sparse" in caplog.text


@pytest.mark.parametrize(("target", "held"), [("likes", {"likes"}), ("parent", {"parent", "child"})])
def test_only_a_target_relation_and_its_twins_are_held_out(target, held):
    rows = family(0)
    _, *parts = splits(source(rows).dataset(targets=[target]))
    for part in parts:
        assert {row[1] for row in part} == held
        assert sum(row[1] == target for row in part) == pytest.approx(sum(row[1] == target for row in rows) / 10, abs=2)


@pytest.mark.parametrize(("target", "message"), [("rare", "too few triples"), ("like", "nearest: 'likes'")])
def test_a_target_that_cannot_be_held_out_is_refused(target, message):
    with pytest.raises(PatheError, match=message):
        source(family(0)).dataset(targets=[target])


def test_twins_are_hidden_only_if_the_validation_split_kept_them_together():
    given = source(family(0, facts=1500))
    graph, kept = given.whole(), given.dataset()
    mirrors = find_mirrors(graph)
    assert [(graph.relations[r], graph.relations[s]) for r, s in mirrors] == [("child", "parent"), ("spouse", "spouse")]
    assert choose_hiding(kept.train, kept.valid) == Hiding(mirrors=mirrors)
    assert mirrored_share(kept.train, kept.test) == 0

    held = np.random.default_rng(0).random(len(graph.triples)) < 0.2
    naive = assemble(type(graph)(graph.entities, graph.relations, graph.triples[~held]), *[graph.triples[held]] * 2)
    train, valid, _ = splits(naive)
    assert choose_hiding(naive.train, naive.valid) == Hiding()
    expected = np.mean([(t, TWINS.get(r), h) in train for h, r, t in valid])
    assert mirrored_share(naive.train, naive.valid) == pytest.approx(expected)


def test_the_benchmarks_are_recognised_as_they_were_split(datasets):
    wordnet, freebase = (load_graph(datasets / name).dataset() for name in ("wn18rr", "fb15k237"))
    assert mirrored_share(wordnet.train, wordnet.test) == pytest.approx(0.35, abs=0.01)
    assert choose_hiding(wordnet.train, wordnet.valid) == Hiding()
    assert choose_hiding(freebase.train, freebase.valid).every_link
