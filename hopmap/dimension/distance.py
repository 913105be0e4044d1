"""The dimension from the distances to each vertex's neighbours."""

import numpy as np

from hopmap.dimension.overlap import overlap_dimension
from hopmap.dimension.summary import DimensionSummary
from hopmap.graph.structure import Graph
from hopmap.models.mlp import load_model
from hopmap.runtime.kernels import in_parallel, kernel

RANGE_MODEL = "dimension_distance_range"

_TIE = 1e-5
"""Distances whose ratio is this close to 1 differ only by rounding."""


def distance_dimension(graph: Graph) -> DimensionSummary:
    """1/d = the mean of log(r_i / r_ij) over all arcs with 0 < r_ij < r_i.

    r_ij is the length of the arc i → j, and r_i that of the longest from i. Leaving out both
    bounds keeps duplicates and ties from swaying it. Edges and curvature make it read low in high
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
    assert graph.distances is not None
    moments, distances = np.empty((graph.n, 4)), graph.distances.astype(np.float64, copy=False)
    in_parallel(_log_ratios, graph.n, graph.arcs.indptr, distances, moments, work=len(distances))
    counts, totals, squares, log_radius = moments.T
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
    return int(np.sum(np.abs(log_radius - typical) < _TIE)) > 4 + len(log_radius) / 4


@kernel
def _log_ratios(
    start: int, stop: int, indptr: np.ndarray, distances: np.ndarray, moments: np.ndarray
) -> None:
    """For each vertex: the count, sum and sum of squares of log(r_i / r_ij), and log r_i."""
    for i in range(start, stop):
        radius = count = total = squares = 0.0
        for entry in range(indptr[i], indptr[i + 1]):
            radius = max(radius, distances[entry])
        for entry in range(indptr[i], indptr[i + 1]):
            if _TIE * radius < distances[entry] < (1 - _TIE) * radius:
                log_ratio = np.log(radius / distances[entry])
                count, total, squares = count + 1, total + log_ratio, squares + log_ratio**2
        moments[i, 0], moments[i, 1], moments[i, 2] = count, total, squares
        moments[i, 3] = np.log(radius)
