"""MRR with and without an entity table, over all queries and over those that name an entity with no fact.

python benchmarks/text.py wn18rr --names wn18rr --split test [--minutes 5] [--encoder default]
python benchmarks/text.py GRAPH --names FILE [--names FILE] [--variant without|with|shuffled]... [--pretrained]

`shuffled` gives each entity another's row and attributes, so the table looks the same and says nothing.
"""

import time
from dataclasses import replace
from typing import Annotated

import numpy as np
import polars as pl
import typer

import pathe
from pathe.evaluation.ranking import rank, with_facts
from pathe.graph.entities import EntityTable
from pathe.graph.graph import directed
from pathe.graph.source import Source
from pathe.models.protocol import Model


def shuffled(table: EntityTable) -> EntityTable:
    ids = table.rows["id"]
    others = pl.col("id").replace_strict(ids, ids.shuffle(0))
    return replace(table, rows=table.rows.with_columns(others), attributes=table.attributes.with_columns(others))


def figures(model: Model, source: Source, split: str, most_triples: int | None) -> str:
    data = source.dataset()
    graph, triples = data.context, np.random.default_rng(0).permutation(data.splits[split])[:most_triples]
    edges = directed(triples, graph.num_relations)
    reciprocal = 1 / rank(model.scorer(graph), edges, with_facts(graph, data.valid, data.test))["all"]
    factless = edges[:, ::2].max(axis=1) >= data.train.num_entities
    text = f"{split} MRR {reciprocal.mean():.4f} on {len(edges):,} queries"
    return text + (f", {reciprocal[factless].mean():.4f} on {factless.sum()} with no fact" if factless.any() else "")


def main(
    graph: str,
    names: Annotated[list[str], typer.Option()],
    variant: Annotated[list[str] | None, typer.Option(help="without, with or shuffled")] = None,
    pretrained: Annotated[bool, typer.Option(help="Rank with no training.")] = False,
    split: str = "valid",
    minutes: float | None = None,
    encoder: str | None = None,
    most_triples: int | None = None,
    seed: int = 0,
    settings: Annotated[list[str] | None, typer.Option("--set")] = None,
):
    named = pathe.load_graph(graph, names=names)
    tables = {"without": None, "with": named.given.table, "shuffled": shuffled(named.given.table)}
    for name in variant or ["without", "with"]:
        source = replace(named, given=replace(named.given, table=tables[name]))
        config = dict(pair.split("=", 1) for pair in settings or [])
        began = time.monotonic(), time.process_time()
        if pretrained:
            model = pathe.load_model("pretrained").model
            model.config = replace(model.config, encoder=encoder)
        else:
            config |= {"model.encoder": encoder} if encoder and tables[name] else {}
            model = pathe.train(source, max_minutes=minutes, seed=seed, config=config, progress=False).model
        spent = f"{time.monotonic() - began[0]:.0f} s, {time.process_time() - began[1]:.0f} CPU s"
        training = "" if pretrained else f"; trained in {spent}; kept {', '.join(model.config.kinds) or 'no kind'}"
        print(f"{graph}, {name}: {figures(model, source, split, most_triples)}{training}", flush=True)


if __name__ == "__main__":
    typer.run(main)
