"""PathE's random walks, mined as in the article but from a seed.

For each entity, an attempt follows out-edges or goes against in-edges, by a fair coin, for `steps` edges or to a dead
end. It is discarded if it meets an entity twice, is too short, or repeats the relations of an earlier walk of that
entity. Mining ends at `walks` walks or 1,000 attempts; an entity with no walk of two edges gets one more such round.
"""

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from pathe.errors import PatheError
from pathe.graph.graph import Graph
from pathe.kernels.pathe.mining import mine

LIMITS = {"walks": (1, 1000), "steps": (2, 100), "shortest": (1, 2), "seed": (0, 2**63 - 1)}
"""The least and the greatest value of each setting."""


@dataclass(frozen=True, kw_only=True)
class Mining:
    walks: int = 20
    """At most so many for each entity."""
    steps: int = 10
    """The most edges in a walk."""
    shortest: int = 2
    """The fewest. The article has 1 on its inductive graphs."""
    seed: int = 0

    def __post_init__(self) -> None:
        for field, (least, most) in LIMITS.items():
            if not least <= getattr(self, field) <= most:
                raise PatheError(f"mining: {field} is {getattr(self, field)}, but must be from {least} to {most}")


@dataclass(frozen=True, eq=False)
class Walks:
    """Every walk follows the direction of its edges. They are in the order of the entities they were mined for."""

    mining: Mining
    starts: np.ndarray
    """int64 [walks + 1]: where each walk begins in `hops`."""
    hops: np.ndarray
    """int32: the rows of `Graph.triples` that the walks take."""

    def __len__(self) -> int:
        return len(self.starts) - 1


def mine_walks(graph: Graph, mining: Mining) -> Walks:
    lengths, hops = mine(graph.triples, graph.num_entities, **dataclasses.asdict(mining))
    return Walks(mining, np.concatenate([[0], np.cumsum(lengths)]), hops)


@dataclass(frozen=True, eq=False, kw_only=True)
class MinedGraph(Graph):
    """A graph with PathE's two inputs, which earlier stages computed from its triples."""

    stored_counts: csr_array
    """The relational context. It may stop short of entities that have no triple."""
    walks: Walks

    @cached_property
    def counts(self) -> csr_array:
        counts = self.stored_counts.copy()
        counts.resize(self.num_entities, counts.shape[1])
        return counts


def walks_of(graph: Graph, mining: Mining) -> Walks:
    """The walks that the graph came with, if they were mined so, and else new ones."""
    if isinstance(graph, MinedGraph) and graph.walks.mining == mining:
        return graph.walks
    return mine_walks(graph, mining)
