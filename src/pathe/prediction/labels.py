"""Between the user's labels and a predictor's ids: what is asked goes in, and rows come out."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from pathe.errors import PatheError
from pathe.graph.graph import Graph
from pathe.graph.numbering import TRIPLE, labelled
from pathe.graph.relabel import find, look_up
from pathe.io.reading import describe, read_table
from pathe.models.protocol import Path
from pathe.prediction.explanations import path_lines, path_triples
from pathe.prediction.names import Names

log = logging.getLogger(__name__)

OPEN = -2
"""The id of an empty cell. An unknown label has -1."""


@dataclass(frozen=True, eq=False)
class Labels:
    graph: Graph
    names: Names | None
    skip_unknown: bool

    def ids(self, labels: Sequence[str] | pl.Series, kind: str, where: str = "") -> np.ndarray:
        """int32 [n] for labels of the kind "entity" or "relation". An unknown one is an error unless it is skipped."""
        known = self.graph.entities if kind == "entity" else pl.Series(self.graph.relations)
        labels = pl.Series(labels, dtype=pl.String, strict=False)
        given = labels.drop_nulls() if self.names is None else self.names.to_labels(labels.drop_nulls(), known)
        ids = np.full(len(labels), OPEN, np.int32)
        ids[labels.is_not_null().to_numpy()] = (
            find(given, known) if self.skip_unknown else look_up(given, known, kind, where)
        )
        return ids

    def triples(self, table: pl.DataFrame, where: str, noun: str) -> tuple[np.ndarray, np.ndarray]:
        """The [n, 3] ids of the rows of a table of head, relation and tail that are not skipped, and their numbers."""
        if table.is_empty():
            raise PatheError(f"{where}: no {noun}; expected rows of head, relation and tail")
        heads, tails = self.ids(pl.concat([table["head"], table["tail"]]), "entity", where).reshape(2, -1)
        ids = np.column_stack([heads, self.ids(table["relation"], "relation", where), tails])
        kept = _known(ids, table.select(TRIPLE), noun)
        return ids[kept], kept

    def candidates(self, source: Any, entity_type: str | None, kind: str = "entity") -> np.ndarray | None:
        """The sorted ids that are both listed in `source` and of the type; None if neither is given."""
        ids = None
        if source is not None:
            table = read_table(source, (kind,))
            listed = self.ids(table[kind], kind, describe(source))
            ids = np.unique(listed[_known(listed[:, None], table, "candidates")])
        if entity_type is not None:
            if self.names is None:
                raise PatheError("choosing by type needs --names FILE, with the columns id, name and type")
            typed = self.names.of_type(entity_type)
            ids = typed if ids is None else np.intersect1d(ids, typed)
        if ids is not None and not len(ids):
            raise PatheError("no candidate is left to rank; check the candidates against the graph and their type")
        return ids

    def results(self, rows: pl.DataFrame, paths: list[list[Path]] | None) -> pl.DataFrame:
        """Rows of ids, a score, a rank and further columns, as the user gets them."""
        triples = rows.select(TRIPLE).to_numpy()
        results = labelled(self.graph, triples).hstack(rows.select("score", "rank"))
        results = results.with_columns(known=self.graph.contains(triples)).hstack(rows.drop(*TRIPLE, "score", "rank"))
        shown = self.graph if self.names is None else self.names.shown
        if self.names is not None:
            fields = ("head", "tail") if shown.relations == self.graph.relations else TRIPLE
            results = results.hstack(labelled(shown, triples).select(pl.col(fields).name.suffix("_name")))
        if paths is not None:
            results = results.with_columns(explanation=path_lines(shown, paths), paths=path_triples(self.graph, paths))
        return results


def _known(ids: np.ndarray, table: pl.DataFrame, noun: str) -> np.ndarray:
    """The numbers of the rows with no unknown label. The others are counted aloud."""
    unknown = ids == -1
    if skipped := unknown.any(axis=1).sum():
        row, column = np.argwhere(unknown)[0].tolist()
        log.warning(f"skipped {skipped:,} of {len(ids):,} {noun} with an unknown label, such as {table[row, column]!r}")
    return np.flatnonzero(~unknown.any(axis=1))
