"""The probability of each direction of each edge, by rounds of a small graph network."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np

from hopmap.direction import messages
from hopmap.direction.messages import Edges
from hopmap.direction.probability import balanced_probability
from hopmap.graph.structure import Graph
from hopmap.models.mlp import load_model
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.runtime.threads import thread_count, thread_map

ROUND_MODELS = [f"direction_round_{number}" for number in range(1, 9)]

Update = Callable[[np.ndarray], np.ndarray]
"""From the inputs of some edges, the changes to their states."""


@dataclass(frozen=True)
class Beliefs:
    """What is thought of each entry (i, j) after some rounds."""

    states: np.ndarray
    row_means: np.ndarray
    log_odds: np.ndarray
    probability: np.ndarray
    """That i lists j. Each row sums to k, or to its length if that is less."""


def learned_probability(graph: Graph, progress: Progress = unreported) -> np.ndarray:
    """For each entry (i, j) of an undirected graph, the probability that i lists j.

    In each round an edge updates its state from those of the triangles it lies in and of the
    other edges at its ends; then each row is scaled to expect k arcs. The rounds were fitted end
    to end on simulated graphs. Time: O(nk²). Memory: about 50 bytes an entry.
    """
    edges = Edges.of(graph)
    beliefs = first_beliefs(graph, edges)
    for done, path in enumerate(ROUND_MODELS):
        report = portion(progress, done / len(ROUND_MODELS), (done + 1) / len(ROUND_MODELS))
        beliefs = next_beliefs(edges, beliefs, load_model(path), progress=report)
    return beliefs.probability


def first_beliefs(graph: Graph, edges: Edges) -> Beliefs:
    states = messages.first_states(edges, graph.shared)
    return _balanced(edges, states, np.zeros(len(states), np.float32))


def next_beliefs(
    edges: Edges,
    beliefs: Beliefs,
    update: Update,
    *,
    block: int = 2048,
    progress: Progress = unreported,
) -> Beliefs:
    """One round. Edges go through `update` a block at a time, so that they stay in the cache."""
    states, log_odds = np.empty_like(beliefs.states), beliefs.log_odds.copy()
    count = len(edges.forward)

    def work(starts: range) -> None:
        slots = np.full(len(beliefs.row_means), -1, np.int32)
        for start in starts:
            stop = min(start + block, count)
            inputs = messages.gather_inputs(
                edges, start, stop, beliefs.states, beliefs.row_means, slots
            )
            messages.apply_changes(edges, start, update(inputs), beliefs.states, states, log_odds)

    starts, threads = range(0, count, block), thread_count()
    # A task is long enough to repay its `slots`, and short enough to keep progress moving.
    share = min(ceil(len(starts) / threads), 256)
    tasks = [starts[first : first + share] for first in range(0, len(starts), share)]
    thread_map(work, tasks, progress)
    return _balanced(edges, states, log_odds)


def _balanced(edges: Edges, states: np.ndarray, log_odds: np.ndarray) -> Beliefs:
    probability = balanced_probability(edges.indptr, log_odds, edges.k)
    row_means = messages.store_probability(edges, probability, states)
    return Beliefs(states, row_means, log_odds, probability)
