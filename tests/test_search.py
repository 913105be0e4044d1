import numpy as np
import pytest
from scipy.spatial.distance import cdist

from hopmap.graph.search import nearest, scan
from hopmap.graph.search.approximate import search_approximately
from hopmap.graph.search.descent import Descent
from hopmap.graph.search.queries import PointIndex
from hopmap.graph.search.shortlists import Shortlists, lifted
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


@pytest.mark.parametrize("apart", [0, 3, 300])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_passing_over_cells_loses_no_neighbor(apart, dtype):
    clusters = apart * gaussian(30, 12, seed=1)[np.arange(3900) % 30]
    points = (clusters + gaussian(3900, 12) * np.exp(gaussian(3900, 1, seed=2))).astype(dtype)
    points[0, 0] = points[-1, 1] = 1e12
    old, new = points[:3200], points[3200:]
    found = PointIndex(old).nearest(new, 9)[1]
    np.testing.assert_allclose(found, np.sort(cdist(new, old))[:, :9], rtol=1e-10)


def test_a_point_is_not_its_own_neighbor_among_equal_ones():
    found = nearest(np.repeat(gaussian(20, 2), 10, axis=0), 4)
    assert (found.indices != np.arange(200)[:, None]).all()
    assert (found.indices // 10 == np.arange(200)[:, None] // 10).all()


@pytest.mark.parametrize("columns", [32, 128])
def test_approximate_search_keeps_its_promise_and_states_its_recall(columns):
    points = np.tanh(gaussian(8000, 8) @ gaussian(8, columns, seed=1) / 3)
    indices, _, stated = search_approximately(points, 10, seed=0, progress=unreported)
    recall = (indices[:, :, None] == knn(points, 10)[1][:, None]).any(axis=2).mean()
    assert 0.98 <= recall < 1
    assert stated == pytest.approx(recall, abs=0.005)


def test_a_cloud_with_no_leading_axes_gets_the_same_lists_on_any_number_of_threads(monkeypatch):
    points, found = gaussian(6000, 40).astype(np.float32), []
    for threads in ("1", "3"):
        monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
        found.append(search_approximately(points, 5, seed=0, progress=unreported)[0])
    assert np.array_equal(*found)
    assert (found[0][:, :, None] == knn(points, 5)[1][:, None]).any(axis=2).mean() >= 0.98


def test_clusters_too_tight_for_float32_cells_are_searched_exactly():
    points = gaussian(900, 40) + 1e5 * np.repeat(gaussian(3, 40, seed=1), 300, axis=0)
    indices, _, stated = search_approximately(points, 7, seed=0, progress=unreported)
    assert stated == 1
    assert np.array_equal(indices, true_neighbors(points, 7)[0])


@pytest.mark.parametrize(("count", "width"), [(5, 8), (700, 1), (700, 2), (700, 33)])
def test_shortlists_hold_the_nearest_targets(count, width):
    queries, targets = gaussian(300, 9), gaussian(count, 9, seed=1)
    found = Shortlists.of(lifted(queries), lifted(targets), width).nearest_first()
    assert np.array_equal(found[:, :count], np.argsort(cdist(queries, targets))[:, :width])
    assert (found[:, count:] == -1).all()


def test_descent_finds_the_neighbors_from_a_random_few():
    points = gaussian(1500, 5)
    lists = Shortlists.of(lifted(points), lifted(points[:100]), 14)
    descent = Descent(lifted(points), lists, circle=22)
    for _ in range(8):
        descent.round(unreported)
    np.testing.assert_allclose(
        lists.sq_dist, np.square(points[lists.rows] - points[:, None]).sum(axis=2), atol=1e-4
    )
    assert (np.diff(np.sort(lists.rows)) > 0).all()
    assert (knn(points, 7)[1][:, :, None] == lists.rows[:, None]).any(axis=2).mean() > 0.99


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
    _, distances, stated = search_approximately(points, 7, seed=0, progress=unreported)
    assert 0.98 <= stated < 1
    np.testing.assert_allclose(distances[:31], truth[:31], rtol=1e-6)
    assert set(slow) <= set(range(31))
