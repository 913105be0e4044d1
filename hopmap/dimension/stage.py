"""The dimension stage, and the choice between its estimators."""

from hopmap.dimension.distance import distance_dimension
from hopmap.dimension.doubling import doubling_dimension
from hopmap.dimension.overlap import overlap_dimension
from hopmap.dimension.summary import DimensionSummary
from hopmap.findings import Findings
from hopmap.graph.structure import Graph
from hopmap.runtime.progress import Progress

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
    found.dimension = summary.estimate
    return summary


def estimate_dimension(graph: Graph, *, method: str) -> DimensionSummary:
    """One dimension for the whole graph, or the reason why it has none.

    `overlap` also takes an undirected graph; the others need a direction.
    """
    return _ESTIMATORS[method](graph)
