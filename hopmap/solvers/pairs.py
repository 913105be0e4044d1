"""The pairs of vertices that decide whether a map keeps each one's neighbours."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.search import nearest
from hopmap.graph.structure import MUTUAL, Graph
from hopmap.runtime.kernels import kernel

_UNLINKED = 4


def contested_pairs(graph: Graph, layout: np.ndarray) -> csr_array:
    """The pairs that are linked, or near on the map and in one component.

    The matrix is symmetric in pattern, with the data of `Graph.union`, or 0 for no link.
    """
    near, union = nearest(layout, min(2 * graph.k + 4, graph.n - 1)).indices, graph.union
    indptr = _keep_unlinked(union.indptr, union.indices, graph.component, near)
    marks = np.full(indptr[-1], _UNLINKED, np.int8), near.ravel()[: indptr[-1]], indptr
    near_to = csr_array(marks, shape=union.shape).T.tocsr()
    del near, marks
    pairs = union + (near_to + near_to.T.tocsr())
    pairs.data &= MUTUAL
    return pairs


@kernel
def _keep_unlinked(
    indptr: np.ndarray, indices: np.ndarray, component: np.ndarray, near: np.ndarray
) -> np.ndarray:
    """Pack the unlinked entries of `near` into its front, and return each row's offset there."""
    packed, offsets = near.ravel(), np.zeros(len(near) + 1, np.int32)
    linked_to, count = np.full(len(near), -1, np.int32), 0
    for i in range(len(near)):
        for j in indices[indptr[i] : indptr[i + 1]]:
            linked_to[j] = i
        for j in near[i]:
            packed[count] = j
            count += linked_to[j] != i and component[j] == component[i]
        offsets[i + 1] = count
    return offsets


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
