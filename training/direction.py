"""Fit the rounds of `hopmap.direction.learned`, end to end: python -m training.direction"""

from dataclasses import dataclass, field

import numpy as np
from numba import njit

from hopmap.direction import messages
from hopmap.direction.learned import ROUND_MODELS, Beliefs, first_beliefs, next_beliefs
from hopmap.direction.messages import CHANNELS, HALF, ONE, Edges
from hopmap.graph.structure import Graph, entry_rows
from hopmap.models.mlp import MLP
from training.clouds import log_uniform
from training.network import Optimizer, backpropagate, random_network
from training.simulation import simulate

HIDDEN = 64
GRAPHS, STEPS = 3500, 7000
FIRST_SEED = 1_000_000


@dataclass
class Round:
    """One round over a whole graph at once, which keeps what the backward pass needs."""

    network: MLP
    before: Beliefs
    edges: Edges
    activations: list[np.ndarray] = field(default_factory=list)

    def run(self) -> Beliefs:
        return next_beliefs(self.edges, self.before, self._update, block=len(self.edges.forward))

    def _update(self, inputs: np.ndarray) -> np.ndarray:
        self.activations = self.network.activations(inputs)
        return self.activations[-1]


def main() -> None:
    for network, path in zip(fit(STEPS), ROUND_MODELS, strict=True):
        network.save(path)


def example(number: int) -> tuple[Graph, np.ndarray]:
    """A small undirected graph and its true arcs. A few ask for fewer than were listed."""
    rng = np.random.default_rng([number, 2])
    listed = int(log_uniform(rng, 6, 33) if rng.random() < 0.78 else log_uniform(rng, 1.8, 90))
    most = max(min(15_000 // listed, 1500), 10 * listed)
    n = int(log_uniform(rng, 2 * listed + 10, most) if rng.random() < 0.15 else most)
    k = int(rng.uniform(0.25, 1) * listed) + 1 if rng.random() < 0.06 else listed
    sample = simulate(FIRST_SEED + 2 * number, n, listed)
    # Low dimensions are the hard ones, so they get a second chance.
    if sample.dimensions[k] > 5:
        sample = simulate(FIRST_SEED + 2 * number + 1, n, listed)
    return sample.undirected(k, listed=listed)


def loss_gradients(
    networks: list[MLP], graph: Graph, truth: np.ndarray
) -> tuple[float, list[np.ndarray]]:
    """The cross-entropy of the last round, and a gradient for each layer of each network.

    Earlier rounds count a little too, which speeds up the start. Rounding to bytes is ignored.
    """
    edges, rows = Edges.of(graph), entry_rows(graph.arcs)
    rounds, after = [], first_beliefs(graph, edges)
    for network in networks:
        rounds.append(Round(network, after, edges))
        after = rounds[-1].run()
    last = after.probability
    loss = float(-np.log(np.where(truth, last, 1 - last) + 1e-6).mean())
    # Descending on the loss's logarithm gives easy graphs their due.
    weight = 1 / (len(truth) * (loss + 0.05))
    by_state = np.zeros((len(truth), CHANNELS), np.float32)
    by_log_odds = np.zeros(len(truth))
    gradients: list[np.ndarray] = []
    for round_ in reversed(rounds):
        slope = after.probability * (1 - after.probability)
        by_log_odds += weight * (0.03 if gradients else 1) * (after.probability - truth)
        by_log_odds += slope * by_state[:, 0]
        shift = np.bincount(rows, by_log_odds) / (np.bincount(rows, slope) + 1e-3)
        by_log_odds -= slope * shift[rows]
        by_change = _unapply_changes(edges, after.states, by_state, by_log_odds)
        by_layer, by_input = backpropagate(round_.network, round_.activations, by_change)
        _scatter_inputs(edges, round_.before.states, by_input, by_state)
        gradients, after = by_layer + gradients, round_.before
    norm = np.sqrt(sum(np.vdot(gradient, gradient) for gradient in gradients))
    return loss, [gradient / max(norm, 1) for gradient in gradients]


@njit(cache=True)
def _unapply_changes(
    edges: Edges, after: np.ndarray, by_state: np.ndarray, by_log_odds: np.ndarray
) -> np.ndarray:
    """The gradient at the network's output. `by_state` becomes that of the earlier states."""
    by_change = np.empty((len(edges.forward), 2, CHANNELS), np.float32)
    for edge in range(len(edges.forward)):
        for end, entry in enumerate((edges.forward[edge], edges.backward[edge])):
            for channel in range(1, CHANNELS):
                # A clipped state passes on only the gradient that would bring it back.
                state, gradient = after[entry, channel], by_state[entry, channel]
                gradient *= np.float32((abs(state) < ONE) | (state * gradient > 0))
                by_change[edge, end, channel] = by_state[entry, channel] = gradient
            by_change[edge, end, 0], by_state[entry, 0] = by_log_odds[entry], 0
    return by_change.reshape(len(edges.forward), -1)


@njit(cache=True, error_model="numpy")
def _scatter_inputs(
    edges: Edges, states: np.ndarray, by_input: np.ndarray, by_state: np.ndarray
) -> None:
    """Add to `by_state` the gradient that flows back through `gather_inputs`."""
    n = len(edges.indptr) - 1
    slots, sides = np.full(n, -1, np.int32), messages.empty_sides(edges, 0, len(by_input))
    by_mean = np.zeros((n, CHANNELS), np.float32)
    values = states.astype(np.float32)
    swapped, by_swapped = np.empty_like(values), np.zeros_like(by_state)
    for entry in range(len(states)):
        for channel in range(CHANNELS):
            swapped[entry, channel ^ HALF] = values[entry, channel]
    by_product, width = np.empty(CHANNELS, np.float32), states.shape[1]
    for edge in range(len(by_input)):
        count = messages.list_triangles(edges, edge, edge == 0, slots, sides)
        scale = np.float32(messages.triangle_scale(edges.k, count) / ONE)
        for channel in range(CHANNELS):
            by_product[channel] = scale * by_input[edge, messages.TRIANGLES + channel]
        for triangle in range(count):
            at_i, at_j = sides[triangle, 0], sides[triangle, 1]
            for channel in range(width):
                by_state[at_i, channel] += by_product[channel] * swapped[at_j, channel]
            for channel in range(width):
                by_swapped[at_j, channel] += by_product[channel] * values[at_i, channel]
        entries = edges.forward[edge], edges.backward[edge]
        for end in range(2):
            entry, vertex = np.uint32(entries[end]), np.uint32(edges.indices[entries[1 - end]])
            for channel in range(CHANNELS):
                place = np.uint32(end * CHANNELS + channel)
                by_state[entry, channel] += by_input[edge, messages.STATES + place]
                by_mean[vertex, channel] += by_input[edge, messages.ROW_MEANS + place]
    for i in range(n):
        share = np.float32(1 / (edges.indptr[i + 1] - edges.indptr[i]))
        for entry in range(edges.indptr[i], edges.indptr[i + 1]):
            for channel in range(CHANNELS):
                by_state[np.uint32(entry), channel] += by_mean[i, channel] * share
                by_state[np.uint32(entry), channel] += by_swapped[np.uint32(entry), channel ^ HALF]


def fit(steps: int) -> list[MLP]:
    rng = np.random.default_rng(0)
    networks = [random_network(rng, [messages.INPUTS, HIDDEN, 2 * CHANNELS]) for _ in ROUND_MODELS]
    layers = [layer for network in networks for layer in network.layers]
    optimizer = Optimizer(layers, steps=steps, rate=5e-3, decay=0.01)
    losses = []
    for step in range(steps):
        loss, gradients = loss_gradients(networks, *example(step % GRAPHS))
        optimizer.step(gradients)
        losses.append(loss)
        if step % 100 == 99:
            print(f"step {step + 1}: loss {np.mean(losses[-100:]):.4f}", flush=True)
    return networks


if __name__ == "__main__":
    main()
