"""How strongly an anchor calls for one more answer, as far as the graph's counts tell.

An entity *holds* an edge type if it has such an edge. An anchor's *peers* by type r are the other holders of r: if no
peer holds the asked type q, the query is of the wrong type. No feature names a relation, an entity or a graph.

Shapes: Q queries, Y edge types.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pathe.graph.graph import Graph, inverse, spans
from pathe.graph.hiding import Hiding

DEMAND = (
    "answers",
    "unanswered",
    "degree",
    "isolated",
    "holders",
    "held_share",
    "answer_holders",
    "fan_out",
    "several",
    "one_more",
    "peers",
    "holding_peers",
    "best_fit",
    "worst_fit",
    "mean_fit",
    "peer_answers",
)
"""The columns that `Demand` gives."""
_MOST_CACHED = 1 << 23
"""Numbers kept for the types that were asked, so that memory does not grow with the square of the relations."""


class _Asked(NamedTuple):
    """What the holders of one edge type q have in common."""

    sizes: np.ndarray
    """[holders] their answers to q, sorted."""
    holders: np.ndarray
    """[Y]: how many of them hold each type."""
    answers: np.ndarray
    """[Y]: the answers to q that those have in all."""


class Demand:
    """Features of queries on one graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self._by_type = graph, graph.counts.tocsc()
        self._holders = np.diff(self._by_type.indptr)
        self._edges = np.tile(np.bincount(graph.triples[:, 1], minlength=graph.num_relations), 2)
        self._asked: dict[int, _Asked] = {}

    @staticmethod
    def of(graph: Graph) -> "Demand":
        return graph.derived("demand", lambda: Demand(graph))

    def open(self, queries: np.ndarray) -> np.ndarray:
        """[Q, features] of the [Q, 2] queries (anchor, type)."""
        nothing = csr_array((len(queries), len(self._holders)), dtype=np.int32)
        return self._features(queries[:, 0], queries[:, 1], queries[:, 0], nothing)

    def without(self, edges: np.ndarray, hiding: Hiding) -> np.ndarray:
        """[Q, features] of the queries of [Q, 3] edges: exactly those of `open` on the graph less what is hidden."""
        owners, types = hiding.edges(self.graph, edges)
        lost = csr_array((np.ones(len(owners), np.int32), (owners, types)), shape=(len(edges), len(self._holders)))
        return self._features(edges[:, 0], edges[:, 1], edges[:, 2], lost)

    def _features(self, anchors: np.ndarray, types: np.ndarray, others: np.ndarray, lost: csr_array) -> np.ndarray:
        """lost: [Q, Y], the hidden edges from each anchor to its entity of `others`, which loses their reverses."""
        graph, count = self.graph, len(anchors)
        queries, back = np.arange(count), inverse(types, graph.num_relations)

        def at_other(rows: np.ndarray, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """The other end's edges of some types, before and after hiding. A loop has no other end."""
            apart = (anchors != others)[rows]
            before = _at(graph.counts, others[rows], held)
            return apart * before, apart * (before - _at(lost, rows, inverse(held, graph.num_relations)))

        # Every total below is over the entities but the anchor, with the other end as it is after hiding.
        own, (before, after) = _at(graph.counts, anchors, types), at_other(queries, types)
        answers = own - _at(lost, queries, types)
        kept = (graph.counts[anchors] - lost).tocoo()
        by_another = (kept.col != types[kept.row]) & (kept.data > 0)
        rows, held = kept.row[by_another], kept.col[by_another]
        levels = np.column_stack([np.ones(count), np.full(count, 2), np.maximum(answers, 1), answers + 1])
        reaching, holding, theirs = self._totals(types, levels, rows, held)

        reaching += (after[:, None] >= levels) * 1.0 - (before[:, None] >= levels) - (own[:, None] >= levels)
        holders, several, as_many, more = reaching.T
        edges = self._edges[types] - own - before + after
        had, has = (size > 0 for size in at_other(queries, back))
        answer_holders = self._holders[back] - (_at(graph.counts, anchors, back) > 0) - had + has
        held_share = (holders + 0.5) / graph.num_entities

        had, has = (size > 0 for size in at_other(rows, held))
        peers = self._holders[held] - 1 - had + has
        holding += (has & (after > 0)[rows]) * 1.0 - (had & (before > 0)[rows]) - (own > 0)[rows]
        theirs += has * after[rows] - had * before[rows] - own[rows]
        fit = np.log((holding + held_share[rows] / 2) / (peers + 0.5))
        kinds = np.bincount(rows, minlength=count)

        def greatest(values: np.ndarray, default: np.ndarray | float) -> np.ndarray:
            found = np.full(count, -np.inf)
            np.maximum.at(found, rows, values)
            return np.where(kinds > 0, found, default)

        def mean(values: np.ndarray, default: np.ndarray) -> np.ndarray:
            return np.where(kinds > 0, np.bincount(rows, values, count) / np.maximum(kinds, 1), default)

        degree = np.bincount(kept.row, kept.data, count)
        fan_out, anyone = (edges + 1) / (holders + 1), np.log(held_share)
        columns = {
            "answers": np.log1p(answers),
            "unanswered": answers == 0,
            "degree": np.log1p(degree),
            "isolated": kinds == 0,
            "holders": np.log1p(holders),
            "held_share": anyone,
            "answer_holders": np.log1p(answer_holders),
            "fan_out": np.log(fan_out),
            "several": np.log((several + 0.5) / (holders + 1)),
            "one_more": np.log((more + 0.5) / (as_many + 1)),
            "peers": greatest(np.log1p(peers), 0),
            "holding_peers": greatest(np.log1p(holding), 0),
            "best_fit": greatest(fit, anyone),
            "worst_fit": -greatest(-fit, -anyone),
            "mean_fit": mean(fit, anyone),
            "peer_answers": mean(np.log((theirs + fan_out[rows]) / (holding + 1)), np.log(fan_out)),
        }
        return np.column_stack([columns[name] for name in DEMAND])

    def _totals(
        self, types: np.ndarray, levels: np.ndarray, rows: np.ndarray, held: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Over the whole graph, for each query's type q:

        the entities with at least each of its `levels` of answers to q; and for each (query, type) of `rows` and
        `held`, the holders of that type that hold q too, and their answers to q.
        """
        reaching, holding, theirs = np.zeros(levels.shape), np.zeros(len(rows)), np.zeros(len(rows))
        row_types = types[rows]
        for type in np.unique(types).tolist():
            asked, these, entries = self._about(type), types == type, row_types == type
            reaching[these] = len(asked.sizes) - np.searchsorted(asked.sizes, levels[these].astype(np.int32))
            holding[entries], theirs[entries] = asked.holders[held[entries]], asked.answers[held[entries]]
        return reaching, holding, theirs

    def _about(self, type: int) -> _Asked:
        if (asked := self._asked.get(type)) is None:
            counts, width = self.graph.counts, len(self._holders)
            column = slice(*self._by_type.indptr[type : type + 2])
            holders, sizes = self._by_type.indices[column], self._by_type.data[column]
            owners, bundles = spans(counts.indptr[holders], counts.indptr[holders + 1])
            held = counts.indices[bundles]
            asked = _Asked(np.sort(sizes), np.bincount(held, minlength=width), np.bincount(held, sizes[owners], width))
            if 2 * width * len(self._asked) < _MOST_CACHED:
                self._asked[type] = asked
        return asked


def _at(table: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """table[rows[i], columns[i]] for each i. For no places at all, scipy would give a sparse array."""
    return table[rows, columns].astype(np.int64) if len(rows) and table.nnz else np.zeros(len(rows), np.int64)
