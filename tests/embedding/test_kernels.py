"""The compiled parts of the maps against plain NumPy and SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der
from scipy.sparse.csgraph import dijkstra

from hopmap.embedding.barnes_hut import widened
from hopmap.embedding.repulsion import Repulsion
from hopmap.graph.structure import ranks_of, with_data
from hopmap.runtime.progress import unreported
from hopmap.solvers import balls
from hopmap.solvers.lbfgs import minimize
from hopmap.solvers.order import OrderLoss
from hopmap.solvers.pairs import contested_pairs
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


@pytest.mark.parametrize("known", ["direction", "links", "distances", "ranks"])
def test_ordinal_gradient_matches_finite_differences(known):
    graph, points = knn_graph(gaussian(80, 2), 6)
    if known == "links":
        both_ways = with_data(graph.union, np.ones(graph.union.nnz, np.int8))
        graph = replace(graph, arcs=both_ways, directed=False)
    lengths = None
    if known == "distances":
        lengths = replace(graph, distances=uniform(graph.arcs.nnz, 1)[:, 0]).union_distances
    pairs = contested_pairs(graph, points)
    order = None
    if known == "ranks":
        order = OrderLoss(
            replace(graph, ranks=ranks_of(graph.arcs, uniform(graph.arcs.nnz, 1)[:, 0]))
        )
    loss = balls._Loss(
        graph,
        pairs,
        lengths,
        prior=np.linspace(-2, 0, 80),
        softness=0.1,
        laplacian=None,
        order=order,
    )
    state = np.r_[points.ravel(), -0.5 * uniform(80, 1)[:, 0]]
    for way in gaussian(5, len(state), seed=1):
        slope = (loss(state + 1e-6 * way)[0] - loss(state - 1e-6 * way)[0]) / 2e-6
        assert loss(state)[1] @ way == pytest.approx(slope, rel=1e-5)
