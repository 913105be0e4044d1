"""t-SNE (van der Maaten and Hinton, 2008) of the graph, for data that fits no small space.

Exaggerated attraction opens the gaps between groups, as in UMAP (Böhm, Berens and Kobak, 2022).
Most steps are taken on coarser graphs, whose vertices each stand for several.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from hopmap.embedding.barnes_hut import spatial_order, widened
from hopmap.embedding.repulsion import Repulsion
from hopmap.embedding.sharpening import sharpen
from hopmap.graph.structure import OUTWARD, Graph, renumbered, with_data
from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.solvers.arrangement import side_by_side
from hopmap.solvers.multigrid import contracted, find_aggregates

# Less lets a trajectory tear, and more loses neighbours.
_EXAGGERATION = 6.0
# The late steps draw each group together on an enlarged map. Their springs reach further before
# they soften, or a thin trajectory would break into beads.
_ZOOM, _LATE_REACH = 2.2, 1.5
# More keeps distances better, but splits a group whose halves start far apart.
_ANCHOR = 0.23
_MOMENTUM = 0.8
_COARSEST, _FEWEST = 3000, 10
_COARSEST_STEPS, _LEVEL_STEPS, _LATE_STEPS = 150, 20, 20
_MOST_TENSION = 0.25
"""The pull for each unit of spread, as a share of that which no repulsion could withstand."""


@dataclass(frozen=True)
class _Level:
    affinity: csr_array
    """Symmetric. On the finest level a row sums to 1 on average."""
    mass: np.ndarray
    """How many vertices each row stands for."""

    def coarser(self) -> tuple[Self, np.ndarray]:
        """The level of this one's aggregates, and the aggregate of each row."""
        group = find_aggregates(self.affinity.indptr, self.affinity.indices, self.affinity.data)
        alone = group < 0
        group[alone] = group.max() + 1 + np.arange(alone.sum())
        mass = np.bincount(group, self.mass).astype(np.float32)
        return type(self)(contracted(self.affinity, group), mass), group


def tsne(
    graph: Graph, start: np.ndarray, *, arranged: bool = False, progress: Progress = unreported
) -> np.ndarray:
    """Draw the groups of `start` apart, then sharpen each neighbourhood.

    Its components are first laid side by side, unless they are `arranged` already.
    """
    # A vertex with no links would only be blown away.
    linked = graph.largest(int(np.sum(graph.sizes > 1)))
    level = _Level(_affinities(linked), np.ones(linked.n, np.float32))
    linked.forget("mirror")
    anchor = start[: linked.n] if arranged else side_by_side(linked, start[: linked.n])
    anchor = widened(_normalized(anchor, level.mass) * linked.n**0.42 / 10)
    layout = _ZOOM * _gathered(level, anchor, portion(progress, 0, 0.4))
    layout = _descend(level, layout, anchor, _LATE_REACH, _LATE_STEPS, portion(progress, 0.4, 0.65))
    del level
    layout = layout[:, : start.shape[1]].astype(np.float64)
    layout = sharpen(linked, layout, portion(progress, 0.65, 1))
    return np.pad(layout, ((0, graph.n - linked.n), (0, 0)))


def _affinities(graph: Graph) -> csr_array:
    """P + Pᵀ, where row i of P shares ½ among those that i lists.

    Those that share many neighbours with i, or come early in its list, get more. A link between
    two groups seldom does either.
    """
    union = graph.union
    listed = union.data & OUTWARD > 0
    weights = ((graph.shared + 1) * listed).astype(np.float32)
    if graph.ranks is not None:
        weights[listed] *= (graph.ranks + np.float32(2)) ** -0.25
    totals = with_data(union, weights).sum(axis=1)
    weights /= 2 * np.repeat(totals.clip(1e-9), np.diff(union.indptr))
    return with_data(union, weights + weights[graph.mirror])


def _gathered(level: _Level, anchor: np.ndarray, progress: Progress) -> np.ndarray:
    """The layout of `level`, refined from that of a coarser one if it is large."""
    n, start, steps = len(anchor), anchor, _COARSEST_STEPS
    if n > _COARSEST:
        coarse, group = level.coarser()
        # A hub's leaves all join it, and a level of a few hubs has no shape to hand down.
        if _FEWEST <= len(coarse.mass) < 0.8 * n:
            sums = [np.bincount(group, level.mass * axis) for axis in anchor.T]
            centers = (np.transpose(sums) / coarse.mass[:, None]).astype(np.float32, order="C")
            start = _gathered(coarse, centers, portion(progress, 0, 0.5))[group]
            # Members with the same links would never leave the spot that they share.
            start += 1e-3 * (anchor - centers[group])
            steps, progress = _LEVEL_STEPS, portion(progress, 0.5, 1)
        del coarse
    return _descend(level, start, anchor, 1.0, steps, progress)


def _descend(
    level: _Level,
    start: np.ndarray,
    anchor: np.ndarray,
    reach: float,
    steps: int,
    progress: Progress,
) -> np.ndarray:
    """Minimise Σ p a² log(1 + distance² / a²) + log Z / exaggeration − λ cos(layout, anchor).

    a is `reach`, and Z the sum of 1 / (1 + distance²) over all pairs. The last term keeps the
    overall arrangement and leaves the scale free. Time: O(edges + n log n) a step.
    """
    # Breadth-first order has no locality in high dimension, but the map's own order has.
    n, order = len(start), spatial_order(start)
    affinity, mass, layout = renumbered(level.affinity, order), level.mass[order], start[order]
    anchor, total = _normalized(anchor[order], mass), float(mass.sum(dtype=np.float64))
    edges = affinity.indptr, affinity.indices, affinity.data, np.float32(reach**2)
    stiffness = np.empty_like(mass)
    pull, velocity, gain = np.empty_like(layout), np.zeros_like(layout), np.ones_like(layout)
    repulsion = Repulsion(mass, int(start.any(axis=0).sum()))
    for step in range(steps):
        in_parallel(_attraction, n, *edges, layout, pull, stiffness, work=2 * affinity.nnz)
        sq_spread, agreement, tension = _moments(layout, anchor, pull, mass) / total
        # Where groups are too well linked for this exaggeration, as in a featureless cloud of
        # high dimension, the whole map would shrink to a dot.
        pressure = total * max(1 / _EXAGGERATION, tension / sq_spread / _MOST_TENSION)
        hold = _ANCHOR / sq_spread**0.5
        forces = pull, repulsion(layout), pressure, anchor, hold, hold * agreement / sq_spread
        in_parallel(_advance, n, *forces, mass, stiffness, gain, velocity, layout, work=5 * n)
        progress((step + 1) / steps)
    placed = np.empty_like(layout)
    placed[order] = layout
    return placed


def _normalized(layout: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """`layout` with a mean of 0 and a mean square distance from that of 1."""
    layout = layout - np.average(layout, axis=0, weights=mass)
    return layout / np.average(np.square(layout).sum(axis=1), weights=mass) ** 0.5


@kernel
def _moments(
    layout: np.ndarray, anchor: np.ndarray, pull: np.ndarray, mass: np.ndarray
) -> np.ndarray:
    """The products of `layout` with itself, with `anchor` and with `pull`."""
    itself = with_anchor = with_pull = 0.0
    for i in range(len(layout)):
        for axis in range(layout.shape[1]):
            itself += mass[i] * layout[i, axis] ** 2
            with_anchor += mass[i] * layout[i, axis] * anchor[i, axis]
            with_pull += layout[i, axis] * pull[i, axis]
    return np.array([itself, with_anchor, with_pull])


@kernel(fastmath={"reassoc", "contract"})
def _attraction(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    affinity: np.ndarray,
    sq_reach: np.float32,
    layout: np.ndarray,
    forces: np.ndarray,
    stiffness: np.ndarray,
) -> None:
    columns = layout.shape[1]
    for i in range(start, stop):
        x, y = layout[i, 0], layout[i, 1]
        along_x = along_y = springs = np.float32(0)
        forces[i, 2:] = 0
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            j = np.uint32(indices[entry])
            spring = sq_reach + (x - layout[j, 0]) ** 2 + (y - layout[j, 1]) ** 2
            for axis in range(2, columns):
                spring += (layout[i, axis] - layout[j, axis]) ** 2
            spring = affinity[entry] * sq_reach / spring
            springs += spring
            along_x += spring * (x - layout[j, 0])
            along_y += spring * (y - layout[j, 1])
            for axis in range(2, columns):
                forces[i, axis] += spring * (layout[i, axis] - layout[j, axis])
        forces[i, 0], forces[i, 1], stiffness[i] = along_x, along_y, springs


@kernel
def _advance(
    start: int,
    stop: int,
    pull: np.ndarray,
    push: np.ndarray,
    pressure: float,
    anchor: np.ndarray,
    hold: float,
    shrink: float,
    mass: np.ndarray,
    stiffness: np.ndarray,
    gain: np.ndarray,
    velocity: np.ndarray,
    layout: np.ndarray,
) -> None:
    """Descent with momentum, and a gain that grows while a coordinate keeps its direction.

    Dividing by the stiffness of its springs steadies a hub, and speeds a vertex across a gap.
    """
    for i in range(start, stop):
        for axis in range(layout.shape[1]):
            field = shrink * layout[i, axis] - hold * anchor[i, axis] - pressure * push[i, axis]
            gradient = (pull[i, axis] + mass[i] * field) / (stiffness[i] + 0.1 * mass[i])
            steady = gradient * velocity[i, axis] < 0
            gain[i, axis] = gain[i, axis] + 0.2 if steady else max(0.8 * gain[i, axis], 0.01)
            velocity[i, axis] = _MOMENTUM * velocity[i, axis] - gain[i, axis] * gradient
            layout[i, axis] += velocity[i, axis]
