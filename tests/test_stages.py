"""The stages at work, on tiny graphs in a copy of the pipeline."""

import importlib
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml

import pathe
from pathe.errors import PatheError
from pathe.models.popularity import Popularity
from pathe.training.trainer import configs

ROOT = Path(__file__).resolve().parents[1]
PARAMS = yaml.safe_load((ROOT / "params.yaml").read_bytes())


@pytest.fixture
def script(tmp_path, monkeypatch):
    """Imports a module of stages/, to be called in this process and in an empty folder."""
    monkeypatch.syspath_prepend(ROOT / "stages")
    monkeypatch.chdir(tmp_path)
    for variable in "PATHE_LOG", "DVC_ROOT", "DVC_EXP_NAME":
        monkeypatch.delenv(variable, raising=False)
    return importlib.import_module


def write_params(**blocks):
    Path("params.yaml").write_text(yaml.safe_dump({"graphs": {}, **blocks}))


def search_path():
    return f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def read_json(path):
    return json.loads(Path(path).read_bytes())


@pytest.fixture
def shell(tmp_path):
    """Runs a command in a copy of the pipeline. The sources are linked, which keeps their compiled kernels."""
    for name in ("dvc.yaml", "params.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    # Without their dvc.yaml the fingerprints are plain files, and none is taken again.
    shutil.copytree(ROOT / "stages", tmp_path / "stages")
    (tmp_path / "stages/fingerprints/dvc.yaml").unlink()
    (tmp_path / "src").symlink_to(ROOT / "src")
    environment = os.environ | {
        "PATH": search_path(),
        "DVC_SITE_CACHE_DIR": str(tmp_path / ".dvc/tmp/site"),
        "PATHE_LOG": "",
    }

    def call(command, status=0):
        done = subprocess.run(command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    call("git init")
    return call


def test_the_tutorial_adds_a_graph_whose_file_is_tracked(shell, tmp_path, towns):
    tutorial = (ROOT / "docs/pipeline.md").read_text().partition("## Your own graph")[2]
    graphs, runs, stages, commands = re.findall(r"```\w+\n(.*?)```", tutorial, re.DOTALL)[:4]
    settings = yaml.safe_load(runs)["runs"]
    settings["bridge_mine"]["train"]["steps"] = 3
    added = {"graphs": PARAMS["graphs"] | yaml.safe_load(graphs)["graphs"], "runs": PARAMS["runs"] | settings}
    (tmp_path / "params.yaml").write_text(yaml.safe_dump(PARAMS | added))
    with (tmp_path / "dvc.yaml").open("a") as file:
        file.write(stages)
    towns.write_csv(tmp_path / "facts.csv")

    shell("set -e\n" + commands.replace(".venv/bin/", ""))
    summary = json.loads((tmp_path / "metrics/bridge_mine.json").read_text())
    ranks = pl.read_parquet(tmp_path / "metrics/ranks/bridge_mine.parquet")
    assert ranks.columns == ["query", "side", "rank", "rank_seen"]
    assert len(ranks) == 2 * len(pl.read_parquet(tmp_path / "data/graphs/mine/test.parquet"))
    assert (1 / ranks["rank"]).mean() == pytest.approx(summary["all"]["mrr"])
    assert json.loads((tmp_path / "plots/curves/bridge_mine.json").read_text())[-1]["step"] == 3

    status = "dvc status --json load_mine train_bridge_mine eval_bridge_mine"
    assert json.loads(shell(status)) == {}
    towns[1:].write_csv(tmp_path / "facts.csv")
    assert json.loads(shell(status)) == {"load_mine": [{"changed deps": {"facts.csv": "modified"}}]}


@pytest.mark.parametrize("inductive", [False, True])
def test_pathe_stages_train_without_the_test_file_and_agree_with_the_library(
    script, towns_folder, inductive, monkeypatch
):
    if inductive:
        (towns_folder / "inference").mkdir()
        for file in towns_folder.glob("*.tsv"):  # other entities, and fewer facts
            lines = [f"new {line}" for line in file.read_text().splitlines()[::2]]
            (towns_folder / "inference" / file.name).write_text("\n".join(lines).replace("\tperson", "\tnew person"))
    settings = {"model": {"walks_per_entity": 3, "shortest_walk": 1}, "train": {"steps": 3}}
    write_params(runs={"towns": settings})
    script("load").load("towns", towns_folder)
    aside = Path("data/graphs/towns/test.parquet").rename("aside")
    script("context").context("towns")
    script("walks").walks("towns", "towns")
    with monkeypatch.context() as patch:
        patch.setattr("pathe.graph.walks.mine", None)  # the stored walks are used
        script("train").train("towns", "towns", "pathe")
        aside.rename("data/graphs/towns/test.parquet")
        if inductive:
            patch.undo()
        script("evaluate").evaluate("towns", "towns", "pathe")

    summary = read_json("metrics/towns.json")
    assert summary == pathe.evaluate("models/towns", towns_folder)
    assert ("sampled" in summary) == inductive
    assert summary["all"]["queries"] == (62 if inductive else 122)
    expected = pathe.train(towns_folder, model="pathe", config=settings).curve
    losses = [row["loss"] for row in read_json("plots/curves/towns.json")]
    assert losses == pytest.approx([row["loss"] for row in expected], rel=1e-4)


def test_a_described_graph_is_watched_whole_and_gives_its_table_to_text_runs_alone(script, towns, monkeypatch):
    Path("shop").mkdir()
    towns.write_csv("shop/facts.csv")
    towns.select(id=pl.first(), name="Mx " + pl.first()).unique().write_csv("shop/people.csv")
    entities = [{"file": "people.csv", "id": "id", "name": "name"}]
    Path("shop/graph.yaml").write_text(yaml.safe_dump({"facts": [{"file": "facts.csv"}], "entities": entities}))
    write_params(runs={})

    def load(file, deps):
        Path("dvc.yaml").write_text(
            yaml.safe_dump({"stages": {"load_shop": {"deps": deps, "outs": ["data/graphs/shop"]}}})
        )
        script("load").load("shop", Path(file))

    with pytest.raises(PatheError, match="also reads") as refusal:
        load("shop/graph.yaml", ["shop/graph.yaml"])
    suggested = json.loads(str(refusal.value).partition("deps: ")[2])
    assert sorted(suggested) == ["shop/facts.csv", "shop/graph.yaml", "shop/people.csv"]
    load("shop/graph.yaml", suggested)
    load("shop", ["shop"])

    tables, bind = [], Popularity.scorer
    monkeypatch.setattr(Popularity, "scorer", lambda model, graph: tables.append(graph.table) or bind(model, graph))
    for text in True, False:
        for stage in "train", "evaluate":
            tables.clear()
            getattr(script(stage), stage)("mine", "shop", "popularity", text)
            assert {table is not None for table in tables} == {text}
    script("load").load("plain", Path("shop/facts.csv"))
    with pytest.raises(PatheError, match="plain has no entity table"):
        script("train").train("mine", "plain", "popularity", True)


def test_the_shipped_model_is_ranked_with_ties_last(script, towns_folder):
    write_params()
    script("load").load("towns", towns_folder)
    script("rank_pretrained").rank_pretrained("towns")
    summary = read_json("metrics/pretrained/towns.json")
    assert summary == pathe.evaluate("pretrained", towns_folder, ties="last")
    assert summary["popularity"]["all"]["mrr"] < pathe.evaluate("pretrained", towns_folder)["popularity"]["all"]["mrr"]


def test_the_large_stages_write_what_they_declare(script, tmp_path, towns_folder, monkeypatch):
    """Their own commands and settings, with a tiny graph in place of each benchmark and two steps."""
    (tmp_path / "benchmarks").mkdir()
    for name in "codex_l", "yago310":
        (tmp_path / "benchmarks" / name).symlink_to(towns_folder)
    monkeypatch.setenv("PATHE_DATASETS", str(tmp_path / "benchmarks"))
    brief = {"steps": 2, "batch_size": 8, "validations": 1}
    write_params(runs={run: block | {"train": block["train"] | brief} for run, block in PARAMS["runs"].items()})
    for name, stage in script("declared").read_stages(ROOT / "stages/large/dvc.yaml").items():
        if re.search("codex_l_(?!no_positions)", name):  # one ablation stands for all
            continue
        before = {path for path in Path().rglob("*") if path.is_file()}
        monkeypatch.setattr(sys, "argv", stage["cmd"].split()[2:])
        with pytest.raises(SystemExit, match=r"^0$"):
            runpy.run_path(str(ROOT / sys.argv[0]), run_name="__main__")
        written = {path for path in Path().rglob("*") if path.is_file()} - before
        declared = {Path(path) for out in stage["outs"] for path in out}
        assert {path.parent if path.parent in declared else path for path in written} == declared, name
    assert read_json("metrics/complex_codex_l.json")["model"] == "complex"


def test_seeds_give_the_mean_and_sample_deviation_of_separate_runs(script, towns_folder):
    settings = {"model": {"rank": 4}, "train": {"seed": 9, "steps": 3}}
    write_params(runs={"mine": settings}, seeds={"mine": [5, 0, 2]})
    script("load").load("towns", towns_folder)
    script("train_and_rank").train_and_rank("mine", "towns", "complex")
    script("seeds").seeds("mine", "towns")

    models = (pathe.train(towns_folder, model="complex", config=settings, seed=seed) for seed in (9, 5, 0, 2))
    own, *others = (pathe.evaluate(model, towns_folder) for model in models)
    assert read_json("metrics/mine.json") == own
    mrrs, spread = [other["seen"]["mrr"] for other in others], read_json("metrics/seeds/mine.json")
    assert len(set(mrrs)) == spread["n"] == 3
    assert spread["seen"]["mrr"]["values"] == mrrs
    row = f"| mine | seen | 3 | {np.mean(mrrs):.4f} ± {np.std(mrrs, ddof=1):.4f} |"
    assert row in Path("metrics/seeds/mine.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("listed", [None, 3, [1], [1, 2, 1], [0, -1], [0, "one"]])
def test_seeds_that_give_no_spread_are_refused(script, listed):
    write_params(seeds={"mine": listed})
    with pytest.raises(PatheError, match=r"seeds\.mine is .* two or more different seeds"):
        script("seeds").seeds("mine", "towns")


def test_a_stage_logs_only_when_asked_and_beyond_a_queued_workspace(script, towns_folder, tmp_path, monkeypatch):
    pytest.importorskip("tensorboard")
    dataset = pathe.load_graph(towns_folder).dataset()
    script("train").fit("mine", dataset, "complex", {"train.steps": 1})
    assert not Path("logs").exists()
    for variable, value in {"PATHE_LOG": "tensorboard", "DVC_ROOT": tmp_path / "root", "DVC_EXP_NAME": "t1"}.items():
        monkeypatch.setenv(variable, str(value))
    script("train").fit("mine", dataset, "complex", {"train.steps": 1})
    assert list(tmp_path.glob("root/logs/tensorboard/mine.t1/*/events.*"))


@pytest.mark.parametrize(("task", "sizes"), [("link", [48, 192, 288]), ("relation", [144, 576, 864])])
def test_a_sweep_can_draw_each_point_of_the_articles_space_once(script, task, sizes):
    sweep = script("sweep")
    grids = sweep.read_space(ROOT / f"stages/spaces/{task}.yaml")
    points = sweep.draw(grids, 10_000, 0)
    assert len({tuple(point.items()) for point in points}) == len(points)
    assert sorted(Counter(point["model.ent_aggregation"] for point in points).values()) == sizes
    assert sweep.draw(grids, 5, 1) == sweep.draw(grids, 5, 1) != sweep.draw(grids, 5, 2)
    for point in points[:50]:
        configs("pathe", point | {"model.task": task})


def test_a_sweep_queues_training_alone_and_nothing_if_a_trial_is_wrong(script, monkeypatch):
    sweep, commands = script("sweep"), []
    monkeypatch.setattr(sweep, "output", lambda *command: commands.append(" ".join(command[2:])))
    monkeypatch.setattr(sweep, "finished", lambda prefix: prefix == "umls-sweep7-")
    for name in "dvc.yaml", "params.yaml":
        shutil.copy(ROOT / name, name)
    Path("space.yaml").write_text("model.nhead: [2, 4, 3]")
    with pytest.raises(PatheError, match="nhead is 3"):
        sweep.queue.__wrapped__("umls", space=Path("space.yaml"))
    with pytest.raises(PatheError, match="another seed"):
        sweep.queue.__wrapped__("umls", seed=7, space=ROOT / "stages/spaces/link.yaml")
    assert not commands
    sweep.queue("umls", space=Path("space.yaml"), pairs=["model.nhead=4"])
    assert commands == [
        "dvc exp run --queue train_umls --name umls-sweep0-1 --set-param=++runs.umls.model.nhead=4 "
        "--set-param=++runs.umls.train.validation_triples=5000"
    ]


def test_a_sweeps_results_go_by_the_best_validation_of_each_trial(script, capsys):
    sweep = script("sweep")

    def commit(nhead, mrrs):
        write_params(runs={"umls": {"model": {"nhead": nhead, "dropout": 0.1}}})
        script("stage").write_json([{"mrr": mrr} for mrr in mrrs], Path("plots/curves/umls.json"))
        sweep.output("git", "add", ".")
        sweep.output("git", "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "--no-gpg-sign", "-m", "t")
        return sweep.output("git", "rev-parse", "HEAD").strip()

    sweep.output("git", "init")
    first, second, base = commit(1, [0.2, 0.3]), commit(4, [0.4, 0.1]), commit(2, [0.9])
    for number, trial in enumerate([first, second], 1):
        sweep.output("git", "update-ref", f"refs/exps/{base[:2]}/{base[2:]}/umls-sweep0-{number}", trial)
    sweep.results("umls")
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert rows[1:] == [["umls-sweep0-2", "0.4000", "4"], ["umls-sweep0-1", "0.3000", "1"]]


@pytest.mark.parametrize(("source", "reused"), [("same", True), ("edited", False)])
def test_a_queued_workspace_takes_compiled_kernels_only_for_the_same_sources(tmp_path, source, reused):
    root, copy = (tmp_path / place / "src/pathe/kernels" for place in ("root", "copy"))
    for file, text in {root / "a.py": "same", root / "__pycache__/a.nbi": "", copy / "a.py": source}.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    environment = os.environ | {"DVC_ROOT": str(tmp_path / "root"), "PATH": search_path()}
    subprocess.run(["sh", ROOT / "stages/run", "-c", ""], cwd=tmp_path / "copy", env=environment, check=True)
    assert (copy / "__pycache__/a.nbi").exists() == reused
    assert (copy / "a.py").read_text() == source


def test_an_unknown_setting_stops_a_stage_with_one_message(shell, tmp_path):
    (tmp_path / "params.yaml").write_text("graphs: {mine: {split_sed: 1}}")
    message = shell("sh stages/run stages/load.py mine --file facts.csv", status=2)
    assert message == "error: unknown setting graphs.mine.split_sed; did you mean graphs.mine.split_seed?\n"
