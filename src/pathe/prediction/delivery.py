"""Where results go: into one frame, or batch by batch to a file or a function."""

import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import polars as pl

from pathe.errors import PatheError
from pathe.io.folders import has_training_file, split_files
from pathe.io.writing import table_format, write_table
from pathe.models.checkpoint import DESCRIPTION, holds_model

log = logging.getLogger(__name__)

Out = str | os.PathLike[str] | Callable[[Iterable[pl.DataFrame]], object] | None


def check_out(out: Out, *inputs: Any) -> None:
    """Refuse, before any work, a file of no known format or one that would replace an input."""
    if out is not None and not callable(out):
        table_format(out)
        paths = [Path(path).expanduser() for path in inputs if isinstance(path, str | os.PathLike)]
        folders = [folder for path in paths for folder in (path, path / "inference") if has_training_file(folder)]
        paths += [file for folder in folders for file in split_files(folder).values()]
        paths += [path / DESCRIPTION for path in paths if holds_model(path)]
        if Path(out).expanduser().resolve() in (path.resolve() for path in paths):
            raise PatheError(f"writing {out} would replace an input; choose another name")


def deliver(batches: Iterable[pl.DataFrame], out: Out) -> pl.DataFrame | None:
    """The results as one frame if there is no `out`."""
    if out is None:
        return pl.concat(batches, rechunk=True)
    if callable(out):
        out(batches)
    else:
        rows = write_table(map(_flat, batches) if table_format(out) in ("tsv", "csv") else batches, out)
        log.info(f"wrote {rows:,} rows to {out}")
    return None


def _flat(results: pl.DataFrame) -> pl.DataFrame:
    """A cell of a text table holds the explanation's lines as one."""
    return results.with_columns(pl.col("^explanation$").list.join(" | "))
