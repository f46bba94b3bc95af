"""The HTML page, in a real browser."""

import shutil
from dataclasses import replace

import polars as pl
import pytest

import pathe
from pathe.prediction import page as page_module

ODD = "</td></script><img src=x onerror=\"document.title='changed'\"> & <b>Leeds</b>"
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs the package playwright")
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs a browser: chromium or google-chrome on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture(scope="module")
def leads(tmp_path_factory, folder, facts):
    """The file, and the rows that it shows."""
    file = tmp_path_factory.mktemp("page") / "leads.html"
    graph = facts.with_columns(pl.col("tail").replace("Leeds", ODD))
    names = pl.DataFrame({"id": ["Ada Adler"], "name": ["<i>Ada</i>"]})
    query = {"head": "Ada Adler", "relation": "lives in", "top": 12, "names": names}
    pathe.predict(folder, graph, **query, out=file)
    return file, pathe.predict(folder, graph, **query, explain=True)


@pytest.fixture
def page(browser, leads):
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(leads[0].as_uri())
    yield page
    assert (requests, errors) == ([leads[0].as_uri()], [])


def tails(page):
    return page.locator("tbody:visible tr:first-child td:last-child").all_inner_texts()


def test_the_page_shows_the_question_the_quality_and_every_row_as_text(page, leads, bridge):
    rows = leads[1]
    assert page.title() == page.inner_text("h1") == "<i>Ada</i> —lives in→ ?"
    assert f"MRR {bridge.outcome['validation']['mrr']:.3f}" in page.inner_text("dl")
    assert tails(page) == rows["tail"].to_list() and ODD in tails(page)
    assert page.locator("img, i").count() == 0
    first, path = page.locator("tbody").first, rows["paths"][0][0]
    assert f"{rows['confidence'][0]:.3f}" in first.inner_text()
    drawn = first.locator("li").first
    assert drawn.locator(".edge").all_inner_texts() == [relation for _, relation, _ in path["triples"]]
    assert f"{path['support']} of {path['cases']}" in drawn.inner_text()


def test_rows_are_sorted_and_filtered(page, leads):
    rows = leads[1]
    page.get_by_role("button", name="rank").dblclick()
    assert tails(page) == rows["tail"].reverse().to_list()
    page.get_by_role("button", name="score").click()
    assert tails(page) == rows["tail"].to_list()
    page.get_by_label("Filter").fill("ONERROR based")
    assert ODD in tails(page) and len(tails(page)) < len(rows)
    page.get_by_label("Filter").fill("")
    page.get_by_label("Least confidence").fill(str(rows["confidence"][:2].mean()))
    assert tails(page) == [rows["tail"][0]] and page.inner_text("output") == "1 of 12 rows"


def test_every_kind_of_result_makes_a_page(model, people, facts, tmp_path):
    queries = facts[:2].with_columns(tail=None)
    for title, verb, keywords in [
        ("The best new pairs of speaks", pathe.predict, {"relation": "speaks"}),
        ("Answers to the queries of", pathe.predict, {"queries": queries, "include_known": True}),
        ("No rows", pathe.predict, {"head": "Ada Adler", "relation": "works at", "candidates": ["Acme Foods"]}),
        ("Stated facts of speaks, worst first", pathe.score, {"relation": "speaks", "top": 3}),
        ("Scores of the triples of", pathe.score, {"triples": facts[:2]}),
    ]:
        verb(replace(model, outcome={}), people, **keywords, out=tmp_path / "page.html")
        text = (tmp_path / "page.html").read_text("utf-8")
        assert title in text and "Not measured" in text


def test_a_page_that_would_be_too_long_is_refused(popularity, people, tmp_path, monkeypatch):
    monkeypatch.setattr(page_module, "MOST_ROWS", 5)
    with pytest.raises(pathe.PatheError, match="at most 5 rows"):
        pathe.score(popularity, people, out=tmp_path / "page.html")
    assert not list(tmp_path.iterdir())
