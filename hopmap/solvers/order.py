"""The loss of a layout whose distances break the order of ranked lists."""

import numpy as np

from hopmap.graph.structure import OUTWARD, Graph, entry_rows, ranks_of
from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.solvers.pairs import separation, soft_hinge


class OrderLoss:
    """Σ h((‖y_i − y_j‖ − ‖y_i − y_l‖) · (1 / r_i + 1 / r_l) / 2), where i lists l just after j.

    h is the soft hinge. Seen from afar, the members of a town differ in distance by a share of
    their own radius, not of the viewer's.
    """

    def __init__(self, graph: Graph) -> None:
        assert graph.ranks is not None
        self._graph = graph
        # For each list, nearest first, the entries of `graph.union`.
        self._entries = np.empty(graph.arcs.nnz, np.int32)
        places = graph.arcs.indptr[entry_rows(graph.arcs)] + ranks_of(graph.arcs, graph.ranks)
        self._entries[places] = np.flatnonzero(graph.union.data & OUTWARD)
        self._slopes = np.zeros((graph.union.nnz, 2), np.float32)

    def add(
        self,
        centers: np.ndarray,
        inverse_radius: np.ndarray,
        softness: float,
        by_center: np.ndarray,
        by_radius: np.ndarray,
        losses: np.ndarray,
    ) -> None:
        """Add each vertex's share of the loss, and the gradient by centres and log radii."""
        graph, union, slopes = self._graph, self._graph.union, self._slopes
        lists = graph.arcs.indptr, self._entries, union.indices
        balls = centers, inverse_radius, softness
        in_parallel(_walk_lists, graph.n, *lists, *balls, slopes, by_radius, losses, work=union.nnz)
        edges = union.indptr, union.indices, graph.mirror
        in_parallel(
            _collect, graph.n, *edges, centers, slopes, by_center, by_radius, work=union.nnz
        )


@kernel
def _walk_lists(
    start: int,
    stop: int,
    indptr: np.ndarray,
    entries: np.ndarray,
    indices: np.ndarray,
    centers: np.ndarray,
    inverse_radius: np.ndarray,
    softness: float,
    slopes: np.ndarray,
    by_radius: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Set each arc's slopes: by its length, over that length; and by its target's log radius."""
    for i in range(start, stop):
        before, last_distance, last_slope = np.uint32(0), 0.0, 0.0
        for place in range(indptr[i], indptr[i + 1]):
            entry = np.uint32(entries[place])
            j = np.uint32(indices[entry])
            distance, slope = separation(centers, i, j), 0.0
            if place > indptr[i]:
                excess, scale = last_distance - distance, inverse_radius[i] + inverse_radius[j]
                loss, slope, _ = soft_hinge(excess * scale / 2, softness)
                losses[i] += loss
                by_radius[i] -= slope * excess * inverse_radius[i] / 2
                slopes[entry, 1] = -slope * excess * inverse_radius[j] / 2
                slope *= scale / 2
                slopes[before, 0] = (slope - last_slope) / last_distance
            slopes[entry, 0] = -slope / distance
            before, last_distance, last_slope = entry, distance, slope


@kernel
def _collect(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    mirror: np.ndarray,
    centers: np.ndarray,
    slopes: np.ndarray,
    by_center: np.ndarray,
    by_radius: np.ndarray,
) -> None:
    for i in range(start, stop):
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            j, back = np.uint32(indices[entry]), np.uint32(mirror[entry])
            by_radius[i] += slopes[back, 1]
            pull = np.float64(slopes[entry, 0]) + slopes[back, 0]
            for axis in range(centers.shape[1]):
                by_center[i, axis] += pull * (centers[i, axis] - centers[j, axis])
