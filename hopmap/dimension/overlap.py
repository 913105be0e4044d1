"""The dimension from who links to whom, and nothing else."""

import numpy as np

from hopmap.dimension.list_statistics import LISTS_MODEL, list_statistics
from hopmap.dimension.summary import DimensionSummary
from hopmap.graph.structure import Graph
from hopmap.models.mlp import load_model
from hopmap.solvers.overlap import is_informative, read_overlap


def overlap_dimension(graph: Graph) -> DimensionSummary:
    if not is_informative(graph):
        reason = "In each component every vertex lists all others; lower k or add points."
        return DimensionSummary(method="overlap", reason=reason)
    readings = [] if graph.is_filtered else [read_overlap(graph)]
    if graph.directed and (graph.is_filtered or graph.ranks is not None):
        readings.append(load_model(LISTS_MODEL)(list_statistics(graph)))
    # Where both networks apply, their mean is steadier than either.
    log_dimension, *errors = np.mean(readings, axis=0)
    return DimensionSummary.with_range("overlap", log_dimension, errors)
