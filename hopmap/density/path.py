"""The published estimator: local differences in link counts, summed along shortest paths."""

import numpy as np
from scipy.special import betainc

from hopmap.graph.structure import Graph
from hopmap.runtime.kernels import kernel


def path_log_density(graph: Graph, dimension: float) -> np.ndarray:
    """Sum the slope of log p along a breadth-first tree from each component's most listed vertex.

        log p(next) − log p(x) = (|Out(x) ∩ In(next)| − |Out(x) ∩ In(previous)|) / (k ν)

    ν is the share of a ball that lies in an equal one centred on its surface. The noise of each
    step stays in every later one. Source: von Luxburg and Alamgir (2013), estimator (⋆).
    Time: O(nk²).
    """
    anchors = np.lexsort((-graph.in_degree, graph.component))[graph.starts[:-1]]
    union, arcs = graph.union, graph.arcs
    total = _sum_along_tree(anchors, union.indptr, union.indices, arcs.indptr, arcs.indices)
    return total / (graph.k * betainc((dimension + 1) / 2, 0.5, 0.75))


@kernel
def _sum_along_tree(
    anchors: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    list_indptr: np.ndarray,
    list_indices: np.ndarray,
) -> np.ndarray:
    n = len(indptr) - 1
    total = np.zeros(n)
    previous = np.full(n, -1, np.int32)
    queue = np.empty(n, np.int32)
    two_steps = np.zeros(n, np.int32)
    for tail, anchor in enumerate(anchors):
        queue[tail] = previous[anchor] = anchor
    tail = len(anchors)
    for head in range(n):
        x = queue[head]
        listed = list_indices[list_indptr[x] : list_indptr[x + 1]]
        for j in indices[indptr[x] : indptr[x + 1]]:
            two_steps[j] = 0
        for middle in listed:
            for j in list_indices[list_indptr[middle] : list_indptr[middle + 1]]:
                two_steps[j] += 1
        for j in indices[indptr[x] : indptr[x + 1]]:
            if previous[j] < 0:
                previous[j] = x
                queue[tail] = j
                tail += 1
                if previous[x] != x:
                    total[j] = total[x] + two_steps[j] - two_steps[previous[x]]
    return total
