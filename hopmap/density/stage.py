"""The density at each vertex, in two steps: the size of its neighbourhood, then the density."""

from dataclasses import dataclass

import numpy as np

from hopmap.density.distance import distance_bands, measured_radius, whole_dimension
from hopmap.density.path import path_log_density
from hopmap.density.summary import DensitySummary
from hopmap.findings import Findings
from hopmap.graph.structure import Graph
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.solvers.bands import Bands, load_filter
from hopmap.solvers.bradley_terry import balance_bands
from hopmap.solvers.radii import filtered_radius, radius_of_volume


@dataclass(frozen=True)
class RawDensity:
    radius: np.ndarray
    """Finite and positive. Without distances, its geometric mean is 1 in each component."""
    method: str
    dimension: float
    bands: Bands | None = None
    """What `balance` found, which the density is filtered from as well."""


@dataclass(frozen=True)
class Density:
    log_density: np.ndarray
    percentile: np.ndarray
    radius: np.ndarray
    summary: DensitySummary


def run(found: Findings, progress: Progress) -> DensitySummary | None:
    """Find the radii, which later stages need, and the density if it was asked for."""
    options, graph = found.options, found.graph
    if found.plan.not_knn:
        return DensitySummary(reason="Only a kNN graph reveals a density.")
    if not found.dimension:
        return DensitySummary(reason="It needs a dimension.")
    method, report = options.density_method, portion(progress, 0, 0.5)
    raw = estimate_radius(graph, method=method, dimension=found.dimension, progress=report)
    found.radius = raw.radius
    if "density" not in options.compute:
        return None
    given, report = options.dimension is not None, portion(progress, 0.5, 1)
    density = estimate_density(graph, raw, dimension_given=given, progress=report)
    found.columns |= {
        "log_density": density.log_density,
        "density_percentile": density.percentile,
        "radius": density.radius,
    }
    return density.summary


def estimate_radius(
    graph: Graph, *, method: str, dimension: float, progress: Progress = unreported
) -> RawDensity:
    """Estimate the distance from each vertex to its k-th neighbour."""
    if method == "distance":
        return RawDensity(measured_radius(graph), method, dimension)
    if method == "path":
        log_volume = -path_log_density(graph, dimension)
        return RawDensity(radius_of_volume(graph, log_volume, dimension), method, dimension)
    bands = balance_bands(graph, dimension, progress)
    return RawDensity(filtered_radius(graph, bands, dimension), method, dimension, bands)


def estimate_density(
    graph: Graph,
    raw: RawDensity,
    *,
    dimension_given: bool = False,
    progress: Progress = unreported,
) -> Density:
    """Estimate the log density, and rank it."""
    absolute, dimension = raw.method == "distance", raw.dimension
    if absolute:
        dimension = dimension if dimension_given else whole_dimension(graph, dimension)
        bands = distance_bands(graph, raw.radius, dimension, portion(progress, 0, 0.7))
        log_density = bands.filtered(load_filter("absolute"))
    elif raw.bands:
        log_density = raw.bands.filtered(load_filter("relative"))
    else:
        log_density = -dimension * np.log(raw.radius)
    progress(0.9)
    counts = graph.weights
    if graph.counts is not None:
        log_density += np.log(
            (graph.arcs @ counts + counts) / (graph.out_degree + 1) / counts.mean()
        )
    summary = DensitySummary(method=raw.method, absolute=absolute, dimension=dimension)
    if absolute:
        percentile = _percentile(log_density, counts, np.zeros(graph.n, int))
        return Density(log_density, percentile, raw.radius, summary)
    level = graph.component_means(counts * log_density) / graph.component_means(counts)
    log_density -= level[graph.component]
    percentile = _percentile(log_density, counts, graph.component)
    # Where each vertex lists half of all there are, the arcs say little of density.
    blank = np.where(graph.sizes[graph.component] > 2 * graph.k, 0, np.nan)
    return Density(log_density + blank, percentile + blank, raw.radius + blank, summary)


def _percentile(values: np.ndarray, counts: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The share of its group that lies below each value, with equal ones counted half."""
    rank = np.unique(values, return_inverse=True)[1]
    tie = np.unique(group.astype(np.int64) * len(values) + rank, return_inverse=True)[1]
    tied, totals = np.bincount(tie, counts), np.bincount(group, counts)
    below = (np.cumsum(tied) - tied / 2)[tie] - (np.cumsum(totals) - totals)[group]
    return 100 * below / totals[group]
