"""What the dvc.yaml files and params.yaml declare. test_stages.py runs the stages."""

import re
import runpy
import tomllib
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from pathe.config import read_settings
from pathe.training.trainer import configs

ROOT = Path(__file__).resolve().parents[1]
declared = SimpleNamespace(**runpy.run_path(str(ROOT / "stages/declared.py")))
outputs = declared.outputs
NAMED, FINGERPRINTS, SUPPORT, LARGE = (declared.read_stages(ROOT / pipeline) for pipeline in declared.PIPELINES)
MAIN = NAMED | SUPPORT
STAGES = MAIN | LARGE
PARAMS = yaml.safe_load((ROOT / "params.yaml").read_bytes())
SHIPPED = "src/pathe/models/pretrained"
ABLATIONS = {
    "no_aggregator": {"model.ent_aggregation": "avg"},
    "one_path": {"model.paths_per_entity": 1},
    "paths4": {"model.paths_per_entity": 2},
    "paths16": {"model.paths_per_entity": 8},
    "no_positions": {"model.positions": "left_to_right"},
}


def named(*prefixes):
    return [name for name in STAGES if re.split("[_@]", name)[0] in prefixes and name != "train_pretrained"]


def arguments(name):
    return STAGES[name]["cmd"].split()[3:]


def complete_settings(run, model="pathe"):
    block = {key: PARAMS[key] for key in ("model", "train")} if run == "fb15k237" else PARAMS["runs"].get(run)
    own, train = configs(model, block)
    return read_settings({"model": asdict(own), "train": asdict(train)})


def test_only_fingerprints_and_displays_depend_on_the_source():
    taken = set(chain(*map(outputs, FINGERPRINTS.values())))
    used = set()
    for name, stage in STAGES.items():
        if name not in named("table", "figure", "correlations", "comparisons"):
            code = {dep for dep in stage["deps"] if dep.startswith(("src/", "stages/"))} - {SHIPPED}
            assert code, name
            assert code <= taken, name
            used |= code
    assert used == taken


def test_a_run_depends_on_the_fingerprints_of_its_own_model():
    for name in named("train", "eval"):
        script, model = Path(STAGES[name]["cmd"].split()[2]).stem, arguments(name)[2]
        parts = {"train": ["training"], "evaluate": ["ranking"], "train_and_rank": ["training", "ranking"]}[script]
        found = [Path(dep).stem for dep in STAGES[name]["deps"] if dep.startswith("stages/")]
        assert found == [f"{model}_{part}" for part in parts] + ["text"] * ("--text" in arguments(name)), name


def test_the_script_of_every_stage_is_watched():
    watched = set(chain(*(stage["deps"] for stage in [*FINGERPRINTS.values(), *NAMED.values()])))
    assert {stage["cmd"].split()[2] for stage in STAGES.values()} <= watched


def test_training_depends_on_no_test_triple():
    for name in named("context", "walks", "train"):
        splits = {Path(dep).name for dep in STAGES[name]["deps"] if dep.startswith("data/graphs")}
        assert splits - {"entity_table.parquet"} == {"train.parquet", "valid.parquet"}, name


def test_the_stages_of_a_run_agree_on_its_name_and_graph():
    for name in named("walks", "train", "eval", "seeds"):
        run, graph, *_ = arguments(name)
        assert re.split("[_@]", name, maxsplit=1)[1] == run
        assert re.fullmatch(rf"(\w+_)?{graph.removesuffix('_text')}(_(?!v\d)\w+)?", run), name
        assert arguments(f"eval_{run}")[:2] == [run, graph]
    for name in named("train"):
        assert arguments(name) == arguments(name.replace("train", "eval", 1))


def test_each_pipeline_makes_all_that_it_reads():
    """So a bare `dvc repro` builds all of stages/support, and none of stages/large."""
    read = set(chain(*(stage["deps"] for stage in MAIN.values())))
    assert not [name for name, stage in SUPPORT.items() if not read & outputs(stage).keys()]
    for own, other in (MAIN, LARGE), (LARGE, MAIN):
        made, foreign = (set(chain(*map(outputs, stages.values()))) for stages in (own, other))
        for dep in set(chain(*(stage["deps"] for stage in own.values()))):
            assert not [path for path in foreign if f"{path}/".startswith(f"{dep}/")], dep
            if dep.startswith(("data/", "models/", "metrics/", "plots/")):
                inside = any(path.startswith(f"{dep}/") for path in made)
                assert inside or {dep, Path(dep).parent.as_posix()} & made, dep


def test_each_block_of_settings_is_valid_and_feeds_one_run():
    readers = {}
    for name in named("train", "eval"):
        run, _, model, *_ = arguments(name)
        readers |= {key: [*readers.get(key, []), run] for key in STAGES[name].get("params", [])}
        complete_settings(run, model)
    assert readers == {"model": ["fb15k237"], "train": ["fb15k237"]} | {f"runs.{run}": [run] for run in PARAMS["runs"]}
    assert not any(isinstance(event, yaml.AliasEvent) for event in yaml.parse((ROOT / "params.yaml").read_bytes()))
    for name, stage in STAGES.items():
        for key in stage.get("params", []):
            block = PARAMS
            for part in key.split("."):
                assert part in block, f"{name} reads {key}"
                block = block[part]


@pytest.mark.parametrize("base", ["fb15k237", "codex_l"])
def test_an_ablation_changes_one_thing(base):
    hidden = {"model.hide_targets": True, "model.log_counts": True, "model.count_dropout": 0.1}
    for name, change in (ABLATIONS | ({"hidden": hidden} if base == "fb15k237" else {})).items():
        changed = complete_settings(f"{base}_{name}").items() - complete_settings(base).items()
        assert dict(changed) == change, name


def test_pathe_runs_have_the_published_sizes(shared):
    published = yaml.safe_load((shared / "reference/published_models.yaml").read_bytes())
    names = {"codex-large": "codex_l", "yago": "yago3_10"}
    runs = {names.get(name, name): entry for name, entry in published["link_prediction"].items()}
    runs |= {f"relations_{name}": entry for name, entry in published["relation_prediction"].items()}
    sizes = "node_projector embedding_dim nhead num_encoder_layers dim_feedforward ent_aggregation paths_per_entity"
    for run, entry in (runs | published["inductive"]).items():
        theirs, ours = entry["hyperparameters"], complete_settings(run)
        for key in {*sizes.split(), "num_agg_layers", "num_agg_heads"} & theirs.keys():
            assert ours[f"model.{key}"] == theirs[key], (run, key)
        assert f"{ours['model.walks_per_entity']}_{ours['model.walk_steps']}" == theirs["path_setup"], run
        assert ours["model.shortest_walk"] == (1 if run in published["inductive"] else 2), run
        assert ours["model.task"] == theirs["loss"].partition("_")[0], run


def test_triples_stay_out_of_the_remote_and_git():
    assert "/data/" in (ROOT / ".gitignore").read_text().split()
    for name in named("load", "context", "walks"):
        ((path, options),) = outputs(STAGES[name]).items()
        assert path.startswith("data/")
        assert options == {"cache": False}


def test_the_large_stages_mirror_the_main_ones_but_give_a_bare_pull_nothing_to_miss():
    for name, stage in LARGE.items():
        assert not stage.keys() & {"metrics", "plots"}, name
        assert all(options == {"cache": False} for options in outputs(stage).values()), name
        if "yago3_10" in name:
            twin = yaml.safe_load(
                yaml.safe_dump(MAIN[name.replace("yago3_10", "wn18rr")]).replace("wn18rr", "yago3_10")
            )
            assert (stage["cmd"], stage.get("params")) == (twin["cmd"], twin.get("params"))
            assert (set(stage["deps"]), outputs(stage).keys()) == (set(twin["deps"]), outputs(twin).keys())


def test_the_lock_satisfies_every_requirement():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = (line.split("==") for line in (ROOT / "requirements.lock").read_text().split())
    versions = {canonicalize_name(name): version for name, version in pins}
    extras = project["optional-dependencies"]
    del extras["scatter"]  # it has no wheel, so `make install` leaves it out
    for requirement in map(Requirement, chain(project["dependencies"], *extras.values())):
        assert versions[canonicalize_name(requirement.name)] in requirement.specifier
