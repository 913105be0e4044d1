"""What the degrees of a graph say: its k, and whether it is a kNN graph at all."""

import numpy as np

_STRAY_SHARE = 0.01
"""Vertices that may have lost links, as to a quality filter, without lowering the measured k."""


def measure_k(degrees: np.ndarray, *, directed: bool) -> int:
    """The median out-degree, or the least degree of an undirected graph, strays aside."""
    if directed:
        return int(np.quantile(degrees, 0.5, method="lower"))
    # No vertex of a union graph has fewer than k links and many have just k, so the histogram
    # has a cliff there. Strays make smaller steps below it.
    counts = np.bincount(degrees)[: int(np.quantile(degrees, _STRAY_SHARE, method="higher")) + 1]
    return int(np.argmax(counts / (1 + np.r_[0, counts[:-1]])))


def fits_knn(degrees: np.ndarray, k: int, *, directed: bool) -> bool:
    """Could these be the degrees of a kNN graph?"""
    n = len(degrees)
    if not 0 < k < n / 2:
        return False
    counts = np.bincount(degrees, minlength=k + 2)
    if directed:
        # Where only some rows listed themselves, the rest have one neighbour more. At a tiny k,
        # that allowance would admit any sparse graph.
        off_by_one = max(counts[k - 1], counts[k + 1]) if k > 2 else 0
        # A clear majority, since exports cut or pad some rows.
        return bool(counts[k] + off_by_one > 0.6 * n)
    # The degrees of a union graph start abruptly at k, or stay close to it. Those of a mutual graph
    # or a mesh pile up at the top, and those of a shared-neighbour graph thin out on both sides.
    # Each vertex adds at most k edges, so the mean of a union is at most 2k. Its cliff at k is as
    # high as the top is, and its spread grows with its excess; the factors leave room for noise.
    excess = degrees.mean() - k
    top_heavy = counts[degrees.max()] > 3 * counts[k]
    bell_shaped = counts[k] < 0.02 * n and excess > max(2 * degrees.std(), 0.35 * k)
    return bool(excess <= k and not top_heavy and not bell_shaped)
