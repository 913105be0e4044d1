from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.sparse import block_diag, csr_array, eye_array
from sklearn.datasets import load_digits

import hopmap
from hopmap.dimension.stage import estimate_dimension
from hopmap.graph.structure import build_graph
from tests.samples import gaussian, knn, knn_matrix, undirected, uniform


def sphere(n, d, seed=0):
    points = gaussian(n, d + 1, seed)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def graph_of(matrix, k, **kind):
    return build_graph(csr_array(matrix), k=k, **kind)[0]


def with_distances(points, k):
    distances, neighbors = knn(points, k)
    indptr = np.arange(0, neighbors.size + 1, k, dtype=np.int32)
    links = (distances.ravel(), neighbors.ravel().astype(np.int32), indptr)
    return graph_of(csr_array(links, shape=(len(points),) * 2), k, data="distances")


def overlap(graph):
    return estimate_dimension(graph, method="overlap")


def distance(graph):
    return estimate_dimension(graph, method="distance")


def test_doubling_counts_what_matrix_powers_count():
    matrix = knn_matrix(gaussian(400, 3), 8)
    ball = matrix.astype(int) + eye_array(400)
    found = estimate_dimension(graph_of(matrix, 8), method="doubling")
    assert found.estimate == pytest.approx(np.log2((ball @ ball).nnz / ball.nnz))


def test_distance_is_the_levina_bickel_estimate():
    points = gaussian(500, 4)
    lengths = knn(points, 10)[0]
    expected = 1 / np.log(lengths[:, -1:] / lengths[:, :-1]).mean()
    assert distance(with_distances(points, 10)).estimate == pytest.approx(expected, rel=1e-3)


def test_distance_is_not_swayed_by_duplicates():
    points = uniform(1500, 3)
    repeated = np.repeat(points, np.random.default_rng(0).integers(1, 4, 1500), axis=0)
    assert distance(with_distances(repeated, 20)).estimate == pytest.approx(3, rel=0.1)


@pytest.mark.parametrize(
    ("side", "d", "k"), [(500, 1, 12), (30, 2, 4), (30, 2, 8), (30, 2, 14), (10, 3, 6), (10, 3, 20)]
)
def test_distance_survives_the_ties_of_a_grid(side, d, k):
    grid = 0.1 * np.array(list(product(range(side), repeat=d)))
    found = distance(with_distances(grid, k))
    assert found.estimate == pytest.approx(d, rel=0.25)
    assert found.low <= d <= found.high


@pytest.mark.parametrize(
    ("sample", "d", "n", "k"),
    [
        (uniform, 1, 1000, 10),
        (gaussian, 2, 20_000, 5),
        (uniform, 3, 1500, 150),
        (sphere, 6, 2000, 15),
        (uniform, 12, 2000, 20),
        (gaussian, 25, 3000, 12),
    ],
)
def test_overlap_finds_the_dimension_with_or_without_direction(sample, d, n, k):
    matrix = knn_matrix(sample(n, d), k)
    # E_CAP, the best published estimator, is 20 to 50% off on most of these.
    assert overlap(graph_of(matrix, k)).estimate == pytest.approx(d, rel=0.1)
    union = graph_of(undirected(matrix), k, directed=False)
    assert overlap(union).estimate == pytest.approx(d, rel=0.12)


def test_overlap_reads_many_components_and_ignores_strays():
    islands = [knn_matrix(gaussian(100, 4, seed), 10) for seed in range(30)]
    pairs = [csr_array(np.array([[0, 1], [1, 0]], np.int8))] * 20
    plain, with_strays = (graph_of(block_diag(parts), 10) for parts in (islands, islands + pairs))
    assert overlap(plain).estimate == pytest.approx(4, rel=0.15)
    assert overlap(with_strays).estimate == pytest.approx(overlap(plain).estimate)


@pytest.mark.parametrize("method", ["overlap", "doubling", "distance"])
def test_numbering_and_scale_do_not_matter(method):
    points = gaussian(800, 5)
    moved = 1e4 * np.random.default_rng(1).permutation(points)
    first, second = (
        estimate_dimension(with_distances(cloud, 12), method=method) for cloud in (points, moved)
    )
    assert first.estimate == pytest.approx(second.estimate, rel=1e-4)
    if method != "doubling":
        assert [first.low, first.high] == pytest.approx([second.low, second.high], rel=1e-4)


@pytest.mark.parametrize("method", ["overlap", "doubling", "distance"])
def test_a_clique_of_equal_distances_has_no_dimension(method):
    found = estimate_dimension(with_distances(np.eye(6), 5), method=method)
    assert found.estimate is None
    assert "k" in found.reason


def test_ranges_hold_the_truth_about_nine_times_in_ten():
    rng = np.random.default_rng(7)
    held = []
    for seed in range(120):
        d, n, k = (
            int(np.exp(rng.uniform(*np.log(span)))) for span in [(1.5, 25), (150, 2000), (4, 40)]
        )
        graph = with_distances((uniform, gaussian, sphere)[seed % 3](n, d, seed), k)
        union = replace(graph, arcs=graph.union, directed=False, distances=None)
        found = overlap(graph), overlap(union), distance(graph)
        held.append([one.low <= d <= one.high for one in found])
        assert all(one.low <= one.estimate <= one.high < 4 * one.low for one in found)
    # The standard error of each share is 0.03, and these shapes are among the easier ones.
    assert (np.mean(held, axis=0) > 0.84).all()


def test_points_and_their_graph_agree_on_real_data():
    from_points = hopmap.analyze(points=load_digits().data, k=15, compute=["dimension", "directed"])
    from_graph = hopmap.analyze(adjacency=from_points.directed, compute=["dimension"])
    assert from_graph.dimension == pytest.approx(from_points.dimension, rel=0.15)
