import numpy as np
import pytest
from scipy.spatial.distance import cdist

from hopmap.graph.search import nearest, scan
from hopmap.graph.search.cells import search_cells
from hopmap.graph.search.tree import search_tree
from hopmap.runtime.progress import unreported
from tests.samples import gaussian, knn


def true_neighbors(points, k):
    distances = cdist(points, points)
    np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1)[:, :k], np.sort(distances, axis=1)[:, :k]


@pytest.mark.parametrize("columns", [1, 3, 40])
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_search_is_exact(columns, scale):
    points = scale * gaussian(900, columns)
    found, (indices, distances) = nearest(points, 7), true_neighbors(points, 7)
    assert found.summary.exact
    assert np.array_equal(found.indices, indices)
    assert np.allclose(found.distances, distances, rtol=1e-10, atol=0)


@pytest.mark.parametrize("columns", [3, 40])
def test_tight_float32_clusters_far_apart_keep_their_true_neighbors(columns):
    points = gaussian(900, columns) + 1e4 * np.repeat(gaussian(3, columns, seed=1), 300, axis=0)
    points = points.astype(np.float32)
    assert np.array_equal(nearest(points, 7).indices, true_neighbors(points, 7)[0])


def test_a_point_is_not_its_own_neighbor_among_equal_ones():
    found = nearest(np.repeat(gaussian(20, 2), 10, axis=0), 4)
    assert (found.indices != np.arange(200)[:, None]).all()
    assert (found.indices // 10 == np.arange(200)[:, None] // 10).all()


@pytest.mark.parametrize("columns", [32, 128])
def test_approximate_search_keeps_its_promise_and_states_its_recall(columns):
    points = np.tanh(gaussian(8000, 8) @ gaussian(8, columns, seed=1) / 3)
    indices, _, stated = search_cells(points, 10, seed=0, progress=unreported)
    recall = (indices[:, :, None] == knn(points, 10)[1][:, None]).any(axis=2).mean()
    assert 0.98 <= recall < 1
    assert stated == pytest.approx(recall, abs=0.005)


@pytest.mark.parametrize("fill", [9999, 99999999, -9.97e36])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_fill_values_send_only_their_own_rows_the_slow_way(monkeypatch, fill, dtype):
    points = np.tanh(gaussian(2500, 6) @ gaussian(6, 40, seed=1) / 3).astype(dtype)
    points[:30, 3], points[30, 5] = fill, fill
    truth, slow = true_neighbors(points, 7)[1], []

    def counted(points, k, rows):
        slow.extend(rows)
        return search_tree(points, k, rows=rows)

    monkeypatch.setattr(scan, "search_tree", counted)
    np.testing.assert_allclose(nearest(points, 7).distances, truth, rtol=1e-6)
    _, distances, stated = search_cells(points, 7, seed=0, progress=unreported)
    assert 0.98 <= stated < 1
    np.testing.assert_allclose(distances[:31], truth[:31], rtol=1e-6)
    assert set(slow) <= set(range(31))
