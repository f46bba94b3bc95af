"""How often a pattern of relations holds: of the pairs that it joins in the graph, how many are facts of a relation.

A pattern is the edge types of a path. It joins two entities if such a path leads from one to the other and repeats no
entity, so that a fact never supports a pattern by being walked there and back.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from pathe.graph.graph import Graph, spans
from pathe.kernels.grouping import grouped

EXACT_WALKS = 1 << 18
"""A pattern with no more walks than this is counted in full."""
SAMPLED_WALKS = 1 << 15
"""About as many walks are followed for a sample."""
FEWEST_STARTS = 32
"""A sample starts from at least so many entities, since one entity's pairs resemble each other."""
MOST_STEPS = 1 << 16
"""Where hubs give those entities more steps at one place of the pattern, so many are drawn."""
MOST_CASES = 10_000
"""Of a sample."""


@dataclass(frozen=True, kw_only=True)
class Count:
    support: int
    """The cases that are facts."""
    cases: int
    """The pairs that the pattern joins."""
    sampled: bool
    """Whether the cases are only a sample of those pairs."""


class Patterns:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._relation_starts, self._by_relation = grouped(graph.triples[:, 1].copy(), graph.num_relations)
        self._edges = lru_cache(maxsize=None)(self._edges_of)
        self._counted = lru_cache(maxsize=4096)(self._count)

    def count(self, triple: tuple[int, int, int], pattern: tuple[int, ...], stated: bool) -> Count:
        """For a pattern that joins the triple's head to its tail. That pair is no case."""
        head, relation, tail = triple
        count, sample = self._counted(relation, pattern)
        if head == tail or (sample is not None and head * self.graph.num_entities + tail not in sample):
            return count
        return replace(count, support=count.support - stated, cases=count.cases - 1)

    def _edges_of(self, edge_type: int) -> tuple[np.ndarray, np.ndarray]:
        """The sorted sources, and the targets, of the edges of one type."""
        backward, relation = divmod(edge_type, self.graph.num_relations)
        rows = self._by_relation[self._relation_starts[relation] : self._relation_starts[relation + 1]]
        heads, _, tails = self.graph.triples[rows].T
        sources, targets = (tails, heads) if backward else (heads, tails)
        order = np.argsort(sources, kind="stable")
        return sources[order], targets[order]

    def _count(self, relation: int, pattern: tuple[int, ...]) -> tuple[Count, np.ndarray | None]:
        """With the keys of the cases, if they are a sample."""
        size, rng = self.graph.num_entities, np.random.default_rng(0)
        onward = self._walk_counts(pattern)
        starts = np.flatnonzero(onward[0])
        sampled = bool(onward[0].sum() > EXACT_WALKS)
        if sampled:
            starts = rng.permutation(starts)
            affordable = np.searchsorted(np.cumsum(onward[0][starts]), SAMPLED_WALKS)
            starts = starts[: max(FEWEST_STARTS, affordable)]
        walks = [starts]
        for edge_type, remaining in zip(pattern, onward[1:], strict=True):
            if sampled and len(walks) > 2:
                # Walks that have met would lead to the same pairs, and crowd out those of rarer ones.
                _, firsts = np.unique(walks[0] * size + walks[-1], return_index=True)
                walks = [entities[firsts] for entities in walks]
            walks = self._extended(walks, edge_type, remaining, rng if sampled else None)
        keys = np.sort(walks[0] * size + walks[-1])
        keys = keys[np.diff(keys, prepend=-1) > 0]
        if sampled and len(keys) > MOST_CASES:
            keys = np.sort(rng.choice(keys, MOST_CASES, replace=False, shuffle=False))
        heads, tails = np.divmod(keys, size)
        facts = self.graph.contains(np.column_stack([heads, np.full_like(heads, relation), tails]))
        return Count(support=int(facts.sum()), cases=len(keys), sampled=sampled), keys if sampled else None

    def _walk_counts(self, pattern: tuple[int, ...]) -> list[np.ndarray]:
        """[N] for each place in the pattern, and for its end: the walks that finish it from each entity."""
        onward: list[np.ndarray] = [np.ones(self.graph.num_entities)]
        for edge_type in reversed(pattern):
            sources, targets = self._edges(edge_type)
            onward.insert(0, np.bincount(sources, onward[0][targets], self.graph.num_entities))
        return onward

    def _extended(
        self, walks: list[np.ndarray], edge_type: int, remaining: np.ndarray, rng: np.random.Generator | None
    ) -> list[np.ndarray]:
        """Each walk by every further step from which it can be finished.

        walks: for each place so far, the [n] entities that the walks have there. rng: to keep a sample of many steps.
        """
        sources, targets = self._edges(edge_type)
        useful = remaining[targets] > 0
        sources, targets = sources[useful], targets[useful]
        degrees = np.bincount(sources, minlength=self.graph.num_entities)
        sizes, stops = degrees[walks[-1]], np.cumsum(degrees)[walks[-1]]
        if rng is not None and sizes.sum() > MOST_STEPS:
            drawn = np.sort(rng.integers(sizes.sum(), size=MOST_STEPS))
            owners = np.searchsorted(np.cumsum(sizes), drawn, "right")
            edges = drawn + (stops - np.cumsum(sizes))[owners]
        else:
            owners, edges = spans(stops - sizes, stops)
        steps = targets[edges]
        is_new = np.logical_and.reduce([entities[owners] != steps for entities in walks])
        return [*(entities[owners[is_new]] for entities in walks), steps[is_new]]
