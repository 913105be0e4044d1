"""Fit a `MLP` by gradient descent."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from hopmap.models.mlp import MLP


def fit_network(
    inputs: np.ndarray,
    loss_gradient: Callable[[np.ndarray, Any], np.ndarray],
    batches: Sequence[Any],
    *,
    widths: Sequence[int],
    rate: float = 3e-3,
    decay: float = 0.01,
    seed: int = 0,
) -> MLP:
    """Take one step for each batch, which is an index into the rows of `inputs`.

    `loss_gradient(outputs, batch)` is the loss's derivative by each output of those rows.
    `widths` are those of the hidden layers and then of the output. Inputs need no scaling.
    """
    mean, spread = inputs.mean(axis=0, dtype=float), inputs.std(axis=0, dtype=float) + 1e-6
    network = random_network(np.random.default_rng(seed), [inputs.shape[1], *widths])
    optimizer = Optimizer(network.layers, steps=len(batches), rate=rate, decay=decay)
    standard = ((inputs - mean) / spread).astype(np.float32)
    for batch in batches:
        activations = network.activations(standard[batch])
        gradient = loss_gradient(activations[-1], batch)
        optimizer.step(backpropagate(network, activations, gradient)[0])
    first = network.layers[0]
    first[:-1] /= spread[:, None]
    first[-1] -= mean @ first[:-1]
    return MLP(network.layers, np.array([inputs.min(axis=0), inputs.max(axis=0)], np.float32))


def random_network(rng: np.random.Generator, widths: Sequence[int]) -> MLP:
    """A start whose outputs are small."""
    layers = [
        np.r_[rng.normal(0, np.sqrt(2 / before), (before, after)), np.zeros((1, after))]
        for before, after in pairwise(widths)
    ]
    layers[-1] *= 0.2
    return MLP([layer.astype(np.float32) for layer in layers])


def backpropagate(
    network: MLP, activations: list[np.ndarray], gradient: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """From the gradient at the outputs, that of each layer and that at the inputs."""
    gradient = gradient.astype(np.float32, copy=False)
    ones = np.ones(len(gradient), np.float32)
    by_layer = []
    for depth, layer in reversed(list(enumerate(network.layers))):
        by_layer.append(np.vstack([activations[depth].T @ gradient, ones @ gradient]))
        gradient = gradient @ layer[:-1].T
        if depth:
            gradient *= activations[depth] > 0
    return by_layer[::-1], gradient


class Optimizer:
    """Adam in the eigenvectors of each layer's gradient covariance, which updates `layers`.

    On networks this small it needs several times fewer steps than plain Adam. The rate rises
    briefly and then falls to zero at the last step. Source: SOAP, by Vyas and others (2024).
    """

    def __init__(self, layers: list[np.ndarray], *, steps: int, rate: float, decay: float) -> None:
        self._layers = [_Moments(layer) for layer in layers]
        self._steps, self._rate, self._decay = steps, rate, decay
        self._taken = 0

    def step(self, gradients: list[np.ndarray]) -> None:
        self._taken += 1
        rate = self._rate * min(self._taken / 50, 1 - self._taken / self._steps)
        for moments, gradient in zip(self._layers, gradients, strict=True):
            direction = moments.direction(gradient, self._taken)
            moments.layer -= rate * (direction + self._decay * moments.layer)


class _Moments:
    """Running averages of one layer's gradient."""

    def __init__(self, layer: np.ndarray) -> None:
        self.layer = layer
        self.mean, self.square = np.zeros_like(layer), np.zeros_like(layer)
        self.covariances = [np.zeros((size, size), np.float32) for size in layer.shape]
        self.bases = [np.eye(size, dtype=np.float32) for size in layer.shape]

    def direction(self, gradient: np.ndarray, step: int) -> np.ndarray:
        for covariance, rows in zip(self.covariances, (gradient, gradient.T), strict=True):
            covariance += 0.01 * (rows @ rows.T - covariance)
        if step < 20 or step % 20 == 0:
            bases = [np.linalg.eigh(covariance)[1] for covariance in self.covariances]
            left, right = ((new.T @ old) ** 2 for new, old in zip(bases, self.bases, strict=True))
            self.square, self.bases = left @ self.square @ right.T, bases
        left, right = self.bases
        self.mean += 0.08 * (gradient - self.mean)
        self.square += 0.01 * ((left.T @ gradient @ right) ** 2 - self.square)
        scale = np.sqrt(self.square / (1 - 0.99**step)) + 1e-12
        return left @ np.clip(left.T @ self.mean @ right / scale, -1, 1) @ right.T
