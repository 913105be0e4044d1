"""The outliers stage: a score for each vertex, and the group of each exact duplicate."""

import numpy as np

from hopmap.findings import Findings
from hopmap.outliers.summary import OutliersSummary, Stray
from hopmap.runtime.progress import Progress

_STRANGEST = 10


def run(found: Findings, progress: Progress) -> OutliersSummary:
    graph, vertex = found.graph, found.linked.vertex
    method, score = "degree", _standard(-np.log(graph.in_degree + 1))
    if found.radius is not None:
        method = "links" if graph.distances is None else "distances"
        score = _standard(_standard(np.log(found.radius)) + 0.3 * score)
    repeated = graph.weights > 1
    group = np.where(repeated, np.cumsum(repeated) - 1, -1).astype(np.int32)
    found.columns |= {"outlier_score": score, "duplicate_group": group}
    rows = np.argsort(-score[vertex], kind="stable")[:_STRANGEST]
    shown = found.plan.cloud is not None
    return OutliersSummary(
        method=method,
        strangest=[Stray(id=found.ids[i].as_py(), outlier_score=score[vertex[i]]) for i in rows],
        duplicate_groups=repeated.sum() if shown else None,
        duplicate_rows=graph.weights[repeated].sum() if shown else None,
    )


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)
