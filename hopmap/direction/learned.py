"""The probability of each direction of each edge, by rounds of a small graph network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Self

import numpy as np

from hopmap.direction import messages
from hopmap.direction.fuzzy import SHARE_CHANNEL, FuzzyUnion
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
        """These beliefs, with a better `probability` from elsewhere."""
        states = self.states.copy()
        means = messages.store_probability(self.edges, probability, states)
        return replace(self, states=states, row_means=means, probability=probability)


def learned_beliefs(
    graph: Graph, weights: np.ndarray | None = None, progress: Progress = unreported
) -> Beliefs:
    """Find who lists whom in an undirected graph, which may have the `weights` of a fuzzy union.

    In each round an edge updates its state from those of the triangles it lies in and of the
    other edges at its ends; then each row is scaled to expect k arcs. The rounds were fitted end
    to end on simulated graphs. Time: O(nk²). Memory: about 50 bytes an entry, or 100 with weights.
    """
    beliefs = first_beliefs(graph, weights)
    models = ROUND_MODELS if weights is None else FUZZY_ROUND_MODELS
    for done, name in enumerate(models):
        report = portion(progress, done / len(models), (done + 1) / len(models))
        beliefs = _next_beliefs(beliefs, load_model(name), report)
    return beliefs


def first_beliefs(graph: Graph, weights: np.ndarray | None) -> Beliefs:
    edges = Edges.of(graph)
    union = None if weights is None else FuzzyUnion.of(graph, edges, weights)
    states = messages.first_states(edges, graph.shared)
    return _balanced(edges, union, states, np.zeros(len(states), np.float32))


def visit_edges(
    beliefs: Beliefs,
    extras: Sequence[np.ndarray],
    visit: Callable[[int, np.ndarray], None],
    progress: Progress = unreported,
) -> None:
    """Call `visit(first edge, inputs)` on blocks of edges, on all threads.

    The inputs are those of `messages.gather_inputs`, and then the columns of `extras`.
    """
    edges, count = beliefs.edges, len(beliefs.edges.forward)
    bounds = np.cumsum([messages.INPUTS, *(extra.shape[1] for extra in extras)])

    def work(starts: range) -> None:
        slots = np.full(len(beliefs.row_means), -1, np.int32)
        room = np.empty((_BLOCK, bounds[-1]), np.float32)
        for start in starts:
            inputs = room[: count - start]
            messages.gather_inputs(edges, start, beliefs.states, beliefs.row_means, slots, inputs)
            for extra, first, last in zip(extras, bounds, bounds[1:], strict=False):
                inputs[:, first:last] = extra[start : start + _BLOCK]
            visit(start, inputs)

    starts = range(0, count, _BLOCK)
    # A task is long enough to repay its `slots`, and short enough to keep progress moving.
    share = min(ceil(len(starts) / thread_count()), 256)
    tasks = [starts[first : first + share] for first in range(0, len(starts), share)]
    thread_map(work, tasks, progress)


def _next_beliefs(beliefs: Beliefs, network: MLP, progress: Progress) -> Beliefs:
    edges, union, extras = beliefs.edges, beliefs.union, []
    if union:
        entries = np.c_[edges.forward, edges.backward]
        own = union.memberships(
            beliefs.channel(0)[entries], beliefs.channel(SHARE_CHANNEL)[entries]
        )
        sums = np.bincount(union.ends.ravel(), own.ravel()).astype(np.float32)
        extras = [union.fixed, *union.residuals(own, sums)]
    states, log_odds = np.empty_like(beliefs.states), beliefs.log_odds.copy()

    def update(start: int, inputs: np.ndarray) -> None:
        messages.apply_changes(edges, start, network(inputs), beliefs.states, states, log_odds)

    visit_edges(beliefs, extras, update, progress)
    return _balanced(edges, union, states, log_odds)


def _balanced(
    edges: Edges, union: FuzzyUnion | None, states: np.ndarray, log_odds: np.ndarray
) -> Beliefs:
    probability = balanced_probability(edges.indptr, log_odds, edges.k)
    row_means = messages.store_probability(edges, probability, states)
    return Beliefs(edges, union, states, row_means, log_odds, probability)
