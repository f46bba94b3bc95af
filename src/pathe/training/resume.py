"""The state of an unfinished run: one safetensors file, with the settings and the course as JSON in its header."""

import json
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from pathe.errors import PatheError
from pathe.models.checkpoint import (
    FORMAT_VERSION,
    Trained,
    check_destination,
    check_format,
    holds_model,
    portable,
    resume_path,
    write_atomically,
)


@dataclass(frozen=True, kw_only=True)
class Saved:
    identity: dict[str, Any]
    """What must be the same for the run to go on: the model, its data and the settings as they were asked for."""
    derived: dict[str, Any]
    """What was decided when the run began."""
    course: dict[str, Any]
    tensors: dict[str, Tensor]

    def write(self, path: Path) -> None:
        header = {"format_version": FORMAT_VERSION, **{key: getattr(self, key) for key in _PARTS}}
        write_atomically(path, safetensors.torch.save(portable(self.tensors), {"pathe": json.dumps(header)}))

    @classmethod
    def read(cls, path: Path) -> "Saved":
        try:
            with safe_open(path, "pt") as file:
                header = json.loads(file.metadata()["pathe"])
                check_format(header["format_version"], path)
                tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
            return cls(tensors=tensors, **{key: header[key] for key in _PARTS})
        except (SafetensorError, OSError, KeyError, TypeError, json.JSONDecodeError):
            raise PatheError(f"{path} is truncated or damaged; start the run again with --overwrite") from None

    def differences(self, identity: dict[str, Any]) -> list[str]:
        """In words, what keeps a run of this identity from going on from here."""
        asked = json.loads(json.dumps(identity))
        changed = [key for key, value in asked.items() if self.identity.get(key) != value]
        return [
            "the graph has changed" if key == "data" else f"{key} was {self.identity.get(key)} and is now {asked[key]}"
            for key in (["model"] if "model" in changed else changed)
        ]

    def restore(self, live: dict[str, Tensor]) -> None:
        if {key: value.shape for key, value in live.items()} != {key: t.shape for key, t in self.tensors.items()}:
            raise PatheError("the interrupted run is from another version of pathe; start again with --overwrite")
        with torch.no_grad():
            for key, value in live.items():
                value.copy_(self.tensors[key])


_PARTS = ("identity", "derived", "course")


@dataclass(frozen=True)
class Destination:
    """The folder of a run's model, and its state beside it. Without a folder, nothing is written."""

    folder: Path | None

    @classmethod
    def at(cls, out: str | os.PathLike[str] | None) -> "Destination":
        return cls(None if out is None else Path(out).expanduser())

    def claim(self, resume: bool, overwrite: bool) -> Saved | None:
        """Refuse to replace a model or an unfinished run unasked. Returns the state to go on from, if any."""
        if resume and overwrite:
            raise PatheError("--resume goes on with a run and --overwrite starts again; give one of them")
        if self.folder is None:
            if resume:
                raise PatheError("resume needs `out`, the folder that the interrupted run was to write")
            return None
        state = resume_path(self.folder)
        if state.exists() and not (resume or overwrite):
            raise PatheError(
                f"{self.folder} has an unfinished run; go on with it by --resume, or start again with --overwrite"
            )
        if resume and not state.exists() and holds_model(self.folder):
            raise PatheError(f"{self.folder} is a finished model, so there is nothing to resume")
        check_destination(self.folder, overwrite or resume)
        return Saved.read(state) if resume and state.exists() else None

    def keep(self, saved: Saved) -> None:
        if self.folder:
            saved.write(resume_path(self.folder))

    def forget(self) -> None:
        if self.folder:
            resume_path(self.folder).unlink(missing_ok=True)

    def finish(self, trained: Trained, overwrite: bool) -> None:
        if self.folder:
            trained.save(self.folder, overwrite=overwrite)
        self.forget()


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C into a flag, so that the step can end and be saved. A second one interrupts at once."""
    flag = threading.Event()
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or usual is not signal.default_int_handler:
        yield flag
        return

    def note(*_: Any) -> None:
        flag.set()
        signal.signal(signal.SIGINT, usual)

    signal.signal(signal.SIGINT, note)
    try:
        yield flag
    finally:
        signal.signal(signal.SIGINT, usual)
