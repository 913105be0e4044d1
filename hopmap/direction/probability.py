"""The chance that each entry of an undirected graph is an arc, given that each list has k."""

import numpy as np

from hopmap.graph.structure import Graph, entry_rows, keep_best
from hopmap.runtime.kernels import in_parallel, kernel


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


def balanced_probability(indptr: np.ndarray, log_odds: np.ndarray, k: int) -> np.ndarray:
    """Shift each row of `log_odds`, in place, until k of its entries are expected."""
    probability = np.empty(len(log_odds), np.float32)
    in_parallel(
        _balance, len(indptr) - 1, indptr, log_odds, k, probability, work=10 * len(log_odds)
    )
    return probability


@kernel
def _balance(
    start: int, stop: int, indptr: np.ndarray, log_odds: np.ndarray, k: int, probability: np.ndarray
) -> None:
    for i in range(start, stop):
        row, odds = log_odds[indptr[i] : indptr[i + 1]], probability[indptr[i] : indptr[i + 1]]
        for position in range(len(row)):
            odds[position] = np.exp(min(max(row[position], np.float32(-30)), np.float32(30)))
        factor = _balancing_factor(odds, k) if len(row) > k else np.inf
        shift = np.log(factor) if len(row) > k else 0.0
        for position in range(len(row)):
            row[position] += shift
            odds[position] = 1 - 1 / (1 + factor * odds[position])


@kernel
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
