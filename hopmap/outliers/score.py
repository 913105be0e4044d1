"""How strange each vertex is: for the whole graph, for its neighbourhood, or as one of an islet."""

import numpy as np

from hopmap.graph.structure import Graph, with_data

# Set, like the form of the score, on labelled outliers and on rare classes.
_CONTRAST = 1.2
# An islet has at most so many lists' worth of vertices, and islets hold at most this share of all.
_ISLET_LISTS, _ISLET_SHARE = 5, 0.1


def outlier_score(graph: Graph, sparseness: np.ndarray) -> np.ndarray:
    """In standard deviations from the mean, the sum of three things.

    They are the vertex's `sparseness`, such as a log radius; that of its nearest neighbours, since
    strays come in clumps; and any excess over its farther neighbours, as in the local outlier
    factor. Time: O(nk).
    """
    rank = (
        np.ones(graph.arcs.nnz, np.float32) if graph.ranks is None else graph.ranks + np.float32(1)
    )
    near, far = (_list_mean(graph, weights, sparseness) for weights in (1 / rank, rank))
    contrast = _standard(sparseness - far).clip(0)
    score = _standard(sparseness) + _standard(near, like=sparseness)
    return _with_islets(graph, _standard(score + _CONTRAST * contrast))


def log_mean_distance(graph: Graph, radius: np.ndarray) -> np.ndarray:
    """It varies less by chance than the radius, which stands in where a list has no length."""
    assert graph.distances is not None
    mean = with_data(graph.arcs, graph.distances).sum(axis=1) / graph.out_degree.clip(1)
    # A list that a filter cut short has lost its longest arcs.
    usual = np.median((mean / radius)[mean > 0]) if mean.any() else 1
    return np.log(np.where((mean > 0) & (graph.out_degree >= graph.k), mean, usual * radius))


def _list_mean(graph: Graph, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    lists = with_data(graph.arcs, weights)
    total = lists @ np.ones(graph.n, np.float32)
    return np.divide(lists @ values, total, out=values.copy(), where=total > 0)


def _standard(values: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    usual = values if like is None else like
    # On a lattice, only rounding varies.
    return (values - usual.mean()) / max(usual.std(), 1e-4)


def _with_islets(graph: Graph, score: np.ndarray) -> np.ndarray:
    """A tiny component, however dense, ranks as high as components that small are rare."""
    sizes = graph.sizes[::-1]
    rarity = (np.cumsum(sizes)[np.searchsorted(sizes, sizes, side="right") - 1] / graph.n)[::-1]
    is_islet = (graph.sizes <= _ISLET_LISTS * graph.k) & (rarity <= _ISLET_SHARE)
    on_islet = is_islet[graph.component]
    if on_islet.any():
        shares, kind = np.unique(rarity[graph.component[on_islet]], return_inverse=True)
        least = np.quantile(score[~on_islet], 1 - shares / 2)[kind]
        score[on_islet] = np.logaddexp(least, score[on_islet])
    return score
