"""t-SNE (van der Maaten and Hinton, 2008) of the graph, for data that fits no small space."""

import numpy as np

from hopmap.embedding.repulsion import Repulsion, spatial_order
from hopmap.embedding.sharpening import sharpen
from hopmap.graph.structure import MUTUAL, Graph, renumbered
from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.solvers.arrangement import side_by_side

_STEPS = 200
_MOMENTUM = 0.8
_ANCHOR = 0.5


def tsne(graph: Graph, start: np.ndarray, *, progress: Progress = unreported) -> np.ndarray:
    """Spread `start` out by t-SNE, then sharpen each neighbourhood."""
    layout = side_by_side(graph, start)
    for phase, span in ((_descend, (0, 0.75)), (sharpen, (0.75, 1))):
        # Breadth-first order has no locality in high dimension, but the map's own order has.
        order = spatial_order(layout)
        order = order[np.argsort(graph.component[order], kind="stable")]
        arcs = renumbered(graph.arcs, order).sorted_indices()
        reordered = Graph(arcs=arcs, starts=graph.starts, k=graph.k)
        placed = phase(reordered, layout[order], portion(progress, *span))
        layout = placed[np.argsort(order)]
    return layout


def _descend(graph: Graph, start: np.ndarray, progress: Progress) -> np.ndarray:
    """Minimise KL(P ‖ Q) − λ cos(layout, start), with P ∝ A + Aᵀ and Q ∝ 1 / (1 + distance²).

    The second term keeps the overall arrangement of `start` and leaves the scale free, so there
    is no early exaggeration. Time: O(edges + n log n) a step.
    """
    union, n = graph.union, graph.n
    affinity = np.where(union.data == MUTUAL, np.float32(2), np.float32(1))
    affinity *= n / affinity.sum(dtype=np.float64)
    anchor = start - start.mean(axis=0)
    anchor = (anchor / _spread(anchor)).astype(np.float32)
    # A little short of the size that such maps settle at, which grows with n.
    layout = anchor * np.float32(n**0.42 / 4)
    velocity, gain = np.zeros_like(layout), np.ones_like(layout)
    repulsion = Repulsion(*layout.shape)
    for step in range(_STEPS):
        gradient, edges = np.zeros_like(layout), (union.indptr, union.indices, affinity)
        in_parallel(_attraction, n, *edges, layout, gradient, work=2 * union.nnz)
        gradient -= n * repulsion(layout)
        spread = _spread(layout)
        cosine = float(np.vdot(layout, anchor)) / (n * spread)
        gradient += _ANCHOR / spread * (cosine / spread * layout - anchor)
        _advance(layout.ravel(), velocity.ravel(), gain.ravel(), gradient.ravel())
        progress((step + 1) / _STEPS)
    return layout.astype(np.float64)


def _spread(layout: np.ndarray) -> float:
    return float(np.linalg.norm(layout)) / len(layout) ** 0.5


@kernel
def _attraction(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    affinity: np.ndarray,
    layout: np.ndarray,
    forces: np.ndarray,
) -> None:
    for i in range(start, stop):
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            j, spring = np.uint32(indices[entry]), np.float32(1)
            for axis in range(layout.shape[1]):
                spring += (layout[i, axis] - layout[j, axis]) ** 2
            spring = affinity[entry] / spring
            for axis in range(layout.shape[1]):
                forces[i, axis] += spring * (layout[i, axis] - layout[j, axis])


@kernel
def _advance(x: np.ndarray, velocity: np.ndarray, gain: np.ndarray, gradient: np.ndarray) -> None:
    """Descent with momentum, and a gain that grows while a coordinate keeps its direction."""
    for i in range(len(x)):
        steady = gradient[i] * velocity[i] < 0
        gain[i] = gain[i] + 0.2 if steady else max(0.8 * gain[i], 0.01)
        velocity[i] = _MOMENTUM * velocity[i] - gain[i] * gradient[i]
        x[i] += velocity[i]
