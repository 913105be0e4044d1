"""Sharpen each ball's volume by the order within lists, and undo what a filter did to them.

A pair that list each other give one length two places, and an arc that is not returned is longer
than its target's radius. How much each such fact says depends on the local dimension, on the
filter and on the facts around it, so a small graph network weighs them: in each round it proposes
a difference and a weight for every linked pair, and a Laplacian solve reconciles those over the
whole graph. `training.refinement` fits the rounds end to end on simulations.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import e
from typing import Self

import numpy as np
from scipy.special import digamma

from hopmap.graph.structure import OUTWARD, Graph, entry_rows, with_data
from hopmap.graph.summary import FILTERED_KINDS
from hopmap.models.mlp import MLP, load_model
from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.memory import prefetch, release_freed_memory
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
# A vertex carries its state, two numbers for the profile of its list, and these, all in one row.
_VOLUME, _LENGTH = STATE + 2, STATE + 3
# Any looser, and a stray's log density moves by 0.02 when the vertices are numbered otherwise.
_TOLERANCE = 0.0015
# About this many pairs go through the networks at once, so that they stay in the cache.
_BLOCK = 2**13
_LOOKAHEAD = 12


@dataclass(frozen=True)
class Facts:
    """What the rounds read of a graph. Arrays of pairs are aligned with `Graph.union`."""

    graph: Graph
    ranks: np.ndarray
    """Where j stands in the list of i, and i in that of j, from 1; 0 if not, or unranked."""
    harmonic: np.ndarray
    """For each rank, the expected log of the volume that is nearer, up to a constant."""
    own: np.ndarray
    """Those of `VERTEX_FACTS` that vary between vertices. All are of about unit size."""
    overall: np.ndarray

    @classmethod
    def of(cls, graph: Graph, dimension: float) -> Self:
        union, k, length = graph.union, graph.k, graph.out_degree
        ranks = np.zeros((union.nnz, 2), np.uint16)
        if graph.ranks is not None:
            ranks[:, 0][union.data & OUTWARD > 0] = graph.ranks + 1
            ranks[:, 1] = ranks[:, 0][graph.mirror]
        harmonic = digamma(np.arange(length.max() + 1).clip(1), dtype=np.float32)
        returned = length + graph.in_degree - np.diff(union.indptr)
        own = [
            *(np.log((length + 0.5) / (k + 0.5)), length >= k),
            *(np.log((graph.in_degree + 1) / (k + 1)), graph.in_degree == 0),
            2 * returned / length.clip(1) - 1,
        ]
        overall = [
            # The caps are where training stopped.
            *(min(np.log(k / 15), 1.5), min(np.log(dimension / 5), 2.5), graph.ranks is not None),
            *(graph.kind == kind for kind in FILTERED_KINDS),
            3 * np.log(length.mean() / k),
        ]
        return cls(
            graph, ranks, harmonic, np.stack(own, axis=1, dtype=np.float32), np.array(overall)
        )

    # Training takes these three for the whole graph. The rounds form them a block at a time.

    @property
    def vertices(self) -> np.ndarray:
        return np.c_[self.own, np.tile(self.overall, (self.graph.n, 1))].astype(np.float32)

    @property
    def place(self) -> np.ndarray:
        """The rank of j as a share of the list of i."""
        return self.ranks[:, 0] / self.graph.out_degree[entry_rows(self.graph.union)].clip(1)

    @property
    def depth(self) -> np.ndarray:
        """The expected log of the share of the ball of i that is nearer than j."""
        rank, length = self.ranks[:, 0], self.graph.out_degree[entry_rows(self.graph.union)]
        return (rank > 0) * (self.harmonic[rank] - self.harmonic[length])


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
    carried = np.zeros((graph.n, STATE + 4), np.float32)
    carried[:, _LENGTH] = graph.out_degree
    wanted, weight = np.empty(union.nnz, np.float32), np.empty(union.nnz, np.float32)
    for done, models in enumerate(zip(PAIR_MODELS, VERTEX_MODELS, strict=True), 1):
        release_freed_memory(graph.arcs.nnz)
        carried[:, _VOLUME] = log_volume
        by_pair, by_vertex = map(load_model, models)
        carried, own_step, anchor = _round(facts, by_pair, by_vertex, carried, wanted, weight)
        in_parallel(_join_ends, union.nnz, graph.mirror, wanted, weight, work=4 * union.nnz)
        for part in np.array_split(weight, union.nnz // (8 * _BLOCK) + 1):
            part[:] = positive(part)
        weight *= graph.union_trust
        wanted *= weight
        laplacian = Multigrid(with_data(union, weight), positive(anchor) / 100, like=laplacian)
        pull = with_data(union, wanted).sum(axis=1)
        log_volume = log_volume + own_step + laplacian.solve(pull, tolerance=_TOLERANCE)
        progress(done / ROUNDS)
    return log_volume


def positive(value: np.ndarray) -> np.ndarray:
    """Like exp near 0, but within e^±5, which keeps the solves well conditioned."""
    return e ** (5 * value / (25 + value * value) ** 0.5)


def _round(
    facts: Facts,
    by_pair: MLP,
    by_vertex: MLP,
    carried: np.ndarray,
    wanted: np.ndarray,
    weight: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Write what each end proposes for each pair into `wanted` and `weight`.

    Returns what the vertices carry on, a step of each one's own, and how firmly it stays.
    """
    graph, (first, last) = facts.graph, by_pair.layers
    union, count = graph.union, len(PAIR_FACTS)
    # The own state's part of the first layer is the same for all pairs of a vertex.
    of_own, of_rest = first[count : count + STATE], np.r_[first[:count], first[count + STATE : -1]]
    by_vertex = _with_constants(by_vertex, facts, carried[:, :STATE].mean(axis=0, dtype=float))
    pairs = union.indptr, union.indices, union.data, graph.shared, facts.ranks, facts.harmonic
    share, to_outputs = np.float32(1 / graph.out_degree.mean()), last.T.copy()
    following, last_two = carried.copy(), np.empty((graph.n, 2), np.float32)

    def block(span: tuple[int, int]) -> None:
        rows = slice(*span)
        state = carried[rows, :STATE]
        hidden = _pair_inputs(*span, *pairs, carried) @ of_rest
        layer = hidden, state @ of_own + first[-1], to_outputs, share
        pooled = _pool(union.indptr[span[0] : span[1] + 1], *layer, wanted, weight)
        level = carried[rows, _VOLUME, None].clip(-3, 3) * (graph.kind == "threshold")
        change = by_vertex(np.hstack([facts.own[rows], level, state, pooled]))
        following[rows, : STATE + 2] += change[:, :-2]
        last_two[rows] = change[:, -2:]

    starts = np.unique(
        np.r_[0, np.searchsorted(union.indptr, range(0, union.nnz, _BLOCK)), graph.n]
    )
    thread_map(block, list(pairwise(starts.tolist())))
    return following, last_two[:, 0], last_two[:, 1]


def _with_constants(by_vertex: MLP, facts: Facts, mean_state: np.ndarray) -> MLP:
    """The network with the inputs that all vertices share taken into its first bias."""
    first, *rest = by_vertex.layers
    sizes = facts.own.shape[1], len(facts.overall), 1, STATE, STATE, 2 * WIDTH
    own, overall, level, state, mean, pooled, bias = np.split(first, np.cumsum(sizes))
    bias = bias + facts.overall @ overall + mean_state @ mean
    return MLP([np.vstack([own, level, state, pooled, bias], dtype=np.float32), *rest])


@kernel(inline="always")
def _squash(value: np.float32) -> np.float32:
    return value / (np.float32(1) + np.float32(0.25) * abs(value))


@kernel(inline="always")
def _position(
    rank: int, harmonic: np.ndarray, carried: np.ndarray, owner: int
) -> tuple[np.float32, np.float32]:
    """A rank's place in a list, and how far inside the ball that is by its owner's profile."""
    one, length = np.float32(1), carried[owner, _LENGTH]
    place = np.float32(rank) / max(length, one)
    depth = np.float32(rank > 0) * (harmonic[rank] - harmonic[np.uint32(length)])
    stretch, bulge = carried[owner, STATE], carried[owner, STATE + 1]
    return place, depth * (one + stretch) + bulge * place * (one - place)


@kernel
def _pair_inputs(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    kinds: np.ndarray,
    shared: np.ndarray,
    ranks: np.ndarray,
    harmonic: np.ndarray,
    carried: np.ndarray,
) -> np.ndarray:
    """For each pair (i, j) of these vertices i, its `PAIR_FACTS` and the state of j."""
    first, count = np.uint32(indptr[start]), len(PAIR_FACTS)
    inputs = np.empty((indptr[stop] - indptr[start], count + STATE), np.float32)
    for i in range(np.uint32(start), np.uint32(stop)):
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            j, row = np.uint32(indices[entry]), np.uint32(entry - first)
            coming = np.int64(indices[min(entry + _LOOKAHEAD, len(indices) - 1)]) * carried.shape[1]
            prefetch(carried, coming)
            prefetch(carried, coming + _LENGTH)
            out, into = np.float32(kinds[entry] & OUTWARD), np.float32(kinds[entry] >> 1)
            mutual = out * into
            at_i, in_i = _position(ranks[entry, 0], harmonic, carried, i)
            at_j, in_j = _position(ranks[entry, 1], harmonic, carried, j)
            difference = carried[j, _VOLUME] - carried[i, _VOLUME]
            twice = np.float32(2) * (difference + in_j - in_i)
            lengths = carried[i, _LENGTH] + carried[j, _LENGTH]
            facts = (
                out,
                into,
                mutual,
                at_i,
                at_j,
                np.float32(at_i == 1),
                np.float32(at_j == 1),
                np.sqrt(np.float32(32 * shared[entry]) / lengths) - np.float32(2),
                _squash(difference),
                mutual * _squash(twice),
                _squash(np.float32(16) * twice) / np.float32(2),
                (out - mutual) * _squash(twice),
                (into - mutual) * _squash(twice),
            )
            for fact in range(len(facts)):
                inputs[row, fact] = facts[fact]
            for unit in range(STATE):
                inputs[row, count + unit] = carried[j, unit]
    return inputs


# Reassociation lets the sums over hidden units run in vector registers.
@kernel(fastmath={"reassoc", "contract", "nnan", "nsz"})
def _pool(
    indptr: np.ndarray,
    of_pairs: np.ndarray,
    of_own: np.ndarray,
    last: np.ndarray,
    share: np.float32,
    wanted: np.ndarray,
    weight: np.ndarray,
) -> np.ndarray:
    """Finish the pairs' network. Returns the sum and the maximum of each vertex's hidden units."""
    count, width = of_own.shape
    pooled = np.zeros((count, 2 * width), np.float32)
    for i in range(count):
        total, most = pooled[i, :width], pooled[i, width:]
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            row, first, second = np.uint32(entry - indptr[0]), last[0, width], last[1, width]
            for unit in range(width):
                hidden = max(of_own[i, unit] + of_pairs[row, unit], np.float32(0))
                total[unit] += share * hidden
                most[unit] = max(most[unit], hidden)
                first += hidden * last[0, unit]
                second += hidden * last[1, unit]
            wanted[entry], weight[entry] = first, second
        for unit in range(2 * width):
            pooled[i, unit] = _squash(pooled[i, unit])
    return pooled


@kernel
def _join_ends(
    start: int, stop: int, mirror: np.ndarray, wanted: np.ndarray, weight: np.ndarray
) -> None:
    """Give each pair one difference and one weight. Its first entry writes for both."""
    for entry in range(np.uint32(start), np.uint32(stop)):
        back = np.uint32(mirror[entry])
        if entry < back:
            difference = wanted[entry] - wanted[back]
            wanted[entry], wanted[back] = difference, -difference
            weight[entry] = weight[back] = weight[entry] + weight[back]
