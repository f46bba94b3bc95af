"""The sequences that an entity is read from: a walk that ends at it, joined to a walk that begins there.

A side with no walk falls back on its triples, and a side with none of those stays empty. An entity has as many views as
its longer side allows, up to `paths_per_entity`; one with no triple at all has a single view of one token.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from pathe.graph.graph import Graph
from pathe.graph.walks import Mining, mine_walks
from pathe.kernels.pathe.attention import Ragged
from pathe.kernels.pathe.sequences import NO_WALK, pick, spell


@dataclass(frozen=True, eq=False)
class WalkIndex:
    """A graph's mined walks, then each of its triples as a walk of one edge, listed by the entities at their ends."""

    triples: np.ndarray
    num_relations: int
    starts: np.ndarray
    hops: np.ndarray
    bounds: np.ndarray
    """[4·entities + 1]: spans of `members` with each entity's walks in, triples in, walks out and triples out."""
    members: np.ndarray

    @classmethod
    def of(cls, graph: Graph, mining: Mining) -> "WalkIndex":
        def build() -> WalkIndex:
            walks, singles = mine_walks(graph, mining), np.arange(len(graph.triples), dtype=np.int32)
            starts = np.concatenate([walks.starts, walks.starts[-1] + 1 + singles])
            hops = np.concatenate([walks.hops, singles])
            single = np.arange(len(starts) - 1) >= len(walks)
            lasts, firsts = graph.triples[hops[starts[1:] - 1], 2], graph.triples[hops[starts[:-1]], 0]
            slots = np.concatenate([4 * lasts + single, 4 * firsts + 2 + single])
            bounds = np.concatenate([[0], np.cumsum(np.bincount(slots, minlength=4 * graph.num_entities))])
            members = (np.argsort(slots, kind="stable") % max(len(single), 1)).astype(np.int32)
            return cls(np.array(graph.triples, np.int32, order="C"), graph.num_relations, starts, hops, bounds, members)

        return graph.derived(("walk index", mining), build)

    def draw(
        self,
        entities: np.ndarray,
        views: int,
        seed: int,
        hidden: np.ndarray | None = None,
        own: csr_array | None = None,
    ) -> Ragged:
        """A group of sequences for each entity, which does not depend on the others that are drawn with it.

        No sequence takes a triple whose row is in `hidden`, or in the entity's row of `own` [entities, triples].
        """
        entities, mask = entities.astype(np.int64), np.zeros(len(self.triples), bool)
        if hidden is not None:
            mask[hidden] = True
        own = csr_array((len(entities), 1)) if own is None else own
        picks = np.full((len(entities), views, 2), NO_WALK, np.int32)
        lists = self.bounds, self.members, self.starts, self.hops
        pick(entities, seed, *lists, mask, own.indptr.astype(np.int64), own.indices.astype(np.int64), picks)

        real = (picks[..., 0] != NO_WALK) | (picks[..., 1] != NO_WALK)
        real[:, 0] = True
        pairs, counts = picks[real], real.sum(1)
        steps = np.where(pairs == NO_WALK, 0, self.starts[pairs + 1] - self.starts[pairs])
        starts = np.concatenate([[0], np.cumsum(2 * (steps[:, 0] + steps[:, 1]) + 1)])
        tokens, distances = np.empty((2, starts[-1]), np.int32)
        spell(
            entities.repeat(counts), pairs, self.starts, self.hops, self.triples, self.num_relations, tokens, distances
        )
        return Ragged(np.concatenate([[0], np.cumsum(counts)]), starts, tokens, distances)
