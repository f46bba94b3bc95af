import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import pathe
from pathe.evaluation import ranking

SCRIPT = Path(__file__).with_name("together.py")


def test_two_processes_work_as_one(towns_folder, tmp_path, monkeypatch):
    for task in ("link", "relation"):
        pathe.train(towns_folder, task=task, out=tmp_path / task, config={"train.steps": 3, "train.validations": 0})
    monkeypatch.setattr(ranking, "SCORES_AT_ONCE", ranking.SCORES_AT_ONCE)  # the script changes it
    monkeypatch.delenv("RANK", raising=False)
    runpy.run_path(str(SCRIPT))["work"](towns_folder, tmp_path)
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d", "--local-addr=127.0.0.1"]
    command = [sys.executable, *launch, "--rdzv-endpoint=127.0.0.1:0", SCRIPT, towns_folder, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stderr

    alone, first, second = (json.loads((tmp_path / f"results-{name}.json").read_text()) for name in ("alone", 0, 1))
    assert first == second and "already holds a model" in first["refusal"]
    assert first["loss"] == pytest.approx(alone["loss"], rel=1e-5)
    for number in (0, 1):
        gradients = (torch.load(tmp_path / f"gradients-{name}.pt") for name in (number, "alone"))
        torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-3)
    for task in ("link", "relation"):
        assert first[task] == alone[task]
        assert (tmp_path / f"{task}-0.tsv").read_text() == (tmp_path / f"{task}-alone.tsv").read_text()

    # One writer, and one speaker.
    assert {path.name for path in tmp_path.glob("*-1*")} == {"gradients-1.pt", "results-1.json"}
    assert list(pathe.load_model(tmp_path / "pathe-0").curve) == first["pathe"][1]
    assert json.loads(done.stdout)["all"] == alone["link"]["all"]
