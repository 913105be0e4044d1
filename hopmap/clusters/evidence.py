"""What tells whether a part of a hierarchy is a cluster.

A cluster is a part whose boundary is much thinner than a cut through its middle, and sparser. How
much of that chance gives depends on the part's size, on k and on the dimension, so a small network
reads them all and scores the part: the squared Jaccard index that it expects against the true
class. A second does so again, knowing what the first made of the parts inside and around it.
`training.clusters` fits both.
"""

import numpy as np
from scipy.special import expit

from hopmap.clusters.hierarchy import Hierarchy, Level, build_hierarchy
from hopmap.graph.structure import OUTWARD, Graph, with_data
from hopmap.models.mlp import MLP, load_model
from hopmap.runtime.progress import Progress, unreported
from hopmap.solvers.diffusion import link_weights

MODELS = ("clusters_alone", "clusters_in_context")

# A pseudocount for cuts: about the weight of one link.
_LINK = 0.1
# The first rows of `_own_evidence` are also given of the parts that a part was made of.
_INHERITED = 4


def survey(
    graph: Graph, log_density: np.ndarray | None, progress: Progress = unreported
) -> tuple[Hierarchy, np.ndarray]:
    """The graph's hierarchy, and a row of evidence for each of its parts.

    `log_density` may be rough, and need be right only up to a constant in each component.
    """
    k = max(graph.arcs.nnz / graph.n, 2)
    shared = with_data(graph.union, graph.shared * (graph.union.data & OUTWARD)).sum(axis=1)
    overlap = shared / graph.out_degree.clip(1) ** 2
    values = np.array([overlap, np.zeros(graph.n) if log_density is None else log_density])
    hierarchy = build_hierarchy(link_weights(graph), values, k=k, progress=progress)
    own = np.hstack([_own_evidence(level, graph.n, k) for level in hierarchy.levels])
    kind = np.log(k), graph.directed, graph.ranks is not None, log_density is not None
    rows = *own, *map(hierarchy.mean_of_children, own[:_INHERITED]), *kind
    return hierarchy, np.stack(np.broadcast_arrays(*rows), axis=1, dtype=np.float32)


def score_parts(hierarchy: Hierarchy, evidence: np.ndarray) -> np.ndarray:
    """From 0 to 1."""
    first, second = map(load_model, MODELS)
    return expit(second(with_context(hierarchy, evidence, first)))[:, 0]


def with_context(hierarchy: Hierarchy, evidence: np.ndarray, first: MLP) -> np.ndarray:
    """The evidence, and what the first network makes of each part's surroundings."""
    score, size = expit(first(evidence))[:, 0], hierarchy.size
    # How good and how large the clusters would be, supposing that there are several.
    share = size * hierarchy.best_cover(score * (size < 0.6 * hierarchy.levels[0].size.sum()))
    rows = (
        hierarchy.best_inside(score),
        np.cbrt(hierarchy.best_inside(score**3)),
        np.append(score, 0)[hierarchy.parent],
        hierarchy.most_around(score),
        score[hierarchy.nearest],
        score,
        np.average(score, weights=share),
        np.log(size) - np.average(np.log(size), weights=share),
    )
    return np.c_[evidence, np.stack(np.broadcast_arrays(*rows), axis=1, dtype=np.float32)]


def _own_evidence(level: Level, n: int, k: float) -> np.ndarray:
    weights = level.section, level.boundary, level.heaviest_cut, level.volume
    section, boundary, heaviest, volume = np.log(np.array(weights) + _LINK)
    overlap, density, rim_overlap, rim_density = level.means.T
    size, other = np.log(level.size), level.nearest
    rows = [
        (section - boundary).clip(max=5),
        section - heaviest,
        boundary - volume,
        size - np.log(k),
        section - volume,
        size - np.log(n),
        volume - size,
        volume + np.log(level.cost),
        level.boundary == 0,
        np.log(overlap + 0.01),
        np.log((rim_overlap + 0.01) / (overlap + 0.01)),
        np.asinh(2 * (density - rim_density)),
        np.asinh(density - density[other]),
        section[other] - heaviest,
        size[other] - size,
    ]
    return np.array(rows, np.float32)
