import csv
import io
import re
from html import unescape

import pytest
from markdown_it import MarkdownIt

from pathe.report.table import NOT_RUN, Quoted, Table, beside

AWKWARD = ["<b>x</b>", "$a$", "a|b", "*a*", "_a_", "a_b", "[a](b)", "`a`", "&amp;", "a\\", "~~a~~", "=1+1", "@a", "-a"]


def cells(table):
    return list(csv.reader(io.StringIO(table.csv().removeprefix("\ufeff"))))


def test_labels_stay_text_in_markdown():
    table = Table(title="<i>t</i>", rows=[{"<u>": label} for label in AWKWARD], notes=["# <b>note</b>"])
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(table.markdown())
    assert [unescape(cell) for cell in re.findall("<td>([^<]*)</td>", page)] == AWKWARD
    assert set(re.findall(r"<(\w+)", page)) == {"h1", "table", "thead", "tbody", "tr", "th", "td", "p"}
    assert r"\$a\$" in table.markdown()


def test_labels_stay_text_in_latex():
    latex = Table(title="5%", rows=[{"a#": label} for label in ("<b>x</b>", "$a$", r"\b{c}&d_^~", "[1]")]).latex()
    assert latex.splitlines()[6:10] == [
        r"\textless{}b\textgreater{}x\textless{}/b\textgreater{} \\",
        r"\$a\$ \\",
        r"\textbackslash{}b\{c\}\&d\_\textasciicircum{}\textasciitilde{} \\",
        r"{[}1{]} \\",
    ]
    assert r"\caption{5\%}" in latex and r"{a\#}" in latex


def test_a_spreadsheet_computes_no_label_but_reads_negative_numbers():
    rows = [{"=name": label, "value": -0.25} for label in ("=1+1", " +1", "@a", 'a,"b"\nc')]
    assert cells(Table(title="", rows=rows)) == [
        ["'=name", "value"],
        *([label, "-0.25"] for label in ("'=1+1", "' +1", "'@a", 'a,"b"\nc')),
    ]


def test_every_format_marks_a_quoted_value_and_names_its_source():
    rows = [
        beside("MRR", 0.25, Quoted(0.2161, "first paper")) | beside("Size", 1234, None),
        beside("MRR", NOT_RUN, Quoted(0.5, "second paper")),
    ]
    table = Table(title="Scores", rows=rows)
    assert cells(table) == [
        ["MRR", "MRR (quoted)", "Size", "Quoted from"],
        ["0.25", "0.2161", "1234", "first paper"],
        ["not run", "0.5", "", "second paper"],
    ]
    assert "| 0.250 | 0.216<sup>a</sup> | 1,234 |" in table.markdown()
    assert "<sup>b</sup> Quoted: second paper" in table.markdown()
    assert r"not run & 0.500\textsuperscript{b} &  \\" in table.latex()
    assert r"\textsuperscript{b} Quoted: second paper" in table.latex()


@pytest.mark.parametrize("row", [{"MRR": Quoted(0.2, "paper")}, {"MRR (quoted)": 0.2}])
def test_a_quoted_value_cannot_pass_as_measured_nor_the_reverse(row):
    with pytest.raises(ValueError, match="go together"):
        Table(title="Scores", rows=[row])
