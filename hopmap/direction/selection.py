"""Each vertex's list, from values on the entries of an undirected graph."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csgraph

from hopmap.graph.structure import Graph, entry_rows, keep_best, with_data


def best_lists(graph: Graph, scores: np.ndarray) -> tuple[Graph, np.ndarray]:
    """The directed graph of each row's k highest scores, and which entries it kept.

    A bridge that both ends drop would split a component, which no true lists do. If that happens,
    each vertex first lists its parent in a spanning tree.
    """
    arcs, kept = keep_best(graph.arcs, scores, graph.k)
    if csgraph.connected_components(arcs, return_labels=False) > len(graph.sizes):
        leads_to_parent = (
            graph.arcs.indices == _parents(graph, scores, kept)[entry_rows(graph.arcs)]
        )
        arcs, kept = keep_best(graph.arcs, np.where(leads_to_parent, np.inf, scores), graph.k)
    return replace(graph, arcs=arcs, directed=True, recovered=True, **graph.arc_data(kept)), kept


def _parents(graph: Graph, scores: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """A spanning tree of each component, made of the edges that both ends most want to keep."""
    cost = 3.0 - kept - scores / (np.abs(scores).max() + 1)
    tree = csgraph.minimum_spanning_tree(with_data(graph.arcs, cost + cost[graph.mirror]))
    return csgraph.dijkstra(
        tree, directed=False, indices=graph.starts[:-1], return_predecessors=True, min_only=True
    )[1]
