"""Weights for a graph's links, and averages over ever wider neighbourhoods."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.structure import OUTWARD, Graph, with_data
from hopmap.runtime.threads import thread_map

# Keeps the links of a high dimension, few of which have a neighbour in common.
_PSEUDOCOUNT = 3
# Fewer columns than this cost nearly as much to multiply.
_COLUMNS_PER_THREAD = 8


def link_weights(graph: Graph) -> csr_array:
    """Shared-nearest-neighbour weights, in which the mean vertex has a total of 1.

    Each end that lists the other adds its part: 1, or with ranks 1 / √rank.
    """
    union = graph.union
    listed = union.data & OUTWARD > 0
    closeness = listed.astype(np.float32)
    if graph.ranks is not None:
        closeness[listed] = 1 / np.sqrt(graph.ranks + np.float32(1))
    weights = closeness + closeness[graph.mirror]
    weights *= graph.shared + _PSEUDOCOUNT
    weights *= graph.n / weights.sum(dtype=float)
    return with_data(union, weights)


def diffused(links: csr_array, values: np.ndarray, steps: int) -> np.ndarray:
    """The mean of `values`, (n,) or (n, m), where a random walk of `steps` steps ends.

    The walk follows each link alike, and staying put counts as one more.
    """
    ones = with_data(links, np.ones(links.nnz, np.float32))
    share = 1 / (np.diff(links.indptr).astype(np.float32)[:, None] + 1)

    def walk(block: np.ndarray) -> np.ndarray:
        for _ in range(steps):
            block = (ones @ block + block) * share
        return block

    columns = values.reshape(len(values), -1)
    blocks = np.array_split(columns, -(-columns.shape[1] // _COLUMNS_PER_THREAD), axis=1)
    return np.hstack(thread_map(walk, blocks)).reshape(values.shape)
