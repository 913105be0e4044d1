import numpy as np
import pytest
from scipy.linalg import eigh, orthogonal_procrustes, subspace_angles
from scipy.sparse import block_diag, csr_array, diags_array, lil_array

import hopmap
from tests.samples import boxes_overlap, gaussian, knn, knn_matrix, undirected


def line(n):
    return csr_array(diags_array([1.0, 1.0], offsets=[-1, 1], shape=(n, n)))


def ring(n):
    offsets = [1, 2, n - 1, n - 2]
    return undirected(csr_array(diags_array([1.0] * 4, offsets=offsets, shape=(n, n))))


def barely_joined(n):
    size = n // 4
    graph = lil_array(block_diag([knn_matrix(gaussian(size, 5, seed), 15) for seed in range(4)]))
    for cluster in range(3):
        graph[cluster * size, (cluster + 1) * size + 1] = 1
    return undirected(csr_array(graph))


def dense_solution(graph, laplacian, count):
    weights = graph.toarray().astype(float)
    degree = np.diag(weights.sum(axis=1))
    mass = degree if laplacian == "normalized" else None
    return eigh(degree - weights, mass, subset_by_index=(1, count))


@pytest.mark.parametrize("laplacian", ["normalized", "unnormalized"])
@pytest.mark.parametrize(
    ("graph", "count"),
    [
        (line(1200), 3),
        (ring(1000), 4),
        (barely_joined(1200), 2),
        (barely_joined(1200), 5),
        (undirected(knn_matrix(gaussian(1000, 20), 10)), 2),
        (undirected(knn_matrix(gaussian(1000, 2), 10)), 30),
        (undirected(knn_matrix(gaussian(100, 2), 10)), 2),
    ],
    ids=["line", "ring", "bridges", "past the bridges", "20-D", "many columns", "small"],
)
def test_eigenmap_matches_a_dense_solver(graph, count, laplacian):
    result = hopmap.analyze(
        adjacency=graph, compute=["eigenmap"], n_components=count, laplacian=laplacian
    )
    values, vectors = dense_solution(graph, laplacian, count)
    assert result.summary["eigenmap"]["eigenvalues"] == pytest.approx(values, rel=1e-5)
    assert subspace_angles(result.eigenmap, vectors).max() < 3e-3
    assert np.linalg.norm(result.eigenmap) == pytest.approx(np.linalg.norm(vectors), rel=1e-3)


def test_a_very_long_line_has_its_known_eigenvalues():
    n = 100_000
    result = hopmap.analyze(adjacency=line(n), compute=["eigenmap"], laplacian="unnormalized")
    expected = 4 * np.sin(np.pi * np.array([1, 2]) / (2 * n)) ** 2
    assert result.summary["eigenmap"]["eigenvalues"] == pytest.approx(expected, rel=1e-4)


def test_an_unconverged_eigenmap_is_an_error(monkeypatch):
    monkeypatch.setattr("hopmap.solvers.lobpcg._MAX_STEPS", 2)
    with pytest.raises(hopmap.NotConverged):
        hopmap.analyze(adjacency=line(1000), compute=["eigenmap"])


def test_each_component_has_its_own_eigenmap_and_its_own_place():
    parts = [undirected(knn_matrix(gaussian(n, 2, seed=n), 8)) for n in (500, 60)]
    graph = block_diag([*parts, line(2), csr_array((2, 2))], format="csr")
    result = hopmap.analyze(adjacency=graph, compute=["eigenmap"])
    assert not boxes_overlap(result.eigenmap, result.component)
    for label, part in enumerate(parts):
        with_constant = np.c_[result.eigenmap[result.component == label], np.ones(part.shape[0])]
        assert subspace_angles(with_constant, dense_solution(part, "normalized", 2)[1]).max() < 1e-3


@pytest.mark.parametrize("from_points", [True, False])
def test_sweep_gives_the_eigenmap_at_each_k_aligned_to_the_main_one(from_points):
    points = gaussian(500, 3) * [3, 2, 1]
    distances, indices = knn(points, 30)
    lists = {"neighbors": {"indices": indices, "distances": distances}, "distances": "plain"}
    given = {"points": points} if from_points else lists
    result = hopmap.analyze(**given, k=15, sweep="8,30", compute=["eigenmap"])
    assert list(result.sweep) == [8, 30]
    assert {"eigenmap_k8_1", "eigenmap_k30_2"} < set(result.vertices().column_names)
    for step in result.summary["eigenmap"]["sweep"]:
        values, vectors = dense_solution(undirected(knn_matrix(points, step["k"])), "normalized", 2)
        layout = result.sweep[step["k"]] - result.sweep[step["k"]].mean(axis=0)
        assert step["eigenvalues"] == pytest.approx(values, rel=1e-5)
        assert subspace_angles(layout, vectors - vectors.mean(axis=0)).max() < 1e-3
        assert np.allclose(orthogonal_procrustes(layout, result.eigenmap)[0], np.eye(2))
