import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from pathe.kernels.structure import distances, survey_paths, triangles


@pytest.mark.parametrize("density", [0, 0.02, 0.04, 0.3])
@pytest.mark.parametrize("farthest", [3, 50])
def test_distances_are_those_of_scipy(density, farthest):
    links = csr_array(np.random.default_rng(0).random((50, 50)) < density)
    expected = shortest_path(links, unweighted=True).ravel()
    found = distances(links, *np.divmod(np.arange(50 * 50), 50), farthest)
    assert np.array_equal(found, np.where(expected <= farthest, expected, np.inf))


@pytest.mark.parametrize("density", [0, 0.1, 1])
def test_triangles_are_closed_walks_of_three(density):
    links = np.triu(np.random.default_rng(0).random((40, 40)) < density, 1).astype(int)
    links += links.T
    assert np.array_equal(triangles(csr_array(links)), np.diag(links @ links @ links) // 2)


def test_a_step_is_uniform_over_the_edges_that_are_still_open():
    # From a, the one step leads to b. Its 40 loops are closed; one edge leads on to a dead end, and three to c and d.
    a, b, end, c, d = range(5)
    part = [(a, 0, b), *((b, r, b) for r in range(40)), (b, 0, end), *((b, r, c) for r in range(3)), (c, 1, d)]
    triples = np.concatenate([np.array(part) + np.array([5, 0, 5]) * n for n in range(2000)]).astype(np.int32)
    tallies, _ = survey_paths(triples, 10_000, paths=1, tries=80, nodes=20, seed=0)
    # The dead end gives a's path one relation; the way by c gives it three if it takes relation 2, and else two.
    assert np.bincount(tallies[a::5, 2]) / 2000 == pytest.approx([0, 1 / 4, 2 / 4, 1 / 4], abs=0.035)
