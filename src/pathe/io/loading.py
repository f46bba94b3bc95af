"""One way in for every form of a graph."""

import dataclasses
import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pathe.errors import PatheError, option
from pathe.graph.dataset import Dataset
from pathe.graph.entities import EntityTable
from pathe.graph.graph import Graph
from pathe.graph.numbering import TRIPLE, labelled
from pathe.graph.relabel import nearest
from pathe.graph.source import Source, from_tables
from pathe.io.benchmarks import NAMES, benchmark_folders, benchmark_name
from pathe.io.columns import Columns
from pathe.io.description import described_entities, described_facts, read_description
from pathe.io.facts import ENDS, Facts, read_facts, settle_types
from pathe.io.files import describe, is_path
from pathe.io.folders import DESCRIPTION, SPLITS, check_all_used, has_training_file, split_files
from pathe.io.names import as_list, merged, read_names
from pathe.io.storage import read_entity_table

__all__ = ["Source", "input_files", "load_graph", "with_names"]

log = logging.getLogger(__name__)


def load_graph(graph: Any, columns: Columns = None, names: Any = (), *, beside: Sequence[Any] = ()) -> Source:
    """Load a benchmark by name, a description, a folder of splits, a file, a frame, or a PyKEEN factory or dataset.

    columns: the head, relation and tail columns, by header name or by number from 1, where they are not recognised.
    names: one entity table or a list of them, each a file, a frame or the name of a benchmark that has text.
    beside: other inputs of the same command, such as triples to test. In the graph's folder, they are not unused.
    """
    others = [Path(other).expanduser().resolve() for other in (*as_list(names), *beside) if is_path(other)]
    source = _load(graph, columns, others)
    if not as_list(names):
        return source
    return _with_table(source, _named(source.given, _entities(source), names))


def with_names(graph: Graph, names: Any) -> Graph:
    """The graph with more entity tables, and with its indexes. It is the same object if they add nothing."""
    return _replace_table(graph, _named(graph, graph.entities, names)) if as_list(names) else graph


def input_files(graph: Any) -> list[Path]:
    """The files that a loaded Source or Graph was read from, with those of its entity table."""
    if isinstance(graph, Source):
        return [*graph.files, *input_files(graph.given), *input_files(graph.inference)]
    return list(graph.table.files) if isinstance(graph, Graph) and graph.table else []


def _entities(source: Source) -> pl.Series:
    """With those of the inference graph."""
    own = source.given.entities
    return pl.concat([own, source.inference.given.entities]).unique().sort() if source.inference else own


def _named(graph: Graph, entities: pl.Series, names: Any) -> EntityTable:
    parts = [read_names(table, entities, graph.relations) for table in as_list(names)]
    where = ", ".join(map(describe, as_list(names)))
    table = merged(where, parts, graph, entities)
    if missing := len(entities) - entities.is_in(table.rows["id"].implode()).sum():
        log.info(f"{where}: {missing:,} of {len(entities):,} entities are not listed, and are shown by their label")
    return graph.table if graph.table and graph.table.equals(table) else table


def _replace_table(graph: Graph, table: EntityTable) -> Graph:
    if table is graph.table:
        return graph
    copy = dataclasses.replace(graph, table=table)
    vars(copy).update(vars(graph) | vars(copy))  # the indexes, which follow from the triples alone
    return copy


def _with_table(source: Source, table: EntityTable) -> Source:
    if table is source.given.table:
        return source
    inference = source.inference and _with_table(source.inference, table)
    return dataclasses.replace(source, given=_replace_table(source.given, table), inference=inference)


def _with_parts(source: Source, parts: Sequence[EntityTable]) -> Source:
    """With what the graph's own files say of its entities."""
    if source.inference and source.inference.given.table:
        parts = [*parts, source.inference.given.table]
    return _with_table(source, merged(source.name, parts, source.given, _entities(source))) if parts else source


def _load(graph: Any, columns: Columns, others: Sequence[Path]) -> Source:
    """others: the files of other inputs, which a folder may hold too."""
    if isinstance(graph, Source):
        return graph
    if isinstance(graph, Dataset):
        splits = {name: labelled(graph.context, triples) for name, triples in graph.splits.items()}
        second = load_graph(graph.inference) if graph.inference else None
        return from_tables("the dataset", splits, is_split=True, inference=second, table=graph.train.table)
    if isinstance(graph, Graph):
        if graph.entities.is_sorted() and list(graph.relations) == sorted(graph.relations):
            return Source(name="the graph", given=graph, held_out={}, is_split=False)
        return from_tables("the graph", {"train": labelled(graph, graph.triples)}, is_split=False, table=graph.table)
    if any(kind.__module__.startswith("pykeen.datasets") for kind in type(graph).__mro__):
        return _from_pykeen(graph)
    if not is_path(graph):
        return _assemble(describe(graph), [("train", read_facts(graph, columns))], is_split=False)
    text = os.fspath(graph)
    path, name = Path(os.path.expanduser(text)), benchmark_name(text)
    if path.suffix.lower() in (".yaml", ".yml") or (text and os.path.isfile(path / DESCRIPTION)):
        return _load_description(path, columns, others)
    # A model saved under its benchmark's name does not hide the benchmark.
    if name and not (path.is_file() or has_training_file(path)):
        folder, inference = benchmark_folders(name)
        return _load_folder(folder, None, None, inference, name)
    if text and os.path.isdir(path):
        return _load_folder(path, columns, others, path / "inference" if (path / "inference").is_dir() else None)
    if not os.path.exists(path) and not path.suffix and text != "-":
        close = nearest(path.name, NAMES) if text else []
        hint = f"nearest: {', '.join(close)}" if close else f"the benchmarks are {', '.join(NAMES)}"
        raise PatheError(f"{text!r} is no file, folder or benchmark; {hint}")
    return _assemble(text, [("train", read_facts(graph, columns))], is_split=False, files=[path])


def _load_folder(
    folder: Path, columns: Columns, others: Sequence[Path] | None, inference: Path | None = None, name: str = ""
) -> Source:
    """others: None for a benchmark, whose further files are known to hold none of its facts."""
    files = split_files(folder)
    parts = [("train", read_facts(files["train"], columns))]
    known = pl.concat(parts[0][1].triples.select(TRIPLE).get_columns())
    parts += [(split, _own_blanks(read_facts(path, columns, known), split)) for split, path in list(files.items())[1:]]
    stored = read_entity_table(folder)
    if others is not None:
        used = [*others, *(stored.files if stored else ()), *(path.resolve() for path in files.values())]
        check_all_used(folder, used, [facts.triples for _, facts in parts])
    second = _load_folder(inference, columns, others) if inference else None
    source = _assemble(name or str(folder), parts, is_split=True, inference=second, files=list(files.values()))
    return _with_table(source, stored) if stored else source


def _own_blanks(facts: Facts, name: str) -> Facts:
    """A blank node belongs to its file, so that of a graph's second file gets the file's name."""
    if not facts.is_rdf:
        return facts
    own = pl.col("^(head|tail|id)$").str.replace("^_:", "_:" + re.sub(r"\W", "_", name) + ".")
    tables = (
        EntityTable(rows=table.rows.with_columns(own), attributes=table.attributes.with_columns(own))
        for table in facts.entities
    )
    return Facts(facts.triples.with_columns(own), (*tables,))


def _load_description(given: Path, columns: Columns, others: Sequence[Path]) -> Source:
    path = given / DESCRIPTION if given.is_dir() else given
    if columns:
        raise PatheError(f"{path} says what its columns are; leave out {option('columns')}")
    entries = read_description(path)
    parts: list[tuple[str, Facts]] = []
    ends: dict[tuple[Path, int], str] = {}
    facts = [entry for entry in entries if entry.section == "facts"]
    for entry in facts:
        with entry.named():
            found = described_facts(entry, ends)
        own = os.path.relpath(entry.file, path.parent)
        parts.append((entry.options.get("split", "train"), _own_blanks(found, own) if parts else found))
    files = [path, *(entry.file for entry in entries)]
    if given.is_dir():
        check_all_used(given, [*others, *(file.resolve() for file in files)], [found.triples for _, found in parts])
    _note_islands([entry.where for entry in facts], [found.triples for _, found in parts])
    source = _assemble(str(path), parts, is_split=any("split" in entry.options for entry in facts), files=files)
    described = []
    for entry in entries:
        if entry.section != "facts":
            with entry.named():
                described.append(described_entities(entry, ends, source.given.entities, source.given.relations))
    return _with_parts(source, described)


def _note_islands(entries: Sequence[str], tables: Sequence[pl.DataFrame]) -> None:
    """Tables that share no entity usually spell one type in two ways, or lack it on one side."""
    if len(tables) > 1:
        labels = [pl.concat([table[end] for end in ENDS]).unique().sort() for table in tables]
        every = pl.concat(labels)
        shared = every.filter(every.is_duplicated()).implode()
        for where, own in zip(entries, labels, strict=True):
            if len(own) and not own.is_in(shared).any():
                log.warning(
                    f"{where}: none of its entities, such as {own[0]!r}, is in another entry; check each `type`"
                )


def _assemble(
    name: str,
    parts: Sequence[tuple[str, Facts]],
    *,
    is_split: bool,
    inference: Source | None = None,
    files: Sequence[Path] = (),
) -> Source:
    """parts: facts, and the split that they belong to."""
    settled = settle_types(name, [facts for _, facts in parts])
    timed = [facts.triples["time"] for facts in settled if "time" in facts.triples]
    if len({times.dtype.is_numeric() for times in timed}) > 1:
        raise PatheError(f"{name}: some files have dates for `time` and others numbers; give all the same kind")
    tables = {}
    for split in SPLITS:
        own = [facts.triples for (part, _), facts in zip(parts, settled, strict=True) if part == split]
        if any(map(len, own)):
            tables[split] = pl.concat(own, how="diagonal_relaxed")
    if "train" not in tables:
        raise PatheError(f"{name}: no triples{' in train' if is_split else ''}")
    source = from_tables(name, tables, is_split=is_split, inference=inference, files=[file.resolve() for file in files])
    heads, relations, tails = (np.count_nonzero(np.bincount(column)) for column in source.given.triples.T)
    if 2 * min(heads, tails) < min(relations, max(heads, tails)):
        log.warning(
            f"{name}: {heads:,} different heads, {relations:,} relations and {tails:,} tails; "
            f"if the relation is in another column, name the columns with {option('columns')}"
        )
    return _with_parts(source, [table for facts in settled for table in facts.entities])


def _from_pykeen(dataset: Any) -> Source:
    name = type(dataset).__name__

    def splits(*attributes: str) -> list[tuple[str, Facts]]:
        sources = zip(SPLITS, (getattr(dataset, attribute) for attribute in attributes), strict=False)
        return [(split, read_facts(source)) for split, source in sources if source is not None]

    if hasattr(dataset, "inductive_inference"):
        second = splits("inductive_inference", "inductive_validation", "inductive_testing")
        inference = _assemble(f"{name} (inference)", second, is_split=True)
        return _assemble(name, splits("transductive_training"), is_split=True, inference=inference)
    if getattr(dataset, "training_path", None) and not getattr(dataset, "load_triples_kwargs", None):
        # Its factories lack the held-out triples that name an entity unseen in training; its files have them.
        dataset.training  # noqa: B018 - fetches the files
        return _assemble(name, splits("training_path", "validation_path", "testing_path"), is_split=True)
    if benchmark := benchmark_name(name):
        log.warning("PyKEEN's %s lacks the triples of entities unseen in training; %r has them", name, benchmark)
    return _assemble(name, splits("training", "validation", "testing"), is_split=True)
