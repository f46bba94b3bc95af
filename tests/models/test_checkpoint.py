import errno
import json
import os

import pytest
import torch

import pathe
from pathe import PatheError


@pytest.fixture
def untrained(towns):
    return lambda seed=0: pathe.train(
        towns, start="scratch", seed=seed, config={"train.steps": 0, "train.validations": 0}
    )


@pytest.fixture
def folder(tmp_path, untrained):
    untrained().save(tmp_path / "model")
    return tmp_path / "model"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_model_round_trips_as_json_and_safetensors(folder, untrained, tmp_path):
    loaded = pathe.load_model(folder)
    torch.testing.assert_close(loaded.model.state_dict(), untrained().model.state_dict(), rtol=0, atol=0)
    loaded.save(tmp_path / "copy")
    assert contents(tmp_path / "copy") == contents(folder)
    assert sorted(file.suffix for file in folder.iterdir()) == [".json", ".safetensors"]
    assert b"person1" not in b"".join(contents(folder).values())


def test_a_model_is_replaced_only_when_asked_and_other_files_stay(folder, untrained):
    (folder / "notes.txt").write_text("mine")
    before = contents(folder)
    with pytest.raises(PatheError, match="overwrite=True"):
        untrained(1).save(folder)
    assert contents(folder) == before
    untrained(1).save(folder, overwrite=True)
    assert set(contents(folder)) & set(before) == {"model.json", "notes.txt"} and len(contents(folder)) == 3


def test_another_tools_folder_is_never_written_to(tmp_path, untrained):
    (tmp_path / "model.json").write_text("{}")
    with pytest.raises(PatheError, match="is not a model"):
        untrained().save(tmp_path, overwrite=True)


@pytest.mark.parametrize("writes_that_fit", [0, 1])
def test_a_full_disk_leaves_the_old_model_whole(folder, untrained, monkeypatch, writes_that_fit):
    room = iter(range(writes_that_fit))

    def fsync(file):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(PatheError, match="No space left"):
        untrained(1).save(folder, overwrite=True)
    torch.testing.assert_close(pathe.load_model(folder).model.state_dict(), untrained().model.state_dict())


@pytest.mark.parametrize("pattern", ["*.json", "*.safetensors"])
def test_a_truncated_file_is_named(folder, pattern):
    (file,) = folder.glob(pattern)
    file.write_bytes(file.read_bytes()[:-40])
    with pytest.raises(PatheError, match=f"{file.name} is truncated"):
        pathe.load_model(folder)


@pytest.mark.parametrize(
    ("change", "message"), [({"format_version": 99}, "version 99.*upgrade"), ({"relations": ["one"]}, "do not fit")]
)
def test_a_description_that_cannot_be_followed_is_refused(folder, change, message):
    file = folder / "model.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(PatheError, match=message):
        pathe.load_model(folder)
