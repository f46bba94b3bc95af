"""64-bit hashes that tell which inputs are equal, so that those cost once and tie exactly."""

import numpy as np
from scipy.sparse import csr_array

from pathe.kernels.chance import scramble
from pathe.kernels.threads import kernel


@kernel
def digests(starts: np.ndarray, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """uint64: for each span, a hash of its pairs (value, label) that does not depend on their order."""
    out = np.zeros(len(starts) - 1, np.uint64)
    for i in range(len(out)):
        for j in range(starts[i], starts[i + 1]):
            out[i] += scramble(scramble(np.uint64(values[j])) ^ np.uint64(labels[j]))
    return out


def row_digests(counts: csr_array) -> np.ndarray:
    """uint64: equal for equal rows of 32-bit values."""
    return digests(counts.indptr, counts.data.view(np.int32), counts.indices)


def distinct_rows(counts: csr_array) -> tuple[csr_array, np.ndarray]:
    """Each distinct row once, in the order of first occurrence, and the place of every row among those."""
    _, firsts, kinds = np.unique(row_digests(counts), return_index=True, return_inverse=True)
    return counts[np.sort(firsts)], firsts.argsort().argsort()[kinds]
