"""Take columns of labels from a table, with no header among them and no row misread."""

import logging
import re
from collections.abc import Sequence

import polars as pl

from pathe.errors import PatheError
from pathe.graph.limits import LIMITS, check_limit
from pathe.io.columns import Places, advice, names_fields, recognised
from pathe.io.delimited import FILLED, WIDTH
from pathe.io.table import CUT, Table
from pathe.io.writing import FORMULA

log = logging.getLogger(__name__)

_FEW = 20
"""Rows up to which it is no surprise that a fact shares no label with the others."""


def with_partial_header(table: Table, fields: Sequence[str]) -> Table:
    """A first row that names some fields is the header, unless its relation is that of later rows too."""
    if table.header or not names_fields(first := table.first, fields):
        return table
    place = recognised(first, fields).get("relation")
    recurs = place is not None and (table.top(1000).column(place) == first[place]).sum() > 1
    return table if recurs else table.headed()


def with_unusual_header(table: Table, places: Places, known: pl.Series | None, is_numbered: bool) -> Table:
    """A first row of words that occur nowhere else is the header, unless it is written as the facts below it are."""
    if table.header or len(places) < 2:
        return table
    top = table.top(1000).take(places).drop("line")
    top = top.select(column for column in top if column.count())  # queries may lack a column
    names, rest = top.row(0), top.slice(1)
    if rest.is_empty() or not all(re.fullmatch(r"[^\W\d][\w ./()-]{0,40}", name or "") for name in names):
        return table
    if known is None and "relation" in rest and rest["relation"].is_unique().all():
        return table
    if any(labels.is_in(names).any() for labels in [*rest, *([] if known is None else [known])]):
        return table
    cells = (pl.col(str(place)).str.strip_chars().is_in(names) for place in places.values())
    if table.cells.select(pl.any_horizontal(cells).sum()).collect(engine="streaming").item() > 1:
        return table
    differs = any(_style(column[0]) not in map(_style, column[1:].drop_nulls()) for column in top)
    uniform = len({name[0].isupper() for name in names}) == 1
    if known is not None:
        is_header = "relation" in top or differs
    elif is_numbered or len(top) <= _FEW:
        is_header = differs and uniform and min(map(len, names)) > 2
    else:
        is_header = differs or (uniform and not top.to_series().is_sorted())
    where = table.at(table.top(1).take({})["line"][0])
    if not is_header:
        log.warning(f"{where}: {','.join(names)!r} is read as a fact; if it is a header, name the columns by it")
        return table
    roles = ", ".join(f"{field} is {name!r}" for field, name in zip(top.columns, names, strict=True))
    log.warning(f"{where}: taken for a header, since its labels occur nowhere else: {roles}")
    return table.headed()


def _style(label: str) -> tuple[bool, bool, bool]:
    return label[0].isupper(), label[0].islower(), any(map(str.isdigit, label))


def take_labels(table: Table, places: Places, needed: int, known: pl.Series | None = None) -> pl.DataFrame:
    """`line` and the columns at the places. needed: the cells that every row must have."""
    if table.skipped:
        (line, text), more = table.skipped[0], len(table.skipped) - 1
        log.warning(f"{table.at(line)}: skipped the title or comment {text[:80]!r}{f', and {more} more' * bool(more)}")
    if table.separator:
        _check_widths(table, places, needed)
    labels = table.take(places)
    if table.separator and table.header and len(places) > 1:
        names = {field: table.header[at] for field, at in places.items() if at < table.width}
        repeats = pl.all_horizontal(pl.col(field).eq_missing(name or None) for field, name in names.items())
        if count := labels.select(repeats.sum()).item():
            log.warning(f"{table.where}: skipped {count} repeats of the header")
            labels = labels.filter(~repeats)
    return unguarded(table, labels, known)


def _check_widths(table: Table, places: Places, needed: int) -> None:
    """A row that is wider than the others has had its cells shifted by a separator inside a label."""
    records = table.cells.select("line", "record", width=WIDTH).collect(engine="streaming")
    last = max(places.values()) + 1
    room, usual = max(table.width, last), records["width"].mode().max()
    long = FILLED.gt(room) | ((pl.col("width") > pl.max_horizontal(room, usual)) & FILLED.gt(last))
    odd = records.filter(~pl.col("width").is_between(needed, room)).filter(long | (pl.col("width") < needed))
    if len(odd):
        line, record, width = odd.row(0)
        way_out = f"; put quotes around a label that holds {table.separator!r}" if width > room else ""
        if table.width == 2 < needed and len(places) == 3:
            way_out = "; " + advice(table, list(places), {})
        expected, row = ", ".join(table.header or places), record.replace(CUT, table.separator)[:80]
        raise PatheError(f"{table.at(line)}: {width} field{'s' * (width != 1)}, expected {expected}: {row!r}{way_out}")


def unguarded(table: Table, labels: pl.DataFrame, known: pl.Series | None) -> pl.DataFrame:
    """Our CSV files have an apostrophe before every formula. Beside a bare one, it is part of its label."""
    texts = labels.select(pl.col("^(head|relation|tail|entity|id)$"))
    is_csv = table.separator == "," or (table.separator and ".csv" in table.where.lower()[-8:])
    if not is_csv or not texts.width:
        return labels
    formulas = pl.concat(column.filter(column.str.contains(f"^{FORMULA}")) for column in texts)
    if formulas.is_empty() or not formulas.str.starts_with("'").all():
        return labels
    if known is not None and formulas.is_in(known.implode()).all():
        return labels
    log.info(f"{table.where}: removed the ' that keeps a label from being a formula, in {len(formulas):,} cells")
    return labels.with_columns(pl.exclude("line").str.replace(f"^'({FORMULA})", "${1}"))


def check_labels(table: Table, labels: pl.DataFrame, required: Sequence[str]) -> None:
    for field in required:
        if count := labels[field].null_count():
            line = labels.filter(pl.col(field).is_null())["line"][0]
            more = f" (and in {count - 1:,} more rows)" * (count > 1)
            raise PatheError(f"{table.at(line)}: the {field} is empty{more}; fill it in or remove the row")
    for column in labels.select(pl.col("^(head|relation|tail|entity)$")):
        if len(long := labels.filter(column.str.len_bytes() > LIMITS["bytes in one label"])):
            size = len(long[column.name][0].encode())
            check_limit(table.at(long["line"][0]), "bytes in one label", size, "use a shorter label")
    if table.separator and table.cells.select(pl.col("record").str.contains("\n").any()).collect().item():
        broken = labels.filter(pl.any_horizontal(pl.col("^(head|relation|tail|entity)$").str.contains("\n")))
        if len(broken):
            log.warning(f"{table.at(broken['line'][0])}: a quoted label runs over several lines")
