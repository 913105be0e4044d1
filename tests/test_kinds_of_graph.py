"""What `analyze` takes a graph for: its order, its values, its filter, and whether it is kNN."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

import hopmap
from benchmarks import pipelines
from tests.samples import gaussian, knn, knn_matrix, sphere

POINTS = gaussian(900, 5)
DISTANCES, LISTS = knn(POINTS, 15)


def taken_for(**given):
    return hopmap.analyze(**given, compute=["directed"]).summary["input"]["graph"]


def with_values(lists, values):
    """A matrix sorted by column, so that only its values tell the order."""
    n, k = lists.shape
    return csr_array((values.ravel(), lists.ravel(), np.arange(0, n * k + 1, k))).sorted_indices()


@pytest.mark.parametrize(
    "given",
    [
        {"neighbors": LISTS},
        {"neighbors": LISTS[:, ::-1]},
        {"adjacency": with_values(LISTS, DISTANCES)},
        {"adjacency": with_values(LISTS, 7 * np.exp(-DISTANCES))},
    ],
    ids=["nearest first", "farthest first", "distances", "scores"],
)
def test_the_order_is_found_whichever_way_it_runs_and_allows_a_smaller_k(given):
    result = hopmap.analyze(**given, k=6, sweep=[4], compute=["directed", "eigenmap"])
    assert result.options.distances == "rank"
    assert result.edges()["target"].to_pylist() == LISTS[:, :6].ravel().astype(str).tolist()
    assert result.sweep[4].shape == (900, 2)


@pytest.mark.parametrize("key", ["chance", "id", "coordinate", "popularity"])
def test_lists_sorted_by_anything_else_are_not_ranked(key):
    # The ids follow the geometry too.
    points = POINTS[np.argsort(np.linalg.norm(POINTS, axis=1))]
    lists, noise = knn(points, 15)[1], np.random.default_rng(0).random((900, 15))
    popularity = np.bincount(lists.ravel(), minlength=900) + noise[:, 0]
    keys = {"id": lists, "coordinate": points[lists, 0], "popularity": popularity[lists]}
    lists = np.take_along_axis(lists, keys.get(key, noise).argsort(), axis=1)
    assert not taken_for(neighbors=lists)["ranked"]
    with pytest.raises(hopmap.InvalidInput, match="order of nearness"):
        hopmap.analyze(neighbors=lists, distances="rank")


def test_a_meaning_that_the_values_contradict_is_refused():
    chords, lists = knn(sphere(800), 12)
    similarity = with_values(lists, 1 - chords**2 / 2)
    result = hopmap.analyze(adjacency=similarity, distances="similarity", compute=["density"])
    np.testing.assert_allclose(result.radius, chords[:, -1], rtol=1e-6)
    for graph, meaning, remedy in [
        (similarity, "cosine", "distances=similarity"),
        (similarity, "plain", "distances=similarity"),
        (similarity.maximum(similarity.T), "squared", "distances=similarity"),
        (3 * similarity, "similarity", "distances=rank"),
        (with_values(lists, chords), "similarity", "distances=plain"),
    ]:
        with pytest.raises(hopmap.InvalidInput, match=remedy):
            hopmap.analyze(adjacency=graph, distances=meaning)


@pytest.mark.parametrize(("meaning", "sign"), [("plain", 1), (None, 1), (None, -1)])
def test_a_table_of_all_pairs_gets_the_k_of_its_points(meaning, sign):
    points = POINTS[:200]
    table = cdist(points, points) if sign > 0 else np.exp(-cdist(points, points))
    result = hopmap.analyze(adjacency=table, distances=meaning, compute=["directed"])
    k = hopmap.analyze(points=points, compute=["directed"]).options.k
    assert (result.directed != knn_matrix(points, k)).nnz == 0


@pytest.mark.parametrize(
    ("pipeline", "kind"),
    [
        (pipelines.dropped_links, "thinned"),
        (pipelines.subset, "thinned"),
        (pipelines.out_of_stock, "thinned"),
        (pipelines.score_threshold, "threshold"),
        (pipelines.own_lengths, "truncated"),
    ],
)
def test_each_filter_is_recognised(pipeline, kind):
    lists, _ = pipeline(np.random.default_rng(0), DISTANCES, LISTS)
    graph = taken_for(neighbors=lists)
    assert (graph["kind"], graph["ranked"]) == (kind, True)


def best_of(scores, k):
    np.fill_diagonal(scores, -np.inf)
    return np.argsort(-scores)[:, :k]


def by_batch(k):
    nearness, batch = -cdist(POINTS, POINTS), np.arange(900) // 450
    return np.hstack([best_of(np.where(batch == each, nearness, -np.inf), k) for each in (0, 1)])


def social():
    rng = np.random.default_rng(0)
    follows = knn(POINTS, 300)[1]
    return [row[: int(3 + 3 * rng.pareto(1.3))].tolist() for row in follows]


@pytest.mark.parametrize(
    ("lists", "remedy"),
    [
        (best_of(np.random.default_rng(0).random((900, 900)), 15), "cosine"),
        (best_of((v := gaussian(900, 32) * np.exp(gaussian(900, 1, 1) / 2)) @ v.T, 15), "cosine"),
        (by_batch(7), "BBKNN"),
        (social(), "k nearest neighbours"),
    ],
    ids=["random", "inner product", "by batch", "social"],
)
def test_lists_that_are_no_metrics_get_a_map_and_the_remedy(lists, remedy):
    with pytest.warns(hopmap.HopmapWarning, match=remedy):
        result = hopmap.analyze(neighbors=lists, embedding_method="mds")
    assert result.dimension is result.log_density is None
    assert np.isfinite(result.embedding).all()


def test_batches_in_mixed_rows_are_told_from_an_approximate_search():
    rng, batch = np.random.default_rng(0), np.arange(900) % 3
    table = cdist(*[POINTS + 1.5 * np.eye(5)[batch]] * 2)
    balanced = np.hstack(
        [best_of(np.where(batch == each, -table, -np.inf), 5) for each in range(3)]
    )
    approximate = best_of(np.where(rng.random(table.shape) < 0.2, -np.inf, -table), 15)
    kinds = [
        taken_for(adjacency=with_values(lists, np.take_along_axis(table, lists, axis=1)))["kind"]
        for lists in (balanced, approximate)
    ]
    assert kinds == ["other", "knn"]


def test_the_hubs_of_a_high_dimension_still_make_a_knn_graph():
    lists = knn(gaussian(1500, 300), 15)[1]
    graph, arcs = taken_for(neighbors=lists), knn_matrix(gaussian(1500, 300), 15)
    assert (graph["kind"], graph["ranked"]) == ("knn", True)
    assert graph["returned"] == pytest.approx(arcs.multiply(arcs.T).nnz / arcs.nnz)
    assert graph["never_listed"] == pytest.approx(1 - len(np.unique(lists)) / 1500)


def test_a_matrix_with_its_lists_in_columns_is_turned_round():
    matrix = knn_matrix(gaussian(900, 2), 15)
    upright, turned = (hopmap.analyze(adjacency=m, compute=["density"]) for m in (matrix, matrix.T))
    np.testing.assert_allclose(turned.log_density, upright.log_density)
    assert "in reverse" in turned.summary["input"]["notes"][-1]
