"""The density at each vertex, in two steps: the size of its neighbourhood, then the density."""

from dataclasses import dataclass

import numpy as np

from hopmap.density.distance import distance_bands, level_error, measured_radius
from hopmap.density.path import path_log_density
from hopmap.density.refinement import is_refinable, refine
from hopmap.density.summary import DensitySummary
from hopmap.density.uncertainty import standard_error
from hopmap.density.volumes import balanced_log_volume
from hopmap.findings import Findings
from hopmap.graph.structure import Graph
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.solvers.bands import Bands, Filter, load_filter, split_into_bands
from hopmap.solvers.bradley_terry import balance_bands
from hopmap.solvers.radii import filtered_radius, radius_of_volume


@dataclass(frozen=True)
class RawDensity:
    radius: np.ndarray
    """Finite and positive. Without distances, its geometric mean is 1 in each `Graph.scale`."""
    method: str
    dimension: float
    bands: Bands | None = None
    """What the radii were filtered from, which the density is filtered from as well."""


@dataclass(frozen=True)
class Density:
    log_density: np.ndarray
    error: np.ndarray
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
    method, report = options.density_method, portion(progress, 0, 0.6)
    dimension, doubt = found.volume_dimension if method == "distance" else (found.dimension, 0)
    raw = estimate_radius(graph, method=method, dimension=dimension, progress=report)
    found.radius = raw.radius
    if "density" not in options.compute:
        return None
    density = estimate_density(graph, raw, doubt, portion(progress, 0.6, 1))
    found.columns |= {
        "log_density": density.log_density,
        "density_percentile": density.percentile,
        "radius": density.radius,
        "log_density_error": density.error,
    }
    return density.summary


def estimate_radius(
    graph: Graph, *, method: str, dimension: float, progress: Progress = unreported
) -> RawDensity:
    """Estimate the distance from each vertex to its k-th neighbour."""
    if method == "distance":
        return RawDensity(measured_radius(graph, dimension), method, dimension)
    if method == "path":
        log_volume = -path_log_density(graph, dimension)
    elif is_refinable(graph) and graph.log_volume is not None:
        # The volumes of a recovered direction ignore the order within lists, but their prior holds
        # a cluster's level where few edges do.
        log_volume = (graph.log_volume + refine(graph, graph.log_volume, dimension, progress)) / 2
    elif is_refinable(graph):
        log_volume = balanced_log_volume(graph, dimension, portion(progress, 0, 0.4))
        log_volume = refine(graph, log_volume, dimension, portion(progress, 0.4, 1))
    else:
        bands = balance_bands(graph, dimension, progress)
        return RawDensity(filtered_radius(graph, bands, dimension), method, dimension, bands)
    return RawDensity(radius_of_volume(graph, log_volume, dimension), method, dimension)


def rough_density(graph: Graph, raw: RawDensity, progress: Progress) -> tuple[Bands, Filter]:
    """The bands of the density that the radii imply, and the filter that suits them."""
    if raw.method == "distance":
        return distance_bands(graph, raw.radius, raw.dimension, progress), "absolute"
    if raw.bands:
        return raw.bands, "relative"
    rough = -raw.dimension * np.log(raw.radius)
    return split_into_bands(graph, rough, dimension=raw.dimension, progress=progress), "refined"


def estimate_density(
    graph: Graph, raw: RawDensity, dimension_error: float = 0, progress: Progress = unreported
) -> Density:
    """Estimate the log density, its error and its rank."""
    absolute, counts = raw.method == "distance", graph.weights
    if raw.method == "path":
        log_density, error = -raw.dimension * np.log(raw.radius), np.full(graph.n, np.nan)
    else:
        bands, name = rough_density(graph, raw, portion(progress, 0, 0.6))
        log_density, error = bands.filtered(load_filter(name)), standard_error(graph, bands, name)
    progress(0.9)
    if graph.counts is not None:
        log_density += np.log(
            (graph.arcs @ counts + counts) / (graph.out_degree + 1) / counts.mean()
        )
    scale = np.zeros(graph.n, int) if absolute else graph.scale
    # Where each vertex lists half of all there are, the arcs say little of density.
    known = graph.has_list & (absolute | (np.bincount(scale)[scale] > 2 * graph.k))
    counts = counts * known
    if absolute:
        error = np.hypot(error, level_error(graph, raw.radius, raw.dimension, dimension_error))
    else:
        totals = np.bincount(scale, counts * log_density) / np.bincount(scale, counts).clip(1)
        log_density -= totals[scale]
    columns = log_density, error, _percentile(log_density, counts, scale), raw.radius
    summary = DensitySummary(
        method=raw.method,
        absolute=absolute,
        one_scale=not scale.any(),
        dimension=raw.dimension,
        unknown=int(graph.weights[~known].sum()),
    )
    log_density, error, percentile, radius = (np.where(known, each, np.nan) for each in columns)
    return Density(log_density, error, percentile, radius, summary)


def _percentile(values: np.ndarray, counts: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The share of its group that lies below each value, with equal ones counted half."""
    rank = np.unique(values, return_inverse=True)[1]
    tie = np.unique(group.astype(np.int64) * len(values) + rank, return_inverse=True)[1]
    tied, totals = np.bincount(tie, counts), np.bincount(group, counts)
    below = (np.cumsum(tied) - tied / 2)[tie] - (np.cumsum(totals) - totals)[group]
    return 100 * below / totals[group].clip(1)
