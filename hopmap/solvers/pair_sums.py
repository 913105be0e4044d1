"""Sums over pairs of balls of a loss in their distance and their radii, with gradients.

Square roots and quotients are most of the work. So a batch of pairs is measured first, a `Term`
then takes the whole batch in vector registers, and its slopes are handed back to the vertices.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from hopmap.runtime.kernels import kernel
from hopmap.runtime.threads import thread_map

Term = Callable[[np.ndarray, np.ndarray], float]
"""Takes the offsets of some rows, and for their entries (i, j) the rows ‖y_i − y_j‖, 1 / r_i and
1 / r_j. Returns the loss, and leaves in those its slopes by the distance, log r_i and log r_j."""

_BATCH = 2**15
_MOST_SHARES, _FEW_SHARES = 16, 4


@dataclass(frozen=True)
class _Share:
    """Rows that one thread takes. It adds to a gradient of its own, over the vertices that they
    reach, so the sum does not depend on the number of threads."""

    batches: list[tuple[int, int]]
    reach: range


class PairSum:
    """The sum of `term` over the entries of `pairs`."""

    def __init__(self, pairs: csr_array, term: Term) -> None:
        self._pairs, self._term = pairs, term
        count = min(2 ** (pairs.nnz // _BATCH).bit_length(), _MOST_SHARES)
        self._shares = _divide(pairs, count)
        # In high dimension, or on a folded map, each share reaches most of the vertices.
        if count > _FEW_SHARES and sum(len(s.reach) for s in self._shares) > 3 * pairs.shape[0]:
            self._shares = _divide(pairs, _FEW_SHARES)

    def add(self, balls: np.ndarray, gradient: np.ndarray) -> float:
        """Return the sum, and add its slopes to `gradient`.

        A row of `balls` holds 1 / r and at least two coordinates. One of `gradient` holds the
        slopes by log r and by those.
        """
        indptr, indices = self._pairs.indptr, self._pairs.indices

        def take(share: _Share) -> tuple[float, np.ndarray]:
            loss, own = 0.0, np.zeros((len(share.reach), balls.shape[1]))
            for start, stop in share.batches:
                batch = _measure(start, stop, indptr, indices, balls)
                loss += self._term(indptr[start : stop + 1], batch[:3])
                _hand_back(start, stop, indptr, indices, balls, batch, share.reach.start, own)
            return loss, own

        taken = thread_map(take, self._shares)
        for share, (_, own) in zip(self._shares, taken, strict=True):
            gradient[share.reach.start : share.reach.stop] += own
        return sum(loss for loss, _ in taken)


def _divide(pairs: csr_array, count: int) -> list[_Share]:
    """Shares with about equally many entries."""
    indptr, batches = pairs.indptr, pairs.nnz // (count * _BATCH) + 1
    entries = np.linspace(0, pairs.nnz, count * batches + 1).astype(indptr.dtype)
    bounds, shares = np.searchsorted(indptr, entries).tolist(), []
    for first in range(0, count * batches, batches):
        rows = bounds[first : first + batches + 1]
        others = pairs.indices[indptr[rows[0]] : indptr[rows[-1]]]
        reach = range(others.min(initial=rows[0]), others.max(initial=rows[-1] - 1) + 1)
        shares.append(_Share(list(pairwise(rows)), reach))
    return shares


@kernel
def _measure(
    start: int, stop: int, indptr: np.ndarray, indices: np.ndarray, balls: np.ndarray
) -> np.ndarray:
    """The rows that a `Term` takes, and the inverse of each distance."""
    first, columns = np.uint32(indptr[start]), balls.shape[1]
    batch = np.empty((4, indptr[stop] - indptr[start]))
    distance, own, theirs, inverse = batch[0], batch[1], batch[2], batch[3]
    for i in range(start, stop):
        scale, x, y = balls[i, 0], balls[i, 1], balls[i, 2]
        entries = range(np.uint32(indptr[i]), np.uint32(indptr[i + 1]))
        for entry in entries:
            j, slot = np.uint32(indices[entry]), np.uint32(entry - first)
            own[slot], theirs[slot] = scale, balls[j, 0]
            distance[slot] = (x - balls[j, 1]) ** 2 + (y - balls[j, 2]) ** 2
        for axis in range(3, columns):
            for entry in entries:
                depth = balls[i, axis] - balls[np.uint32(indices[entry]), axis]
                distance[np.uint32(entry - first)] += depth * depth
    for pair in range(len(distance)):
        distance[pair] = np.sqrt(distance[pair] + 1e-200)
        inverse[pair] = 1 / distance[pair]
    return batch


@kernel
def _hand_back(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    balls: np.ndarray,
    batch: np.ndarray,
    lowest: int,
    gradient: np.ndarray,
) -> None:
    """Add each entry's slopes to both of its ends. `gradient` begins at the vertex `lowest`."""
    first, columns = np.uint32(indptr[start]), balls.shape[1]
    by_distance, by_own, by_theirs, inverse = batch[0], batch[1], batch[2], batch[3]
    for i in range(start, stop):
        x, y, swelling, along_x, along_y = balls[i, 1], balls[i, 2], 0.0, 0.0, 0.0
        entries = range(np.uint32(indptr[i]), np.uint32(indptr[i + 1]))
        for entry in entries:
            j, slot = np.uint32(indices[entry]), np.uint32(entry - first)
            pull, row = by_distance[slot] * inverse[slot], np.uint32(j - lowest)
            pull_x, pull_y = pull * (x - balls[j, 1]), pull * (y - balls[j, 2])
            swelling += by_own[slot]
            along_x += pull_x
            along_y += pull_y
            gradient[row, 0] += by_theirs[slot]
            gradient[row, 1] -= pull_x
            gradient[row, 2] -= pull_y
        gradient[i - lowest, 0] += swelling
        gradient[i - lowest, 1] += along_x
        gradient[i - lowest, 2] += along_y
        for axis in range(3, columns):
            own, total = balls[i, axis], 0.0
            for entry in entries:
                j, slot = np.uint32(indices[entry]), np.uint32(entry - first)
                pull = by_distance[slot] * inverse[slot] * (own - balls[j, axis])
                total += pull
                gradient[np.uint32(j - lowest), axis] -= pull
            gradient[i - lowest, axis] += total
