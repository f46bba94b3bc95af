"""The bridge model bound to a graph: scores for every entity, and the paths behind one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import pad

from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.kernels.bridge.layout import ABSENT, Queries
from pathe.models.bridge.contexts import Contexts
from pathe.models.bridge.network import Network, Spread, Tables
from pathe.models.bridge.paths import explain
from pathe.models.protocol import Path, Scorer

_BLOCK = 32
"""Queries scored at once: few enough that their shortlists' states stay in cache."""

Net = TypeVar("Net", bound=Spread)


class Bound(Scorer, Generic[Net]):
    """A network with the tables of one graph."""

    @torch.no_grad()
    def __init__(self, network: Net, graph: Graph) -> None:
        self.network, self.graph, self.contexts = network, graph, Contexts.of(graph)
        self.tables = network.tables(self.contexts.counts)
        self._extended: list[Tables] = []

    def embeddings(self) -> Tensor:
        return self.tables.context[self.contexts.edges.row[:-1]]

    @contextmanager
    def answered(self, edges: np.ndarray, hiding: Hiding | None) -> Iterator[tuple[Tables, Queries, csr_array]]:
        """As `Contexts.answered_queries`, after the tables that hold the queries' own rows too.

        Those tables are lent, since copying a large graph's would cost more than its queries.
        """
        queries, own = self.contexts.answered_queries(self.graph, edges, hiding)
        first = len(self.tables.context)
        stop = first + own.shape[0]
        try:
            tables = self._extended.pop()
        except IndexError:
            tables = self.tables
        if tables is self.tables or len(tables.context) < stop:
            tables = Tables(*(pad(table, (0, 0, 0, own.shape[0])) for table in self.tables))
        with torch.no_grad():
            for table, rows in zip(tables, self.network.tables(own), strict=True):
                table[first:stop] = rows
        yield Tables(*(table[:stop] for table in tables)), queries, own
        self._extended.append(tables)


class BridgeScorer(Bound[Network]):
    def scores(self, queries: np.ndarray, candidates: np.ndarray | None = None) -> Tensor:
        return self._scores(self.tables, self.contexts.open_queries(queries), candidates)

    def scores_without(self, edges: np.ndarray, hiding: Hiding, candidates: np.ndarray | None = None) -> Tensor:
        with self.answered(edges, hiding) as (tables, queries, _):
            return self._scores(tables, queries, candidates)

    def paths(
        self, edges: np.ndarray, hiding: Hiding | None, top: int, relations: np.ndarray | None = None
    ) -> list[list[Path]]:
        if not len(edges):
            return []
        with self.answered(edges, hiding) as (tables, queries, _):
            return explain(self.network, self.graph, tables, queries, top, relations)

    @torch.no_grad()
    def _scores(self, tables: Tables, queries: Queries, candidates: np.ndarray | None) -> Tensor:
        entities, count = self.graph.num_entities, len(queries.anchor)
        sample = np.arange(entities) if candidates is None else candidates
        pool = self.contexts.pool(sample, np.zeros(count), closed=True)
        places = min(self.network.limits.places, len(sample))
        scores = tables.context.new_empty(count, entities)
        for start in range(0, count, _BLOCK):
            block = Queries(*(array[start : start + _BLOCK] for array in queries))
            share = pool._replace(shift=pool.shift[start : start + _BLOCK])
            found, coarse, full = self.network(tables, self.contexts.edges, block, share, places, want_coarse=True)
            # Entities off the shortlist keep the order of their coarse scores, below everything on it.
            rivals = found.entity[:, 1:] != ABSENT
            lowest = [values[:, 1:].where(rivals, torch.inf).amin(1, keepdim=True) for values in (full, coarse)]
            rest = found.coarse.add_((lowest[0] - lowest[1] - 1).where(rivals.any(1, keepdim=True), 0))
            # An empty place writes to the stranger's column, which is cut off.
            scores[start : start + _BLOCK] = rest.scatter_(1, found.entity.long() % (entities + 1), full)[:, :-1]
        return scores
