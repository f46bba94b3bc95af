"""What a fresh clone holds agrees with itself: the locks with the code, and the remote with the metrics."""

import json
import os
import re
import shutil
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

import polars as pl
import pytest

import pathe

ROOT = Path(__file__).resolve().parents[1]
REMOTE_BYTES = 40e6
FINGERPRINTS = "stages/fingerprints/dvc.yaml"

AWAITING = [f"train_bridge_{runs}" for runs in ("fb15k237*", "wn18rr*", "codex_*", "kinships", "relations_*")]
"""Patterns of the stages that are known to be stale, and that the next release will run. A release has none."""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A pulled clone, with the files as they are now."""
    folder = tmp_path_factory.mktemp("released")
    for name in "src", "stages", "examples", "metrics", "plots", ".dvc":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("cache", "tmp", "config.local"))
    for name in "dvc.yaml", "dvc.lock", "params.yaml", "quoted.yaml", ".dvcignore", ".gitignore":
        shutil.copy(ROOT / name, folder)
    call(folder, f"git init --quiet && dvc pull {'--allow-missing' if AWAITING else ''}")
    return folder


@pytest.fixture
def clone(released, tmp_path):
    """One to change."""
    return shutil.copytree(released, tmp_path / "clone", ignore=shutil.ignore_patterns("tmp"))


def call(folder, command):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "DVC_SITE_CACHE_DIR": str(folder / ".dvc/tmp/site"),
    }
    done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def stale(folder):
    return set(re.findall(r"^(\S+): ", call(folder, "sh stages/run stages/status.py"), re.MULTILINE))


def awaited(stage):
    return any(fnmatch(stage, pattern) for pattern in AWAITING)


def contents(folder, *patterns):
    files = (file for pattern in patterns for file in folder.glob(pattern) if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def changed(before, after, *patterns):
    return {name for name, _ in contents(before, *patterns).items() ^ contents(after, *patterns).items()}


def test_no_stage_is_stale_but_those_that_await_the_next_release(released):
    found = stale(released)
    assert not [stage for stage in found if not awaited(stage)], "see 'Changing the code' in docs/pipeline.md"
    assert not [pattern for pattern in AWAITING if not any(fnmatch(stage, pattern) for stage in found)]


def test_the_locks_are_short_enough_to_review():
    assert sum(lock.count(b"\n") for lock in contents(ROOT, "dvc.lock", "stages/*/dvc.lock").values()) < 8000


def test_a_comment_trains_nothing(released, clone):
    for file in [*clone.glob("src/**/*.py"), *clone.glob("stages/**/*.py")]:
        if "kernels" not in file.parts:  # they would be compiled again, for a minute
            file.write_bytes(file.read_bytes() + b"# A comment.\n")
    (clone / "src/pathe/.DS_Store").touch()
    runs = [f"eval_{run}" for run in ("bridge_umls", "umls") if not awaited(f"train_{run}")]
    ran = re.findall(r"Running stage '(.*)'", call(clone, f"dvc repro {FINGERPRINTS}:bridge {' '.join(runs)}"))
    assert {f"{FINGERPRINTS}:bridge", f"{FINGERPRINTS}:pathe"} <= set(ran)
    assert not [stage for stage in ran if stage.startswith(("train_", "eval_")) and not awaited(stage)]
    assert not changed(released, clone, "stages/fingerprints/*.json", "stages/support/dvc.lock", "models/*/*")


def test_a_changed_formula_or_param_stales_its_own_runs_and_no_others(released, clone):
    for file in [*clone.glob("src/pathe/models/bridge/*.py"), clone / "params.yaml"]:
        text = file.read_text(encoding="utf-8").replace("config.coarse_weight *", "1.1 * config.coarse_weight *")
        file.write_text(text.replace("nhead: 2", "nhead: 4", 1), encoding="utf-8")
    call(clone, f"dvc repro {FINGERPRINTS}:bridge {FINGERPRINTS}:pathe {FINGERPRINTS}:complex")
    rewritten = {Path(file).stem for file in changed(released, clone, "stages/fingerprints/*.json")}
    assert "bridge_training" in rewritten
    assert all(name.startswith("bridge_") for name in rewritten)
    found = stale(clone)
    assert {"train_bridge_umls", "train_bridge_relations_wn18rr", "train_fb15k237"} <= found
    others = {stage for stage in found if not re.search("bridge|fingerprints", stage) and not awaited(stage)}
    assert others == {"train_fb15k237"}


def test_tables_and_figures_follow_a_runs_results(released, clone):
    summary, ranks = clone / "metrics/umls.json", clone / "metrics/ranks/umls.parquet"
    summary.write_text(re.sub(r'"mrr": [\d.]+', '"mrr": 0.123', summary.read_text()))
    pl.read_parquet(ranks).with_columns(pl.col("rank", "rank_seen") + 1).write_parquet(ranks)
    call(clone, "dvc repro --single-item table_links")
    assert "| UMLS | PathE | 0.123 |" in (clone / "metrics/tables/links/seen.md").read_text(encoding="utf-8")

    shown = "metrics/queries/*", "metrics/study/*", "metrics/tables/*/*", "plots/figures/*", "plots/comparisons/*"
    call(clone, "sh stages/run stages/report.py")
    reported = contents(clone, *shown)
    expected = {"metrics/tables/queries/against_popularity.md", "plots/figures/degree_others.png"}
    assert expected <= changed(released, clone, *shown)

    (clone / "metrics/queries/umls.json").unlink()
    shutil.rmtree(clone / "metrics/study")
    afresh = (
        "import queries, report; queries.queries('umls', ['pathe', 'bridge', 'popularity']); report.build_displays()"
    )
    call(clone, f'PYTHONPATH=src:stages python -c "{afresh}"')
    assert contents(clone, *shown) == reported


def test_a_bare_pull_gives_checkpoints_that_rank_as_recorded(released):
    assert all(pathe.load_model(folder).model.name for folder in (released / "models").glob("*/"))
    for run in "umls", "bridge_umls":
        recorded = json.loads((released / "metrics" / f"{run}.json").read_bytes())["all"]
        found = pathe.evaluate(released / "models" / run, "umls")["all"]
        # Another processor may round a near tie the other way.
        assert {key: found[key] for key in recorded} == pytest.approx(recorded, abs=2e-3)
    assert sum(file.stat().st_size for file in (ROOT / ".dvc/released").rglob("*")) < REMOTE_BYTES
