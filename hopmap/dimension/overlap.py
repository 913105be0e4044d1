"""The dimension from who links to whom, and nothing else."""

from hopmap.dimension.summary import DimensionSummary
from hopmap.graph.structure import Graph
from hopmap.solvers.overlap import is_informative, read_overlap


def overlap_dimension(graph: Graph) -> DimensionSummary:
    if not is_informative(graph):
        reason = "In each component every vertex lists all others; lower k or add points."
        return DimensionSummary(method="overlap", reason=reason)
    log_dimension, *errors = read_overlap(graph)
    return DimensionSummary.with_range("overlap", log_dimension, errors)
