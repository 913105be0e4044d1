"""Small moves that bring true neighbours into each vertex's k nearest, and put others out."""

import numpy as np

from hopmap.embedding.barnes_hut import (
    Cells,
    Tree,
    add_depth_forces,
    gather,
    source_table,
    spatial_order,
    sq_depths,
    widened,
)
from hopmap.graph.structure import INWARD, OUTWARD, Graph, renumbered
from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.progress import Progress

_SOFTNESS = (0.5, 0.15)
"""At the first step and the last."""
_STRIDE = 0.22
"""The first steps' length, as a share of a vertex's radius."""
_RESTING_STEPS = 3
"""Steps that only find the radii."""
_SQ_OPENING = 0.25
# On a map of unit spread, float32 tells no smaller distances apart.
_LEAST_RADIUS = 1e-6


def sharpen(
    graph: Graph, layout: np.ndarray, progress: Progress, *, mobility: np.ndarray | None = None
) -> np.ndarray:
    """Maximise a smooth count of the neighbours kept: Σ s(1 − ‖y_i − y_j‖² / r_i²) over the arcs.

    s is a soft step, and r_i is held where the same sum over all j is i's out-degree. Unlike a
    hinge, the step gives up on neighbours that are out of reach. Adam (Kingma and Ba, 2015)
    takes the steps, in units of each vertex's radius and times its `mobility`, if given.
    Time: O(edges + n log n) a step.
    """
    n, order, unit = graph.n, spatial_order(layout), np.linalg.norm(layout.std(axis=0)) or 1.0
    union, listed = renumbered(graph.union, order), graph.out_degree[order].clip(1)
    start = widened((layout[order] - layout.mean(axis=0)) / unit)
    columns, tree = start.shape[1], Tree(np.ones(n, np.float32), max(24, graph.k))
    # Each row holds a vertex's place, then 1 / r², then the share of neighbours at its ball's edge.
    state = np.pad(start, ((0, 0), (0, 2)))
    state[:, columns] = _rough_radii(tree.cells(state, columns), listed) ** -2
    gradient, drift = np.zeros((2, n, columns), np.float32)
    tally, power = np.empty((n, 3), np.float32), np.zeros(n, np.float32)
    edges, steps = (union.indptr, union.indices, union.data), int(np.clip(1.4e6 / n, 20, 40))
    mobility = np.ones(n, np.float32) if mobility is None else mobility[order].astype(np.float32)
    for step in range(-_RESTING_STEPS, steps):
        done = max(step, 0) / steps
        softness = np.interp(done, (0, 1), _SOFTNESS)
        cells = tree.cells(state, columns)
        in_parallel(_draw_in, n, *edges, state, softness, gradient, tally, work=4 * union.nnz)
        in_parallel(_push_out, cells.leaves, cells, softness, gradient, tally, work=200 * n)
        stride = _STRIDE * (1 - done) * np.sqrt(1 - 0.9 ** max(step + 1, 0))
        # A vertex in a gap has a vast ball, and strides of that size would scatter a halo.
        usual = float(np.median(state[:: n // 1000 + 1, columns]))
        adam = stride, mobility, usual, drift, power
        in_parallel(_advance, n, gradient, tally, listed, *adam, state, work=20 * n)
        progress(done)
    moved = layout.copy()
    moved[order] += unit * (state[:, :columns] - start)[:, : layout.shape[1]].astype(np.float64)
    return moved


def _rough_radii(cells: Cells, listed: np.ndarray) -> np.ndarray:
    """The radius of a ball that would hold `listed` others, at the density of its leaf."""
    leaves, radii = slice(cells.leaves, None), np.empty(len(listed))
    sizes = cells.means[leaves, -1].astype(int)
    radii[cells.order] = np.repeat(2**0.5 * cells.radii[leaves], sizes)
    return (radii * (listed / sizes.mean()) ** (1 / cells.columns)).clip(_LEAST_RADIUS)


@kernel(inline="always")
def _soft_step(sq_ratio: np.float32, softness: np.float32) -> tuple[np.float32, np.float32]:
    """How far inside a ball a point at √sq_ratio radii is, from 0 to 1; and the slope of that."""
    depth, half = np.float32(1) - sq_ratio, np.float32(0.5)
    inverse = np.float32(1) / np.sqrt(depth * depth + softness * softness)
    return half + half * depth * inverse, half * inverse * (softness * inverse) ** 2


@kernel(fastmath={"reassoc", "contract"})
def _draw_in(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    links: np.ndarray,
    state: np.ndarray,
    softness: float,
    gradient: np.ndarray,
    tally: np.ndarray,
) -> None:
    """Set the pull of each vertex's links, and tally the neighbours at the edge of its ball."""
    columns, soft = gradient.shape[1], np.float32(softness)
    for i in range(start, stop):
        x, y, own = state[i, 0], state[i, 1], state[i, columns]
        along_x = along_y = at_edge = np.float32(0)
        gradient[i, 2:] = 0
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            j = np.uint32(indices[entry])
            sq_dist, theirs = (state[j, 0] - x) ** 2 + (state[j, 1] - y) ** 2, state[j, columns]
            for axis in range(2, columns):
                sq_dist += (state[j, axis] - state[i, axis]) ** 2
            outward = np.float32(links[entry] & OUTWARD) * _soft_step(sq_dist * own, soft)[1]
            inward = np.float32(links[entry] >= INWARD) * _soft_step(sq_dist * theirs, soft)[1]
            pull = outward * own + inward * theirs
            at_edge += outward
            along_x += pull * (state[j, 0] - x)
            along_y += pull * (state[j, 1] - y)
            for axis in range(2, columns):
                gradient[i, axis] += pull * (state[j, axis] - state[i, axis])
        gradient[i, 0], gradient[i, 1], tally[i, 2] = along_x, along_y, at_edge


@kernel(fastmath={"reassoc", "contract"})
def _push_out(
    start: int, stop: int, cells: Cells, softness: float, gradient: np.ndarray, tally: np.ndarray
) -> None:
    """Add the push of all others, and tally those inside each ball and those at its edge.

    Whoever enters a ball puts out another, who is a true neighbour `share` of the time.
    """
    points, columns, sources = cells.points, cells.columns, source_table(cells, 1)
    xs, ys, scales, shares = sources[0], sources[1], sources[columns], sources[columns + 1]
    masses, work, soft = sources[columns + 2], sources[columns + 3], np.float32(softness)
    for leaf in range(cells.leaves + start, cells.leaves + stop):
        count = gather(cells, leaf, _SQ_OPENING, 0.0, sources)
        for i in range(cells.spans[leaf, 0], cells.spans[leaf, 1]):
            x, y, vertex = points[0, i], points[1, i], cells.order[i]
            scale, share = points[columns, i], points[columns + 1, i]
            sq_depths(points, i, columns, sources, count, work)
            held = at_edge = along_x = along_y = np.float32(0)
            for j in range(count):
                sq_dist = (x - xs[j]) ** 2 + (y - ys[j]) ** 2 + work[j]
                inside, slope = _soft_step(sq_dist * scale, soft)
                held += masses[j] * inside
                at_edge += masses[j] * slope
                theirs = shares[j] * scales[j] * _soft_step(sq_dist * scales[j], soft)[1]
                work[j] = push = masses[j] * (share * scale * slope + theirs)
                along_x += push * (x - xs[j])
                along_y += push * (y - ys[j])
            gradient[vertex, 0] += along_x
            gradient[vertex, 1] += along_y
            add_depth_forces(points, i, columns, sources, count, work, gradient[vertex])
            itself = _soft_step(np.float32(0), soft)
            tally[vertex, 0], tally[vertex, 1] = held - itself[0], at_edge - itself[1]


@kernel
def _advance(
    start: int,
    stop: int,
    gradient: np.ndarray,
    tally: np.ndarray,
    listed: np.ndarray,
    stride: float,
    mobility: np.ndarray,
    usual: float,
    drift: np.ndarray,
    power: np.ndarray,
    state: np.ndarray,
) -> None:
    """Take a Newton step on each radius, and one of Adam's on each place."""
    columns = gradient.shape[1]
    for i in range(start, stop):
        held, at_edge, listed_at_edge = tally[i, 0], tally[i, 1], tally[i, 2]
        growth = min(max(1 + (listed[i] - held) / (at_edge + 1), 0.5), 1.5)
        state[i, columns] = min(state[i, columns] / growth, _LEAST_RADIUS**-2)
        state[i, columns + 1] = min(listed_at_edge / (abs(at_edge) + 1e-6), 1)
        if not stride:
            continue
        power[i] *= 0.9
        for axis in range(columns):
            drift[i, axis] = 0.8 * drift[i, axis] + 0.2 * gradient[i, axis]
            power[i] += 0.1 * gradient[i, axis] ** 2
        length = stride * mobility[i] / np.sqrt(max(state[i, columns], usual) * power[i] + 1e-30)
        for axis in range(columns):
            state[i, axis] += length * drift[i, axis]
