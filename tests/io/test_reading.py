import csv
import gzip
import io
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathe.errors import PatheError
from pathe.graph.limits import LIMITS
from pathe.graph.numbering import TRIPLE
from pathe.io.loading import load_graph
from pathe.io.reading import read_beside, read_table
from pathe.io.writing import write_table

SAMPLES = Path(__file__).parent / "samples"
FACTS = [("Ada", "born in", "Zürich"), ("007", "knows", "1.50")]
BODY = "Ada,born in,Zürich\n007,knows,1.50\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="facts.csv", fields=TRIPLE, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, fields, **options).rows()

    return read


@pytest.mark.parametrize(
    ("name", "triples", "entities", "example"),
    [
        ("awkward_labels.tsv", 7, 11, ("nan", "knows", "NA")),
        ("bare_quotes.tsv", 3, 5, ('"Weird Al', "sang", "Song A")),
        ("spreadsheet.csv", 3, 5, ("Smith; John", "born in", "Zürich")),
        ("spaced_ids.csv", 3, 3, ("1", "0", "2")),
        ("reordered_columns.csv", 2, 3, ("Ada", "born in", "London")),
        ("mixed.nt", 2, 3, ("_:b0", "http://example.org/near", "http://example.org/St._Mary")),
    ],
)
def test_samples_give_their_results_packed_or_not(read, name, triples, entities, example):
    rows = read_table(SAMPLES / name, TRIPLE).rows()
    assert (len(rows), len({end for row in rows for end in row[::2]})) == (triples, entities)
    assert example in rows
    assert read(gzip.compress((SAMPLES / name).read_bytes()), f"{name}.GZ") == rows


@pytest.mark.parametrize(
    "text",
    [
        BODY.rstrip(),
        "\ufeff" + BODY.replace("\n", "\r\n"),
        BODY.replace("\n", "\r"),
        BODY.replace("\n", "\r\n").encode("cp1252"),
        BODY.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        BODY.replace("ü", "u\u0308"),
        BODY.replace(",", " | "),
        BODY.replace("\n", ",\n,,,\n  \n"),
        "sep=;\n" + BODY.replace(",", ";"),
        "My facts\n" + BODY + "# the end\n",
        "Exported,2024-01-01\nBy,me\n\n" + BODY,
        "Report, March, 2024\n HEAD ,Relation,tail_id\n" + BODY,
        "drug,relation,disease\n" + BODY,
        "head,relation,tail\nAda,born in,Zürich\n\ufeffhead,relation,tail\n007,knows,1.50\n",
        ",s,p,o\n0,Ada,born in,Zürich\n1,007,knows,1.50\n",
        ":START_ID,:END_ID,:TYPE\nAda,Zürich,born in\n007,1.50,knows\n",
        '"Ada", "born in", "Zürich"\n"007", "knows", "1.50"\n',
        '"Ada"\t"born in"\t"Zürich"\n"007"\t"knows"\t"1.50"\n',
        "```csv\n" + BODY + "```\n",
        '"Ada" ,"born in" ,Zürich\n007,knows,1.50\n',
        'Ada  "born in" Zürich\n 007 knows   1.50 \n',
    ],
)
def test_a_file_as_people_save_it_equals_a_clean_one(read, text):
    assert read(text) == FACTS


@pytest.mark.parametrize(
    ("text", "heads"),
    [
        ('"Heroes"\tr\tb\nHeroes\tr\tb\n', ['"Heroes"', "Heroes"]),
        ('"a\tr\tb\nc\tr\td"\n', ['"a', "c"]),
        ('"a\tr\t12"\nc\tr\td\n', ['"a', "c"]),
        ('"Smith, J"\tr\tb\n"12"" disc"\tr\tb\n', ["Smith, J", '12" disc']),
        ('"Weird Al,r,b\n"Smith, J",r,b\n"Help!" (song),"r",b\n', ['"Weird Al', "Smith, J", '"Help!" (song)']),
        ('12" disc,r,b\n7" disc,r,b\n', ['12" disc', '7" disc']),
        ("a, b, c\tr\tb\nd, e, f\tr\tb\n", ["a, b, c", "d, e, f"]),
        ("Smith, J;r;b\nc;r;b\n", ["Smith, J", "c"]),
        ("#tag,r,b\nc,r,b\n", ["#tag", "c"]),
        ("a,relation,b\nc,relation,d\n", ["a", "c"]),
    ],
)
def test_punctuation_in_labels_is_not_taken_for_syntax(read, text, heads):
    assert [row[0] for row in read(text)] == heads


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tr\tb\nb\tr\nc\tr\ta\n", "facts.csv, line 2: 2 fields"),
        ('a,r,"two\nlines"\n\nb,r\nc,r,a\n', "line 4: 2 fields"),
        ("a,b\nc,d\n", "line 1: 2 fields"),
        ("a,r,b\nc,,d\n", "line 2: the relation is empty"),
        ("a,r,b\nSmith, J,r,b\nc,r,b\n", "line 2: 4 fields.*quotes"),
        ("head,relation,tail,note\na,r,b,\nSmith, J,r,b,\nc,r,b,\n", "line 3: 5 fields"),
        ("a,r,b,1\nc,r,d,2\n", "4 columns.*columns='1,2,3'"),
        ("source,target,weight\na,b,1\n", "names no relation"),
        ("Person,Relation,Object,Source\na,r,b,wiki\n", "names no head"),
        ("head,relation,tail,tail\na,r,b,c\n", "two columns are called 'tail'"),
        ("a, b;r;c, d\n", "both ',' and ';'"),
        (bytes(range(256)), "binary data"),
        (bytes(100), "binary data"),
        (BODY.encode("utf-16-le"), "unknown encoding"),
        ("a,r," + "b" * 10_001, "line 1: more than the limit of 10,000 bytes"),
        ("a," * 2000, "limit of 1,000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_named(read, content, message):
    with pytest.raises(PatheError, match=message):
        read(content)


@pytest.mark.parametrize("name", ["a.parquet", "a.tsv.gz", "a.ttl", "a.xlsx"])
def test_a_file_that_is_not_what_its_name_says_is_named(read, name):
    with pytest.raises(PatheError, match=name):
        read(gzip.compress(BODY.encode())[:-9], name)


def test_text_past_the_limit_is_refused_packed_or_not(read, tmp_path, monkeypatch):
    with (tmp_path / "huge.tsv").open("wb") as file:
        file.truncate(LIMITS["bytes of text"] + 1)
    with pytest.raises(PatheError, match="2,000,000,000 bytes"):
        read_table(tmp_path / "huge.tsv", TRIPLE)
    monkeypatch.setitem(LIMITS, "bytes of text", 1000)
    with pytest.raises(PatheError, match="1,000 bytes"):
        read(gzip.compress(BODY.encode() * 100), "facts.csv.gz")


def test_whatever_is_skipped_or_doubtful_is_reported(read, caplog):
    read("My facts\nBob,likes,Eve\n" + BODY * 2)
    assert "line 1: skipped the title or comment 'My facts'" in caplog.text
    assert "line 2: 'Bob,likes,Eve' is read as a fact" in caplog.text


@pytest.mark.parametrize("label", ["é", "Ã©", "# coding: cp1252 é", "$$§§¶¶", "東京", "\x1b[31m"])
def test_utf8_is_never_taken_for_another_encoding(read, label, caplog):
    assert read(f"a\tr\t{label}") == [("a", "r", label)]
    assert not caplog.text


def test_a_windows_encoding_is_shown_by_an_example_however_late(read, caplog):
    assert read(("a,r,b\n" * 5000 + "€5,r,“é”\n").encode("cp1252"))[-1] == ("€5", "r", "“é”")
    assert "Windows-1252; if '€5,r,“é”' looks wrong" in caplog.text


def test_a_header_of_unusual_names_is_skipped_aloud_but_a_fact_is_not(read, caplog):
    assert read("drug,effect,disease\n" + BODY * 10) == FACTS * 10
    assert "taken for a header" in caplog.text and "relation is 'effect'" in caplog.text
    assert len(read("drug,effect,Ada\n" + BODY * 10)) == 21
    assert read("drug,effect,disease\n" + BODY, known=pl.Series(["knows"])) == FACTS
    assert len(read("drug,effect,disease\n" + BODY, known=pl.Series(["effect"]))) == 3
    assert read("who,how\nAda,knows\n", fields=(), optional=TRIPLE, known=pl.Series(["Ada"])) == [
        ("Ada", "knows", None)
    ]


def test_a_table_beside_a_graph_is_read_by_the_graphs_columns_if_it_has_them(tmp_path):
    graph, path = load_graph(FACTS).whole(), tmp_path / "more.csv"
    for text in "where,note,how,who\nZürich,x,born in,Ada\n1.50,x,knows,007\n", BODY:
        path.write_bytes(text.encode())
        assert read_beside(path, graph, "who,how,where").rows() == FACTS


def test_a_relation_in_the_last_column_is_pointed_out(caplog):
    load_graph([(f"drug{n}", f"disease{n}", "treats") for n in range(9)])
    assert "if the relation is in another column" in caplog.text


@pytest.mark.parametrize("last", ['c,r,"d"', "c,r,d"])
def test_quotes_change_no_cell_and_no_line_number(read, last):
    assert read(BODY * 3 + last) == [*FACTS * 3, ("c", "r", "d")]
    with pytest.raises(PatheError, match="line 8: 2 fields"):
        read(BODY * 3 + last + "\na,b\n")


def test_a_label_with_a_tab_and_a_line_break_is_told_from_stray_quotes(read):
    assert read('a\tr\t"x\ty\nz"\n') == [("a", "r", "x\ty\nz")]
    assert read('My facts\n"a\tr\tb\nc"\tr\td\n') == [('"a', "r", "b"), ('c"', "r", "d")]


def test_columns_are_chosen_by_name_number_or_field(read):
    body = "Zürich,x,Ada,born in\n1.50,x,007,knows\n"
    assert read("Where,Note,Who,How\n" + body, columns="who, how, where") == FACTS
    assert read(body, columns=[3, 4, 1]) == FACTS
    assert read(body, columns="tail,note,head,relation") == FACTS
    for wrong in "who,how,were", "1,2", "0,1,2", "1,2,9", "1,1,2":
        with pytest.raises(PatheError, match="`columns` is"):
            read("Where,Note,Who,How\n" + body, columns=wrong)


def test_queries_and_candidates(read):
    assert read("a\tr\t\n\tr\tb\n", fields=(), optional=TRIPLE) == [("a", "r", None), (None, "r", "b")]
    assert read("a,r\n", fields=(), optional=TRIPLE) == [("a", "r", None)]
    assert read("Tail;Relation\nb;r\n", fields=(), optional=TRIPLE) == [(None, "r", "b")]
    for text in "Smith, J\n#1\n", 'entity\n"Smith, J"\n#1\n', 'id,note\n"Smith, J",x\n#1,y\n':
        assert read(text, fields=["entity"]) == [("Smith, J",), ("#1",)]


def test_frames_give_text():
    data = {"tail": [7.0, 8.0], "weight": [0.5, 1.0], "relation": [" r", "nan"], "head": [1, 2]}
    for frame in pl.DataFrame(data), pl.LazyFrame(data), pd.DataFrame(data):
        assert read_table(frame, TRIPLE).rows() == [("1", "r", "7"), ("2", "nan", "8")]
    assert read_table(pd.DataFrame([["a", "r", 1], [2, "r", "b"]]), TRIPLE).rows() == [("a", "r", "1"), ("2", "r", "b")]
    with pytest.raises(PatheError, match="row 2: the tail is empty"):
        read_table(pd.DataFrame([["a", "r", "b"], ["a", "r", None]]), TRIPLE)
    with pytest.raises(PatheError, match="2 columns"):
        read_table(pl.DataFrame({"a": ["x"], "b": ["y"]}), TRIPLE)


def test_lists_give_labels_or_rows():
    assert read_table(["entity", 7], ["entity"]).rows() == [("entity",), ("7",)]
    assert read_table(FACTS, TRIPLE).rows() == FACTS
    assert read_table([("a", "r", None)], (), optional=TRIPLE).rows() == [("a", "r", None)]
    assert read_table([], TRIPLE).is_empty()
    with pytest.raises(PatheError, match="row 3: 2 labels"):
        read_table([*FACTS, ("a", "r")], TRIPLE)


def test_turtle_reads_alike_twice_and_counts_its_literals(read, caplog):
    text = '@prefix : <http://e.org/> .\n:a :r [ :s <c> ] ; :name "x .\\ny" .\n'
    rows = read(text, "a.ttl")
    assert rows == read(text, "b.ttl")
    assert set(rows) == {("http://e.org/a", "http://e.org/r", "_:unnamed.1"), ("_:unnamed.1", "http://e.org/s", "c")}
    assert "left out 1 triples" in caplog.text


LABELS = st.text("ab0 .,;|\"'\t\n=-@\\é字", min_size=1, max_size=6).map(str.strip).filter(bool)
ROWS = st.lists(st.tuples(LABELS, LABELS, LABELS), min_size=1, max_size=5)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(ROWS, st.sampled_from(["tsv", "csv", "parquet", "tsv.gz", "json", "jsonl", "nt"]))
def test_written_labels_read_back_exactly(tmp_path_factory, rows, ending):
    path = tmp_path_factory.getbasetemp() / f"round.{ending}"
    write_table(pl.DataFrame(rows, dict.fromkeys(TRIPLE, pl.String), orient="row"), path)
    assert read_table(path, TRIPLE).rows() == rows


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(ROWS, st.sampled_from(",;|"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_the_standard_librarys_csv_is_read_exactly(tmp_path_factory, rows, separator, quoting):
    rows = [tuple(label.replace("'", "x") for label in row) for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([TRIPLE, *rows])
    path = tmp_path_factory.getbasetemp() / "standard.csv"
    path.write_bytes(text.getvalue().encode())
    assert read_table(path, TRIPLE).rows() == rows


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(["a", "head", "relation", "tail", "#", "sep=", *'\n\n\t,,; "\0']), max_size=25))
def test_any_text_gives_whole_triples_or_a_message(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "noise.txt"
    path.write_bytes("".join(pieces).encode())
    try:
        assert all(all(row) for row in read_table(path, TRIPLE).rows())
    except PatheError as error:
        assert "noise.txt" in str(error)
