"""The state of an unfinished run: one safetensors file, with the settings and the `TrainState` in its header."""

import json
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open
from torch import Tensor

from pathe import processes
from pathe.config import build
from pathe.errors import PatheError, option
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
from pathe.models.protocol import Model
from pathe.training import format1

_PARTS = ("format_version", "identity", "derived", "state")
_DIGESTS = {"data": "graph", "names": "entity table"}


@dataclass(frozen=True, kw_only=True)
class Saved:
    identity: dict[str, Any]
    """What must be the same for the run to go on: the model, its data and the settings as they were asked for."""
    derived: dict[str, Any]
    """What was decided when the run began."""
    state: dict[str, Any]
    tensors: dict[str, Tensor]
    format_version: int = FORMAT_VERSION

    def write(self, path: Path) -> None:
        header = {key: getattr(self, key) for key in _PARTS}
        write_atomically(path, safetensors.torch.save(portable(self.tensors), {"pathe": json.dumps(header)}))

    @classmethod
    def read(cls, path: Path) -> "Saved":
        try:
            with safe_open(path, "pt") as file:
                header = json.loads(file.metadata()["pathe"])
                check_format(header["format_version"], path)
                tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
            header = format1.header(header) if header["format_version"] == 1 else header
            return cls(tensors=tensors, **{key: header[key] for key in _PARTS})
        except (SafetensorError, OSError, KeyError, TypeError, json.JSONDecodeError):
            raise PatheError(f"{path} is truncated or damaged; start again with {option('overwrite', True)}") from None

    def refuse_differences(self, identity: dict[str, Any]) -> None:
        """Refuse to go on from here as another run. A setting that did not exist when it began is passed over."""
        asked = json.loads(json.dumps(identity))
        changed = [key for key, value in asked.items() if self.identity.get(key, value) != value]

        def difference(key: str) -> str:
            if key in _DIGESTS:
                return f"the {_DIGESTS[key]} has changed"
            return f"{key if '.' in key else option(key)} was {self.identity[key]} and is now {asked[key]}"

        if changed:
            differences = "; ".join(map(difference, ["model"] if "model" in changed else changed))
            raise PatheError(f"cannot resume: {differences}. Start it as before, or use {option('overwrite', True)}")

    def model_config(self, model_class: type[Model]) -> Any:
        """The model's config, as it was derived when the run began."""
        weights = format1.group(self.tensors, "model")
        settings, _ = model_class.migrated(self.format_version, dict(self.derived["model"]), weights)
        return build(model_class.config_type, settings, "model")

    def restore(self, live: dict[str, Tensor], model: Model) -> None:
        tensors = self.tensors
        if self.format_version == 1:
            tensors = format1.tensors(tensors, self.derived["model"], model)
        if {key: value.shape for key, value in live.items()} != {key: value.shape for key, value in tensors.items()}:
            raise PatheError(
                f"the interrupted run is from another version of pathe; start again with {option('overwrite', True)}"
            )
        with torch.no_grad():
            for key, value in live.items():
                value.copy_(tensors[key])


@dataclass(frozen=True)
class Destination:
    """The folder of a run's model, and its state beside it. Without a folder, nothing is written."""

    folder: Path | None

    @classmethod
    def at(cls, out: str | os.PathLike[str] | None) -> "Destination":
        return cls(None if out is None else Path(out).expanduser())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Refuse a folder that another training is writing. Every process calls this, and a thread may do so twice."""
        with ExitStack() as stack:

            def lock() -> None:
                if self.folder is None:
                    return
                folder = self.folder.resolve()
                path = folder.parent / f".{folder.name}.training-lock"
                try:
                    held = stack.enter_context(FileLock(path, timeout=0, is_singleton=True))
                except Timeout:
                    raise PatheError(
                        f"another training is writing {self.folder}; wait for it, or choose another {option('out')}"
                    ) from None
                except OSError as error:
                    raise PatheError(f"cannot write {self.folder}: {error.strerror}") from None
                if held.lock_counter == 1:
                    stack.callback(_remove, path)

            processes.from_first(lock)
            yield

    def claim(self, resume: bool, overwrite: bool) -> Saved | None:
        """Refuse to replace a model or an unfinished run unasked. Returns the state to go on from, if any."""
        resuming, overwriting = option("resume", True), option("overwrite", True)
        if resume and overwrite:
            raise PatheError(f"{resuming} goes on with a run and {overwriting} starts again; give one of them")
        if self.folder is None:
            if resume:
                raise PatheError("resume needs `out`, the folder that the interrupted run was to write")
            return None
        state = resume_path(self.folder)
        if state.exists() and not (resume or overwrite):
            raise PatheError(
                f"{self.folder} has an unfinished run; go on with it by {resuming}, or start again with {overwriting}"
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


def _remove(lock: Path) -> None:
    with suppress(OSError):  # Windows removes no open file; there, releasing the lock does
        lock.unlink()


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
