"""Choose the clusters among the scored parts of a hierarchy."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.clusters.communities import moved, without_gaps
from hopmap.clusters.hierarchy import Hierarchy, heaviest_cuts
from hopmap.solvers.multigrid import contracted

# A part with this score stands out even from a cluster around it, if it is much the smaller.
_DISTINCT, _MUCH_SMALLER = 0.55, 0.3
# So does one that scores less, if a cut through it weighs many times its boundary.
_PLAUSIBLE, _ISOLATED = 0.2, 12
# Lumping hides the more, the larger the part. So its score is raised to the power of 1 + this × its
# share of all vertices, though not to below `_PLAUSIBLE`.
_CAUTION = 3
# A part that scores below this share of its nearest neighbour is only what that left over.
_CRUMB = 0.15
# The most weight that a vertex gives up to be in a smaller cluster. At 0, large ones erode others.
_EVENING = 0.4


def choose_clusters(
    hierarchy: Hierarchy, score: np.ndarray, *, resolution: float
) -> tuple[np.ndarray, np.ndarray]:
    """The cluster of each vertex, and for each cluster the weight of a cut through its middle."""
    weights, chosen = hierarchy.weights, _at_resolution(hierarchy, score, resolution)
    number = np.where(chosen, np.cumsum(chosen) - 1, -1).astype(np.int32)
    cluster = np.full(weights.shape[0], -1, np.int32)
    for part in hierarchy.partitions():
        cluster = np.where(cluster < 0, number[part], cluster)
    cluster = _without_crumbs(weights, _without_strays(weights, cluster), score[chosen])
    degree = weights.sum(axis=1).astype(float)
    cost = _EVENING / np.bincount(cluster, degree).max()
    cluster = moved(weights, degree, cluster, cost=cost, sweeps=6)
    number = without_gaps(cluster, chosen.sum())
    return number[cluster], hierarchy.stacked("section")[chosen][number >= 0]


def _at_resolution(hierarchy: Hierarchy, score: np.ndarray, resolution: float) -> np.ndarray:
    """Bar the coarsest or the finest levels, for about `resolution` times as many clusters."""
    chosen = _best_parts(hierarchy, score)
    if resolution == 1:
        return chosen
    levels = np.arange(len(hierarchy.levels))
    level = np.repeat(levels, [len(each.size) for each in hierarchy.levels])
    allowed = (level <= limit if resolution > 1 else level >= limit for limit in levels)
    choices = (_best_parts(hierarchy, score, barred=~each) for each in allowed)
    return min(choices, key=lambda choice: abs(np.log(choice.sum() / chosen.sum() / resolution)))


def _best_parts(
    hierarchy: Hierarchy, score: np.ndarray, barred: np.ndarray | bool = False
) -> np.ndarray:
    """The best cover, and the small parts that stand out within its members."""
    size = hierarchy.size
    cautious = score ** (1 + _CAUTION * size / hierarchy.weights.shape[0])
    cover = hierarchy.best_cover(np.where(barred, -1, cautious.clip(score.clip(max=_PLAUSIBLE))))
    is_isolated = hierarchy.stacked("section") > _ISOLATED * hierarchy.stacked("boundary")
    stands_out = np.where(barred, -1, score) > np.where(is_isolated, _PLAUSIBLE, _DISTINCT)
    stands_out &= size < _MUCH_SMALLER * hierarchy.most_around(size * cover)
    return cover | (stands_out & (hierarchy.most_around(stands_out) == 0))


def _without_strays(weights: csr_array, cluster: np.ndarray) -> np.ndarray:
    """Vertices that fell between the parts of different levels join a neighbour."""
    while len(strays := np.flatnonzero(cluster < 0)):
        links = weights[strays]
        cluster[strays] = np.maximum.reduceat(cluster[links.indices], links.indptr[:-1])
    return cluster


def _without_crumbs(weights: csr_array, cluster: np.ndarray, score: np.ndarray) -> np.ndarray:
    nearest = heaviest_cuts(contracted(weights, cluster))[1]
    own = np.arange(len(nearest))
    joined = np.where(score[own] < _CRUMB * score[nearest], nearest, own).astype(np.int32)
    while (joined[joined] != joined).any():
        joined = joined[joined]
    return joined[cluster]
