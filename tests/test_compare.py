"""Two groups in one graph, where the true ratio of their densities is known."""

import numpy as np
import pytest

import hopmap
from hopmap.compare.scales import smooth_groups
from hopmap.solvers.diffusion import diffused
from tests.samples import gaussian, knn, knn_graph, knn_matrix, undirected

POINTS = gaussian(2400, 3)
LISTS = knn(POINTS, 15)[1]


def compare(group, **given):
    given = given or {"neighbors": LISTS}
    return hopmap.analyze(**given, labels={"group": group}, compare="group", compute=["directed"])


@pytest.mark.parametrize("form", ["points", "neighbors", "adjacency"])
def test_the_ratio_of_two_normals_is_linear(form):
    second = np.arange(2400) % 3 == 0
    points = POINTS + np.outer(second, [1, 0, 0])
    given = {"points": points, "neighbors": knn(points, 15)[1]}
    given["adjacency"] = undirected(knn_matrix(points, 15))
    result = compare(np.where(second, "treated", "control"), **{form: given[form]})
    error = np.abs(result.log_ratio - (points[:, 0] - 0.5))
    # A constant would be off by 0.9.
    assert error.mean() < 0.25
    # The bars leave out the blur, which is greatest at the rim.
    assert np.mean(error < 1.96 * result.log_ratio_error) > 0.7
    summary = result.summary["compare"]
    assert summary["differ"]
    assert summary["second"] == {"value": "treated", "size": 800}


def test_swapping_the_groups_changes_only_the_sign():
    second = POINTS[:, 0] + gaussian(2400, 1, seed=1)[:, 0] > 1
    one, other = compare(second), compare(~second)
    np.testing.assert_allclose(one.log_ratio, -other.log_ratio, atol=1e-3)
    np.testing.assert_allclose(one.log_ratio_error, other.log_ratio_error, rtol=1e-3)


def test_like_groups_raise_few_alarms():
    rng, links = np.random.default_rng(0), knn_graph(POINTS[:600], 10)[0].union
    groups = rng.random((100, 600)) < 0.2
    p = [smooth_groups(links, np.arange(600), each, seed=0).p_value for each in groups]
    assert np.mean(np.array(p) < 0.05) <= 0.08
    result = compare(rng.random(2400) < 0.3)
    assert np.mean(np.abs(result.log_ratio) > 1.96 * result.log_ratio_error) < 0.05
    assert not result.summary["compare"]["clusters"]


def test_the_cluster_that_changed_is_named():
    blob = np.arange(2400) % 4
    second = np.random.default_rng(0).random(2400) < np.where(blob == 2, 0.8, 0.4)
    result = compare(second, points=POINTS + 9 * np.eye(4, 3)[blob])
    top = result.summary["compare"]["clusters"][0]
    np.testing.assert_array_equal(result.cluster == top["cluster"], blob == 2)
    truth = np.log(np.mean(blob[second] == 2) / np.mean(blob[~second] == 2))
    assert top["log_ratio"] == pytest.approx(truth, abs=0.01)
    assert result.clusters()["log_ratio"][top["cluster"]].as_py() == top["log_ratio"]


def test_rows_in_neither_group_take_the_ratio_around_them():
    group = np.where(POINTS[:, 0] > 0, 10, 9).astype(object)
    group[::2] = None
    far = np.r_[POINTS, gaussian(50, 3) + 99]
    result = compare([*group, *[None] * 50], points=far)
    assert result.summary["compare"]["second"]["value"] == "10"
    assert np.mean((result.log_ratio[:2400:2] > 0) == (POINTS[::2, 0] > 0)) > 0.93
    assert np.isnan(result.log_ratio[2400:]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"compare": "three"}, "3 values: 'a', 'b', 'c'"),
        ({"compare": "one"}, "1 value: 'a'"),
        ({"compare": "nine"}, "no label; choose from 'three', 'one'"),
        ({"resolution": 0}, "resolution=0"),
    ],
)
def test_bad_options_are_explained(options, message):
    labels = {"three": list("cab") * 10, "one": ["a", ""] * 15}
    with pytest.raises(hopmap.InvalidInput, match=message):
        hopmap.analyze(points=POINTS[:30], labels=labels, **options)


def test_diffusion_is_a_power_of_the_walk():
    links, values = undirected(knn_matrix(POINTS[:50], 4)), gaussian(50, 11)
    walk = links.toarray() + np.eye(50)
    walk /= walk.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(diffused(links, values, 3), walk @ walk @ walk @ values, atol=1e-5)
