"""Shortest paths from a few vertices to all. SciPy's Dijkstra would use one core and float64."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.runtime.kernels import kernel
from hopmap.runtime.memory import prefetch
from hopmap.runtime.progress import Progress
from hopmap.runtime.threads import thread_map


def shortest_paths(edges: csr_array, sources: np.ndarray, progress: Progress) -> np.ndarray:
    """A row of path lengths for each of `sources`. `edges` holds non-negative float32 lengths."""
    paths = np.empty((len(sources), edges.shape[0]), np.float32)
    arrays = edges.indptr, edges.indices, edges.data
    thread_map(
        lambda row: _dijkstra(*arrays, sources[row], paths[row]), range(len(paths)), progress
    )
    return paths


@kernel
def _dijkstra(
    indptr: np.ndarray, indices: np.ndarray, lengths: np.ndarray, source: int, distance: np.ndarray
) -> None:
    # Non-negative floats sort as their bits do, so one integer holds a distance and its vertex.
    bits = distance.view(np.int32)
    heap = np.empty(len(indices) + 4, np.int64)
    distance.fill(np.inf)
    distance[source], heap[1], size = 0, source, 1
    while size:
        nearest, last = heap[1], heap[size]
        size -= 1
        slot = 1
        while 2 * slot <= size:
            child = 2 * slot + (heap[2 * slot + 1] < heap[2 * slot])
            if last <= heap[child]:
                break
            heap[slot], slot = heap[child], child
        heap[slot] = last
        i = np.uint32(nearest & 0xFFFFFFFF)
        # The search jumps about the graph, and would spend most of its time waiting for rows.
        row = np.int64(indptr[heap[1] & 0xFFFFFFFF])
        for ahead in (row, row + 16):
            prefetch(indices, ahead)
            prefetch(lengths, ahead)
        for child in (2, 3):
            prefetch(indptr, heap[child] & 0xFFFFFFFF)
        if nearest >> 32 != bits[i]:
            continue
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            j, reach = np.uint32(indices[entry]), distance[i] + lengths[entry]
            if reach < distance[j]:
                distance[j] = reach
                key = np.int64(bits[j]) << 32 | j
                size += 1
                slot = size
                while slot > 1 and key < heap[slot >> 1]:
                    heap[slot], slot = heap[slot >> 1], slot >> 1
                heap[slot] = key
