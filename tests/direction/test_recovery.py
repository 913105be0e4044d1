from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import block_diag, csgraph, csr_array

import hopmap
from hopmap.direction.stage import recover_direction
from hopmap.graph.structure import build_graph, entry_rows, with_data
from tests.samples import gaussian, knn_matrix, undirected, uniform

METHODS = ["shared", "learned", "ordinal", "auto"]


def union_graph(lists, k):
    """The undirected graph of `lists`, and the row of `lists` behind each of its vertices."""
    return build_graph(undirected(csr_array(lists)), k=k, directed=False)


def recover(graph, method="auto", **more):
    return recover_direction(graph, method=method, dimension=None, seed=0, **more)


def right_arcs(direction, truth, order):
    arcs = direction.graph.arcs
    return truth[order[entry_rows(arcs)], order[arcs.indices]] > 0


def outcome(points, k, method):
    truth = knn_matrix(points, k)
    graph, order = union_graph(truth, k)
    direction = recover(graph, method)
    return direction, right_arcs(direction, truth, order)


def sphere(n, d):
    points = gaussian(n, d + 1)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def test_shared_keeps_the_neighbours_with_most_in_common():
    graph, _ = union_graph(knn_matrix(gaussian(300, 3), 8), 8)
    linked = graph.arcs.toarray().astype(int)
    common = np.where(linked, linked @ linked, -1)
    kept = recover(graph, "shared").graph.arcs.toarray() > 0
    assert (np.sort(common[kept].reshape(300, 8)) == np.sort(common)[:, -8:]).all()


@pytest.mark.parametrize(
    ("sample", "d", "k", "method"),
    [(gaussian, 2, 20, "ordinal"), (sphere, 2, 30, "ordinal"), (gaussian, 20, 10, "learned")],
)
def test_auto_makes_far_fewer_mistakes_than_shared(sample, d, k, method):
    points = sample(1000, d)
    direction, right = outcome(points, k, "auto")
    assert direction.summary.method == method
    assert (~right).mean() < 0.55 * (~outcome(points, k, "shared")[1]).mean()


@pytest.mark.parametrize("method", ["shared", "learned", "auto"])
def test_confidence_is_calibrated(method):
    confidence, right = [], []
    for sample, d, k in [(uniform, 2, 8), (gaussian, 3, 15), (uniform, 8, 5), (gaussian, 30, 25)]:
        direction, is_right = outcome(sample(800, d, seed=d), k, method)
        assert direction.summary.expected_correct == pytest.approx(is_right.mean(), abs=0.02)
        confidence.append(direction.confidence)
        right.append(is_right)
    confidence, right = np.concatenate(confidence), np.concatenate(right)
    band = np.digitize(confidence, [0.6, 0.75, 0.9, 0.98])
    gaps = np.bincount(band, confidence - right) / np.bincount(band)
    # A band holds a few thousand arcs, whose errors are far from independent.
    assert np.abs(gaps).max() < 0.05


@pytest.mark.parametrize("method", METHODS)
def test_awkward_graphs_get_full_lists_and_keep_their_components(method):
    duplicates = np.r_[gaussian(150, 2), np.zeros((80, 2))]
    clique, pair, alone = 1 - np.eye(7, dtype=np.int8), 1 - np.eye(2, dtype=np.int8), [[0]]
    lists = block_diag(
        [knn_matrix(duplicates, 6), csr_array(clique), csr_array(pair), csr_array(alone)],
        dtype=np.int8,
    )
    graph, _ = union_graph(lists, 6)
    fractions = []
    direction = recover(graph, method, progress=fractions.append)
    found = direction.graph
    assert found.directed and found.recovered
    assert (found.out_degree == np.minimum(graph.out_degree, 6)).all()
    assert found.arcs.multiply(graph.arcs).nnz == found.arcs.nnz == len(direction.confidence)
    assert csgraph.connected_components(found.arcs)[0] == len(graph.sizes)
    assert ((direction.confidence >= 0) & (direction.confidence <= 1)).all()
    assert fractions == sorted(fractions) and fractions[-1] == pytest.approx(1)


def test_a_bridge_that_both_ends_would_drop_is_kept():
    lists = block_diag([knn_matrix(gaussian(60, 2, seed), 8) for seed in (0, 1)], format="lil")
    lists[0, 60] = 1
    found = recover(union_graph(lists, 8)[0], "shared").graph
    assert csgraph.connected_components(found.arcs)[0] == 1
    assert (found.out_degree == 8).all()


def test_a_smaller_k_picks_the_nearer_neighbours():
    points = uniform(800, 3)
    graph, order = union_graph(knn_matrix(points, 20), 8)
    direction = recover(graph)
    right = right_arcs(direction, knn_matrix(points, 8), order)
    # Picking at random would get a third right.
    assert right.mean() > 0.75
    assert direction.summary.expected_correct == pytest.approx(right.mean(), abs=0.05)


def test_known_distances_give_the_true_lists():
    points = gaussian(300, 4)
    truth = knn_matrix(points, 7)
    graph, order = union_graph(truth, 7)
    ends = points[order[entry_rows(graph.arcs)]], points[order[graph.arcs.indices]]
    lengths = np.linalg.norm(ends[0] - ends[1], axis=1)
    direction = recover(replace(graph, distances=lengths))
    assert right_arcs(direction, truth, order).all()
    assert direction.summary.expected_correct == 1
    kept = with_data(graph.arcs, lengths).multiply(direction.graph.arcs)
    assert (direction.graph.distances == kept.data).all()


def test_tied_distances_share_the_last_places():
    graph, _ = union_graph(knn_matrix(gaussian(100, 4), 5), 5)
    direction = recover(replace(graph, distances=np.ones(graph.arcs.nnz)))
    assert direction.confidence == pytest.approx(np.repeat(5 / graph.out_degree, 5))


def test_learned_does_not_depend_on_the_numbering():
    links = undirected(knn_matrix(gaussian(600, 6), 10))
    order = np.random.default_rng(0).permutation(600)
    first, second = (
        hopmap.analyze(adjacency=matrix, compute=["directed"], direction_method="learned").directed
        for matrix in (links, links[order][:, order])
    )
    # Rounding may swap two arcs that are all but tied.
    assert first[order][:, order].multiply(second).nnz > 0.998 * first.nnz


def test_learned_does_not_depend_on_the_thread_count(monkeypatch):
    graph, _ = union_graph(knn_matrix(gaussian(2000, 6), 10), 10)
    confidences = []
    for threads in (1, 3):
        monkeypatch.setenv("NUMBA_NUM_THREADS", str(threads))
        confidences.append(recover(graph, "learned").confidence)
    assert np.array_equal(*confidences)
