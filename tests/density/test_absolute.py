"""Density from points, or from a graph with distances."""

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.neighbors import KernelDensity

import hopmap
from benchmarks import cases
from tests.samples import gaussian, knn, uniform


def density(**data):
    return hopmap.analyze(**data, compute=["density"])


def from_distances(distances, indices, **options):
    lists = {"indices": indices, "distances": distances}
    return density(neighbors=lists, distances="plain", **options)


@pytest.mark.parametrize(("family", "d"), [(cases.clusters, 2), (cases.normal, 8)])
def test_points_beat_the_best_kernel_and_the_bare_graph(family, d):
    case = cases.simulated(family, d=d, n=2000, k=15, seed=5)
    result, sample = density(points=case.points, k=15), slice(200)
    assert result.summary["density"]["absolute"]
    np.testing.assert_allclose(result.radius, case.radius, rtol=1e-5)
    error = np.abs(result.log_density - case.log_density)
    for bandwidth in np.geomspace(0.1, 1.5, 8):
        kernel = KernelDensity(bandwidth=bandwidth).fit(case.points)
        theirs = kernel.score_samples(case.points[sample]) - case.log_density[sample]
        assert error[sample].mean() < np.abs(theirs).mean()
    bare = density(neighbors=case.neighbors).log_density - case.log_density
    assert error.mean() < np.abs(bare - np.median(bare)).mean()


@pytest.mark.parametrize(
    ("family", "d"), [(cases.box, 1), (cases.waves, 2), (cases.sphere, 7), (cases.box, 10)]
)
def test_the_density_is_per_volume_of_the_manifold(family, d):
    points, truth = family(np.random.default_rng(1), 3000, d)
    # At this scale, a dimension that is off by 0.05 shifts the log density by 0.35.
    result = density(points=1000 * points)
    assert result.summary["density"]["dimension"] == d
    assert np.median(result.log_density - truth) == pytest.approx(-d * np.log(1000), abs=0.3)


def test_a_given_dimension_is_kept():
    result = density(points=gaussian(500, 3), dimension=2.5)
    assert result.summary["density"]["dimension"] == 2.5


def test_separate_clusters_are_ranked_together():
    result = density(points=np.r_[uniform(1000, 2), 10 + 3 * uniform(1000, 2, seed=1)])
    assert result.summary["input"]["components"] == 2
    levels = np.median(result.log_density.reshape(2, -1), axis=1)
    np.testing.assert_allclose(levels, np.log([1 / 2, 1 / 18]), atol=0.1)
    assert result.density_percentile[:1000].min() > result.density_percentile[1000:].max()


def test_equal_points_weigh_by_their_count():
    points = uniform(2000, 2)
    left = points[:, 0] < 0.5
    result = density(points=np.r_[points, points[left], points[left]])
    values = result.log_density[:2000]
    assert np.median(values[left]) == pytest.approx(np.log(1.5), abs=0.1)
    assert np.median(values[~left]) == pytest.approx(np.log(0.5), abs=0.1)
    ranks = rankdata(result.log_density)
    np.testing.assert_allclose(result.density_percentile, 100 * (ranks - 0.5) / len(ranks))


def test_hundreds_of_zero_distances_come_out_finite_and_dense():
    points = np.r_[gaussian(1500, 2), np.full((300, 2), 0.5)]
    result = from_distances(*knn(points, 10))
    assert np.isfinite([result.log_density, result.radius]).all()
    assert result.radius.min() > 0
    assert np.median(result.density_percentile[1500:]) > 80
    truth = -0.5 * (points[:1500] ** 2).sum(axis=1) - np.log(2 * np.pi * 1800 / 1500)
    assert np.median(np.abs(result.log_density[:1500] - truth)) < 0.2


def test_lists_of_unequal_length_give_one_density():
    points = uniform(3000, 2)
    distances, indices = knn(points, 20)
    short = points[:, 0] < 0.3
    indices[short, 10:] = -1
    indices[:20] = -1
    values = from_distances(distances, indices).log_density
    assert np.isnan(values[:20]).all() and np.isfinite(values[20:]).all()
    for part in (short, ~short):
        assert np.nanmedian(values[part]) == pytest.approx(0, abs=0.15)


def test_a_grid_is_flat_inside():
    points = np.indices((40, 40)).reshape(2, -1).T / 40
    inside = (np.abs(points - 0.5) < 0.3).all(axis=1)
    # Twelve neighbours fill a shell, so ties do not decide who is listed.
    values = density(points=points, k=12, dimension=2).log_density
    np.testing.assert_allclose(values[inside], 0, atol=0.3)


@pytest.mark.parametrize("n", [3, 5, 20])
def test_a_handful_of_points_comes_out_finite(n):
    assert np.isfinite(density(points=gaussian(n, 2), dimension=2).log_density).all()
