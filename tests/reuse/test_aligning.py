"""A later run keeps the map, the cluster numbers and the density scale of an earlier one."""

import numpy as np
import pytest
from sklearn.metrics import silhouette_score

import hopmap
from tests.samples import boxes_overlap, gaussian, knn, uniform

BLOB = np.arange(3000) % 5
POINTS = gaussian(3000, 8) + 4 * np.eye(5, 8)[BLOB]
pytestmark = pytest.mark.filterwarnings("ignore::hopmap.HopmapWarning")


def analyze(rows, points=POINTS, compute=("density", "embedding"), **keywords):
    rows = np.array(rows)
    return hopmap.analyze(neighbors=knn(points[rows], 12)[1], ids=rows, compute=compute, **keywords)


@pytest.fixture(scope="module")
def old():
    return analyze(range(800), compute=["all"])


def moves(later, old):
    """Of the ids that both have, over the old map's radius."""
    _, ours, theirs = np.intersect1d(later.ids, old.ids, return_indices=True)
    lengths = np.linalg.norm(later.embedding[ours] - old.embedding[theirs], axis=1)
    return lengths / np.sqrt(old.embedding.var(axis=0).sum())


def recall(result):
    found = knn(result.embedding, 12)[1]
    return result.graph[np.arange(len(found)).repeat(12), found.ravel()].mean()


def codes(result):
    return [warning["code"] for warning in result.summary["warnings"]]


def test_the_same_input_changes_nothing(old):
    assert analyze(range(800), compute=["all"], align_to=old).vertices() == old.vertices()


def test_a_few_more_rows_move_little_and_densities_subtract(old):
    rows = np.random.default_rng(0).permutation(np.arange(10, 850))
    later, back = analyze(rows, compute=["all"], align_to=old), rows.argsort()[:790]
    assert np.median(moves(later, old)) < 0.03
    assert recall(later) > 0.92 * recall(analyze(rows))
    assert later.summary["embedding"]["recall"] == pytest.approx(recall(later))
    assert later.summary["aligned"] == {
        "shared": 790,
        "added": 50,
        "removed": 10,
        "median_move": pytest.approx(np.median(moves(later, old))),
        "next_cluster": max(later.cluster.max(), old.cluster.max()) + 1,
    }
    assert np.median(later.log_density[back] - old.log_density[10:]) == pytest.approx(0)
    assert np.median(later.radius[back] / old.radius[10:]) == pytest.approx(1)
    assert later.summary["density"]["dimension"] == old.summary["density"]["dimension"]
    assert ((later.eigenmap[back] * old.eigenmap[10:]).sum(axis=0) > 0).all()


def test_the_map_stays_good_until_no_first_row_is_left(old):
    later = old
    for start in range(80, 1000, 80):
        earlier, later = later, analyze(range(start, start + 800), align_to=later)
        assert np.median(moves(later, earlier)) < 0.1
    fresh, blob = analyze(later.ids.astype(int)), BLOB[later.ids.astype(int)]
    assert recall(later) > 0.92 * recall(fresh)
    assert silhouette_score(later.embedding, blob) > silhouette_score(fresh.embedding, blob) - 0.1


def test_an_item_that_has_changed_goes_to_its_new_neighbours(old):
    points = POINTS.copy()
    points[0] = 4 * np.eye(5, 8)[3]
    layout = analyze(range(800), points, align_to=old).embedding
    assert (BLOB[knn(layout, 5)[1][0]] == 3).all()


@pytest.mark.parametrize("columns", [2, 8])
def test_a_new_component_gets_room_of_its_own(columns):
    points = gaussian(500, columns) + 100 * (np.arange(500) >= 400)[:, None]
    old = analyze(range(400), points)
    later = analyze(range(500), points, align_to=old)
    assert not boxes_overlap(later.embedding, later.component)
    assert moves(later, old).max() < 0.05


def test_a_plane_keeps_its_true_shape():
    points = uniform(700, 2)
    later = analyze(range(700), points, align_to=(old := analyze(range(650), points)))
    assert recall(later) > 0.98
    assert np.median(moves(later, old)) < 0.03


def test_unrelated_lists_get_a_new_map_and_a_warning(old):
    later = analyze(range(800), POINTS[np.random.default_rng(0).permutation(3000)], align_to=old)
    assert "map_redrawn" in codes(later)
    assert recall(later) > 0.9 * recall(old)


def test_clusters_keep_their_numbers_and_none_is_given_twice():
    blob = np.repeat([0, 1, 2, 2, 2, 3], [150, 100, 70, 100, 100, 60])
    points = gaussian(580, 3) + 30 * blob[:, None]
    nights = [range(320), range(150, 520), [*range(150, 250), *range(520, 580)]]
    result, numbers = None, []
    for rows in nights:
        result = analyze(rows, points, ["clusters"], align_to=result)
        numbers.append(dict(zip(blob[list(rows)], result.cluster, strict=True)))
        assert result.clusters()["cluster"].to_pylist() == sorted(numbers[-1].values())
    assert numbers == [{0: 0, 1: 1, 2: 2}, {1: 1, 2: 2}, {1: 1, 3: 3}]


def test_points_keep_their_k_and_their_absolute_density():
    old = hopmap.analyze(points=POINTS[:300, :3], compute=["density"])
    later = hopmap.analyze(points=POINTS[:900, :3], compute=["density"], align_to=old)
    np.testing.assert_allclose(later.radius, knn(POINTS[:900, :3], old.options.k)[0][:, -1])


def test_what_cannot_be_aligned_is_refused(old):
    with pytest.raises(hopmap.InvalidInput, match="shares 0 ids"):
        analyze(range(900, 1000), align_to=old)
    with pytest.raises(hopmap.InvalidInput, match="n_components=3 differs"):
        analyze(range(100), align_to=old, n_components=3)
    with pytest.raises(hopmap.InvalidInput, match="give one of them"):
        analyze(range(100), align_to=old, onto=old)
