"""Rules about input that only the whole analysis can show."""

import numpy as np
import pytest
from scipy import sparse

import hopmap
from tests.samples import knn, knn_matrix, undirected, uniform

POINTS = uniform(400, 2)
DISTANCES, INDICES = knn(POINTS, 10)
WITH_SELF = np.c_[np.arange(400), INDICES]


def described(**arguments):
    return hopmap.analyze(**arguments, compute=["density"]).summary["input"]


def test_k_is_measured_from_the_rows_and_the_summary_tells_the_reading(saved):
    summary = described(path=saved(lambda file: np.savetxt(file, WITH_SELF + 1)))
    assert (summary["kind"], summary["k"], summary["edges"]) == ("neighbors", 10, 4000)
    assert {"Took the neighbours as 1-based row numbers.", "Dropped 400 self loops."} <= set(
        summary["notes"]
    )


def test_squared_distances_give_the_radius_of_plain_ones(saved):
    squared = np.c_[np.full(400, -1e-9), DISTANCES**2]
    path = saved(lambda file: np.savez(file, I=WITH_SELF, D=squared))
    result = hopmap.analyze(path, key="I", distance_key="D", distances="squared", compute="density")
    np.testing.assert_allclose(result.radius, DISTANCES[:, -1], rtol=1e-5)


def test_edges_that_are_listed_once_are_undirected():
    graph = undirected(knn_matrix(POINTS, 10))
    summary = described(edges=np.column_stack(sparse.triu(graph).nonzero()))
    assert (summary["directed"], summary["k"], summary["edges"]) == (False, 10, graph.nnz)


def test_islands_and_isolated_vertices_are_components_of_their_own():
    result = hopmap.analyze(neighbors=[*INDICES.tolist(), [401], [400], []], compute="density")
    assert result.component[-4:].tolist() == [0, 1, 1, 2]
    assert np.isfinite(result.log_density[:400]).all()


def test_equal_points_get_equal_finite_values():
    result = hopmap.analyze(points=np.r_[POINTS, POINTS[:1].repeat(50, 0)], compute="density")
    assert np.isfinite(result.log_density).all()
    assert (result.log_density[400:] == result.log_density[0]).all()


def test_an_explicit_k_is_refused_where_the_default_shrinks():
    with pytest.raises(hopmap.InvalidInput, match="largest possible k is 4"):
        described(points=POINTS[:5], k=5)
    assert described(points=POINTS[:5])["k"] < 5


def test_float32_points_far_from_the_origin_keep_their_neighbors():
    far = (uniform(300, 20) + 1000).astype(np.float32)
    result = hopmap.analyze(points=far, k=5, compute="directed")
    assert (result.directed != knn_matrix(far.astype(float) - 1000, 5)).nnz == 0
