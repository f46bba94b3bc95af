"""How far apart entities are, from samples."""

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from pathe.analysis.structure.connectivity import arcs, components, neighbours
from pathe.analysis.structure.values import SEED, Metrics, ratio, statistics
from pathe.graph.graph import Graph
from pathe.kernels.structure import distances

PAIRS, SOURCES = 10_000, 200
_REACHES = (2, 3, 5, 10)


def distance_metrics(graph: Graph) -> Metrics:
    """Reach follows the edges, over all entities. The others ignore direction, within the largest component."""
    rng, links, labels = np.random.default_rng(SEED), neighbours(graph), components(graph)
    largest = np.flatnonzero(labels == np.bincount(labels).argmax())
    along = distances(arcs(graph), *_pairs(rng, np.arange(graph.num_entities)), max(_REACHES))
    sources = np.unique(rng.choice(largest, SOURCES))
    farthest = np.array([breadth_first_order(links, source, return_predecessors=False)[-1] for source in sources])
    return {
        **{f"reach_within_{most}": ratio(int(np.count_nonzero(along <= most)), len(along)) for most in _REACHES},
        "diameter_lower_bound": int(distances(links, sources, farthest, len(largest)).max()),
        **statistics("distance", distances(links, *_pairs(rng, largest), len(largest)), "mean", "std"),
    }


def _pairs(rng: np.random.Generator, entities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Uniform ordered pairs of two different entities, if there are two."""
    count = len(entities)
    if count < 2:
        return entities[:0], entities[:0]
    first = rng.integers(count, size=PAIRS)
    return entities[first], entities[(first + rng.integers(1, count, PAIRS)) % count]
