"""Which triples of a user's graph a trained model may be evaluated on."""

import dataclasses
from typing import Any

import numpy as np
import polars as pl

from pathe.errors import PatheError, option
from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph
from pathe.graph.numbering import NO_TRIPLES, TRIPLE, labelled
from pathe.graph.relabel import find
from pathe.graph.source import Source, from_tables
from pathe.graph.splitting import SplitRule
from pathe.io.columns import Columns
from pathe.io.reading import describe, read_beside
from pathe.models.checkpoint import Trained
from pathe.models.sketch import Sketch


def split_for(trained: Trained, source: Source) -> Dataset:
    """The source's given splits, with what is missing cut by the rule of the model's training."""
    targets = np.array(trained.targets, object)[find(trained.targets, source.given.relations) >= 0]
    rule = SplitRule(seed=trained.split_seed, by=trained.split_by, keeps_twins=trained.split_keeps_twins)
    earlier = None if "valid" in source.held_out else trained.inherited.places(source.given, source.given.triples)
    return source.dataset(rule, targets.tolist(), earlier)


def split_as_trained(trained: Trained, source: Source) -> Dataset:
    """As `split_for`, but one file is refused unless that gives the very triples that the model was trained on."""
    dataset = split_for(trained, source)
    if not source.is_split and trained.sketch not in (None, Sketch.of(dataset.train)):
        raise PatheError(
            f"{source.name} has changed since training, or is another graph, so its split could hold training triples; "
            f"give the triples to rank with {option('test')}"
        )
    return dataset


def with_test_file(trained: Trained, source: Source, test: Any, columns: Columns = None) -> Dataset:
    """A dataset whose test split is a file or frame. One file is the context whole; other splits still filter."""
    table = read_beside(test, (source.inference or source).given, columns)
    if not source.is_split:
        return _with_test(describe(test), source.whole(), labelled(source.whole(), NO_TRIPLES), table)
    dataset = split_as_trained(trained, source)
    ranked = dataset.inference or dataset
    replaced = labelled(ranked.context, ranked.test).join(table, on=TRIPLE, how="anti")
    others = pl.concat([labelled(ranked.context, ranked.valid), replaced]).unique()
    tested = _with_test(describe(test), ranked.train, others, table)
    return dataclasses.replace(dataset, inference=tested) if dataset.inference else tested


def _with_test(name: str, context: Graph, others: pl.DataFrame, test: pl.DataFrame) -> Dataset:
    tables = {"train": labelled(context, context.triples), "valid": others, "test": test}
    dataset = from_tables(name, tables, is_split=True, table=context.table).dataset()
    if not len(dataset.test):
        raise PatheError(f"{name} has no triple to rank: each must be new to the graph, and of one of its relations")
    return dataset
