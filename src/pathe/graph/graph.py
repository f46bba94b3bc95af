"""The context graph: the facts that a model may look at.

A triple is (head, relation, tail). Each triple is also two directed edges (source, type, target): type r from its head
to its tail, and type r + R back. A query is (anchor, type), and its answers are the targets of such edges. The edges of
one source and type form a bundle.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from pathe.graph.entities import EntityTable
from pathe.kernels.grouping import grouped

Derived = TypeVar("Derived")


def directed(triples: np.ndarray, num_relations: int) -> np.ndarray:
    """[n, 3] triples as [2n, 3] edges (source, type, target): first as they are, then reversed."""
    return np.concatenate([triples, triples[:, ::-1] + np.array([0, num_relations, 0], triples.dtype)])


def inverse(types: np.ndarray, num_relations: int) -> np.ndarray:
    """The edge types that lead back."""
    return (types + num_relations) % (2 * num_relations)


def spans(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every (i, position) with starts[i] ≤ position < stops[i], as two arrays."""
    sizes = stops - starts
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (stops - np.cumsum(sizes))[owners]


@dataclass(frozen=True, eq=False)
class Graph:
    """Labelled triples, with indexes that are built on first use. An entity or a relation may have no triple."""

    entities: pl.Series
    """The label of each entity id."""
    relations: tuple[str, ...]
    """The label of each relation id."""
    triples: np.ndarray
    """int32 [T, 3]: distinct (head, relation, tail) ids, sorted."""
    table: EntityTable | None = None
    """Names, types, descriptions and attributes, if any were given."""
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def num_entities(self) -> int:
        return len(self.entities)

    @property
    def num_relations(self) -> int:
        return len(self.relations)

    def derived(self, key: Hashable, build: Callable[[], Derived]) -> Derived:
        """What `build` gives, computed once for this graph. It is for what follows from the graph alone."""
        if key not in self._derived:
            self._derived[key] = build()
        return self._derived[key]

    def _keys(self, sources: np.ndarray, types: np.ndarray, targets: np.ndarray | int) -> np.ndarray:
        return (sources.astype(np.int64) * (2 * self.num_relations) + types) * self.num_entities + targets

    @cached_property
    def _edge_keys(self) -> np.ndarray:
        return np.sort(self._keys(*directed(self.triples, self.num_relations).T))

    @cached_property
    def targets(self) -> np.ndarray:
        """int32 [2T]: the target of each edge, with edges sorted by source, type and target."""
        return (self._edge_keys % self.num_entities).astype(np.int32)

    @property
    def counts(self) -> csr_array:
        """The relational context, int32 [entities, 2R]: the size of each bundle, in the order of `targets`."""
        return self.derived("counts", self._count)

    def _count(self) -> csr_array:
        bundles = self._edge_keys // self.num_entities
        firsts = np.flatnonzero(np.diff(bundles, prepend=-1))
        sources, types = np.divmod(bundles[firsts], 2 * self.num_relations)
        arrays = np.diff(firsts, append=len(bundles)), types, np.searchsorted(sources, np.arange(self.num_entities + 1))
        return csr_array(tuple(a.astype(np.int32) for a in arrays), shape=(self.num_entities, 2 * self.num_relations))

    @cached_property
    def bundle_starts(self) -> np.ndarray:
        """int32 [bundles + 1]: where each stored entry of `counts` begins in `targets`."""
        return np.concatenate([[0], np.cumsum(self.counts.data)]).astype(np.int32)

    @cached_property
    def degrees(self) -> np.ndarray:
        """int32 [entities]: triples at each entity; a loop counts twice."""
        return np.diff(self.bundle_starts[self.counts.indptr])

    def answers(self, anchors: np.ndarray, types: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every (query number, answer) that the graph states for the queries (anchors[i], types[i])."""
        first = self._keys(anchors, types, 0)
        queries, edges = spans(*np.searchsorted(self._edge_keys, [first, first + self.num_entities]))
        return queries, self.targets[edges]

    def answers_among(self, anchors: np.ndarray, types: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every (query number, place in the sorted ids `among`) of a stated answer, without reading a hub's bundle."""
        first = self._keys(anchors, types, 0)
        starts, stops = np.searchsorted(self._edge_keys, [first, first + self.num_entities])
        large = stops - starts > len(among)
        queries, edges = spans(starts, np.where(large, starts, stops))
        listed = np.isin(self.targets[edges], among)
        found = [(queries[listed], np.searchsorted(among, self.targets[edges[listed]]))]
        for query in np.flatnonzero(large):
            bundle = self.targets[starts[query] : stops[query]]
            places = np.flatnonzero(bundle.take(np.searchsorted(bundle, among.astype(np.int32)), mode="clip") == among)
            found.append((np.full_like(places, query), places))
        queries, places = np.concatenate(found, axis=1)
        return queries, places

    @cached_property
    def _by_smaller_end(self) -> tuple[np.ndarray, np.ndarray]:
        """The triples, grouped by their end of lower degree. A group has at most √(2T) distinct other ends."""
        heads, tails = self.triples[:, 0], self.triples[:, 2]
        smaller = np.where(self.degrees[heads] <= self.degrees[tails], heads, tails)
        starts, order = grouped(smaller, self.num_entities)
        return starts, self.triples[order]

    def induced(self, entities: np.ndarray) -> "Graph":
        """The triples between some sorted entities, which are numbered anew. A hub's other edges are never read."""
        starts, triples = self._by_smaller_end
        triples = triples.take(spans(starts[entities], starts[entities + 1])[1], axis=0)
        triples = triples[np.isin(triples[:, ::2], entities).all(axis=1)]
        triples[:, ::2] = np.searchsorted(entities, triples[:, ::2])
        keys = self._keys(*triples.T)
        return Graph(self.entities.gather(entities), self.relations, triples[np.argsort(keys)])

    def contains(self, edges: np.ndarray) -> np.ndarray:
        """bool [n]: whether each of the [n, 3] triples or directed edges is in the graph."""
        keys = self._keys(*edges.T)
        return np.searchsorted(self._edge_keys, keys, "right") > np.searchsorted(self._edge_keys, keys)

    def links(self, sources: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every (i, type) for which the graph has the edge (sources[i], type, targets[i])."""
        pairs, bundles = spans(self.counts.indptr[sources], self.counts.indptr[sources + 1])
        types = self.counts.indices[bundles]
        found = self.contains(np.stack([sources[pairs], types, targets[pairs]], axis=1))
        return pairs[found], types[found]
