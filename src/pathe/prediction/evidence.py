"""What the graph holds on a triple besides the triple itself, so that thin evidence is not read as "false"."""

import numpy as np
from scipy.sparse import csr_array

from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.prediction.predictor import Predictor


def evidence(predictor: Predictor, triples: np.ndarray) -> dict[str, np.ndarray]:
    """Columns for [n, 3] triples, each on the graph less that fact and its mirror.

    head_degree, tail_degree: the other facts at each entity. path_found: whether at most three facts, of any relation
    and direction, lead from the head to the tail.
    """
    graph, hiding = predictor.graph, Hiding(mirrors=predictor.hiding.mirrors)
    heads, tails = triples[:, 0], triples[:, 2]
    hidden, found = np.zeros(len(triples), np.int32), np.zeros(len(triples), bool)
    for batch in predictor.batches(len(triples)):
        part = triples[batch]
        hidden[batch] = np.bincount(hiding.edges(graph, part)[0], minlength=len(part))
        links = np.bincount(graph.links(part[:, 0], part[:, 2])[0], minlength=len(part))
        found[batch] = (links > hidden[batch]) | _detours(graph, part[:, 0], part[:, 2])
    return {
        "head_degree": graph.degrees[heads] - hidden,
        "tail_degree": graph.degrees[tails] - hidden,
        "path_found": found,
    }


def _neighbours(graph: Graph) -> tuple[csr_array, np.ndarray]:
    """bool [N, N]: which distinct entities share a fact; and the number of two-step walks from each entity."""
    pairs = graph.triples[graph.triples[:, 0] != graph.triples[:, 2]]
    one_way = csr_array((np.ones(len(pairs), bool), (pairs[:, 0], pairs[:, 2])), shape=(graph.num_entities,) * 2)
    adjacency = (one_way + one_way.T).tocsr()
    return adjacency, adjacency @ np.diff(adjacency.indptr).astype(np.int64)


def _detours(graph: Graph, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """Whether one or two other entities connect each pair."""
    adjacency, walks = graph.derived("neighbours", lambda: _neighbours(graph))

    def around(entities: np.ndarray, but: np.ndarray) -> csr_array:
        rows = adjacency[entities]
        rows.data &= rows.indices != np.repeat(but, np.diff(rows.indptr))
        rows.eliminate_zeros()
        return rows

    # Two steps are taken from the cheaper end, and never along the pair's own link, which may lead to a hub.
    sizes = np.diff(adjacency.indptr)
    swap = walks[heads] - sizes[tails] > walks[tails] - sizes[heads]
    starts, ends = np.where(swap, tails, heads), np.where(swap, heads, tails)
    first, last = around(starts, but=ends), around(ends, but=starts)
    found = (first * last).sum(axis=1) > 0
    rest = np.flatnonzero(~found)
    found[rest] = ((first[rest] @ adjacency) * last[rest]).sum(axis=1) > 0
    return found
