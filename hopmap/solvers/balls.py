"""Coordinates and radii under which each vertex's ball holds its neighbours and nobody else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.structure import INWARD, OUTWARD, Graph, entry_rows, with_data
from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.solvers.arrangement import side_by_side
from hopmap.solvers.lbfgs import minimize
from hopmap.solvers.multigrid import Multigrid
from hopmap.solvers.order import OrderLoss
from hopmap.solvers.pairs import contested_pairs, separation, soft_hinge

_RADIUS_PRIOR = 0.002
_SWELLING_COST = 3.0
_COUNT_WEIGHT = 0.3
_ORDER_SOFTNESS = 0.3
"""Successive neighbours differ in distance by a small share of the radius."""
_SETTLED = 2e-9
"""A gain per step and edge so small that the shape has stopped changing."""


@dataclass(frozen=True)
class Balls:
    centers: np.ndarray
    """Each component has a place of its own, but they may have grown into one another."""
    radius: np.ndarray


def fit_balls(
    graph: Graph,
    start: np.ndarray,
    radius: np.ndarray,
    *,
    rounds: Sequence[tuple[float, int]] | None = None,
    progress: Progress = unreported,
) -> Balls:
    """Improve the layout `start`, whose units are those of the estimated `radius`.

    With t_ij = ‖y_i − y_j‖ / r_i − 1 and the soft hinge h(t) = (t + √(t² + τ²)) / 2, minimise

        Σ h(t_ij) where i lists j  +  Σ h(−t_ij) where it does not

    over y and log r. The second sum runs over the pairs that are linked or currently near, which
    are found afresh in each of `rounds`: a softness τ and a number of steps.
    Of an undirected edge we know only
    h(min(t_ij, t_ji)), so there each ball must also hold k vertices. Known distances add
    √((‖y_i − y_j‖ − distance)² / r_i² + τ²), and ranks alone add an `OrderLoss`.
    Time: O(edges · columns) a step.
    """
    n, columns = start.shape
    rounds = rounds or _default_rounds(graph)
    unit = np.median(radius)
    prior = np.log(radius / unit)
    state = np.r_[side_by_side(graph, start / unit).ravel(), prior]
    lengths = None if graph.distances is None else graph.union_distances / unit
    done, total = 0, sum(steps for _, steps in rounds)
    laplacian = None
    order = OrderLoss(graph) if _has_order_alone(graph) else None
    for softness, steps in rounds:
        centers, log_radius = _split(state, n)
        laplacian = _stiffness(graph, log_radius, laplacian)
        # The more columns, the more alike distances are, and the finer the edge must be.
        softness *= 2 / max(columns, 2)
        loss = _Loss(
            graph, contested_pairs(graph, centers), lengths, prior, softness, laplacian, order
        )
        report = portion(progress, done / total, (done + steps) / total)
        state = minimize(
            loss,
            state,
            loss.precondition,
            steps=steps,
            settled=_SETTLED * graph.arcs.nnz,
            progress=report,
        )
        done += steps
        del loss
    centers, log_radius = _split(state, n)
    return Balls(unit * centers, unit * np.exp(log_radius))


@dataclass(frozen=True)
class _Loss:
    graph: Graph
    pairs: csr_array
    lengths: np.ndarray | None
    prior: np.ndarray
    softness: float
    laplacian: Multigrid
    order: OrderLoss | None = None

    def __call__(self, state: np.ndarray) -> tuple[float, np.ndarray]:
        graph, softness, run = self.graph, self.softness, self._on_each_vertex
        centers, log_radius = _split(state, graph.n)
        inverse_radius = np.exp(-log_radius.clip(-200, 200))
        union = graph.union.indptr, graph.union.indices
        gradient = np.zeros_like(state)
        by_center, by_radius = _split(gradient, graph.n)
        # A weak tie to the estimated radii holds the scale, which the links leave free.
        drift = log_radius - self.prior
        # A ball must not swell far past it to keep one wrong arc, or what hangs on that flies off.
        swelling = np.maximum(drift - 1, 0)
        by_radius += graph.k * (_RADIUS_PRIOR * drift + _SWELLING_COST * swelling)
        value = graph.k * (_RADIUS_PRIOR * drift @ drift + _SWELLING_COST * swelling @ swelling) / 2
        pressure = np.zeros(graph.n)
        if not graph.directed:
            held = np.empty(graph.n)
            run(_soft_counts, *union, centers, inverse_radius, softness, held)
            excess = held - np.minimum(graph.out_degree, graph.k)
            pressure = _COUNT_WEIGHT / graph.k * excess
            value += excess @ pressure / 2
        pairs = self.pairs.indptr, self.pairs.indices, self.pairs.data, graph.directed
        losses = np.zeros(graph.n)
        balls = centers, inverse_radius, pressure, softness
        run(_hinges, *pairs, *balls, by_center, by_radius, losses)
        if self.lengths is not None:
            lengths = self.lengths, np.exp(-self.prior)
            run(_stress, *union, *lengths, centers, softness, by_center, losses)
        if self.order:
            gradients = by_center, by_radius, losses
            self.order.add(centers, inverse_radius, _ORDER_SOFTNESS * softness, *gradients)
        return value + losses.sum(), gradient

    def _on_each_vertex(self, loop: Callable[..., None], *arguments: object) -> None:
        in_parallel(loop, self.graph.n, *arguments, work=5 * self.pairs.nnz)

    def precondition(self, gradient: np.ndarray) -> np.ndarray:
        by_center, by_radius = _split(gradient, self.graph.n)
        columns = by_center.shape[1]
        step = np.r_[self.laplacian.cycle(by_center).ravel(), by_radius / (self.graph.k * columns)]
        # The hinges bend as 1/τ. A round's first step would otherwise fling loose clusters away.
        return self.softness * step


def _has_order_alone(graph: Graph) -> bool:
    """Distances say more, and the order of recovered lists is a guess."""
    return graph.ranks is not None and graph.distances is None and not graph.recovered


def _default_rounds(graph: Graph) -> list[tuple[float, int]]:
    # A slow swelling or bending of whole regions costs almost nothing, so it takes one long round
    # to undo. Large graphs, whose start is better, get a shorter one.
    patience = int(np.clip(1.2e8 / graph.arcs.nnz, 70, 400))
    if _has_order_alone(graph):
        # A step costs twice as much, and the radii that order gives leave less to undo.
        return [(0.15, 15), (0.08, 15), (0.06, patience // 2), (0.02, 25)]
    return [(0.15, 20), (0.08, 20), (0.06, patience), (0.02, 30)]


def _split(state: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    return state[:-n].reshape(n, -1), state[-n:]


def _stiffness(graph: Graph, log_radius: np.ndarray, like: Multigrid | None) -> Multigrid:
    """The Laplacian that the Hessian resembles: a spring of stiffness 1/r² along each edge."""
    spring = np.exp(-2 * log_radius.clip(-30, 30)).astype(np.float32)
    # An edge is as stiff as the ball that it must stay within, which is the larger of the two.
    weights = np.minimum(spring[entry_rows(graph.union)], spring[graph.union.indices])
    return Multigrid(with_data(graph.union, weights), 1e-9 * spring, like=like)


@kernel
def _soft_counts(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    centers: np.ndarray,
    inverse_radius: np.ndarray,
    softness: float,
    counts: np.ndarray,
) -> None:
    for i in range(start, stop):
        count = 0.0
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            distance = separation(centers, i, np.uint32(indices[entry]))
            count += soft_hinge(1 - distance * inverse_radius[i], softness)[1]
        counts[i] = count


@kernel
def _hinges(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    links: np.ndarray,
    directed: bool,
    centers: np.ndarray,
    inverse_radius: np.ndarray,
    pressure: np.ndarray,
    softness: float,
    by_center: np.ndarray,
    by_radius: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Add each vertex's share of the loss, and its gradient."""
    for i in range(start, stop):
        loss = swelling = 0.0
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            j = np.uint32(indices[entry])
            distance = separation(centers, i, j)
            t_i, t_j = distance * inverse_radius[i] - 1, distance * inverse_radius[j] - 1
            # h(−t) = h(t) − t, so both cases follow from h(t).
            hinge_i, slope_i, bend_i = soft_hinge(t_i, softness)
            _, slope_j, bend_j = soft_hinge(t_j, softness)
            if directed or not links[entry]:
                outside_i, outside_j = (
                    1 - (links[entry] & OUTWARD),
                    1 - (links[entry] & INWARD) // 2,
                )
                loss += hinge_i - outside_i * t_i
                slope_i, slope_j = slope_i - outside_i, slope_j - outside_j
            else:
                # min(t_i, t_j) = t_i − h(t_i − t_j), softened likewise.
                lead, share_j, _ = soft_hinge(t_i - t_j, softness / 2)
                hinge, slope, _ = soft_hinge(t_i - lead, softness)
                loss += hinge / 2
                slope_i = slope * (1 - share_j) - pressure[i] * bend_i
                slope_j = slope * share_j - pressure[j] * bend_j
            swelling -= slope_i * (t_i + 1)
            pull = (slope_i * inverse_radius[i] + slope_j * inverse_radius[j]) / distance
            for axis in range(centers.shape[1]):
                by_center[i, axis] += pull * (centers[i, axis] - centers[j, axis])
        losses[i] += loss
        by_radius[i] += swelling


@kernel
def _stress(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    lengths: np.ndarray,
    inverse_radius: np.ndarray,
    centers: np.ndarray,
    softness: float,
    by_center: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Add each vertex's share of the misfit of known lengths, and its gradient."""
    for i in range(start, stop):
        loss = 0.0
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            j = np.uint32(indices[entry])
            distance, scale = separation(centers, i, j), min(inverse_radius[i], inverse_radius[j])
            misfit = (distance - lengths[entry]) * scale
            root = np.sqrt(misfit * misfit + softness * softness)
            loss += root / 2
            pull = misfit * scale / (root * distance)
            for axis in range(centers.shape[1]):
                by_center[i, axis] += pull * (centers[i, axis] - centers[j, axis])
        losses[i] += loss
