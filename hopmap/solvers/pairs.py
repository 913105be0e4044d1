"""The pairs of vertices that decide whether a map keeps each one's neighbours."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.search import nearest
from hopmap.graph.structure import MUTUAL, Graph
from hopmap.runtime.kernels import kernel

_UNLINKED = 4


def contested_pairs(graph: Graph, layout: np.ndarray) -> tuple[csr_array, np.ndarray]:
    """The pairs that are linked or near on the map, and each vertex's kNN radius there.

    The matrix is symmetric in pattern, with the data of `Graph.union`, or 0 for no link.
    """
    near = nearest(layout, min(2 * graph.k + 4, graph.n - 1))
    radius = near.distances[:, min(graph.k, graph.n - 1) - 1].copy()
    same_component = graph.component[near.indices] == graph.component[:, None]
    indptr = np.r_[0, np.cumsum(same_component.sum(axis=1))].astype(np.int32)
    marks = np.full(indptr[-1], _UNLINKED, np.int8), near.indices[same_component], indptr
    del near
    near_to = csr_array(marks, shape=graph.arcs.shape).T.tocsr()
    pairs = graph.union + (near_to + near_to.T.tocsr())
    pairs.data &= MUTUAL
    return pairs, radius


@kernel(inline="always")
def separation(layout: np.ndarray, i: int, j: int) -> float:
    """The distance between two vertices, kept off zero so that it can divide."""
    total = 1e-200
    for axis in range(layout.shape[1]):
        total += (layout[i, axis] - layout[j, axis]) ** 2
    return np.sqrt(total)


@kernel(inline="always")
def soft_hinge(t: float, softness: float) -> tuple[float, float, float]:
    """h(t) = (t + √(t² + softness²)) / 2, its slope (a soft step), and its second derivative."""
    root = np.sqrt(t * t + softness * softness)
    inverse = 1 / root
    return (t + root) / 2, (1 + t * inverse) / 2, (softness * inverse) ** 2 * inverse / 2
