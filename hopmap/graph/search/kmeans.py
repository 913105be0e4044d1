"""Rough k-means cells, by which a search passes over most pairs of points."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.search.shortlists import Shortlists, lifted

_TRAINING, _ITERATIONS = 32, 4
"""Points that k-means sees for each cell, and how often. Better cells save less than they cost."""


def cell_centers(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Lloyd's k-means on a sample of `points`. Both they and the centres are `lifted`."""
    points = points[rng.permutation(len(points))[: _TRAINING * count]]
    centers = points[:count]
    for _ in range(_ITERATIONS):
        cell, rows = Shortlists.of(points, centers, 1).rows[:, 0], np.arange(len(points))
        sums = csr_array((np.ones(len(rows), np.float32), (cell, rows))) @ points
        # The column of ones has become each cell's size.
        sums = sums[sums[:, -2] > 0]
        centers = lifted(sums[:, :-2] / sums[:, -2:-1])
    return centers


def grouped(labels: np.ndarray, count: int) -> tuple[np.ndarray, list[int]]:
    """The order that sorts labels from 0 up to `count`, and where the run of each begins."""
    order = np.argsort(labels.astype(np.min_scalar_type(count)), kind="stable")
    return order, [0, *np.cumsum(np.bincount(labels, minlength=count)).tolist()]
