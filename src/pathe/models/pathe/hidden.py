"""Hidden facts as PathE meets them: rows of the graph's triples, and what they take from the counts."""

import numpy as np
from scipy.sparse import csr_array

from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding


def hidden_triples(graph: Graph, edges: np.ndarray, hiding: Hiding) -> csr_array:
    """bool [n, triples]: the triples that are hidden with each of the [n, 3] edges."""
    owners, types = hiding.edges(graph, edges)
    backward, relations = np.divmod(types, graph.num_relations)
    heads, tails = np.where(backward, edges[owners, 2::-2].T, edges[owners, ::2].T)
    shape = graph.num_entities, graph.num_relations, graph.num_entities
    keys = graph.derived("triple keys", lambda: np.ravel_multi_index(tuple(graph.triples.T), shape))
    found = np.searchsorted(keys, np.ravel_multi_index((heads, relations, tails), shape))
    return csr_array((np.ones(len(found), bool), (owners, found)), shape=(len(edges), len(keys)))


def counts_without(counts: csr_array, rows: np.ndarray, types: np.ndarray) -> csr_array:
    """The counts less one edge for each row and type."""
    return counts - csr_array((np.ones(len(rows), np.int32), (rows, types)), shape=counts.shape)


def own_counts(graph: Graph, entities: np.ndarray, hidden: csr_array) -> csr_array:
    """The counts of each of n entities, less the triples in its own row of `hidden` [n, triples]."""
    owners, found = hidden.nonzero()
    sources, types, _ = directed(graph.triples[found], graph.num_relations).T
    owners = np.tile(owners, 2)
    here = sources == entities[owners]
    return counts_without(graph.counts[entities], owners[here], types[here])
