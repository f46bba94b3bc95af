"""The likeliest new pairs of one relation, over the whole graph.

A share P(t | h) compares the answers to one query. Across queries it needs P(h), the chance that a missing fact of the
relation starts at h. That is the mean of h's share of the stated facts and of what the model expects from the other
direction, which serves heads with no fact yet and gives next to nothing to entities of the wrong kind. A pair's
priority is the mean of log P(h) · P(t | h) and log P(t) · P(h | t), two estimates of the same joint probability.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from pathe.graph.graph import inverse
from pathe.prediction.predictor import Predictor

SEEDS = 1024
"""The most queries that are asked to estimate P(h) or P(t)."""
FIRST_PAIRS = 30
"""The search begins with this many pairs from each direction for each pair that is wanted."""
MOST_PAIRS = 1 << 21
"""The search stops widening once it holds this many pairs from each direction."""


@dataclass(frozen=True, eq=False)
class Direction:
    """The queries (anchor, type) of one side of a relation. Pairs are places in `anchors` and in `answers`."""

    predictor: Predictor
    type: int
    anchors: np.ndarray
    answers: np.ndarray

    def counts(self) -> np.ndarray:
        """[anchors]: the answers that the graph states."""
        return self.predictor.graph.counts[:, [self.type]].toarray()[self.anchors, 0]

    def shares(self, places: np.ndarray) -> Iterator[tuple[slice, Tensor]]:
        """Batches of [places, answers] log shares among the new answers: neither stated nor the mirror of a fact."""
        graph = self.predictor.graph
        relation, count = self.type % graph.num_relations, graph.num_relations
        twins = {s if r == relation else r for r, s in self.predictor.hiding.mirrors if relation in (r, s)}
        loops = graph.derived("loops", lambda: graph.triples[graph.triples[:, 0] == graph.triples[:, 2], 1])
        for batch in self.predictor.batches(len(places)):
            anchors = self.anchors[places[batch]]
            barred = [
                graph.answers(anchors, np.full_like(anchors, twin + count * (self.type < count))) for twin in twins
            ]
            if relation not in loops:
                barred.append((np.arange(len(anchors)), anchors))
            queries = np.column_stack([anchors, np.full_like(anchors, self.type)])
            candidates = None if len(self.answers) == graph.num_entities else self.answers
            yield batch, self.predictor.shares(queries, candidates, barred).cpu()

    def spread(self, weights: np.ndarray) -> np.ndarray:
        """[answers]: Σ weight(anchor) · P(answer | anchor), from a systematic sample if the anchors are many."""
        places = np.flatnonzero(weights)
        if len(places) > SEEDS:
            marks = (np.arange(SEEDS) + 0.5) / SEEDS * weights.sum()
            weights = np.bincount(np.searchsorted(np.cumsum(weights), marks))
            places = np.flatnonzero(weights)
        total = np.zeros(len(self.answers))
        for batch, shares in self.shares(places):
            total += weights[places[batch]] / weights.sum() @ shares.exp().numpy()
        return total

    def best(self, log_weights: np.ndarray, size: int) -> tuple[np.ndarray, float]:
        """The [n ≤ size, 2] pairs of highest log weight + share, and a value that no other pair exceeds."""
        order = np.argsort(-log_weights, kind="stable")
        cells, values, floor = np.empty(0, np.int64), np.empty(0), -np.inf
        for batch, shares in self.shares(order):
            joint = shares.numpy() + log_weights[order[batch], None]
            rows, columns = np.nonzero(joint > floor)
            cells = np.append(cells, order[batch][rows] * len(self.answers) + columns)
            values = np.append(values, joint[rows, columns])
            if len(values) > size:
                kept = np.argpartition(-values, size - 1)[:size]
                cells, values, floor = cells[kept], values[kept], values[kept].min()
            # A log share is at most 0, so the lighter anchors cannot enter.
            if log_weights[order[batch][-1]] <= floor:
                break
        return np.column_stack(np.divmod(cells, len(self.answers))), floor

    def values(self, log_weights: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """log weight + share of each of the [n, 2] pairs."""
        places, rows = np.unique(pairs[:, 0], return_inverse=True)
        values = log_weights[pairs[:, 0]]
        for batch, shares in self.shares(places):
            inside = (batch.start <= rows) & (rows < batch.stop)
            values[inside] += shares.numpy()[rows[inside] - batch.start, pairs[inside, 1]]
        return values


def missing_shares(forward: Direction, backward: Direction) -> tuple[np.ndarray, np.ndarray]:
    """log P(h) and log P(t). Where none of the allowed entities has a fact, they count as equal."""
    counts = forward.counts(), backward.counts()
    heads, tails = (own / own.sum() if own.any() else np.full(len(own), 1 / len(own)) for own in counts)
    tiny = np.finfo(float).tiny
    return np.log((heads + backward.spread(tails)) / 2 + tiny), np.log((tails + forward.spread(heads)) / 2 + tiny)


def discover(
    predictor: Predictor,
    relation: int,
    top: int,
    heads: np.ndarray | None = None,
    tails: np.ndarray | None = None,
    weigh: Callable[[Direction, Direction], tuple[np.ndarray, np.ndarray]] = missing_shares,
) -> tuple[np.ndarray, np.ndarray]:
    """The [n ≤ top, 3] new triples of highest priority, best first, and their priorities.

    heads, tails: the sorted ids allowed at each end, if not all. weigh: gives log P(h) and log P(t).
    """
    graph = predictor.graph
    heads, tails = (np.arange(graph.num_entities) if ids is None else ids for ids in (heads, tails))
    forward = Direction(predictor, relation, heads, tails)
    backward = Direction(predictor, int(inverse(np.array(relation), graph.num_relations)), tails, heads)
    head_weights, tail_weights = weigh(forward, backward)
    size = min(FIRST_PAIRS * top, MOST_PAIRS)
    while True:
        (ahead, ahead_floor), (behind, behind_floor) = (
            forward.best(head_weights, size),
            backward.best(tail_weights, size),
        )
        pairs = np.unique(np.concatenate([ahead, behind[:, ::-1]]), axis=0)
        priorities = (forward.values(head_weights, pairs) + backward.values(tail_weights, pairs[:, ::-1])) / 2
        triples = np.column_stack([heads[pairs[:, 0]], np.full(len(pairs), relation), tails[pairs[:, 1]]])
        order = np.argsort(-priorities, kind="stable")
        if (relation, relation) in predictor.hiding.mirrors:
            order = order[np.sort(np.unique(np.sort(triples[order, ::2]), axis=0, return_index=True)[1])]
        order = order[:top]
        # A pair that neither direction listed has at most the mean of their floors.
        unseen = (ahead_floor + behind_floor) / 2
        if unseen == -np.inf or size >= MOST_PAIRS or (len(order) == top and priorities[order[-1]] > unseen):
            return triples[order], priorities[order]
        size = min(8 * size, MOST_PAIRS)
