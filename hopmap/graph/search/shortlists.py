"""The best candidates so far for each point's neighbours, by float32 squared distances.

‖x − y‖² = (x, 1, ‖x‖²) · (−2y, ‖y‖², 1), so a block of them is one matrix product.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.progress import Progress, unreported
from hopmap.runtime.threads import thread_map

Task = TypeVar("Task")

ROUNDING = 2e-6
"""The most error of such a product, as a share of ‖x‖² + ‖x − y‖²."""
BLOCK = 2**17
"""So many distances fit the second-level cache."""
_BATCH, _RUN = 256, 32
_WAVE = 128
"""Tasks between two merges. It is fixed, so that results do not depend on the number of threads."""


def lifted(points: np.ndarray, sq_norm: np.ndarray | None = None) -> np.ndarray:
    """Each x as (x, 1, ‖x‖²)."""
    rows = np.empty((len(points), points.shape[1] + 2), np.float32)
    rows[:, :-2], rows[:, -2] = points, 1
    rows[:, -1] = np.einsum("ij,ij->i", points, points) if sq_norm is None else sq_norm
    return rows


def dual(rows: np.ndarray) -> np.ndarray:
    """The other factor, from `lifted` rows."""
    factor = -2 * rows
    factor[:, -2], factor[:, -1] = rows[:, -1], 1
    return factor


class Offers(NamedTuple):
    """Each of `candidates` may belong on the shortlist of its entry in `owners`."""

    owners: np.ndarray
    candidates: np.ndarray
    sq_dist: np.ndarray

    @classmethod
    def empty(cls, count: int) -> Self:
        return cls(np.empty(count, "i4"), np.empty(count, "i4"), np.empty(count, "f4"))

    def first(self, count: int) -> Self:
        return type(self)(*(part[:count].copy() for part in self))


@dataclass(frozen=True)
class Shortlists:
    """A max-heap in each row. An empty slot holds the row −1, infinitely far away."""

    rows: np.ndarray
    sq_dist: np.ndarray

    @classmethod
    def empty(cls, count: int, width: int) -> Self:
        return cls(np.full((count, width), -1, np.int32), np.full((count, width), np.inf, "f4"))

    @classmethod
    def of(
        cls, queries: np.ndarray, targets: np.ndarray, width: int, progress: Progress = unreported
    ) -> Self:
        """The nearest `targets` of each of `queries`. Both are `lifted`."""
        found = cls.empty(len(queries), width)

        def search(start: int) -> None:
            batch = queries[start : start + _BATCH]
            found.meet(start + np.arange(len(batch)), dual(batch), targets, 0)

        thread_map(search, range(0, len(queries), _BATCH), progress)
        return found

    @property
    def cutoff(self) -> np.ndarray:
        """The squared distance that a candidate must beat."""
        return self.sq_dist[:, 0]

    def nearest_first(self) -> np.ndarray:
        return np.take_along_axis(self.rows, np.argsort(self.sq_dist, axis=1), axis=1)

    def meet(self, owners: np.ndarray, duals: np.ndarray, targets: np.ndarray, first: int) -> None:
        """Offer `owners`, whose points are `duals`, all of `targets`, which count from `first`."""
        size = max(BLOCK // (len(owners) or 1), _BATCH)
        for start in range(0, len(targets), size):
            block = duals @ targets[start : start + size].T
            _keep_least(block, owners, first + start, self.rows, self.sq_dist)

    def merge(self, offers: Offers) -> None:
        in_parallel(_merge, len(self.rows), *offers, self.rows, self.sq_dist, work=len(offers[0]))

    def offers(self, block: np.ndarray, visitors: np.ndarray, first: int) -> Offers:
        """What either end may want of a `block` from `visitors` to the rows from `first` on."""
        room, cutoff = Offers.empty(2 * block.size), self.cutoff
        cutoffs = cutoff[visitors], cutoff[first : first + block.shape[1]].copy()
        return room.first(_offer_both_ways(block, visitors, first, *cutoffs, *room))

    def improve(
        self, search: Callable[[Task], Offers], tasks: Sequence[Task], progress: Progress
    ) -> None:
        """Merge what `search` offers for each task. It may read the shortlists, but not write."""
        for start in range(0, len(tasks), _WAVE):
            offers = thread_map(search, tasks[start : start + _WAVE])
            self.merge(Offers(*map(np.concatenate, zip(*offers, strict=True))))
            progress(min(1, (start + _WAVE) / len(tasks)))


@kernel(inline="always")
def holds(rows: np.ndarray, owner: int, candidate: int) -> bool:
    found = False
    for slot in range(rows.shape[1]):
        found |= rows[owner, slot] == np.int32(candidate)
    return found


@kernel
def _replace_farthest(
    rows: np.ndarray, sq_dist: np.ndarray, owner: int, candidate: int, value: np.float32
) -> None:
    slot, last = np.int64(0), rows.shape[1] - 1
    while 2 * slot < last:
        left, right = np.uint64(2 * slot + 1), np.uint64(min(2 * slot + 2, last))
        child = right if sq_dist[owner, right] > sq_dist[owner, left] else left
        if sq_dist[owner, child] <= value:
            break
        rows[owner, slot], sq_dist[owner, slot] = rows[owner, child], sq_dist[owner, child]
        slot = np.int64(child)
    rows[owner, slot], sq_dist[owner, slot] = candidate, value


@kernel
def _keep_least(
    block: np.ndarray, owners: np.ndarray, first: int, rows: np.ndarray, sq_dist: np.ndarray
) -> None:
    """Merge each row of `block`, whose columns count from `first`, into its owner's heap."""
    columns = block.shape[1]
    for query, owner in enumerate(owners):
        for start in range(0, columns, _RUN):
            # One bit for each column of a run. Of constant length, it is a few vector comparisons.
            if start + _RUN <= columns:
                cutoff, hits = sq_dist[owner, 0], np.uint32(0)
                for offset in range(_RUN):
                    is_hit = block[query, np.uint64(start + offset)] < cutoff
                    hits = np.uint32(hits | np.uint32(is_hit) << np.uint32(offset))
            else:
                hits = np.uint32((1 << columns - start) - 1)
            while hits:
                column = start + np.int64(trailing_zeros(hits))
                hits = np.uint32(hits & np.uint32(hits - 1))
                value = block[query, column]
                if value < sq_dist[owner, 0]:
                    _replace_farthest(rows, sq_dist, owner, first + column, value)


@kernel
def _offer_both_ways(
    block: np.ndarray,
    visitors: np.ndarray,
    first: int,
    row_cutoffs: np.ndarray,
    column_cutoffs: np.ndarray,
    owners: np.ndarray,
    candidates: np.ndarray,
    values: np.ndarray,
) -> int:
    count, columns = 0, block.shape[1]
    for row, i in enumerate(visitors):
        cutoff = row_cutoffs[row]
        for start in range(0, columns, _RUN):
            if start + _RUN <= columns:
                hits = np.uint32(0)
                for offset in range(_RUN):
                    column = np.uint64(start + offset)
                    is_hit = block[row, column] < max(cutoff, column_cutoffs[column])
                    hits = np.uint32(hits | np.uint32(is_hit) << np.uint32(offset))
            else:
                hits = np.uint32((1 << columns - start) - 1)
            while hits:
                column = np.uint64(start + np.int64(trailing_zeros(hits)))
                hits = np.uint32(hits & np.uint32(hits - 1))
                j, value = first + np.int64(column), block[row, column]
                owners[count], candidates[count], values[count] = i, j, value
                count += value < cutoff
                owners[count], candidates[count], values[count] = j, i, value
                count += value < column_cutoffs[column]
    return count


@kernel
def _merge(
    start: int,
    stop: int,
    owners: np.ndarray,
    candidates: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    sq_dist: np.ndarray,
) -> None:
    for offer, owner in enumerate(owners):
        is_nearer = start <= owner < stop and values[offer] < sq_dist[owner, 0]
        if is_nearer and not holds(rows, owner, candidates[offer]):
            _replace_farthest(rows, sq_dist, owner, candidates[offer], values[offer])
