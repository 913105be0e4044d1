"""The volume of each vertex's ball, d log r, from the links and whatever order they have."""

import numpy as np

from hopmap.graph.structure import Graph
from hopmap.runtime.progress import Progress, unreported
from hopmap.solvers.bradley_terry import fit_strengths


def balanced_log_volume(
    graph: Graph, dimension: float, progress: Progress = unreported
) -> np.ndarray:
    """A rough d log r from the direction of the arcs, allowing for what shortened the lists.

    The strengths tell of the ball that a list fills. A thinned list still spans k neighbours, but
    a shorter one of any other kind has the smaller ball. Under a threshold all short lists fill
    the same ball, which ties the components to one scale.
    """
    log_volume = -fit_strengths(graph, progress) * dimension / (dimension + 2)
    if graph.kind == "threshold":
        is_short = graph.out_degree < graph.k
        share = graph.component_means(is_short)
        level = graph.component_means(log_volume * is_short) / np.where(share > 0, share, 1)
        widest = np.maximum.reduceat(log_volume, graph.starts[:-1])
        log_volume -= np.where(share > 0, level, widest)[graph.component]
        log_volume = np.where(is_short, 0, log_volume.clip(max=0))
    if graph.kind in ("threshold", "truncated"):
        log_volume -= np.log((graph.out_degree + 0.5) / (graph.k + 0.5))
    return log_volume
