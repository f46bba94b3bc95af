"""Readable names and types for the labels of a graph."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from pathe.errors import PatheError
from pathe.graph.graph import Graph
from pathe.graph.relabel import find, look_up
from pathe.io.reading import describe, read_table

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Names:
    graph: Graph
    table: pl.DataFrame
    """(id, name, type), one row for each of the graph's labels that is listed. A name or a type may be null."""

    @cached_property
    def shown(self) -> Graph:
        """The graph with names in place of labels, where it has them. Names may repeat, so this is for display only."""
        named = self.table.drop_nulls("name")
        entities, relations = (
            labels.replace(named["id"], named["name"])
            for labels in (self.graph.entities, pl.Series(self.graph.relations))
        )
        return Graph(entities, tuple(relations), self.graph.triples)

    def to_labels(self, texts: pl.Series, known: pl.Series) -> pl.Series:
        """The texts, with its label in place of a name that is no label itself and belongs to one of `known` alone."""
        named = self.table.filter(pl.col("id").is_in(known.implode()), ~pl.col("name").is_in(known.implode()))
        named = named.filter(pl.col("name").is_in(texts.implode()))
        if len(shared := named.filter(pl.col("name").is_duplicated()).sort("name", "id")):
            first, second = shared["id"][:2]
            raise PatheError(f"{shared['name'][0]!r} is the name of both {first!r} and {second!r}; give the id instead")
        return texts.replace(named["name"], named["id"])

    def of_type(self, kind: str) -> np.ndarray:
        """The sorted ids of the graph's entities of one type."""
        typed = self.table.drop_nulls("type").filter(pl.col("id").is_in(self.graph.entities.implode()))
        if typed.is_empty():
            raise PatheError("the names file gives no entity a type; add a third column, type")
        look_up([kind], typed["type"].unique().sort(), "type", "--names")
        return np.sort(find(typed.filter(type=kind)["id"], self.graph.entities))


def read_names(source: Any, graph: Graph) -> Names:
    where, table = describe(source), read_table(source, ("id",), optional=("name", "type"))
    if table["name"].null_count() == table["type"].null_count() == len(table):
        raise PatheError(f"{where}: no names; expected the columns id, name and optionally type")
    labels = pl.concat([graph.entities, pl.Series(graph.relations)])
    given = pl.col("name", "type").drop_nulls().unique(maintain_order=True)
    listed = table.filter(pl.col("id").is_in(labels.implode())).group_by("id", maintain_order=True).agg(given)
    if listed.is_empty():
        raise PatheError(f"{where}: no id, such as {table['id'][0]!r}, is a label of the graph, such as {labels[0]!r}")
    if len(merged := listed.filter(pl.col("type").list.len() > 1)):
        first, second = merged["type"][0][:2]
        raise PatheError(
            f"{where}: id {merged['id'][0]!r} has two types, {first!r} and {second!r} ({len(merged):,} such ids). "
            "The graph treats an id as one thing; give each thing its own id, or list the id once"
        )
    if len(several := listed.filter(pl.col("name").list.len() > 1)):
        log.warning(
            f"{where}: {len(several):,} ids, such as {several['id'][0]!r}, have several names; the first is used"
        )
    if missing := np.count_nonzero(find(graph.entities, listed["id"]) < 0):
        log.info(
            f"{where}: {missing:,} of {graph.num_entities:,} entities are not listed, and are shown by their label"
        )
    return Names(graph, listed.with_columns(pl.col("name", "type").list.first()))
