"""The repulsion between all pairs of a t-SNE map."""

import numpy as np

from hopmap.embedding.barnes_hut import (
    Cells,
    Tree,
    add_depth_forces,
    gather,
    source_table,
    sq_depths,
)
from hopmap.runtime.kernels import in_parallel, kernel

_LEAF_SIZE = 32
# w is nearly flat within this squared distance.
_SQ_FLAT = 0.1


class Repulsion:
    """Σ_j m_j w_ij² (y_i − y_j) / Σ_ij m_i m_j w_ij for each i.

    w_ij = 1 / (1 + ‖y_i − y_j‖²), and point i stands for m_i vertices. It is called on the
    successive layouts of a descent, `widened` from `dimension` columns.
    """

    def __init__(self, mass: np.ndarray, dimension: int) -> None:
        self._tree = Tree(mass, _LEAF_SIZE)
        # In more dimensions, cells are never far apart for their size, but distances vary less.
        self._sq_opening = min(0.2 * dimension, 1.5) ** 2

    def __call__(self, layout: np.ndarray) -> np.ndarray:
        n, columns = layout.shape
        cells = self._tree.cells(layout, columns)
        forces, totals = np.zeros_like(layout), np.empty(n)
        in_parallel(_repel, cells.leaves, cells, self._sq_opening, forces, totals, work=100 * n)
        forces /= np.float32(max(totals.sum(), 1e-6 * n))
        return forces


# Reassociation lets the sums run in vector registers, which is several times faster.
@kernel(fastmath={"reassoc", "contract"})
def _repel(
    start: int, stop: int, cells: Cells, sq_opening: float, forces: np.ndarray, totals: np.ndarray
) -> None:
    points, columns, sources = cells.points, cells.columns, source_table(cells, 1)
    xs, ys, masses, work = sources[0], sources[1], sources[columns], sources[columns + 1]
    for leaf in range(cells.leaves + start, cells.leaves + stop):
        count = gather(cells, leaf, sq_opening, _SQ_FLAT, sources)
        for i in range(cells.spans[leaf, 0], cells.spans[leaf, 1]):
            x, y, vertex = points[0, i], points[1, i], cells.order[i]
            sq_depths(points, i, columns, sources, count, work)
            total = along_x = along_y = np.float32(0)
            for j in range(count):
                w = np.float32(1) / (np.float32(1) + (x - xs[j]) ** 2 + (y - ys[j]) ** 2 + work[j])
                total += masses[j] * w
                work[j] = push = masses[j] * w * w
                along_x += push * (x - xs[j])
                along_y += push * (y - ys[j])
            forces[vertex, 0], forces[vertex, 1] = along_x, along_y
            add_depth_forces(points, i, columns, sources, count, work, forces[vertex])
            totals[i] = points[columns, i] * (total - 1)
