"""The dimension from who links to whom, and nothing else."""

from hopmap.dimension.list_statistics import LISTS_MODEL, list_statistics
from hopmap.dimension.summary import DimensionSummary
from hopmap.graph.structure import Graph
from hopmap.models.mlp import load_model
from hopmap.solvers.overlap import is_informative, read_overlap


def overlap_dimension(graph: Graph) -> DimensionSummary:
    if not is_informative(graph):
        reason = "In each component every vertex lists all others; lower k or add points."
        return DimensionSummary(method="overlap", reason=reason)
    has_more = graph.directed and (graph.ranks is not None or graph.kind != "knn")
    outputs = load_model(LISTS_MODEL)(list_statistics(graph)) if has_more else read_overlap(graph)
    log_dimension, *errors = outputs
    return DimensionSummary.with_range("overlap", log_dimension, errors)
