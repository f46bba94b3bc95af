"""Tables of labels that are no graph: queries, candidates and triples to test or score."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from pathe.errors import PatheError
from pathe.graph.graph import Graph
from pathe.graph.numbering import TRIPLE
from pathe.io import columns as header
from pathe.io.columns import Columns
from pathe.io.facts import ENDS, companions, facts_of, open_labels, typed
from pathe.io.files import describe
from pathe.io.labels import check_labels, take_labels, with_unusual_header
from pathe.io.rdf import Statements
from pathe.io.table import Table

__all__ = ["describe", "read_beside", "read_table"]


def read_table(
    source: Any,
    fields: Sequence[str],
    *,
    optional: Sequence[str] = (),
    columns: Columns = None,
    known: pl.Series | None = None,
) -> pl.DataFrame:
    """A String column for each of `fields` and `optional`, from a path, a frame, a list or a PyKEEN factory.

    An optional field is null where its cell is empty or its column is absent. A table may have no row.
    known: the labels of the graph that the table goes with, which tell a header of unusual names from a row.
    """
    wanted = (*fields, *optional)
    table = open_labels(source, wanted, len(fields) or 2, columns)
    if tuple(fields) == TRIPLE:
        return facts_of(table, columns, known).triples.select(TRIPLE)
    return _labels(table, fields, wanted, columns, known).select(wanted)


def read_beside(
    source: Any, graph: Graph, columns: Columns = None, *, queries: bool = False, keep_denied: bool = False
) -> pl.DataFrame:
    """Triples, or queries, that go with a graph. The graph's `columns` apply to a table that has no say of its own."""
    known = pl.concat([pl.Series(graph.relations, dtype=pl.String), graph.entities])
    table = open_labels(source, TRIPLE, 2 if queries else 3, columns)
    columns = columns if isinstance(table, Table) and _applies(table, columns) else None
    rows = (
        _labels(table, (), TRIPLE, columns, known) if queries else facts_of(table, columns, known, keep_denied).triples
    )
    for end in ENDS:
        if f"{end}_type" in rows:
            rows = rows.with_columns(pl.when(typed(end).is_in(known.implode())).then(typed(end)).otherwise(end))
    return rows.select(TRIPLE)


def _applies(table: Table, columns: Columns) -> bool:
    """`source` and `target` may be the graph's own words, which its columns turned round; `head` and `tail` are not."""
    cells = table.header or []
    if header.named(cells, columns, TRIPLE):
        return True
    places = header.numbered(columns, TRIPLE)
    words = {header.word(cells[place]) for place in header.recognised(cells, TRIPLE).values()}
    has_own = len(words) > 1 and bool(words & {"head", "tail", "subject", "object"})
    return places is not None and max(places.values()) < table.width and not has_own


def _labels(
    table: Table | Statements, required: Sequence[str], fields: Sequence[str], columns: Columns, known: pl.Series | None
) -> pl.DataFrame:
    none = pl.DataFrame(schema=dict.fromkeys(fields, pl.String))
    if isinstance(table, Statements):
        raise PatheError(f"{table.where}: RDF holds whole triples; give a table of {', '.join(fields)}")
    if not table.width:
        return none
    places = header.find_places(table, fields, len(required) or 2, columns)
    table = with_unusual_header(table, places, known, is_numbered=bool(columns))
    needed = 1 + max((places[field] for field in required), default=-1)
    labels = take_labels(table, places | companions(table, places), needed, known)
    check_labels(table, labels, required)
    return pl.concat([none, labels], how="diagonal")
