"""Which vertices are copies of one point, as far as the input shows."""

import numpy as np
from scipy.sparse import csgraph, csr_array

from hopmap.graph.entries import sources_of
from hopmap.graph.structure import Graph, entry_rows

# A search that expands ‖x − y‖² leaves copies up to this share of their radius apart.
_ROUNDING = 0.01
# The radii of distinct points differ by more than this share of their distance, all but always.
_AGREEMENT = 0.002
# In fewer dimensions, or with shorter lists, distinct points may rank all others alike by chance.
_LEAST_DIMENSION, _LEAST_LENGTH = 4, 14


def duplicate_groups(graph: Graph, *, merged: bool, dimension: float | None) -> np.ndarray | None:
    """A number for each set of equal rows, largest first, and −1 for a row that has no copy.

    If `merged`, equal rows already share a vertex. None if the graph cannot show copies.
    """
    if merged:
        point = np.arange(graph.n)
    elif graph.distances is not None:
        point = _joined(graph, _of_no_length(graph, graph.distances))
    elif _order_tells(graph, dimension):
        point = _joined(graph, _between_twins(graph))
    else:
        return None
    rows = np.bincount(point, graph.weights)
    number = np.full(len(rows), -1, np.int32)
    repeated = np.flatnonzero(rows > 1)
    number[repeated[np.argsort(-rows[repeated], kind="stable")]] = np.arange(len(repeated))
    return number[point]


def _order_tells(graph: Graph, dimension: float | None) -> bool:
    is_ranked = graph.ranks is not None and not graph.recovered and graph.k >= _LEAST_LENGTH
    return is_ranked and (dimension or 0) >= _LEAST_DIMENSION


def _joined(graph: Graph, arcs: np.ndarray) -> np.ndarray:
    """The components that these arcs make."""
    ends = sources_of(graph.arcs, arcs), graph.arcs.indices[arcs]
    links = csr_array((np.ones(len(arcs)), ends), shape=graph.arcs.shape)
    return csgraph.connected_components(links, directed=False)[1]


def _of_no_length(graph: Graph, lengths: np.ndarray) -> np.ndarray:
    """Arcs of length 0, and short ones whose ends agree in radius far better than that explains."""
    rows, radius = entry_rows(graph.arcs), np.zeros(graph.n, lengths.dtype)
    np.maximum.at(radius, rows, lengths)
    short = np.flatnonzero(lengths <= _ROUNDING * radius[rows])
    gap = np.abs(radius[rows[short]] - radius[graph.arcs.indices[short]])
    return short[(lengths[short] == 0) | (gap <= _AGREEMENT * lengths[short])]


def _between_twins(graph: Graph) -> np.ndarray:
    """Arcs to a nearest neighbour that lists the vertex back, and all others in the same order."""
    assert graph.ranks is not None
    arcs, ranks = graph.arcs, graph.ranks
    first = np.flatnonzero(ranks == 0)
    source, target = np.flatnonzero(graph.out_degree), arcs.indices[first]
    # A digest of each list's members, with the vertex itself, rules out nearly all at once.
    code = np.random.default_rng(0).integers(2**40, size=graph.n)
    digest = arcs @ code + code
    alike = (digest[source] == digest[target]) & (graph.out_degree[source] >= _LEAST_LENGTH)
    first, source, target = first[alike], source[alike], target[alike]

    def others(owner: np.ndarray, twin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rank of each member of the owners' lists, were the twin left out, and its pair."""
        lists = csr_array((ranks, arcs.indices, arcs.indptr), shape=arcs.shape)[owner]
        pair = entry_rows(lists)
        is_twin = lists.indices == twin[pair]
        return (lists.data - (lists.data > lists.data[is_twin][pair]))[~is_twin], pair[~is_twin]

    (ours, pair), (theirs, _) = others(source, target), others(target, source)
    return first[np.bincount(pair, ours != theirs, len(first)) == 0]
