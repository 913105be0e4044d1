"""The dimension from the distances to each vertex's neighbours."""

import numpy as np

from hopmap.dimension.overlap import overlap_dimension
from hopmap.dimension.summary import DimensionSummary
from hopmap.graph.structure import Graph
from hopmap.models.mlp import load_model
from hopmap.solvers.local_dimension import TIE, measured_depths

RANGE_MODEL = "dimension_distance_range"


def distance_dimension(graph: Graph) -> DimensionSummary:
    """1/d = the mean of log(r_i / r_ij) over all arcs with 0 < r_ij < r_i.

    r_ij is the length of the arc i → j, and r_i that of the longest from i. Arcs at both
    bounds, and to near copies, are left out. Edges and curvature make it read low in high
    dimension, so `low` and `high` come from its errors on simulated manifolds. Where the
    distances take only a few values, as on a lattice, the links say more and `overlap` answers.
    Source: Levina and Bickel (2004), with inverses averaged. Time: O(nk).
    """
    statistics = distance_statistics(graph)
    if statistics is None:
        found = overlap_dimension(graph)
        # A lattice's dimension is whole, however the ties among its neighbours were broken.
        return found.holding(round(found.estimate)) if found.estimate else found
    errors = load_model(RANGE_MODEL)(statistics)
    return DimensionSummary.with_range("distance", statistics[0], errors)


def distance_statistics(graph: Graph) -> np.ndarray | None:
    """The estimate's logarithm, followed by what tells how far off it may be. None on a lattice."""
    counts, totals, squares, log_radius = measured_depths(graph).T
    used = counts > 0
    if not used.any() or _is_lattice(log_radius[np.isfinite(log_radius)]):
        return None
    count = counts.sum()
    dimension = count / totals.sum()
    log_density = dimension * (log_radius[used] - log_radius[used].mean())
    return np.array(
        [
            np.log(dimension),
            np.log(dimension**2 * squares.sum() / count / 2),
            np.log(log_density.std() + 0.01),
            np.arcsinh(np.mean(log_density**3) / (log_density.std() + 0.01) ** 3),
            np.arcsinh(np.mean(log_density * totals[used] / counts[used]) * dimension * 10),
            np.log(graph.k),
            np.log((graph.k + 1) / graph.sizes[graph.component]).mean(),
            count**-0.5,
        ]
    )


def _is_lattice(log_radius: np.ndarray) -> bool:
    """Whether many vertices have the very same radius."""
    typical = np.quantile(log_radius, 0.5, method="lower")
    return int(np.sum(np.abs(log_radius - typical) < TIE)) > 4 + len(log_radius) / 4
