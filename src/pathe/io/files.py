"""Open a file or a frame of any format as a table. Each format is one call of its library."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from pathe.errors import PatheError
from pathe.graph.limits import check_limit
from pathe.graph.numbering import TRIPLE
from pathe.io.delimited import IsHeader, read_delimited
from pathe.io.rdf import SYNTAXES, Statements, read_rdf, syntax_of
from pathe.io.table import CUT, Table

log = logging.getLogger(__name__)


def _zstd(file: IO[bytes]) -> IO[bytes]:
    from pyarrow import CompressedInputStream

    return CompressedInputStream(file, "zstd")


PACKINGS: dict[str, Callable[[IO[bytes]], Any]] = {"gz": gzip.open, "bz2": bz2.open, "xz": lzma.open, "zst": _zstd}
_UNREAD = ("numbers", "graphml", "zip", "tar", "tgz", "pdf", "pkl")
_HELD = 1 << 29
"""Bytes that are kept before a file is known to be within the limits."""


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def describe(source: Any) -> str:
    """What messages call a path or a frame."""
    return os.fspath(source) if is_path(source) else f"the {type(source).__name__}"


def open_table(source: Any, is_header: IsHeader, fewest: int, sheet: str | None = None) -> Table | Statements:
    """From a path, `-` for standard input, a frame, a list or a PyKEEN factory. fewest: the columns that data has."""
    where = describe(source)
    if not is_path(source):
        return _from_frame(where, source)
    path = Path(os.path.expanduser(where))
    packing = path.suffix.lower()[1:]
    ending = (Path(path.stem) if packing in PACKINGS else path).suffix.lower()[1:]
    try:
        if ending in _UNREAD and path.exists():
            raise PatheError(f"{where}: .{ending} files are not read; use TSV, CSV, xlsx, Parquet, JSON Lines or RDF")
        if ending in ("parquet", "pq"):
            content = _content(where, path, packing) if packing in PACKINGS else path
            return _from_frame(where, pl.scan_parquet(content, glob=False, hive_partitioning=False))
        if ending in ("xlsx", "xls", "ods"):
            text = _sheet(where, _content(where, path, packing), sheet)
        else:
            text = _text(where, _content(where, path, packing))
        if ending in ("json", "jsonl", "ndjson"):
            return _from_frame(where, _json(where, text))
    except (OSError, EOFError, zlib.error, lzma.LZMAError, pl.exceptions.PolarsError) as error:
        raise PatheError(f"{where}: cannot be read: {getattr(error, 'strerror', None) or error}") from error
    if syntax := SYNTAXES.get(ending) or syntax_of(text):
        return read_rdf(where, text, syntax)
    # The first line is ours: polars would unpack a text that happens to start as zlib's data does.
    content = f"text\n{text}\n".encode()
    del text
    lines = pl.scan_csv(content, separator=CUT, quote_char=None, infer_schema=False, empty_string_is_null=False)
    return read_delimited(where, lines.with_row_index("line", 1), b'"' in content, is_header, fewest)


def _content(where: str, path: Path, packing: str) -> bytes:
    piped = None if path.is_file() and where != "-" else (sys.stdin.buffer if where == "-" else path.open("rb")).read()
    check_limit(where, "bytes of text", path.stat().st_size if piped is None else len(piped), "use a Parquet file")
    unpack = PACKINGS.get(packing, lambda file: file)
    blocks, size, lines = [], 0, 0
    with path.open("rb") if piped is None else io.BytesIO(piped) as packed, unpack(packed) as file:
        while block := file.read(1 << 24):
            size, lines = size + len(block), lines + (block.count(b"\n") or block.count(b"\r"))
            check_limit(where, "bytes of text", size, "use a Parquet file")
            check_limit(where, "rows", lines - 1)
            blocks += [block] if size <= _HELD else []
    if size <= _HELD:
        return b"".join(blocks)
    with path.open("rb") if piped is None else io.BytesIO(piped) as packed, unpack(packed) as file:
        return file.read()


def _text(where: str, content: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    if content in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE):
        return ""
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])  # a byte-order mark comes before these
    text, encoding = decoded.unicode_markup or "", str(decoded.original_encoding)
    is_text = encoding.startswith("utf") or (encoding == "cp1252" and not re.search("[\x01-\x08\x1a]", text[:64]))
    if (
        not is_text
        or decoded.contains_replacement_characters
        or text.count("\0", 0, 4096) > max(1, min(len(text), 4096) // 4)
    ):
        raise PatheError(f"{where}: binary data, or text in an unknown encoding; save it as UTF-8 (Excel: CSV UTF-8)")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    if encoding == "cp1252" and (example := re.search(r"(?m)^.*[^\0-\x7f].*", text)):
        log.warning(
            f"{where}: not UTF-8, so read as Windows-1252; if {example[0][:120]!r} looks wrong, save it as UTF-8"
        )
    return text


def _json(where: str, text: str) -> pl.DataFrame:
    read = pl.read_json if text.lstrip().startswith("[") else pl.read_ndjson
    try:
        return read(text.encode(), infer_schema_length=None)
    except (pl.exceptions.PolarsError, TypeError) as error:
        raise PatheError(f"{where}: {error}; expected a JSON object on each line, or one list of objects") from error


def _sheet(where: str, content: bytes, name: str | None) -> str:
    """A sheet as text, since it may have titles and lack a header as a text file does."""
    from fastexcel import FastExcelError, read_excel

    try:
        book = read_excel(content)
        loaded = {name: book.load_sheet(name, header_row=None, dtypes="string") for name in book.sheet_names}
    except FastExcelError as error:
        raise PatheError(f"{where}: cannot be read: {error}") from error
    sheets = [sheet for title, sheet in loaded.items() if sheet.height and name in (None, title)]
    sheets = [sheet for sheet in sheets if sheet.width > 1] or sheets  # beside a table, one column is a note
    if len(sheets) != 1:
        raise PatheError(f"{where}: its sheets are {', '.join(loaded)}; name one with `sheet:` in a graph description")
    return sheets[0].to_polars().write_csv(include_header=False, separator="\t", quote_style="always").replace("\r", "")


def _from_frame(where: str, frame: Any) -> Table:
    if hasattr(type(frame), "num_triples") and hasattr(frame, "mapped_triples"):  # PyKEEN's, with labels or ids alone
        triples = frame.triples if hasattr(frame, "entity_to_id") else frame.mapped_triples.numpy()
        frame = pl.DataFrame(dict(zip(TRIPLE, triples.astype(str).T, strict=True)))
    if isinstance(frame, list | tuple | set | frozenset | np.ndarray):
        frame = _from_rows(where, list(frame))
    if hasattr(frame, "to_frame"):
        frame = frame.to_frame()
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        header = frame.collect_schema().names()
        cells = frame.lazy().rename({name: str(place) for place, name in enumerate(header)})
    elif hasattr(frame, "iloc"):
        header = [str(name) for name in frame.columns]
        columns = (column if column.dtype.kind == "f" else column.astype("string") for _, column in frame.items())
        cells = pl.LazyFrame({str(place): pl.Series(column) for place, column in enumerate(columns)})
    else:
        raise PatheError(f"cannot read a {type(frame).__name__}; give a path, a list, or a polars or pandas DataFrame")
    check_limit(where, "rows", cells.select(pl.len()).collect().item())
    return Table(where=where, cells=cells.with_row_index("line", 1), width=len(header), header=header or None)


def _from_rows(where: str, items: list[Any]) -> pl.DataFrame:
    """Labels as one column, or rows of labels."""
    rows = [item if isinstance(item, list | tuple | np.ndarray) else (item,) for item in items]
    width = len(rows[0]) if rows else 0
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            raise PatheError(f"{where}, row {number}: {len(row)} labels, but the first row has {width}")
    cells = [[None if cell is None else str(cell) for cell in row] for row in rows]
    return pl.DataFrame(cells, {str(place + 1): pl.String for place in range(width)}, orient="row")
