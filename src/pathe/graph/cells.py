"""Cut text into rows of cells, all at once, keeping what is needed to name the line of a mistake."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

_QUOTED = r'"(?:[^"]|"")*"'
# A quoted stretch with both tabs and line breaks is two stray quotes with whole triples between them.
_QUOTED_IN_TSV = r'"(?:(?:[^"\n]|"")*|(?:[^"\t]|"")*)"'
_PADDING = " \t\n\r\v\f\0\u00a0\u2007\u200b\u202f\u3000\ufeff"


def trimmed(labels: pl.Series) -> pl.Series:
    return labels.str.strip_chars(_PADDING)


@dataclass(frozen=True, eq=False)
class Cells:
    separator: str
    raw: pl.Series
    """Every cell as it was written, row after row. The last one of a row ends with the line break."""
    has_quoted: bool = False

    @cached_property
    def values(self) -> pl.Series:
        """The cells without padding and quotes."""
        values = trimmed(self.raw)
        if not self.has_quoted:
            return values
        quoted = values.str.contains(f"^{_QUOTED}$")
        inner = values.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
        return trimmed(inner).zip_with(quoted, values)

    @cached_property
    def starts(self) -> np.ndarray:
        """[rows + 1]: where each row begins among the cells."""
        return np.concatenate([[0], self.raw.str.ends_with("\n").arg_true().to_numpy() + 1])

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
        return 1 + int(self.raw.head(self.starts[row]).str.count_matches("\n", literal=True).sum())


def cut(text: pl.Series, separator: str) -> Cells:
    """text: one string that ends with a line break. A quote that opens no well-formed quoted cell is plain text."""
    if separator == " ":
        text = text.str.replace_all(r"(?m)^ +| +$", "").str.replace_all(" +", " ")

    def plain() -> Cells:
        marked = text.str.replace_all("\n", "\n" + separator, literal=True)
        return Cells(separator, marked.str.split(separator)[0].head(-1))

    if not text.str.contains('"', literal=True).item():
        return plain()
    pad = "" if separator == " " else " *"
    quoted = f"{pad}{_QUOTED_IN_TSV if separator == chr(9) else _QUOTED}{pad}"
    raw = text.str.extract_all(f"(?:{quoted}|[^{separator}\n]*)[{separator}\n]")[0]
    cells = Cells(separator, raw.str.strip_suffix(separator), has_quoted=True)
    if separator == "\t" and not _quotes_are_syntax(cells, bare := plain()):
        return bare
    return cells


def _quotes_are_syntax(cells: Cells, bare: Cells) -> bool:
    """Many tab-separated files have no quoting. One that has quotes whole columns, or just the cells that need it."""
    widths = bare.widths[bare.extents > 0]
    stray = bare.values.str.starts_with('"') & ~bare.values.str.contains(f"^{_QUOTED}$")
    if stray.any() and widths.min() == widths.max():
        return False
    quoted = cells.raw.filter(cells.raw.str.contains(f"^ *{_QUOTED} *\n?$"))
    needed = quoted.str.contains(r'(?s)^ *".*[",;\t\n].*"')
    return bool(needed.all() or len(quoted) >= max(2, int(np.count_nonzero(cells.extents))))
