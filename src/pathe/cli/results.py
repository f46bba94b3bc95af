"""What `predict` and `score` share: their options, and their rows on standard output."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from pathe.cli.console import one_line
from pathe.errors import PatheError

if TYPE_CHECKING:
    import polars as pl

    from pathe.prediction.delivery import Out

Explain = Annotated[bool, Option("--explain", help="Show the paths that carry each row.")]
Via = Annotated[list[str] | None, Option("--via", metavar="R", help="Explain by paths of these relations alone.")]
Avoid = Annotated[list[str] | None, Option("--avoid", metavar="R", help="Explain by paths without these relations.")]
SkipUnknown = Annotated[bool, Option("--skip-unknown", help="Skip and count the rows with an unknown label.")]
OutFile = Annotated[
    Path | None,
    Option("--out", metavar="FILE", help="Write a .tsv, .csv, .parquet, .json, .jsonl or .nt file, or an .html page."),
]

_COLUMNS = ("query", "rank", "score", "confidence", "priority", "head", "relation", "tail")
_NOTES = ("known", "head_degree", "tail_degree", "path_found")
_WIDEST = 48
"""A longer cell is shown whole, but does not widen its column."""


def destination(out: Path | None, as_json: bool) -> dict[str, Any]:
    """The keywords `out` and `progress` of a verb."""
    if out is not None and as_json:
        raise PatheError("--json prints the rows and --out writes them; give one, such as --out results.json")
    sink: Out = out or (_print_json if as_json else _print_table)
    # Rows that scroll through the terminal would break up a bar, and show progress themselves.
    return {"out": sink, "progress": out is not None or not sys.stdout.isatty()}


def _print_json(batches: "Iterable[pl.DataFrame]") -> None:
    from pathe.io.writing import stream_table

    stream_table(batches, sys.stdout.buffer, "json")


def _print_table(batches: "Iterable[pl.DataFrame]") -> None:
    """Columns only ever widen, so that a batch is shown as soon as it is ready.

    rich measures the cells. Its tables need all their rows at once, and have no line that spans the columns.
    """
    from rich.cells import cell_len

    widths: dict[str, int] = {}

    def line(cells: dict[str, str]) -> str:
        return "  ".join(text + " " * (widths[name] - cell_len(text)) for name, text in cells.items()).rstrip()

    for batch in batches:
        if batch.is_empty():
            continue
        is_first = not widths
        names = list(widths) or [name for name in (*_COLUMNS, *_NOTES) if name in batch.columns and batch[name].count()]
        rows = batch.to_dicts()
        table = [{name: _cell(row, name) for name in names} for row in rows]
        for name in names:
            widest = max(min(cell_len(cells[name]), _WIDEST) for cells in table)
            widths[name] = max(widths.get(name, len(name)), widest)
        lines = [line({name: name for name in names})] if is_first else []
        for row, cells in zip(rows, table, strict=True):
            lines += [line(cells), *(f"      {text}" for text in _path_lines(row))]
        print("\n".join(lines))
    if not widths:
        print("no rows: every candidate is already known, was skipped, or has too low a confidence", file=sys.stderr)


def _path_lines(row: dict[str, Any]) -> list[str]:
    if not row.get("paths"):
        return row.get("explanation", [])
    from pathe.prediction.frames import cases_text

    paths = zip(row["paths"], row["explanation"], strict=True)
    return [f"{path['weight']:+.2f}  {one_line(text)}  [{cases_text(path)}]" for path, text in paths]


def _cell(row: dict[str, Any], name: str) -> str:
    value = row[name]
    if value is None:
        return ""
    if isinstance(value, str):
        shown = row.get(f"{name}_name", value)
        return one_line(value if shown == value else f"{shown} ({value})")
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:z.3f}" if name in ("score", "confidence", "priority") else str(value).removesuffix(".0")
