import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from pathe.graph.derived import neighbours


def brute_force(vectors, count):
    return NearestNeighbors(n_neighbors=count, metric="cosine", algorithm="brute").fit(vectors).kneighbors()[1]


def recall(found, expected):
    return (found[:, :, None] == expected[:, None]).any(1).mean()


@pytest.fixture(scope="module")
def sparse():
    """Rows with a few rare terms, and light ones that most rows have."""
    rng = np.random.default_rng(0)
    rare, common = (rng.random((600, n)) * (rng.random((600, n)) < p) for n, p in [(150, 0.05), (5, 0.8)])
    rare[np.arange(600), np.arange(600) % 150] = 1
    return csr_array(normalize(np.hstack([rare, 0.1 * common])).astype(np.float32))


def test_a_small_sparse_search_is_exact(sparse):
    assert np.array_equal(neighbours.nearest_sparse(sparse, 3), brute_force(sparse, 3))


def test_a_large_sparse_search_keeps_to_its_work_and_finds_nearly_all(sparse, monkeypatch):
    assert (np.bincount(sparse.indices) ** 2).sum() > 600 * 1500
    monkeypatch.setattr(neighbours, "PRODUCTS", 0)
    monkeypatch.setattr(neighbours, "PRODUCTS_A_TEXT", 500)
    assert (np.diff(neighbours._inverted_index(sparse).indptr) ** 2).sum() <= 600 * 500
    assert recall(neighbours.nearest_sparse(sparse, 3), brute_force(sparse, 3)) > 0.98


@pytest.mark.parametrize("most_exact, least_recall", [(1000, 1), (10, 0.9)])
def test_dense_search(monkeypatch, most_exact, least_recall):
    pytest.importorskip("usearch")
    monkeypatch.setattr(neighbours, "MOST_EXACT", most_exact)
    vectors = np.random.default_rng(0).normal(1, size=(500, 16))
    assert recall(neighbours.nearest_dense(vectors, 4), brute_force(vectors - vectors.mean(0), 4)) >= least_recall
