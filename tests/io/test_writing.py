import csv
import json

import polars as pl
import pytest

from pathe.errors import PatheError
from pathe.graph.numbering import TRIPLE
from pathe.io.reading import read_table
from pathe.io.writing import write_table

ROWS = [
    {"head": label, "score": -1.5, "paths": [{"triples": [[label, "r", "b"]]}]}
    for label in ["=1+1", "@a", "+1", "-x", "a;=b", 'é "x"\n']
]


def batches():
    return (pl.DataFrame(ROWS)[start:stop] for start, stop in [(0, 0), (0, 2), (2, 2), (2, 6)])


def test_json_and_parquet_are_exact(tmp_path):
    assert write_table(batches(), tmp_path / "a.json") == write_table(batches(), tmp_path / "a.parquet") == len(ROWS)
    assert json.loads((tmp_path / "a.json").read_bytes()) == ROWS
    assert pl.read_parquet(tmp_path / "a.parquet").to_dicts() == ROWS


@pytest.mark.parametrize(("name", "separator", "guard"), [("a.csv", ",", "'"), ("a.tsv", "\t", "")])
def test_only_a_csv_guards_formulas_and_never_numbers(tmp_path, name, separator, guard):
    write_table(batches(), tmp_path / name)
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=separator))
    assert [row["head"] for row in rows] == [guard * (n < 4) + row["head"] for n, row in enumerate(ROWS)]
    assert {row["score"] for row in rows} == {"-1.5"}
    assert [json.loads(row["paths"]) for row in rows] == [row["paths"] for row in ROWS]


def test_json_lines_hold_a_row_each(tmp_path):
    assert write_table(batches(), tmp_path / "a.jsonl") == len(ROWS)
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_bytes().splitlines())) == ROWS


def test_n_triples_are_valid_for_any_label_and_keep_iris(tmp_path):
    from pyoxigraph import parse

    labels = [
        "http://e.org/é",
        "_:b0",
        "_:a b",
        "_:a.",
        "a b",
        "<x>",
        '"\\\n>',
        "urn:pathe:%20",
        "relative:/a",
        "drug:0",
    ]
    triples = pl.DataFrame(dict.fromkeys(TRIPLE, labels))
    write_table([triples.clear(), triples.with_columns(score=1)], tmp_path / "a.nt")
    strictly = list(parse(path=tmp_path / "a.nt"))
    assert (len(strictly), strictly[0].subject.value) == (len(labels), labels[0])
    assert read_table(tmp_path / "a.nt", TRIPLE).equals(triples)
    with pytest.raises(PatheError, match="holds triples"):
        write_table(batches(), tmp_path / "b.nt")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def failing():
        yield from batches()
        raise OSError(28, "No space left on device")

    (tmp_path / "a.tsv").write_text("old")
    with pytest.raises(PatheError, match="No space left"):
        write_table(failing(), tmp_path / "a.tsv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(PatheError, match="must end in"):
        write_table(batches(), tmp_path / "a.xlsx")
