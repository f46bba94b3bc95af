import importlib
import json
import os
import struct
import sys

import pytest
import torch

import pathe
from pathe.errors import PatheError
from pathe.training.trackers import check_trackers, tracking
from pathe.training.trainer import train_model


@pytest.fixture
def wandb(tmp_path, monkeypatch):
    """The client, offline, and with none of the user's settings."""
    for variable in [name for name in os.environ if name.startswith("WANDB_")]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    for folder in "CONFIG", "CACHE", "DATA":
        monkeypatch.setenv(f"WANDB_{folder}_DIR", str(tmp_path / "client"))
    client = pytest.importorskip("wandb")
    yield client
    client.teardown()


def wandb_records(file):
    """A 7-byte header, then records, each after its checksum, length and kind. These few fit the first block."""
    from wandb.proto.wandb_internal_pb2 import Record

    content, start = file.read_bytes(), 7
    while start < len(content):
        _, length, _ = struct.unpack_from("<IHB", content, start)
        start += 7 + length
        yield Record.FromString(content[start - length : start])


def test_both_trackers_hold_the_curve_and_change_no_weight(wandb, towns, tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    dataset = pathe.load_graph(towns).dataset()
    options = {"model": "complex", "settings": {"train": {"steps": 6, "validations": 3}}}
    with tracking(["tensorboard", "wandb"], tmp_path / "logs", "towns") as watch:
        print("a private label")
        logged = train_model(dataset.train, dataset.valid, watch=watch, **options)
    plain = train_model(dataset.train, dataset.valid, **options)
    torch.testing.assert_close(logged.model.state_dict(), plain.model.state_dict(), rtol=0, atol=0)

    (folder,) = (tmp_path / "logs/tensorboard/towns").iterdir()
    board = events.EventAccumulator(str(folder)).Reload()
    (file,) = tmp_path.glob("logs/wandb/offline-run-*/*.wandb")
    records = list(wandb_records(file))
    history = [record.history.item for record in records if record.HasField("history")]
    rows = [{item.key or item.nested_key[0]: json.loads(item.value_json) for item in items} for items in history]
    for tag, key in {"valid/mrr": "mrr", "train/loss": "loss"}.items():
        expected = {row["step"]: row[key] for row in plain.curve}
        assert list(expected) == [2, 4, 6]
        assert {event.step: event.value for event in board.Scalars(tag)} == pytest.approx(expected)
        assert {row["_step"]: row[tag] for row in rows} == expected
    assert b"a private label" not in file.read_bytes()
    assert not list((file.parent / "files").iterdir())


def test_a_client_that_cannot_start_names_the_way_out(wandb, tmp_path, monkeypatch):
    def refuse(**_):
        raise wandb.errors.UsageError("no API key")

    monkeypatch.setattr(wandb, "init", refuse)
    with pytest.raises(PatheError, match=r"no API key.*WANDB_MODE=offline"), tracking(["wandb"], tmp_path, "towns"):
        pass


def test_without_a_tracker_nothing_is_imported_or_written(tmp_path, monkeypatch):
    for package in "wandb", "torch.utils.tensorboard":
        monkeypatch.setitem(sys.modules, package, None)
    with tracking([], tmp_path / "logs", "towns") as watch:
        watch({"step": 1, "loss": 0.5})
    assert not list(tmp_path.iterdir())


def test_an_unknown_or_missing_tracker_is_refused(tmp_path, monkeypatch):
    with pytest.raises(PatheError, match="did you mean tensorboard"):
        check_trackers(["tensorbord"])
    monkeypatch.delitem(sys.modules, "wandb", raising=False)
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    for _ in "nothing", "a folder of logs":
        with pytest.raises(PatheError, match="pip install wandb"):
            check_trackers(["wandb"])
        (tmp_path / "wandb").mkdir(exist_ok=True)
        importlib.invalidate_caches()
