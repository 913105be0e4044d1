"""The nearest neighbours of points: exact where that is quick, else of measured recall."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.search.approximate import search_approximately
from hopmap.graph.search.scan import Scan
from hopmap.graph.search.tree import search_tree
from hopmap.graph.summary import SearchSummary
from hopmap.runtime.progress import Progress, unreported

# With more columns than this, a kd-tree visits most of its leaves.
TREE_COLUMNS = 7
# Multiply-adds that take a few seconds.
_QUICK_SCAN = 4e11


@dataclass(frozen=True)
class Neighbors:
    indices: np.ndarray
    """(n, k) rows of each point's neighbours, nearest first, itself left out."""
    distances: np.ndarray
    summary: SearchSummary

    def links(self) -> csr_array:
        """The kNN graph, with distances as data."""
        n, k = self.indices.shape
        indptr = np.arange(0, n * k + 1, k, dtype=np.int32)
        return csr_array((self.distances.ravel(), self.indices.ravel(), indptr), shape=(n, n))


def nearest(
    points: np.ndarray,
    k: int,
    *,
    rows: np.ndarray | None = None,
    seed: int = 0,
    progress: Progress = unreported,
) -> Neighbors:
    """The k nearest others, by Euclidean distance, of each point or of those in `rows`."""
    n, columns = points.shape
    exact = SearchSummary(exact=True, recall=1.0)
    if columns <= TREE_COLUMNS or n * n * columns < 1e7:
        return Neighbors(*search_tree(points, k, rows=rows, progress=progress), exact)
    # Ranking a pair costs about as much as 48 more columns.
    if rows is not None or n * n * (columns + 48) <= _QUICK_SCAN:
        rows = np.arange(n) if rows is None else rows
        return Neighbors(*Scan(points).of_rows(rows, k, progress), exact)
    indices, distances, recall = search_approximately(points, k, seed=seed, progress=progress)
    return Neighbors(indices, distances, SearchSummary(exact=False, recall=recall))
