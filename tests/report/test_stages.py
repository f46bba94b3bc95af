"""The stages after `structure` and `eval`, on made-up results in a folder of their own."""

import contextlib
import csv
import json
import re
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import yaml

import pathe
from pathe.analysis.covariates import query_table
from pathe.analysis.queries import study_queries
from pathe.errors import PatheError
from pathe.evaluation.ranking import metrics
from pathe.models.checkpoint import Trained
from pathe.models.pathe import PathE
from pathe.models.pathe.config import PathEConfig
from pathe.report.results import Results

ROOT = Path(__file__).resolve().parents[2]
declared = SimpleNamespace(**runpy.run_path(str(ROOT / "stages/declared.py")))
STAGES = declared.read_stages(ROOT / "dvc.yaml") | declared.read_stages(ROOT / declared.SUPPORT)
DISPLAYS = {name: STAGES[name] for name in STAGES if re.match("table_|figure_|correlations|comparisons", name)}
SHOWN = sorted({dep for display in DISPLAYS.values() for dep in display["deps"] if dep.startswith("metrics/")})


@pytest.fixture(scope="module")
def stage():
    """The names that a stage's script defines."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "stages")
        yield lambda name: runpy.run_path(str(ROOT / "stages" / f"{name}.py"))


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


@pytest.fixture(scope="module")
def made(tmp_path_factory, stage, towns):
    """Every result but those of the large graphs."""
    root, rng = tmp_path_factory.mktemp("study"), np.random.default_rng(0)
    shutil.copy(ROOT / "quoted.yaml", root)
    dataset = pathe.load_graph(towns).dataset()
    keys = query_table(dataset).select("query", "side")
    names = [name for section in ("structure", "inductive_structure") for name in Results(root).quoted_names(section)]

    def ranks():
        return keys.with_columns(rank_seen=rng.integers(1, 20, len(keys)).astype(float))

    study = study_queries(dataset, {model: ranks() for model in ("pathe", "bridge", "complex", "popularity")})
    with contextlib.chdir(root):
        Trained(model=PathE(PathEConfig(), tuple(map(str, range(237))))).save("models/fb15k237")
        stage("describe")["describe"]("fb15k237")
        for path in map(Path, SHOWN):
            if path.parent.name == "ranks":
                path.parent.mkdir(exist_ok=True)
                ranks().write_parquet(path)
            elif path.parent.name == "structure":
                write(path, dict(zip(names, rng.lognormal(0, 2, len(names)), strict=True)))
            elif path.parent.name == "queries":
                write(path, study)
            elif path.parent.name == "metrics" and path.suffix:
                scores = {name: metrics(ranks()["rank_seen"].to_numpy()) for name in ("all", "seen", "sampled")}
                scores["all"]["mrr_error"] = 0.01
                write(path, scores | {"parameters": 0 if "popularity" in path.name else 500_000, "popularity": scores})
        stage("correlations")["correlations"]()
        tables = stage("tables")
        for name in tables["ITEMS"]:
            tables["tables"](name)
    return root


def table(root, name, *keys):
    with (root / "metrics/tables" / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return {tuple(row[key] for key in keys): row for row in csv.DictReader(file)}


def test_a_measured_score_stands_beside_the_quoted_one(made):
    results, rows = Results(made), table(made, "links/seen", "Graph", "Model")
    assert float(rows["WN18RR", "PathE"]["MRR"]) == pytest.approx(results.read("wn18rr")["seen"]["mrr"], rel=1e-5)
    assert rows["WN18RR", "PathE"]["MRR (quoted)"] == "0.069"
    assert [rows["CoDEx-L", "PathE"][column] for column in ("MRR", "MRR (quoted)")] == ["not run", "0.144"]

    ranks = pl.read_parquet(made / "metrics/ranks/fb15k237_paths4.parquet")["rank_seen"]
    row = table(made, "ablations/paths", "Graph", "Paths")["FB15k-237", "4"]
    assert [float(row["Hits@5"]), row["Hits@5 (quoted)"]] == [pytest.approx((ranks <= 5).mean(), rel=1e-5), "0.2587"]

    row = table(made, "parameters/links", "Graph", "Model")["UMLS", "bridge"]
    assert float(row["MRR per million"]) == pytest.approx(2 * results.read("bridge_umls")["seen"]["mrr"], rel=1e-5)


def test_no_number_is_shown_as_measured_on_a_graph_that_was_not_run(made):
    cells = set()
    for path in made.glob("metrics/tables/*/*.csv"):
        for row in pl.read_csv(path, infer_schema=False).to_dicts():
            unrun = bool({row.get("Graph"), row.get("MRR of")} & {"CoDEx-L", "YAGO3-10"})
            for column, cell in row.items():
                if (unrun or column in ("CoDEx-L", "YAGO3-10")) and not re.search(
                    "uoted|Paths|Degree|Graph|of", column
                ):
                    cells.add(cell)
    assert "not run" in cells
    assert not [cell for cell in cells if re.fullmatch(r"[-\d.e]+", cell or "")]


def test_the_merged_inductive_figures_carry_their_caveat_in_every_format(made):
    for ending in ("csv", "md", "tex"):
        assert "validation and test files merged" in (made / f"metrics/tables/inductive/mrr.{ending}").read_text(
            "utf-8"
        )
    assert table(made, "inductive/hits10", "Split")["WN18RR, mean",]["PathE (quoted)"] == "0.59575"


def test_the_modules_have_the_published_sizes_but_for_the_unread_values(made):
    rows = table(made, "parameters/modules", "Module")
    fewer = {name: int(row["FB15k-237 (quoted)"]) - int(row["FB15k-237"]) for (name,), row in rows.items()}
    unread = {"path relations": 2 * 64, "positions": 79 * 64, "projectors": 4 * 64, "other": 237}
    assert {name: count for name, count in fewer.items() if count} == unread | {"total": sum(unread.values())}


def test_correlations_count_the_graphs_that_have_a_result(made):
    assert {row["n"] for row in table(made, "correlations/pathe_mrr", "Metric").values()} == {"6"}
    rows = table(made, "correlations/bridge_inductive", "Splits", "n")
    assert set(rows) == {("pooled", "8"), ("FB15k-237", "4"), ("WN18RR", "4")}


def test_figures_draw_what_was_measured_solid_and_what_is_quoted_dashed(made, stage):
    draw = {name: item(Results(made)) for name, item in stage("figures")["ITEMS"].items()}
    _, wn18rr, codex_l, *_ = draw["degree"].axes
    solid = [line for line in wn18rr.lines if line.get_linestyle() == "-"]
    bins = Results(made).study("wn18rr", "pathe")["by_degree"].values()
    np.testing.assert_array_equal(solid[0].get_ydata(), np.array([group["mrr"] for group in bins], float))
    assert len(solid) == 4
    assert codex_l.get_title() == "CoDEx-L (not run)"
    assert [line.get_linestyle() for line in codex_l.lines] == ["--"] * 3
    assert [text.get_text() for text in draw["positions"].axes[0].texts].count("not run") == 3


def test_with_no_result_at_all_every_stage_says_not_run(tmp_path, stage, monkeypatch):
    """It also notes each file that is looked for: the index must list them, or a changed result would go unnoticed."""
    shutil.copy(ROOT / "quoted.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    tables, figures = stage("tables"), stage("figures")
    with pytest.raises(PatheError, match="dvc repro -s correlations"):
        tables["tables"]("correlations")
    with pytest.raises(PatheError, match=r"bridge_umls\.parquet is missing"):
        stage("queries")["queries"]("umls", ["bridge"])

    stage("correlations")["correlations"]()
    stage("comparisons")["write_comparisons"]()
    for name in tables["ITEMS"]:
        tables["tables"](name)
    for name in figures["ITEMS"]:
        figures["ITEMS"][name](Results(Path()))
    figures["figures"]("positions")
    assert {row["PathE"] for row in table(tmp_path, "inductive/hits10", "Split").values()} == {"not run"}
    assert (tmp_path / "plots/figures/positions.png").read_bytes().startswith(b"\x89PNG")


def test_each_table_and_figure_depends_on_the_results_that_it_reads(made, stage, monkeypatch):
    monkeypatch.chdir(made)
    builders = {
        f"{sort}_{name}": item for sort in ("table", "figure") for name, item in stage(f"{sort}s")["ITEMS"].items()
    }
    builders["correlations"] = lambda results: stage("correlations")["correlations"]()
    builders["comparisons"] = stage("comparisons")["comparisons"]
    can_be_made = {path for other in STAGES.values() for path in declared.outputs(other)}
    wanted, is_file = set(), Path.is_file
    monkeypatch.setattr(Path, "is_file", lambda path: wanted.add(path.as_posix()) or is_file(path))
    for name, display in DISPLAYS.items():
        wanted.clear()
        builders[name](Results(Path()))
        watched = {path for path in can_be_made if {path, Path(path).parent.as_posix()} & set(display["deps"])}
        assert wanted & can_be_made == watched, name


def test_each_table_and_figure_has_a_stage_and_a_line_in_the_docs(stage):
    stages = yaml.safe_load((ROOT / "dvc.yaml").read_bytes())["stages"]
    names = {f"{kind}_{name}" for kind in ("table", "figure") for name in stage(f"{kind}s")["ITEMS"]}
    assert names == {name for name in stages if name.startswith(("table_", "figure_"))}
    assert names == set(re.findall(r"`((?:table|figure)_[a-z_]+)`", (ROOT / "docs/reproducing.md").read_text("utf-8")))


def test_the_quoted_values_are_the_published_ones(shared):
    text = (shared / "reference/published_analysis.yaml").read_text("utf-8").replace("yago310", "yago3_10")
    published, results = yaml.safe_load(text), Results(ROOT)
    queries, bins = published["query_level"], published["query_level"]["by_answer_degree"]
    for place, section in {
        ("structure",): published["structure"],
        ("inductive_structure",): published["inductive"],
        ("ceiling",): queries["ceiling"],
        **{(name, "pathe"): queries[name] for name in ("spearman_with_rank", "standardised_ols", "pooled_regression")},
    }.items():
        for name, values in section.items():
            for graph in values.keys() - {"id", "kind", "library", "exact_for"}:
                assert results.quoted(*place, name, graph).value == values[graph]
    for graph in ("fb15k237", "wn18rr", "codex_l", "yago3_10"):
        assert results.quoted("links_seen", graph, "pathe", "mrr").value == published["performance"]["link_mrr"][graph]
        for model in ("pathe", "complex", "popularity"):
            assert [results.quoted("degree", graph, name, model).value for name in bins["bins"]] == bins[
                f"{model}_mrr"
            ][graph]
