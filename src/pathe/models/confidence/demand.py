"""How strongly an anchor calls for one more answer, as far as the graph's counts tell.

An entity *holds* an edge type if it has such an edge. An anchor's *peers* by type r are the other holders of r: if no
peer holds the asked type q, the query is of the wrong type. No feature names a relation, an entity or a graph.

Shapes: Q queries, Y edge types, P pairs of a query and a type that its anchor holds.
"""

from typing import NamedTuple

import numpy as np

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


class _Counts:
    """A sparse table of counts. scipy's indexing would take a good part of the time of a single query."""

    def __init__(self, rows: np.ndarray, columns: np.ndarray, counts: np.ndarray, width: int) -> None:
        """The places are sorted and distinct."""
        self._width = np.int64(width)
        self._keys = np.append(rows * self._width + columns, np.iinfo(np.int64).max)
        self._counts = np.append(counts, 0)

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        keys = rows * self._width + columns
        places = self._keys.searchsorted(keys)
        return self._counts[places] * (self._keys[places] == keys)


class _Totals(NamedTuple):
    """What features are made of. Apart from the first three, they count the entities other than the query's anchor."""

    answers: np.ndarray
    """[Q]: the anchor's stated answers."""
    degree: np.ndarray
    """[Q]: its edges."""
    rows: np.ndarray
    """[P]: the query of each pair; the asked type itself makes none."""
    reaching: np.ndarray
    """[Q, 4]: entities with at least one answer, two, as many as the anchor (or one), and one more than it."""
    edges: np.ndarray
    """[Q]: their answers."""
    answer_holders: np.ndarray
    """[Q]: entities that answer some query of the type."""
    peers: np.ndarray
    """[P]"""
    holding: np.ndarray
    """[P]: the peers that hold the asked type."""
    theirs: np.ndarray
    """[P]: their answers."""


class Demand:
    """Features of queries on one graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self._by_type = graph, graph.counts.tocsc()
        bundles = graph.counts.tocoo()
        self._counts = _Counts(bundles.row, bundles.col, bundles.data, bundles.shape[1])
        self._holders = np.diff(self._by_type.indptr)
        self._edges = np.tile(np.bincount(graph.triples[:, 1], minlength=graph.num_relations), 2)
        self._asked: dict[int, _Asked] = {}

    @staticmethod
    def of(graph: Graph) -> "Demand":
        return graph.derived("demand", lambda: Demand(graph))

    def open(self, queries: np.ndarray) -> np.ndarray:
        """[Q, features] of the [Q, 2] queries (anchor, type)."""
        anchors, types = queries.T
        rows, held, _ = self._bundles(anchors)
        other = held != types[rows]
        answers, degree = self._counts.at(anchors, types), self.graph.degrees[anchors]
        return _features(self._totals(queries, answers, degree, rows[other], held[other]), self.graph.num_entities)

    def without(self, edges: np.ndarray, hiding: Hiding) -> np.ndarray:
        """[Q, features] of the queries of [Q, 3] edges: exactly those of `open` on the graph less what is hidden."""
        graph, (anchors, types, ends), queries = self.graph, edges.T, np.arange(len(edges))
        owners, hidden = hiding.edges(graph, edges)
        lost = _Counts(owners, hidden, np.ones_like(owners), len(self._holders))
        rows, held, sizes = self._bundles(anchors)
        other = (held != types[rows]) & (sizes > lost.at(rows, held))
        rows, held = rows[other], held[other]
        answers = self._counts.at(anchors, types) - lost.at(queries, types)
        degree = graph.degrees[anchors] - np.bincount(owners, minlength=len(edges))
        totals = self._totals(edges[:, :2], answers, degree, rows, held)

        def at_end(rows: np.ndarray, held: np.ndarray) -> np.ndarray:
            """[2, n]: the far end's edges of some types, before and after hiding. A loop has no far end."""
            before = self._counts.at(ends[rows], held)
            after = before - lost.at(rows, inverse(held, graph.num_relations))
            return np.stack([before, after]) * (anchors != ends)[rows]

        def change(before_and_after: np.ndarray) -> np.ndarray:
            return before_and_after[1].astype(int) - before_and_after[0]

        # The far end is one of the other entities, and loses the reverses of the hidden edges.
        its_answers, is_peer = at_end(queries, types), at_end(rows, held) > 0
        totals = totals._replace(
            reaching=totals.reaching + change(its_answers[..., None] >= _levels(answers)),
            edges=totals.edges + change(its_answers),
            answer_holders=totals.answer_holders + change(at_end(queries, inverse(types, graph.num_relations)) > 0),
            peers=totals.peers + change(is_peer),
            holding=totals.holding + change(is_peer & (its_answers[:, rows] > 0)),
            theirs=totals.theirs + change(is_peer * its_answers[:, rows]),
        )
        return _features(totals, graph.num_entities)

    def _bundles(self, entities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every (i, type, size) of a bundle of entities[i]."""
        counts = self.graph.counts
        owners, bundles = spans(counts.indptr[entities], counts.indptr[entities + 1])
        return owners, counts.indices[bundles], counts.data[bundles]

    def _totals(
        self, queries: np.ndarray, answers: np.ndarray, degree: np.ndarray, rows: np.ndarray, held: np.ndarray
    ) -> _Totals:
        """Those of the whole graph, less each anchor's own part."""
        anchors, types = queries.T
        levels, row_types = _levels(answers), types[rows]
        reaching, holding, theirs = np.zeros(levels.shape), np.zeros(len(rows)), np.zeros(len(rows))
        for type in set(types.tolist()):
            asked, these, pairs = self._about(type), types == type, row_types == type
            reaching[these] = len(asked.sizes) - asked.sizes.searchsorted(levels[these])
            holding[pairs], theirs[pairs] = asked.holders[held[pairs]], asked.answers[held[pairs]]
        own, back = self._counts.at(anchors, types), inverse(types, self.graph.num_relations)
        return _Totals(
            answers=answers,
            degree=degree,
            rows=rows,
            reaching=reaching - (own[:, None] >= levels),
            edges=self._edges[types] - own,
            answer_holders=self._holders[back] - (self._counts.at(anchors, back) > 0),
            peers=self._holders[held] - 1,
            holding=holding - (own[rows] > 0),
            theirs=theirs - own[rows],
        )

    def _about(self, type: int) -> _Asked:
        if (asked := self._asked.get(type)) is None:
            width, column = len(self._holders), slice(*self._by_type.indptr[type : type + 2])
            sizes = self._by_type.data[column].astype(np.int64)
            owners, held, _ = self._bundles(self._by_type.indices[column])
            asked = _Asked(np.sort(sizes), np.bincount(held, minlength=width), np.bincount(held, sizes[owners], width))
            if 2 * width * len(self._asked) < _MOST_CACHED:
                self._asked[type] = asked
        return asked


def _levels(answers: np.ndarray) -> np.ndarray:
    """[Q, 4]: the numbers of answers that `_Totals.reaching` counts from."""
    return np.maximum(answers[:, None] * (0, 0, 1, 1) + (1, 2, 0, 1), 1)


def _features(totals: _Totals, num_entities: int) -> np.ndarray:
    """[Q, features]. Shares are smoothed, and an anchor with no peers is taken for any entity."""
    rows, (holders, several, as_many, more) = totals.rows, totals.reaching.T
    count = len(holders)
    kinds = np.bincount(rows, minlength=count)
    isolated = kinds == 0
    held_share, fan_out = (holders + 0.5) / num_entities, (totals.edges + 1) / (holders + 1)
    anyone = np.log(held_share)
    fit = np.log((totals.holding + held_share[rows] / 2) / (totals.peers + 0.5))
    peer_answers = np.log((totals.theirs + fan_out[rows]) / (totals.holding + 1))

    def greatest(values: np.ndarray, default: np.ndarray | float) -> np.ndarray:
        found = np.where(isolated, default, -np.inf)
        np.maximum.at(found, rows, values)
        return found

    def mean(values: np.ndarray, default: np.ndarray) -> np.ndarray:
        return (np.bincount(rows, values, count) + isolated * default) / (kinds + isolated)

    columns = {
        "answers": np.log1p(totals.answers),
        "unanswered": totals.answers == 0,
        "degree": np.log1p(totals.degree),
        "isolated": isolated,
        "holders": np.log1p(holders),
        "held_share": anyone,
        "answer_holders": np.log1p(totals.answer_holders),
        "fan_out": np.log(fan_out),
        "several": np.log((several + 0.5) / (holders + 1)),
        "one_more": np.log((more + 0.5) / (as_many + 1)),
        "peers": greatest(np.log1p(totals.peers), 0),
        "holding_peers": greatest(np.log1p(totals.holding), 0),
        "best_fit": greatest(fit, anyone),
        "worst_fit": -greatest(-fit, -anyone),
        "mean_fit": mean(fit, anyone),
        "peer_answers": mean(peer_answers, np.log(fan_out)),
    }
    return np.array([columns[name] for name in DEMAND]).T
