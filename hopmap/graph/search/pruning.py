"""Exact search that passes over the cells which cannot hold a neighbour.

With centres a and c, f(x) = ‖x − a‖² − ‖x − c‖² is linear, with slope 2‖a − c‖. So a query q,
whose nearest centre is a, lies at least (min f − f(q)) / 2‖a − c‖ from all members of c. Clustered
points are thus spared two pairs in three or more, and sentence embeddings hardly any.
"""

from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

from hopmap.graph.search.kmeans import cell_centers, grouped
from hopmap.graph.search.shortlists import ROUNDING, Shortlists, dual
from hopmap.runtime.progress import Progress
from hopmap.runtime.threads import thread_map

_BATCHES, _LEAST_BATCH, _MOST_BATCH = 8, 256, 2048


class Partition:
    """All points and queries are `lifted`."""

    def __init__(self, points: np.ndarray) -> None:
        centers = cell_centers(points, int((len(points) / 2) ** 0.5) + 1, np.random.default_rng(0))
        self._centers = centers
        self._slope = (2 * cdist(centers[:, :-2], centers[:, :-2]) + 1e-9).astype(np.float32)
        self._order, bounds = grouped(self._cell_of(points), len(centers))
        self._cells = [(points[self._order[a:b]], a) for a, b in pairwise(bounds)]
        self._least = np.array(thread_map(self._least_f, range(len(centers))))
        """min f, for each c and a."""

    def shortlists(self, queries: np.ndarray, width: int, progress: Progress) -> Shortlists:
        found, home = Shortlists.empty(len(queries), width), self._cell_of(queries)

        def search(owners: np.ndarray) -> None:
            duals, own = dual(queries[owners]), home[owners]
            to_centers = self._centers @ duals.T
            sq_gap = self._sq_gaps(to_centers, own, queries[owners, -1])
            # Its own cell gives each query a cutoff, which near cells lower before far ones come.
            for cell in np.unique(own):
                found.meet(owners[own == cell], duals[own == cell], *self._cells[cell])
            for cell in np.argsort(to_centers.mean(axis=1)):
                is_near = (sq_gap[cell] < found.cutoff[owners]) & (own != cell)
                if len(some := np.flatnonzero(is_near)):
                    found.meet(owners[some], duals.take(some, axis=0), *self._cells[cell])

        size = np.clip(len(queries) // _BATCHES, _LEAST_BATCH, _MOST_BATCH)
        order = grouped(home, len(self._cells))[0]
        thread_map(search, np.array_split(order, len(queries) // size or 1), progress)
        return Shortlists(np.append(self._order, -1).astype(np.int32)[found.rows], found.sq_dist)

    def _cell_of(self, points: np.ndarray) -> np.ndarray:
        return Shortlists.of(points, self._centers, 1).rows[:, 0]

    def _least_f(self, cell: int) -> np.ndarray:
        members, least = self._cells[cell][0], np.full(len(self._centers), np.inf, np.float32)
        for start in range(0, len(members), _MOST_BATCH):
            some = members[start : start + _MOST_BATCH]
            low, high = _rounded_outward(self._centers @ dual(some).T, some[:, -1])
            least = np.minimum(least, (low - high[cell]).min(axis=1))
        return least

    def _sq_gaps(self, to_centers: np.ndarray, own: np.ndarray, sq_norm: np.ndarray) -> np.ndarray:
        """For each cell and query, a bound on the squared distance to any member."""
        low, high = _rounded_outward(to_centers, sq_norm)
        rise = self._least[:, own] - (high[own, np.arange(len(own))] - low)
        return np.square((rise / self._slope[:, own]).clip(0, 1e15))


def _rounded_outward(sq_dist: np.ndarray, sq_norm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    error = ROUNDING * (sq_norm + sq_dist)
    return sq_dist - error, sq_dist + error
