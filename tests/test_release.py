"""What a fresh clone holds agrees with itself: the locks with the code, and the remote with the metrics."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pathe

ROOT = Path(__file__).resolve().parents[1]
REMOTE_BYTES = 40e6


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The code and params as they are now, and the results as committed, since `make demo` replaces some of those."""
    folder = tmp_path_factory.mktemp("clone")
    for name in "src", "stages", "examples", "metrics", "plots", ".dvc":
        local = shutil.ignore_patterns("__pycache__", "cache", "tmp", "config.local")
        shutil.copytree(ROOT / name, folder / name, ignore=local)
    for name in "dvc.yaml", "dvc.lock", "params.yaml", "quoted.yaml", ".dvcignore", ".gitignore":
        shutil.copy(ROOT / name, folder)
    if (ROOT / ".git").exists():
        results = "dvc.lock", "stages/support/dvc.lock", "metrics", "plots"
        packed = subprocess.check_output(["git", "archive", "HEAD", *results], cwd=ROOT)
        subprocess.run(["tar", "-xf", "-"], input=packed, cwd=folder, check=True)
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    return folder


def dvc(folder, *arguments):
    environment = os.environ | {"DVC_SITE_CACHE_DIR": str(folder / ".dvc/tmp/site")}
    command = [sys.executable, "-m", "dvc", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def stale(folder, *stages):
    """A dry run says that it would run a stale stage, or fails at it if the stage's data is missing."""
    status, said = dvc(folder, "repro", "--dry", "--allow-missing", "--no-run-cache", "--keep-going", *stages)
    lines = re.findall(r"(?:Running stage|failed to reproduce).*", said)
    found = set(re.findall(r"'(.*?)'", " ".join(lines)))
    assert found or (status == 0 and "didn't change" in said), said
    return found


def test_no_stage_is_stale_against_the_code_or_the_params(clone):
    assert not stale(clone), "rerun these stages and commit; see 'Changing the code' in docs/pipeline.md"


def test_a_changed_module_or_param_is_noticed(clone):
    changes = {"src/pathe/kernels/bridge/hops.py": ("TILE = 32", "TILE = 8"), "params.yaml": ("nhead: 2", "nhead: 4")}
    try:
        for name, (old, new) in changes.items():
            (clone / name).write_bytes((ROOT / name).read_bytes().replace(old.encode(), new.encode(), 1))
        assert stale(clone, "train_bridge_umls", "train_umls", "train_fb15k237") == {
            "train_bridge_umls",
            "train_fb15k237",
        }
    finally:
        for name in changes:
            shutil.copy(ROOT / name, clone / name)


def test_a_bare_pull_gives_checkpoints_that_rank_as_recorded(clone):
    status, said = dvc(clone, "pull")
    assert status == 0, said
    assert all(pathe.load_model(folder).model.relations for folder in (clone / "models").glob("*/"))
    for run in "umls", "bridge_umls":
        recorded = json.loads((clone / "metrics" / f"{run}.json").read_bytes())
        # Another processor may round a near tie the other way.
        assert pathe.evaluate(clone / "models" / run, "umls")["all"] == pytest.approx(recorded["all"], abs=2e-3)
    assert sum(file.stat().st_size for file in (ROOT / ".dvc/released").rglob("*")) < REMOTE_BYTES
