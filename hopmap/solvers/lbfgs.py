"""L-BFGS (Nocedal, 1980) with a preconditioner, which SciPy's version does not take."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import saxpy

from hopmap.runtime.progress import Progress

_MEMORY = 5
_WINDOW = 10
_MAX_BACKTRACKS = 12


class _Step(NamedTuple):
    move: np.ndarray
    change: np.ndarray
    """What the move did to the gradient."""
    preconditioned_change: np.ndarray
    curvature: float


def minimize(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: np.ndarray,
    precondition: Callable[[np.ndarray], np.ndarray],
    *,
    steps: int,
    settled: float,
    progress: Progress,
) -> np.ndarray:
    """Take up to `steps` steps downhill from `start`, or until they gain less than `settled` each.

    `objective` gives a value and its gradient. `precondition` is linear and approximates the
    inverse Hessian; it is applied once a step. All vectors but the position are kept in float32,
    which halves the largest store of a fit and only blurs the next direction.
    """

    def evaluate(x: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = objective(x)
        return value, gradient.astype(np.float32)

    x = start
    value, gradient = evaluate(x)
    preconditioned = precondition(gradient)
    history: deque[_Step] = deque(maxlen=_MEMORY)
    recent = deque([value], maxlen=_WINDOW + 1)
    for step in range(steps):
        move = _next_move(gradient, preconditioned, history)
        for _ in range(_MAX_BACKTRACKS):
            new_value, new_gradient = evaluate(moved := x + move)
            if new_value < value + 1e-4 * float(gradient @ move):
                break
            move *= 0.3
        else:
            break
        x, value, change, gradient = moved, new_value, new_gradient - gradient, new_gradient
        turn = -preconditioned
        turn += (preconditioned := precondition(gradient))
        if (curvature := float(change @ move)) > 0:
            history.append(_Step(move, change, turn, curvature))
        progress((step + 1) / steps)
        recent.append(value)
        if len(recent) > _WINDOW and recent[0] - value < _WINDOW * settled:
            break
    return x


def _next_move(
    gradient: np.ndarray, preconditioned: np.ndarray, history: Sequence[_Step]
) -> np.ndarray:
    """The two-loop recursion. saxpy(x, y, a) adds a·x to y in place."""
    remainder, move = -gradient, np.negative(preconditioned, dtype=np.float32)
    weights = []
    for past in reversed(history):
        weights.append(past.move @ remainder / past.curvature)
        saxpy(past.change, remainder, a=-weights[-1])
        saxpy(past.preconditioned_change, move, a=-weights[-1])
    if history:
        move *= history[-1].curvature / (history[-1].change @ history[-1].preconditioned_change)
    for past, weight in zip(history, reversed(weights), strict=True):
        saxpy(past.move, move, a=weight - past.change @ move / past.curvature)
    return move
