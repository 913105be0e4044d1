"""How strange each vertex is: for the whole graph, for its neighbourhood, or as one of an islet."""

import numpy as np

from hopmap.graph.structure import OUTWARD, Graph, with_data

# Set, like the form of the score, on labelled outliers and on rare classes.
_CONTRAST, _UNRETURNED = 1.2, 0.5
# An islet has at most so many lists' worth of vertices, and islets hold at most this share of all.
_ISLET_LISTS, _ISLET_SHARE = 5, 0.1


def outlier_score(graph: Graph, sparseness: np.ndarray) -> np.ndarray:
    """In standard deviations from the mean, the sum of three things.

    They are the vertex's `sparseness`, such as a log radius; that of its nearest neighbours, since
    strays come in clumps; and any excess over its farther neighbours, as in the local outlier
    factor. Ranks alone do not show how far the nearest neighbours are, so there it also counts if
    those rank the vertex low. Time: O(nk).
    """
    rank = (
        np.ones(graph.arcs.nnz, np.float32) if graph.ranks is None else graph.ranks + np.float32(1)
    )
    members = sparseness[graph.arcs.indices]
    near, far = (_list_mean(graph, each, members, sparseness) for each in (1 / rank, rank))
    contrast = _standard(sparseness - far).clip(0)
    score = _standard(sparseness) + _standard(near, like=sparseness)
    score += _CONTRAST * contrast
    if graph.distances is None and graph.ranks is not None:
        back = _list_mean(graph, 1 / rank, np.log(_rank_back(graph, rank)), np.log(graph.k))
        score += _UNRETURNED * _standard(back).clip(0)
    return _with_islets(graph, _standard(score))


def log_mean_distance(graph: Graph, radius: np.ndarray) -> np.ndarray:
    """It varies less by chance than the radius, which stands in where a list has no length."""
    assert graph.distances is not None
    mean = with_data(graph.arcs, graph.distances).sum(axis=1) / graph.out_degree.clip(1)
    # A list that a filter cut short has lost its longest arcs.
    usual = np.median((mean / radius)[mean > 0]) if mean.any() else 1
    return np.log(np.where((mean > 0) & (graph.out_degree >= graph.k), mean, usual * radius))


def _list_mean(
    graph: Graph, weights: np.ndarray, values: np.ndarray, if_empty: np.ndarray | float
) -> np.ndarray:
    """`weights` and `values` have an entry for each arc."""
    total, weighted = (
        with_data(graph.arcs, each).sum(axis=1) for each in (weights, weights * values)
    )
    return np.where(total > 0, weighted / total.clip(1e-9), if_empty)


def _rank_back(graph: Graph, rank: np.ndarray) -> np.ndarray:
    """For each arc, the rank of its source in its target's list, or somewhat past the end."""
    listed, ranks = graph.union.data & OUTWARD > 0, np.full(graph.union.nnz, 1.5 * graph.k, "f4")
    ranks[listed] = rank
    return ranks[graph.mirror[listed]]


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
