"""Cut text into rows of cells, all at once, keeping what is needed to name the line of a mistake."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

_QUOTED = r'"(?:[^"]|"")*"'
_BLOCK = 1 << 22
"""Characters that are cut at once. Cutting makes several copies of them."""
_PADDING = " \t\n\r\v\f\0\u00a0\u2007\u200b\u202f\u3000\ufeff"


def trimmed(labels: pl.Series) -> pl.Series:
    return labels.str.strip_chars(_PADDING)


@dataclass(frozen=True, eq=False)
class Cells:
    separator: str
    values: pl.Series
    """Every cell without padding and quotes, row after row."""
    starts: np.ndarray
    """[rows + 1]: where each row begins among the cells."""
    breaks: np.ndarray
    """For each line break inside quotes, the place of its cell."""

    @cached_property
    def widths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def extents(self) -> np.ndarray:
        """[rows]: the width without the empty cells at the end; 0 for an empty row."""
        filled = (self.values != "").to_numpy()
        if filled.all():
            return self.widths
        reach = np.maximum.reduceat(filled * np.arange(1, len(filled) + 1, dtype=np.int32), self.starts[:-1])
        return np.maximum(0, reach - self.starts[:-1])

    def row(self, row: int) -> list[str]:
        return self.values.slice(self.starts[row], self.extents[row]).to_list()

    def column(self, column: int, rows: np.ndarray) -> pl.Series:
        """That cell of each of the rows; null where a row is too short."""
        cells = pl.Series(self.starts[rows] + column)
        return self.values.gather(cells.scatter(np.flatnonzero(self.widths[rows] <= column), None))

    def line(self, row: int) -> int:
        """The line of the file on which a row begins, from 1."""
        return int(1 + row + np.searchsorted(self.breaks, self.starts[row]))


def cut(text: str, separator: str) -> Cells:
    """text: ends with a line break. A quote that opens no well-formed quoted cell is plain text."""

    def plain() -> Cells:
        marked = (block.str.replace_all("\n", "\n" + separator, literal=True) for block in _blocks(text, separator))
        return _cells(separator, (block.str.split(separator)[0].head(-1) for block in marked), quoting=False)

    if '"' not in text:
        return plain()
    pad = "" if separator == " " else " *"
    raw = _series(text, separator).str.extract_all(f"(?:{pad}{_QUOTED}{pad}|[^{separator}\n]*)[{separator}\n]")[0]
    parts = (raw.slice(start, _BLOCK // 8).str.strip_suffix(separator) for start in range(0, len(raw), _BLOCK // 8))
    cells = _cells(separator, parts, quoting=True)
    if separator == "\t" and not _quotes_are_syntax(raw, cells, bare := plain()):
        return bare
    return cells


def _cells(separator: str, parts: Iterable[pl.Series], quoting: bool) -> Cells:
    """parts: the cells as they were written. The last one of a row ends with the line break."""
    values, starts, breaks, done = [], [np.zeros(1, np.int64)], [np.zeros(0, np.int64)], 0
    for raw in parts:
        cells = trimmed(raw)
        starts.append(done + 1 + raw.str.ends_with("\n").arg_true().to_numpy().astype(np.int64))
        if quoting and (quoted := cells.str.contains(f"^{_QUOTED}$")).any():
            inside = cells.str.count_matches("\n", literal=True).to_numpy()
            breaks.append(done + np.repeat(np.arange(len(raw)), inside))
            inner = cells.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
            cells = trimmed(inner).zip_with(quoted, cells)
        values.append(cells)
        done += len(raw)
    return Cells(separator, pl.concat(values, rechunk=False), np.concatenate(starts), np.concatenate(breaks))


def _series(text: str, separator: str) -> pl.Series:
    whole = pl.Series([text])
    return whole.str.replace_all(r"(?m)^ +| +$", "").str.replace_all(" +", " ") if separator == " " else whole


def _blocks(text: str, separator: str) -> Iterator[pl.Series]:
    """The text in stretches of whole lines."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield _series(text[start:stop], separator)
        start = stop


def _ragged(cells: Cells) -> int:
    """The number of rows that are not of the usual width."""
    widths = cells.widths[cells.extents > 0]
    return len(widths) - int(np.bincount(widths, minlength=1).max())


def _quotes_are_syntax(raw: pl.Series, cells: Cells, bare: Cells) -> bool:
    """Many tab-separated files have no quoting. One that has quotes whole columns, or just the cells that need it."""
    stray = bare.values.str.starts_with('"') & ~bare.values.str.contains(f"^{_QUOTED}$")
    if stray.any() and _ragged(bare) <= _ragged(cells):
        return False
    quoted = raw.filter(raw.str.contains(f"^ *{_QUOTED} *[\t\n]$"))
    needed = quoted.str.contains(r'(?s)^ *".*[",;\t\n].*"')
    return bool(needed.all() or len(quoted) >= max(2, int(np.count_nonzero(cells.extents))))
