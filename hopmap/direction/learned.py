"""The probability of each direction of each edge, by rounds of a small graph network."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil
from typing import Self

import numpy as np

from hopmap.direction import messages
from hopmap.direction.fuzzy import FIXED_NAMES, RESIDUAL_NAMES, SHARE_CHANNEL, FuzzyUnion
from hopmap.direction.messages import ONE, Edges
from hopmap.direction.probability import balanced_probability
from hopmap.graph.structure import Graph
from hopmap.models.mlp import MLP, load_model
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.runtime.threads import thread_count, thread_map

ROUND_MODELS = [f"direction_round_{number}" for number in range(1, 9)]
FUZZY_ROUND_MODELS = [f"direction_fuzzy_round_{number}" for number in range(1, 7)]

# This many edges go through a network at once, so that they stay in the cache.
_BLOCK = 2048


@dataclass(frozen=True)
class Beliefs:
    """What is thought of each entry (i, j) after some rounds."""

    edges: Edges
    union: FuzzyUnion | None
    states: np.ndarray
    row_means: np.ndarray
    log_odds: np.ndarray
    probability: np.ndarray
    """That i lists j. Each row sums to k, or to its length if that is less."""

    def channel(self, number: int) -> np.ndarray:
        return self.states[:, number] / np.float32(ONE)

    def revised(self, probability: np.ndarray) -> Self:
        """These beliefs, with a better `probability` from elsewhere.

        They take over the states, a copy of which would be a large job's peak of memory.
        """
        means = messages.store_probability(self.edges, probability, self.states)
        return replace(self, row_means=means, probability=probability)


def learned_beliefs(
    graph: Graph, weights: np.ndarray | None = None, progress: Progress = unreported
) -> Beliefs:
    """Find who lists whom in an undirected graph, which may have the `weights` of a fuzzy union.

    In each round an edge updates its state from those of the triangles it lies in and of the
    other edges at its ends; then each row is scaled to expect k arcs. The rounds were fitted end
    to end on simulated graphs. Time: O(nk²). Memory: about 40 bytes an entry, or 80 with weights.
    """
    edges, union, states = _unbalanced(graph, weights)
    log_odds = np.zeros(len(states), np.float32)
    models = ROUND_MODELS if weights is None else FUZZY_ROUND_MODELS
    for done, name in enumerate(models):
        report = portion(progress, done / len(models), (done + 1) / len(models))
        states = _next_states(edges, union, states, log_odds, load_model(name), report)
    return _balanced(edges, union, states, log_odds)


def first_beliefs(graph: Graph, weights: np.ndarray | None) -> Beliefs:
    return _balanced(*_unbalanced(graph, weights), np.zeros(graph.arcs.nnz, np.float32))


def visit_edges(
    edges: Edges,
    states: np.ndarray,
    row_means: np.ndarray,
    spare_columns: int,
    visit: Callable[[slice, np.ndarray], None],
    progress: Progress = unreported,
) -> None:
    """Call `visit(block, inputs)` on blocks of edges, on all threads.

    The inputs are those of `messages.gather_inputs`, and then spare columns for it to fill.
    """
    count = len(edges.forward)

    def work(starts: range) -> None:
        slots = np.full(len(row_means), -1, np.int32)
        room = np.empty((_BLOCK, messages.INPUTS + spare_columns), np.float32)
        for start in starts:
            inputs = room[: count - start]
            messages.gather_inputs(edges, start, states, row_means, slots, inputs)
            visit(slice(start, start + _BLOCK), inputs)

    starts = range(0, count, _BLOCK)
    # A task is long enough to repay its `slots`, and short enough to keep progress moving.
    share = min(ceil(len(starts) / thread_count()), max(256, len(row_means) // _BLOCK // 4))
    tasks = [starts[first : first + share] for first in range(0, len(starts), share)]
    thread_map(work, tasks, progress)


def _unbalanced(
    graph: Graph, weights: np.ndarray | None
) -> tuple[Edges, FuzzyUnion | None, np.ndarray]:
    edges = Edges.of(graph)
    union = None if weights is None else FuzzyUnion.of(graph, edges, weights)
    states = messages.first_states(edges, graph.shared)
    # The rounds are a job's peak of memory, and `edges` holds the same.
    graph.forget("mirror")
    return edges, union, states


def _next_states(
    edges: Edges,
    union: FuzzyUnion | None,
    states: np.ndarray,
    log_odds: np.ndarray,
    network: MLP,
    progress: Progress,
) -> np.ndarray:
    """Balance the rows, and take one round. `log_odds` is updated in place."""
    row_means = _balanced(edges, union, states, log_odds).row_means
    sums = _membership_sums(edges, union, states) if union else np.empty(0)
    following = np.empty_like(states)

    def update(block: slice, inputs: np.ndarray) -> None:
        if union:
            part = union.part(block)
            residuals = part.residuals(_memberships(edges, part, states, block), sums)
            np.concatenate(part.fixed() + residuals, axis=1, out=inputs[:, messages.INPUTS :])
        messages.apply_changes(edges, block.start, network(inputs), states, following, log_odds)

    spare_columns = len(FIXED_NAMES + RESIDUAL_NAMES) if union else 0
    visit_edges(edges, states, row_means, spare_columns, update, progress)
    return following


def _memberships(edges: Edges, part: FuzzyUnion, states: np.ndarray, block: slice) -> np.ndarray:
    """What each end of each edge in a block is expected to have."""
    at_ends = states.take(np.stack([edges.forward[block], edges.backward[block]], axis=1), axis=0)
    return part.memberships(*(at_ends[..., i] / np.float32(ONE) for i in (0, SHARE_CHANNEL)))


def _membership_sums(edges: Edges, union: FuzzyUnion, states: np.ndarray) -> np.ndarray:
    sums, size = np.zeros(len(edges.surroundings)), 16 * _BLOCK
    for block in (slice(start, start + size) for start in range(0, len(edges.forward), size)):
        own = _memberships(edges, part := union.part(block), states, block)
        np.add.at(sums, part.ends.ravel(), own.ravel().astype(float))
    return sums.astype(np.float32)


def _balanced(
    edges: Edges, union: FuzzyUnion | None, states: np.ndarray, log_odds: np.ndarray
) -> Beliefs:
    probability = balanced_probability(edges.indptr, log_odds, edges.k)
    row_means = messages.store_probability(edges, probability, states)
    return Beliefs(edges, union, states, row_means, log_odds, probability)
