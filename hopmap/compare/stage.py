"""The comparison of two groups: at each vertex, in each cluster and overall."""

import numpy as np
import pyarrow as pa
from scipy.special import chdtrc, ndtr

from hopmap.compare.summary import ClusterContrast, CompareSummary, Group
from hopmap.findings import Findings
from hopmap.runtime.progress import Progress
from hopmap.solvers.diffusion import diffused

_LEVEL = 0.05
_MOST_LISTED = 10


def run(found: Findings, progress: Progress) -> CompareSummary:
    graph, groups, label = found.graph, found.plan.groups, found.options.compare
    assert groups is not None and label is not None
    counts = np.array(
        [np.bincount(found.linked.vertex, groups.member == side, graph.n) for side in (0, 1)]
    )
    totals = counts.sum(axis=1)
    probes = np.random.default_rng(found.options.seed).choice([-1.0, 1.0], (graph.n, 14))
    smooth = diffused(graph.union, np.c_[counts.T, probes], 6)
    first, second = smooth[:, :2].T + 0.02
    found.columns |= {
        "log_ratio": np.log(second / first * totals[0] / totals[1]),
        "log_ratio_error": np.sqrt(np.mean(smooth[:, 2:] ** 2, axis=1) / (first * second)),
    }
    contrasts = _contrasts(found, counts)
    score = contrasts["log_ratio"] / contrasts["log_ratio_error"]
    p_value = chdtrc(max(len(score) - 1, 1), score @ score)
    clearest = np.argsort(-np.abs(score), kind="stable")[:_MOST_LISTED]
    return CompareSummary(
        label=label,
        first=Group(value=groups.values[0], size=totals[0]),
        second=Group(value=groups.values[1], size=totals[1]),
        p_value=p_value,
        differ=p_value < _LEVEL,
        clusters=[
            ClusterContrast(**{name: values[row] for name, values in contrasts.items()})
            for row in clearest
            if contrasts["p_value"][row] < _LEVEL
        ],
    )


def _contrasts(found: Findings, counts: np.ndarray) -> dict[str, np.ndarray]:
    """The fields of `ClusterContrast` for every cluster, which its table gains as well."""
    table, totals = found.tables["clusters"], counts.sum(axis=1)
    number = table["cluster"].to_numpy()
    first, second = (np.bincount(found.columns["cluster"] + 1, each)[number + 1] for each in counts)
    log_ratio = np.log((second + 0.5) / (first + 0.5) * totals[0] / totals[1])
    error = np.sqrt(1 / (first + 0.5) + 1 / (second + 0.5))
    columns = {
        "first": first.astype(np.int64),
        "second": second.astype(np.int64),
        "log_ratio": log_ratio,
        "log_ratio_error": error,
        "p_value": np.minimum(2 * len(number) * ndtr(-np.abs(log_ratio) / error), 1),
    }
    for name, values in columns.items():
        table = table.append_column(name, pa.array(values))
    found.tables["clusters"] = table
    return {"cluster": number} | columns
