"""The likeliest new pairs of one relation, over the whole graph.

A share P(t | h) compares the answers to one query. Across queries it needs P(h), the chance that a missing fact of the
relation starts at h. That is the mean of h's share of the stated facts and of what the model expects from the other
direction, which serves heads with no fact yet and gives next to nothing to entities of the wrong type. A pair's
priority is the mean of log P(h) · P(t | h) and log P(t) · P(h | t), two estimates of the same joint probability.
All of these are over every entity, so restricting the ends only chooses among the pairs.
"""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathe.errors import option
from pathe.prediction.scoring import Scoring

log = logging.getLogger(__name__)

SEEDS = 1024
"""The most queries that are asked to estimate P(h) or P(t)."""
FIRST_PAIRS = 30
"""The search begins with this many pairs from each direction for each pair that is wanted."""
MOST_PAIRS = 1 << 21
"""The search stops widening once it holds this many pairs from each direction."""
FINALISTS = 2
"""For each pair that is wanted, so many are scored again in full."""
MOST_ENTITIES = 1 << 16
"""Up to here the search is exact. It may have to ask the query of every entity, which is quadratic."""
LARGE_CELLS = 1 << 25
"""In a larger graph, each step asks only as many queries as have so many scores, or 8 for each pair that is wanted."""


@dataclass(frozen=True, eq=False)
class Direction:
    """The queries (anchor, type) of one side of a relation."""

    scoring: Scoring
    type: int
    most_queries: int
    """Of one step of the search."""

    def counts(self) -> np.ndarray:
        """[N]: the answers that the graph states for each anchor."""
        return self.scoring.graph.counts[:, [self.type]].toarray()[:, 0]

    @cached_property
    def _implying(self) -> list[int]:
        """The edge types that state this one's facts in other words."""
        hiding, count = self.scoring.hiding, self.scoring.graph.num_relations
        rules = [*hiding.twins, *((r, s, True) for pair in hiding.mirrors for r, s in (pair, pair[::-1]))]
        from_tail, relation = divmod(self.type, count)
        return sorted({r + count * (backward != from_tail) for r, s, backward in rules if s == relation})

    def shares(self, anchors: np.ndarray, quick: bool = True) -> Iterator[tuple[slice, np.ndarray]]:
        """Batches of [anchors, N] log shares among the new answers: neither stated nor implied by a twin."""
        for batch in self.scoring.batches(len(anchors)):
            part = anchors[batch]
            implied = [self.scoring.graph.answers(part, np.full_like(part, twin)) for twin in self._implying]
            queries = np.column_stack([part, np.full_like(part, self.type)])
            logits = self.scoring.logits(queries, quick=quick)
            shares = self.scoring.log_shares(queries, logits, [*implied, self.scoring.strays(queries)])
            yield batch, shares.cpu().numpy()

    def marginal(self, weights: np.ndarray) -> np.ndarray:
        """[N]: Σ weight(anchor) · P(answer | anchor), from a systematic sample if the anchors are many."""
        seeds = min(SEEDS, self.most_queries)
        if np.count_nonzero(weights) > seeds:
            marks = (np.arange(seeds) + 0.5) / seeds * weights.sum()
            weights = np.bincount(np.searchsorted(np.cumsum(weights), marks))
        anchors = np.flatnonzero(weights)
        total = np.zeros(self.scoring.graph.num_entities)
        for batch, shares in self.shares(anchors):
            total += (weights[anchors[batch]] / weights.sum()).astype(shares.dtype) @ np.exp(shares)
        return total

    def best(
        self, log_weights: np.ndarray, anchors: np.ndarray, answers: np.ndarray, size: int
    ) -> tuple[np.ndarray, float]:
        """The [n ≤ size, 2] pairs of highest log weight + share, and a value that no other that was seen exceeds."""
        anchors = anchors[np.argsort(-log_weights[anchors], kind="stable")[: self.most_queries]]
        pairs, values, floor = np.empty((0, 2), np.int64), np.empty(0), -np.inf
        for batch, shares in self.shares(anchors):
            allowed = shares if len(answers) == shares.shape[1] else shares[:, answers]
            joint = allowed + log_weights[anchors[batch], None]
            rows, columns = np.nonzero(joint > floor)
            pairs = np.concatenate([pairs, np.column_stack([anchors[batch][rows], answers[columns]])])
            values = np.append(values, joint[rows, columns])
            if len(values) > size:
                kept = np.argpartition(-values, size - 1)[:size]
                pairs, values, floor = pairs[kept], values[kept], values[kept].min()
            # A log share is at most 0, so the lighter anchors cannot enter.
            if log_weights[anchors[batch][-1]] <= floor:
                break
        return pairs, floor

    def log_joint(self, log_weights: np.ndarray, pairs: np.ndarray, quick: bool) -> np.ndarray:
        """log weight + share of each of the [n, 2] pairs (anchor, answer)."""
        anchors, rows = np.unique(pairs[:, 0], return_inverse=True)
        values = log_weights[pairs[:, 0]]
        for batch, shares in self.shares(anchors, quick):
            inside = (batch.start <= rows) & (rows < batch.stop)
            values[inside] += shares[rows[inside] - batch.start, pairs[inside, 1]]
        return values


def missing_shares(forward: Direction, backward: Direction) -> tuple[np.ndarray, np.ndarray]:
    """[N] log P(h) and log P(t). If the relation has no fact, all entities count as equal."""
    counts = forward.counts(), backward.counts()
    heads, tails = (own / own.sum() if own.any() else np.full(len(own), 1 / len(own)) for own in counts)
    tiny = np.finfo(float).tiny
    return np.log((heads + backward.marginal(tails)) / 2 + tiny), np.log((tails + forward.marginal(heads)) / 2 + tiny)


def discover(
    scoring: Scoring,
    relation: int,
    top: int,
    heads: np.ndarray | None = None,
    tails: np.ndarray | None = None,
    weigh: Callable[[Direction, Direction], tuple[np.ndarray, np.ndarray]] = missing_shares,
) -> tuple[np.ndarray, np.ndarray]:
    """The [n ≤ top, 3] new triples of highest priority, best first, and their priorities.

    heads, tails: the sorted ids allowed at each end, if not all. weigh: gives log P(h) and log P(t).
    """
    graph = scoring.graph
    heads, tails = (np.arange(graph.num_entities) if ids is None else ids for ids in (heads, tails))
    is_exact = graph.num_entities <= MOST_ENTITIES
    most_queries = graph.num_entities if is_exact else max(LARGE_CELLS // graph.num_entities, 8 * top)
    if most_queries < max(len(heads), len(tails)):
        log.info(
            f"in a graph this large, the search starts from the {most_queries:,} likeliest heads and tails alone; "
            f"a higher {option('top')} widens it"
        )
    forward = Direction(scoring, relation, most_queries)
    backward = Direction(scoring, relation + graph.num_relations, most_queries)
    head_weights, tail_weights = weigh(forward, backward)

    def ranked(pairs: np.ndarray, quick: bool) -> tuple[np.ndarray, np.ndarray]:
        from_head = forward.log_joint(head_weights, pairs, quick)
        from_tail = backward.log_joint(tail_weights, pairs[:, ::-1], quick)
        priorities = (from_head + from_tail) / 2
        order = np.lexsort((pairs[:, 1], pairs[:, 0], -priorities))
        if (relation, relation) in scoring.hiding.mirrors:
            _, firsts = np.unique(np.sort(pairs[order]), axis=0, return_index=True)
            order = order[np.sort(firsts)]
        return pairs[order], priorities[order]

    size = min(FIRST_PAIRS * top, MOST_PAIRS) if is_exact else most_queries
    while True:
        ahead, ahead_floor = forward.best(head_weights, heads, tails, size)
        behind, behind_floor = backward.best(tail_weights, tails, heads, size)
        pairs, priorities = ranked(np.unique(np.concatenate([ahead, behind[:, ::-1]]), axis=0), quick=True)
        # A pair that neither direction listed has at most the mean of their floors.
        unseen = (ahead_floor + behind_floor) / 2
        is_settled = unseen == -np.inf or (len(pairs) >= top and priorities[top - 1] > unseen)
        if is_settled or size >= MOST_PAIRS or not is_exact:
            break
        size = min(8 * size, MOST_PAIRS)
    pairs, priorities = ranked(pairs[: FINALISTS * top], quick=False)
    return np.insert(pairs[:top], 1, relation, axis=1), priorities[:top]
