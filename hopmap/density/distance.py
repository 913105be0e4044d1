"""The absolute density, where the length of each arc is known."""

import numpy as np
from scipy.special import digamma, gammaln

from hopmap.graph.structure import Graph, with_data
from hopmap.runtime.progress import Progress
from hopmap.solvers.bands import Bands, list_lengths, split_into_bands

# An arc that encloses less than e⁻⁸ of its ball joins near copies, and counts as that long.
_DEEPEST = 8.0


def measured_radius(graph: Graph, dimension: float) -> np.ndarray:
    """The length of each vertex's longest arc.

    A vertex that lists only its own copies gets the least radius there is. One with no list gets
    the length of the longest arc to it, or failing that the greatest radius. A list that a
    threshold cut short fills the threshold's ball, from which its k-th neighbour is extrapolated.
    """
    assert graph.distances is not None
    lengths = with_data(graph.arcs, graph.distances)
    radius = lengths.max(axis=1).toarray().astype(float)
    known = radius[radius > 0] if radius.any() else np.ones(1)
    missing = graph.out_degree == 0
    if missing.any():
        reached = np.where(graph.in_degree > 0, lengths.max(axis=0).toarray(), known.max())
        radius[missing] = reached[missing]
    if graph.kind == "threshold":
        growth = ((graph.k + 0.5) / (graph.out_degree + 0.5)) ** (1 / dimension)
        radius = np.where(graph.out_degree < graph.k, known.max() * growth, radius)
    return radius.clip(known.min())


def distance_bands(graph: Graph, radius: np.ndarray, dimension: float, progress: Progress) -> Bands:
    """The bands of the k-nearest-neighbour estimate

        log p_i = ψ(k_i) − ψ(n) − log(volume of the d-ball of radius r_i),

    which is unbiased where p is constant over the ball. How far that fails shows in the crowding,
    the mean of d log(r_i / r_ij) − 1 over the nearer neighbours j.
    """
    assert graph.distances is not None
    listed = list_lengths(graph)
    log_ball = dimension / 2 * np.log(np.pi) - gammaln(dimension / 2 + 1)
    rough = digamma(_ball_counts(graph)) - digamma(graph.n) - log_ball - dimension * np.log(radius)
    with np.errstate(divide="ignore"):
        depth = dimension * np.log(np.repeat(radius, graph.out_degree) / graph.distances)
    # An exact copy says nothing about the shape of the density, so it takes the expected depth.
    depth = np.where(graph.distances > 0, depth.clip(max=_DEEPEST), 1)
    total = with_data(graph.arcs, depth).sum(axis=1)
    crowding = ((total + 1) / listed - 1).astype(np.float32)
    return split_into_bands(graph, rough, dimension=dimension, crowding=crowding, progress=progress)


def level_error(
    graph: Graph, radius: np.ndarray, dimension: float, dimension_error: float
) -> np.ndarray:
    """What an uncertain dimension adds to the error, and not knowing what a filter dropped."""
    slope = np.log(radius) + (np.log(np.pi) - digamma(dimension / 2 + 1)) / 2
    dropped = np.log(graph.k / _ball_counts(graph)) if graph.kind == "thinned" else 0
    return np.hypot(dimension_error * slope, dropped)


def _ball_counts(graph: Graph) -> np.ndarray:
    """How many points lie within each `measured_radius`."""
    if graph.kind == "thinned":
        return np.full(graph.n, graph.out_degree[graph.has_list].mean())
    return np.full(graph.n, graph.k) if graph.kind == "threshold" else list_lengths(graph)
