"""The README and docs/ against what they describe. prediction/test_docs.py runs the guides."""

import dataclasses
import json
import re
from pathlib import Path
from statistics import fmean

import pytest
import typer
import yaml

from pathe.cli.app import app
from pathe.models import model_type
from pathe.training.settings import TrainConfig

ROOT = Path(__file__).resolve().parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FIGURE = re.compile(r'\[([\d.,]+)\]\(\S*metrics/\S+ "([^"]+)"\)')
"""A measured figure is a link whose title names its runs and its keys: [0.5](metrics/umls.json "umls all mrr")."""


def measured(title, like):
    """The mean over the runs that match, with as many decimals as `like`."""
    runs, *keys = title.split()
    values = [json.loads(file.read_bytes()) for file in ROOT.glob(f"metrics/{runs}.json")]
    for key in keys:
        values = [value[key] for value in values]
    return f"{fmean(values):,.{len(like.partition('.')[2])}f}"


def test_every_measured_figure_is_that_of_metrics():
    figures = [(page.name, *found) for page, text in PAGES.items() for found in FIGURE.findall(text)]
    assert sum(name == "README.md" for name, *_ in figures) > 10
    assert figures == [(name, measured(title, shown), title) for name, shown, title in figures]


def test_every_other_score_in_the_readme_is_a_quoted_one():
    prose = re.sub(r"```.*?```", "", FIGURE.sub("", PAGES[ROOT / "README.md"]), flags=re.DOTALL)
    scores = {float(score) for score in re.findall(r"\b0\.\d{2,}", prose)}
    text = (ROOT / "quoted.yaml").read_text(encoding="utf-8")
    quoted = {float(score) for score in re.findall(r"mrr: ([\d.]+)", text)}
    for source in yaml.safe_load(text):
        quoted |= {score for peer in source.get("with_text", {}).values() for score in peer.values()}
        for peer in source.get("zero_shot", {}).values():
            for family in "ingram", "ingram_nl", "fb15k237_v", "wn18rr_v":
                quoted.add(round(fmean([score for name, score in peer.items() if name.startswith(family)] or [0]), 3))
    assert scores and scores <= quoted


def test_every_link_leads_somewhere():
    def anchors(text):
        return {
            re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"^#+ (.*)", text, re.M)
        }

    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!https?:)([^\s)#]*)#?([^\s)]*)", text):
            target = (page.parent / path).resolve() if path else page
            assert target.exists() and (not anchor or anchor in anchors(PAGES[target])), (page.name, path, anchor)


def test_the_reference_has_exactly_the_flags_of_each_command():
    usages = dict(re.findall(r"^pathe (\w+) (.*(?:\n .*)*)", PAGES[ROOT / "docs/reference.md"], re.M))
    assert {name: set(re.findall(r"--[\w-]+", usage)) for name, usage in usages.items()} == {
        name: {flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")}
        for name, command in typer.main.get_command(app).commands.items()
    }


@pytest.mark.parametrize(
    ("model", "page"), [(None, "training"), ("bridge", "models"), ("complex", "models"), ("pathe", "pathe")]
)
def test_every_setting_has_a_row(model, page):
    listed = "".join(re.findall(r"^\| [^|]+", PAGES[ROOT / f"docs/{page}.md"], re.M))
    fields = dataclasses.fields(model_type(model).config_type if model else TrainConfig)
    assert not [field.name for field in fields if f"`{field.name}`" not in listed]
