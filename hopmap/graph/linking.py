"""From a checked input to the graph that the stages work on, and back to the caller's rows."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hopmap.graph.canonical import in_order_of
from hopmap.graph.inspection import Plan
from hopmap.graph.order import untied
from hopmap.graph.points import great_circle
from hopmap.graph.search import nearest
from hopmap.graph.structure import ArcData, Graph, build_graph, keep_best, with_data
from hopmap.graph.summary import SearchSummary
from hopmap.runtime.progress import Progress, portion


@dataclass(frozen=True, kw_only=True)
class Linked:
    graph: Graph
    links: csr_array | None
    """For a sweep, all that is known of who is near whom, with data as in a `Plan`."""
    order: np.ndarray
    """The row of `links` that each vertex of `graph` came from."""
    vertex: np.ndarray
    """The vertex of each input row. Equal points share one."""
    search: SearchSummary | None

    def arcs_by_row(self, graph: Graph) -> csr_array:
        """The arcs between input rows, holding their positions in `graph.arcs` as data.

        An arc to equal points goes to the first of them.
        """
        n = len(self.vertex)
        first_row = np.empty(graph.n, np.int32)
        first_row[self.vertex[::-1]] = np.arange(n, dtype=np.int32)[::-1]
        rows = with_data(graph.arcs, np.arange(graph.arcs.nnz, dtype=np.int32))[self.vertex]
        arcs = csr_array((rows.data, first_row[rows.indices], rows.indptr), shape=(n, n))
        arcs.sort_indices()
        return arcs

    def graph_at(self, k: int) -> tuple[Graph, np.ndarray]:
        """The kNN graph at another k, and its number for each vertex of `graph`."""
        assert self.links is not None
        graph, order = build_graph(_nearest_links(self.links, k), k=k)
        return graph, np.argsort(order)[self.order]


def link(plan: Plan, ids: pa.Array, progress: Progress) -> Linked:
    """Search for the neighbours of points, or take those of a graph, and renumber the vertices."""
    plan, spot = in_order_of(ids, plan)
    links, search, options = plan.links, None, plan.options
    if plan.cloud is not None:
        widest = max([plan.k, *options.sweep])
        report = portion(progress, 0, 0.9)
        neighbors = nearest(plan.cloud.points, widest, seed=options.seed, progress=report)
        links, search = neighbors.links(), neighbors.summary
        if options.metric == "haversine":
            links.data = great_circle(links.data)
    assert links is not None
    data: ArcData | None = "distances" if plan.has_distances else "keys" if plan.has_order else None
    if data == "keys" and plan.cloud is None:
        links = with_data(links, untied(links, links.data))
    used = _nearest_links(links, plan.k) if plan.trims else links
    if plan.values is not None:
        used, data = with_data(links, plan.values), "values"
    k, kind = round(plan.k / (1 - plan.unlistable)), plan.evidence.kind
    graph, order = build_graph(used, k=k, directed=plan.directed, data=data, kind=kind)
    vertex = np.empty_like(order)
    vertex[order] = np.arange(graph.n)
    vertex = vertex[spot]
    if plan.cloud is not None:
        graph = replace(
            graph,
            points=plan.cloud.points[order] if plan.has_distances else None,
            counts=np.bincount(vertex) if len(vertex) > graph.n else None,
        )
    links = links if options.sweep else None
    return Linked(graph=graph, links=links, order=order, vertex=vertex, search=search)


def _nearest_links(links: csr_array, k: int) -> csr_array:
    return keep_best(links, -links.data.astype(float), k)[0]
