"""One sample of negatives for all the queries of a training step."""

import numpy as np

from pathe.graph.graph import Graph

MASKED = -1e9
"""The score of a negative that is a known answer. Finite, so that a query with no other negative gives no NaN."""


def draw_negatives(graph: Graph, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Distinct entities, and the log of the weights with which a sum over them estimates a sum over all entities.

    Half the chance is uniform, and half goes by degree^0.75.
    """
    if graph.num_entities <= count:
        return np.arange(graph.num_entities), np.zeros(graph.num_entities, np.float32)

    def build() -> tuple[np.ndarray, np.ndarray]:
        by_degree = graph.degrees**0.75
        chances = (by_degree / by_degree.sum() + 1 / graph.num_entities) / 2
        sums = chances.cumsum()
        return chances, sums / sums[-1]

    chances, sums = graph.derived("negative chances", build)  # `rng.choice` would sum them again at every step
    negatives, times = np.unique(sums.searchsorted(rng.random(count), "right"), return_counts=True)
    return negatives, np.log(times / (count * chances[negatives])).astype(np.float32)
