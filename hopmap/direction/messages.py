"""What the edges of an undirected graph tell each other in one round of `learned`.

Each entry (i, j) of the graph has a state of `CHANNELS` numbers from −1 to 1. The first is the
probability that i lists j, and the network gives the others their meaning. They are stored as
bytes, which saves memory and makes their sums exact, whatever the order of the vertices.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from hopmap.direction.probability import least_degree
from hopmap.graph.structure import Graph, entry_rows
from hopmap.runtime.kernels import in_parallel, kernel

CHANNELS = 16
HALF = CHANNELS // 2
ONE = 127
"""The byte that stands for 1."""

# Where each part of an edge's input begins. Parts that belong to an end come for i, then for j.
STATES, ROW_MEANS, TRIANGLES, FIXED = 0, 2 * CHANNELS, 4 * CHANNELS, 5 * CHANNELS
_AT_EACH_END = ("overlap", "excess degree", "tightness", "degree around", "overlap around")
INPUT_NAMES = (
    *(
        f"{part} {channel} at {end}"
        for part in ("state", "row mean")
        for end in "ij"
        for channel in range(CHANNELS)
    ),
    *(f"triangles {channel}" for channel in range(CHANNELS)),
    *(f"{name} at {end}" for name in _AT_EACH_END for end in "ij"),
    *("log k", "2 / k", "surplus"),
)
INPUTS = len(INPUT_NAMES)

# The networks saw k up to about 120, and lists cut to a quarter. Larger inputs are capped there.
_MAX_LOG_K, _MAX_SURPLUS = 1.1, 1.5


class Edges(NamedTuple):
    """An undirected graph as the kernels take it, with each edge once, as i → j."""

    indptr: np.ndarray
    indices: np.ndarray
    forward: np.ndarray
    """The entry (i, j) of each edge, ascending. The end with the higher degree is i."""
    backward: np.ndarray
    """The entry (j, i)."""
    surroundings: np.ndarray
    """The typical degree and overlap around each vertex, which tell of the dimension there."""
    k: int
    least_degree: int
    """Above k if the caller wants shorter lists than the graph was made from."""

    @classmethod
    def of(cls, graph: Graph) -> Self:
        arcs, degree, k = graph.arcs, graph.out_degree, graph.k
        rows = entry_rows(arcs)
        divisor = np.maximum(degree, k)
        overlap = np.bincount(rows, graph.shared, graph.n) / divisor**2.0
        # k / degree runs from ½ to 1 and the overlap from 0 to ⅔; these spread both around zero.
        surroundings = np.c_[4 - 6 * k / divisor, 6 * overlap - 2].astype(np.float32)
        # Equal degrees are told apart by structure, so that the numbering does not matter.
        rank = np.argsort(np.argsort(degree + arcs @ overlap / divisor)).astype(np.int32)
        forward = np.flatnonzero(rank[rows] > rank[arcs.indices]).astype(np.int32)
        # Three steps average over enough vertices to quieten the noise, yet stay in one cluster.
        for _ in range(3):
            surroundings = np.divide(arcs @ surroundings, divisor[:, None], dtype=np.float32)
        backward = graph.mirror[forward]
        least = least_degree(graph)
        return cls(arcs.indptr, arcs.indices, forward, backward, surroundings, k, least)


@kernel
def first_states(edges: Edges, shared: np.ndarray) -> np.ndarray:
    """States that say how many neighbours each edge shares, compared with the rest of its row."""
    states = np.zeros((len(shared), CHANNELS), np.int8)
    for i in range(len(edges.indptr) - 1):
        start, stop = edges.indptr[i], edges.indptr[i + 1]
        total = squares = 0.0
        for entry in range(start, stop):
            total += shared[entry]
            squares += float(shared[entry]) ** 2
        for entry in range(start, stop):
            mean = total / (stop - start)
            # Half a count keeps a row of equal counts finite. Two deviations fill a byte.
            spread = np.sqrt(max(squares / (stop - start) - mean**2, 0.0)) + 0.5
            states[entry, 1] = states[entry, HALF + 1] = _byte((shared[entry] - mean) / spread / 2)
            states[entry, HALF] = _byte(shared[entry] / (stop - start))
    return states


def store_probability(edges: Edges, probability: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Write `probability` to the first channel, and return the mean state of each row."""
    means = np.zeros((len(edges.indptr) - 1, CHANNELS), np.float32)
    in_parallel(_store, len(means), edges.indptr, probability, states, means, work=states.size)
    return means


@kernel
def _store(
    first: int,
    last: int,
    indptr: np.ndarray,
    probability: np.ndarray,
    states: np.ndarray,
    means: np.ndarray,
) -> None:
    for i in range(first, last):
        start, stop = np.uint32(indptr[i]), np.uint32(indptr[i + 1])
        for entry in range(start, stop):
            states[entry, 0] = _byte(probability[entry])
        for channel in range(CHANNELS):
            total = 0
            for entry in range(start, stop):
                total += states[entry, channel]
            means[i, channel] = total / (ONE * max(float(stop - start), 1.0))


def all_inputs(
    edges: Edges, states: np.ndarray, means: np.ndarray, extra: np.ndarray
) -> np.ndarray:
    """The inputs of every edge at once, followed by `extra`, as training takes them."""
    inputs = np.empty((len(extra), INPUTS + extra.shape[1]), np.float32)
    gather_inputs(edges, 0, states, means, np.full(len(means), -1, np.int32), inputs)
    inputs[:, INPUTS:] = extra
    return inputs


@kernel
def gather_inputs(
    edges: Edges,
    start: int,
    states: np.ndarray,
    means: np.ndarray,
    slots: np.ndarray,
    inputs: np.ndarray,
) -> None:
    """Fill the first columns of `inputs` for the edges from `start` on. See `list_triangles`.

    Each vertex m linked to both ends adds the product of the states of (i, m) and (j, m), the
    second with its halves swapped, so that the two ends can be asked different questions.
    """
    # Unsigned indices spare numba its test for negative ones.
    stop = start + len(inputs)
    sides, sums, k = empty_sides(edges, start, stop), np.empty(CHANNELS, np.int32), edges.k
    # Descent is quickest on inputs of about unit size around zero; log k is zero at the usual 14.
    log_k = min(np.log(k) / 2 - 1.3, _MAX_LOG_K)
    surplus = min(np.log(edges.least_degree / k), _MAX_SURPLUS)
    for edge in range(start, stop):
        row = np.uint32(edge - start)
        count = list_triangles(edges, edge, edge == start, slots, sides)
        scale = np.float32(triangle_scale(k, count) / ONE**2)
        sums[:] = 0
        for triangle in range(count):
            add_crossed_product(sums, states, sides[triangle, 0], sides[triangle, 1])
        for channel in range(CHANNELS):
            inputs[row, TRIANGLES + channel] = np.float32(sums[channel]) * scale
        entries = edges.forward[edge], edges.backward[edge]
        for end in range(2):
            entry, vertex = np.uint32(entries[end]), np.uint32(edges.indices[entries[1 - end]])
            for channel in range(CHANNELS):
                place = np.uint32(end * CHANNELS + channel)
                inputs[row, STATES + place] = states[entry, channel] * np.float32(1 / ONE)
                inputs[row, ROW_MEANS + place] = means[vertex, channel]
            degree = max(edges.indptr[vertex + 1] - edges.indptr[vertex], k)
            # Zero where a third of the neighbours are shared, and at the usual degree of 1.5 k.
            inputs[row, FIXED + end] = 3 * count / degree - 1
            inputs[row, FIXED + 2 + end] = 2 - 3 * k / degree
            # A vertex of degree k lists every neighbour, and each edge more loosens that.
            inputs[row, FIXED + 4 + end] = 1 / (1 + degree - k)
            inputs[row, FIXED + 6 + end] = edges.surroundings[vertex, 0]
            inputs[row, FIXED + 8 + end] = edges.surroundings[vertex, 1]
        inputs[row, FIXED + 10] = log_k
        inputs[row, FIXED + 11] = 2 / k
        inputs[row, FIXED + 12] = surplus


@kernel
def apply_changes(
    edges: Edges,
    start: int,
    changes: np.ndarray,
    states: np.ndarray,
    following: np.ndarray,
    log_odds: np.ndarray,
) -> None:
    """Add the network's output for the edges from `start` on, writing the `following` states."""
    for row in range(len(changes)):
        entries = edges.forward[start + row], edges.backward[start + row]
        for end in range(2):
            entry = np.uint32(entries[end])
            log_odds[entry] += changes[row, end * CHANNELS]
            # A length that is not constant gets vector code. The first channel is rewritten later.
            for channel in range(states.shape[1]):
                change = changes[row, np.uint32(end * CHANNELS + channel)]
                state = states[entry, channel] * np.float32(1 / ONE)
                following[entry, channel] = _byte(state + change)


@kernel
def empty_sides(edges: Edges, start: int, stop: int) -> np.ndarray:
    """Room for the triangles on any one of these edges."""
    most = 0
    for entry in edges.forward[start:stop]:
        j = edges.indices[entry]
        most = max(most, edges.indptr[j + 1] - edges.indptr[j])
    return np.empty((most, 2), np.uint32)


@kernel(inline="always")
def list_triangles(
    edges: Edges, edge: int, is_first: bool, slots: np.ndarray, sides: np.ndarray
) -> int:
    """Put the entries (i, m) and (j, m) of each triangle in `sides`, and count them.

    `slots` starts as −1 for every vertex m, and remembers the last entry (i, m) between calls.
    """
    indptr, indices = edges.indptr, edges.indices
    i, j = indices[edges.backward[edge]], indices[edges.forward[edge]]
    first, length = indptr[i], np.uint32(indptr[i + 1] - indptr[i])
    if is_first or edges.forward[edge - 1] < first:
        for entry in range(first, indptr[i + 1]):
            slots[indices[entry]] = entry
    count = 0
    for entry in range(indptr[j], indptr[j + 1]):
        slot = slots[np.uint32(indices[np.uint32(entry)])]
        # Writing always and counting sometimes avoids a branch that cannot be predicted.
        sides[np.uint32(count), 0], sides[np.uint32(count), 1] = slot, entry
        count += int(np.uint32(slot - first) < length)
    return count


@kernel
def triangle_scale(k: int, count: int) -> float:
    """Between a mean, which is noisy on few triangles, and a sum, which fades in high dimension."""
    return 2 / np.sqrt(max(k, count / 4) * (count + 1))


@intrinsic
def add_crossed_product(_: Any, sums: Any, states: Any, a: Any, b: Any) -> Any:
    """sums += states[a] * np.roll(states[b], HALF), as vector instructions.

    numba makes scalar code of so short a loop, which takes several times as long.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        small, wide = (ir.VectorType(ir.IntType(bits), CHANNELS) for bits in (8, 32))
        total, rows = (
            builder.bitcast(
                context.make_array(kind)(context, builder, array).data, vector.as_pointer()
            )
            for kind, array, vector in zip(signature.args, arguments, (wide, small), strict=False)
        )
        x, y = (builder.load(builder.gep(rows, [row]), align=1) for row in arguments[2:])
        y = builder.shuffle_vector(y, y, wide([channel ^ HALF for channel in range(CHANNELS)]))
        product = builder.mul(builder.sext(x, wide), builder.sext(y, wide))
        builder.store(builder.add(builder.load(total, align=4), product), total, align=4)

    return types.void(types.int32[::1], states, types.intp, types.intp), generate


@kernel
def _byte(value: float) -> np.int8:
    clipped = min(max(np.float32(value), np.float32(-1)), np.float32(1))
    return np.int8(np.int32(np.rint(clipped * np.float32(ONE))))
