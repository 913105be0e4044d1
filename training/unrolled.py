"""The rounds of `hopmap.direction.learned` as PyTorch can differentiate them.

States are floats here, not bytes, and the two entries of edge e are rows 2e and 2e + 1.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from numba import njit
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from hopmap.direction import messages
from hopmap.direction.fuzzy import SHARE_CHANNEL
from hopmap.direction.learned import first_beliefs
from hopmap.direction.messages import CHANNELS, HALF, ONE, Edges
from hopmap.direction.probability import balanced_probability
from hopmap.graph.structure import Graph, entry_rows
from training.fitting import forward
from training.unions import Example

_DEPTH_CHANNEL = 1
"""Is also taught how deep j lies in the ball of i, which says more than whether it does."""
_EARLY_ROUND_WEIGHT = 0.03
_SIDE_WEIGHT = 0.25
"""Of the depths and memberships, beside the arcs."""
_SLACK, _SIDE_SLACK = 0.05, 0.003
"""Added to each loss before its logarithm, lest graphs with no error set the weights."""


class Unrolled:
    def __init__(self, graph: Graph, weights: np.ndarray | None = None) -> None:
        first = first_beliefs(graph, weights)
        self.edges = edges = first.edges
        self.entries = np.c_[edges.forward, edges.backward].ravel()
        self.place = np.argsort(self.entries).astype(np.uint32)
        self.rows = torch.from_numpy(entry_rows(graph.arcs)[self.entries].astype(np.int64))
        self.degree = torch.from_numpy(graph.out_degree.clip(1))[:, None]
        self.union, extra = first.union, np.empty((len(edges.forward), 0))
        if first.union:
            weight, extra = torch.from_numpy(first.union.weight), np.hstack(first.union.fixed())
            self.union = replace(first.union, weight=weight, ends=self.rows.view(-1, 2))
        inputs = messages.all_inputs(edges, first.states, first.row_means, extra)
        self.fixed = torch.from_numpy(inputs[:, messages.FIXED :].copy())
        self.first_states = torch.from_numpy(first.states[self.entries] / np.float32(ONE))
        self.first_log_odds = torch.from_numpy(first.log_odds[self.entries])
        counts = graph.shared[edges.forward]
        self.triangles, scale = _triangles(edges, self.place, counts.sum())
        self.triangle_scale = torch.from_numpy(scale)[:, None]

    def loss(self, networks: list[list[Tensor]], example: Example) -> Tensor:
        """The logs of the cross-entropy and squared errors, which give easy graphs their due.

        Earlier rounds count a little too, which speeds up the start.
        """
        listed, depth, memberships = (
            torch.from_numpy(values[self.entries]).float()
            for values in (example.listed, example.depth, example.memberships)
        )
        rounds = list(self.run(networks))
        *early, last = (binary_cross_entropy_with_logits(each[0], listed) for each in rounds)
        loss = (last + _SLACK).log() + _EARLY_ROUND_WEIGHT * sum(early) / (last.detach() + _SLACK)
        states = rounds[-1][1]
        errors = [states[:, _DEPTH_CHANNEL] - (depth.asinh() / 3).clamp(-1, 1)]
        if self.union:
            errors.append(2 * (self._memberships(states).view(-1) - memberships))
        return loss + sum(_SIDE_WEIGHT * (e.square().mean() + _SIDE_SLACK).log() for e in errors)

    def run(self, networks: list[list[Tensor]]) -> Iterator[tuple[Tensor, Tensor]]:
        """The log odds and states of `entries` after each round."""
        states, log_odds, count = self.first_states, self.first_log_odds, len(self.edges.forward)
        for network in networks:
            means = self._row_sums(states) / self.degree
            products = _ProductSums.apply(states, states.roll(HALF, 1), self.triangles, count)
            parts = states, means.index_select(0, self.rows), products * self.triangle_scale
            inputs = [*(part.view(count, -1) for part in parts), self.fixed]
            if self.union:
                memberships = self._memberships(states)
                inputs += self.union.residuals(memberships, self._row_sums(memberships.view(-1)))
            change = forward(network, torch.cat(inputs, dim=1)).view(-1, CHANNELS)
            log_odds = self._balanced(log_odds + change[:, 0])
            states = torch.nn.functional.hardtanh(states + change)
            states[:, 0] = log_odds.sigmoid()
            yield log_odds, states

    def _memberships(self, states: Tensor) -> Tensor:
        at_ends = states.view(-1, 2, CHANNELS)
        return self.union.memberships(at_ends[..., 0], at_ends[..., SHARE_CHANNEL])

    def _balanced(self, log_odds: Tensor) -> Tensor:
        """The library finds each row's shift, and one Newton step from there has its gradient."""
        shifted = log_odds.detach().numpy()[self.place]
        probability = balanced_probability(self.edges.indptr, shifted, self.edges.k)[self.entries]
        slope = torch.from_numpy(probability * (1 - probability))
        move = log_odds - log_odds.detach()
        shift = self._row_sums(slope * move) / (self._row_sums(slope) + 1e-3)
        # A row that has no choice lists everything.
        certain = torch.where(self.degree[:, 0] <= self.edges.k, 30.0, 0.0)
        return torch.from_numpy(shifted[self.entries]) + move + (certain - shift)[self.rows]

    def _row_sums(self, values: Tensor) -> Tensor:
        sums = values.new_zeros(len(self.degree), *values.shape[1:])
        return sums.index_add(0, self.rows, values)


class _ProductSums(torch.autograd.Function):
    """out[e] = Σ x[a] · y[b] over triples (e, a, b), without a row in memory for each triple."""

    @staticmethod
    def forward(ctx, x: Tensor, y: Tensor, triples: np.ndarray, size: int) -> Tensor:
        ctx.given = x.detach().numpy(), y.detach().numpy(), triples
        return torch.from_numpy(_product_sums(*ctx.given[:2], *triples, size))

    @staticmethod
    def backward(ctx, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        (x, y, (e, a, b)), by_sum = ctx.given, gradient.contiguous().numpy()
        by_x = _product_sums(by_sum, y, a, e, b, len(x))
        by_y = _product_sums(by_sum, x, b, e, a, len(y))
        return torch.from_numpy(by_x), torch.from_numpy(by_y), None, None


@njit(cache=True)
def _product_sums(
    x: np.ndarray, y: np.ndarray, into: np.ndarray, of_x: np.ndarray, of_y: np.ndarray, size: int
) -> np.ndarray:
    sums = np.zeros((size, x.shape[1]), np.float32)
    for triple in range(len(into)):
        row, a, b = into[triple], of_x[triple], of_y[triple]
        for channel in range(x.shape[1]):
            sums[row, channel] += x[a, channel] * y[b, channel]
    return sums


@njit(cache=True)
def _triangles(edges: Edges, place: np.ndarray, total: int) -> tuple[np.ndarray, np.ndarray]:
    """The edge and the two other sides of every triangle, and each edge's `triangle_scale`."""
    slots = np.full(len(edges.indptr) - 1, -1, np.int32)
    sides = messages.empty_sides(edges, 0, len(edges.forward))
    triples, scale = np.empty((3, total), np.uint32), np.empty(len(edges.forward), np.float32)
    filled = 0
    for edge in range(len(edges.forward)):
        count = messages.list_triangles(edges, edge, edge == 0, slots, sides)
        scale[edge] = messages.triangle_scale(edges.k, count)
        for triangle in range(count):
            triples[0, filled] = edge
            triples[1, filled] = place[sides[triangle, 0]]
            triples[2, filled] = place[sides[triangle, 1]]
            filled += 1
    return triples, scale
