"""The outliers stage: a score for each vertex, and the group of each exact duplicate."""

import numpy as np

from hopmap.findings import Findings
from hopmap.outliers.duplicates import duplicate_groups
from hopmap.outliers.score import log_mean_distance, outlier_score
from hopmap.outliers.summary import OutliersSummary, Stray
from hopmap.runtime.progress import Progress
from hopmap.solvers.diffusion import link_weights

_STRANGEST = 10


def run(found: Findings, progress: Progress) -> OutliersSummary:
    graph, vertex = found.graph, found.linked.vertex
    method, sparseness = _sparseness(found)
    # An id that others list, but whose own list is missing, may be anywhere.
    unknown = (graph.out_degree == 0) & (graph.in_degree > 0)
    score = found.columns["outlier_score"] = np.where(
        unknown, np.nan, outlier_score(graph, sparseness)
    )
    rows = np.argsort(-score[vertex], kind="stable")[:_STRANGEST]
    strangest = [
        Stray(id=found.ids[row].as_py(), outlier_score=score[vertex[row]])
        for row in rows[~unknown[vertex[rows]]]
    ]
    merged = found.plan.cloud is not None
    group = duplicate_groups(found.linked.graph, merged=merged, dimension=found.dimension)
    if group is None:
        found.columns["duplicate_group"] = np.full(graph.n, -1, np.int32)
        return OutliersSummary(method=method, strangest=strangest)
    found.columns["duplicate_group"] = group
    return OutliersSummary(
        method=method,
        strangest=strangest,
        duplicate_groups=group.max() + 1,
        duplicate_rows=graph.weights[group >= 0].sum(),
    )


def _sparseness(found: Findings) -> tuple[str, np.ndarray]:
    """The best measure that the graph has of how empty each vertex's surroundings are."""
    graph, radius = found.graph, found.radius
    if radius is None or not found.dimension:
        return "degree", -np.log(link_weights(graph).sum(axis=1, dtype=float) + 0.05)
    # Copies share their ball with each other.
    crowding = np.log((graph.out_degree + graph.weights) / (graph.out_degree + 1)) / found.dimension
    if found.options.density_method == "distance":
        return "distances", log_mean_distance(graph, radius) - crowding
    return "links", np.log(radius) - crowding
