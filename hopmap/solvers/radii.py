"""Each vertex's radius from the links alone, which the density and the direction start from."""

import numpy as np

from hopmap.graph.structure import Graph
from hopmap.solvers.bands import Bands, list_lengths, load_filter

# Keeps the squares of radii finite in float32, however far an estimate drifts along a chain.
_WIDEST_LOG_RADIUS = 30.0


def filtered_radius(graph: Graph, bands: Bands, dimension: float) -> np.ndarray:
    """The radii that the `radius` filter makes of the bands of a rough log density.

    Volumes that came with a recovered direction need no filter. Over the long paths of a low
    dimension they overstate a trend by a quarter, which confirmed arcs do not, so both count.
    """
    volumes = [] if graph.log_volume is None else [graph.log_volume]
    if not volumes or graph.confirmed:
        volumes.append(np.log(list_lengths(graph)) - bands.filtered(load_filter("radius")))
    log_volume = np.mean(volumes, axis=0)
    return radius_of_volume(graph, log_volume, dimension)


def radius_of_volume(graph: Graph, log_volume: np.ndarray, dimension: float) -> np.ndarray:
    """Finite and positive, with a geometric mean of 1 in each `Graph.scale`."""
    scale = graph.scale
    level = np.bincount(scale, log_volume) / np.bincount(scale)
    log_radius = (log_volume - level[scale]) / dimension
    return np.exp(log_radius.clip(-_WIDEST_LOG_RADIUS, _WIDEST_LOG_RADIUS))
