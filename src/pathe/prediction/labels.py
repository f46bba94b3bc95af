"""From what the user asks, by label or by name, to ids."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl

from pathe.errors import PatheError, option
from pathe.graph.graph import Graph
from pathe.graph.numbering import TRIPLE
from pathe.graph.relabel import find, look_up
from pathe.io.columns import Columns
from pathe.io.reading import describe, read_beside, read_table
from pathe.prediction.names import ANY_TYPE, Names

log = logging.getLogger(__name__)

UNKNOWN = -1
OPEN = -2
"""The id of an empty cell."""
UNSERVED = -3
"""The id of a relation that the user's graph has, and the model cannot serve."""

Column = Literal["entity", "relation"]


@dataclass(frozen=True, eq=False)
class Table:
    """A table of labels that has been read."""

    frame: pl.DataFrame
    where: str
    """What messages call it."""


def read_triples(source: Any, graph: Graph, columns: Columns = None, *, queries: bool = False) -> Table | None:
    if source is None or isinstance(source, Table):
        return source
    return Table(read_beside(source, graph, columns, queries=queries, keep_denied=True), describe(source))


def read_labels(source: Any, column: Column) -> Table | None:
    if source is None or isinstance(source, Table):
        return source
    return Table(read_table(source, (column,)), describe(source))


def refuse_files(**arguments: Any) -> None:
    for keyword, value in arguments.items():
        if isinstance(value, str | os.PathLike):
            loaded = (
                f"pathe.load_{keyword}({os.fspath(value)!r})" if keyword in ("model", "graph") else "a frame or a list"
            )
            raise PatheError(f"a Predictor opens no file; give {option(keyword)} as {loaded}, or use the verb")


@dataclass(frozen=True, eq=False)
class Labels:
    names: Names
    unserved: tuple[str, ...]
    """The relations of the user's graph that were left out."""

    @property
    def graph(self) -> Graph:
        return self.names.graph

    def query(self, head: Any, relation: Any, tail: Any, skip_unknown: bool) -> np.ndarray:
        """[1, 3] ids with OPEN for None, or [0, 3] if it is skipped."""
        entities, relations = self.graph.entities, self.graph.relations
        # A command line may hold bytes that are no text.
        given = [
            None if label is None else str(label).encode(errors="replace").decode() for label in (head, relation, tail)
        ]
        # Exact labels are found with no frame, whose every step takes as long as a small query.
        ends = [OPEN if label is None else _place(entities, label) for label in given[::2]]
        if None not in ends and (given[1] is None or given[1] in relations):
            ids = np.array([[ends[0], OPEN if given[1] is None else relations.index(given[1]), ends[1]]], np.int32)
            self._warn_of_misfits(ids, "queries")
            return ids
        row = pl.DataFrame([{field: label or "" for field, label in zip(TRIPLE, given, strict=True)}])
        return self.triples(Table(read_table(row, (), optional=TRIPLE), ""), "queries", skip_unknown)[0]

    def triples(self, table: Table, noun: str, skip_unknown: bool) -> tuple[np.ndarray, np.ndarray]:
        """The [n, 3] ids of the rows of a table of head, relation and tail that are not skipped, and their numbers."""
        frame, where = table.frame.select(TRIPLE), table.where
        if frame.is_empty():
            raise PatheError(f"{where}: no {noun}; expected rows of head, relation and tail")
        relations = self._relations(frame["relation"], where, skip_unknown)
        if (relations == UNSERVED).all() and not skip_unknown:
            raise self._unserved_error(frame["relation"][0])
        ends = pl.concat([frame["head"], frame["tail"]])
        heads, tails = self._entities(ends, self._edge_types(relations).ravel(), where, skip_unknown).reshape(2, -1)
        ids = np.column_stack([heads, relations, tails])
        for mark, reason in (UNKNOWN, "an unknown label"), (UNSERVED, "a relation that the model does not serve"):
            _count_aloud(ids == mark, frame, f"{noun} with {reason}")
        kept = np.flatnonzero(~np.isin(ids, (UNKNOWN, UNSERVED)).any(axis=1))
        self._warn_of_misfits(ids[kept], noun)
        return ids[kept], kept

    def relations(self, labels: Sequence[str]) -> np.ndarray:
        """int32 [n]: every one must be served."""
        ids = self._relations(pl.Series(labels, dtype=pl.String), "", skip_unknown=False)
        if (ids == UNSERVED).any():
            raise self._unserved_error(labels[int(np.argmax(ids == UNSERVED))])
        return ids

    def candidates(
        self, table: Table | None, entity_type: str | None, skip_unknown: bool, edge_type: int = ANY_TYPE
    ) -> np.ndarray | None:
        """The sorted ids that are both listed and of the type; None if neither is given.

        edge_type: of the edges that are to start from the entities, which tells those of one name apart.
        """
        ids = None
        if table is not None:
            labels = table.frame.to_series()
            if labels.name == "relation":
                listed = self._relations(labels, table.where, skip_unknown)
            else:
                listed = self._entities(labels, np.full(len(labels), edge_type), table.where, skip_unknown)
            _count_aloud(listed[:, None] < 0, table.frame, "candidates with an unknown label")
            ids = np.unique(listed[listed >= 0])
        if entity_type is not None:
            typed = self.names.of_type(entity_type)
            ids = typed if ids is None else np.intersect1d(ids, typed)
        if ids is not None and not len(ids):
            raise PatheError("no candidate is left to rank; check the candidates against the graph and their type")
        return ids

    def _edge_types(self, relations: np.ndarray) -> np.ndarray:
        """[2, n]: the type of each triple's edge that starts at its head, and at its tail."""
        return np.where(relations < 0, ANY_TYPE, [relations, relations + self.graph.num_relations])

    def _entities(self, labels: pl.Series, edge_types: np.ndarray, where: str, skip_unknown: bool) -> np.ndarray:
        ids = _find(labels, self.graph.entities)
        if self.graph.table is not None and (unknown := ids == UNKNOWN).any():
            ids[unknown] = self.names.find(labels.filter(unknown), edge_types[unknown])
        if not skip_unknown and (unknown := ids == UNKNOWN).any():
            known = pl.concat([self.graph.entities, self.names.entities]).unique(maintain_order=True)
            look_up(labels.filter(unknown), known, "entity", where)
        return ids

    def _relations(self, labels: pl.Series, where: str, skip_unknown: bool) -> np.ndarray:
        ids = _find(labels, pl.Series(self.graph.relations))
        if (unknown := ids == UNKNOWN).any():
            ids[unknown] = self.names.find_relations(labels.filter(unknown))
            ids[(ids == UNKNOWN) & (_find(labels, pl.Series(self.unserved, dtype=pl.String)) >= 0)] = UNSERVED
        if not skip_unknown and (unknown := ids == UNKNOWN).any():
            look_up(
                labels.filter(unknown), dict.fromkeys(self.graph.relations + self.names.relations), "relation", where
            )
        return ids

    def _unserved_error(self, relation: str) -> PatheError:
        return PatheError(
            f"this model was not trained on the relation {relation!r}, and cannot serve new ones; "
            "train it on this graph, or use the model pretrained"
        )

    def _warn_of_misfits(self, triples: np.ndarray, noun: str) -> None:
        if self.graph.table is None:
            return
        entities, edge_types = triples[:, ::2].T, self._edge_types(triples[:, 1])
        misfit = (entities >= 0) & self.names.misfits(entities.ravel(), edge_types.ravel()).reshape(2, -1)
        if count := misfit.any(axis=0).sum():
            row, end = np.argwhere(misfit.T)[0]
            share = (
                f"{count:,} of {len(triples):,} {noun} name an entity of the wrong type. " if len(triples) > 1 else ""
            )
            log.warning(share + self.names.describe_misfit(int(entities[end, row]), int(edge_types[end, row])))


def _place(labels: pl.Series, label: str) -> int | None:
    is_label = labels == label
    return is_label.arg_max() if is_label.any() else None


def _find(labels: pl.Series, known: pl.Series) -> np.ndarray:
    ids = np.full(len(labels), OPEN, np.int32)
    ids[labels.is_not_null().to_numpy()] = find(labels.drop_nulls(), known)
    return ids


def _count_aloud(skipped: np.ndarray, frame: pl.DataFrame, what: str) -> None:
    """skipped: bool, for each cell of the frame."""
    if count := skipped.any(axis=1).sum():
        row, column = np.argwhere(skipped)[0].tolist()
        log.warning(f"skipped {count:,} of {len(frame):,} {what}, such as {frame[row, column]!r}")
