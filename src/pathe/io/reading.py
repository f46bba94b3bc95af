"""The one reader of tables: triples, queries, candidates and names, from a file or a frame."""

import gzip
import logging
import os
import re
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from charset_normalizer import from_bytes

from pathe.errors import PatheError
from pathe.graph.graph import Graph
from pathe.graph.limits import LIMITS, check_limit
from pathe.graph.numbering import TRIPLE
from pathe.io.cells import trimmed
from pathe.io.columns import Columns, Layout, NoSuchColumnsError
from pathe.io.delimited import read_delimited
from pathe.io.rdf import read_rdf

log = logging.getLogger(__name__)

_UNREAD = "xlsx xls ods numbers json jsonl jsonld xml rdf owl nq trig graphml zip tar tgz bz2 xz zst pdf pkl"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def describe(source: Any) -> str:
    """What messages call a path or a frame."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else f"the {type(source).__name__}"


def read_table(
    source: Any,
    fields: Sequence[str],
    *,
    optional: Sequence[str] = (),
    columns: Columns = None,
    known: pl.Series | None = None,
) -> pl.DataFrame:
    """A String column for each of `fields` and `optional`, from a path, a frame, a list or a PyKEEN factory.

    An optional field is null where its cell is empty or its column is absent. Labels lose the spaces around them, and
    their accents are composed (NFC). A table may have no row.
    known: the labels of the graph that the table goes with, which tell a header of unusual names from a fact.
    """
    where, layout = describe(source), Layout(tuple(fields), tuple(optional), columns, known)
    layout.chosen_places()  # a mistyped option is refused before the reading
    locate: Callable[[int], str] = partial(_row, where)
    if isinstance(source, str | os.PathLike):
        table, locate = _read_file(where, layout, locate)
    else:
        table = _read_frame(where, source, layout)
    check_limit(where, "rows", len(table))
    labels = (
        _labels(table[field], field in fields, locate)
        if field in table
        else pl.repeat(None, len(table), dtype=pl.String, eager=True)
        for field in layout.fields
    )
    return pl.DataFrame(dict(zip(layout.fields, labels, strict=True)))


def read_beside(source: Any, graph: Graph, columns: Columns = None, *, queries: bool = False) -> pl.DataFrame:
    """Triples, or queries, that go with a graph. The graph's `columns` apply to a table that has them."""
    known = pl.concat([pl.Series(graph.relations, dtype=pl.String), graph.entities])
    read = partial(read_table, source, () if queries else TRIPLE, optional=TRIPLE if queries else (), known=known)
    try:
        return read(columns=columns)
    except NoSuchColumnsError:
        return read()


def _row(where: str, row: int) -> str:
    return f"{where}, row {row + 1}"


def _labels(cells: pl.Series, required: bool, locate: Callable[[int], str]) -> pl.Series:
    sizes = cells.str.len_bytes().fill_null(0).to_numpy()
    if len(empty := (sizes == 0).nonzero()[0]):
        if required:
            more = f" (and in {len(empty) - 1:,} more rows)" if len(empty) > 1 else ""
            raise PatheError(f"{locate(empty[0])}: the {cells.name} is empty{more}; fill it in or remove the row")
        cells = cells.replace("", None)
    if sizes.max(initial=0) > LIMITS["bytes in one label"]:
        check_limit(locate(int(sizes.argmax())), "bytes in one label", sizes.max(), "use a shorter label")
    return cells if (cells.str.len_chars() == cells.str.len_bytes()).all() else cells.str.normalize("NFC")


def _read_file(where: str, layout: Layout, locate: Callable[[int], str]) -> tuple[pl.DataFrame, Callable[[int], str]]:
    path = Path(os.path.expanduser(where))
    packed = path.suffix.lower() == ".gz"
    ending = (Path(path.stem) if packed else path).suffix.lower()[1:]
    try:
        if ending in _UNREAD.split() and path.exists():
            raise PatheError(f"{where}: .{ending} files are not read; use TSV, CSV, Parquet, N-Triples or Turtle")
        if ending in ("parquet", "pq"):
            with path.open("rb") as file:
                frame = pl.scan_parquet(_content(where, path, packed) if packed else file)
                return _read_frame(where, frame, layout), locate
        text = _text(where, _content(where, path, packed))
    except (OSError, EOFError, zlib.error, pl.exceptions.PolarsError) as error:
        raise PatheError(f"{where}: cannot be read: {getattr(error, 'strerror', None) or error}") from error
    if ending in ("nt", "ttl"):
        return _read_frame(where, read_rdf(where, text, ending), Layout(layout.required, layout.optional)), locate
    return read_delimited(where, text, layout)


def _content(where: str, path: Path, packed: bool) -> bytes:
    advice = "use a Parquet file"
    check_limit(where, "bytes of text", path.stat().st_size, advice)
    blocks: list[bytes] = []
    size = 0
    with gzip.open(path) if packed else path.open("rb") as file:
        while block := file.read(1 << 24):
            blocks.append(block)
            size += len(block)
            check_limit(where, "bytes of text", size, advice)
    return b"".join(blocks)


def _text(where: str, content: bytes) -> str:
    # With a sample of one character, the first encoding that fits every byte wins, however odd the labels look.
    match = from_bytes(content, steps=1, chunk_size=1, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    text = str(match or "")
    if match is None or text.count("\0", 0, 4096) > max(1, min(len(text), 4096) // 4):
        raise PatheError(f"{where}: binary data, or text in an unknown encoding; save it as UTF-8 (Excel: CSV UTF-8)")
    if match.encoding == "cp1252" and (accent := re.search(r"[^\0-\x7f]", text)):
        around = text[max(0, accent.start() - 60) : accent.end() + 60]
        example = next(line for line in re.split(r"[\r\n]", around) if not line.isascii())
        log.warning("%s: not UTF-8, so read as Windows-1252; if %r looks wrong, save it as UTF-8", where, example)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _read_frame(where: str, frame: Any, layout: Layout) -> pl.DataFrame:
    if hasattr(type(frame), "num_triples") and hasattr(frame, "mapped_triples"):  # PyKEEN's, with labels or ids alone
        triples = frame.triples if hasattr(frame, "entity_to_id") else frame.mapped_triples.numpy()
        frame = pl.DataFrame(dict(zip(TRIPLE, triples.astype(str).T, strict=True)))
    if isinstance(frame, list | tuple | set | frozenset | np.ndarray):
        frame = _from_rows(where, list(frame), layout)
    if isinstance(frame, pl.Series) or hasattr(frame, "to_frame"):
        frame = frame.to_frame()
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        frame = frame.lazy()
        names, count = frame.collect_schema().names(), frame.select(pl.len()).collect().item()
    elif hasattr(frame, "iloc"):
        names, count = [str(name) for name in frame.columns], len(frame)
    else:
        raise PatheError(f"cannot read a {type(frame).__name__}; give a path, a list, or a polars or pandas DataFrame")
    check_limit(where, "rows", count)
    places = layout.places(where, names, len(names), is_header=True)
    if isinstance(frame, pl.LazyFrame):
        table = frame.select(pl.nth(place).alias(field) for field, place in places.items()).collect()
    else:
        table = pl.DataFrame({field: _from_pandas(frame.iloc[:, place]) for field, place in places.items()})
    return pl.DataFrame([_as_text(where, column) for column in table])


def _from_rows(where: str, items: list[Any], layout: Layout) -> pl.DataFrame:
    """Labels as one column, or rows of labels."""
    rows = [item if isinstance(item, list | tuple | np.ndarray) else (item,) for item in items]
    width = len(rows[0]) if rows else layout.fewest
    for index, row in enumerate(rows):
        if len(row) != width:
            raise PatheError(f"{_row(where, index)}: {len(row)} labels, but the first row has {width}")
    cells = [[None if cell is None else str(cell) for cell in row] for row in rows]
    return pl.DataFrame(cells, {str(place + 1): pl.String for place in range(width)}, orient="row")


def _from_pandas(column: Any) -> pl.Series:
    return pl.Series(column if column.dtype.kind == "f" else column.astype("string"))


def _as_text(where: str, column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype == pl.Object:
        raise PatheError(f"{where}: the {column.name} column holds {column.dtype}, not labels")
    if column.dtype.is_float():
        column = column.fill_nan(None)
        # pandas turns whole numbers into floats beside an empty cell, and 7.0 must still be the entity 7.
        if ((column == column.round()) & (column.abs() < 2**53)).all():
            column = column.cast(pl.Int64)
    return trimmed(column.cast(pl.String))
