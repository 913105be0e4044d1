"""Exact search for the neighbours of new points among old ones."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from hopmap.graph.search import TREE_COLUMNS
from hopmap.graph.strays import Bulk
from hopmap.runtime.kernels import kernel
from hopmap.runtime.progress import Progress, unreported
from hopmap.runtime.threads import thread_count, thread_map

_QUERIES_WORTH_THREADS = 200
# A block of scores fits the second-level cache, and a run of them a few vector registers.
_BATCH, _BLOCK, _RUN = 256, 2**17, 32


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
        from hopmap.graph.search import scan

        targets, bulk = self._standardized
        probes = scan.standardized(queries, bulk)
        width = min(k + 1 + scan.SPARE, len(targets))
        sq_dist, shortlist = _shortlist(probes, targets, width, progress)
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
        """Rows whose product with (x, 1) ranks them as their distance from x does."""
        from hopmap.graph.search.scan import standardized

        bulk = Bulk.of(self.points)
        rough = standardized(self.points, bulk)
        return np.c_[-2 * rough, np.einsum("ij,ij->i", rough, rough)], bulk


def _shortlist(
    probes: np.ndarray, targets: np.ndarray, width: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Each probe's least squared distances, and their rows. `faiss.knn` takes twice as long."""
    scores = np.full((len(probes), width), np.inf, np.float32)
    rows = np.full(scores.shape, -1, np.int64)
    queries = np.c_[probes, np.ones(len(probes), np.float32)]

    def search(start: int) -> None:
        batch = slice(start, start + _BATCH)
        size = _BLOCK // len(queries[batch])
        for first in range(0, len(targets), size):
            block = queries[batch] @ targets[first : first + size].T
            _keep_least(block, first, scores[batch], rows[batch])

    thread_map(search, range(0, len(probes), _BATCH), progress)
    return scores + np.einsum("ij,ij->i", probes, probes)[:, None], rows


@kernel
def _keep_least(block: np.ndarray, first: int, scores: np.ndarray, rows: np.ndarray) -> None:
    """Merge each row of `block`, whose columns count from `first`, into its sorted `scores`."""
    last, columns = scores.shape[1] - 1, block.shape[1]
    for query in range(len(block)):
        for start in range(0, columns, _RUN):
            if start + _RUN <= columns:
                bound, hits = scores[query, last], False
                for offset in range(_RUN):
                    hits |= block[query, np.uint64(start + offset)] < bound
                if not hits:
                    continue
            for column in range(start, min(start + _RUN, columns)):
                score, slot = block[query, np.uint64(column)], last
                if score < scores[query, last]:
                    while slot and score < scores[query, slot - 1]:
                        scores[query, slot] = scores[query, slot - 1]
                        rows[query, slot] = rows[query, slot - 1]
                        slot -= 1
                    scores[query, slot], rows[query, slot] = score, first + column
