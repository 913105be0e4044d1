"""Sharpen each ball's volume by the order within lists, and undo what a filter did to them.

A pair that list each other give one length two places, and an arc that is not returned is longer
than its target's radius. How much each such fact says depends on the local dimension, on the
filter and on the facts around it, so a small graph network weighs them: in each round it proposes
a difference and a weight for every linked pair, and a Laplacian solve reconciles those over the
whole graph. `training.refinement` fits the rounds end to end on simulations.
"""

from dataclasses import dataclass
from math import e
from typing import Self

import numpy as np
from scipy.special import digamma

from hopmap.graph.structure import OUTWARD, Graph, with_data
from hopmap.graph.summary import FILTERED_KINDS
from hopmap.models.mlp import MLP, load_model
from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.progress import Progress, unreported
from hopmap.runtime.threads import thread_map
from hopmap.solvers.multigrid import Multigrid

ROUNDS = 5
PAIR_MODELS = [f"refinement_pairs_{number}" for number in range(1, ROUNDS + 1)]
VERTEX_MODELS = [f"refinement_vertices_{number}" for number in range(1, ROUNDS + 1)]
STATE, WIDTH = 16, 32
"""Numbers that a vertex carries between rounds, and hidden units for each pair."""
PAIR_FACTS = (
    *("i lists j", "j lists i", "mutual", "place of j", "place of i", "j is last", "i is last"),
    *("overlap", "difference", "mismatch", "fine mismatch", "slack of i", "slack of j"),
)
VERTEX_FACTS = (
    *("log length", "full", "log in-degree", "never listed", "returned", "log k", "log dimension"),
    *("ranked", *FILTERED_KINDS, "log mean length"),
)
_BLOCK = 4096


@dataclass(frozen=True)
class Facts:
    """What the rounds read of a graph. Arrays of pairs are aligned with `Graph.union`."""

    graph: Graph
    place: np.ndarray
    """Where j stands in the list of i, up to 1 for the last; 0 if it does not, or unranked."""
    depth: np.ndarray
    """The expected log of the share of the ball of i that is nearer than j."""
    vertices: np.ndarray
    """`VERTEX_FACTS`, each of about unit size."""

    @classmethod
    def of(cls, graph: Graph, dimension: float) -> Self:
        union, k, length = graph.union, graph.k, graph.out_degree
        place, depth = np.zeros((2, union.nnz), np.float32)
        if graph.ranks is not None:
            lists, whole = union.data & OUTWARD > 0, np.repeat(length, length)
            harmonic = digamma(np.arange(1, length.max() + 1), dtype=np.float32)
            place[lists] = np.divide(graph.ranks + 1, whole, dtype=np.float32)
            depth[lists] = harmonic[graph.ranks] - harmonic[whole - 1]
        returned = length + graph.in_degree - np.diff(union.indptr)
        columns = [
            *(np.log((length + 0.5) / (k + 0.5)), length >= k),
            *(np.log((graph.in_degree + 1) / (k + 1)), graph.in_degree == 0),
            2 * returned / length.clip(1) - 1,
            # The caps are where training stopped.
            *(min(np.log(k / 15), 1.5), min(np.log(dimension / 5), 2.5), graph.ranks is not None),
            *(graph.kind == kind for kind in FILTERED_KINDS),
            3 * np.log(length.mean() / k),
        ]
        vertices = np.stack(np.broadcast_arrays(*columns), axis=1, dtype=np.float32)
        return cls(graph, place, depth, vertices)


def is_refinable(graph: Graph) -> bool:
    """Complete lists without an order have nothing to add to their strengths."""
    return graph.ranks is not None or graph.is_filtered


def refine(
    graph: Graph, log_volume: np.ndarray, dimension: float, progress: Progress = unreported
) -> np.ndarray:
    """Improve an estimate of d log r. Under a threshold, 0 stands for the threshold's own ball.

    Time: O(nk) a round.
    """
    facts, union, laplacian = Facts.of(graph, dimension), graph.union, None
    state, profile = np.zeros((graph.n, STATE), np.float32), np.zeros((graph.n, 2), np.float32)
    for done, models in enumerate(zip(PAIR_MODELS, VERTEX_MODELS, strict=True), 1):
        by_pair, by_vertex = map(load_model, models)
        pooled, (wanted, weight) = _hear_pairs(facts, by_pair, log_volume, state, profile)
        change = _think(facts, by_vertex, log_volume, state, pooled)
        state, profile = state + change[:, :STATE], profile + change[:, STATE:-2]
        own_step, anchor = change[:, -2], positive(change[:, -1]) / 100
        weight = positive(weight + weight[graph.mirror]) * graph.union_trust
        pull = with_data(union, weight * (wanted - wanted[graph.mirror])).sum(axis=1)
        laplacian = Multigrid(with_data(union, weight), anchor, like=laplacian)
        log_volume = log_volume + own_step + laplacian.solve(pull, tolerance=0.01)
        progress(done / ROUNDS)
    return log_volume


def positive(value: np.ndarray) -> np.ndarray:
    """Like exp near 0, but within e^±5, which keeps the solves well conditioned."""
    return e ** (5 * value / (25 + value * value) ** 0.5)


def _hear_pairs(
    facts: Facts, network: MLP, log_volume: np.ndarray, state: np.ndarray, profile: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The sum and the maximum of each vertex's hidden units, and two outputs for each pair."""
    graph, (first, last) = facts.graph, network.layers
    union, count = graph.union, len(PAIR_FACTS)
    # The states' part of the first layer is the same for all pairs of a vertex.
    as_own = state @ first[count : count + STATE] + first[-1]
    as_other = state @ first[count + STATE : -1]
    pooled, outputs = (
        np.empty((graph.n, 2 * WIDTH), np.float32),
        np.empty((2, union.nnz), np.float32),
    )
    pairs = union.indptr, union.indices, union.data, graph.mirror, graph.shared
    vertices = graph.out_degree, log_volume, profile, as_own, as_other
    in_parallel(
        _pair_layer,
        graph.n,
        *(*pairs, facts.place, facts.depth, *vertices, first[:count], last.T.copy()),
        *(np.float32(1 / graph.out_degree.mean()), pooled, outputs),
        work=30 * union.nnz,
    )
    return pooled, outputs


def _think(
    facts: Facts, network: MLP, log_volume: np.ndarray, state: np.ndarray, pooled: np.ndarray
) -> np.ndarray:
    """Changes to each vertex's state and profile, a step of its own, and how firmly it stays."""
    level = (log_volume.clip(-3, 3) * (facts.graph.kind == "threshold"))[:, None]
    overall = np.broadcast_to(state.mean(axis=0, dtype=float), state.shape)

    def block(start: int) -> np.ndarray:
        rows = slice(start, start + _BLOCK)
        own = facts.vertices[rows], level[rows], state[rows], overall[rows]
        heard = pooled[rows] / (1 + pooled[rows] / 4)
        return network(np.hstack([*own, heard], dtype=np.float32))

    return np.concatenate(thread_map(block, range(0, len(state), _BLOCK)))


@kernel(inline="always")
def _squash(value: np.float32) -> np.float32:
    return value / (np.float32(1) + np.float32(0.25) * abs(value))


# Reassociation lets the sums over hidden units run in vector registers.
@kernel(fastmath={"reassoc", "contract", "nnan", "nsz"})
def _pair_layer(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    kinds: np.ndarray,
    mirror: np.ndarray,
    shared: np.ndarray,
    place: np.ndarray,
    depth: np.ndarray,
    length: np.ndarray,
    log_volume: np.ndarray,
    profile: np.ndarray,
    as_own: np.ndarray,
    as_other: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    share: np.float32,
    pooled: np.ndarray,
    outputs: np.ndarray,
) -> None:
    one, width = np.float32(1), first.shape[1]
    hidden = np.empty(width, np.float32)
    for i in range(start, stop):
        total, most = pooled[i, :width], pooled[i, width:]
        pooled[i] = 0
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            j, back = np.uint32(indices[entry]), np.uint32(mirror[entry])
            out, into = np.float32(kinds[entry] & OUTWARD), np.float32(kinds[entry] >> 1)
            mutual, at_i, at_j = out * into, place[entry], place[back]
            # How far inside each end's ball the pair lies, by that end's own profile.
            in_i = depth[entry] * (one + profile[i, 0]) + profile[i, 1] * at_i * (one - at_i)
            in_j = depth[back] * (one + profile[j, 0]) + profile[j, 1] * at_j * (one - at_j)
            difference = np.float32(log_volume[j] - log_volume[i])
            mismatch = difference + in_j - in_i
            overlap = np.sqrt(np.float32(2 * shared[entry]) / np.float32(length[i] + length[j]))
            fine = 16 * mismatch / (one + abs(8 * mismatch))
            facts = (
                out,
                into,
                mutual,
                at_i,
                at_j,
                np.float32(at_i == 1),
                np.float32(at_j == 1),
                np.float32(4 * overlap - 2),
                _squash(difference),
                mutual * _squash(mismatch + mismatch),
                np.float32(fine),
                (out - mutual) * _squash(mismatch + mismatch),
                (into - mutual) * _squash(mismatch + mismatch),
            )
            wanted, weight = last[0, width], last[1, width]
            for unit in range(width):
                value = as_own[i, unit] + as_other[j, unit]
                for fact in range(len(facts)):
                    value += facts[fact] * first[fact, unit]
                hidden[unit] = max(value, np.float32(0))
            for unit in range(width):
                total[unit] += share * hidden[unit]
                most[unit] = max(most[unit], hidden[unit])
                wanted += hidden[unit] * last[0, unit]
                weight += hidden[unit] * last[1, unit]
            outputs[0, entry], outputs[1, entry] = wanted, weight
