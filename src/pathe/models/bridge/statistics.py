"""What a graph says of its own relations. No weight and no label is read, so a network of these serves any graph.

A query's statistics leave out the edges that are hidden from it, so a fact never vouches for itself.
Shapes: Y edge types, Q queries, P pairs of a query and an edge type.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pathe.graph.graph import Graph, inverse
from pathe.kernels.bridge.layout import Queries
from pathe.kernels.bridge.rules import Rules, best_by_step
from pathe.models.bridge.contexts import Contexts
from pathe.models.bridge.mining import Miner, Withheld

TYPE_FEATURES = 13
PAIR_SHARES = 21
_TELLING = 0.02
"""An edge type that is in no rule of a query, and meets it at a smaller share of entities, makes no pair with it."""
_PRIOR = 6
"""A type's features count so many typical owners too, so that no single fact moves them far."""
_CACHE_CELLS = 1 << 25


class QueryStatistics(NamedTuple):
    pair_row: np.ndarray  # int32 [Q, Y] each pair's place in `shares`, from 1; 0 where there is no pair
    pairs: tuple[np.ndarray, np.ndarray]  # [P] each: the query and the edge type
    shares: np.ndarray  # float32 [P, PAIR_SHARES], from 0 to 1
    rules: Rules


def _type_sums(counts: csr_array) -> np.ndarray:
    """[4, Y] over rows of counts: the edges of each type; its owners; those with just one; their summed log degrees."""
    log_degrees = np.repeat(np.log1p(counts.sum(axis=1)), np.diff(counts.indptr))
    terms = counts.data, counts.data > 0, counts.data == 1, log_degrees * (counts.data > 0)
    return np.stack([np.bincount(counts.indices, weights, counts.shape[1]) for weights in terms])


class Statistics:
    @staticmethod
    def of(graph: Graph) -> "Statistics":
        return graph.derived(Statistics, lambda: Statistics(graph))

    def __init__(self, graph: Graph) -> None:
        counts, self.graph = graph.counts, graph
        types = counts.shape[1]
        self.back = inverse(np.arange(types), graph.num_relations)
        self._sums = _type_sums(counts)
        self.sizes, self.owners = self._sums[:2].astype(np.float32)
        self.has = csr_array((np.ones(counts.nnz, np.float32), counts.indices, counts.indptr), shape=counts.shape)
        self.owned_by = self.has.T.tocsr()
        self.miner = Miner(graph, Contexts.of(graph).edges, self.sizes)
        looped = graph.triples[graph.triples[:, 0] == graph.triples[:, 2], 1]
        self._loops = np.tile(np.bincount(looped, minlength=graph.num_relations), 2)
        self._linked = max(1, int(np.count_nonzero(graph.degrees)))
        self._shared: dict[int, np.ndarray] = {}

    def type_features(self, edges: np.ndarray | None = None, hidden: np.ndarray | None = None) -> np.ndarray:
        """float32 [Y, TYPE_FEATURES]: for a type and its inverse, the fan-out and who has it; then its size.

        edges, hidden: a training batch, whose hidden edges are all left out. Otherwise a model would learn to compare
        these features with a query's own statistics, and to tell from the difference what its answer is like.
        """
        graph, sums, loops = self.graph, self._sums, self._loops
        if edges is not None and hidden is not None:
            query, edge_type = hidden.nonzero()
            ahead = np.stack([edges[query, 0], edge_type, edges[query, 2]], axis=1)
            behind = np.stack([edges[query, 2], self.back[edge_type], edges[query, 0]], axis=1)
            sources, types, targets = np.unique(np.concatenate([ahead, behind]), axis=0).T
            entities, rows = np.unique(sources, return_inverse=True)
            before = graph.counts[entities]
            after = before - csr_array((np.ones(len(rows), np.int32), (rows, types)), shape=before.shape)
            sums = sums - _type_sums(before) + _type_sums(after)
            loops = loops - np.bincount(types[sources == targets], minlength=len(loops))
        sizes, owners, single, log_degrees = sums.clip(0)
        log_degree = np.log1p(2 * len(graph.triples) / self._linked)
        # The logs are cut off where pretraining's graphs end, so that a far larger graph still looks familiar.
        one_end = [
            np.log1p((sizes + 2 * _PRIOR) / (owners + _PRIOR)).clip(max=6) / 3,
            (single + _PRIOR / 2) / (owners + _PRIOR),
            np.sqrt(owners / self._linked),
            np.log(owners + _PRIOR).clip(max=8.5) / 8,
            ((log_degrees + _PRIOR * log_degree) / (owners + _PRIOR)).clip(max=6) / 4,
        ]
        both_ends = [
            np.log(sizes + _PRIOR).clip(max=9.5) / 8,
            np.sqrt(loops / (sizes + _PRIOR)),
            np.full(len(owners), log_degree / 4),
        ]
        return np.stack([*one_end, *(values[self.back] for values in one_end), *both_ends], axis=1, dtype=np.float32)

    def _shared_ends(self, types: np.ndarray) -> np.ndarray:
        """float32 [n, Y]: how many entities have an edge of types[i], and one of each type."""
        if len(self._shared) * len(self.back) > _CACHE_CELLS:
            self._shared = {}
        shared = self._shared
        if missing := sorted(set(types.tolist()) - shared.keys()):
            shared.update(zip(missing, (self.owned_by[missing] @ self.has).toarray(), strict=True))
        return np.stack([shared[edge_type] for edge_type in types.tolist()])

    def of_queries(self, edges: np.ndarray, queries: Queries, own: csr_array | None) -> QueryStatistics:
        """edges: [Q, 2] open queries, or [Q, 3] answered ones with their `own` rows, in the ids of the whole graph."""
        asked, back, count = queries.type, self.back, len(edges)
        every = np.arange(count)
        at_anchors, at_answers = self._shared_ends(asked), self._shared_ends(back[asked])
        owners = np.tile(self.owners, (count, 1))
        if own is None:
            anchor_counts, withheld = self.graph.counts[edges[:, 0]].toarray(), None
        else:
            own_counts, withheld = own.toarray().reshape(2, count, -1), self._withheld(edges, queries)
            before, after = self.has[edges[:, ::2].T.ravel()].toarray().reshape(2, count, -1), own_counts > 0
            is_loop = edges[:, 0] == edges[:, 2]
            before[1, is_loop] = after[1, is_loop] = 0
            owners += (after - before).sum(0)
            for shared, types in (at_anchors, asked), (at_answers, back[asked]):
                shared += (after * after[:, every, types, None] - before * before[:, every, types, None]).sum(0)
            anchor_counts = own_counts[0]
        rules, overlap = self.miner.rules(asked, withheld)
        best = best_by_step(rules, anchor_counts > 0)

        ends = []
        for shared, types in (at_anchors, asked), (at_answers, back[asked]):
            ends += [shared / (owners[every, types, None] + 1), shared / (owners + 1)]
        paired = np.maximum.reduce(ends) >= _TELLING
        paired |= paired[:, back] | (overlap > 0) | (best[0] > 0) | (best[2] > 0) | (anchor_counts > 0)
        paired[every, asked] = paired[every, back[asked]] = True
        query, edge_type = paired.nonzero()
        pair_row = np.zeros(paired.shape, np.int32)
        pair_row[paired] = 1 + np.arange(len(query))

        here, opposite = query * len(back) + edge_type, query * len(back) + back[edge_type]
        overlaps = overlap / (self.sizes[asked, None] + 2), overlap / (self.sizes + 2)
        shares = [
            edge_type == asked[query],
            edge_type == back[asked[query]],
            np.minimum(anchor_counts.take(here) / 100, 1),
            *(values.take(places) for values in (*ends, *overlaps) for places in (here, opposite)),
            *(values.take(here) for values in best),
        ]
        return QueryStatistics(pair_row, (query, edge_type), np.stack(shares, dtype=np.float32).T.clip(0, 1), rules)

    def _withheld(self, edges: np.ndarray, queries: Queries) -> Withheld:
        """The two ends of each query that hides anything, and those of every other fact of a cold entity."""
        hiding = np.flatnonzero(queries.hidden.any(axis=1))
        cold = np.flatnonzero(queries.cold_types.any(axis=1))
        at_anchor = queries.cold[cold] == queries.anchor[cold]
        entity, other_end = np.where(at_anchor, edges[cold, ::2].T, edges[cold, ::-2].T)
        types = np.where(at_anchor, queries.type[cold], self.back[queries.type[cold]])
        owners, targets = self.graph.answers(entity, types)
        owners, targets = owners[targets != other_end[owners]], targets[targets != other_end[owners]]
        return Withheld(
            np.concatenate([hiding, cold[owners]]),
            np.concatenate([edges[hiding, ::2], np.stack([entity[owners], targets], axis=1)], dtype=np.int32),
            np.concatenate([queries.hidden[hiding], np.arange(len(self.back)) == types[owners, None]]),
        )
