import numpy as np
import polars as pl
import pytest

from pathe.graph.derived import KINDS, augment, informative_kinds, kinds_in
from pathe.graph.derived.attributes import MOST_OWN_RELATIONS
from pathe.graph.entities import ATTRIBUTE, FIELDS, EntityTable
from pathe.graph.graph import Graph


def table_of(rows, values=()):
    def frame(cells, columns):
        return pl.DataFrame(list(cells), dict.fromkeys(columns, pl.String), orient="row")

    return EntityTable(rows=frame(rows, FIELDS), attributes=frame(values, ATTRIBUTE))


def described(texts):
    return table_of((name, name, None, description) for name, description in texts.items())


def graph_of(table, entities=("x", "y"), relation="r"):
    return Graph(pl.Series(entities), (relation,), np.array([[0, 0, 1]], np.int32), table)


def edges(table, *kinds):
    graph = augment(graph_of(table), kinds or KINDS).graph
    return {(graph.entities[h], graph.relations[r], graph.entities[t]) for h, r, t in graph.triples.tolist() if r}


def random_table(seed, count=60):
    """With so few words, most cosines tie, and many entities share a name or a whole text."""
    rng = np.random.default_rng(seed)

    def phrase(most):
        return " ".join(rng.choice(["ash", "birch", "cedar", "elm", "fir", "oak", "yew"], rng.integers(most + 1)))

    rows = [(f"e{i}", phrase(2) or None, f"t{rng.integers(3)}", phrase(3) or None) for i in range(count)]
    values = [(f"e{i}", name, str(rng.integers(most))) for i in range(count) for name, most in [("a", 4), ("b", 40)]]
    return rows, values


def test_a_description_mentions_names_in_order_and_the_longest_wins():
    names = dict.fromkeys(["city", "Texas", "United States", "state"])
    assert edges(described(names | {"Denton": "Cities of TEXAS, United States; Denton is a city"}), "mentions") == {
        ("Denton", "~first mentions", "city"),
        ("Denton", "~next mentions", "Texas"),
        ("Denton", "~mentions", "United States"),
    }


def test_a_name_never_runs_from_one_description_into_the_next():
    assert not edges(described({"a1": "new", "a2": "york", "new york": None}), "mentions")


def test_of_namesakes_the_one_with_the_closest_text_is_the_likeliest():
    rows = [("1", "bank", None, "lends money"), ("2", "bank", None, "side of a river")]
    table = table_of([*rows, ("3", "levee", None, "bank along a river")])
    assert edges(table, "mentions") == {("3", "~first mentions", "2"), ("3", "~may mention", "1")}


def test_names_within_names():
    found = edges(described(dict.fromkeys(["lunar calendar", "calendar", "lunar", "lunacy"])), "names")
    assert ("lunacy", "~is named like", "lunar") in found
    assert {edge for edge in found if edge[1] != "~is named like"} == {
        ("lunar calendar", "~has a name that ends in", "calendar"),
        ("lunar calendar", "~has a name that holds", "lunar"),
    }


@pytest.mark.parametrize(
    "name, description",
    [
        ("東京", "日本の東京にある大学"),
        ("Москва", "район города МОСКВА"),
        ("भारत", "यह भारत में है"),
        ("مصر", "مدينة في مصر"),
        ("ไทย", "เมืองในประเทศไทย"),
        ("Café", "un cafe\u0301 noir"),
    ],
)
def test_mentions_in_any_script(name, description):
    table = described({name: None, "other": description, "भार": None, "京都": None})
    assert edges(table, "mentions") == {("other", "~first mentions", name)}


def test_similar_texts_are_joined_and_unlike_ones_are_not():
    table = described({"a": "striped wild cat", "b": "spotted wild cat", "c": "steam engine"})
    assert {(h, t) for h, _, t in edges(table, "similar")} == {("a", "b"), ("b", "a")}


def test_a_text_that_many_share_joins_none_of_them():
    assert not edges(table_of((str(i), "unknown", None, "unknown") for i in range(500)))


def test_common_values_have_their_own_relation_and_lone_ones_no_edge():
    types = ["gene"] * 5 + ["drug"] * 2 + ["alone", None]
    found = edges(table_of((str(i), None, kind, None) for i, kind in enumerate(types)))
    genes = {(str(i), "~is of type (gene)", "~type: gene") for i in range(5)}
    assert found == genes | {(i, "~is of type", "~type: drug") for i in "56"}


def test_the_number_of_relations_is_bounded():
    found = edges(table_of((str(i), None, f"t{i % 200}", None) for i in range(2000)))
    assert len(found) == 2000 and len({relation for _, relation, _ in found}) == MOST_OWN_RELATIONS + 1


@pytest.mark.parametrize("spell", [str, lambda i: f"{1990 + i}-03-01"])
def test_numbers_and_dates_fall_into_ordered_ranges(spell):
    ids = [str(i) for i in range(21)]
    values = [(i, "size", spell(int(i))) for i in ids[:20]] + [("20", "size", "NaN")]
    table = table_of(((i, None, None, None) for i in ids), values)
    quarters = "very low", "low", "high", "very high"
    assert kinds_in(table, KINDS) == ("numbers",)
    assert edges(table) == {
        (str(i), f"~has a value of size ({quarter})", f"~size: {spell(5 * q)} to {spell(5 * q + 4)}")
        for q, quarter in enumerate(quarters)
        for i in range(5 * q, 5 * q + 5)
    }


@pytest.mark.parametrize("seed", range(5))
def test_edges_depend_neither_on_the_order_of_rows_nor_on_ids(seed):
    rows, values = random_table(seed)
    rng = np.random.default_rng(seed)
    new = {row[0]: f"n{place}" for row, place in zip(rows, rng.permutation(len(rows)), strict=True)}

    def changed(cells):
        return [(new[cells[i][0]], *cells[i][1:]) for i in rng.permutation(len(cells))]

    table = table_of(rows, values)
    assert set(KINDS) - set(kinds_in(table, KINDS)) == {"meaning"}
    assert edges(table_of(changed(rows), changed(values))) == {(new[h], r, new.get(t, t)) for h, r, t in edges(table)}


def test_the_graph_keeps_its_numbers_and_its_facts_change_no_edge():
    rows, values = random_table(0)
    graph = graph_of(table_of(rows, values), ("e7", "e3", "unlisted"))
    whole = augment(graph, KINDS)
    labels, triples = whole.graph.entities.to_list(), whole.graph.triples
    assert labels[: whole.num_entities] == ["e7", "e3", "unlisted", *sorted({row[0] for row in rows} - {"e7", "e3"})]
    assert all(label.startswith("~") for label in labels[whole.num_entities :])
    assert triples[triples[:, 1] == 0].tolist() == [[0, 0, 1]] and len(whole.kinds) == whole.graph.num_relations - 1
    assert triples.dtype == np.int32 and np.array_equal(triples, np.unique(triples, axis=0))
    derived = {(labels[h], whole.graph.relations[r], labels[t]) for h, r, t in triples.tolist() if r}
    assert derived == edges(table_of(rows, values))


def test_derived_labels_never_collide_with_the_users():
    table = table_of([("a", None, "t", None), ("~type: t", None, "t", None)])
    graph = augment(graph_of(table, relation="~is of type"), KINDS).graph
    assert graph.entities.is_unique().all() and graph.relations == ("~is of type", "~~is of type")


@pytest.mark.parametrize("rows", [[], [("a", None, None, None)], [("a", "?!", None, " ")], [("a", None, None, "b")]])
def test_a_table_with_nothing_to_join_leaves_the_graph_as_it_is(rows):
    graph = graph_of(table_of(rows))
    assert augment(graph, KINDS, lambda texts: np.ones((len(texts), 4))).graph is graph


@pytest.mark.parametrize("seed", range(3))
def test_only_a_table_that_fits_the_facts_is_informative(seed):
    rng = np.random.default_rng(seed)
    people = np.arange(400)
    towns = people // 10
    triples = np.stack([people, 0 * people, 400 + towns], axis=1).astype(np.int32)
    labels = pl.Series([f"p{person}" for person in people] + [f"t{town}" for town in range(40)])

    def informative(told):
        rows = [(f"p{i}", None, None, f"born in place{town} on day{rng.integers(99)}") for i, town in enumerate(told)]
        rows += [(f"t{town}", f"place{town}", None, None) for town in range(40)]
        values = [(f"p{i}", "zone", f"z{town // 2}") for i, town in enumerate(told)]
        values += [(f"p{i}", "luck", str(rng.random())) for i in people]
        return informative_kinds(Graph(labels, ("lives in",), triples, table_of(rows, values)), KINDS)

    assert {"mentions", "similar", "categories"} <= set(informative(towns))
    assert "numbers" not in informative(towns)
    assert not {"mentions", "categories", "numbers"} & set(informative(rng.permutation(towns)))


def test_names_that_only_tell_people_from_towns_are_not_informative():
    rng = np.random.default_rng(0)
    triples = np.stack([np.arange(300), np.zeros(300), 300 + rng.integers(100, size=300)], axis=1).astype(np.int32)
    names = [f"{'abcdefghij'[rng.integers(10)] * 6} {'klmnopqrst'[rng.integers(10)] * 6}" for _ in range(300)]
    names += [f"{'uvwxyz'[rng.integers(6)] * 6} {rng.integers(10)}" for _ in range(100)]
    table = table_of((str(i), name, "person" if i < 300 else "town", None) for i, name in enumerate(names))
    graph = Graph(table.rows["id"], ("lives in",), triples, table)
    assert kinds_in(table, KINDS) == ("names", "similar", "types")
    assert informative_kinds(graph, KINDS) == ("types",)
