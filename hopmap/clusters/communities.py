"""Small, tight communities, of which the clusters are built."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.runtime.kernels import kernel
from hopmap.solvers.multigrid import contract


def contracted(weights: csr_array, part: np.ndarray) -> csr_array:
    """The total weight between each two parts."""
    count = int(part.max()) + 1
    entries = contract(weights.indptr, weights.indices, weights.data, part, count)
    return csr_array(entries, shape=(count, count))


def consecutive(part: np.ndarray) -> np.ndarray:
    """The same parts, numbered from 0 without gaps."""
    return (np.cumsum(np.bincount(part) > 0, dtype=np.int32) - 1)[part]


def moved(weights: csr_array, volume: np.ndarray, part: np.ndarray, cost: float) -> np.ndarray:
    """Move nodes between parts while that raises Σ (weight within − cost · volume² / 2).

    This is the local moving of Leiden (Traag, Waltman and van Eck, 2019). Time: O(edges).
    """
    part = part.copy()
    _move(weights.indptr, weights.indices, weights.data, volume, cost, part)
    return consecutive(part)


@kernel
def _move(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    volume: np.ndarray,
    cost: float,
    part: np.ndarray,
) -> None:
    n = len(part)
    total, pull = np.zeros(n), np.zeros(n)
    for i in range(n):
        total[part[i]] += volume[i]
    met, waiting = np.empty(n, np.int32), np.ones(n, np.bool_)
    for _ in range(20):
        for i in range(n):
            if not waiting[i]:
                continue
            waiting[i], count = False, 0
            for entry in range(indptr[i], indptr[i + 1]):
                other = part[indices[entry]]
                met[count] = other
                count += pull[other] == 0
                pull[other] += weights[entry]
            best = own = part[i]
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
                for j in indices[indptr[i] : indptr[i + 1]]:
                    waiting[j] |= part[j] != best
