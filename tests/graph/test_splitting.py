import numpy as np
import polars as pl
import pytest

from pathe.errors import PatheError
from pathe.graph.hiding import Hiding
from pathe.graph.imitation import choose_hiding, with_cold_types
from pathe.graph.mirrors import find_mirrors, mirrored_share
from pathe.graph.numbering import TRIPLE, assemble, labelled
from pathe.graph.source import from_tables
from pathe.graph.splitting import SplitRule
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


def twinned(seed, pairs=400):
    """Random pairs. Nine in ten mothers and fathers are listed backwards as a child too, and likes twice."""
    rng = np.random.default_rng(seed)
    pairs = sorted({(f"e{h}", f"e{t}") for h, t in rng.integers(80, size=(3 * pairs, 2)) if h < t})
    rows = [(h, ("mother", "father", "likes")[n % 3], t) for n, (h, t) in enumerate(pairs)]
    rows += [(t, "child", h) for n, (h, t) in enumerate(pairs) if n % 3 < 2 and n % 10]
    return rows + [(h, "adores", t) for h, relation, t in rows if relation == "likes"]


@pytest.mark.parametrize("seed", range(5))
def test_one_way_twins_and_duplicates_share_a_split(seed):
    rows = twinned(seed)
    parts = splits(source(rows).dataset(seed))
    assert sorted(row for part in parts for row in part) == sorted(rows)
    pairs = [{frozenset(row[::2]) for row in part} for part in parts]
    assert sum(map(len, pairs)) == len(set.union(*pairs))
    assert len(pairs[1]) == len(pairs[2]) == round(0.1 * len(set.union(*pairs)))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("by", "end"), [("head", 0), ("tail", 2)])
@pytest.mark.parametrize("targets", [["likes"], ["parent"], ["spouse"], ["knows", "likes"]])
def test_a_split_by_an_end_leaves_its_entities_no_fact_of_the_targets(seed, by, end, targets):
    rows = family(seed, facts=1500)
    dataset = source(rows).dataset(SplitRule(seed=seed, by=by), targets)
    train, valid, test = splits(dataset)
    assert sorted([*train, *valid, *test]) == rows
    answered = {row[end] for row in train if row[1] in targets}
    held = [row for row in valid | test if row[1] in targets]
    if targets == ["spouse"]:
        assert all({h, t} - answered for h, _, t in held)
    else:
        cold = [{row[end] for row in part if row[1] in targets} for part in (valid, test)]
        assert not answered & (cold[0] | cold[1]) and not cold[0] & cold[1]
        assert len(cold[0]) == len(cold[1]) == 10
    assert {row[1] for row in valid | test} == {*targets, *(TWINS[r] for r in targets if r in TWINS)}
    assert all((t, TWINS[r], h) in train for h, r, t in train if r in TWINS)

    # The validation triples alone tell training what to hide, as they must for a folder of splits.
    graph = dataset.train
    ids = [graph.relations.index(label) for label in targets]
    hiding = choose_hiding(graph, dataset.valid)
    told, found = (with_cold_types(hiding, graph, dataset.valid, how, ids) for how in (by, "random"))
    assert told == found and {r + graph.num_relations * (by == "tail") for r in ids} <= set(found.cold_types)


def test_without_targets_an_entity_loses_one_relation_at_a_time():
    dataset = source(row for row in family(0, facts=2000) if row[1] not in TWINS).dataset(SplitRule(by="head"))
    train, valid, test = splits(dataset)
    assert not {row[:2] for row in train} & {row[:2] for row in valid | test}
    assert {row[0] for row in train} & {row[0] for row in test}
    assert with_cold_types(Hiding(), dataset.train, dataset.valid, "random", ()).cold_types == (0, 1)


@pytest.mark.parametrize("seed", range(10))
def test_a_random_split_is_not_taken_for_one_by_an_end(seed):
    one_each = [(f"e{n}", "born in", f"e{n % 7}") for n in range(100)]
    dataset = source(family(seed, facts=200 * (1 + seed)) + one_each).dataset(seed)
    assert with_cold_types(Hiding(), dataset.train, dataset.valid, "random", ()) == Hiding()


def timed(rows):
    return from_tables("timed", {"train": pl.DataFrame(rows, [*TRIPLE, "time"], orient="row")}, is_split=False)


def test_a_split_by_time_is_a_strict_cut():
    rows = [(f"u{n % 17}", "likes", f"f{n % 13}", n // 4) for n in range(200)]
    others = [("u0", "knows", "u1", None), ("u1", "knows", "u2", 3), ("u2", "knows", "u3", 42)]
    repeats = [(*rows[0][:3], 49), (*rows[-1][:3], None)]
    train, valid, test = splits(timed(rows + others + repeats).dataset(SplitRule(by="time"), ["likes"]))
    assert train == {row[:3] for row in [*rows[:160], *others[:2], rows[-1]]}
    assert valid == {row[:3] for row in [*rows[160:180], others[2]]}
    assert test == {row[:3] for row in rows[180:-1]}


def test_a_late_twin_of_an_early_fact_is_neither_trained_on_nor_ranked(caplog):
    rows = [(f"a{n}", "wed", f"b{n}", n) for n in range(100)] + [(f"b{n}", "wed", f"a{n}", n) for n in range(1, 100)]
    parts = splits(timed([*rows, ("b0", "wed", "a0", 99)]).dataset(SplitRule(by="time")))
    assert set.union(*parts) == {row[:3] for row in rows} and "left out 1 late triples" in caplog.text


def test_a_split_by_time_needs_times():
    with pytest.raises(PatheError, match="no fact has a time"):
        source(family(0)).dataset(SplitRule(by="time"))
    with pytest.raises(PatheError, match="have 2 different times"):
        timed([(f"a{n}", "r", "b", n % 2) for n in range(50)]).dataset(SplitRule(by="time"))
