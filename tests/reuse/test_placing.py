"""New rows onto a finished result. The true answers come from the coordinates."""

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.stats import spearmanr
from sklearn.neighbors import NearestNeighbors

import hopmap
from hopmap.solvers.insertion import insert
from tests.samples import gaussian, knn, knn_matrix, undirected

K = 12
CENTERS = 5 * np.eye(3, 5)


def blobs(n, seed):
    blob = np.arange(n) % 3
    return CENTERS[blob] + gaussian(n, 5, seed) * np.array([1, 1.5, 1.2])[blob, None]


OLD, NEW = blobs(1200, 0), blobs(300, 1)
DISTANCES, LISTS = NearestNeighbors(n_neighbors=K).fit(OLD).kneighbors(NEW)


@pytest.fixture(scope="module")
def from_lists():
    return hopmap.analyze(neighbors=knn(OLD, K)[1], compute=["all"])


@pytest.fixture(scope="module")
def from_points():
    return hopmap.analyze(points=OLD, k=K, compute=["all"])


def kept(old, placed):
    found = NearestNeighbors(n_neighbors=K).fit(old.embedding).kneighbors(placed.embedding)[1]
    return (found[:, :, None] == LISTS[:, None]).any(axis=2).mean()


def assert_same(placed, expected, rows=slice(None)):
    assert list(placed.columns) == list(expected.columns)
    for name, values in placed.columns.items():
        np.testing.assert_allclose(values, expected.columns[name][rows], rtol=1e-9, err_msg=name)


def test_lists_land_among_their_neighbours_on_the_old_scale(from_lists):
    before = {name: values.copy() for name, values in from_lists.columns.items()}
    placed = from_lists.place(neighbors=LISTS)
    assert list(placed.columns) == list(before)
    assert kept(from_lists, placed) > from_lists.summary["embedding"]["recall"] - 0.08
    assert spearmanr(placed.radius, DISTANCES[:, -1])[0] > 0.88
    assert np.mean(placed.cluster == from_lists.cluster[LISTS[:, 0]]) > 0.95
    # Both samples are of one distribution. The bounds are three standard errors.
    assert np.mean(placed.density_percentile) == pytest.approx(50, abs=5)
    assert np.mean(placed.outlier_score) == pytest.approx(from_lists.outlier_score.mean(), abs=0.2)
    miss = np.linalg.norm(placed.eigenmap - from_lists.eigenmap[LISTS[:, 0]], axis=1)
    assert np.median(miss) < 0.1 * from_lists.eigenmap.std()
    for name, values in before.items():
        np.testing.assert_array_equal(from_lists.columns[name], values)


@pytest.mark.parametrize("length", [3, 40])
def test_the_length_of_the_lists_does_not_shift_the_scale(from_lists, length):
    lists = NearestNeighbors(n_neighbors=length).fit(OLD).kneighbors(NEW)[1]
    placed, full = from_lists.place(neighbors=lists), from_lists.place(neighbors=LISTS)
    assert np.log(placed.radius / full.radius).mean() == pytest.approx(0, abs=0.03)


def test_lists_in_no_order_go_onto_an_undirected_graph():
    old = hopmap.analyze(adjacency=undirected(knn_matrix(OLD, K)), compute=["density"])
    placed = old.place(neighbors=np.sort(LISTS), distances="ignore")
    old_agreement = spearmanr(old.radius, knn(OLD, K)[0][:, -1])[0]
    assert spearmanr(placed.radius, DISTANCES[:, -1])[0] > old_agreement - 0.15
    assert_same(old.place(neighbors=LISTS, distances="ignore"), placed)


def test_points_get_their_exact_neighbours(from_points):
    placed = from_points.place(points=NEW)
    np.testing.assert_allclose(placed.radius, DISTANCES[:, -1])
    assert placed.edges()["target"].to_pylist() == LISTS.ravel().astype(str).tolist()
    sq_dist = ((NEW[:, None] - CENTERS) ** 2).sum(axis=2) / np.array([1, 1.5, 1.2]) ** 2
    truth = np.log(
        (np.exp(-sq_dist / 2) / (2 * np.pi * np.array([1, 1.5, 1.2]) ** 2) ** 2.5).mean(1)
    )
    assert np.corrcoef(placed.log_density, truth)[0, 1] > 0.9


def test_a_far_point_is_stranger_than_any_old_one(from_points):
    placed = from_points.place(points=np.full((1, 5), -30.0))
    assert placed.outlier_score[0] > from_points.outlier_score.max()
    assert placed.log_density[0] < from_points.log_density.min()
    assert placed.density_percentile[0] == 0


def test_a_copy_of_an_old_point_takes_its_values(from_points):
    placed = from_points.place(points=OLD[5:9])
    for name in ("embedding", "log_density", "radius", "cluster", "outlier_score"):
        np.testing.assert_array_equal(placed.columns[name], from_points.columns[name][5:9])


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_wide_points_are_searched_exactly(metric):
    # A tight cluster far from the rest is beyond float32.
    points = np.r_[
        gaussian(500, 40), 1e3 + gaussian(200, 40, 1) * (1e-3 if metric != "cosine" else 1)
    ]
    old, new = points[::2], points[1::2]
    placed = hopmap.analyze(points=old, k=5, metric=metric, compute=["directed"]).place(points=new)
    if metric == "cosine":
        old, new = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (old, new))
    expected = np.linalg.norm(new[:, None] - old, axis=2).argsort()[:, :5]
    np.testing.assert_array_equal(placed.graph.indices.reshape(-1, 5), np.sort(expected))


def test_a_point_of_a_plane_lands_exactly():
    points = gaussian(400, 2) * [3, 1]
    old = hopmap.analyze(points=points[:300], compute=["embedding"])
    layout = np.r_[old.embedding, old.place(points=points[300:]).embedding]
    gaps = [np.linalg.norm(each[:, None] - each, axis=2) for each in (layout, points)]
    np.testing.assert_allclose(*gaps, atol=1e-8)


def test_an_answer_does_not_depend_on_the_batch(from_lists, from_points):
    ragged = [row[: 1 + number % K].tolist() for number, row in enumerate(LISTS)]
    all_lists, all_points = from_lists.place(neighbors=ragged), from_points.place(points=NEW)
    for rows in ([0], [1], [23], [299, 40, 7]):
        assert_same(from_lists.place(neighbors=[ragged[row] for row in rows]), all_lists, rows)
        assert_same(from_points.place(points=NEW[rows]), all_points, rows)


def test_unknown_ids_are_named_and_a_row_of_them_is_null():
    names = np.array([f"doc{row}" for row in range(len(OLD))])
    old = hopmap.analyze(neighbors=knn(OLD, K)[1], ids=names, compute=["density", "clusters"])
    known = names[LISTS[0]].tolist()
    with pytest.warns(hopmap.HopmapWarning) as caught:
        placed = old.place(neighbors=[["gone", *known], ["gone", "lost"]], ids=["a", "b"])
    assert "'gone', 'lost'" in str(caught[0].message)
    assert placed.summary["placed"] == {
        "onto_vertices": 1200,
        "unplaced": 1,
        "unknown_ids": 2,
        "first_unknown_ids": ["gone", "lost"],
    }
    first, second = placed.vertices().to_pylist()
    assert first["radius"] == old.place(neighbors=[known]).radius[0]
    assert {name for name, value in second.items() if value is not None} == {"id", "in_degree"}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"points": NEW[:, :4]}, "4 columns and the old ones 5"),
        ({"points": NEW, "k": 5}, "k=5 differs"),
        ({"points": NEW, "metric": "cosine"}, "metric=cosine differs"),
    ],
)
def test_what_does_not_fit_the_old_result_is_refused(from_points, keywords, message):
    with pytest.raises(hopmap.InvalidInput, match=message):
        from_points.place(**keywords)


def test_a_parent_that_cannot_serve_is_refused(from_lists):
    with pytest.raises(hopmap.InvalidInput, match="made from a graph"):
        from_lists.place(points=NEW)
    with pytest.raises(hopmap.InvalidInput, match="itself made of placed rows"):
        from_lists.place(neighbors=LISTS).place(neighbors=[[0]])
    with pytest.raises(hopmap.InvalidInput, match=r"hopmap\.load"):
        hopmap.analyze(points=NEW, onto="old.hopmap")
    with pytest.raises(hopmap.InvalidInput, match="has no density"):
        hopmap.analyze(points=NEW, compute=["directed"]).place(points=NEW, compute=["density"])


def test_changing_the_array_afterwards_changes_no_answer():
    points = OLD.copy()
    old = hopmap.analyze(points=points, k=K, compute=["density"])
    points[:] = 0
    np.testing.assert_allclose(old.place(points=NEW).radius, DISTANCES[:, -1])


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_a_row_whose_list_is_one_heap_on_the_map_lands_on_it(scale):
    layout = scale * np.repeat(gaussian(30, 2), 20, axis=0)
    lists = np.arange(600, dtype=np.int32).reshape(30, 20)[:, :15].copy()
    np.testing.assert_allclose(insert(KDTree(layout), lists), layout[::20], atol=1e-3 * scale)


@pytest.mark.parametrize("length", [3, 4, 5])
def test_a_place_does_not_depend_on_where_memory_is_found(length):
    rng = np.random.default_rng(0)
    tree = KDTree(rng.normal(size=(200, 2)))
    lists = tree.query(tree.data[:20] + 0.3, 2 * length)[1][:, ::2].copy()
    scraps, places = [], set()
    for _ in range(40):
        scraps = scraps[::2] + [np.empty(size, np.uint8) for size in rng.integers(40, 400, 500)]
        places.add(insert(tree, lists).tobytes())
    assert len(places) == 1
