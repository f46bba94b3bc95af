"""What many tables share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean

from pathe.report.table import NOT_RUN, Cell, Quoted, Row, Table, beside

Tables = dict[str, Table]


def across(
    heading: str,
    names: Iterable[str],
    graphs: Mapping[str, str],
    measured: Callable[[str, str], Cell],
    quoted: Callable[[str, str], Quoted | None],
) -> list[Row]:
    """A row for each name, and a measured and a quoted column for each graph.

    graphs: their column names. measured and quoted take a row's name and a graph.
    """
    rows = []
    for name in names:
        row: Row = {heading: name}
        for graph, title in graphs.items():
            row |= beside(title, measured(name, graph), quoted(name, graph))
        rows.append(row)
    return rows


def mean_of(cells: Sequence[Cell]) -> Cell:
    """Of all the cells or of none, so that a mean never stands for fewer graphs than it says."""
    values = [cell.value if isinstance(cell, Quoted) else cell for cell in cells]
    numbers = [value for value in values if isinstance(value, float)]
    if len(numbers) < len(cells):
        return NOT_RUN if NOT_RUN in values else None
    return Quoted(fmean(numbers), cells[0].source) if isinstance(cells[0], Quoted) else fmean(numbers)
