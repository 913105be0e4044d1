"""Find a place for a vertex on a finished map, from the vertices that it lists."""

import numpy as np
from scipy.spatial import KDTree

from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.threads import thread_count

# All chosen by the neighbours that placed rows of real data keep. None is critical.
_STEPS = 8
_STRIDE = 0.2
"""The first step's length, as a share of the ball's radius."""
_SOFTNESS = 0.15
_INNER_WEIGHT = 0.3
_CANDIDATES_PER_NEIGHBOR = 4
_QUERIES_WORTH_THREADS = 200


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
    places = np.empty((count, layout.shape[1]))
    in_parallel(_find_mode, count, layout, lists, reach, places, work=count * length**2)
    if tree.n > length > 1:
        width = min(_CANDIDATES_PER_NEIGHBOR * length, tree.n)
        near = tree.query(places, width, workers=workers)[1]
        in_parallel(_climb, count, layout, lists, near, places, work=_STEPS * near.size)
    return places


@kernel(inline="always")
def _sq_distance(layout: np.ndarray, i: int, place: np.ndarray) -> float:
    total = 1e-200
    for axis in range(len(place)):
        total += (layout[i, axis] - place[axis]) ** 2
    return total


@kernel
def _find_mode(
    start: int,
    stop: int,
    layout: np.ndarray,
    lists: np.ndarray,
    reach: np.ndarray,
    places: np.ndarray,
) -> None:
    """Take two steps of mean shift from each listed vertex, and keep the highest end."""
    axes = range(layout.shape[1])
    place, weighted = np.empty(len(axes)), np.empty(len(axes))
    for row in range(start, stop):
        highest = -1.0
        for slot, i in enumerate(lists[row]):
            for axis in axes:
                place[axis], weighted[axis] = layout[i, axis], 0
            for _ in range(2):
                height = 0.0
                for j in lists[row]:
                    ratio = _sq_distance(layout, j, place) / (reach[row, slot] ** 2 + 1e-200)
                    weight = 1 / (1 + ratio * ratio) + 1e-30
                    height += weight
                    for axis in axes:
                        weighted[axis] += weight * layout[j, axis]
                for axis in axes:
                    place[axis], weighted[axis] = weighted[axis] / height, 0
            if height > highest:
                highest = height
                for axis in axes:
                    places[row, axis] = place[axis]


@kernel(fastmath={"reassoc", "contract", "arcp"})
def _climb(
    start: int,
    stop: int,
    layout: np.ndarray,
    lists: np.ndarray,
    near: np.ndarray,
    places: np.ndarray,
) -> None:
    """Bring the list into the ball of as many vertices, and its first half into a smaller one."""
    length, slots, axes = lists.shape[1], range(near.shape[1]), range(layout.shape[1])
    rank, distance = np.empty(len(slots)), np.empty(len(slots))
    edge, pull = np.empty(len(slots)), np.empty(len(slots))
    # With a row for each axis, the loops over slots run in vector registers.
    offsets, gradient = np.empty((len(axes), len(slots))), np.empty(len(axes))
    for row in range(start, stop):
        order = np.arange(len(slots))
        for slot in slots:
            i, position = near[row, slot], length
            for other in range(length):
                position = other if lists[row, other] == i else position
            rank[slot] = position
            for axis in axes:
                offsets[axis, slot] = layout[i, axis] - places[row, axis]
        for step in range(_STEPS):
            distance[:] = 1e-200
            for axis in axes:
                for slot in slots:
                    distance[slot] += offsets[axis, slot] ** 2
            for slot in slots:
                distance[slot], pull[slot] = np.sqrt(distance[slot]), 0
            # An insertion sort, since a step hardly changes the order.
            for slot in slots:
                moved = order[slot]
                while slot and distance[moved] < distance[order[slot - 1]]:
                    order[slot] = order[slot - 1]
                    slot -= 1
                order[slot] = moved
            for size, weight in ((length // 2, _INNER_WEIGHT), (length, 1.0)):
                radius = (distance[order[size - 1]] + distance[order[size]]) / 2
                at_edge = listed_at_edge = 1e-200
                for slot in slots:
                    softened = 1 + ((1 - distance[slot] / radius) / _SOFTNESS) ** 2
                    edge[slot] = 1 / (softened * np.sqrt(softened))
                    at_edge += edge[slot]
                    listed_at_edge += edge[slot] * (rank[slot] < size)
                for slot in slots:
                    # Whoever enters the ball pushes out another, who may be listed too.
                    gain = (rank[slot] < size) - listed_at_edge / at_edge
                    pull[slot] += weight * gain * edge[slot] / distance[slot]
            steepness = 1e-100
            for axis in axes:
                total = 0.0
                for slot in slots:
                    total += pull[slot] * offsets[axis, slot]
                gradient[axis] = total
                steepness += total * total
            stride = _STRIDE * (1 - step / _STEPS) * radius / np.sqrt(steepness)
            for axis in axes:
                places[row, axis] += stride * gradient[axis]
                for slot in slots:
                    offsets[axis, slot] -= stride * gradient[axis]
