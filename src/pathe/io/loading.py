"""One way in for every form of a graph."""

import dataclasses
import logging
import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pathe.errors import PatheError
from pathe.graph.dataset import Dataset
from pathe.graph.entities import EntityTable
from pathe.graph.graph import Graph
from pathe.graph.numbering import TRIPLE, labelled
from pathe.graph.relabel import nearest
from pathe.graph.source import Source, from_tables
from pathe.io.benchmarks import NAMES, benchmark_folders, benchmark_name
from pathe.io.columns import Columns
from pathe.io.folders import SPLITS, has_training_file, split_files
from pathe.io.names import read_names
from pathe.io.reading import describe, read_table

__all__ = ["Source", "input_files", "load_graph", "with_names"]

log = logging.getLogger(__name__)


def load_graph(graph: Any, columns: Columns = None, names: Any = ()) -> Source:
    """Load a benchmark by name, a folder of splits, a file, a polars or pandas frame, or a PyKEEN factory or dataset.

    columns: the head, relation and tail columns, by header name or by number from 1, where they are not recognised.
    names: one entity table or a list of them, each a file, a frame or the name of a benchmark that has text.
    """
    source = _load(graph, columns)
    given = with_names(source.given, names, source.inference.given if source.inference else None)
    return source if given is source.given else _with_table(source, given.table)


def with_names(graph: Graph, names: Any, inference: Graph | None = None) -> Graph:
    """The graph with more entity tables, and with its indexes. It is the same object if they add nothing."""
    table = read_names(names, graph, inference)
    return graph if table is graph.table else _shallow(graph, table)


def _shallow(graph: Graph, table: EntityTable | None) -> Graph:
    copy = dataclasses.replace(graph, table=table)
    vars(copy).update(vars(graph) | vars(copy))  # the indexes, which follow from the triples alone
    return copy


def _with_table(source: Source, table: EntityTable | None) -> Source:
    inference = source.inference and _with_table(source.inference, table)
    return dataclasses.replace(source, given=_shallow(source.given, table), inference=inference)


def input_files(graph: Any) -> list[Path]:
    """The files that a loaded Source or Graph was read from, with those of its entity table."""
    if isinstance(graph, Source):
        return [*getattr(graph, "files", ()), *input_files(graph.given), *input_files(graph.inference)]
    return list(graph.table.files) if isinstance(graph, Graph) and graph.table else []


def _load(graph: Any, columns: Columns) -> Source:
    if isinstance(graph, Source):
        return graph
    if isinstance(graph, Dataset):
        tables = {name: labelled(graph.context, triples) for name, triples in graph.splits.items()}
        second = load_graph(graph.inference) if graph.inference else None
        return from_tables("the dataset", tables, is_split=True, inference=second, table=graph.train.table)
    if isinstance(graph, Graph):
        if graph.entities.is_sorted() and list(graph.relations) == sorted(graph.relations):
            return Source(name="the graph", given=graph, held_out={}, is_split=False)
        return from_tables("the graph", {"train": labelled(graph, graph.triples)}, is_split=False, table=graph.table)
    if any(kind.__module__.startswith("pykeen.datasets") for kind in type(graph).__mro__):
        return _from_pykeen(graph)
    if isinstance(graph, str | os.PathLike):
        text = os.fspath(graph)
        path, name = Path(os.path.expanduser(text)), benchmark_name(text)
        # A model saved under its benchmark's name does not hide the benchmark.
        if name and not (path.is_file() or has_training_file(path)):
            folder, inference = benchmark_folders(name)
            return _load_folder(folder, name=name, inference=inference)
        if text and os.path.isdir(path):
            inference = path / "inference"
            return _load_folder(path, columns=columns, inference=inference if inference.is_dir() else None)
        if not os.path.exists(path) and not path.suffix:
            close = nearest(path.name, NAMES) if text else []
            hint = f"nearest: {', '.join(close)}" if close else f"the benchmarks are {', '.join(NAMES)}"
            raise PatheError(f"{text!r} is no file, folder or benchmark; {hint}")
    name = describe(graph)
    return _checked(name, {"train": read_table(graph, TRIPLE, columns=columns)}, is_split=False)


def _load_folder(folder: Path, *, name: str = "", columns: Columns = None, inference: Path | None = None) -> Source:
    files = split_files(folder)
    tables = {"train": read_table(files.pop("train"), TRIPLE, columns=columns)}
    known = pl.concat(tables["train"].get_columns())
    tables |= {split: read_table(path, TRIPLE, columns=columns, known=known) for split, path in files.items()}
    second = _load_folder(inference, columns=columns) if inference else None
    return _checked(name or str(folder), tables, is_split=True, inference=second)


def _checked(name: str, tables: dict[str, pl.DataFrame], *, is_split: bool, inference: Source | None = None) -> Source:
    if tables["train"].is_empty():
        raise PatheError(f"{name}: no triples{' in train' if is_split else ''}")
    tables = {split: table for split, table in tables.items() if len(table)}
    source = from_tables(name, tables, is_split=is_split, inference=inference)
    heads, relations, tails = (np.count_nonzero(np.bincount(column)) for column in source.given.triples.T)
    if 2 * min(heads, tails) < min(relations, max(heads, tails)):
        log.warning(
            f"{name}: {heads:,} different heads, {relations:,} relations and {tails:,} tails; "
            "if the relation is in another column, name the columns with --columns"
        )
    return source


def _from_pykeen(dataset: Any) -> Source:
    name = type(dataset).__name__

    def tables(*attributes: str) -> dict[str, pl.DataFrame]:
        factories = zip(SPLITS, (getattr(dataset, attribute) for attribute in attributes), strict=False)
        return {split: read_table(factory, TRIPLE) for split, factory in factories if factory is not None}

    if hasattr(dataset, "inductive_inference"):
        second = tables("inductive_inference", "inductive_validation", "inductive_testing")
        inference = _checked(f"{name} (inference)", second, is_split=True)
        return _checked(name, tables("transductive_training"), is_split=True, inference=inference)
    if getattr(dataset, "training_path", None) and not getattr(dataset, "load_triples_kwargs", None):
        # Its factories lack the held-out triples that name an entity unseen in training; its files have them.
        dataset.training  # noqa: B018 - fetches the files
        paths = zip(SPLITS, (dataset.training_path, dataset.validation_path, dataset.testing_path), strict=True)
        return _checked(name, {split: read_table(path, TRIPLE) for split, path in paths if path}, is_split=True)
    if benchmark := benchmark_name(name):
        log.warning("PyKEEN's %s lacks the triples of entities unseen in training; %r has them", name, benchmark)
    return _checked(name, tables("training", "validation", "testing"), is_split=True)
