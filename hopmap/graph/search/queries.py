"""Exact search for the neighbours of new points among old ones."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from hopmap.graph.search import TREE_COLUMNS
from hopmap.graph.strays import Bulk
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
        import faiss

        from hopmap.graph.search import scan

        rough, bulk = self._standardized
        probes = scan.standardized(queries, bulk)
        width = min(k + 1 + scan.SPARE, len(rough))
        sq_dist, shortlist = scan.faiss_knn(probes, rough, width, faiss.METRIC_L2, progress)
        # Ties then go to the lower row, however the shortlist was rounded.
        shortlist.sort(axis=1)
        rows, queries = np.arange(len(queries)), queries.astype(np.float64)
        indices, distances = scan.rerank(self.points, rows, shortlist, k, queries=queries)
        if len(doubtful := scan.in_doubt(probes, distances[:, -1] / bulk.reach, sq_dist[:, -1])):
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
    def _standardized(self) -> tuple[np.ndarray, Bulk]:
        from hopmap.graph.search.scan import standardized

        bulk = Bulk.of(self.points)
        return standardized(self.points, bulk), bulk
