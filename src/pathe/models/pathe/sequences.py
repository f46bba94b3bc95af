"""The sequences that an entity is read from: a walk that ends at it, joined to a walk that begins there.

A side with no walk falls back on its triples, and a side with none of those stays empty. An entity has as many views as
its longer side allows, up to `paths_per_entity`; one with no triple at all has a single view of one token.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from pathe.graph.graph import Graph
from pathe.graph.walks import Mining, walks_of
from pathe.kernels.grouping import grouped
from pathe.kernels.pathe.attention import Ragged
from pathe.kernels.pathe.sequences import NO_WALK, sample_walks, write_tokens
from pathe.kernels.threads import in_lanes


def _in_spans(work: Callable[[int, int], None], count: int, fewest: int) -> None:
    """Share range(count) among the threads, as work(first, stop)."""
    in_lanes(lambda lane, lanes: work(count * lane // lanes, count * (lane + 1) // lanes), count // fewest)


@dataclass(frozen=True, eq=False)
class WalkIndex:
    """A graph's mined walks, then each of its triples as a walk of one edge, listed by the entities at their ends."""

    triples: np.ndarray
    num_relations: int
    starts: np.ndarray
    hops: np.ndarray
    """With `starts`, the mined walks' own arrays. The triples are numbered on past their ends, which saves a copy."""
    bounds: np.ndarray
    """[4·entities + 1]: spans of `members` with each entity's walks in, triples in, walks out and triples out."""
    members: np.ndarray

    @classmethod
    def of(cls, graph: Graph, mining: Mining) -> "WalkIndex":
        def build() -> WalkIndex:
            walks, triples = walks_of(graph, mining), np.require(graph.triples, np.int32, ["C", "W"])
            heads, _, tails = triples.T
            ends = tails[walks.hops[walks.starts[1:] - 1]], tails, heads[walks.hops[walks.starts[:-1]]], heads
            slots = np.concatenate([4 * entities + slot for slot, entities in enumerate(ends)])
            bounds, members = grouped(slots, 4 * graph.num_entities)
            members %= max(len(walks) + len(triples), 1)
            return cls(triples, graph.num_relations, walks.starts, walks.hops, bounds, members)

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
        entities, hidden = entities.astype(np.int64), np.sort([] if hidden is None else hidden).astype(np.int32)
        maybe_hidden = np.zeros(64 << len(hidden).bit_length(), bool)
        maybe_hidden[hidden % len(maybe_hidden)] = True
        own = csr_array((len(entities), 1)) if own is None else own
        picks = np.full((len(entities), views, 2), NO_WALK, np.int32)
        lists = self.bounds, self.members, self.starts, self.hops, hidden, maybe_hidden
        own_starts, own_triples = own.indptr.astype(np.int64), own.indices.astype(np.int64)

        def sample(first: int, stop: int) -> None:
            sample_walks(entities[first:stop], seed, *lists, own_starts[first:], own_triples, picks[first:stop])

        _in_spans(sample, len(picks), 256)

        filled = (picks[..., 0] != NO_WALK) | (picks[..., 1] != NO_WALK)
        filled[:, 0] = True
        pairs, counts = picks[filled], filled.sum(1)
        mined = self.starts.take(pairs + 1, mode="clip") - self.starts.take(pairs, mode="clip")
        steps = np.where(pairs == NO_WALK, 0, np.maximum(mined, 1))
        starts = np.concatenate([[0], np.cumsum(2 * (steps[:, 0] + steps[:, 1]) + 1)])
        tokens, distances = np.empty((2, starts[-1]), np.int32)
        anchors, walks = entities.repeat(counts), (self.starts, self.hops, self.triples, self.num_relations)

        def write(first: int, stop: int) -> None:
            offset = starts[first]
            write_tokens(anchors[first:stop], pairs[first:stop], *walks, tokens[offset:], distances[offset:])

        _in_spans(write, len(pairs), 1024)
        return Ragged(np.concatenate([[0], np.cumsum(counts)]), starts, tokens, distances)
