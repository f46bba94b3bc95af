"""How well its relational context tells an entity from the others."""

import numpy as np

from pathe.analysis.ceiling import context_classes
from pathe.analysis.structure.relations import incidence
from pathe.analysis.structure.values import Metrics, entropy, statistics
from pathe.graph.graph import Graph


def context_metrics(graph: Graph) -> Metrics:
    relation_counts, sizes, count = (
        np.diff(incidence(graph).indptr),
        np.bincount(context_classes(graph)),
        graph.num_entities,
    )
    return {
        **statistics("entity_relations", relation_counts, "mean", "median", "std", "min", "max"),
        "entity_relations_norm": relation_counts.mean() / graph.num_relations,
        "context_distinct_fraction": len(sizes) / count,
        "context_unique_fraction": np.count_nonzero(sizes == 1) / count,
        **statistics("context_class", sizes, "mean", "max"),
        "context_class_max_fraction": sizes.max() / count,
        "context_class_entropy": entropy(sizes),
    }
