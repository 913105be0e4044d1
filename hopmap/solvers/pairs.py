"""The pairs of vertices that decide whether a map keeps each one's neighbours."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.search import TREE_COLUMNS, nearest
from hopmap.graph.structure import Graph
from hopmap.runtime.kernels import kernel

# A search's lists outweigh the pairs that are kept of them, but each search builds its own tree.
# Without a tree, only a search for all rows at once takes less than n² time.
_ROWS_AT_ONCE, _MOST_SEARCHES = 100_000, 4


def contested_pairs(graph: Graph, layout: np.ndarray) -> csr_array:
    """The pairs that are linked, or near on the map and in one component, each in one order only.

    The data are those of `Graph.union`, or 0 for no link.
    """
    n, union, reach = graph.n, graph.union, np.empty(graph.n)

    def pairs_of(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        near = nearest(layout, min(2 * graph.k + 4, n - 1), rows=rows if len(rows) < n else None)
        reach[rows] = near.distances[:, -1]
        links = union.indptr, union.indices, union.data, graph.component
        return _pairs_once(rows[0], *links, near.indices, near.distances, reach)

    count = min(n // _ROWS_AT_ONCE + 1, _MOST_SEARCHES) if layout.shape[1] <= TREE_COLUMNS else 1
    parts = map(pairs_of, np.array_split(np.arange(n), count))
    data, indices, counts = map(np.concatenate, zip(*parts, strict=True))
    return csr_array((data, indices, np.r_[0, counts].cumsum(dtype=np.int32)), shape=(n, n))


@kernel
def _pairs_once(
    start: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    links: np.ndarray,
    component: np.ndarray,
    near: np.ndarray,
    distances: np.ndarray,
    reach: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The data, the indices and the lengths of the rows from `start` on.

    A pair belongs to its first vertex, unless only the second is near enough to have found it.
    """
    room = near.size + indptr[start + len(near)] - indptr[start]
    data, others = np.empty(room, np.int8), np.empty(room, np.int32)
    linked_to, counts = np.full(len(reach), -1, np.int32), np.empty(len(near), np.int32)
    total = 0
    for row in range(len(near)):
        i, before = start + row, total
        for entry in range(indptr[i], indptr[i + 1]):
            j = indices[entry]
            data[total], others[total], linked_to[j] = links[entry], j, i
            total += j > i
        for slot, j in enumerate(near[row]):
            data[total], others[total] = 0, j
            is_own = j > i or distances[row, slot] > reach[j]
            total += is_own and linked_to[j] != i and component[j] == component[i]
        counts[row] = total - before
    return data[:total], others[:total], counts
