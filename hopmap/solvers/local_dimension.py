"""The dimension around each vertex, which `dimension` checks for parts and `local_dimension` gives.

    1 / d_i = the mean of log(r_j / r_jl), over the lists of the vertices j near i

r_jl is the length of the arc j → l, and r_j that of the longest from j (Levina and Bickel, 2004).
Near means where a random walk of three steps ends. Without distances, a small network predicts
each list's mean from how it overlaps with others. `training.local_dimension` fits it.
"""

from collections.abc import Callable

import numpy as np

from hopmap.graph.structure import INWARD, MUTUAL, OUTWARD, Graph
from hopmap.models.mlp import load_model
from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.threads import by_blocks
from hopmap.solvers.diffusion import diffused

MODEL = "local_dimension"
STEPS = 3

# Distances whose ratio is this close to 0 or to 1 are copies or ties, which tell nothing.
TIE = 1e-5
# By chance, one arc in 100,000 lies this many times deeper in its ball than the mean of its list.
_NEAR_COPY = 12
_STATISTICS = 12
_SPREAD = (0, 8)
"""Of those, the overlap and the popularity."""


def local_dimension(graph: Graph, *, measured: bool) -> np.ndarray:
    """From the distances if `measured`, else from the links. NaN where nothing shows it."""
    if measured:
        totals = measured_depths(graph)[:, :2]
    else:
        evidence, network = list_evidence(graph), load_model(MODEL)
        depth = np.exp(by_blocks(lambda rows: network(evidence(rows))[:, 0], graph.n))
        totals = np.c_[graph.out_degree, graph.out_degree * depth]
    # A heap of copies looks like a very high dimension, and has none.
    counts = (graph.out_degree > 0) & graph.is_ordinary
    totals *= counts[:, None]
    count, depth = diffused(graph.union, totals.astype(np.float32), STEPS).T.astype(float)
    return np.divide(count, depth, out=np.full(graph.n, np.nan), where=counts & (depth > 0))


def measured_depths(graph: Graph) -> np.ndarray:
    """For each list, the count, sum and sum of squares of its log(r_j / r_jl), and log r_j.

    Arcs that tie with the longest, and those to copies and near copies, do not count.
    """
    assert graph.distances is not None
    moments, distances = np.empty((graph.n, 4)), graph.distances.astype(np.float64, copy=False)
    in_parallel(_log_ratios, graph.n, graph.arcs.indptr, distances, moments, work=len(distances))
    return moments


def list_evidence(graph: Graph) -> Callable[[slice | np.ndarray], np.ndarray]:
    """For any rows: their lists' statistics, means one and two steps out, and the graph's own.

    The last tell what kind of data it is, and so how far popularity speaks of dimension. An
    undirected graph hardly shows popularity, and they would only blur its parts.
    """
    union, lengths = graph.union, graph.out_degree.clip(1).astype(np.float32)
    place = np.full(union.nnz, 0.5, np.float32)
    if graph.ranks is not None:
        place[union.data & OUTWARD > 0] = (graph.ranks + np.float32(0.5)) / np.repeat(
            lengths, graph.out_degree
        )
    typical = graph.arcs.nnz / np.count_nonzero(graph.out_degree)
    popularity = np.log((graph.in_degree + 1) / (typical + 1), dtype=np.float32)
    own = np.empty((graph.n, _STATISTICS), np.float32)
    entries = union.indptr, union.indices, union.data, graph.mirror, graph.shared, place
    in_parallel(_describe_lists, graph.n, *entries, lengths, popularity, own, work=8 * union.nnz)
    own[:, -1] = np.log(lengths / graph.k)
    near = diffused(union, own, 1)
    kind = np.log(graph.k), np.log(typical / graph.k), graph.directed, graph.ranks is not None
    crowding = np.log(graph.k / graph.sizes).clip(-5)[graph.component]
    far = diffused(union, near, 1)
    usual = graph.is_ordinary | ~graph.is_ordinary.any()
    spreads = [each[usual, column].std(dtype=float) for each in (own, far) for column in _SPREAD]
    means = own.mean(axis=0, dtype=float, where=usual[:, None])
    overall = np.r_[kind, graph.directed * np.r_[means, spreads]]
    columns = own, near, far, crowding[:, None], np.broadcast_to(overall, (graph.n, len(overall)))
    return lambda rows: np.hstack([each[rows] for each in columns], dtype=np.float32)


@kernel
def _describe_lists(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    kinds: np.ndarray,
    mirror: np.ndarray,
    shared: np.ndarray,
    place: np.ndarray,
    lengths: np.ndarray,
    popularity: np.ndarray,
    own: np.ndarray,
) -> None:
    """`place` runs from 0 for the nearest of a list to 1 for the farthest."""
    for i in range(start, stop):
        overlaps = squares = cubes = most = early = earliness = 0.0
        mutual = agreement = hubs = hub_squares = 0.0
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            # Weights of 0 and 1 are quicker than a branch that cannot be predicted.
            lists, returned = 1.0 * (kinds[entry] != INWARD), 1.0 * (kinds[entry] == MUTUAL)
            j, weight = np.uint32(indices[entry]), lists / place[entry]
            overlap = lists * shared[entry] / lengths[i]
            overlaps += overlap
            squares += overlap**2
            cubes += overlap**4
            most = max(most, overlap)
            early += weight * overlap
            earliness += weight
            mutual += returned
            agreement += returned * weight * (1 - place[np.uint32(mirror[entry])])
            hubs += lists * popularity[j]
            hub_squares += lists * popularity[j] ** 2
        length, earliness = lengths[i], earliness + 1e-9
        overlap, hub = overlaps / length, hubs / length
        own[i, 0], own[i, 1], own[i, 2] = overlap, np.log(overlap + 0.02), most
        own[i, 3] = np.sqrt(max(squares / length - overlap**2, 0.0))
        own[i, 4], own[i, 5] = np.sqrt(cubes / length), early / earliness - overlap
        own[i, 6], own[i, 7] = mutual / length, agreement / earliness
        own[i, 8], own[i, 9] = popularity[i], hub
        own[i, 10] = np.sqrt(max(hub_squares / length - hub**2, 0.0))


@kernel
def _log_ratios(
    start: int, stop: int, indptr: np.ndarray, distances: np.ndarray, moments: np.ndarray
) -> None:
    for i in range(start, stop):
        row = distances[indptr[i] : indptr[i + 1]]
        radius = count = total = squares = inside = outside = 0.0
        for length in row:
            radius = max(radius, length)
        # A near copy would rule the mean depth, but not the mean length, which is d / (d + 1).
        for length in row:
            if length < (1 - TIE) * radius:
                inside, outside = inside + length, outside + radius - length
        least = radius * max(TIE, np.exp(-_NEAR_COPY * outside / inside))
        for length in row:
            if least < length < (1 - TIE) * radius:
                depth = np.log(radius / length)
                count, total, squares = count + 1, total + depth, squares + depth**2
        moments[i, 0], moments[i, 1], moments[i, 2] = count, total, squares
        moments[i, 3] = np.log(radius)
