"""Find a place for a vertex on a finished map, from the vertices that it lists."""

import numpy as np
from scipy.spatial import KDTree

from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.threads import thread_count

# All chosen by the neighbours that placed rows of real data keep. None is critical.
_STEPS = 16
_STRIDE = 0.2
"""The first step's length, as a share of the ball's radius."""
_SHARPNESS = np.float32(12)
"""A ball's radius over the width of its soft edge."""
_INNER_WEIGHT = np.float32(0.3)
_CANDIDATES_PER_NEIGHBOR = 3
_QUERIES_WORTH_THREADS = 200
_ZERO, _TINY, _ONE = np.float32(0), np.float32(1e-12), np.float32(1)
"""A plain number would widen a kernel's sums to float64."""


def insert(tree: KDTree, lists: np.ndarray) -> np.ndarray:
    """A place on the map `tree.data` for each row of `lists`, which run from near to far.

    A map tears neighbourhoods, so the mean of a list often lies in a void. Each row starts where
    its list is thickest instead, and then climbs a smooth count of the listed vertices that are
    among its nearest. Rows do not see each other. Time: O(k² + k log n) a row.
    """
    layout, (count, length) = np.require(tree.data, requirements="W"), lists.shape
    workers = thread_count() if count > _QUERIES_WORTH_THREADS else 1
    listed, slots = np.unique(lists, return_inverse=True)
    reach = tree.query(layout[listed], [min(length + 1, tree.n)], workers=workers)[0][slots, 0]
    places = np.zeros((count, layout.shape[1]))
    in_parallel(_find_mode, count, layout, lists, reach, places, work=count * length**2)
    if tree.n > length > 1:
        width = min(_CANDIDATES_PER_NEIGHBOR * (length + 1), tree.n)
        distances, near = tree.query(places, width, workers=workers)
        # In units of the farthest candidate, float32 serves a map of any size.
        units = distances[:, -1] + 1e-200
        in_parallel(_climb, count, layout, lists, near, units, places, work=_STEPS * near.size)
    return places


@kernel(inline="always")
def _weight(layout: np.ndarray, i: int, j: int, reach: float) -> float:
    sq_dist = 0.0
    for axis in range(layout.shape[1]):
        sq_dist += (layout[i, axis] - layout[j, axis]) ** 2
    return 1 / (1 + (sq_dist / (reach * reach + 1e-200)) ** 2)


@kernel
def _find_mode(
    start: int,
    stop: int,
    layout: np.ndarray,
    lists: np.ndarray,
    reach: np.ndarray,
    places: np.ndarray,
) -> None:
    """Take a step of mean shift from the listed vertex that has the most of the list in `reach`."""
    for row in range(start, stop):
        highest, best = 0.0, 0
        for slot, i in enumerate(lists[row]):
            height = 0.0
            for j in lists[row]:
                height += _weight(layout, i, j, reach[row, slot])
            if height > highest:
                highest, best = height, slot
        for j in lists[row]:
            weight = _weight(layout, lists[row, best], j, reach[row, best]) / highest
            for axis in range(layout.shape[1]):
                places[row, axis] += weight * layout[j, axis]


@kernel(fastmath={"reassoc", "contract"})
def _climb(
    start: int,
    stop: int,
    layout: np.ndarray,
    lists: np.ndarray,
    near: np.ndarray,
    units: np.ndarray,
    places: np.ndarray,
) -> None:
    """Bring the list into the ball of as many vertices, and its first half into a smaller one."""
    length, slots, axes = lists.shape[1], range(near.shape[1]), range(layout.shape[1])
    rank, distance = np.empty(len(slots), np.float32), np.empty(len(slots), np.float32)
    edge, pull = np.empty(len(slots), np.float32), np.empty(len(slots), np.float32)
    gradient, radii = np.empty(len(axes), np.float32), np.empty(2, np.float32)
    # With a row for each axis, the loops over slots run in vector registers.
    offsets = np.empty((len(axes), len(slots)), np.float32)
    for row in range(start, stop):
        for slot in slots:
            i, position = near[row, slot], length
            for other in range(length):
                position = other if lists[row, other] == i else position
            rank[slot] = position
            for axis in axes:
                offsets[axis, slot] = (layout[i, axis] - places[row, axis]) / units[row]
        for step in range(_STEPS):
            for slot in slots:
                distance[slot], pull[slot] = _TINY, 0
            for axis in axes:
                for slot in slots:
                    distance[slot] += offsets[axis, slot] * offsets[axis, slot]
            for slot in slots:
                distance[slot] = np.sqrt(distance[slot])
            for ball in range(2):
                size, weight = (length, _ONE) if ball else (length // 2, _INNER_WEIGHT)
                # The candidates begin in order. Later a count corrects the radius, to save a sort.
                if not step:
                    radii[ball] = (distance[size - 1] + distance[size]) / 2
                inside, radius, limit = _ONE, radii[ball], np.float32(size)
                for slot in slots:
                    inside += np.float32(distance[slot] < radius)
                radii[ball] = radius * ((limit + _ONE) / inside) ** np.float32(1 / len(axes))
                at_edge, listed_at_edge, inverse = _TINY, _ZERO, _ONE / radii[ball]
                for slot in slots:
                    depth = (_ONE - distance[slot] * inverse) * _SHARPNESS
                    softened = _ONE + depth * depth
                    edge[slot] = _ONE / (softened * np.sqrt(softened))
                # A loop that also stored would be vectorised only if its arrays lay far apart in
                # memory, and the order of these sums would then vary from run to run.
                for slot in slots:
                    at_edge += edge[slot]
                    listed_at_edge += edge[slot] * np.float32(rank[slot] < limit)
                for slot in slots:
                    # Whoever enters the ball pushes out another, who may be listed too.
                    gain = np.float32(rank[slot] < limit) - listed_at_edge / at_edge
                    pull[slot] += weight * gain * edge[slot] / distance[slot]
            sq_steepness = _TINY
            for axis in axes:
                total = _ZERO
                for slot in slots:
                    total += pull[slot] * offsets[axis, slot]
                gradient[axis] = total
                sq_steepness += total * total
            stride = _STRIDE * (1 - step / _STEPS) * radii[1] / np.sqrt(sq_steepness)
            for axis in axes:
                move = np.float32(stride * gradient[axis])
                places[row, axis] += move * units[row]
                for slot in slots:
                    offsets[axis, slot] -= move
