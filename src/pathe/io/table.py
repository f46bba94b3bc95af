"""Rows of cells from any file or frame, before anyone says what they mean."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from pathe.errors import PatheError

PADDING = " \t\n\r\v\f\0\u00a0\u2007\u200b\u202f\u3000\ufeff"
CUT = "\r"
"""Stands between the cells of a record. A text has none, since its line ends are made alike."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    where: str
    cells: pl.LazyFrame
    """`line`, and a column for each place: "0", "1" and so on. A text file's also has each row's whole `record`."""
    width: int
    header: list[str] | None = None
    separator: str | None = None
    """None unless it is a text file."""
    skipped: tuple[tuple[int, str], ...] = ()
    """The line and the text of each title and comment."""

    def at(self, line: int) -> str:
        return f"{self.where}, {'line' if self.separator else 'row'} {line}"

    def only(self, rows: pl.Expr) -> "Table":
        return dataclasses.replace(self, cells=self.cells.filter(rows))

    def top(self, count: int) -> "Table":
        return dataclasses.replace(self, cells=self.cells.head(count))

    @property
    def is_named(self) -> bool:
        """Whether it has a header other than numbers, which rows of a list and of pandas get."""
        return not all(name.isdigit() for name in self.header or ())

    @property
    def first(self) -> list[str]:
        """The header, or else the first row."""
        if self.header or not self.width:
            return self.header or []
        return [cell.strip(PADDING) for cell in self.cells.select("record").head(1).collect().item().split(CUT)]

    def headed(self) -> "Table":
        """The table with its first row as the header."""
        return dataclasses.replace(self, cells=self.cells.slice(1), header=self.first, width=len(self.first))

    def column(self, place: int) -> pl.Series:
        return self.take({"cell": place})["cell"]

    def take(self, places: Mapping[str, int]) -> pl.DataFrame:
        """`line`, and some columns as text without padding and with composed accents. An empty cell is null."""
        taken = self.cells.select("line", *(pl.col(str(at)).alias(name) for name, at in places.items()))
        table = taken.collect(engine="streaming")
        for name in places:
            table = table.with_columns(self._text(table[name]))
        return table

    def _text(self, column: pl.Series) -> pl.Series:
        if column.dtype.is_nested() or column.dtype == pl.Object:
            raise PatheError(f"{self.where}: the {column.name} column holds {column.dtype}, not labels")
        if column.dtype.is_float():
            column = column.fill_nan(None)
            # pandas turns whole numbers into floats beside an empty cell, and 7.0 must still be the entity 7.
            if ((column == column.round()) & (column.abs() < 2**53)).all():
                column = column.cast(pl.Int64)
        column = column.cast(pl.String)
        if (column.str.len_chars() != column.str.len_bytes()).any():
            column = column.str.normalize("NFC")
        if not (column.str.contains("^[!-~]") & column.str.contains("[!-~]$")).all():
            column = column.str.strip_chars(PADDING).replace("", None)
        return column
