"""What a layout of balls pays for breaking each thing that is known of a graph.

t_ij = ‖y_i − y_j‖ / r_i − 1, and h(t) = (t + √(t² + τ²)) / 2 is a hinge of softness τ.
"""

import numpy as np
from scipy.sparse import csr_array, triu

from hopmap.graph.structure import INWARD, OUTWARD, Graph, entry_rows, ranks_of, with_data
from hopmap.runtime.kernels import kernel
from hopmap.solvers.pair_sums import PairSum

_COUNT_WEIGHT = 0.3
_ORDER_SOFTNESS = 0.3
"""Successive neighbours differ in distance by a small share of the radius."""
# Reassociation lets a loop that sums its loss run in vector registers.
_VECTOR = {"reassoc", "contract"}


def link_loss(graph: Graph, pairs: csr_array, softness: float) -> PairSum:
    """Σ h(t_ij) where i lists j, and h(−t_ij) where it does not, over `pairs` in both orders.

    Of an undirected edge we know only h(min(t_ij, t_ji)).
    """
    hinges = _hinges if graph.directed else _undirected_hinges
    return PairSum(pairs, lambda rows, batch: hinges(pairs.data[rows[0] :], softness, *batch))


def count_loss(graph: Graph, softness: float) -> PairSum:
    """Σ (how many of its neighbours a ball holds − k)², which an undirected graph leaves open."""
    return PairSum(graph.union, lambda rows, batch: _counts(rows, graph.k, softness, *batch))


def length_loss(graph: Graph, unit: float, radius: np.ndarray, softness: float) -> PairSum:
    """Σ √((‖y_i − y_j‖ − distance)² / r² + τ²) over the edges, with the larger of two fixed radii.

    A layout's 1 stands for a distance of `unit`.
    """
    edges = triu(with_data(graph.union, graph.union_distances), format="csr")
    lengths = edges.data / unit
    scales = unit / np.maximum(radius[entry_rows(edges)], radius[edges.indices])
    return PairSum(
        edges, lambda rows, batch: _stress(lengths[rows[0] :], scales[rows[0] :], softness, *batch)
    )


def order_loss(lists: csr_array, softness: float) -> PairSum:
    """Σ h((‖y_i − y_j‖ − ‖y_i − y_l‖) · (1 / r_i + 1 / r_l) / 2), where i lists l just after j.

    Seen from afar, the members of a town differ in distance by a share of their own radius, not
    of the viewer's.
    """
    return PairSum(lists, lambda rows, batch: _disorder(rows, _ORDER_SOFTNESS * softness, *batch))


def ranked_lists(graph: Graph) -> csr_array:
    """The arcs, with each row nearest first."""
    assert graph.ranks is not None
    arcs, indices = graph.arcs, np.empty_like(graph.arcs.indices)
    indices[np.repeat(arcs.indptr[:-1], graph.out_degree) + ranks_of(arcs, graph.ranks)] = (
        arcs.indices
    )
    return csr_array((arcs.data, indices, arcs.indptr), shape=arcs.shape)


@kernel(inline="always")
def _soft_hinge(t: float, softness: float) -> tuple[float, float, float]:
    """h(t), its slope (a soft step), and its second derivative."""
    root = np.sqrt(t * t + softness * softness)
    inverse = 1 / root
    return (t + root) / 2, (1 + t * inverse) / 2, (softness * inverse) ** 2 * inverse / 2


@kernel(fastmath=_VECTOR)
def _hinges(
    links: np.ndarray, softness: float, distance: np.ndarray, own: np.ndarray, theirs: np.ndarray
) -> float:
    loss = 0.0
    for pair in range(len(distance)):
        t_i, t_j = distance[pair] * own[pair] - 1, distance[pair] * theirs[pair] - 1
        hinge_i, slope_i, _ = _soft_hinge(t_i, softness)
        hinge_j, slope_j, _ = _soft_hinge(t_j, softness)
        # h(−t) = h(t) − t, so both cases follow from h(t).
        outside_i = 0.0 if links[pair] & OUTWARD else 1.0
        outside_j = 0.0 if links[pair] & INWARD else 1.0
        loss += hinge_i - outside_i * t_i + hinge_j - outside_j * t_j
        slope_i, slope_j = slope_i - outside_i, slope_j - outside_j
        distance[pair] = slope_i * own[pair] + slope_j * theirs[pair]
        own[pair], theirs[pair] = -slope_i * (t_i + 1), -slope_j * (t_j + 1)
    return loss


@kernel(fastmath=_VECTOR)
def _undirected_hinges(
    links: np.ndarray, softness: float, distance: np.ndarray, own: np.ndarray, theirs: np.ndarray
) -> float:
    loss = 0.0
    for pair in range(len(distance)):
        t_i, t_j = distance[pair] * own[pair] - 1, distance[pair] * theirs[pair] - 1
        # min(t_i, t_j) = t_i − h(t_i − t_j), softened likewise. A linked pair has that one hinge.
        lead, share_j, _ = _soft_hinge(t_i - t_j, softness / 2)
        first, first_slope, _ = _soft_hinge(t_i - lead if links[pair] else -t_i, softness)
        second, second_slope, _ = _soft_hinge(-t_j, softness)
        loss += first if links[pair] else first + second
        slope_i = first_slope * (1 - share_j if links[pair] else -1.0)
        slope_j = first_slope * share_j if links[pair] else -second_slope
        distance[pair] = slope_i * own[pair] + slope_j * theirs[pair]
        own[pair], theirs[pair] = -slope_i * (t_i + 1), -slope_j * (t_j + 1)
    return loss


@kernel(fastmath=_VECTOR)
def _counts(
    offsets: np.ndarray,
    k: int,
    softness: float,
    distance: np.ndarray,
    own: np.ndarray,
    theirs: np.ndarray,
) -> float:
    inside, loss = np.empty(len(distance)), 0.0
    for pair in range(len(distance)):
        ratio = distance[pair] * own[pair]
        _, inside[pair], bend = _soft_hinge(1 - ratio, softness)
        distance[pair], own[pair], theirs[pair] = -bend * own[pair], bend * ratio, 0
    for row in range(len(offsets) - 1):
        start, stop = np.uint32(offsets[row] - offsets[0]), np.uint32(offsets[row + 1] - offsets[0])
        excess = -float(min(offsets[row + 1] - offsets[row], k))
        for pair in range(start, stop):
            excess += inside[pair]
        pressure = _COUNT_WEIGHT / k * excess
        loss += excess * pressure / 2
        for pair in range(start, stop):
            distance[pair] *= pressure
            own[pair] *= pressure
    return loss


@kernel(fastmath=_VECTOR)
def _stress(
    lengths: np.ndarray,
    scales: np.ndarray,
    softness: float,
    distance: np.ndarray,
    own: np.ndarray,
    theirs: np.ndarray,
) -> float:
    loss = 0.0
    for pair in range(len(distance)):
        misfit = (distance[pair] - lengths[pair]) * scales[pair]
        root = np.sqrt(misfit * misfit + softness * softness)
        loss += root
        distance[pair], own[pair], theirs[pair] = misfit * scales[pair] / root, 0, 0
    return loss


@kernel(fastmath=_VECTOR)
def _disorder(
    offsets: np.ndarray, softness: float, distance: np.ndarray, own: np.ndarray, theirs: np.ndarray
) -> float:
    # The first of a list follows nobody. With no scale, it adds only a constant.
    for offset in offsets:
        if offset < offsets[-1]:
            own[offset - offsets[0]] = theirs[offset - offsets[0]] = 0
    pulls, loss = np.zeros(len(distance) + 1), 0.0
    for pair in range(1, len(distance)):
        pulls[pair] = distance[pair - 1] - distance[pair]
    for pair in range(len(distance)):
        excess, scale = pulls[pair], (own[pair] + theirs[pair]) / 2
        hinge, slope, _ = _soft_hinge(excess * scale, softness)
        loss += hinge
        pulls[pair] = slope * scale
        own[pair] *= -slope * excess / 2
        theirs[pair] *= -slope * excess / 2
    for pair in range(len(distance)):
        distance[pair] = pulls[pair + 1] - pulls[pair]
    return loss
