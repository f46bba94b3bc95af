from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.figure import Figure

from pathe.report.style import render, styled


def drawn(kind, label="a"):
    with styled():
        figure = Figure(figsize=(2, 1))
        figure.text(0, 0, label)
        return render(figure, kind)


@pytest.mark.parametrize("label", ["<b>x</b>", "$a$", r"$\nosuch{$"])
def test_a_label_is_drawn_as_typed(label):
    texts = ElementTree.fromstring(drawn("svg", label)).iter("{http://www.w3.org/2000/svg}text")
    assert [text.text for text in texts] == [label]


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_the_bytes_depend_on_neither_the_date_nor_the_callers_settings(kind, monkeypatch):
    first = drawn(kind)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"font.weight": "bold"}):
        assert drawn(kind) == first
        assert matplotlib.rcParams["font.weight"] == "bold"
