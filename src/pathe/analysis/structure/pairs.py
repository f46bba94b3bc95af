"""What links an ordered pair of entities: how many relations, and whether any leads back."""

import numpy as np

from pathe.analysis.structure.connectivity import arcs
from pathe.analysis.structure.relations import relation_sizes
from pathe.analysis.structure.values import Metrics, statistics
from pathe.graph.graph import Graph
from pathe.graph.numbering import distinct


def pair_metrics(graph: Graph) -> Metrics:
    reversals = distinct(graph.triples[:, ::-1])  # sorted, since look-ups in order stay in the cache
    tails, relations, heads = reversals.T
    links, sizes = arcs(graph), relation_sizes(graph)
    returned, symmetric = links[tails, heads] > 0, graph.contains(reversals)
    multiplicity = links.data
    return {
        "reciprocity_untyped": returned.mean(),
        "reciprocity_typed": symmetric.mean(),
        "reciprocity_pairs": (links.multiply(links.T).nnz - np.count_nonzero(links.diagonal())) / links.nnz,
        **statistics("relation_reciprocity", np.bincount(relations, returned) / sizes, "mean", "std"),
        "symmetry_mean": np.mean(np.bincount(relations, symmetric) / sizes),
        **statistics("multiplicity", multiplicity, "mean", "max"),
        "multiplicity_share_multi": np.mean(multiplicity > 1),
        "entropy_relation_given_pair": np.average(np.log2(multiplicity), weights=multiplicity),
    }
