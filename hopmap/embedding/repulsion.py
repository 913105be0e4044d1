"""The repulsion between all pairs of a t-SNE map, by Barnes and Hut's approximation."""

import numpy as np
from scipy.spatial import KDTree

from hopmap.runtime.kernels import in_parallel, kernel

_LEAF_SIZE = 16


def spatial_order(layout: np.ndarray) -> np.ndarray:
    """An order of the points in which each half, quarter, eighth and so on is compact."""
    return KDTree(layout, leafsize=_LEAF_SIZE, compact_nodes=False).indices


class Repulsion:
    """Σ_j w_ij² (y_i − y_j) / Σ_ij w_ij for each i, where w_ij = 1 / (1 + ‖y_i − y_j‖²).

    Called on the successive layouts of a descent, it keeps its cells until they have blurred.
    """

    def __init__(self, n: int, columns: int) -> None:
        self._depth = max(0, int(np.ceil(np.log2(n / _LEAF_SIZE))))
        # With more columns, cells are never far apart for their size, but distances vary less.
        self._opening = min(0.2 * columns, 1.5)
        self._order = np.arange(n)
        self._leaf_radius = -1.0

    def __call__(self, layout: np.ndarray) -> np.ndarray:
        in_order, cells, leaf_radius = self._cells(layout)
        if leaf_radius > 1.25 * self._leaf_radius:
            self._order = self._order[spatial_order(in_order)]
            in_order, cells, self._leaf_radius = self._cells(layout)
        n, tree = len(layout), (in_order, self._order, *cells, self._opening**2)
        forces, totals = np.empty(layout.shape, np.float32), np.empty(n, np.float32)
        in_parallel(_repel, 1 << self._depth, *tree, forces, totals, work=200 * n)
        forces /= max(totals.sum(dtype=np.float64) - n, 1e-6 * n)
        return forces

    def _cells(self, layout: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, ...], float]:
        in_order = layout.take(self._order, axis=0)
        spans, centers, radii = _summarize(in_order, self._depth)
        return in_order, (spans, centers, radii), float(radii[1 << self._depth :].mean())


@kernel
def _summarize(layout: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The span of rows, the centre and the RMS radius of each cell. Cell c splits into 2c and
    2c + 1."""
    leaves, columns = 1 << depth, layout.shape[1]
    spans = np.empty((2 * leaves, 2), np.int64)
    spans[1, 0], spans[1, 1] = 0, len(layout)
    for cell in range(1, leaves):
        spans[2 * cell, 0], spans[2 * cell + 1, 1] = spans[cell, 0], spans[cell, 1]
        spans[2 * cell, 1] = spans[2 * cell + 1, 0] = (spans[cell, 0] + spans[cell, 1]) // 2
    sums = np.zeros((2 * leaves, columns + 1))
    centers = np.empty((2 * leaves, columns), np.float32)
    radii = np.empty(2 * leaves, np.float32)
    for cell in range(2 * leaves - 1, 0, -1):
        if cell >= leaves:
            for i in range(spans[cell, 0], spans[cell, 1]):
                for axis in range(columns):
                    sums[cell, axis] += layout[i, axis]
                    sums[cell, columns] += np.float64(layout[i, axis]) ** 2
        count = spans[cell, 1] - spans[cell, 0]
        variance = sums[cell, columns] / count
        for axis in range(columns):
            centers[cell, axis] = sums[cell, axis] / count
            variance -= (sums[cell, axis] / count) ** 2
        radii[cell] = np.sqrt(max(variance, 0.0))
        for axis in range(columns + 1):
            sums[cell // 2, axis] += sums[cell, axis]
    return spans, centers, radii


@kernel
def _repel(
    start: int,
    stop: int,
    layout: np.ndarray,
    order: np.ndarray,
    spans: np.ndarray,
    centers: np.ndarray,
    radii: np.ndarray,
    sq_opening: float,
    forces: np.ndarray,
    totals: np.ndarray,
) -> None:
    leaves = len(spans) // 2
    # One row for each axis, one for the masses, and one to work in.
    sources = np.empty((layout.shape[1] + 2, len(layout)), np.float32)
    for leaf in range(leaves + start, leaves + stop):
        count = _gather(layout, spans, centers, radii, sq_opening, leaf, sources)
        for i in range(spans[leaf, 0], spans[leaf, 1]):
            totals[i] = _push(layout[i], sources, count, forces[order[i]])


@kernel
def _gather(
    layout: np.ndarray,
    spans: np.ndarray,
    centers: np.ndarray,
    radii: np.ndarray,
    sq_opening: float,
    leaf: int,
    sources: np.ndarray,
) -> int:
    """List what acts on the points of `leaf`: far cells as wholes, and near points one by one."""
    columns, count, cell = layout.shape[1], 0, 1
    while cell:
        first, stop = spans[cell, 0], spans[cell, 1]
        # w is nearly flat within this distance, so a crowd there needs no opening.
        sq_dist = np.float32(0.1)
        for axis in range(columns):
            sq_dist += (centers[cell, axis] - centers[leaf, axis]) ** 2
        holds_leaf = first <= spans[leaf, 0] < stop
        if not holds_leaf and (radii[cell] + radii[leaf]) ** 2 < sq_opening * sq_dist:
            for axis in range(columns):
                sources[axis, count] = centers[cell, axis]
            sources[columns, count] = stop - first
            count += 1
        elif 2 * cell < len(spans):
            cell *= 2
            continue
        else:
            for i in range(first, stop):
                for axis in range(columns):
                    sources[axis, count] = layout[i, axis]
                sources[columns, count] = 1
                count += 1
        # On to the next sibling of the nearest ancestor that has one; past the root lies 0.
        while cell & 1:
            cell >>= 1
        cell += cell > 0
    return count


# Reassociation lets these sums run in vector registers, which is several times faster.
@kernel(fastmath={"reassoc", "contract"})
def _push(point: np.ndarray, sources: np.ndarray, count: int, force: np.ndarray) -> np.float32:
    columns = len(point)
    work = columns + 1
    for source in range(count):
        sources[work, source] = 1
    for axis in range(columns):
        own = point[axis]
        for source in range(count):
            sources[work, source] += (own - sources[axis, source]) ** 2
    total = np.float32(0)
    for source in range(count):
        similarity = np.float32(1) / sources[work, source]
        total += sources[columns, source] * similarity
        sources[work, source] = sources[columns, source] * similarity * similarity
    for axis in range(columns):
        own, push = point[axis], np.float32(0)
        for source in range(count):
            push += sources[work, source] * (own - sources[axis, source])
        force[axis] = push
    return total
