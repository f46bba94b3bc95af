import csv
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from pathe.errors import PatheError
from pathe.graph.numbering import labelled
from pathe.io.loading import input_files, load_graph

BOOKSHOP = Path(__file__).parents[2] / "examples" / "bookshop"
TABLE = "user,film,stars,code,day,genre\n1,1,5,007,2024-02-01,g\n1,2,10,7,2024-01-01T10:00Z,g\n2,1,3,7,,h\n2,,4,7,,h\n"
LIKES = "file: a.csv, head: {column: user, type: u}, relation: {value: likes}, tail: {column: film, type: f}"


def facts(source):
    return labelled(source.given, source.given.triples).rows()


@pytest.fixture
def load(tmp_path):
    def load(text, table=TABLE):
        (tmp_path / "a.csv").write_text(table)
        (tmp_path / "graph.yaml").write_text(text)
        return load_graph(tmp_path)

    return load


def test_the_example_equals_a_conversion_by_hand(caplog):
    def rows(name):
        return list(csv.DictReader((BOOKSHOP / name).read_text().splitlines()))

    wrote = {(f"author:{r['authorID']}", "wrote", f"book:{r['bookID']}") for r in rows("books.csv") if r["authorID"]}
    liked = [row for row in rows("ratings.csv") if int(row["stars"]) >= 4]
    source = load_graph(BOOKSHOP)
    assert set(facts(source)) == wrote | {(f"reader:{r['readerID']}", "likes", f"book:{r['bookID']}") for r in liked}
    assert source.given.table.of(pl.Series(["reader:1"])).row(0) == ("reader:1", "Ada Adler", "reader", None)
    assert ("book:41", "pages", "64") in source.given.table.attributes.rows()
    assert source.times.count() == len(liked)
    assert set(input_files(source)) == {path.resolve() for path in BOOKSHOP.iterdir()}
    assert "left out 1 rows with an empty head or tail" in caplog.text


@pytest.mark.parametrize(
    ("where", "pairs"),
    [
        ("stars >= 4", "11 12"),  # as text, 10 would be below 4
        ("code = '7'", "12 21"),
        ("code = 7", "11 12 21"),
        ("stars IN (3, 10) AND genre <> 'g'", "21"),
        ("stars > film * 4", "11 12"),
        ("day < '2024-01-15'", "12"),
        ("day IS NULL", "21"),
    ],
)
def test_where_compares_numbers_as_numbers_and_text_as_text(load, where, pairs):
    found = facts(load(f'facts: [{{{LIKES}, where: "{where}"}}]'))
    assert " ".join(head[-1] + tail[-1] for head, _, tail in found) == pairs


def test_times_are_in_order_whatever_their_spelling(load):
    assert load(f"facts: [{{{LIKES}, time: day}}]").times.to_list() == [
        datetime(2024, 2, 1),
        datetime(2024, 1, 1, 10),
        None,
    ]
    assert load(f"facts: [{{{LIKES}, time: stars}}]").times.to_list() == [5, 10, 3]


def test_columns_by_number_types_from_a_column_and_whole_numbers_of_pandas(load):
    text = "facts: [{file: a.csv, head: {column: 1, type: {column: 2}}, relation: {value: no}, tail: 3}]"
    assert facts(load(text, "1.0,x,a\n,x,a\n1.0,y,b\n")) == [("x:1", "no", "a"), ("y:1", "no", "b")]


def test_long_attributes_relation_names_and_given_splits(load, tmp_path):
    (tmp_path / "b.tsv").write_text("u:2\tlikes\tf:2\n")
    (tmp_path / "r.csv").write_text("text,short\nis fond of,likes\n")
    source = load(f"""
        facts: [{{{LIKES}}}, {{file: b.tsv, split: test}}]
        entities: [{{file: a.csv, id: {{column: user, type: u}}, attributes: {{name: genre, value: stars}}}}]
        relations: [{{file: r.csv, id: short, name: text}}]""")
    assert source.is_split and len(source.held_out["test"]) == 1
    assert source.given.table.attributes.filter(id="u:1").rows() == [("u:1", "g", "10"), ("u:1", "g", "5")]
    assert source.given.table.relation_names == {"likes": "is fond of"}


def test_entries_that_share_no_entity_and_untyped_numbers_are_pointed_out(load, caplog):
    load(
        f"facts: [{{{LIKES}}}, {{file: a.csv, head: {{column: film, type: F}}, relation: {{value: is}}, tail: genre}}]"
    )
    assert "entry 2: none of its entities" in caplog.text
    load("facts: [{file: a.csv, head: userID, relation: {value: r}, tail: filmID}]", "userID,filmID\n1,2\n2,3\n")
    assert "userID 2 and filmID 2 are read as one entity" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected keys such as `facts:`"),
        ("fact: []", "unknown key 'fact'; the keys are facts"),
        ("facts: a.csv", "must be a list"),
        ("facts:\n  - file: [", "line 2: not YAML"),
        ("facts: [{file: a.csv}]\nfacts: [{file: a.csv}]", "line 2: .*'facts' is given twice"),
        ("facts: [{head: user}]", "facts entry 1: `file` is missing"),
        ("facts: [{file: b.csv}]", "facts entry 1: .*b.csv: cannot be read"),
        ("facts: [{file: a.csv, head: usr, relation: genre, tail: film}]", "`head` is 'usr'.*nearest: 'user'"),
        ("facts: [{file: a.csv, head: user, relation: likes, tail: film}]", r"write \{value: likes\}"),
        ("facts: [{file: a.csv, head: user, tail: film}]", "`relation` is missing"),
        ("facts: [{file: a.csv, head: {type: u}}]", "`head` needs either `column` or `value`"),
        ("facts: [{file: a.csv, head: [user]}]", "`head` is .*give one name"),
        (f"facts: [{{{LIKES}, where: stars >>= }}]", "`where` is no SQL"),
        (f"facts: [{{{LIKES}, where: stars}}]", "`where` is 'stars'"),
        (f"facts: [{{{LIKES}, where: star > 3}}]", "`where` is 'star'.*nearest: 'stars'"),
        (f"facts: [{{{LIKES}, where: genre > 3}}]", "line 2: genre is 'g', which is no number"),
        (f"facts: [{{{LIKES}, where: stars > 30}}]", "no row of .* is left"),
        (f"facts: [{{{LIKES}, time: genre}}]", "line 2: `time` is 'g'"),
        (f"facts: [{{{LIKES}, split: dev}}]", "give one of train, valid, test"),
        (f"facts: [{{{LIKES}}}]\nentities: [{{file: a.csv, id: user, name: genre}}]", "no id, such as '1'"),
        (f"facts: [{{{LIKES}}}]\nentities: [{{file: a.csv, id: user, attributes: [film]}}]", "'film', which is an end"),
        (f"facts: [{{{LIKES}}}]\nentities: [{{file: a.csv, id: {{column: film, type: f}}, type: genre}}]", "two types"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_way_out(load, text, message):
    with pytest.raises(PatheError, match=rf"graph\.yaml.*{message}"):
        load(text)


CELL = st.text('ab1 ,;"é', max_size=4).map(str.strip)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(CELL, CELL, st.integers(-5, 20)), max_size=6),
    st.permutations(range(3)),
    st.integers(-5, 20),
    st.sampled_from(["csv", "tsv", "parquet", "jsonl"]),
)
def test_a_description_gives_what_a_loop_over_the_rows_does(tmp_path_factory, rows, order, least, ending):
    rows, names = [*rows, ("x", "x", 20)], ["who", "what is", "n"]
    path = tmp_path_factory.mktemp("described") / f"table.{ending}"
    frame = pl.DataFrame(rows, names, orient="row")[:, list(order)]
    if ending in ("csv", "tsv"):
        frame.write_csv(path, separator="," if ending == "csv" else "\t", quote_style="always")
    else:
        (frame.write_parquet if ending == "parquet" else frame.write_ndjson)(path)
    ends = {"head": {"column": "who", "type": "p"}, "tail": {"column": order.index(1) + 1, "type": "q"}}
    entry = {"file": path.name, "relation": {"value": "r"}, "where": f"n >= {least}", **ends}
    path.with_name("graph.yaml").write_text(yaml.safe_dump({"facts": [entry]}))
    expected = {(f"p:{who}", "r", f"q:{what}") for who, what, n in rows if who and what and n >= least}
    assert facts(load_graph(path.parent)) == sorted(expected)
