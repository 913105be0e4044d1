"""The dimension from how fast a ball of the graph grows."""

import numpy as np

from hopmap.dimension.summary import DimensionSummary
from hopmap.graph.structure import Graph
from hopmap.runtime.kernels import kernel


def doubling_dimension(graph: Graph) -> DimensionSummary:
    """d = log2(vertices within two steps / vertices within one step), over all starts.

    Two steps reach far less than a ball of twice the radius, so this reads too low, by an amount
    that the graph does not reveal: there is no `low` or `high`.
    Source: von Luxburg and Alamgir (2013), section 7. Time: O(nk²).
    """
    two_steps = _count_within_two_steps(graph.arcs.indptr, graph.arcs.indices)
    estimate = np.log2(two_steps / (graph.arcs.nnz + graph.n))
    if estimate == 0:
        reason = "two steps reach no further than one; use a smaller k or more points"
        return DimensionSummary(method="doubling", reason=reason)
    return DimensionSummary(method="doubling", estimate=estimate)


@kernel
def _count_within_two_steps(indptr: np.ndarray, indices: np.ndarray) -> int:
    n = len(indptr) - 1
    last_start = np.full(n, -1, np.int32)
    count = n
    for start in range(n):
        last_start[start] = start
        for first in indices[indptr[start] : indptr[start + 1]]:
            count += last_start[first] != start
            last_start[first] = start
            for second in indices[indptr[first] : indptr[first + 1]]:
                count += last_start[second] != start
                last_start[second] = start
    return count
