"""`analyze` as a whole: what it makes of each kind of input, and what it refuses."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array, triu
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

import hopmap
from tests.samples import gaussian, knn, knn_matrix, undirected, uniform

POINTS = gaussian(300, 2)
DISTANCES, LISTS = knn(POINTS, 10)
GRAPH = knn_matrix(POINTS, 10)


def same_links(first, second):
    return ((first != 0) != (second != 0)).nnz == 0


def warnings_of(result):
    return [warning["code"] for warning in result.summary["warnings"]]


def test_only_what_is_asked_for_is_returned():
    result = hopmap.analyze(neighbors=LISTS, compute=["eigenmap"])
    assert result.eigenmap.shape == (300, 2)
    assert result.dimension is result.log_density is result.directed is result.embedding is None
    assert result.vertices().column_names == [
        "id",
        "component",
        "in_degree",
        "eigenmap_1",
        "eigenmap_2",
    ]


def test_a_directed_graph_is_returned_as_it_is():
    result = hopmap.analyze(neighbors=LISTS, compute=["directed"])
    assert same_links(result.directed, GRAPH)
    assert np.array_equal(result.in_degree, GRAPH.astype(int).sum(axis=0))
    assert result.edges().column_names == ["source", "target"]


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "haversine"])
def test_points_are_linked_as_scikit_learn_links_them(metric):
    points = (uniform(400, 2) - 0.5) * [360, 180] if metric == "haversine" else gaussian(400, 4)
    theirs = np.radians(points[:, ::-1]) if metric == "haversine" else points
    search = NearestNeighbors(n_neighbors=9, metric=metric).fit(theirs)
    result = hopmap.analyze(points=points, metric=metric, k=9, compute=["directed", "density"])
    reach = search.kneighbors()[0][:, -1]
    expected = {"euclidean": reach, "cosine": np.sqrt(2 * reach), "haversine": 6371.0088 * reach}
    assert same_links(result.directed, search.kneighbors_graph())
    assert np.allclose(result.radius, expected[metric])


def test_equal_points_get_equal_rows_and_a_radius_that_reaches_others():
    result = hopmap.analyze(points=np.r_[POINTS, np.repeat(POINTS[:1], 40, axis=0)], k=10)
    table = np.column_stack(result.vertices().drop(["id"]).columns)
    assert np.isfinite(table).all()
    assert (table[300:] == table[0]).all()
    assert np.allclose(result.radius[:300], DISTANCES[:, -1])
    assert (result.directed.sum(axis=1) == 10).all()


@pytest.mark.parametrize(
    ("meaning", "values"),
    [("plain", DISTANCES), ("squared", DISTANCES**2), ("cosine", DISTANCES**2 / 2)],
)
def test_distances_are_converted_and_allow_a_smaller_k(meaning, values):
    lists = {"indices": LISTS, "distances": values}
    result = hopmap.analyze(
        neighbors=lists, distances=meaning, k=6, compute=["density", "directed"]
    )
    assert np.allclose(result.radius, DISTANCES[:, 5])
    assert same_links(result.directed, knn_matrix(POINTS, 6))


def test_an_edge_listed_once_is_undirected_even_at_distance_zero():
    lengths = undirected(csr_array(kneighbors_graph(POINTS, 10, mode="distance")))
    once = csr_array(triu(lengths))
    once.data[once.data.argmin()] = 0
    result = hopmap.analyze(adjacency=once, distances="plain", compute=["directed"])
    described = result.summary["input"]
    assert (described["directed"], described["k"], described["edges"]) == (False, 10, lengths.nnz)
    assert same_links(result.directed, GRAPH)


def test_a_few_strays_do_not_change_k():
    graph = undirected(knn_matrix(gaussian(1000, 2), 10)).tolil()
    graph.resize((1003, 1003))
    graph[1000, 5] = graph[5, 1000] = 1
    result = hopmap.analyze(adjacency=graph.tocsr(), compute=["directed"])
    assert result.summary["input"]["k"] == 10
    assert "not_a_knn_graph" not in warnings_of(result)


def shared_neighbor_graph(graph):
    return graph.astype(int) @ graph.T > 1


WIDE = knn_matrix(uniform(600, 2), 30)


@pytest.mark.parametrize(
    "graph",
    [
        WIDE.minimum(WIDE.T),
        shared_neighbor_graph(GRAPH),
        knn_matrix(POINTS[:20], 12),
        undirected(csr_array((np.ones(39), (np.zeros(39, int), np.arange(1, 40))), shape=(40, 40))),
    ],
    ids=["mutual", "shared neighbours", "k past n/2", "star"],
)
def test_what_is_no_knn_graph_gets_maps_but_no_density_or_dimension(graph):
    result = hopmap.analyze(adjacency=graph)
    assert warnings_of(result) == ["not_a_knn_graph"]
    assert result.dimension is result.log_density is None
    assert result.summary["density"]["reason"] and result.summary["dimension"]["reason"]
    assert result.vertices()["log_density"].null_count == graph.shape[0]
    assert np.isfinite(result.embedding).all() and np.isfinite(result.eigenmap).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"points": POINTS, "k": 300}, "largest possible k is 299"),
        ({"points": POINTS, "kk": 3}, "'kk' is not an option"),
        ({"points": POINTS, "compute": "density,map"}, "compute='map'"),
        ({"points": POINTS, "n_components": 65}, "n_components=65"),
        ({"points": POINTS, "distances": "squared"}, "input is points"),
        ({"points": POINTS, "image_shape": "8x8"}, "needs 64 columns"),
        ({"points": POINTS * 100, "metric": "haversine"}, "longitude first"),
        (
            {"points": np.r_[POINTS, [[0, 0]]], "metric": "cosine"},
            r"row 300 \(counting from 0\) is all zeros",
        ),
        ({"points": np.full((5, 2), 0.5)}, "all 5 points are equal"),
        ({"points": POINTS * 1e300}, "largest coordinate is"),
        ({"adjacency": GRAPH * 1e-200, "distances": "plain"}, "largest distance is 1e-200"),
        ({"neighbors": LISTS, "k": 11}, "largest possible k is 10"),
        ({"neighbors": np.sort(LISTS), "k": 5}, "needs distances"),
        ({"neighbors": np.sort(LISTS), "sweep": [5]}, "sweep needs points, distances or ranks"),
        ({"neighbors": LISTS, "density_method": "distance"}, "needs distances"),
        ({"adjacency": -GRAPH, "distances": "plain"}, "similarities"),
        ({"adjacency": csr_array((4, 4))}, "no edge"),
    ],
)
def test_refusals_name_the_value_and_the_remedy(arguments, message):
    with pytest.raises(hopmap.InvalidInput, match=message):
        hopmap.analyze(**arguments)


@pytest.mark.parametrize("scale", [1e-55, 1e55])
@pytest.mark.parametrize("method", ["ordinal", "tsne"])
@pytest.mark.filterwarnings("error")
def test_extreme_units_change_nothing_but_the_scale(scale, method):
    points = gaussian(200, 3)
    plain = hopmap.analyze(points=points, embedding_method=method)
    scaled = hopmap.analyze(points=scale * points, embedding_method=method)
    assert np.allclose(scaled.radius / scale, plain.radius)
    recall = plain.summary["embedding"]["recall"]
    assert scaled.summary["embedding"]["recall"] == pytest.approx(recall, abs=0.03)


def test_a_k_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setenv("HOPMAP_MAX_K", "9")
    with pytest.raises(hopmap.LimitExceeded, match="HOPMAP_MAX_K"):
        hopmap.analyze(neighbors=LISTS)


def test_progress_names_the_stages_in_order_and_never_falls():
    reports = []
    hopmap.analyze(adjacency=undirected(GRAPH), progress=lambda *report: reports.append(report))
    stages, fractions = zip(*reports, strict=True)
    order = ["reading", "graph", "directed", "dimension", "density", "embedding", "eigenmap"]
    assert list(dict.fromkeys(stages)) == order
    assert list(fractions) == sorted(fractions) and fractions[-1] == 1


def test_the_result_repeats_whatever_the_number_of_threads():
    script = (
        "import hashlib, hopmap, numpy as np;"
        "points = np.random.default_rng(0).standard_normal((900, 5));"
        "result = hopmap.analyze(points=points, distances='ignore');"
        "values = np.c_[result.embedding, result.eigenmap, result.log_density];"
        "print(hashlib.sha1(values).hexdigest())"
    )
    digests = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"NUMBA_NUM_THREADS": threads}
        )
        for threads in "13"
    }
    assert len(digests) == 1


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    n=st.integers(2, 30),
    columns=st.integers(1, 4),
    k=st.integers(1, 29),
    form=st.sampled_from(["points", "grid", "directed", "undirected", "random"]),
    method=st.sampled_from(["auto", "mds", "ordinal", "tsne"]),
    n_components=st.sampled_from([1, 2, 3, 40]),
)
def test_tiny_inputs_always_give_finite_maps(n, columns, k, form, method, n_components):
    points = gaussian(n, columns, seed=k)
    graph = knn_matrix(points, min(k, n - 1))
    given = {
        "points": {"points": points},
        "grid": {"points": np.r_[points.round(), [[9.0] * columns]]},
        "directed": {"adjacency": graph},
        "undirected": {"adjacency": undirected(graph)},
        "random": {"adjacency": (uniform(n, n, seed=k) < 0.05) | np.eye(n, k=n - 1, dtype=bool)},
    }[form]
    result = hopmap.analyze(**given, embedding_method=method, n_components=n_components)
    for layout in (result.embedding, result.eigenmap):
        assert layout.shape == (len(result.ids), n_components) and np.isfinite(layout).all()
