"""Where results go: into one frame, or batch by batch to a file or a function."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from pathe.errors import PatheError
from pathe.io.folders import has_training_file, split_files
from pathe.io.loading import input_files
from pathe.io.writing import table_format, write_table
from pathe.models.checkpoint import DESCRIPTION, holds_model

log = logging.getLogger(__name__)

Out = str | os.PathLike[str] | Callable[[Iterable[pl.DataFrame]], object] | None


def is_page(out: Out) -> bool:
    return isinstance(out, str | os.PathLike) and Path(out).suffix.lower() == ".html"


def check_out(out: Out, *inputs: Any, pages: bool = False) -> None:
    """Refuse, before any work, a file of no known format or one that would replace an input.

    inputs: paths, lists of paths and loaded graphs; anything else is passed over. pages: whether HTML can be written.
    """
    if out is None or callable(out):
        return
    table_format(out, also=("html",) if pages else ())
    target = Path(out).expanduser()
    if not target.exists():
        return
    # A loaded model does not know its folder, so no model's description is ever replaced.
    is_model = target.resolve().name == DESCRIPTION and holds_model(target.resolve().parent)
    if is_model or any(os.path.exists(file) and target.samefile(file) for file in _files(inputs)):
        raise PatheError(f"writing {out} would replace an input; choose another name")


def _files(inputs: Iterable[Any]) -> Iterator[Path]:
    for given in inputs:
        if isinstance(given, list | tuple):
            yield from (Path(os.path.expanduser(item)) for item in given if isinstance(item, str | os.PathLike))
        elif isinstance(given, str | os.PathLike):
            path = Path(given).expanduser()
            yield path
            for folder in filter(has_training_file, (path, path / "inference")):
                yield from split_files(folder).values()
        else:
            yield from input_files(given)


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
