"""Which edges a model may not see while it is asked for one of them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from pathe.graph.graph import Graph, inverse, spans

Mirrors = tuple[tuple[int, int], ...]
"""Pairs of relations (r, s), r ≤ s, for which (h, r, t) and (t, s, h) state one fact."""
Twins = tuple[tuple[int, int, bool], ...]
"""Rules (r, s, backward): nearly every (h, r, t) comes with (h, s, t), or with (t, s, h) if backward."""

NEITHER, ANCHOR, ANSWER = range(3)
"""The end of a query that loses whole bundles."""


@dataclass(frozen=True, kw_only=True)
class Hiding:
    """A target edge is always hidden, in both directions. The fields say what else goes with it."""

    mirrors: Mirrors = ()
    twins: Twins = ()
    """Whichever of the two triples of a rule is the target, the other goes with it."""
    every_link: bool = False
    """Hide every edge between the target's two entities."""
    cold_types: tuple[int, ...] = ()
    """Edge types that are asked of entities with no edge of that type, as after a split by head or by tail."""
    cold_together: bool = False
    """Whether such an entity lacks all the `cold_types`, and not just the one that is asked."""
    cold_share: float = 0.0
    """Without `cold_types`, the share of training queries whose anchor loses all its answers."""

    def twin_types(self, num_relations: int) -> csr_array:
        """bool [2R, 2R], symmetric: the edge types that state one fact between two entities. Each is its own twin."""
        return _twin_types(self.mirrors, self.twins, num_relations)

    def edges(self, graph: Graph, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every (i, type) for which (source, type, target) of the [n, 3] edges `targets` is in the graph and hidden.

        The reverse of each is hidden too, and so are the twins of a hidden twin.
        """
        owners, types = graph.links(targets[:, 0], targets[:, 2])
        if self.every_link:
            return owners, types
        count = graph.num_relations
        loops = np.flatnonzero(targets[:, 0] == targets[:, 2])
        # A loop is an edge of both its types.
        asking = np.concatenate([np.arange(len(targets)), loops])
        asked = np.concatenate([targets[:, 1], inverse(targets[loops, 1], count)])
        keys = owners * 2 * count + types  # sorted
        hidden, twins = np.zeros(len(keys), bool), self.twin_types(count)
        while len(asking) and len(keys):
            rows, entries = spans(twins.indptr[asked], twins.indptr[asked + 1])
            wanted = asking[rows] * 2 * count + twins.indices[entries]
            places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            reached = np.zeros_like(hidden)
            reached[places[keys[places] == wanted]] = True
            reached &= ~hidden
            hidden |= reached
            asking, asked = owners[reached], types[reached]
        return owners[hidden], types[hidden]

    def bundles(self, graph: Graph, edges: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The whole bundles that are hidden for each of the [n, 3] training edges (anchor, type, answer).

        ends, int8 [n]: NEITHER; ANCHOR, which loses all its edges of the types; or ANSWER, which loses all those that
        lead to it. types, bool [n, 2R]: the asked type and its twins, as seen from the anchor; none for NEITHER.
        """
        count, asked = graph.num_relations, edges[:, 1]
        back = inverse(np.arange(2 * count), count)
        cold = np.isin(np.arange(2 * count), self.cold_types)
        ends = np.full(len(edges), NEITHER, np.int8)
        if self.cold_types:
            # A symmetric relation is cold at both ends, and each of its held-out triples at one of them.
            answer_first = rng.random(len(edges)) < 0.5
            ends[cold[asked]] = ANCHOR
            ends[cold[back[asked]] & (answer_first | ~cold[asked])] = ANSWER
        elif self.cold_share:
            ends[rng.random(len(edges)) < self.cold_share] = ANCHOR
        types = np.zeros((len(edges), 2 * count), bool)
        if ends.any():
            types[ends != NEITHER] = self.twin_types(count)[asked[ends != NEITHER]].toarray()
        if self.cold_together:
            types[ends == ANCHOR] |= cold
            types[ends == ANSWER] |= cold[back]
        return ends, types


@lru_cache(maxsize=8)
def _twin_types(mirrors: Mirrors, twins: Twins, count: int) -> csr_array:
    rules = np.array([*((r, s, True) for r, s in mirrors), *twins], np.int64).reshape(-1, 3)
    first, second = rules[:, 0], rules[:, 1] + count * rules[:, 2]
    first, second = (np.concatenate([types, inverse(types, count)]) for types in (first, second))
    every = np.arange(2 * count)
    rows, columns = np.concatenate([first, second, every]), np.concatenate([second, first, every])
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(2 * count, 2 * count))
