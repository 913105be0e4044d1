"""What `analyze` takes a graph for: its order, its values, its filter, and whether it is kNN."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr

import hopmap
from benchmarks import pipelines
from tests.samples import gaussian, knn, knn_matrix, sphere, undirected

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


PLANE = gaussian(900, 2)
PLANE_DISTANCES, PLANE_LISTS = knn(PLANE, 15)


def assert_has_the_planes_density(**given):
    result = hopmap.analyze(**given, compute=["density", "dimension"])
    assert spearmanr(result.radius, PLANE_DISTANCES[:, -1], nan_policy="omit")[0] > 0.93
    assert result.dimension == pytest.approx(2, abs=0.3)
    return result


def promoted(how):
    lists, rng = PLANE_LISTS.copy(), np.random.default_rng(0)
    if how == "pins":
        return np.c_[np.tile([7, 8, 9], (900, 1)), lists[:, :-3]]
    if how == "a pin in lists of no order":
        return np.sort(np.c_[np.full(900, 7), lists[:, :-1]])
    if how == "random slots":
        lists[:, [3, -1]] = rng.integers(900, size=(900, 2))
    if how == "a fallback list":
        lists[:45] = rng.choice(900, 15, replace=False)
    return lists


@pytest.mark.parametrize(
    "how", ["pins", "a pin in lists of no order", "random slots", "a fallback list"]
)
def test_promoted_links_are_dropped(how):
    result = assert_has_the_planes_density(neighbors=promoted(how))
    assert "tell no nearness" in result.summary["input"]["notes"][-1]


@pytest.mark.parametrize("d", [1, 10, 100])
def test_hubs_heaps_and_islands_are_no_promotions(d):
    points = gaussian(900, d) * np.exp(gaussian(900, 1, 1) / 3)
    points[:100], points[100:110] = points[0], points[100:110] / 100 + 50
    result = hopmap.analyze(neighbors=knn(points, 15)[1], compute=["directed"])
    assert result.graph.nnz == 900 * 15


@pytest.mark.parametrize("order", ["by id", "by score, then id", "as found"])
def test_tied_scores_favour_no_vertex(order):
    scores = np.round(1 / (1 + PLANE_DISTANCES), 1)
    ends = {"source": np.arange(900).repeat(15), "target": PLANE_LISTS.ravel()}
    edges = pd.DataFrame(ends | {"score": scores.ravel()})
    columns = {"by id": ["target"], "by score, then id": ["score", "target"], "as found": []}[order]
    edges = edges.sort_values(["source", *columns], kind="stable")
    result = assert_has_the_planes_density(edges=edges)
    as_found = result.edges()["target"].to_pylist() == list(map(str, PLANE_LISTS.ravel()))
    assert as_found == (order == "as found")


def test_queries_are_as_dense_as_the_documents_that_they_are_drawn_like():
    lists = np.r_[knn(POINTS[:600], 15)[1], np.argsort(cdist(POINTS[600:], POINTS[:600]))[:, :15]]
    result = hopmap.analyze(neighbors=lists, compute=["density", "dimension"])
    assert np.median(result.density_percentile[600:]) == pytest.approx(50, abs=8)
    assert (result.dimension, result.options.k) == (pytest.approx(5, rel=0.15), 15)


def test_many_strays_are_not_taken_for_queries():
    points = np.c_[POINTS, np.zeros((900, 30))]
    points[:150] += 3 * gaussian(150, 35, 1)
    result = hopmap.analyze(neighbors=knn(points, 15)[1], compute=["density"])
    assert np.median(result.density_percentile[:150]) < 12


@pytest.mark.parametrize("points", [np.r_[POINTS, POINTS], np.round(4 * PLANE)])
def test_lists_that_copies_crowd_get_no_density(points):
    distances, lists = knn(points, 14)
    with pytest.warns(hopmap.HopmapWarning, match="distinct rows"):
        result = hopmap.analyze(adjacency=with_values(lists, distances), compute=["density"])
    assert result.log_density is None


def test_weights_that_were_scaled_by_row_say_nothing():
    bare = undirected(knn_matrix(POINTS, 15))
    results = [
        hopmap.analyze(adjacency=each, compute=["directed"])
        for each in (bare, csr_array(bare / bare.sum(axis=1)[:, None]))
    ]
    assert (results[0].directed != results[1].directed).nnz == 0


def test_near_copies_do_not_lower_the_dimension():
    points = np.r_[POINTS, POINTS[:200] + gaussian(200, 5, 1) / 1000]
    result = hopmap.analyze(points=points, compute=["dimension", "local_dimension"])
    assert [result.dimension, np.median(result.local_dimension)] == pytest.approx([5, 5], rel=0.1)
