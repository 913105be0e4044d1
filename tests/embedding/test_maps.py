import numpy as np
import pytest
from scipy.sparse import block_diag, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.datasets import load_digits
from sklearn.metrics import silhouette_score

import hopmap
from benchmarks.cases import real, zipcode_places
from hopmap.embedding import flattening, stage
from hopmap_service.examples import EXAMPLES
from tests.samples import (
    boxes_overlap,
    gaussian,
    knn,
    knn_matrix,
    sphere,
    swiss_roll,
    undirected,
    uniform,
)

METHODS = ["auto", "mds", "ordinal", "tsne"]


def embed(**given):
    return hopmap.analyze(**given | {"compute": ["embedding"]})


def shape_error(truth, layout):
    return procrustes(truth, layout)[2] ** 0.5


def kept_share(graph, layout):
    return graph.multiply(knn_matrix(layout, graph.nnz // graph.shape[0])).nnz / graph.nnz


@pytest.mark.parametrize("d", [1, 2, 3])
def test_the_true_shape_comes_back_from_the_links_alone(d):
    points = gaussian(1500, d)
    graph = knn_matrix(points, 20)
    result = embed(adjacency=graph, n_components=d)
    assert shape_error(points, result.embedding) < (0.25 if d == 1 else 0.05)
    assert kept_share(graph, result.embedding) > 0.99


def test_the_order_within_lists_sharpens_the_shape():
    points = gaussian(1000, 2)
    lists = knn(points, 12)[1]
    ranked, bare = (embed(neighbors=lists, distances=use).embedding for use in ("rank", "ignore"))
    assert shape_error(points, ranked) < shape_error(points, bare) / 2


def test_a_large_undirected_graph_is_flattened_before_it_is_mapped(monkeypatch):
    points = gaussian(8000, 2)
    given = {"adjacency": undirected(knn_matrix(points, 10)), "direction_method": "learned"}
    domed = embed(**given, embedding_method="mds")
    monkeypatch.setattr(flattening, "_LARGE", len(points))
    monkeypatch.setattr(flattening, "_SAMPLE", 1500)
    flat = embed(**given, embedding_method="mds")
    assert shape_error(points, flat.embedding) < 0.8 * shape_error(points, domed.embedding)


def test_mds_gives_the_rough_shape():
    points = gaussian(1500, 2)
    result = embed(adjacency=knn_matrix(points, 20), embedding_method="mds")
    assert shape_error(points, result.embedding) < 0.1


def test_the_example_is_the_united_states_upright():
    example = EXAMPLES["zipcodes"]
    result = embed(path=example.path, **example.options)
    truth = zipcode_places(result.ids)
    assert shape_error(truth, result.embedding) < 0.05
    assert all(
        np.corrcoef(truth[:, axis], result.embedding[:, axis])[0, 1] > 0.9 for axis in (0, 1)
    )


def test_towns_held_by_wrongly_directed_edges_do_not_fly_off():
    case = real("zipcodes", k=15, n=10_000, seed=1)
    assert shape_error(case.points, embed(adjacency=case.undirected).embedding) < 0.3


def test_known_distances_give_the_shape_at_its_true_scale():
    points = 1e-6 * gaussian(1000, 2)
    distances, indices = knn(points, 10)
    result = embed(neighbors={"indices": indices, "distances": distances}, distances="plain")
    assert np.median(pdist(result.embedding) / pdist(points)) == pytest.approx(1, abs=0.02)
    assert shape_error(points, result.embedding) < 0.01


def test_points_that_fit_are_their_own_map():
    points = np.r_[gaussian(200, 2), gaussian(100, 2, seed=1) + 50]
    assert np.allclose(embed(points=points).embedding, points - points.mean(axis=0))


@pytest.mark.parametrize("fill", [99999999, -9.97e36])
@pytest.mark.parametrize("rows", [1, 40])
@pytest.mark.parametrize("shape", ["plane", "12-D"])
def test_fill_values_leave_the_rest_their_map(shape, rows, fill):
    clean = gaussian(700, 2 if shape == "plane" else 12)
    spoiled = clean[:rows].copy()
    spoiled[:, 1] = fill
    graph, layout = knn_matrix(clean, 10), embed(points=np.r_[clean, spoiled], k=10).embedding
    without = kept_share(graph, embed(points=clean, k=10).embedding)
    assert kept_share(graph, layout[:700].astype(np.float32)) > without - 0.03
    assert shape == "plane" or np.ptp(layout) < 5 * np.ptp(layout[:700])


@pytest.mark.parametrize("d", [2, 8])
def test_thinned_lists_and_many_lone_vertices_leave_the_map_whole(d):
    points = gaussian(1200, d)
    lists = knn(points, 20)[1]
    kept = (uniform(1200, 20, seed=1) > 0.25) & (lists < 1000) & (np.arange(1200) < 1000)[:, None]
    result = embed(neighbors=[row[keep].tolist() for row, keep in zip(lists, kept, strict=True)])
    main = result.embedding[:1000]
    assert np.ptp(main, axis=0).prod() > 0.4 * np.ptp(result.embedding, axis=0).prod()
    assert not boxes_overlap(result.embedding, result.component)
    if d == 2:
        assert shape_error(points[:1000], main) < 0.1
    else:
        assert result.summary["embedding"]["recall"] > 0.25


@pytest.mark.parametrize("strays", [[], [[0, 9.97e36, 0]]])
def test_a_swiss_roll_is_unrolled(strays):
    rolled, flat = swiss_roll(2000)
    layout = embed(points=np.vstack([rolled, *strays]), k=10).embedding
    assert shape_error(flat, layout[:2000]) < 0.03


def test_digits_are_parted_and_keep_their_neighbors_and_their_overall_arrangement():
    points, digit = load_digits(return_X_y=True)
    graph = knn_matrix(points, 15)
    result = embed(adjacency=graph)
    assert result.summary["embedding"]["method"] == "tsne"
    # UMAP, on the same graph, reaches about 0.61, 0.50 and 0.41.
    assert silhouette_score(result.embedding, digit) > 0.61
    assert kept_share(graph, result.embedding) > 0.63
    assert spearmanr(pdist(points[::4]), pdist(result.embedding[::4]))[0] > 0.47


def largest_piece(layout):
    """The share of the map that hangs together when each dot is linked to its 20 nearest."""
    return np.bincount(connected_components(knn_matrix(layout, 20))[1]).max() / len(layout)


@pytest.mark.parametrize("d", [4, 8, 60])
def test_a_featureless_cloud_stays_one_piece_that_fills_the_map(d):
    layout = embed(neighbors=knn(uniform(3500, d), 15)[1]).embedding
    assert largest_piece(layout) > 0.99
    from_center = np.linalg.norm(layout, axis=1)
    assert from_center.max() < 6 * np.median(from_center)


def test_a_thin_trajectory_between_two_groups_is_unbroken_and_in_order():
    time = np.clip(3 * uniform(3500, 1)[:, 0] - 1, 0, 1)
    points = gaussian(3500, 10, seed=1) + np.outer(40 * time, np.eye(10)[0])
    result = embed(neighbors=knn(points, 15)[1])
    assert result.summary["embedding"]["method"] == "tsne"
    assert largest_piece(result.embedding) == 1
    assert abs(spearmanr(points[:, 0], result.embedding[:, 0])[0]) > 0.95


def test_many_points_of_high_dimension_are_parted_without_shortest_paths(monkeypatch):
    monkeypatch.setattr(stage, "_MANY_POINTS", 1000)
    monkeypatch.delattr(stage, "landmark_mds")
    group = np.arange(1200) % 6
    result = embed(points=gaussian(1200, 12) + 6 * np.eye(12)[group])
    assert silhouette_score(result.embedding, group) > 0.7


def test_a_star_that_coarsens_to_one_vertex_keeps_its_leaves_apart():
    layout = embed(edges=[(0, leaf) for leaf in range(1, 3200)], embedding_method="tsne").embedding
    assert np.isfinite(layout).all()
    assert len(np.unique(layout, axis=0)) == 3200


@pytest.mark.parametrize("n_components", [1, 2, 3, 8])
@pytest.mark.parametrize(
    "points", [sphere(500), swiss_roll(600)[0], gaussian(400, 12)], ids=["sphere", "roll", "12-D"]
)
def test_auto_keeps_no_fewer_neighbors_than_mds_and_says_how_many(points, n_components):
    graph = knn_matrix(points, 10)
    auto = embed(adjacency=graph, n_components=n_components)
    mds = embed(adjacency=graph, n_components=n_components, embedding_method="mds")
    kept = kept_share(graph, auto.embedding)
    assert kept >= kept_share(graph, mds.embedding)
    assert auto.summary["embedding"]["recall"] == pytest.approx(kept, abs=0.002)


@pytest.mark.parametrize("n_components", [1, 2, 5])
@pytest.mark.parametrize("method", METHODS)
def test_components_of_any_size_lie_side_by_side(method, n_components):
    parts = [knn_matrix(uniform(n, 2, seed=n), 6) for n in (300, 120, 7)]
    islands = [csr_array([[0, 1], [1, 0]]), csr_array((3, 3))]
    graph = block_diag(parts + islands, format="csr")
    result = embed(adjacency=graph, embedding_method=method, n_components=n_components)
    assert np.isfinite(result.embedding).all()
    assert not boxes_overlap(result.embedding, result.component)


@pytest.mark.parametrize("method", ["ordinal", "tsne"])
def test_coordinates_place_the_components_of_points(method):
    centers = np.zeros((4, 6))
    centers[:, :2] = [(0, 0), (200, 0), (30, 90), (-120, 60)]
    points = np.repeat(centers, 100, axis=0) + gaussian(400, 6)
    result = embed(points=points, embedding_method=method)
    assert not boxes_overlap(result.embedding, result.component)
    assert shape_error(centers[:, :2], result.embedding.reshape(4, 100, 2).mean(axis=1)) < 0.05


def test_components_that_coincide_in_the_projection_are_parted():
    sheet = np.c_[100 * uniform(400, 2), np.zeros(400)]
    result = embed(points=np.r_[sheet, sheet + np.array([0, 0, 30])], k=8)
    assert result.summary["input"]["components"] == 2
    assert not boxes_overlap(result.embedding, result.component)
