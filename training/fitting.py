"""Fit an `MLP` with PyTorch, which is imported late because scoring must work without it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from hopmap.models.mlp import MLP

if TYPE_CHECKING:
    from torch import Tensor

_WARMUP_STEPS = 50


def fit_mlp(
    inputs: np.ndarray,
    targets: Sequence[np.ndarray],
    loss: Callable[..., Tensor],
    batches: Sequence[Any],
    *,
    widths: Sequence[int],
    rate: float = 3e-3,
    decay: float = 0.01,
    seed: int = 0,
) -> MLP:
    """Take one step for each batch, which is an index into the rows of `inputs` and `targets`.

    `loss(outputs, *targets)` gets tensors of those rows. `widths` are those of the hidden layers
    and then of the output. Inputs need no scaling.
    """
    import torch

    mean, spread = inputs.mean(axis=0, dtype=float), inputs.std(axis=0, dtype=float) + 1e-6
    standard = ((inputs - mean) / spread).astype(np.float32)
    layers = random_layers(np.random.default_rng(seed), [inputs.shape[1], *widths])

    def batch_loss(step: int) -> Tensor:
        given, *wanted = (
            torch.from_numpy(values[batches[step]]).float() for values in (standard, *targets)
        )
        return loss(forward(layers, given), *wanted)

    minimise(batch_loss, layers, steps=len(batches), rate=rate, decay=decay)
    first, *others = to_mlp(layers).layers
    first[:-1] /= spread[:, None]
    first[-1] -= mean @ first[:-1]
    return MLP([first, *others], np.array([inputs.min(axis=0), inputs.max(axis=0)], np.float32))


def minimise(
    loss: Callable[[int], Tensor],
    layers: list[Tensor],
    *,
    steps: int,
    rate: float,
    decay: float,
    max_norm: float | None = None,
) -> None:
    """Descend on `loss(step)`, at a rate that rises briefly and then falls to zero.

    The optimiser is SOAP (Vyas and others, 2024), which is Adam in the eigenvectors of each
    layer's gradient covariance. On networks this small it needs several times fewer steps.
    """
    import torch
    from pytorch_optimizer import SOAP

    # The matrices are too small to share out, and one thread sums them in one order.
    torch.set_num_threads(1)
    optimizer = SOAP(layers, betas=(0.92, 0.99), weight_decay=decay, precondition_frequency=20)
    losses = []
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / _WARMUP_STEPS, 1 - step / steps)
        optimizer.zero_grad()
        value = loss(step)
        if not value.isfinite():
            raise FloatingPointError(f"the loss of step {step} is {value.item()}")
        value.backward()
        if max_norm:
            torch.nn.utils.clip_grad_norm_(layers, max_norm)
        optimizer.step()
        losses.append(value.item())
        if len(losses) * 10 >= steps:
            print(f"step {step + 1} of {steps}: loss {np.mean(losses):.4f}", flush=True)
            losses.clear()


def random_layers(rng: np.random.Generator, widths: Sequence[int]) -> list[Tensor]:
    """A start whose outputs are small, laid out as `MLP.layers`."""
    import torch

    layers = [
        np.r_[rng.normal(0, np.sqrt(2 / before), (before, after)), np.zeros((1, after))]
        for before, after in pairwise(widths)
    ]
    layers[-1] *= 0.2
    return [torch.tensor(layer, dtype=torch.float32, requires_grad=True) for layer in layers]


def forward(layers: list[Tensor], values: Tensor) -> Tensor:
    """What `MLP` computes."""
    for depth, layer in enumerate(layers):
        values = layer[-1].addmm(values.relu_() if depth else values, layer[:-1])
    return values


def to_mlp(layers: list[Tensor]) -> MLP:
    return MLP([layer.detach().numpy().copy() for layer in layers])
