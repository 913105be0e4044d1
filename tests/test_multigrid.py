import numpy as np
import pytest
from scipy.sparse import block_diag, csr_array, diags_array

from hopmap.solvers.multigrid import Multigrid
from tests.samples import gaussian, knn_matrix, undirected


def random_weights(pattern, seed=0):
    weights = pattern.astype(float)
    weights.data = np.random.default_rng(seed).uniform(0.01, 1, pattern.nnz)
    return csr_array(weights + weights.T).astype(np.float32)


def dense(weights, shift):
    weights = weights.astype(float)
    return (diags_array(weights.sum(axis=1) + shift) - weights).toarray()


@pytest.mark.parametrize("d", [1, 2, 10])
def test_solution_matches_a_dense_solver(d):
    pattern = undirected(knn_matrix(gaussian(1500, d), 8))
    b = gaussian(1500, 1, seed=1)[:, 0]
    weights = random_weights(pattern, seed=2)
    solver = Multigrid(random_weights(pattern), 1.0).reweighted(weights, 1e-4)
    expected = np.linalg.solve(dense(weights, 1e-4), b)
    error = solver.solve(b, tolerance=1e-10) - expected
    assert np.abs(error).max() < 1e-6 * np.abs(expected).max()


def test_components_and_isolated_vertices_need_no_shift():
    parts = [undirected(knn_matrix(gaussian(n, 2, seed=n), 6)) for n in (900, 300, 8, 8)]
    weights = random_weights(block_diag([*parts, csr_array((3, 3))], format="csr"))
    matrix = dense(weights, 0)
    b = matrix @ gaussian(len(matrix), 1)[:, 0]
    assert np.allclose(matrix @ Multigrid(weights).solve(b, tolerance=1e-9), b, atol=1e-6)


@pytest.mark.parametrize("d", [1, 2, 10])
def test_cycle_is_symmetric_and_positive_definite(d):
    weights = random_weights(undirected(knn_matrix(gaussian(1201, d), 3)))
    cycle = Multigrid(weights, 1e-3).cycle(np.eye(1201))
    assert np.allclose(cycle, cycle.T)
    assert np.linalg.eigvalsh(cycle)[0] > 0
