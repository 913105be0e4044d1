"""Exact search by kd-tree, for points with few columns."""

import numpy as np
from scipy.spatial import KDTree

from hopmap.runtime.progress import Progress, unreported
from hopmap.runtime.threads import thread_count

_BATCH_ENTRIES = 2**21


def search_tree(
    points: np.ndarray, k: int, *, rows: np.ndarray | None = None, progress: Progress = unreported
) -> tuple[np.ndarray, np.ndarray]:
    """The indices of, and distances to, the k nearest others of each of `rows` (default: all)."""
    tree = KDTree(points, leafsize=24, balanced_tree=False, compact_nodes=False)
    # In the tree's own order, each query finds the leaves of the one before in the cache.
    queries, slots = (tree.indices, tree.indices) if rows is None else (rows, np.arange(len(rows)))
    indices = np.empty((len(queries), k), np.int32)
    distances = np.empty((len(queries), k))
    size = max(1, _BATCH_ENTRIES // k)
    for start in range(0, len(queries), size):
        batch = slice(start, start + size)
        lengths, found = tree.query(points[queries[batch]], k + 1, workers=thread_count())
        # Among equal points a query may come anywhere in its own list, or not at all.
        found = np.where(found[:, 1:] == queries[batch, None], found[:, :1], found[:, 1:])
        indices[slots[batch]], distances[slots[batch]] = found, lengths[:, 1:]
        progress(min(1, batch.stop / len(queries)))
    return indices, distances
