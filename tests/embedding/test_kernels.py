"""The compiled parts of the maps against plain NumPy and SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der
from scipy.sparse.csgraph import dijkstra

from hopmap.embedding.barnes_hut import widened
from hopmap.embedding.repulsion import Repulsion
from hopmap.graph.structure import entry_rows, ranks_of, with_data
from hopmap.runtime.progress import unreported
from hopmap.solvers import ball_losses, pair_sums, pairs
from hopmap.solvers.lbfgs import minimize
from hopmap.solvers.paths import shortest_paths
from tests.samples import gaussian, knn_graph, uniform


def test_shortest_paths_match_scipy():
    graph, _ = knn_graph(gaussian(500, 3), 6)
    lengths = uniform(graph.union.nnz, 1)[:, 0].round(1).astype(np.float32)
    edges, sources = with_data(graph.union, lengths), np.arange(0, 500, 25)
    assert np.allclose(shortest_paths(edges, sources, unreported), dijkstra(edges, indices=sources))


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_repulsion_is_close_to_the_sum_over_all_pairs(columns):
    layout = (10 * gaussian(1500, columns)).astype(np.float32)
    offsets = layout[:, None] - layout
    similarity = 1 / (1 + (offsets**2).sum(axis=2))
    exact = (similarity[..., None] ** 2 * offsets).sum(axis=1) / (similarity.sum() - len(layout))
    error = (
        Repulsion(np.ones(len(layout), np.float32), columns)(widened(layout))[:, :columns] - exact
    )
    assert np.linalg.norm(error) < 0.06 * np.linalg.norm(exact)


def test_descent_finds_the_bottom_of_rosenbrocks_valley():
    found = minimize(
        lambda x: (rosen(x), rosen_der(x)),
        np.zeros(5),
        lambda gradient: gradient / 100,
        steps=300,
        settled=0,
        progress=unreported,
    )
    assert np.allclose(found, 1, atol=1e-5)


@pytest.mark.parametrize("columns", [2, 4])
@pytest.mark.parametrize("known", ["direction", "links", "counts", "distances", "ranks"])
def test_ordinal_gradient_matches_finite_differences(known, columns):
    graph, points = knn_graph(gaussian(80, columns), 6)
    keys, near = uniform(graph.arcs.nnz, 1)[:, 0], pairs.contested_pairs(graph, points)
    ranked = replace(graph, distances=keys, ranks=ranks_of(graph.arcs, keys))
    loss = {
        "direction": ball_losses.link_loss(graph, near, 0.1),
        "links": ball_losses.link_loss(replace(graph, directed=False), near, 0.1),
        "counts": ball_losses.count_loss(graph, 0.1),
        "distances": ball_losses.length_loss(ranked, 2.0, np.linspace(1, 2, 80), 0.1),
        "ranks": ball_losses.order_loss(ball_losses.ranked_lists(ranked), 0.1),
    }[known]

    def evaluate(state):
        gradient = np.zeros_like(state)
        return loss.add(np.c_[np.exp(-state[:, 0]), state[:, 1:]], gradient), gradient

    state = np.c_[-0.5 * uniform(80, 1), points]
    for way in gaussian(5, state.size, seed=1).reshape(5, *state.shape):
        slope = (evaluate(state + 1e-6 * way)[0] - evaluate(state - 1e-6 * way)[0]) / 2e-6
        assert np.vdot(evaluate(state)[1], way) == pytest.approx(slope, rel=1e-5)


def test_contested_pairs_are_the_linked_and_the_near_each_once(monkeypatch):
    monkeypatch.setattr(pairs, "_ROWS_AT_ONCE", 100)
    graph, layout = knn_graph(gaussian(300, 2), 6)[0], gaussian(300, 2, seed=1)
    distances = np.linalg.norm(layout[:, None] - layout, axis=2)
    is_near = distances <= np.sort(distances)[:, [2 * graph.k + 4]]
    is_near &= (graph.component[:, None] == graph.component) & (distances > 0)
    links, found = graph.union.toarray(), pairs.contested_pairs(graph, layout)
    once = with_data(found, np.ones(found.nnz)).toarray()
    assert np.array_equal(once + once.T, is_near | is_near.T | (links > 0))
    assert np.array_equal(found.data, links[entry_rows(found), found.indices])


@pytest.mark.parametrize("batch", [7, 200, 10**6])
def test_a_sum_over_pairs_is_the_same_however_it_is_divided(monkeypatch, batch):
    monkeypatch.setattr(pair_sums, "_BATCH", batch)
    graph, points = knn_graph(uniform(400, 2) * [30, 1], 6)

    def half_squared_distance(_, rows):
        rows[1:] = 0
        return rows[0] @ rows[0] / 2

    gradient = np.zeros((400, 3))
    total = pair_sums.PairSum(graph.arcs, half_squared_distance)
    value = total.add(np.c_[np.ones(400), points], gradient)
    both_ways = (graph.arcs + graph.arcs.T).toarray()
    laplacian = np.diag(both_ways.sum(axis=1)) - both_ways
    assert np.allclose(gradient[:, 1:], laplacian @ points)
    assert value == pytest.approx(np.vdot(points, laplacian @ points) / 2)
