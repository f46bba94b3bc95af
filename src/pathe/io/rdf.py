"""The triples between resources of an N-Triples or Turtle document. IRIs stay whole."""

import logging

import polars as pl

from pathe.errors import PatheError
from pathe.graph.numbering import TRIPLE

log = logging.getLogger(__name__)

_BASE = "relative:/"
"""Stands in for a document's address, so that a relative IRI does not depend on where the file lies."""
_UNNAMED = r"^_:[0-9a-f]{24,32}$"


def read_rdf(where: str, text: str, ending: str) -> pl.DataFrame:
    from pyoxigraph import RdfFormat, parse, serialize

    try:
        statements = parse(text, RdfFormat.from_extension(ending), base_iri=_BASE)
        # Written out again, each statement is one line in one spelling, with no space in its first two terms.
        lines = pl.Series([serialize(statements, format=RdfFormat.N_TRIPLES)]).cast(pl.String).str.split("\n")[0]
    except SyntaxError as error:
        raise PatheError(f"{where}, line {error.lineno}: {error.msg}") from error
    terms = lines.head(-1).str.strip_suffix(" .").str.splitn(" ", 3).struct.rename_fields(TRIPLE).struct.unnest()
    table = terms.filter(~pl.col("tail").str.contains('^("|<<)'))
    if len(table) < len(terms):
        log.warning("%s: left out %d triples whose object is a literal or a triple", where, len(terms) - len(table))
    # The parser names a node written as [] at random, and two readings of one file must agree.
    ends = pl.concat([table["head"], table["tail"]])
    unnamed = ends.filter(ends.str.contains(_UNNAMED)).unique(maintain_order=True)
    if ending == "ttl" and len(unnamed):
        names = "_:unnamed." + pl.int_range(1, len(unnamed) + 1, eager=True).cast(pl.String)
        table = table.select(pl.all().replace(unnamed, names))
    return table.select(pl.all().str.strip_prefix("<").str.strip_suffix(">").str.strip_prefix(_BASE))
