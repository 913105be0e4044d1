"""The dimension stage, and the choice between its estimators."""

from math import ceil, floor

import numpy as np

from hopmap.dimension.distance import distance_dimension
from hopmap.dimension.doubling import doubling_dimension
from hopmap.dimension.overlap import overlap_dimension
from hopmap.dimension.parts import dimension_parts
from hopmap.dimension.summary import DimensionSummary
from hopmap.dimension.tangent import tangent_dimension
from hopmap.findings import Findings
from hopmap.graph.structure import Graph
from hopmap.runtime.progress import Progress
from hopmap.solvers.local_dimension import local_dimension

_LEAST_LOCAL_K = 3
_ESTIMATORS = {
    "distance": distance_dimension,
    "doubling": doubling_dimension,
    "overlap": overlap_dimension,
}


def run(found: Findings, progress: Progress) -> DimensionSummary:
    given, method = found.options.dimension, found.options.dimension_method
    if given:
        summary = DimensionSummary(estimate=given, method="given")
    elif found.plan.not_knn:
        summary = DimensionSummary(reason="Only a kNN graph reveals a dimension.")
    else:
        # `overlap` reads an undirected graph as it is, free of a recovered direction's errors.
        graph = found.linked.graph if method == "overlap" else found.graph
        summary = estimate_dimension(graph, method=method)
    found.dimension = estimate = summary.estimate
    if estimate is None:
        return summary
    whole = None if given else tangent_dimension(found.graph, estimate)
    summary = summary.holding(whole) if whole else summary
    found.volume_dimension = (whole, 0) if whole else _with_error(summary, estimate)
    return _with_parts(found, summary)


def _with_parts(found: Findings, summary: DimensionSummary) -> DimensionSummary:
    """Find the local dimension, if a dimension was asked for, and say where it is not one."""
    options, graph = found.options, found.linked.graph
    is_wanted = {"dimension", "local_dimension"} & set(options.compute)
    if not is_wanted or summary.estimate is None or found.plan.not_knn or graph.k < _LEAST_LOCAL_K:
        return summary
    measured = options.dimension_method == "distance" and summary.method != "overlap"
    local = local_dimension(found.graph if measured else graph, measured=measured)
    if np.isnan(local).all():
        return summary
    found.local_dimension = "distance" if measured else "overlap", local
    return summary.model_copy(update={"parts": dimension_parts(local)})


def _with_error(summary: DimensionSummary, estimate: float) -> tuple[float, float]:
    """The one whole number in or next to the range, or else the estimate; and a standard error."""
    if not (summary.low and summary.high):
        return estimate, 0
    # Nine times in ten is 1.645 standard errors to either side.
    error = (summary.high - summary.low) / (2 * 1.645)
    if (whole := ceil(summary.low - error / 2)) == floor(summary.high + error / 2):
        return whole, abs(whole - estimate) / 2
    return estimate, error


def estimate_dimension(graph: Graph, *, method: str) -> DimensionSummary:
    """One dimension for the whole graph, or the reason why it has none.

    `overlap` also takes an undirected graph; the others need a direction.
    """
    return _ESTIMATORS[method](graph)
