"""How many different paths there are to draw. These are the study's walks, which are not those that PathE reads."""

import numpy as np

from pathe.analysis.structure.values import SEED, Metrics, statistics
from pathe.graph.graph import Graph
from pathe.graph.numbering import distinct
from pathe.kernels.structure import survey_paths

PATHS, TRIES, NODES = 8, 80, 20
"""At each entity: the most paths kept, the most walks tried, and the most entities on one."""
METAPATH_TRIES = 100_000


def path_metrics(graph: Graph) -> Metrics:
    tallies, lengths = survey_paths(graph.triples, graph.num_entities, paths=PATHS, tries=TRIES, nodes=NODES, seed=SEED)
    kept, sequences, relations = tallies.T
    metapaths = _count_metapaths(graph)
    return {
        **statistics("paths_per_entity", kept, "mean", "median", "std"),
        **{f"path_coverage_{least}": np.mean(kept >= least) for least in (1, 2, 4, 8)},
        **statistics("path_nodes", np.repeat(np.arange(NODES + 1, dtype=np.int8), lengths), "mean", "median"),
        **statistics("path_sequences", sequences[kept > 0], "mean"),
        **statistics("path_relations", relations[kept > 0], "mean"),
        "metapaths_3_count": metapaths,
        "metapaths_3_ratio": metapaths / graph.num_relations**3,
    }


def _count_metapaths(graph: Graph) -> int:
    """The distinct relation sequences met by taking a uniform triple and then twice a uniform edge onward."""
    rng = np.random.default_rng(SEED)
    heads, relations, tails = graph.triples.T
    bounds = np.searchsorted(heads, np.arange(graph.num_entities + 1))
    walks = rng.integers(len(heads), size=(METAPATH_TRIES, 1))
    for _ in range(2):
        first, stop = bounds[tails[walks[:, -1]]], bounds[tails[walks[:, -1]] + 1]
        alive = first < stop
        walks = np.column_stack([walks[alive], rng.integers(first[alive], stop[alive])])
    return len(distinct(relations[walks]))
