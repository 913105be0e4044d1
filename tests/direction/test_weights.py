"""Undirected graphs whose edges have values: UMAP's, a function of distance, or anything else."""

import numpy as np
import pytest
from scipy.sparse import triu
from scipy.stats import spearmanr

import hopmap
from benchmarks import cases
from benchmarks.unions import connectivities
from hopmap.graph.structure import entry_rows, with_data
from tests.samples import gaussian, knn, knn_matrix, undirected

K = 14
POINTS = gaussian(700, 6) * np.linspace(1, 0.4, 6)
LISTS = knn_matrix(POINTS, K)
UNION = undirected(LISTS)
ROWS = entry_rows(UNION)
LENGTHS = np.linalg.norm(POINTS[ROWS] - POINTS[UNION.indices], axis=1)


def recover(matrix, **options):
    return hopmap.analyze(adjacency=matrix, compute=["directed", "density"], **options)


def method(result):
    return result.summary["directed"]["method"]


def wrong_share(result, truth=LISTS):
    return 1 - truth[result.directed.nonzero()].mean()


@pytest.fixture(scope="module")
def weights():
    return connectivities(POINTS, K)


@pytest.fixture(scope="module")
def bare():
    return recover(UNION)


@pytest.mark.parametrize("decimals", [7, 3])
def test_a_fuzzy_union_gives_nearly_the_true_lists_in_their_order(weights, decimals):
    result = recover(with_data(weights, weights.data.round(decimals).clip(1e-9)))
    assert method(result) == "fuzzy"
    assert wrong_share(result) < 0.01
    assert result.summary["directed"]["expected_correct"] == pytest.approx(
        1 - wrong_share(result), abs=0.005
    )
    sources, targets = result.directed.nonzero()
    lengths = np.linalg.norm(POINTS[sources] - POINTS[targets], axis=1).reshape(-1, K)
    assert np.corrcoef(result.ranks, lengths.argsort().argsort().ravel())[0, 1] > 0.9


@pytest.mark.parametrize("name", ["zipcodes", "digits", "pbmc"])
def test_real_connectivities_give_the_arcs_and_the_radii(name):
    case = cases.real(name, k=K, n=1200)
    result = recover(connectivities(case.points, K))
    assert wrong_share(result, case.arcs) < 0.015
    assert spearmanr(result.radius, case.radius)[0] > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_few_wrong_bridges_do_not_flatten_the_step_between_clusters(seed):
    points = np.random.default_rng(seed).standard_normal((1200, 8))
    points[:400] = 0.6 * points[:400] + 4.5 * np.eye(8)[0]
    truth, found = knn(points, K)[0][:, -1], recover(connectivities(points, K)).radius

    def step(radius):
        return np.log(radius[400:]).mean() - np.log(radius[:400]).mean()

    # Taking every recovered arc as certain gives half the step, and a correlation below 0.95.
    assert step(found) == pytest.approx(step(truth), rel=0.3)
    assert spearmanr(found, truth)[0] > 0.97


def test_a_smaller_k_takes_the_nearest_of_a_fuzzy_union(weights):
    result = recover(weights, k=7)
    assert method(result) == "fuzzy"
    assert wrong_share(result, knn_matrix(POINTS, 7)) < 0.12
    assert spearmanr(result.radius, knn(POINTS, 7)[0][:, -1])[0] > 0.93


@pytest.mark.parametrize("kept", ["region", "most"])
def test_a_subset_of_the_cells_still_gains_from_its_weights(weights, kept):
    rows = np.flatnonzero(POINTS[:, 0] < 1.5 if kept == "region" else np.arange(700) % 20 > 0)
    truth, radius = LISTS[rows][:, rows], knn(POINTS, K)[0][rows, -1]
    result, without = (recover(graph[rows][:, rows]) for graph in (weights, UNION))
    assert wrong_share(result, truth) < 0.7 * wrong_share(without, truth)
    assert spearmanr(result.radius, radius)[0] > 0.93


@pytest.mark.parametrize("values", [LENGTHS, -LENGTHS, np.exp(-(LENGTHS**2))], ids="+-e")
def test_any_one_function_of_distance_gives_the_true_lists(values):
    result = recover(with_data(UNION, values))
    assert method(result) == "rank"
    assert wrong_share(result) == 0
    nearest = result.directed.indices[result.ranks == 0]
    assert (nearest == knn(POINTS, 1)[1][:, 0]).all()


def adaptive_gaussian():
    """scanpy's `method="gauss"`."""
    widths = np.median(knn(POINTS, K)[0] ** 2, axis=1)[[ROWS, UNION.indices]]
    total = widths.sum(axis=0)
    return with_data(
        UNION, np.sqrt(2 * np.sqrt(widths.prod(axis=0)) / total) * np.exp(-(LENGTHS**2) / total)
    )


def random_weights():
    """From 0 to 1, with a 1 at nearly every vertex."""
    values = np.random.default_rng(0).uniform(0, 1.25, UNION.nnz).clip(max=1)
    upper = triu(with_data(UNION, values))
    return (upper + upper.T).tocsr()


def shared_counts():
    return UNION + UNION * (UNION.astype(float) @ UNION)


@pytest.mark.parametrize("make", [adaptive_gaussian, random_weights, shared_counts])
def test_other_weights_change_nothing(bare, make):
    result = recover(make())
    assert method(result) == method(bare)
    assert (result.directed != bare.directed).nnz == 0
    assert result.radius == pytest.approx(bare.radius)


def test_weights_can_be_ignored(weights, bare):
    assert (recover(weights, distances="ignore").directed != bare.directed).nnz == 0
