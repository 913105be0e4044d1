"""The chance that each entry of an undirected graph is an arc, given that each list has k."""

from dataclasses import replace

import numpy as np

from hopmap.graph.structure import Graph, entry_rows, keep_best
from hopmap.runtime.kernels import in_parallel, kernel

# Of the edges that both ends would drop by chance. Ties and an approximate search lose a few, and
# weights that merely tend to fall with distance lose a third or more.
_MOST_LOST = 0.1


def least_degree(graph: Graph) -> int:
    """The length of the lists that made the graph, which is above k if the caller wants fewer."""
    # A low quantile, because a few strays may have lost edges.
    return max(int(np.quantile(graph.out_degree, 0.001)), graph.k)


def is_symmetric(graph: Graph, values: np.ndarray) -> bool:
    """Up to rounding. Weights that were scaled row by row tell of degrees, and not of distances."""
    values = values.astype(np.float32)
    return bool(np.abs(values - values[graph.mirror]).mean() <= 1e-3 * values.std())


def ordering_keys(graph: Graph, values: np.ndarray) -> np.ndarray | None:
    """`values`, turned to grow with distance, if they put every vertex's neighbours in order.

    They do if each edge is among the best k of one of its ends, as it is with any one function of
    distance, such as a similarity or a Gaussian kernel of fixed width.
    """
    values, whole = values.astype(np.float64), replace(graph, k=least_degree(graph))

    def lost(probability: np.ndarray) -> float:
        return (1 - probability) @ (1 - probability[graph.mirror])

    by_chance = lost(np.minimum(whole.k / graph.out_degree[entry_rows(graph.arcs)], 1))
    for keys in (values, -values):
        if lost(nearest_probability(whole, keys)) < _MOST_LOST * by_chance:
            return keys
    return None


def kth_distance(graph: Graph, distances: np.ndarray) -> np.ndarray:
    """For each vertex, the longest of its k shortest entries."""
    kept = keep_best(graph.arcs, -distances, graph.k)[1]
    radius = np.full(graph.n, -np.inf, distances.dtype)
    np.maximum.at(radius, entry_rows(graph.arcs)[kept], distances[kept])
    return radius


def nearest_probability(graph: Graph, distances: np.ndarray) -> np.ndarray:
    """With distances, or keys that grow with them, only a tie for the last places is in doubt."""
    rows = entry_rows(graph.arcs)
    radius = kth_distance(graph, distances)[rows]
    inside, tied = distances < radius, distances == radius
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
