"""How often two neighbours of an entity are neighbours themselves. Directions, relations and loops are ignored."""

import random

import numpy as np
from scipy.sparse import diags_array

from pathe.analysis.structure.connectivity import neighbours
from pathe.analysis.structure.values import SEED, Metrics, ratio
from pathe.graph.graph import Graph
from pathe.kernels.structure import triangles

SAMPLED_ABOVE, SAMPLE = 20_000, 5_000
"""On a graph of more entities, the article averages over a sample of them. `clustering_mean_all` never does."""


def clustering_metrics(graph: Graph) -> Metrics:
    links, count = neighbours(graph) - diags_array(neighbours(graph).diagonal()), graph.num_entities
    degrees = np.diff(links.indptr).astype(np.int64)
    closed, wedges = triangles(links), degrees * (degrees - 1) // 2
    local = closed / np.maximum(wedges, 1)
    chosen = local[random.Random(SEED).sample(range(count), SAMPLE)] if count > SAMPLED_ABOVE else local
    return {
        "clustering_mean": chosen.mean(),
        "clustering_mean_all": local.mean(),
        "transitivity": ratio(closed.sum(), wedges.sum()),
    }
