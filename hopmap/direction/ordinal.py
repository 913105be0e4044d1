"""The probability of each direction of each edge, from coordinates that explain the graph."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hopmap.direction.probability import balanced_probability, kth_distance
from hopmap.direction.selection import best_lists
from hopmap.graph.structure import Graph, entry_rows
from hopmap.models.mlp import load_model
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.solvers.balls import Balls, fit_balls
from hopmap.solvers.mds import landmark_mds
from hopmap.solvers.radii import radius_of_volume

STACKING_MODEL = "direction_stacking"

_MAX_COLUMNS = 8
_ROOMY_ROUNDS = ((0.1, 12), (0.04, 12))
_FLAT_ROUNDS = ((0.12, 20), (0.05, 20), (0.02, 25))
_BLOCK = 2**14


@dataclass(frozen=True)
class Evidence:
    """What one layout says of each entry (i, j), and how far to believe it."""

    depth: np.ndarray
    """How deep j lies inside the fitted ball of i."""
    lead: np.ndarray
    """How much nearer to i it lies than i's k-th nearest neighbour."""
    misfit: np.ndarray
    """Around each vertex, the share of edges that neither end would list."""
    overall: float
    """That share in the whole graph."""
    disagreement: np.ndarray
    """Around each vertex, how much more the layout departs from `learned` than that expects."""

    @classmethod
    def of(cls, graph: Graph, balls: Balls, learned: np.ndarray) -> Self:
        rows, others = entry_rows(graph.arcs), graph.arcs.indices
        sq_dist = sum((axis[rows] - axis[others]) ** 2 for axis in balls.centers.T)
        distance = np.sqrt(sq_dist) + 1e-9 * balls.radius[rows]
        reach = kth_distance(graph, distance)[rows]
        unlisted = distance > np.maximum(reach, reach[graph.mirror])
        surprise = np.abs((distance <= reach) - learned) - 2 * learned * (1 - learned)
        depth, lead = (
            np.arcsinh(4 * graph.k**0.5 * np.log(radius / distance), dtype=np.float32)
            for radius in (balls.radius[rows], reach)
        )
        misfit, disagreement = _mean_around(graph, unlisted), _mean_around(graph, surprise)
        return cls(depth, lead, misfit, float(unlisted.mean()), disagreement)


@dataclass(frozen=True)
class StackingFeatures:
    """All that is known of an undirected graph's entries, as the stacking network takes it."""

    graph: Graph
    learned: np.ndarray
    columns: int
    layouts: tuple[Evidence, Evidence]

    def inputs(self, entries: np.ndarray) -> np.ndarray:
        graph, mirrored = self.graph, self.graph.mirror[entries]
        i, j = graph.arcs.indices[mirrored], graph.arcs.indices[entries]
        chance = np.minimum(graph.k / (graph.arcs.indptr[i + 1] - graph.arcs.indptr[i]), 1)
        learned = self.learned[[entries, mirrored]].clip(1e-4, 1 - 1e-4)
        parts = [*np.log(learned / (1 - learned)), chance, np.log(graph.k), np.log(self.columns)]
        for layout in self.layouts:
            parts += [*layout.depth[[entries, mirrored]], *layout.lead[[entries, mirrored]]]
            parts += [*np.log(layout.misfit[[i, j]] + 3e-4), np.log(layout.overall + 3e-4)]
            parts += [layout.disagreement[i]]
        return np.stack(np.broadcast_arrays(*parts), axis=1, dtype=np.float32)


def ordinal_probability(
    graph: Graph,
    learned: np.ndarray,
    *,
    dimension: float,
    seed: int,
    max_misfit: float = 1.0,
    progress: Progress = unreported,
) -> np.ndarray | None:
    """Sharpen the `learned` probabilities by placing the vertices, unless no layout fits.

    A small network weighs the two layouts of `stacking_features` against `learned`, entry by
    entry, so that a fold in one region costs nothing elsewhere. Time: O(edges · columns) for each
    of about a hundred steps.
    """
    features = stacking_features(
        graph, learned, dimension=dimension, seed=seed, max_misfit=max_misfit, progress=progress
    )
    if features is None:
        return None
    stacking = load_model(STACKING_MODEL)
    blocks = np.array_split(np.arange(len(learned)), len(learned) // _BLOCK + 1)
    log_odds = np.concatenate([stacking(features.inputs(entries))[:, 0] for entries in blocks])
    return balanced_probability(graph.arcs.indptr, log_odds, graph.k)


def stacking_features(
    graph: Graph,
    learned: np.ndarray,
    *,
    dimension: float,
    seed: int,
    max_misfit: float = 1.0,
    progress: Progress = unreported,
) -> StackingFeatures | None:
    """Fit balls to the undirected graph twice: with a column to spare, and then without.

    The spare column holds curved data, and lets a start with poor radii unfold. Its radii then
    start the flat layout, which has less freedom and so is sharper where it fits at all.
    """
    columns = int(np.clip(round(dimension), 1, _MAX_COLUMNS))
    guess = best_lists(graph, learned)[0]

    def fit(
        width: int, radius: np.ndarray, rounds: Sequence[tuple[float, int]], report: Progress
    ) -> Balls:
        # Each component's scale is free, and may have drifted out of the range of float32.
        radius = np.exp(graph.centered(np.log(radius)).clip(-12, 12))
        start = landmark_mds(
            guess, radius, n_components=width, seed=seed, progress=portion(report, 0, 0.15)
        )
        # Nothing bounds the balls of a clique, which hold all their neighbours at any size.
        with np.errstate(over="ignore"):
            balls = fit_balls(
                graph, start.relaxed, radius, rounds=rounds, progress=portion(report, 0.15, 1)
            )
        return replace(balls, radius=balls.radius.clip(1e-30, 1e30))

    assert graph.log_volume is not None
    radius = radius_of_volume(graph, graph.log_volume, columns)
    roomy = fit(columns + 1, radius, _ROOMY_ROUNDS, portion(progress, 0, 0.35))
    first = Evidence.of(graph, roomy, learned)
    if first.overall > max_misfit:
        return None
    flat = fit(columns, roomy.radius, _FLAT_ROUNDS, portion(progress, 0.35, 1))
    return StackingFeatures(graph, learned, columns, (first, Evidence.of(graph, flat, learned)))


def _mean_around(graph: Graph, by_entry: np.ndarray) -> np.ndarray:
    """The mean over the entries within about two steps of each vertex."""
    degree = graph.out_degree.clip(1)
    by_vertex = np.bincount(entry_rows(graph.arcs), by_entry, graph.n) / degree
    return graph.arcs @ (graph.arcs @ by_vertex / degree) / degree
