"""Density and dimension from lists as people have them: ranked, filtered, and with copies."""

import numpy as np
import pytest
from scipy.stats import spearmanr

import hopmap
from benchmarks import cases, pipelines
from tests.samples import gaussian, knn

DIGITS = cases.real("digits", k=20)
DISTANCES, LISTS = knn(DIGITS.points, 20)


def analyze(**data):
    return hopmap.analyze(**data, compute=["density", "dimension"])


def disagreement(radius, truth):
    return 1 - spearmanr(radius, truth, nan_policy="omit").statistic


@pytest.mark.parametrize("name", ["zipcodes", "digits", "pbmc"])
def test_the_order_within_lists_sharpens_the_radii(name):
    case = cases.real(name, k=15, n=3000)
    ranked, plain = (
        disagreement(analyze(neighbors=lists).radius, case.radius)
        for lists in (knn(case.points, 15)[1], case.neighbors)
    )
    assert ranked < 0.7 * plain


@pytest.mark.parametrize("pipeline", pipelines.PIPELINES)
@pytest.mark.parametrize(("order", "bound"), [(list, 0.06), (sorted, 0.15)])
def test_filtered_lists_give_the_radii_of_the_whole(pipeline, order, bound):
    lists, rows = pipeline(np.random.default_rng(0), DISTANCES, LISTS)
    result = analyze(neighbors=list(map(order, lists)))
    assert np.isfinite(result.radius).mean() > 0.98
    assert disagreement(result.radius, DIGITS.radius[rows]) < bound
    # The digits read an eighth low even from their whole lists.
    assert result.dimension == pytest.approx(DIGITS.dimension, rel=0.25)


def test_an_item_that_nobody_may_list_keeps_its_place():
    is_hidden = np.arange(len(LISTS)) % 20 == 0
    before = analyze(neighbors=LISTS).density_percentile[is_hidden]
    after = analyze(neighbors=[row[~is_hidden[row]].tolist() for row in LISTS]).density_percentile
    # Taken for outliers, they would fall by over 40 points.
    assert np.median(after[is_hidden]) == pytest.approx(np.median(before), abs=20)
    assert spearmanr(after[is_hidden], before).statistic > 0.6


@pytest.mark.parametrize("distances", [None, "ignore", "plain"])
def test_an_id_that_is_only_ever_listed_has_no_density(distances):
    sources = np.repeat(np.arange(50, len(LISTS)), 20)
    edges = {"source": sources, "target": LISTS[50:].ravel(), "distance": DISTANCES[50:].ravel()}
    result = analyze(edges=edges, distances=distances)
    for column in ("log_density", "log_density_error", "density_percentile", "radius"):
        assert np.array_equal(np.isnan(getattr(result, column)), result.ids.astype(int) < 50)
    assert result.summary["density"]["unknown"] == 50


@pytest.mark.parametrize("distances", [None, "plain"])
def test_a_threshold_puts_all_components_on_one_scale(distances):
    points = np.r_[gaussian(800, 3), 30 + 0.7 * gaussian(800, 3, seed=1)]
    lengths, lists = knn(points, 15)
    lists[lengths > np.quantile(lengths, 0.8)] = -1
    result = analyze(neighbors={"indices": lists, "distances": lengths}, distances=distances)
    assert result.summary["density"]["one_scale"]
    assert disagreement(result.radius, lengths[:, -1]) < 0.03


@pytest.mark.parametrize("order", [np.array, np.sort])
def test_a_heap_of_copies_leaves_the_dimension_alone(order):
    points = gaussian(2000, 4)
    lists = knn(np.r_[points, np.zeros((900, 4))], 15)[1]
    assert analyze(neighbors=order(lists)).dimension == pytest.approx(4, rel=0.12)


def test_copies_merge_in_spite_of_rounding():
    points = np.r_[gaussian(1000, 3), np.full((40, 3), 4.0)]
    exact, noisy = analyze(points=points), analyze(points=points + 1e-7 * gaussian(1040, 3, seed=1))
    np.testing.assert_allclose(noisy.log_density, exact.log_density, atol=1e-3)
    vectors = gaussian(500, 20).astype(np.float32)
    result = analyze(points=np.r_[vectors, 3 * vectors], metric="cosine")
    assert np.array_equal(result.log_density[:500], result.log_density[500:])
    np.testing.assert_allclose(
        result.radius[:500], analyze(points=vectors, metric="cosine").radius, 1e-4
    )


def test_a_fill_value_does_not_drag_its_neighbours_down():
    points = gaussian(1500, 2)
    plain = analyze(points=points, k=15).log_density
    filled = analyze(points=np.r_[points, [[9.97e36, 0]]], k=15).log_density
    assert filled.argmin() == 1500
    assert np.quantile(np.abs(filled[:-1] - plain), 0.99) < 0.3


@pytest.mark.parametrize("given", ["ranked", "links", "undirected", "points"])
def test_error_bars_hold_the_truth_about_nine_times_in_ten(given):
    held = []
    for family, d in [(cases.clusters, 2), (cases.ring, 3), (cases.banana, 5), (cases.normal, 8)]:
        case = cases.simulated(family, d=d, n=1500, k=15)
        data = {
            "ranked": {"neighbors": knn(case.points, 15)[1]},
            "links": {"neighbors": case.neighbors},
            "undirected": {"adjacency": case.undirected, "direction_method": "learned"},
            "points": {"points": case.points},
        }
        result = analyze(**data[given])
        error = result.log_density - case.log_density
        error -= 0 if given == "points" else error.mean()
        held.append(np.mean(np.abs(error) < 1.645 * result.log_density_error))
    assert 0.8 < np.mean(held) < 0.97


def test_halves_of_real_data_agree_within_their_errors():
    points = cases.real("pbmc", k=15).points
    halves = [analyze(points=half) for half in (points[::2], points[1::2])]
    levels, errors = (
        [np.median(getattr(half, name)) for half in halves]
        for name in ("log_density", "log_density_error")
    )
    assert abs(levels[0] - levels[1]) < 2 * np.hypot(*errors)


def test_the_range_for_clumps_on_a_plane_holds_two():
    found = analyze(points=cases.real("zipcodes", k=15, n=4000).points).summary
    assert found["dimension"]["low"] <= 2 <= found["dimension"]["high"]
    assert found["density"]["dimension"] == 2
