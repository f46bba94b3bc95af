import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import pathe


def profiled(run, *arguments):
    result = run("profile", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_one_file_is_measured_whole_and_its_ceiling_on_the_split_of_training(run, towns, towns_file, tmp_path):
    found = profiled(run, towns_file)
    assert (found["num_triples_train"], found["num_triples_test"], found["held_out_given"]) == (len(towns), 0, False)
    assert found["num_context_classes"] == round(found["context_distinct_fraction"] * found["num_entities"])
    run("split", towns_file, "--out", tmp_path / "split")
    split = profiled(run, tmp_path / "split")
    assert split["held_out_given"] and split["num_triples_test"] == found["held_out_triples"]
    assert split["ceiling_mrr_realistic"] == found["ceiling_mrr_realistic"] < 1
    assert pathe.profile(towns) | {"graph": found["graph"]} == found


def test_a_folder_is_measured_on_its_training_file_whichever_others_it_has(run, towns, towns_folder):
    for missing, split, given in ("", "test", True), ("test", "valid", True), ("valid", "valid", False):
        (towns_folder / f"{missing}.tsv").unlink(missing_ok=True)
        found = profiled(run, towns_folder)
        assert found["num_triples_train"] == len(towns) - 120
        assert (found["held_out_split"], found["held_out_given"]) == (split, given)


def test_an_inductive_folder_describes_both_graphs_and_the_manual_every_key(run, towns_folder, write_triples):
    write_triples(towns_folder / "inference" / "train.tsv", [("ann", "knows", "bo"), ("bo", "lives in", "town0")])
    write_triples(towns_folder / "inference" / "valid.tsv", [("bo", "knows", "ann")])
    write_triples(towns_folder / "inference" / "test.tsv", [("ann", "lives in", "town0")])
    assert "3 entities (1 also in training), 2 triples" in run("profile", towns_folder).stdout
    manual = (Path(__file__).parents[2] / "docs" / "profile.md").read_text(encoding="utf-8")
    names = re.findall(r"`([\w{},]+)`", manual)
    documented = "|".join(name.translate(str.maketrans("{,}", "(|)")) for name in names)
    assert [key for key in profiled(run, towns_folder) if not re.fullmatch(documented, key)] == []


def test_a_test_split_that_its_twins_give_away_is_named(run, tmp_path, write_triples):
    facts = [(f"a{n}", "parent", f"b{n}") for n in range(40)] + [(f"b{n}", "child", f"a{n}") for n in range(40)]
    write_triples(tmp_path / "g" / "train.tsv", facts[3:])
    write_triples(tmp_path / "g" / "test.tsv", [*facts[:3], ("a5", "parent", "b6")])
    text = " ".join(run("profile", tmp_path / "g").stdout.split())
    assert "'child' is the inverse of 'parent' in 92.5% of its triples" in text
    assert "75.0% of the 4 test triples can be read off a twin" in text
    assert "outside the largest component" in text and "cannot pass MRR" in text
    whole = " ".join(run("profile", write_triples(tmp_path / "g.tsv", facts)).stdout.split())
    assert "both directions" in whole and "read off" not in whole


def test_a_well_knit_graph_gets_no_warning_until_a_relation_is_duplicated():
    rows = np.random.default_rng(0).integers([200, 5, 200], size=(6000, 3))
    facts = pl.DataFrame(rows, ["head", "relation", "tail"]).cast(pl.String)
    assert pathe.profile(facts, brief=True)["advice"] == ["None of the checks raised a concern."]
    copy = facts.filter(relation="0").with_columns(relation=pl.lit("copy"))
    found = pathe.profile(pl.concat([facts, copy]), brief=True)
    assert found["twin_share"] == pytest.approx(2 / 6, abs=0.03) and found["held_out_twin_share"] == 0
    assert len(found["advice"]) == 1 and "listed twice" in found["advice"][0]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def test_labels_stay_text_and_the_page_needs_no_other_file(run, tmp_path, write_triples):
    labels = ["<b>x</b>", "$a$", "{{ 7 * 7 }}", "[red]&amp;", "\x1b[2J\u202e"]
    rows = [(f"{end}{n}", label, f"{other}{n}") for n, label in enumerate(labels) for end, other in ("ab", "ba")]
    result = run("profile", write_triples(tmp_path / "<i>.tsv", rows), "--report", tmp_path / "new" / "page.html")
    page = Page(tmp_path / "new" / "page.html")
    assert {*labels[:4], r"\x1b[2J\u202e"} <= set(page.texts) and not page.tags & {"b", "i", "script", "link"}
    assert len(page.links) == 4 and all(link.startswith("data:image/svg+xml") for link in page.links)
    assert "powerlaw_alpha" in page.texts
    assert "'$a$'" in result.stdout and "'<b>x</b>'" in result.stdout and r"\x1b[2J\u202e" in result.stdout
    assert "\x1b" not in result.stdout


def test_a_graph_too_small_to_split_has_no_ceiling(run, tmp_path, write_triples):
    path = write_triples(tmp_path / "loop.tsv", [("a", "is", "a")])
    found = profiled(run, path, "--report", tmp_path / "page.html")
    assert (found["num_entities"], found["ceiling_mrr_realistic"], found["held_out_twin_share"]) == (1, None, None)
    assert "undefined" in Page(tmp_path / "page.html").texts
    assert "unknown" in run("profile", path).stdout


@pytest.mark.parametrize(
    ("graph", "report", "message"),
    [
        ("towns/facts.html", "towns/facts.html", "replace the input"),
        ("towns", "towns/train.tsv", "must end in .html"),
        ("towns", "link.html", "test.tsv: the report's name"),
        ("towns", "towns", "is a folder"),
        ("towns", "towns/train.tsv/page.html", "cannot be written"),
    ],
)
def test_a_report_replaces_no_input(run, towns_folder, tmp_path, write_triples, graph, report, message):
    write_triples(towns_folder / "facts.html", [("a", "is", "b")])
    (tmp_path / "link.html").symlink_to(towns_folder / "test.tsv")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    result = run("profile", tmp_path / graph, "--report", tmp_path / report)
    assert result.exit_code == 2 and message in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_the_summary_loads_no_compiler_or_plotting(towns_file):
    command = [sys.executable, "-X", "importtime", "-m", "pathe", "profile", towns_file]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "polars" in loaded and not loaded & {"matplotlib", "numba", "torch"}
