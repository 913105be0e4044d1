"""What the order and the lengths of a graph's lists add to its overlaps."""

import numpy as np

from hopmap.graph.structure import MUTUAL, OUTWARD, Graph
from hopmap.graph.summary import FILTERED_KINDS
from hopmap.solvers.overlap import graph_statistics

LISTS_MODEL = "dimension_lists"
PLACES = ("first", "second", "near third", "middle third", "far third", "last")
ARC_FACTS = ("overlap", "overlap spread", "returned", "hubness", "distinct targets")


def list_statistics(graph: Graph) -> np.ndarray:
    """`graph_statistics`, the spread of the lists' lengths, and `ARC_FACTS` at each of `PLACES`."""
    share = graph.out_degree / graph.k
    lengths = [share.mean(), share.std(), np.mean(share >= 1), np.mean(share == 0)]
    kinds = [graph.kind == kind for kind in FILTERED_KINDS]
    ranked = graph.ranks is not None
    by_place = _by_place(graph) if ranked else np.zeros(len(PLACES) * len(ARC_FACTS))
    return np.r_[graph_statistics(graph), lengths, kinds, ranked, by_place]


def _by_place(graph: Graph) -> np.ndarray:
    """The nearest few weigh most in the dimension that distances would give."""
    assert graph.ranks is not None
    length, lists = graph.out_degree, graph.union.data & OUTWARD > 0
    whole, ranks = np.repeat(length.astype(np.int16), length), graph.ranks.astype(np.int16)
    place = np.where(ranks < 2, ranks, 2 + 3 * ranks // whole).astype(np.int8)
    place[ranks == whole - 1] = len(PLACES) - 1
    place[np.repeat(~graph.is_ordinary, length)] = len(PLACES)
    shared, returned = graph.shared[lists], graph.union.data[lists] == MUTUAL
    facts: list = []
    for chosen in (np.flatnonzero(place == number) for number in range(len(PLACES))):
        if not len(chosen):
            facts += [0.0] * len(ARC_FACTS)
            continue
        overlap, listed = shared[chosen] / whole[chosen], np.bincount(graph.arcs.indices[chosen])
        mean = len(chosen) / graph.n
        facts += [np.log(overlap.mean() + 0.01), overlap.std(), returned[chosen].mean()]
        facts += [np.log(listed @ listed / len(chosen) / (1 + mean))]
        facts += [np.count_nonzero(listed) / graph.n / -np.expm1(-mean)]
    return np.array(facts)
