"""Coordinates and radii under which each vertex's ball holds its neighbours and nobody else."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hopmap.graph.structure import Graph, with_data
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.solvers.arrangement import side_by_side
from hopmap.solvers.ball_losses import count_loss, length_loss, link_loss, order_loss, ranked_lists
from hopmap.solvers.lbfgs import minimize
from hopmap.solvers.multigrid import Multigrid
from hopmap.solvers.pair_sums import PairSum
from hopmap.solvers.pairs import contested_pairs

_RADIUS_PRIOR = 0.002
_SWELLING_COST = 3.0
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

    It minimises the `ball_losses` over places y and log radii. They run over the pairs that are
    linked or currently near, which are found afresh in each of `rounds`: a softness and a number
    of steps. Time: O(edges · columns) a step.
    """
    n, columns = start.shape
    rounds = rounds or _default_rounds(graph)
    unit = np.median(radius)
    prior = np.log(radius / unit)
    state = np.c_[prior, side_by_side(graph, start / unit)]
    done, total = 0, sum(steps for _, steps in rounds)
    laplacian = None
    lists = ranked_lists(graph) if _has_order_alone(graph) else None
    for softness, steps in rounds:
        # The more columns, the more alike distances are, and the finer the edge must be.
        softness *= 2 / max(columns, 2)
        sums = [link_loss(graph, contested_pairs(graph, state[:, 1:]), softness)]
        if not graph.directed:
            sums.append(count_loss(graph, softness))
        if graph.distances is not None:
            sums.append(length_loss(graph, unit, radius, softness))
        if lists is not None:
            sums.append(order_loss(lists, softness))
        laplacian = _stiffness(graph, state[:, 0], laplacian)
        loss = _Loss(sums, prior, graph.k, softness, laplacian)
        report = portion(progress, done / total, (done + steps) / total)
        state = minimize(
            loss,
            state.ravel(),
            loss.precondition,
            steps=steps,
            settled=_SETTLED * graph.arcs.nnz,
            progress=report,
        ).reshape(n, -1)
        done += steps
        del loss, sums
    return Balls(unit * state[:, 1:], unit * np.exp(state[:, 0]))


@dataclass(frozen=True)
class _Loss:
    """Of a state that holds, for each vertex in turn, its log radius and its place."""

    sums: list[PairSum]
    prior: np.ndarray
    k: int
    softness: float
    laplacian: Multigrid

    def __call__(self, state: np.ndarray) -> tuple[float, np.ndarray]:
        rows = state.reshape(len(self.prior), -1)
        # A line is laid in a plane.
        balls, gradient = (np.zeros((len(rows), max(rows.shape[1], 3))) for _ in range(2))
        balls[:, : rows.shape[1]] = rows
        balls[:, 0] = np.exp(-rows[:, 0].clip(-200, 200))
        value, gradient[:, 0] = self._tie(rows[:, 0])
        value += sum(each.add(balls, gradient) for each in self.sums)
        return value, gradient[:, : rows.shape[1]].ravel()

    def _tie(self, log_radius: np.ndarray) -> tuple[float, np.ndarray]:
        """A weak tie to the estimated radii holds the scale, which the links leave free."""
        drift = log_radius - self.prior
        # A ball must not swell far past it to keep one wrong arc, or what hangs on that flies off.
        swelling = np.maximum(drift - 1, 0)
        value = self.k * (_RADIUS_PRIOR * drift @ drift + _SWELLING_COST * swelling @ swelling) / 2
        return value, self.k * (_RADIUS_PRIOR * drift + _SWELLING_COST * swelling)

    def precondition(self, gradient: np.ndarray) -> np.ndarray:
        rows = gradient.reshape(len(self.prior), -1)
        step = np.empty_like(rows)
        step[:, 0] = rows[:, 0] / (self.k * (rows.shape[1] - 1))
        step[:, 1:] = self.laplacian.cycle(rows[:, 1:])
        # The hinges bend as 1/τ. A round's first step would otherwise fling loose clusters away.
        step *= self.softness
        return step.ravel()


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


def _stiffness(graph: Graph, log_radius: np.ndarray, like: Multigrid | None) -> Multigrid:
    """The Laplacian that the Hessian resembles: a spring of stiffness 1/r² along each edge."""
    spring = np.exp(-2 * log_radius.clip(-30, 30)).astype(np.float32)
    # An edge is as stiff as the ball that it must stay within, which is the larger of the two.
    weights = np.repeat(spring, np.diff(graph.union.indptr))
    np.minimum(weights, spring[graph.union.indices], out=weights)
    return Multigrid(with_data(graph.union, weights), 1e-9 * spring, like=like)
