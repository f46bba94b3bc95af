"""Which edges a model may not see while it is asked for one of them."""

from dataclasses import dataclass

import numpy as np

from pathe.graph.graph import Graph, inverse


@dataclass(frozen=True, kw_only=True)
class Hiding:
    """A target edge is always hidden, in both directions. The fields say what else goes with it."""

    mirrors: tuple[tuple[int, int], ...] = ()
    """Pairs of relations (r, s), r ≤ s, for which (h, r, t) and (t, s, h) state one fact."""
    every_link: bool = False
    """Hide every edge between the target's two entities."""

    def edges(self, graph: Graph, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every (i, type) for which (source, type, target) of the [n, 3] edges `targets` is in the graph and hidden.

        The reverse of each is hidden too.
        """
        owners, types = graph.links(targets[:, 0], targets[:, 2])
        if self.every_link:
            return owners, types
        count = graph.num_relations
        asked = targets[owners, 1].astype(np.int64)
        twins = [(a, b) for r, s in self.mirrors for a, b in ((r, s + count), (s, r + count))]
        keys = [a * 2 * count + b for pair in twins for a, b in (pair, pair[::-1])]

        def same_fact(found: np.ndarray) -> np.ndarray:
            return (found == asked) | np.isin(asked * 2 * count + found, keys)

        loops = (targets[:, 0] == targets[:, 2])[owners]
        hidden = same_fact(types) | (loops & same_fact(inverse(types, count)))
        return owners[hidden], types[hidden]
