"""Copy a run's curve to TensorBoard or Weights & Biases, through their own clients.

A tracker only reads the rows, so it changes no weight, and its package is imported only when it is asked for.
"""

import importlib.util
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from pathe.config import suggestion
from pathe.errors import PatheError

_Write = Callable[[dict[str, float], int], None]
_TAGS = {
    "loss": "train/loss",
    "learning_rate": "train/learning_rate",
    **{key: f"valid/{key}" for key in ("mrr", "hits1", "hits3", "hits10")},
}


@contextmanager
def _tensorboard(folder: Path, run_name: str) -> Iterator[_Write]:
    from torch.utils.tensorboard import SummaryWriter

    # TensorBoard draws all the files of a folder as one curve, so each start has a folder of its own.
    with SummaryWriter(str(folder / "tensorboard" / run_name / time.strftime("%Y%m%d-%H%M%S"))) as writer:

        def write(scalars: dict[str, float], step: int) -> None:
            for tag, value in scalars.items():
                writer.add_scalar(tag, value, step)
            writer.flush()

        yield write


@contextmanager
def _wandb(folder: Path, run_name: str) -> Iterator[_Write]:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    # The curve alone. By default the client also sends the console, which may name relations, and the command line.
    settings = wandb.Settings(
        console="off",
        disable_code=True,
        disable_git=True,
        quiet=True,
        x_disable_meta=True,
        x_disable_stats=True,
        x_save_requirements=False,
    )
    project = os.environ.get("WANDB_PROJECT") or "pathe"
    try:
        run = wandb.init(project=project, name=run_name, dir=folder, reinit="create_new", settings=settings)
    except wandb.Error as error:
        raise PatheError(
            f"Weights & Biases did not start ({error}); run `wandb login`, or set WANDB_MODE=offline to log to {folder}"
        ) from error
    exit_code = 1
    try:
        yield lambda scalars, step: run.log(scalars, step=step, commit=True)
        exit_code = 0
    finally:
        run.finish(exit_code)


TRACKERS = {"tensorboard": _tensorboard, "wandb": _wandb}
"""Each tracker's name, which is also that of its package and of our extra."""


def check_trackers(names: Sequence[str]) -> None:
    """Refuse a tracker that is unknown or not installed, before any work is done."""
    for name in names:
        if name not in TRACKERS:
            raise PatheError(f"unknown tracker {name!r}; {suggestion(name, TRACKERS)}")
        # A folder of logs called wandb looks like a namespace package, which has no origin.
        if not getattr(importlib.util.find_spec(name), "origin", None):
            raise PatheError(f"logging to {name} needs its package, which is not installed: pip install {name}")


@contextmanager
def tracking(
    names: Sequence[str], folder: str | os.PathLike[str], run_name: str
) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Yield `watch(row)`, which logs a row of the curve. Each tracker keeps its files in folder/<its name>."""
    check_trackers(names)
    if names:
        Path(folder).mkdir(parents=True, exist_ok=True)  # W&B would fall back on a temporary folder
    with ExitStack() as stack:
        writers = [stack.enter_context(TRACKERS[name](Path(folder), run_name)) for name in dict.fromkeys(names)]

        def watch(row: dict[str, Any]) -> None:
            for write in writers:
                write({tag: row[key] for key, tag in _TAGS.items() if key in row}, row["step"])

        yield watch
