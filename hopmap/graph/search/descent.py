"""NN-descent: two points that share a neighbour may well be neighbours.

Source: Dong, Charikar and Li (2011). A point's circle is the nearest of those whom it lists and who
list it. A round compares all pairs within each circle, but for those of the round before.
"""

import numpy as np

from hopmap.graph.search.shortlists import BLOCK, Offers, Shortlists, holds
from hopmap.runtime.kernels import kernel
from hopmap.runtime.progress import Progress


class Descent:
    def __init__(self, points: np.ndarray, shortlists: Shortlists, circle: int) -> None:
        """`points` are `lifted`, and `circle` is the size of one."""
        self._points, self._shortlists, self._size = points, shortlists, circle
        self._circles = np.empty((len(points), 0), np.int32)

    def round(self, progress: Progress) -> None:
        earlier, self._circles = self._circles, self._current_circles()
        known, (n, size) = self._shortlists, self._circles.shape
        step = 4 * BLOCK // size**2 + 1

        def join(start: int) -> Offers:
            batch, room = slice(start, start + step), Offers.empty(step * size**2)
            circles = self._circles[batch], earlier[batch]
            return room.first(_join(self._points, *circles, known.rows, known.sq_dist, *room))

        known.improve(join, range(0, n, step), progress)

    def _current_circles(self) -> np.ndarray:
        """Nearness is by rank. By distance, a point in a sparse place would be in few circles."""
        circles = np.full((len(self._points), self._size), -1, np.int32)
        _enrol(self._shortlists.nearest_first().T.copy(), circles)
        return circles


@kernel
def _enrol(by_rank: np.ndarray, circles: np.ndarray) -> None:
    """Put both ends of each link into each other's circle, rank by rank, while there is room."""
    sizes = np.zeros(len(circles), np.int32)
    for listed in by_rank:
        for i, j in enumerate(listed):
            for center, member in ((i, np.int64(j)), (np.int64(j), i)):
                has_room = j >= 0 and sizes[center] < circles.shape[1]
                if has_room and not holds(circles, center, member):
                    circles[center, sizes[center]] = member
                    sizes[center] += 1


@kernel(fastmath={"reassoc", "contract"})
def _join(
    points: np.ndarray,
    circles: np.ndarray,
    earlier: np.ndarray,
    rows: np.ndarray,
    sq_dist: np.ndarray,
    owners: np.ndarray,
    candidates: np.ndarray,
    values: np.ndarray,
) -> int:
    """Write the offers of some circles, and return their number."""
    count, room = 0, circles.shape[1] + 4
    # A block of four may run past the members, so every slot must name some point.
    members, products = np.zeros(room, np.uint32), np.empty((4, room), np.float32)
    cutoff, sq_norm = np.empty(room, np.float32), np.empty(room, np.float32)
    for center in range(len(circles)):
        fresh = size = 0
        for j in circles[center]:
            if j >= 0:
                members[size] = j
                if not holds(earlier, center, j):
                    members[size], members[fresh] = members[fresh], j
                    fresh += 1
                size += 1
        for b in range(size):
            cutoff[b], sq_norm[b] = sq_dist[members[b], 0], points[members[b], -1]
        for first in range(0, fresh, 4):
            for b in range(first, size, 4):
                _sixteen_products(points, members, first, b, products)
            for a in range(first, min(first + 4, fresh)):
                i = members[a]
                for b in range(a + 1, size):
                    product = products[a - first, np.uint64(b)]
                    value = sq_norm[a] + sq_norm[np.uint64(b)] - (product + product)
                    if value < max(cutoff[a], cutoff[np.uint64(b)]):
                        j = members[b]
                        owners[count], candidates[count], values[count] = i, j, value
                        count += (value < cutoff[a]) & (not holds(rows, i, j))
                        owners[count], candidates[count], values[count] = j, i, value
                        count += (value < cutoff[b]) & (not holds(rows, j, i))
    return count


@kernel(inline="always")
def _sixteen_products(
    points: np.ndarray, members: np.ndarray, a: int, b: int, products: np.ndarray
) -> None:
    """Of four members from `a` with four from `b`. Each value that is loaded serves four times."""
    i0, i1, i2, i3 = members[a], members[a + 1], members[a + 2], members[a + 3]
    j0, j1, j2, j3 = members[b], members[b + 1], members[b + 2], members[b + 3]
    s0 = s1 = s2 = s3 = (np.float32(0), np.float32(0), np.float32(0), np.float32(0))
    for axis in range(points.shape[1] - 2):
        x = points[i0, axis], points[i1, axis], points[i2, axis], points[i3, axis]
        s0, s1 = _added(s0, x, points[j0, axis]), _added(s1, x, points[j1, axis])
        s2, s3 = _added(s2, x, points[j2, axis]), _added(s3, x, points[j3, axis])
    for row in range(4):
        products[row, b], products[row, b + 1] = s0[row], s1[row]
        products[row, b + 2], products[row, b + 3] = s2[row], s3[row]


@kernel(fastmath={"reassoc", "contract"})
def _added(sums: tuple, x: tuple, y: np.float32) -> tuple:
    return sums[0] + x[0] * y, sums[1] + x[1] * y, sums[2] + x[2] * y, sums[3] + x[3] * y
