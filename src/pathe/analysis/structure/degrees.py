"""The distribution of degrees. Parallel edges count, and a loop counts twice."""

import numpy as np
from scipy import stats

from pathe.analysis.structure.values import Metrics, entropy, statistics
from pathe.graph.graph import Graph


def degree_metrics(graph: Graph) -> Metrics:
    degrees, count = graph.degrees, graph.num_entities
    outgoing = np.bincount(graph.triples[:, 0], minlength=count)
    incoming, varied = degrees - outgoing, np.ptp(degrees) > 0
    metrics = {
        **statistics("in_degree", incoming, "mean", "median"),
        **statistics("out_degree", outgoing, "mean", "median"),
        **statistics("degree", degrees, "mean", "median", "std", "min", "max"),
        "degree_skewness": stats.skew(degrees, bias=False) if varied and count > 2 else None,
        "degree_kurtosis": stats.kurtosis(degrees, bias=False) if varied and count > 3 else None,
        **{f"degree_share_le_{most}": np.mean(degrees <= most) for most in (1, 2, 3, 5, 10)},
        "degree_entropy": entropy(np.bincount(degrees)),
    }
    for name, correlate in ("in_out_pearson", stats.pearsonr), ("in_out_spearman", stats.spearmanr):
        value, p = correlate(incoming, outgoing) if np.ptp(incoming) and np.ptp(outgoing) else (None, None)
        metrics |= {name: value, f"{name}_p": p if count > 2 else None}
    return metrics
