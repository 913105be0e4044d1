"""The comparison of two groups: at each vertex, in each cluster and overall."""

import numpy as np
import pyarrow as pa
from scipy.special import betainc

from hopmap.compare.ratio import log_ratio
from hopmap.compare.scales import smooth_groups
from hopmap.compare.summary import ClusterContrast, CompareSummary, Group
from hopmap.findings import Findings
from hopmap.runtime.progress import Progress, portion

_LEVEL = 0.05
_MOST_LISTED = 10


def run(found: Findings, progress: Progress) -> CompareSummary:
    groups, label = found.plan.groups, found.options.compare
    assert groups is not None and label is not None
    vertex, is_second = (
        found.linked.vertex[groups.member >= 0],
        groups.member[groups.member >= 0] > 0,
    )
    graph, report = found.linked.graph, portion(progress, 0, 0.9)
    scales = smooth_groups(graph.union, vertex, is_second, seed=found.options.seed, progress=report)
    # A component that holds neither group says nothing of them.
    blank = np.where(np.isin(graph.component, graph.component[vertex]), 0, np.nan)
    estimate, error = log_ratio(graph, scales)
    found.columns |= {"log_ratio": estimate + blank, "log_ratio_error": error + blank}

    table = found.tables["clusters"]
    numbers = table["cluster"].to_numpy()
    contrasts = _contrasts(numbers, found.columns["cluster"][vertex], is_second)
    for name, values in contrasts.items():
        table = table.append_column(name, pa.array(values))
    found.tables["clusters"] = table
    # The scales and the clusters are two chances to find a difference.
    p_value = min(1, 2 * contrasts["p_value"].min(initial=scales.p_value))
    clearness = np.abs(contrasts["log_ratio"]) / contrasts["log_ratio_error"]
    order = np.lexsort((-clearness, contrasts["p_value"]))
    return CompareSummary(
        label=label,
        first=Group(value=groups.values[0], size=np.sum(~is_second)),
        second=Group(value=groups.values[1], size=is_second.sum()),
        p_value=p_value,
        differ=p_value < _LEVEL,
        clusters=[
            ClusterContrast(
                cluster=numbers[row], **{name: each[row] for name, each in contrasts.items()}
            )
            for row in order[:_MOST_LISTED]
            if max(contrasts["p_value"][row], p_value) < _LEVEL
        ],
    )


def _contrasts(
    numbers: np.ndarray, cluster: np.ndarray, is_second: np.ndarray
) -> dict[str, np.ndarray]:
    """The fields of `ClusterContrast` for each of the clusters `numbers`, by a binomial test."""
    rows, seconds, slots = len(is_second), is_second.sum(), numbers.max(initial=0) + 2
    first, second = (
        np.bincount(cluster[side] + 1, minlength=slots)[numbers + 1]
        for side in (~is_second, is_second)
    )
    # A cluster that holds most rows sets the overall share itself, and so can differ from it less.
    scale, share = rows / np.maximum(rows - first - second, 1), seconds / rows
    tail = np.fmin(
        betainc(scale * first, scale * second + 1, 1 - share),
        betainc(scale * second, scale * first + 1, share),
    )
    # One row's worth of the overall share keeps the logarithm finite.
    shares = (first + 1 - share) / (rows - seconds), (second + share) / seconds
    return {
        "first": first,
        "second": second,
        "log_ratio": np.log(shares[1] / shares[0]),
        "log_ratio_error": np.sqrt(1 / (first + 0.5) + 1 / (second + 0.5)),
        "p_value": np.fmin(2 * len(numbers) * tail, 1),
    }
