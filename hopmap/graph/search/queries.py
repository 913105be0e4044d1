"""Exact search for the neighbours of new points among old ones."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from hopmap.graph.search import TREE_COLUMNS
from hopmap.graph.search.scan import Scan
from hopmap.runtime.progress import Progress, unreported
from hopmap.runtime.threads import thread_count

_QUERIES_WORTH_THREADS = 200


class PointIndex:
    """Prepared once. A query's answer does not depend on the other queries."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = points

    def nearest(
        self, queries: np.ndarray, k: int, progress: Progress = unreported
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows of each query's k nearest points, nearest first, and the distances to them."""
        if self.points.shape[1] <= TREE_COLUMNS or self.points.size < 10_000:
            return self._by_tree(queries, k)
        indices, distances, doubtful = self._scan.of_queries(queries, k, progress)
        if len(doubtful):
            indices[doubtful], distances[doubtful] = self._by_tree(queries[doubtful], k)
        return indices, distances

    def _by_tree(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        workers = thread_count() if len(queries) > _QUERIES_WORTH_THREADS else 1
        distances, indices = self._tree.query(queries, np.arange(k) + 1, workers=workers)
        return indices.astype(np.int32), distances

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points, leafsize=24, balanced_tree=False, compact_nodes=False)

    @cached_property
    def _scan(self) -> Scan:
        return Scan(self.points)
