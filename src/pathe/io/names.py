"""Entity tables, as `--names` gives them."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from pathe.errors import PatheError
from pathe.graph.entities import FIELDS, EntityTable
from pathe.graph.graph import Graph
from pathe.io.benchmarks import benchmark_name, benchmark_text
from pathe.io.reading import describe, read_table


def benchmark_table(name: str) -> pl.DataFrame:
    """The id, name and description of a benchmark's entities. Its file has "name, gloss" in one cell."""
    table = pl.read_csv(benchmark_text(name), separator="\t", has_header=False, quote_char=None, infer_schema=False)
    text = pl.nth(1).str.splitn(", ", 2).struct.rename_fields(["name", "description"]).struct.unnest()
    return table.select(pl.nth(0).alias("id"), text)


def read_names(names: Any, graph: Graph, inference: Graph | None = None) -> EntityTable | None:
    """The graph's table with these added; the same object if they add nothing."""
    sources = [] if names is None else list(names) if isinstance(names, list | tuple) else [names]
    if not sources:
        return graph.table
    old = graph.table or EntityTable()
    parts, files = [old.rows], list(old.files)
    for source in sources:
        if isinstance(source, str) and not os.path.isfile(source) and (benchmark := benchmark_name(source)):
            source = benchmark_table(benchmark)
        if isinstance(source, str | os.PathLike):
            files.append(Path(source).expanduser().resolve())
        parts.append(read_table(source, FIELDS[:1], optional=FIELDS[1:]))
    listed = pl.concat(parts).group_by("id", maintain_order=True).agg(pl.all().drop_nulls().unique(maintain_order=True))
    if len(merged := listed.filter(pl.col("type").list.len() > 1)):
        raise PatheError(f"{describe(sources[-1])}: id {merged['id'][0]!r} has two types")
    rows = listed.with_columns(pl.exclude("id").list.first())
    is_relation = pl.col("id").is_in(list(graph.relations)) & ~pl.col("id").is_in(graph.entities.implode())
    relations = old.relation_names | dict(rows.filter(is_relation).select("id", "name").drop_nulls().rows())
    new = EntityTable(
        rows=rows.filter(~is_relation), attributes=old.attributes, relation_names=relations, files=(*files,)
    )
    return graph.table if new.equals(old) else new
