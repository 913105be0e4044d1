"""The dimension from who links to whom, and nothing else."""

from hopmap.dimension.ranges import with_range
from hopmap.graph.statistics import graph_statistics
from hopmap.graph.structure import Graph
from hopmap.models.mlp import load_model
from hopmap.summary import DimensionSummary

DIRECTED_MODEL = "dimension_overlap_directed"
UNDIRECTED_MODEL = "dimension_overlap_undirected"


def overlap_dimension(graph: Graph) -> DimensionSummary:
    """As the dimension grows, linked vertices share fewer neighbours and hubs appear.

    A network maps statistics of both to log d and to the range of its own error. It was
    fitted on simulated graphs, where d is that of the manifold or, for data without one, what
    `distance` would read. Time: O(nk²).
    """
    if not is_informative(graph):
        reason = "In each component every vertex lists all others; lower k or add points."
        return DimensionSummary(method="overlap", reason=reason)
    network = load_model(DIRECTED_MODEL if graph.directed else UNDIRECTED_MODEL)
    outputs = network(graph_statistics(graph))
    return with_range("overlap", outputs[0], outputs[1:])


def is_informative(graph: Graph) -> bool:
    return graph.sizes[0] > graph.k + 1
