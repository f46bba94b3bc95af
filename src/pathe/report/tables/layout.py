"""The layout that many tables share: a row for each quantity, and a measured and a quoted column for each graph."""

from collections.abc import Callable, Iterable, Mapping

from pathe.report.table import Cell, Quoted, Row, Table, beside

Tables = dict[str, Table]


def across(
    heading: str,
    names: Iterable[str],
    graphs: Mapping[str, str],
    measured: Callable[[str, str], Cell],
    quoted: Callable[[str, str], Quoted | None],
) -> list[Row]:
    """graphs: their column names. measured and quoted take a row's name and a graph."""
    rows = []
    for name in names:
        row: Row = {heading: name}
        for graph, title in graphs.items():
            row |= beside(title, measured(name, graph), quoted(name, graph))
        rows.append(row)
    return rows
