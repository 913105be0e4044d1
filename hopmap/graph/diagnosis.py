"""Warnings that a kNN graph cannot support all that is asked of it."""

import numpy as np

from hopmap.graph.structure import Graph, with_data
from hopmap.section import Caveat
from hopmap.solvers.multigrid import Multigrid

_FEWEST_VERTICES = 200
_FEWEST_NEIGHBORHOODS = 10
_FEWEST_NEIGHBORS = 8
_FEWEST_NEIGHBORS_WITH_DISTANCES = 4
# A part of the graph that is smaller than this may hang by a thread unremarked.
_NOTABLE_SHARE = 0.05


def diagnose(graph: Graph, find_cuts: bool) -> list[Caveat]:
    """What limits the estimates on this graph, and what would help.

    Narrow cuts take a Laplacian solve to find, and harm only the density and the embedding.
    """
    checks = [_small, _sparse, _in_pieces] + [_weakly_connected] * find_cuts
    return [caveat for check in checks if (caveat := check(graph))]


def _small(graph: Graph) -> Caveat | None:
    size = graph.sizes[0] if graph.distances is None else graph.n
    enough = max(_FEWEST_VERTICES, _FEWEST_NEIGHBORHOODS * graph.k)
    if size >= enough:
        return None
    subject = "The graph" if size == graph.n else "The largest component"
    return Caveat(
        code="small_graph",
        message=f"{subject} has {size:,} vertices, so density and dimension are rough. "
        f"At k={graph.k} they need about {enough:,}.",
    )


def _sparse(graph: Graph) -> Caveat | None:
    enough = _FEWEST_NEIGHBORS if graph.distances is None else _FEWEST_NEIGHBORS_WITH_DISTANCES
    if graph.k >= enough:
        return None
    return Caveat(
        code="sparse_graph",
        message=f"With k={graph.k}, density, dimension and maps are rough. "
        f"List at least {enough} neighbours for each vertex, and 15 if you can.",
    )


def _in_pieces(graph: Graph) -> Caveat | None:
    if len(graph.sizes) == 1 or graph.points is not None:
        return None
    unknown = "Their places on the map mean nothing"
    if graph.distances is None and graph.kind != "threshold":
        unknown = "Their densities are not comparable, and their places on the map mean nothing"
    return Caveat(
        code="several_components",
        message=f"The graph has {len(graph.sizes):,} components, the largest with "
        f"{graph.sizes[0]:,} of {graph.n:,} vertices. {unknown}. A larger k may join them.",
    )


def _weakly_connected(graph: Graph) -> Caveat | None:
    """Without distances, all that relates two parts of a graph is the edges between them."""
    least = max(2 * graph.k, int(_NOTABLE_SHARE * graph.n))
    count = int((graph.sizes > 2 * least).sum())
    if graph.distances is not None or not count:
        return None
    edges, part = _narrowest_cut(graph.largest(count), least)
    if edges > max(graph.k, 10):
        return None
    return Caveat(
        code="weakly_connected",
        message=f"A part with {part:,} vertices hangs on the rest by {edges} "
        f"edge{'s' if edges > 1 else ''}. Its density relative to the rest, and its place on "
        "the map, are uncertain. A larger k would tie it more firmly.",
    )


def _narrowest_cut(graph: Graph, least: int) -> tuple[int, int]:
    """A cut with few edges and `least` vertices on each side: its edges, and its smaller side.

    Let a current flow from the first vertices of each component to the last. The voltage drops
    most across a bottleneck, so one of its level sets follows it. Edges conduct as their ends
    overlap, which makes a bridge stand out.
    """
    union, n = graph.union, graph.n
    conductance = with_data(union, graph.shared.astype(np.float32) ** 2 + 0.1)
    laplacian = Multigrid(conductance, graph.k**2 * graph.grounding)
    voltage = laplacian.solve(graph.centered(np.arange(n)), tolerance=0.1)
    order = np.argsort(graph.component + voltage / (3 * np.abs(voltage).max()))
    rank = np.empty(n, np.int32)
    rank[order] = np.arange(n)
    onward = np.sign(rank[union.indices] - np.repeat(rank, np.diff(union.indptr)))
    edges = np.cumsum((with_data(union, onward) @ np.ones(n, np.int32))[order])
    before = np.arange(1, n + 1) - graph.starts[graph.component]
    smaller = np.minimum(before, graph.sizes[graph.component] - before)
    best = np.where(smaller >= least, edges, np.inf).argmin()
    return int(edges[best]), int(smaller[best])
