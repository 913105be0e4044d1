"""Cluster numbers that follow those of an earlier result."""

import numpy as np
from scipy.sparse import coo_array

from hopmap.aligning.earlier import Earlier

# A few strays do not hand their old cluster's number to the new one that they join.
_LEAST_SHARE = 0.25


def inherited(cluster: np.ndarray, earlier: Earlier | None) -> np.ndarray:
    """Renumber `cluster`. Of two heirs, the one with more of the old members gets the number.

    The others follow the highest number ever given, so a number never changes its meaning.
    """
    before = None if earlier is None else earlier.column("cluster")
    if earlier is None or before is None or cluster.max() < 0:
        return cluster
    both = (cluster >= 0) & (before >= 0)
    shape = cluster.max() + 1, before.max() + 1
    pairs = coo_array((np.ones(both.sum()), (cluster[both], before[both])), shape).tocsr().tocoo()
    smaller = np.minimum(np.bincount(cluster + 1)[1:][pairs.row], pairs.sum(axis=0)[pairs.col])
    number, is_taken = np.full(shape[0], -1, np.int32), np.zeros(shape[1], bool)
    for pair in np.argsort(-pairs.data, kind="stable"):
        new, old = pairs.row[pair], pairs.col[pair]
        if (
            number[new] < 0
            and not is_taken[old]
            and pairs.data[pair] >= _LEAST_SHARE * smaller[pair]
        ):
            number[new], is_taken[old] = old, True
    number[number < 0] = earlier.next_cluster + np.arange(np.count_nonzero(number < 0))
    return np.where(cluster >= 0, number[cluster], -1)
