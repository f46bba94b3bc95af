"""The code behaves as the committed fingerprints record, and they cover what the runs use."""

import importlib
from dataclasses import asdict
from pathlib import Path

import pytest
import torch
import yaml

from pathe.training.trainer import configs

ROOT = Path(__file__).resolve().parents[1]
PROBES = yaml.safe_load((ROOT / "stages/fingerprints/dvc.yaml").read_bytes())["stages"]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "stages")
    monkeypatch.chdir(ROOT)
    threads = torch.get_num_threads()
    yield importlib.import_module
    torch.set_num_threads(threads)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("probe", PROBES)
def test_the_code_behaves_as_recorded(script, probe, threads):
    fingerprint = script("fingerprint")
    torch.set_num_threads(threads)
    for name, found in fingerprint.take(probe).items():
        changes = fingerprint.differences(fingerprint.recorded(name), found)
        assert not changes, f"{name} has changed; if you meant that, see 'Changing the code' in docs/pipeline.md"


def test_rounding_is_no_change_and_anything_else_is(script):
    differences = script("fingerprint").differences
    recorded = {"losses": [5.0, 0.001], "model_mrr": [0.3], "steps": 100_000, "digest": "ab"}
    assert not differences(recorded, recorded | {"losses": [5.0005, 0.0011], "model_mrr": [0.305]})
    changes = [{"losses": [5.005, 0.001]}, {"losses": [5.0]}, {"losses": [float("nan"), 0.001]}, {"model_mrr": [0.32]}]
    for change in *changes, {"steps": 100_001}, {"digest": "ac"}, {"new": 1}:
        assert len(differences(recorded, recorded | change)) == len(differences(recorded | change, recorded)) == 1


def test_every_option_that_a_run_takes_is_in_a_variant(script):
    def options(model, settings):
        """Words and switches as they are, and numbers as off, one or several."""
        values = asdict(configs(model, {"model": settings})[0])
        return {
            (key, value if isinstance(value, str | tuple) else (value > 0) + (value > 1))
            for key, value in values.items()
            if value is not None
        }

    params, variants = yaml.safe_load((ROOT / "params.yaml").read_bytes()), script("probes.models").VARIANTS
    for name, stage in script("declared").read_stages("dvc.yaml").items():
        if name.startswith(("train_", "eval_complex")) and name != "train_pretrained" and "params" in stage:
            run, _, model = stage["cmd"].split()[3:6]
            covered = set().union(*(options(model, variant.model) for variant in variants[model].values()))
            assert options(model, script("stage").run_settings(run, params)["model"]) <= covered, run
