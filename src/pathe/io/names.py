"""Read the entity tables that go with a graph, and make one of them."""

import dataclasses
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pathe.errors import PatheError
from pathe.graph.entities import EntityTable
from pathe.graph.graph import Graph
from pathe.graph.relabel import find
from pathe.io.benchmarks import benchmark_name, benchmark_text
from pathe.io.entities import from_literals, from_rows, is_header, listed
from pathe.io.files import describe, is_path, open_table
from pathe.io.rdf import Statements

log = logging.getLogger(__name__)


def benchmark_table(name: str) -> pl.DataFrame:
    """The id, name and description of a benchmark's entities. Its file has "name, gloss" in one cell."""
    table = pl.read_csv(benchmark_text(name), separator="\t", has_header=False, quote_char=None, infer_schema=False)
    text = pl.nth(1).str.splitn(", ", 2).struct.rename_fields(["name", "description"]).struct.unnest()
    return table.select(pl.nth(0).alias("id"), text)


def as_list(names: Any) -> list[Any]:
    """One entity table, several or none. A list of rows is one."""
    is_several = isinstance(names, list | tuple) and not any(isinstance(item, list | tuple) for item in names)
    return [] if names is None else list(names) if is_several else [names]


def read_names(source: Any, entities: pl.Series, relations: Sequence[str]) -> EntityTable:
    """One file or frame, for a graph with these labels."""
    where, known = describe(source), pl.concat([entities, pl.Series(relations, dtype=pl.String)])
    if isinstance(source, str) and not os.path.isfile(source) and (benchmark := benchmark_name(source)):
        source = benchmark_table(benchmark)
    table = open_table(source, is_header, 2)
    found = from_literals(table.literals) if isinstance(table, Statements) else from_rows(table, known)
    check_belongs(where, found, known)
    ids = found.rows["id"]
    if (
        ids.is_in(list(relations)).all()
        and ids.n_unique() == len(relations)
        and not entities.is_in(ids.implode()).all()
    ):
        log.info(f"{where}: its ids are those of the relations, so it names them")  # even if entities share the numbers
        found = EntityTable(relation_names=dict(found.rows.select("id", "name").drop_nulls().rows()))
    return dataclasses.replace(found, files=(Path(source).expanduser().resolve(),) if is_path(source) else ())


def check_belongs(where: str, table: EntityTable, known: pl.Series) -> None:
    ids = table.rows["id"]
    if not ids.is_in(known.implode()).any():
        raise PatheError(f"{where}: no id, such as {ids.first()!r}, is a label of the graph, such as {known[0]!r}")


def merged(where: str, parts: Sequence[EntityTable], graph: Graph, entities: pl.Series) -> EntityTable:
    """The graph's own table under the parts, of which earlier ones win. entities: with the inference graph's."""
    old, is_entity = graph.table or EntityTable(), pl.col("id").is_in(entities.implode())
    given = pl.exclude("id").drop_nulls().unique(maintain_order=True)
    rows = pl.concat(part.rows for part in parts).group_by("id").agg(given).sort("id")
    if len(clashes := rows.filter(is_entity, pl.col("type").list.len() > 1)):
        first, second = clashes["type"][0][:2]
        raise PatheError(
            f"{where}: id {clashes['id'][0]!r} has two types, {first!r} and {second!r} ({len(clashes):,} such ids). "
            "The graph treats an id as one thing; give each thing its own id, as `type:` does in a graph description, "
            "or list the id once"
        )
    if len(several := rows.filter(is_entity, pl.col("name").list.len() > 1)):
        log.warning(
            f"{where}: {len(several):,} ids, such as {several['id'][0]!r}, have several names; the first is used"
        )
    rows = pl.concat([rows.with_columns(pl.exclude("id").list.first()), old.rows])
    rows = rows.group_by("id").agg(pl.all().first(ignore_nulls=True)).sort("id")
    is_relation = pl.col("id").is_in(list(graph.relations)) & ~is_entity
    relation_names = old.relation_names | dict(rows.filter(is_relation).select("id", "name").drop_nulls().rows())
    for part in reversed(parts):
        relation_names |= part.relation_names
    table = listed(rows.filter(~is_relation))
    attributes = without_facts(where, pl.concat(part.attributes for part in parts), table, graph)
    return EntityTable(
        rows=table.rows,
        attributes=pl.concat([old.attributes, attributes]).unique().sort(pl.all()),
        relation_names=relation_names,
        files=tuple(dict.fromkeys(file for part in (old, *parts) for file in part.files)),
    )


def without_facts(where: str, attributes: pl.DataFrame, table: EntityTable, graph: Graph) -> pl.DataFrame:
    """Leave out an attribute that repeats a relation, by labels or by names: it would give held-out facts away."""
    if attributes.is_empty():
        return attributes
    names = pl.concat([graph.entities, table.names(graph.entities)])
    values = pl.DataFrame({"value": names, "target": np.tile(np.arange(graph.num_entities), 2)}).unique()
    values = values.filter(pl.len().over("value") <= 10)  # a name that many share points to none of them
    own = attributes.unique().with_row_index("row")
    own = own.with_columns(source=find(own["id"], graph.entities)).filter(pl.col("source") >= 0)
    pairs = own.with_columns(rows=pl.len().over("attribute")).join(values, on="value")
    if pairs.is_empty():
        return attributes
    linked, types = graph.links(pairs["source"].to_numpy(), pairs["target"].to_numpy())
    relations = types % graph.num_relations
    facts = np.bincount(graph.triples[:, 1], minlength=graph.num_relations)[relations]
    stated = pairs[linked].with_columns(relation=relations, facts=facts)
    counts = stated.group_by("attribute", "relation", "rows", "facts").agg(count=pl.col("row").n_unique())
    repeats = counts.filter(2 * pl.col("count") >= pl.min_horizontal("rows", "facts"), pl.col("count") > 1)
    for attribute, relation in sorted(repeats.select("attribute", "relation").rows()):
        log.warning(
            f"{where}: left out the attribute {attribute!r}, which repeats the relation {graph.relations[relation]!r} "
            "and would give its held-out facts away"
        )
    return attributes.filter(~pl.col("attribute").is_in(repeats["attribute"].implode()))
