"""Sort by a small whole number in linear time, through scipy's compiled transposition of a sparse matrix."""

import numpy as np
from scipy.sparse import csr_array


def grouped(keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For int32 keys below `count`: [count + 1] where each key's items begin, and the items' places, in their order."""
    marks = np.ones(len(keys), bool), keys, np.arange(len(keys) + 1, dtype=np.int32)
    by_key = csr_array(marks, shape=(len(keys), count)).tocsc()
    return by_key.indptr, by_key.indices
