"""The absolute density, where the length of each arc is known."""

import numpy as np
from scipy.special import digamma, gammaln

from hopmap.graph.search import nearest
from hopmap.graph.structure import Graph, with_data
from hopmap.runtime.progress import Progress
from hopmap.solvers.bands import Bands, list_lengths, split_into_bands

# An arc that encloses less than e⁻⁸ of its ball joins near copies, and counts as that long.
_DEEPEST = 8.0
_SAMPLED_PATCHES = 48
_SPECTRAL_GAP = 5.0


def measured_radius(graph: Graph) -> np.ndarray:
    """The length of each vertex's longest arc.

    A vertex that lists only its own copies gets the least radius there is. One with no list gets
    the length of the longest arc to it, or failing that the greatest radius.
    """
    assert graph.distances is not None
    lengths = with_data(graph.arcs, graph.distances)
    radius = lengths.max(axis=1).toarray().astype(float)
    known = radius[radius > 0] if radius.any() else np.ones(1)
    missing = graph.out_degree == 0
    if missing.any():
        reached = np.where(graph.in_degree > 0, lengths.max(axis=0).toarray(), known.max())
        radius[missing] = reached[missing]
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
    rough = digamma(listed) - digamma(graph.n) - log_ball - dimension * np.log(radius)
    with np.errstate(divide="ignore"):
        depth = dimension * np.log(np.repeat(radius, graph.out_degree) / graph.distances)
    # An exact copy says nothing about the shape of the density, so it takes the expected depth.
    depth = np.where(graph.distances > 0, depth.clip(max=_DEEPEST), 1)
    total = with_data(graph.arcs, depth).sum(axis=1)
    crowding = ((total + 1) / listed - 1).astype(np.float32)
    return split_into_bands(graph, rough, dimension=dimension, crowding=crowding, progress=progress)


def whole_dimension(graph: Graph, estimate: float) -> int:
    """The dimension of the volume that an absolute density is per.

    An error of δ in it shifts log p by δ log r, so a fraction will not do. Small patches of points
    tell it exactly if their variance ends abruptly after about `estimate` axes.
    """
    rounded, size = max(round(estimate), 1), 4 * round(estimate) + 12
    if graph.points is None or graph.n < 4 * size:
        return rounded
    rows = np.linspace(0, graph.n - 1, _SAMPLED_PATCHES).astype(int)
    patches = graph.points[nearest(graph.points, size, rows=rows).indices].astype(float)
    spectra = np.linalg.svd(patches - patches.mean(axis=1, keepdims=True), compute_uv=False)
    variance = np.r_[np.median(spectra / spectra[:, :1], axis=0) ** 2, 0]
    axes = np.flatnonzero(variance[:-1] > _SPECTRAL_GAP * variance[1:]) + 1
    # Boundaries and curvature make estimates fall short more often than overshoot.
    plausible = axes[(axes > 0.75 * estimate) & (axes < 1.75 * estimate)]
    return int(plausible[0]) if len(plausible) else rounded
