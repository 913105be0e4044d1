"""How many of a graph's neighbours a map keeps."""

import numpy as np

from hopmap.graph.search import nearest
from hopmap.graph.structure import Graph

_SAMPLE = 20_000


def neighbor_recall(graph: Graph, layout: np.ndarray, *, seed: int) -> float:
    """The share of arcs i → j where j is among the nearest to i on the map, as many as i lists.

    Exact up to 20,000 vertices, and measured on that many beyond.
    """
    degree = graph.out_degree
    rows = np.flatnonzero(degree)
    if len(rows) > _SAMPLE:
        rows = np.sort(np.random.default_rng(seed).choice(rows, _SAMPLE, replace=False))
    # A hub is asked for no more neighbours than nearly all other vertices have.
    width = int(np.quantile(degree[rows], 0.98, method="higher"))
    asked = np.arange(width) < degree[rows, None]
    found = nearest(layout, width, rows=rows).indices
    sources = np.broadcast_to(rows[:, None], found.shape)
    return float(graph.arcs[sources[asked], found[asked]].mean())
