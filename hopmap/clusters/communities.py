"""The steps of modularity clustering: move vertices between parts, and renumber the parts."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.runtime.kernels import in_parallel, kernel


def without_gaps(part: np.ndarray, count: int = 0) -> np.ndarray:
    """A new number for each of `count` parts, so that those in use run from 0. Others get −1."""
    used = np.bincount(part, minlength=count) > 0
    return np.where(used, np.cumsum(used) - 1, -1).astype(np.int32)


def outside_weight(weights: csr_array, part: np.ndarray) -> np.ndarray:
    """How much of each vertex's weight leads out of its part."""
    outside, entries = np.empty(len(part)), (weights.indptr, weights.indices, weights.data)
    in_parallel(_sum_outside, len(part), *entries, part, outside, work=weights.nnz)
    return outside


def moved(
    weights: csr_array,
    volume: np.ndarray,
    part: np.ndarray,
    *,
    cost: float,
    sweeps: int,
    restless: np.ndarray | None = None,
) -> np.ndarray:
    """Move vertices between parts while that raises Σ (weight within − cost · volume²).

    It starts with the `restless` ones, or all, and returns only to those whose neighbours have
    moved. Source: the fast local moving of Traag, Waltman and van Eck (2019). Time: O(edges).
    """
    part = part.copy()
    waiting = np.ones(len(part), bool) if restless is None else restless.copy()
    _move(weights.indptr, weights.indices, weights.data, volume, cost, sweeps, waiting, part)
    return part


@kernel
def _sum_outside(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    part: np.ndarray,
    outside: np.ndarray,
) -> None:
    for i in range(start, stop):
        total = np.float32(0)
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            total += weights[entry] * np.float32(part[np.uint32(indices[entry])] != part[i])
        outside[i] = total


@kernel
def _move(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    volume: np.ndarray,
    cost: float,
    sweeps: int,
    waiting: np.ndarray,
    part: np.ndarray,
) -> None:
    n = len(part)
    total, pull, met = np.zeros(n), np.zeros(n, np.float32), np.empty(n + 1, np.uint32)
    for i in range(n):
        total[part[i]] += volume[i]
    for _ in range(sweeps):
        for i in range(n):
            if not waiting[i]:
                continue
            waiting[i], count = False, 0
            entries = range(np.uint32(indptr[i]), np.uint32(indptr[i + 1]))
            for entry in entries:
                other = np.uint32(part[np.uint32(indices[entry])])
                # Writing always, and advancing only past a new part, is quicker than a branch.
                met[count] = other
                count += pull[other] == 0
                pull[other] += weights[entry]
            best = own = np.uint32(part[i])
            total[own] -= volume[i]
            most = pull[own] - cost * volume[i] * total[own]
            for other in met[:count]:
                gain = pull[other] - cost * volume[i] * total[other]
                if gain > most:
                    best, most = other, gain
                pull[other] = 0
            part[i] = best
            total[best] += volume[i]
            if best != own:
                for entry in entries:
                    j = np.uint32(indices[entry])
                    waiting[j] |= part[j] != best
