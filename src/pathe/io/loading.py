"""One way in for every form of a graph."""

import logging
import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pathe.errors import PatheError
from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph
from pathe.graph.numbering import TRIPLE, labelled
from pathe.graph.relabel import nearest
from pathe.graph.source import Source, from_tables
from pathe.io.benchmarks import NAMES, benchmark_folders, benchmark_name
from pathe.io.columns import Columns
from pathe.io.folders import SPLITS, has_training_file, split_files
from pathe.io.reading import describe, read_table

__all__ = ["Source", "load_graph"]

log = logging.getLogger(__name__)


def load_graph(graph: Any, *, columns: Columns = None) -> Source:
    """Load a benchmark by name, a folder of splits, a file, a polars or pandas frame, or a PyKEEN factory or dataset.

    columns: the head, relation and tail columns, by header name or by number from 1, where they are not recognised.
    """
    if isinstance(graph, Source):
        return graph
    if isinstance(graph, Dataset):
        tables = {name: labelled(graph.context, triples) for name, triples in graph.splits.items()}
        return from_tables(
            "the dataset", tables, is_split=True, inference=load_graph(graph.inference) if graph.inference else None
        )
    if isinstance(graph, Graph):
        graph = labelled(graph, graph.triples)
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
