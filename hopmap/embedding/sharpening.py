"""Small moves that bring true neighbours into each vertex's k nearest, and put others out."""

import numpy as np

from hopmap.graph.structure import INWARD, OUTWARD, Graph
from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.progress import Progress
from hopmap.solvers.pairs import contested_pairs, separation, soft_hinge

_ROUNDS = 3
_STEPS_PER_ROUND = 10
_SOFTNESS = 0.16
_STRIDE = 0.13
"""The first steps' length, as a share of a vertex's radius."""


def sharpen(graph: Graph, layout: np.ndarray, progress: Progress) -> np.ndarray:
    """Maximise a smooth count of the neighbours kept: Σ s(1 − ‖y_i − y_j‖ / r_i) over the arcs.

    s is a soft step, and r_i is held where the same sum over all j is i's out-degree. Unlike a
    hinge, the step gives up on neighbours that are out of reach. Adam (Kingma and Ba, 2015)
    takes the steps, in units of each vertex's radius. Time: O(edges) a step.
    """
    layout = layout.copy()
    drift, power, share = np.zeros_like(layout), np.zeros(graph.n), np.empty(graph.n)
    steps = _ROUNDS * _STEPS_PER_ROUND
    for step in range(steps):
        if step % _STEPS_PER_ROUND == 0:
            pairs, radius = contested_pairs(graph, layout)
            radius = np.maximum(radius, 1e-6 * radius.mean())
            entries = pairs.indptr, pairs.indices, pairs.data
        work = 5 * pairs.nnz
        in_parallel(_fit_radii, graph.n, *entries, layout, radius, share, work=work)
        in_parallel(_climb, graph.n, *entries, layout, radius, share, drift, power, work=work)
        stride = _STRIDE * (1 - step / steps) * np.sqrt(1 - 0.9 ** (step + 1))
        layout += drift * (stride * radius / np.sqrt(power + 1e-30))[:, None]
        progress((step + 1) / steps)
    return layout


@kernel
def _fit_radii(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    links: np.ndarray,
    layout: np.ndarray,
    radius: np.ndarray,
    share: np.ndarray,
) -> None:
    """Take a Newton step on each radius, and find the `share` of true neighbours at its edge."""
    for i in range(start, stop):
        missing = at_edge = listed_at_edge = 0.0
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            distance = separation(layout, i, np.uint32(indices[entry]))
            _, inside, closeness = soft_hinge(1 - distance / radius[i], _SOFTNESS)
            listed = links[entry] & OUTWARD
            missing += listed - inside
            at_edge += closeness
            listed_at_edge += listed * closeness
        radius[i] *= 1 + min(max(missing / (at_edge + 1), -0.1), 0.1)
        share[i] = listed_at_edge / (at_edge + 1e-30)


@kernel
def _climb(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    links: np.ndarray,
    layout: np.ndarray,
    radius: np.ndarray,
    share: np.ndarray,
    drift: np.ndarray,
    power: np.ndarray,
) -> None:
    """Update Adam's running means of the gradient (`drift`) and of its square (`power`)."""
    gradient = np.empty(layout.shape[1])
    for i in range(start, stop):
        for axis in range(layout.shape[1]):
            gradient[axis] = 0
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            j = np.uint32(indices[entry])
            distance = separation(layout, i, j)
            # Whoever enters a ball pushes out another, who is a true neighbour `share` of the time.
            gain_i = (links[entry] & OUTWARD) - share[i]
            gain_j = (links[entry] & INWARD) // INWARD - share[j]
            pull = gain_i * soft_hinge(1 - distance / radius[i], _SOFTNESS)[2] / radius[i]
            pull += gain_j * soft_hinge(1 - distance / radius[j], _SOFTNESS)[2] / radius[j]
            pull /= distance
            for axis in range(layout.shape[1]):
                gradient[axis] += pull * (layout[j, axis] - layout[i, axis])
        power[i] *= 0.9
        for axis in range(layout.shape[1]):
            drift[i, axis] = 0.8 * drift[i, axis] + 0.2 * gradient[axis]
            power[i] += 0.1 * gradient[axis] ** 2
