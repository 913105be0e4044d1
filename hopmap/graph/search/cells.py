"""Compare each point with the members of its nearest k-means cells.

An inverted-file index answers one query at a time. Here every point is a query, so all that probe
a cell meet its members in one matrix product, and each distance serves both of its ends.
"""

from itertools import pairwise

import numpy as np

from hopmap.graph.search.kmeans import grouped
from hopmap.graph.search.shortlists import BLOCK, Offers, Shortlists, dual
from hopmap.runtime.progress import Progress, portion
from hopmap.runtime.threads import thread_map

_MOST_VISITS = 2**22
"""That are listed at once."""


def probes_needed(points: np.ndarray, centers: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """For each of the (2, m) `pairs` of rows, how many probes it takes for the two to meet."""
    sq_dist = points[pairs] @ dual(centers).T
    to_other = np.take_along_axis(sq_dist, sq_dist.argmin(axis=2)[::-1, :, None], axis=2)
    return (sq_dist <= to_other).sum(axis=2).min(axis=0)


class Cells:
    """`points` and `shortlists` are renumbered, so that each cell is a run of rows."""

    def __init__(self, points: np.ndarray, centers: np.ndarray, width: int, probes: int) -> None:
        """Search each point's own cell. `probes` is a guess of how many will be wanted."""
        # The nearest cells are kept only if they take no more room than the shortlists.
        nearest = Shortlists.of(points, centers, probes if probes <= width else 1).nearest_first()
        self.order, self._bounds = grouped(nearest[:, 0], len(centers))
        self.points, self._nearest, self._centers = points[self.order], nearest[self.order], centers
        self.shortlists = Shortlists.empty(len(points), width)
        self.count, self.probed = len(centers), 1
        thread_map(self._search_within, list(pairwise(self._bounds)))

    def probe(self, probes: int, progress: Progress) -> None:
        """Go on to each point's `probes` nearest cells."""
        if (probes := min(probes, self.count)) <= self.probed:
            return
        n, size = len(self.points), _MOST_VISITS // probes
        for start in range(0, n, size):
            nearest = self._nearest[batch := slice(start, start + size)]
            if probes > nearest.shape[1]:
                nearest = Shortlists.of(self.points[batch], self._centers, probes).nearest_first()
            report = portion(progress, start / n, min(1, batch.stop / n))
            tasks = self._visits(start, nearest[:, self.probed : probes])
            self.shortlists.improve(self._compare, tasks, report)
        self.probed = probes

    def _search_within(self, bounds: tuple[int, int]) -> None:
        members = self.points[slice(*bounds)]
        self.shortlists.meet(np.arange(*bounds), dual(members), members, bounds[0])

    def _visits(self, first: int, cells: np.ndarray) -> list[tuple[np.ndarray, slice]]:
        """Visitors, counted from `first`, and the members whom they visit."""
        entries, bounds = grouped(cells.ravel(), self.count)
        visitors, tasks = (first + entries // cells.shape[1]).astype(np.int32), []
        for (start, stop), members in zip(pairwise(bounds), pairwise(self._bounds), strict=True):
            if pieces := -(-(stop - start) * (members[1] - members[0]) // BLOCK):
                some = np.array_split(visitors[start:stop], pieces)
                tasks += [(each, slice(*members)) for each in some]
        return tasks

    def _compare(self, visit: tuple[np.ndarray, slice]) -> Offers:
        visitors, members = visit
        block = self.points.take(visitors, axis=0) @ dual(self.points[members]).T
        return self.shortlists.offers(block, visitors, members.start)
