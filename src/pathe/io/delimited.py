"""Find the table in a text file: its separator, its header, and the rows around it that are no data."""

import logging
import re
from collections.abc import Callable

import numpy as np
import polars as pl

from pathe.errors import PatheError
from pathe.graph.limits import check_limit
from pathe.io.cells import Cells, cut
from pathe.io.columns import Layout
from pathe.io.writing import FORMULA

log = logging.getLogger(__name__)

_SAMPLE = 1 << 16
"""Characters from which the separator is chosen."""
_TOP = 30
"""Rows among which the header is sought."""
_ENOUGH = 20
"""Rows of a graph from which a first row that shares no label with them is taken for a header."""


def read_delimited(where: str, text: str, layout: Layout) -> tuple[pl.DataFrame, Callable[[int], str]]:
    """The columns that the text has of the layout, and a function that names the line of a row."""
    separator = None
    if hint := re.match(r'"?sep=([\t,;|])"?[\t,;]*(?=\n)', text):  # Excel's way to state it
        separator, text = hint[1], text[hint.end() :]
    if not text.endswith("\n"):
        text += "\n"
    sample = text[: text.find("\n", min(_SAMPLE, len(text) - 1)) + 1][: 16 * _SAMPLE].removesuffix("\n") + "\n"
    cells = cut(text, separator or _separator(where, sample, layout))
    check_limit(where, "columns", int(cells.widths.max()), "check the separator and the line ends")
    rows = np.flatnonzero(cells.extents)
    header, rows = _body(where, cells, rows, layout) if len(rows) else (None, rows)
    if header is None and not len(rows):
        return pl.DataFrame(), str
    if header is None:
        width = int(np.bincount(cells.extents[rows]).argmax())
        first = cells.row(rows[np.argmax(cells.extents[rows] == width)])
        places = layout.places(where, first, width, is_header=False)
        room = width if layout.chosen else len(layout.fields)
    else:
        first, room = cells.row(header), cells.widths[header]
        places = layout.places(where, first, len(first), is_header=True)
        if [first[place] for place in places.values()] != list(places):
            log.info("%s: %s", where, ", ".join(f"{field} is column {first[at]!r}" for field, at in places.items()))
        elif len(layout.fields) == 1:
            log.info("%s: the first line, %r, is the header", where, first[0])

    extents, widths = cells.extents[rows], cells.widths[rows]
    needed = 1 + max((places[field] for field in layout.required), default=-1)
    # A row that is wider than the others has had its cells shifted by a separator inside a label.
    usual = max(room, int(np.bincount(widths, minlength=1).argmax()))
    long = (extents > room) | ((widths > usual) & (extents > 1 + max(places.values())))
    if (bad := long | (widths < needed)).any():
        at = int(bad.argmax())
        expected = ", ".join(layout.fields if header is None and not layout.chosen else first)
        advice = f"; put quotes around a label that holds {cells.separator!r}" if long[at] else ""
        count = f"{widths[at]} field{'s' * (int(widths[at]) != 1)}"
        raise PatheError(
            f"{_at(where, cells, rows[at])}: {count}, expected {expected}: {_shown(cells, rows[at])}{advice}"
        )

    table = pl.DataFrame({field: cells.column(place, rows) for field, place in places.items()})
    if header is not None:
        again = table.select(pl.all_horizontal(pl.col(field).eq_missing(first[at]) for field, at in places.items()))
        if len(places) > 1 and (repeats := again.to_series()).any():
            log.warning("%s: skipped %d repeats of the header", where, repeats.sum())
            table, rows = table.filter(~repeats), rows[~repeats.to_numpy()]
    elif "relation" in places and len(places) > 1 and _stands_apart(table, layout.known):
        at_first, shown = _at(where, cells, rows[0]), _shown(cells, rows[0])
        if layout.known is None and len(table) <= _ENOUGH:
            log.warning("%s: %s is read as a fact; if it is a header, give its names to --columns", at_first, shown)
        else:
            roles = ", ".join(f"{field} is {table[field][0]!r}" for field in places if table[field][0])
            log.warning("%s: taken for a header, since its labels occur nowhere else: %s", at_first, roles)
            table, rows = table.slice(1), rows[1:]
    if len(cells.breaks) and (broken := _any(table, "\n")).any():
        log.warning("%s: a quoted label runs over several lines", _at(where, cells, rows[broken.arg_true()[0]]))
    if cells.separator == "," and "'" in text and (guarded := _any(table, f"^'{FORMULA}").sum()):
        log.info("%s: removed the ' that keeps a label from being a formula, in %d rows", where, guarded)
        table = table.select(pl.all().str.replace(f"^'({FORMULA})", "${1}"))
    return table, lambda row: _at(where, cells, rows[row])


def _at(where: str, cells: Cells, row: int) -> str:
    return f"{where}, line {cells.line(row)}"


def _shown(cells: Cells, row: int) -> str:
    return repr(cells.separator.join(cells.row(row))[:80])


def _any(table: pl.DataFrame, pattern: str) -> pl.Series:
    return table.select(pl.any_horizontal(pl.all().str.contains(pattern))).to_series()


def _stands_apart(table: pl.DataFrame, known: pl.Series | None) -> bool:
    """Whether the first row could be column names: words that neither the other rows nor the graph's labels hold."""
    table = table.select(column for column in table if column.count())  # queries may lack a column
    if len(table) < 2 or "relation" not in table:
        return False
    names, rest = table.row(0), table.slice(1)
    if not all(re.fullmatch(r"[^\W\d_]{2}[\w ./()-]{0,40}|\w", name or "") for name in names):
        return False
    if known is None and rest["relation"].head(1000).is_unique().all():
        return False
    others = [rest["relation"], *rest.drop("relation"), *([] if known is None else [known])]
    return not any(labels.is_in(names).any() for labels in others)


def _separator(where: str, sample: str, layout: Layout) -> str:
    """The one that yields a header; else the tab; else the one that cuts most lines alike."""
    spread = {}
    for separator in "\t,;| ":
        cells = cut(sample, separator)
        rows = np.flatnonzero(cells.extents)
        if not len(rows):
            return separator
        spread[separator] = cells.widths[rows]
        if separator != " " and spread[separator].max() > 1 and _header(cells, rows, layout) is not None:
            return separator
        if len(layout.fields) == 1 and separator != " " and spread[separator].min() > cells.extents.max() == 1:
            return separator  # one column, saved with empty ones beside it
    if len(layout.fields) == 1 or np.mean(spread["\t"] > 1) >= 0.5:
        return "\t"
    fits: dict[str, tuple[bool, bool, int, bool]] = {}
    for separator, widths in spread.items():
        counts = np.bincount(widths)
        counts[:2] = 0
        width = int(counts.argmax())
        if width and (separator != " " or (not fits and (width <= len(layout.fields) or layout.chosen))):
            most = counts[width] >= len(rows) / 2
            fits[separator] = most, width >= layout.fewest, counts[width], width <= len(layout.fields)
    best = [separator for separator in fits if fits[separator] == max(fits.values())]
    if best[:2] == [",", ";"] and all(fits[","][:2]):
        raise PatheError(f"{where}: both ',' and ';' could be the separator; add a header, or a first line sep=;")
    return best[0] if best else "\t"


def _header(cells: Cells, rows: np.ndarray, layout: Layout) -> int | None:
    """The row that names the columns. Titles may come before it, but no run of what could be data."""
    full = 0
    for row in rows[: _TOP if len(layout.fields) > 1 else 1]:
        values = cells.row(row)[:2000]
        if (full < 2 or not cells.extents[row - 1]) and layout.named(values):
            return int(row)
        full += sum(map(bool, values)) >= max(3, layout.fewest)
    return None


def _body(where: str, cells: Cells, rows: np.ndarray, layout: Layout) -> tuple[int | None, np.ndarray]:
    """The header, if there is one, and the rows of data. Whatever else has text is skipped aloud."""
    header = _header(cells, rows, layout)
    start = header
    if start is None:
        start = _after_titles(cells, rows[:_TOP], layout)
        first = cells.row(start)
        later = rows[rows > start][:1000]
        place = layout.recognised(first).get("relation")
        recurs = place is not None and (cells.column(place, later) == first[place]).any()
        if layout.resembles_header(first) and not recurs:
            header = start
    skipped = rows[rows < start]
    rows = rows[rows >= start + (header is not None)]
    short = rows[cells.extents[rows] < layout.fewest]
    comments = short[cells.column(0, short).str.starts_with("#").to_numpy()]
    if len(skipped := np.concatenate([skipped, comments])):
        more = f", and {len(skipped) - 1} more" if len(skipped) > 1 else ""
        log.warning(
            "%s: skipped the title or comment %s%s", _at(where, cells, skipped[0]), _shown(cells, skipped[0]), more
        )
    return header, np.delete(rows, np.searchsorted(rows, comments))


def _after_titles(cells: Cells, top: np.ndarray, layout: Layout) -> int:
    """The first row of a table with no known header. Short rows above it are titles if lone, or if set apart."""
    for index, row in enumerate(top):
        if cells.extents[row] >= layout.fewest and not cells.row(row)[0].startswith("# "):
            titles = all(cells.extents[title] == 1 or cells.row(title)[0].startswith("#") for title in top[:index])
            return int(row if titles or not cells.extents[row - 1] else top[0])
    return int(top[0])
