"""Sums over all pairs of a map's points, in which a far group counts as one (Barnes and Hut)."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from hopmap.runtime.kernels import kernel

# Lists are padded to a multiple of this, so that loops over them run wholly in vector registers.
_PADDING = 32


def spatial_order(layout: np.ndarray, leaf_size: int = 16) -> np.ndarray:
    """An order of the points in which each half, quarter, eighth and so on is compact."""
    return KDTree(layout, leafsize=leaf_size, compact_nodes=False).indices


def widened(layout: np.ndarray) -> np.ndarray:
    """`layout` as the kernels take it: float32, and with a line laid in a plane."""
    return np.pad(layout.astype(np.float32), ((0, 0), (0, layout.shape[1] == 1)))


class Cells(NamedTuple):
    """A balanced binary tree, in which cell c splits into 2c and 2c + 1."""

    points: np.ndarray
    """A column for each point, leaf by leaf: its coordinates, any other values, and its mass."""
    order: np.ndarray
    """The vertex of each column of `points`."""
    spans: np.ndarray
    means: np.ndarray
    """A row for each cell, like a column of `points`: its means, and its total mass."""
    radii: np.ndarray
    """Root mean square."""
    columns: int
    leaves: int
    """How many there are, and so the number of the first."""


class Tree:
    """The cells of the successive layouts of a descent. They keep their members until they blur."""

    def __init__(self, mass: np.ndarray, leaf_size: int) -> None:
        self._mass, self._leaf_size = mass, leaf_size
        self._depth = max(0, int(np.ceil(np.log2(len(mass) / leaf_size))))
        self._order = np.arange(len(mass))
        self._leaf_radius = 0.0

    def cells(self, values: np.ndarray, columns: int) -> Cells:
        """`values` has a row for each vertex, of which the first `columns` are its place."""
        cells, leaf_radius = self._summary(values, columns)
        if leaf_radius >= 1.25 * self._leaf_radius:
            self._order = self._order[spatial_order(cells.points[:columns].T, self._leaf_size)]
            cells, self._leaf_radius = self._summary(values, columns)
        return cells

    def _summary(self, values: np.ndarray, columns: int) -> tuple[Cells, float]:
        order, leaves = self._order, 1 << self._depth
        points, spans, means, radii = _summarize(values, self._mass, order, columns, self._depth)
        # The few leaves that span a gap would rule the mean.
        typical = np.sqrt(radii[leaves:]).mean() ** 2
        return Cells(points, order, spans, means, radii, columns, leaves), float(typical)


@kernel
def _summarize(
    values: np.ndarray, mass: np.ndarray, order: np.ndarray, columns: int, depth: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    leaves, (n, width) = 1 << depth, values.shape
    points = np.empty((width + 1, n), np.float32)
    for row in range(width + 1):
        for i in range(n):
            points[row, i] = values[order[i], row] if row < width else mass[order[i]]
    spans = np.empty((2 * leaves, 2), np.uint32)
    spans[1, 0], spans[1, 1] = 0, n
    for cell in range(1, leaves):
        spans[2 * cell, 0], spans[2 * cell + 1, 1] = spans[cell, 0], spans[cell, 1]
        spans[2 * cell, 1] = spans[2 * cell + 1, 0] = (spans[cell, 0] + spans[cell, 1]) // 2
    sums = np.zeros((2 * leaves, width + 2))
    means = np.empty((2 * leaves, width + 1), np.float32)
    radii = np.empty(2 * leaves, np.float32)
    for cell in range(2 * leaves - 1, 0, -1):
        for row in range(width if cell >= leaves else 0):
            weight = total = squares = 0.0
            for i in range(spans[cell, 0], spans[cell, 1]):
                value = np.float64(points[row, i])
                weight += points[width, i]
                total += points[width, i] * value
                squares += points[width, i] * value * value
            sums[cell, row], sums[cell, width] = total, weight
            sums[cell, width + 1] += squares * (row < columns)
        means[cell, width] = weight = sums[cell, width]
        variance = sums[cell, width + 1] / weight
        for row in range(width):
            means[cell, row] = sums[cell, row] / weight
            variance -= (sums[cell, row] / weight) ** 2 * (row < columns)
        radii[cell] = np.sqrt(max(variance, 0.0))
        for row in range(width + 2):
            sums[cell // 2, row] += sums[cell, row]
    return points, spans, means, radii


@kernel
def source_table(cells: Cells, spare_rows: int) -> np.ndarray:
    """Room for what `gather` lists, and rows to work in. Only what is used takes memory."""
    height, n = cells.points.shape
    return np.empty((height + spare_rows, n + _PADDING), np.float32)


@kernel
def gather(cells: Cells, leaf: int, sq_opening: float, sq_flat: float, sources: np.ndarray) -> int:
    """List what acts on the points of `leaf`: far cells as wholes, and near points one by one.

    A cell is far when both radii together are a small share of the distance. A sum whose terms
    hardly vary within a distance `flat` needs no crowd of that size opened.
    """
    points, _, spans, means, radii, columns, _ = cells
    count, cell, one = np.uint64(0), np.uint64(1), np.uint64(1)
    x, y, radius, own = means[leaf, 0], means[leaf, 1], radii[leaf], spans[leaf, 0]
    while cell:
        sq_dist = np.float32(sq_flat) + (means[cell, 0] - x) ** 2 + (means[cell, 1] - y) ** 2
        for axis in range(2, columns):
            sq_dist += (means[cell, axis] - means[leaf, axis]) ** 2
        first, stop = np.uint64(spans[cell, 0]), np.uint64(spans[cell, 1])
        if (radii[cell] + radius) ** 2 < sq_opening * sq_dist and not first <= own < stop:
            for row in range(len(points)):
                sources[row, count] = means[cell, row]
            count += one
        elif cell + cell < len(spans):
            cell += cell
            continue
        else:
            for row in range(len(points)):
                for i in range(first, stop):
                    sources[row, count + i - first] = points[row, i]
            count += stop - first
        # On to the next sibling of the nearest ancestor that has one; past the root lies 0.
        while cell & one:
            cell >>= one
        cell += np.uint64(cell > 0)
    listed = int(np.int64(count))
    padded = listed + -listed % _PADDING
    for row in range(len(points)):
        for source in range(listed, padded):
            sources[row, source] = 0
    return padded


# Kernels take the first two axes in one pass, in registers. These two add any further axes.


@kernel(inline="always")
def sq_depths(
    points: np.ndarray, i: int, columns: int, sources: np.ndarray, count: int, out: np.ndarray
) -> None:
    """The squared distance from point i to each source, along the axes past the second."""
    for j in range(count):
        out[j] = 0
    for axis in range(2, columns):
        own = points[axis, i]
        for j in range(count):
            out[j] += (own - sources[axis, j]) ** 2


@kernel(inline="always")
def add_depth_forces(
    points: np.ndarray,
    i: int,
    columns: int,
    sources: np.ndarray,
    count: int,
    pushes: np.ndarray,
    force: np.ndarray,
) -> None:
    """Add Σ_j pushes_j · (y_i − y_j) to `force`, along the axes past the second."""
    for axis in range(2, columns):
        own, total = points[axis, i], np.float32(0)
        for j in range(count):
            total += pushes[j] * (own - sources[axis, j])
        force[axis] += total
