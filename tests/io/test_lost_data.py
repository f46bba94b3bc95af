import gzip
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from pathe.errors import PatheError
from pathe.graph.limits import LIMITS
from pathe.graph.numbering import labelled
from pathe.io.loading import load_graph
from pathe.io.reading import read_beside, read_table
from pathe.io.storage import write_dataset
from pathe.io.writing import write_table

FIRST_ROW = Path(__file__).parent / "samples" / "split_first_row.csv"
PEOPLE = [(f"Person {n}", "knows", f"Person {(n + step) % 30}") for n in range(30) for step in (1, 4, 9)]


def facts(source):
    return labelled(source.whole(), source.whole().triples).rows()


def test_a_replaced_file_keeps_its_mode(tmp_path):
    (tmp_path / "a.tsv").touch(0o600)
    write_table(pl.DataFrame({"a": [1]}), tmp_path / "a.tsv")
    assert (tmp_path / "a.tsv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("odd", [None, ("ABC", "RULES", "XYZ"), ("# one", "knows", "x"), ("From", "Type", "To")])
def test_written_splits_read_back_whole(tmp_path, odd):
    source = load_graph([odd, *PEOPLE] if odd else FIRST_ROW)
    write_dataset(source.dataset(), tmp_path, ".tsv")
    assert facts(load_graph(tmp_path)) == facts(source)


@pytest.mark.parametrize("columns", [None, "1,2,3"])
def test_a_first_fact_with_labels_of_its_own_is_kept_but_a_header_is_not(tmp_path, columns):
    body = FIRST_ROW.read_text().partition("\n")[2]
    for header in "", "thing,link,other\n":
        (tmp_path / "a.csv").write_text(header + body)
        assert facts(load_graph(tmp_path / "a.csv", columns)) == facts(load_graph(FIRST_ROW))


@pytest.mark.parametrize("columns", ["3,2,1", "tail,relation,head"])
@pytest.mark.parametrize("queries", [False, True])
def test_a_graphs_columns_yield_to_a_tables_own_header(tmp_path, columns, queries):
    for text in "head,relation,tail\na,r,b\n", "subject,predicate,object\na,r,b\n", "b,r,a\n":
        (tmp_path / "a.csv").write_text(text)
        assert read_beside(tmp_path / "a.csv", load_graph([tuple("arb")]).given, columns, queries=queries).rows() == [
            tuple("arb")
        ]


def test_an_apostrophe_beside_a_bare_formula_is_part_of_its_label(tmp_path):
    (tmp_path / "a.csv").write_text("a,r,'-5\na,r,-5\n")
    source = load_graph(tmp_path / "a.csv")
    assert source.given.entities.to_list() == ["'-5", "-5", "a"]
    (tmp_path / "b.csv").write_text("a,r,'-5\n")
    assert read_beside(tmp_path / "b.csv", source.given)["tail"][0] == "'-5"
    write_table(labelled(source.given, source.given.triples), tmp_path / "c.csv")
    assert read_beside(tmp_path / "c.csv", source.given).rows() == facts(source)


def test_our_own_column_of_labels_reads_back(tmp_path):
    labels = pl.DataFrame({"tail": ["+44", "Smith, J", "two\nlines", "x"]})
    write_table(labels, tmp_path / "a.csv")
    assert read_table(tmp_path / "a.csv", ["entity"]).rows() == labels.rows()


def test_the_limit_on_entities_is_exact_and_counts_all_files(tmp_path, write_triples, monkeypatch):
    monkeypatch.setitem(LIMITS, "entities", 3)
    write_triples(tmp_path / "train.tsv", ["arb", "brc", "cra"])
    assert load_graph(tmp_path).given.num_entities == 3
    write_triples(tmp_path / "test.tsv", ["ard"])
    with pytest.raises(PatheError, match="limit of 3 entities"):
        load_graph(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="ulimit -v")
@pytest.mark.parametrize("what", ["rows", "entities"])
def test_past_a_limit_a_command_refuses_within_little_memory(tmp_path, what):
    path = tmp_path / ("a.tsv.gz" if what == "rows" else "a.tsv")
    if what == "rows":
        path.write_bytes(gzip.compress(b"a\tr\tb\n" * 10**6) * (LIMITS[what] // 10**6 + 1))
    else:
        numbers = pl.int_range(LIMITS[what] // 2 + 1)
        pl.select(head=numbers, relation=0, tail=-1 - numbers).write_csv(path, separator="\t")
    command = [
        "sh",
        "-c",
        'ulimit -v 4500000; exec "$0" -m pathe split "$1" --out "$2"',
        sys.executable,
        path,
        tmp_path,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    path.unlink()
    assert done.returncode == 2 and f"{LIMITS[what]:,} {what}" in done.stderr
