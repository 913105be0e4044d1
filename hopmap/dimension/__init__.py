"""The intrinsic dimension of the data behind a kNN graph."""

from hopmap.dimension.distance import distance_dimension
from hopmap.dimension.doubling import doubling_dimension
from hopmap.dimension.overlap import overlap_dimension
from hopmap.graph.structure import Graph
from hopmap.summary import DimensionSummary

_ESTIMATORS = {
    "distance": distance_dimension,
    "doubling": doubling_dimension,
    "overlap": overlap_dimension,
}


def estimate_dimension(graph: Graph, *, method: str) -> DimensionSummary:
    """One dimension for the whole graph, or the reason why it has none.

    `overlap` also takes an undirected graph; the others need a direction.
    """
    return _ESTIMATORS[method](graph)
