"""How the triples are spread over the relations, and how much a relation says about its entities."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from pathe.analysis.structure.values import Metrics, entropy, ratio, statistics
from pathe.graph.graph import Graph


def relation_sizes(graph: Graph) -> np.ndarray:
    """The triples of each relation, up to the last one in use."""
    return np.bincount(graph.triples[:, 1])


def relation_table(graph: Graph) -> pl.DataFrame:
    """The columns relation, triples and share, largest first."""
    sizes = relation_sizes(graph)
    table = pl.DataFrame({"relation": graph.relations, "triples": sizes, "share": sizes / sizes.sum()})
    return table.sort("triples", descending=True, maintain_order=True)


def relation_evenness(graph: Graph) -> float:
    """The entropy of the relations as a share of the most that it could be."""
    sizes = relation_sizes(graph)
    return ratio(entropy(sizes), np.log2(len(sizes)))


def incidence(graph: Graph) -> csr_array:
    """bool [entities, R]: whether the entity is at either end of the relation."""
    return (graph.counts[:, : graph.num_relations] + graph.counts[:, graph.num_relations :]).astype(bool)


def relation_metrics(graph: Graph) -> Metrics:
    sizes, total, count = relation_sizes(graph), len(graph.triples), graph.num_relations
    rising, members = np.sort(sizes), incidence(graph).T
    bundles, (incoming, relations) = graph.counts.data, np.divmod(graph.counts.indices, count)
    bits = np.bincount(incoming, bundles * np.log2(sizes[relations] / bundles)) / total
    return {
        "relation_entropy": entropy(sizes),
        "relation_entropy_norm": relation_evenness(graph),
        "relation_gini": (2 * np.arange(count) + 1 - count) @ rising / (count * total),
        **{f"relation_share_top_{top}": rising[-top:].sum() / total for top in (1, 2, 3, 5, 10)},
        **{f"rare_relations_{k}_permille": np.count_nonzero(1000 * sizes < k * total) for k in (1, 5, 10)},
        **statistics("relation_degree", members @ graph.degrees / members.sum(axis=1), "mean", "std"),
        "entropy_tail_given_relation": bits[1],
        "entropy_head_given_relation": bits[0],
    }
