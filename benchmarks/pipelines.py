"""What pipelines do to neighbour lists.

Each takes the distances and rows of exact lists, and returns the lists as they are left, nearest
first, with the original row of each.
"""

import numpy as np


def dropped_links(rng, distances, lists):
    """Business rules remove a quarter of the links."""
    return _where(lists, rng.random(lists.shape) < 0.75)


def subset(rng, distances, lists):
    """Only 60% of the vertices are exported."""
    rows = np.sort(rng.permutation(len(lists))[: len(lists) * 3 // 5])
    numbers = np.full(len(lists), -1)
    numbers[rows] = np.arange(len(rows))
    return [[j for j in row if j >= 0] for row in numbers[lists[rows]].tolist()], rows


def score_threshold(rng, distances, lists):
    """A least score cuts a quarter of the links."""
    return _where(lists, distances < np.percentile(distances, 75))


def out_of_stock(rng, distances, lists):
    """Nobody may list one item in twenty."""
    return _where(lists, rng.permutation(len(lists))[lists] % 20 > 0)


def own_lengths(rng, distances, lists):
    """Each page has room for its own number of related items."""
    n, k = lists.shape
    return _where(lists, np.arange(k) < rng.integers(k // 3, k + 1, (n, 1)))


PIPELINES = (dropped_links, subset, score_threshold, out_of_stock, own_lengths)


def _where(lists, kept):
    rows = np.arange(len(lists))
    return [lists[row, kept[row]].tolist() for row in rows], rows
