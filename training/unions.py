"""Undirected graphs with all that their lists knew, from which the direction models learn."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph

from hopmap.graph.structure import Graph, build_graph, entry_rows
from training.simulation import Sample, list_matrix


@dataclass(frozen=True)
class Example:
    """Its arrays have a value for each entry (i, j) of the graph, but for `log_volume`."""

    graph: Graph
    listed: np.ndarray
    """Whether j is among the k nearest of i."""
    depth: np.ndarray
    """d · log(r_i / r_ij), where r_i is the distance to the k-th."""
    memberships: np.ndarray
    """UMAP's a_ij."""
    log_volume: np.ndarray
    """d · log r_i."""

    @property
    def weights(self) -> np.ndarray:
        """UMAP's fuzzy union."""
        own, other = self.memberships, self.memberships[self.graph.mirror]
        return own + other - own * other


def union_example(sample: Sample, k: int, *, share: float = 1.0) -> Example:
    """The union of the sample's whole lists, of which the nearest k are sought.

    With `share`, only that much of the vertices is kept, as when one region is cut out.
    """
    n, length = sample.neighbors.shape
    ranks = list_matrix(sample.neighbors, np.tile(np.arange(1, length + 1), (n, 1)))
    union, kept = (ranks + ranks.T).tocsr(), np.arange(n)
    if share < 1:
        kept = np.argsort(csgraph.dijkstra(union, indices=0), kind="stable")[: int(share * n)]
    graph, order = build_graph(union[kept][:, kept], k=k, directed=False)
    order = kept[order]
    rows = order[entry_rows(graph.arcs)]
    rank = ranks[rows, order[graph.arcs.indices]]
    # Copies lie at no distance, which has no logarithm.
    distances = sample.distances + 1e-3 * np.median(sample.distances[:, k - 1]) + 1e-12
    own_length = np.where(rank > 0, distances[rows, rank - 1], 0)
    d, radius = min(sample.dimensions[k], 100), distances[:, k - 1]
    depth = d * np.log(radius[rows] / np.maximum(own_length, own_length[graph.mirror]))
    memberships = np.where(rank > 0, _memberships(distances)[rows, rank - 1], 0)
    floats = (
        values.astype(np.float32) for values in (depth, memberships, d * np.log(radius[order]))
    )
    return Example(graph, (rank > 0) & (rank <= k), *floats)


def _memberships(distances: np.ndarray) -> np.ndarray:
    """exp(−(r − nearest r) / σ), with each row's σ found by bisection to sum to log₂(k + 1)."""
    excess = distances - distances.min(axis=1, keepdims=True)
    scale, total = distances.mean(axis=1, keepdims=True), np.log2(distances.shape[1] + 1)
    # UMAP keeps σ above a thousandth of the mean distance.
    log_sigma, step = np.log(scale), np.float32(np.log(1000) / 2)
    for _ in range(16):
        memberships = np.exp(-excess * np.exp(-log_sigma))
        log_sigma -= step * np.sign(memberships.sum(axis=1, keepdims=True) - np.float32(total))
        step /= 2
    return memberships
