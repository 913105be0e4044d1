"""The local dimension stage."""

import numpy as np

from hopmap.findings import Findings
from hopmap.graph.structure import OUTWARD, with_data
from hopmap.local_dimension.summary import LocalDimensionSummary
from hopmap.runtime.progress import Progress
from hopmap.solvers.diffusion import diffused


def run(found: Findings, progress: Progress) -> LocalDimensionSummary:
    graph = found.graph
    if found.plan.not_knn or not found.dimension:
        return LocalDimensionSummary(reason="Only a kNN graph reveals a dimension.")
    shared = with_data(graph.union, graph.shared * (graph.union.data & OUTWARD)).sum(axis=1)
    inverse = diffused(graph.union, shared + 1.0, 3)
    found.columns["local_dimension"] = local = found.dimension * inverse.mean() / inverse
    low, median, high = np.quantile(local, [0.1, 0.5, 0.9])
    return LocalDimensionSummary(method="overlap", median=median, low=low, high=high)
