"""The dimension that a kNN graph's overlaps and hubs imply."""

import numpy as np

from hopmap.graph.structure import INWARD, MUTUAL, Graph
from hopmap.models.mlp import load_model
from hopmap.runtime.kernels import in_parallel, kernel

DIRECTED_MODEL, UNDIRECTED_MODEL = "dimension_overlap_directed", "dimension_overlap_undirected"

_LOCAL_STATISTICS = 10


def read_overlap(graph: Graph) -> np.ndarray:
    """log d, then a low and a high percentile of its error.

    As the dimension grows, linked vertices share fewer neighbours and hubs appear. A network
    reads statistics of both. It was fitted on simulated graphs, where d is that of the manifold
    or, for data without one, what the distances would read. Time: O(nk²).
    """
    model = DIRECTED_MODEL if graph.directed else UNDIRECTED_MODEL
    return load_model(model)(graph_statistics(graph))


def is_informative(graph: Graph) -> bool:
    return graph.sizes[0] > graph.k + 1


def graph_statistics(graph: Graph) -> np.ndarray:
    """Means, spreads and correlations of each vertex's statistics, and the graph's sizes."""
    # A thinned list is like a full one with a smaller k.
    union, k = (
        graph.union,
        round(graph.out_degree[graph.has_list].mean()) if graph.kind == "thinned" else graph.k,
    )
    popularity = np.log((graph.in_degree + 1) / (k + 1))
    local = np.empty((graph.n, _LOCAL_STATISTICS), np.float32)
    entries = union.indptr, union.indices, union.data, graph.shared
    in_parallel(_local_statistics, graph.n, *entries, popularity, k, local, work=4 * union.nnz)
    # Stray vertices with short lists, and heaps of copies, would pass for a higher dimension.
    full = graph.out_degree >= k / 2
    if (full & graph.is_ordinary).any():
        full &= graph.is_ordinary
    local, popularity = local[full], popularity[full]
    mean = local.mean(axis=0, dtype=float)
    local -= mean
    covariance = np.dot(local.T, local).astype(float) / len(local)
    spread = np.sqrt(covariance.diagonal() + 1e-5)
    correlation = covariance / np.outer(spread, spread)
    crowding = np.repeat((k + 1) / graph.sizes, graph.sizes)[full]
    squared = local[:, :4] ** 2
    return np.r_[
        mean,
        np.log(mean[:4] + 1e-3),
        np.log(spread),
        correlation[np.triu_indices(_LOCAL_STATISTICS, 1)],
        np.arcsinh((squared * local[:, :4]).mean(axis=0, dtype=float) / spread[:4] ** 3),
        np.log(np.exp(2 * popularity).mean()),
        np.exp(-3 * popularity.clip(-1, None)).mean(),
        np.log(k),
        1 / k,
        np.log(crowding).mean(),
        np.sqrt(crowding).mean(),
        len(local) ** -0.5,
    ]


@kernel
def _local_statistics(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    kinds: np.ndarray,
    shared: np.ndarray,
    popularity: np.ndarray,
    k: int,
    local: np.ndarray,
) -> None:
    """For each vertex, a summary of the overlap and popularity of those that it lists."""
    for i in range(start, stop):
        listed = mutual = overlaps = overlap_squares = ranks = rank_squares = products = 0.0
        least, most = 2.0, 0.0
        for entry in range(indptr[i], indptr[i + 1]):
            # Weights of 0 and 1 are quicker than a branch that cannot be predicted.
            lists = 1.0 * (kinds[entry] != INWARD)
            overlap, rank = lists * shared[entry] / k, lists * popularity[np.uint32(indices[entry])]
            listed += lists
            mutual += kinds[entry] == MUTUAL
            overlaps += overlap
            overlap_squares += overlap**2
            ranks += rank
            rank_squares += rank**2
            products += overlap * rank
            least, most = min(least, overlap + 2 * (1 - lists)), max(most, overlap)
        listed = max(listed, 1.0)
        overlap, rank = overlaps / listed, ranks / listed
        overlap_spread = np.sqrt(max(overlap_squares / listed - overlap**2, 0.0))
        rank_spread = np.sqrt(max(rank_squares / listed - rank**2, 0.0))
        local[i, 0], local[i, 1], local[i, 2], local[i, 3] = overlap, least, most, overlap_spread
        local[i, 4] = np.log(overlap + 0.01)
        local[i, 5] = k / max(mutual, k) * mutual / listed
        local[i, 6], local[i, 7], local[i, 8] = popularity[i], rank, rank_spread
        local[i, 9] = (products / listed - overlap * rank) / (overlap_spread * rank_spread + 1e-3)
