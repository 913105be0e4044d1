"""Each vertex's list, from values on the entries of an undirected graph."""

from dataclasses import replace

import numpy as np
from numba import njit, prange
from scipy.sparse import csgraph

from hopmap.graph.structure import Graph, entry_rows, keep_best, with_data


def best_lists(graph: Graph, scores: np.ndarray) -> tuple[Graph, np.ndarray]:
    """The directed graph of each row's k highest scores, and which entries it kept.

    A bridge that both ends drop would split a component, which no true lists do. If that happens,
    each vertex first lists its parent in a spanning tree.
    """
    arcs, kept = keep_best(graph.arcs, scores, graph.k)
    if csgraph.connected_components(arcs, return_labels=False) > len(graph.sizes):
        leads_to_parent = (
            graph.arcs.indices == _parents(graph, scores, kept)[entry_rows(graph.arcs)]
        )
        arcs, kept = keep_best(graph.arcs, np.where(leads_to_parent, np.inf, scores), graph.k)
    distances = None if graph.distances is None else graph.distances[kept]
    return replace(graph, arcs=arcs, distances=distances, directed=True, recovered=True), kept


def kth_distance(graph: Graph, distances: np.ndarray) -> np.ndarray:
    """For each vertex, the longest of its k shortest entries."""
    kept = keep_best(graph.arcs, -distances, graph.k)[1]
    radius = np.zeros(graph.n, distances.dtype)
    np.maximum.at(radius, entry_rows(graph.arcs)[kept], distances[kept])
    return radius


def nearest_probability(graph: Graph) -> np.ndarray:
    """With known distances only a tie for the last places is in doubt."""
    assert graph.distances is not None
    rows = entry_rows(graph.arcs)
    radius = kth_distance(graph, graph.distances)[rows]
    inside, tied = graph.distances < radius, graph.distances == radius
    places = graph.k - np.bincount(rows, inside)
    chance = np.minimum(places / np.bincount(rows, tied).clip(1), 1)
    return inside + tied * chance[rows]


def _parents(graph: Graph, scores: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """A spanning tree of each component, made of the edges that both ends most want to keep."""
    cost = 3.0 - kept - scores / (np.abs(scores).max() + 1)
    tree = csgraph.minimum_spanning_tree(with_data(graph.arcs, cost + cost[graph.mirror]))
    return csgraph.dijkstra(
        tree, directed=False, indices=graph.starts[:-1], return_predecessors=True, min_only=True
    )[1]


@njit(cache=True, parallel=True)
def balanced_probability(indptr: np.ndarray, log_odds: np.ndarray, k: int) -> np.ndarray:
    """Shift each row of `log_odds`, in place, until k of its entries are expected."""
    probability = np.empty(len(log_odds), np.float32)
    for i in prange(len(indptr) - 1):
        row, odds = log_odds[indptr[i] : indptr[i + 1]], probability[indptr[i] : indptr[i + 1]]
        for position in range(len(row)):
            odds[position] = np.exp(min(max(row[position], np.float32(-30)), np.float32(30)))
        factor = _balancing_factor(odds, k) if len(row) > k else np.inf
        shift = np.log(factor) if len(row) > k else 0.0
        for position in range(len(row)):
            row[position] += shift
            odds[position] = 1 - 1 / (1 + factor * odds[position])
    return probability


@njit(cache=True, error_model="numpy")
def _balancing_factor(odds: np.ndarray, k: int) -> float:
    """The t for which Σ t·odds / (1 + t·odds) = k, by Newton's method on log t."""
    factor, limit = 1.0, 2.0
    step = 0.0
    for _ in range(50):
        expected = slope = 0.0
        for value in odds:
            unlisted = 1 / (1 + factor * value)
            expected += 1 - unlisted
            slope += unlisted * (1 - unlisted)
        if (k - expected) * step < 0:
            limit /= 2
        step = min(max((k - expected) / (slope + 1e-12), -limit), limit)
        factor *= np.exp(step)
        if abs(step) < 0.02:
            break
    return factor
