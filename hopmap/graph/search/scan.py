"""Exact search by comparing pairs: a float32 shortlist, then float64 distances."""

from functools import cached_property

import numpy as np

from hopmap.graph.search.pruning import Partition
from hopmap.graph.search.shortlists import ROUNDING, Shortlists, lifted
from hopmap.graph.search.tree import search_tree
from hopmap.graph.strays import Bulk
from hopmap.runtime.kernels import kernel
from hopmap.runtime.progress import Progress, unreported
from hopmap.runtime.threads import thread_map

_SPARE = 4
"""Candidates beyond the k wanted, which absorb the rounding of the shortlist."""
_POINTS_WORTH_CELLS = 3000
_FARTHEST = 1e6
_BATCH_ENTRIES = 2**16


class Scan:
    def __init__(self, points: np.ndarray) -> None:
        self.points, self.bulk = points, Bulk.of(points)
        self.rough = self._standardized(points)
        """`lifted`, with the cube of `bulk` made the unit cube, where float32 serves them best."""

    def of_rows(
        self, rows: np.ndarray, k: int, progress: Progress = unreported
    ) -> tuple[np.ndarray, np.ndarray]:
        """The indices of, and distances to, the k nearest others of each of `rows`."""
        indices, distances, doubtful = self._search(self.rough[rows], rows, None, k, progress)
        if len(doubtful):
            indices[doubtful], distances[doubtful] = search_tree(
                self.points, k, rows=rows[doubtful]
            )
        return indices, distances

    def of_queries(
        self, queries: np.ndarray, k: int, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The same for new points; and those of them whose answer is in doubt."""
        probes, rows = self._standardized(queries), np.arange(len(queries))
        return self._search(probes, rows, queries.astype(np.float64), k, progress)

    def _search(
        self,
        probes: np.ndarray,
        rows: np.ndarray,
        queries: np.ndarray | None,
        k: int,
        progress: Progress,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        n = len(self.points)
        width = min(k + 1 + _SPARE, n)
        # Making the cells costs as much as 1.5 √n queries.
        if len(probes) > 6 * n**0.5 and n > _POINTS_WORTH_CELLS:
            found = self._partition.shortlists(probes, width, progress)
        else:
            found = Shortlists.of(probes, self.rough, width, progress)
        indices, distances = rerank(self.points, rows, found.rows, k, queries=queries)
        in_doubt = _in_doubt(probes[:, -1], distances[:, -1] / self.bulk.reach, found.cutoff)
        return indices, distances, np.flatnonzero(in_doubt & (width < n))

    @cached_property
    def _partition(self) -> Partition:
        return Partition(self.rough)

    def _standardized(self, points: np.ndarray) -> np.ndarray:
        rough, reach = np.empty((len(points), points.shape[1] + 2), np.float32), self.bulk.reach
        size = _BATCH_ENTRIES // points.shape[1] + 1

        def fill(start: int) -> None:
            centered = points[start : start + size] - self.bulk.center
            # From farther out, all points tie in float32, whose squares would overflow.
            farthest = min(_FARTHEST * reach, float(np.finfo(centered.dtype).max))
            rough[start : start + size] = lifted(centered.clip(-farthest, farthest) / reach)

        thread_map(fill, range(0, len(points), size))
        return rough


def _in_doubt(sq_norm: np.ndarray, radius: np.ndarray, sq_cutoff: np.ndarray) -> np.ndarray:
    """Whether a shortlist may lack a neighbour, as in a tight cluster far from the others."""
    sq_radius = radius**2
    error = ROUNDING * (sq_norm + sq_radius)
    # An error that is tiny beside the radius can only have swapped neighbours that tie.
    rounded = (sq_radius + error > sq_cutoff) & (error > 1e-4 * sq_radius)
    # Seen from a stray, the others differ by little more than that error.
    return rounded | (sq_norm > _FARTHEST)


def rerank(
    points: np.ndarray,
    rows: np.ndarray,
    shortlist: np.ndarray,
    k: int,
    *,
    queries: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The k candidates of each row that are nearest in full precision, and their distances.

    `rows` are those of `queries`, or else of `points`, which are then not their own neighbours.
    """
    asking = (points, True) if queries is None else (queries, False)
    indices, distances = np.empty((len(rows), k), np.int32), np.empty((len(rows), k))
    size = _BATCH_ENTRIES // shortlist.shape[1] + 1

    def fill(start: int) -> None:
        # Ties then go to the lower row, however the shortlist was rounded.
        candidates = np.sort(shortlist[batch := slice(start, start + size)], axis=1)
        sq_dist = np.empty(candidates.shape)
        _sq_distances(points, *asking, rows[batch], candidates, sq_dist)
        best = np.argsort(sq_dist, axis=1, kind="stable")[:, :k]
        indices[batch] = np.take_along_axis(candidates, best, axis=1)
        distances[batch] = np.sqrt(np.take_along_axis(sq_dist, best, axis=1))

    thread_map(fill, range(0, len(rows), size))
    return indices, distances


@kernel(fastmath={"reassoc"})
def _sq_distances(
    points: np.ndarray,
    queries: np.ndarray,
    skip_own: bool,
    rows: np.ndarray,
    shortlist: np.ndarray,
    sq_dist: np.ndarray,
) -> None:
    for query, i in enumerate(rows):
        for slot, j in enumerate(shortlist[query]):
            total = 0.0
            # Free to reassociate, this sum runs in vector registers.
            for column in range(points.shape[1]):
                total += (np.float64(queries[i, column]) - points[j, column]) ** 2
            sq_dist[query, slot] = np.inf if j == -1 or (skip_own and j == i) else total
