import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import polars as pl
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import pathe
from pathe.training.trainer import configs

ROOT = Path(__file__).resolve().parents[1]
STAGES = yaml.safe_load((ROOT / "dvc.yaml").read_bytes())["stages"]
PARAMS = yaml.safe_load((ROOT / "params.yaml").read_bytes())

# Imported, but with no say in any result: messages, refusals, the table of model names, and unused ways to stop a run.
BYSTANDERS = re.compile(
    r"src/pathe/(errors|progress|devices|cli/console|graph/limits|training/clock|training/resume|(\w+/)?__init__)\.py"
)
# Later stages read the splits that loading made.
LOADING_ONLY = {"src/pathe/graph/splitting.py", "src/pathe/graph/writing.py"}


def resolved(name):
    """A stage with its variables filled in."""
    stage = dict(STAGES[name])
    (values,) = stage.pop("vars")
    return json.loads(re.sub(r"\$\{(\w+)\}", lambda found: values[found[1]], json.dumps(stage)))


def named(*kinds):
    return [name for name in STAGES if name.partition("_")[0] in kinds]


def module_file(module):
    stem = module.replace(".", "/")
    places = (f"src/{stem}.py", f"src/{stem}/__init__.py", f"stages/{stem}.py")
    return next((place for place in places if (ROOT / place).is_file()), None)


def imports(file):
    """A stage's import inside a function serves one model, and is followed from `needed_code` instead."""
    tree = ast.parse((ROOT / file).read_bytes())
    for node in tree.body if file.startswith("stages/") else ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (module_file(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (module_file(f"{node.module}.{alias.name}") or module_file(node.module) for alias in node.names)


def needed_code(name):
    _, _, script, *arguments = resolved(name)["cmd"].split()
    waiting, found = [script], set()
    if name in named("train", "eval"):
        waiting += [module_file(f"pathe.models.{arguments[-1]}"), arguments[-1] == "pathe" and "stages/stored.py"]
    while waiting:
        file = waiting.pop()
        if file and file not in found and not BYSTANDERS.fullmatch(file):
            found.add(file)
            waiting += imports(file)
    return found if name in named("load") else found - LOADING_ONLY


def declared_code(name):
    paths = [ROOT / dep for dep in resolved(name)["deps"] if dep.startswith(("src/", "stages/"))]
    files = {file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path])}
    return {file.relative_to(ROOT).as_posix() for file in files}


def test_a_stage_depends_on_exactly_the_modules_that_decide_its_result():
    templates = {(stage["cmd"], tuple(stage["deps"])): name for name, stage in STAGES.items()}
    for name in templates.values():
        needed, declared = needed_code(name), declared_code(name)
        unused = {file for file in declared - needed if not file.endswith("__init__.py")}
        assert not needed - declared, f"{name} lacks the deps {sorted(needed - declared)}"
        assert not unused, f"{name} does not import {sorted(unused)}"


def test_no_stage_depends_on_the_commands_or_on_another_model():
    for name in STAGES:
        foreign = "cli/|prediction/|api"
        if "bridge" not in name:
            foreign += r"|\w+/bridge"
        if "bridge" in name or "popularity" in name:
            foreign += r"|\w+/pathe|graph/walks"
        assert not [file for file in declared_code(name) if re.match(f"src/pathe/({foreign})", file)], name


def test_training_depends_on_no_test_triple():
    for name in named("context", "walks", "train"):
        splits = {Path(dep).name for dep in resolved(name)["deps"] if dep.startswith("data/graphs")}
        assert splits == {"train.parquet", "valid.parquet"}, name


def test_stages_are_named_after_their_run_and_graph():
    for name, stage in STAGES.items():
        (values,) = stage["vars"]
        assert name.partition("_")[2] == values.get("run", values["graph"])
        assert f"load_{values['graph']}" in STAGES
    for name in named("train"):
        assert resolved(name)["cmd"].split()[3:] == resolved(name.replace("train", "eval", 1))["cmd"].split()[3:]


def test_each_block_of_settings_is_valid_and_feeds_one_run():
    readers = {}
    for name in named("train"):
        stage = resolved(name)
        *_, run, _, model = stage["cmd"].split()
        readers |= {key: [*readers.get(key, []), run] for key in stage.get("params", [])}
        configs(
            model, {key: PARAMS[key] for key in ("model", "train")} if run == "fb15k237" else PARAMS["runs"].get(run)
        )
    assert readers == {"model": ["fb15k237"], "train": ["fb15k237"]} | {f"runs.{run}": [run] for run in PARAMS["runs"]}


def test_triples_stay_out_of_the_remote_and_git():
    assert "/data/" in (ROOT / ".gitignore").read_text().split()
    for name in named("load", "context", "walks"):
        ((path, options),) = (item for out in resolved(name)["outs"] for item in out.items())
        assert path.startswith("data/")
        assert options == {"cache": False}


def test_the_lock_satisfies_every_requirement():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = (line.split("==") for line in (ROOT / "requirements.lock").read_text().split())
    versions = {canonicalize_name(name): version for name, version in pins}
    extras = project["optional-dependencies"]
    for requirement in map(Requirement, project["dependencies"] + extras["pipeline"] + extras["dev"]):
        assert versions[canonicalize_name(requirement.name)] in requirement.specifier


@pytest.fixture
def shell(tmp_path):
    """Runs a command in a copy of the pipeline. The sources are linked, which keeps their compiled kernels."""
    for name in ("dvc.yaml", "params.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    shutil.copytree(ROOT / "stages", tmp_path / "stages")
    (tmp_path / "src").symlink_to(ROOT / "src")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "DVC_SITE_CACHE_DIR": str(tmp_path / ".dvc/tmp/site")}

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


def test_pathe_stages_train_without_the_test_file_and_agree_with_the_library(shell, tmp_path, towns_folder):
    settings = {"model": {"walks_per_entity": 3}, "train": {"steps": 3}}
    (tmp_path / "params.yaml").write_text(yaml.safe_dump({"graphs": {}, "runs": {"towns": settings}}))
    shell(f"sh stages/run stages/load.py towns --file {towns_folder.name}")
    aside = (tmp_path / "data/graphs/towns/test.parquet").rename(tmp_path / "aside")
    for stage in ("context.py towns", "walks.py towns towns", "train.py towns towns pathe"):
        shell(f"sh stages/run stages/{stage}")
    aside.rename(tmp_path / "data/graphs/towns/test.parquet")
    shell("sh stages/run stages/evaluate.py towns towns pathe")

    assert json.loads((tmp_path / "metrics/towns.json").read_text()) == pathe.evaluate(
        tmp_path / "models/towns", towns_folder
    )
    curve = json.loads((tmp_path / "plots/curves/towns.json").read_text())
    expected = pathe.train(towns_folder, model="pathe", config=settings).curve
    assert [row["loss"] for row in curve] == pytest.approx([row["loss"] for row in expected], rel=1e-4)


def test_an_unknown_setting_stops_a_stage_with_one_message(shell, tmp_path):
    (tmp_path / "params.yaml").write_text("graphs: {mine: {split_sed: 1}}")
    message = shell("sh stages/run stages/load.py mine --file facts.csv", status=2)
    assert message == "error: unknown setting graphs.mine.split_sed; did you mean graphs.mine.split_seed?\n"
