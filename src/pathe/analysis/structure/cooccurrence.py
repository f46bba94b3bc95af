"""Which relations meet at an entity."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from pathe.analysis.structure.relations import incidence
from pathe.analysis.structure.values import Metrics, ratio
from pathe.graph.graph import Graph

_CELLS_AT_ONCE = 1 << 21


def shared_rows(left: csr_array, right: csr_array) -> Iterator[tuple[int, np.ndarray]]:
    """For each column of `left` and each of `right`, the rows in which both are non-zero.

    Gives (the first column of `left`, int [some of its columns, the columns of `right`]), so that memory does not grow
    with the square of the relations. A row with thousands of entries costs far less in a dense product.
    """
    left, right = (matrix.astype(bool).astype(np.int32) for matrix in (left, right))
    entries = np.diff(left.indptr).astype(np.int64) * np.diff(right.indptr)
    full = entries > max(64, left.shape[1] // 16, right.shape[1] // 16) ** 2
    sparse_left, sparse_right = left[~full].T.tocsr(), right[~full]
    dense_left, dense_right = (matrix[full].astype(np.float32).toarray() for matrix in (left, right))
    step = max(1, _CELLS_AT_ONCE // right.shape[1])
    for first in range(0, left.shape[1], step):
        part = slice(first, first + step)
        dense = dense_left[:, part].T @ dense_right
        yield first, (sparse_left[part] @ sparse_right).toarray() + dense.astype(np.int32)


def cooccurrence_metrics(graph: Graph) -> Metrics:
    count, members = graph.num_relations, incidence(graph)
    pairs = count * (count - 1) // 2
    meeting, total, weighted_logs = 0, 0, 0.0
    for first, block in shared_rows(members, members):
        shared = np.triu(block, first + 1)
        shared = shared[shared > 0]
        meeting, total = meeting + len(shared), total + int(shared.sum())
        weighted_logs += xlogy(shared, shared).sum()
    chains = sum(np.count_nonzero(block) for _, block in shared_rows(graph.counts[:, count:], graph.counts[:, :count]))
    return {
        "cooccurrence_mean": ratio(total, pairs),
        "cooccurrence_entropy": ratio(xlogy(total, total) - weighted_logs, total * np.log(2)),
        "relation_graph_density": ratio(meeting, pairs),
        "metapaths_2_count": chains,
        "metapaths_2_ratio": chains / count**2,
    }
