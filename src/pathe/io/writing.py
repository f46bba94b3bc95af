"""Write a table, batch by batch, as TSV, CSV, Parquet, JSON or N-Triples. A file appears whole or not at all."""

import gzip
import itertools
import logging
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

import polars as pl
import polars.selectors as cs

from pathe.errors import PatheError
from pathe.graph.numbering import TRIPLE
from pathe.io.rdf import as_ntriples

log = logging.getLogger(__name__)

FORMATS = ("tsv", "csv", "parquet", "json", "jsonl", "nt")
FORMULA = r"'*\s*[=+\-@]"
"""How a cell starts that a spreadsheet would compute. A CSV gets an apostrophe before it, which the reader removes."""


@contextmanager
def atomic(path: Path) -> Iterator[IO[bytes]]:
    """A file that replaces `path` once the block ends well. A pipe or a device is written in place."""
    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)  # before the first byte, so that a private file is never readable
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def table_format(path: str | os.PathLike[str], also: Sequence[str] = ()) -> str:
    """The format that a file's name asks for. Call it before long work, to refuse a bad name early.

    also: further formats, which the caller writes itself.
    """
    kind = Path(os.fspath(path).lower().removesuffix(".gz")).suffix[1:]
    kind = "tsv" if kind == "txt" else kind
    if os.path.isdir(path):
        raise PatheError(f"{path} is a folder; name a file, such as {Path(path) / 'results.tsv'}")
    if kind not in (formats := (*FORMATS, *also)):
        raise PatheError(f"{path}: the name must end in one of {', '.join(f'.{ending}' for ending in formats)}")
    return kind


def write_table(
    batches: pl.DataFrame | Iterable[pl.DataFrame], path: str | os.PathLike[str], *, header: bool = True
) -> int:
    """Write frames of one schema, in the format of the file's ending, and count their rows."""
    kind, path = table_format(path), Path(path).expanduser()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(path) as file:
            packed: Any = gzip.GzipFile("", "wb", 6, file, 0) if path.suffix.lower() == ".gz" else nullcontext(file)
            with packed as stream:
                return stream_table(batches, stream, kind, header=header)
    except OSError as error:
        raise PatheError(f"{path}: cannot be written: {error.strerror or error}") from error


def stream_table(
    batches: pl.DataFrame | Iterable[pl.DataFrame], file: IO[bytes], kind: str, *, header: bool = True
) -> int:
    """As `write_table`, to an open binary file such as standard output."""
    rest = iter([batches] if isinstance(batches, pl.DataFrame) else batches)
    first = next(rest, pl.DataFrame())
    frames = itertools.chain([first], rest)
    if kind == "parquet":
        return _parquet(frames, file, first)
    if kind == "json":
        return _json(frames, file)
    if kind in ("tsv", "csv"):
        return _delimited(frames, file, "," if kind == "csv" else "\t", first.columns if header else [])
    if kind == "nt" and not set(TRIPLE) <= set(first.columns):
        raise PatheError("an .nt file holds triples, and these results are none; write .tsv, .parquet or .jsonl")
    rows = 0
    for frame in frames:
        file.write(as_ntriples(frame) if kind == "nt" else frame.write_ndjson().encode())
        rows += len(frame)
    return rows


def _parquet(frames: Iterable[pl.DataFrame], file: IO[bytes], first: pl.DataFrame) -> int:
    from pyarrow.parquet import ParquetWriter

    rows = 0
    with ParquetWriter(file, first.clear().to_arrow().schema, compression="zstd") as writer:
        for frame in frames:
            writer.write_table(frame.rechunk().to_arrow())
            rows += len(frame)
    return rows


def _json(frames: Iterable[pl.DataFrame], file: IO[bytes]) -> int:
    rows = 0
    file.write(b"[")
    for frame in frames:
        if len(frame):
            file.write(((",\n" if rows else "") + frame.write_ndjson()[:-1].replace("\n", ",\n")).encode())
            rows += len(frame)
    file.write(b"]\n")
    return rows


def _delimited(frames: Iterable[pl.DataFrame], file: IO[bytes], separator: str, header: list[str]) -> int:
    text = cs.string()
    # In a TSV a quote inside a label is plain text, so most labels are written as they are.
    special = r'[,;"\t\r\n]' if separator == "," else r'^\s*"|[\t\r\n]'
    quoted = pl.when(text.str.contains(special)).then('"' + text.str.replace_all('"', '""', literal=True) + '"')
    rows = guarded = 0
    if header:
        # Without the mark, Excel reads accents in the machine's own encoding.
        file.write((separator.join(header) + "\n").encode("utf-8-sig" if separator == "," else "utf-8"))
    for whole in frames:
        rows += len(whole)
        for frame in whole.iter_slices(1 << 18):
            nested = [name for name, kind in frame.schema.items() if kind.is_nested()]
            frame = frame.with_columns(*map(_as_json, nested), (cs.categorical() | cs.enum()).cast(pl.String))
            if separator == ",":
                guarded += sum(frame.select(text.str.contains(f"^{FORMULA}").sum()).to_numpy().flat)
                frame = frame.with_columns(text.str.replace(f"^({FORMULA})", "'${1}"))
            frame = frame.with_columns(quoted.otherwise(text).name.keep())
            file.write(frame.write_csv(include_header=False, separator=separator, quote_style="never").encode())
    if guarded:
        log.warning("put ' before %d cells that a spreadsheet would compute; TSV, JSON and Parquet are exact", guarded)
    return rows


def _as_json(name: str) -> pl.Expr:
    wrapped = pl.struct(pl.col(name).alias("v")).struct.json_encode()
    return wrapped.str.strip_prefix('{"v":').str.strip_suffix("}").alias(name)
