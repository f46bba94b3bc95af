"""The graph without its relations: density, components, and whether hubs link to hubs."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from pathe.analysis.structure.values import Metrics, ratio
from pathe.graph.graph import Graph


def arcs(graph: Graph) -> csr_array:
    """[entities, entities]: how many relations lead from one to the other."""
    heads, _, tails = graph.triples.T
    shape = graph.num_entities, graph.num_entities
    return graph.derived("arcs", lambda: csr_array((np.ones(len(heads), np.int32), (heads, tails)), shape=shape))


def neighbours(graph: Graph) -> csr_array:
    """[entities, entities], symmetric: 1 where some triple joins the two. Loops are kept."""
    # scipy's graph routines would copy a matrix of any other type, on every call.
    return graph.derived("neighbours", lambda: (arcs(graph) + arcs(graph).T).astype(bool).astype(np.float64))


def components(graph: Graph) -> np.ndarray:
    """[entities]: each one's component, whatever the direction of the edges."""
    return graph.derived("components", lambda: connected_components(arcs(graph), connection="weak")[1])


def connectivity_metrics(graph: Graph) -> Metrics:
    count, links = graph.num_entities, neighbours(graph)
    weak, strong = (
        np.bincount(components(graph)),
        np.bincount(connected_components(arcs(graph), connection="strong")[1]),
    )
    listed = np.diff(links.indptr)
    degrees = listed + links.diagonal()
    centred = degrees - np.average(degrees, weights=listed)
    return {
        "density_undirected": ratio(degrees.sum(), count * (count - 1)),
        "num_components": len(weak),
        "lcc_size": weak.max(),
        "lcc_fraction": weak.max() / count,
        "num_scc": len(strong),
        "lscc_size": strong.max(),
        "lscc_fraction": strong.max() / count,
        "assortativity": ratio(np.sum(centred * (links @ centred)), np.sum(listed * centred**2)),
    }
