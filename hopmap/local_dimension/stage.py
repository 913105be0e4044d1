"""The local dimension stage."""

import numpy as np

from hopmap.findings import Findings
from hopmap.local_dimension.summary import LocalDimensionSummary
from hopmap.runtime.progress import Progress


def run(found: Findings, progress: Progress) -> LocalDimensionSummary:
    if found.local_dimension is None:
        return LocalDimensionSummary(reason="It needs a kNN graph with a dimension, and k ≥ 3.")
    method, local = found.local_dimension
    found.columns["local_dimension"] = local
    low, median, high = np.nanquantile(local[found.linked.vertex], [0.1, 0.5, 0.9])
    return LocalDimensionSummary(method=method, median=median, low=low, high=high)
