"""The weights of UMAP's fuzzy union, which scanpy stores as `connectivities`.

Each list has memberships a_ij = exp(−(r_ij − ρ_i) / σ_i), which start at 1 and sum to
log₂(k + 1), and an edge weighs w = a_ij + a_ji − a_ij a_ji. These equations leave many splits of
w open, so the rounds of `learned` propose one, and are shown how far it is from solving them.
Source: McInnes, Healy and Melville (2018).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from hopmap.direction.messages import Edges
from hopmap.direction.probability import least_degree
from hopmap.graph.structure import Graph, keep_best, with_data

SHARE_CHANNEL = 2
"""Of a state: a_ij / w if i lists j, stretched to run from −1 to 1."""

_OF_AN_END = ("rank of w", "w over the k-th", "k-th w", "sum of the k greatest w")
FIXED_NAMES = (
    *("w", "log w", "log(1 - w)", "w is 1"),
    *(f"{name} at {end}" for name in _OF_AN_END for end in "ij"),
)
RESIDUAL_NAMES = ("a at i", "a at j", "excess sum at i", "excess sum at j", "excess union")

# Weights may have been rounded to three decimals.
_ROUNDING = 1e-3
# A subset of the cells keeps the equations only for those that kept their whole lists.
_LEAST_INTACT = 0.8
_BLOCK = 2**14


def is_fuzzy_union(graph: Graph, values: np.ndarray) -> bool:
    """Whether symmetric `values` obey what the weights of a fuzzy union must."""
    listed = least_degree(graph)
    if values.min() < 0 or values.max() > 1 + _ROUNDING or listed < 3:
        return False
    greatest = keep_best(with_data(graph.arcs, values), values, listed)[0]
    total = np.log2(listed + 1)
    intact = (greatest.max(axis=1).toarray() > 1 - _ROUNDING) & (
        greatest.sum(axis=1) > total - listed * _ROUNDING
    )
    # An edge weighs no more than its memberships together, and counts at both ends. Ties for the
    # nearest neighbour can add a little.
    return bool(intact.mean() >= _LEAST_INTACT and values.sum() < 2.2 * total * graph.n)


@dataclass(frozen=True)
class FuzzyUnion:
    """Its arrays have a row for each of `Edges`, and a column for each end where that matters."""

    weight: np.ndarray
    ends: np.ndarray
    total: float
    """What each list's memberships sum to."""
    rank: np.ndarray
    """How many entries at each end weigh more, so that the numbering breaks no tie."""
    k: int
    at_vertex: np.ndarray
    """The log of each vertex's k-th weight, and the sum of its k greatest as an input."""

    @classmethod
    def of(cls, graph: Graph, edges: Edges, values: np.ndarray) -> Self:
        values, total = values.astype(np.float32).clip(0, 1), np.log2(edges.least_degree + 1)
        greatest = keep_best(with_data(graph.arcs, values), values, graph.k)[0]
        # The floor stands for weights too small to tell apart once rounded.
        kth = np.log(_row_minima(greatest) + _ROUNDING)
        at_vertex = np.c_[kth, 3 * np.log(greatest.sum(axis=1) / total + 0.1) - 1].astype("f4")
        entries = np.c_[edges.forward, edges.backward]
        rank, ends = _ranks(graph, values)[entries], graph.arcs.indices[entries[:, ::-1]]
        return cls(values[edges.forward], ends, float(total), rank, graph.k, at_vertex)

    def part(self, block: slice) -> Self:
        """Of some edges. The inputs of all would take as much room as the rest of a job."""
        return replace(
            self, weight=self.weight[block], ends=self.ends[block], rank=self.rank[block]
        )

    def fixed(self) -> list[np.ndarray]:
        """The columns of `FIXED_NAMES`, each scaled to about unit size."""
        weight, at_ends = self.weight[:, None], self.at_vertex.take(self.ends, axis=0)
        log_weight, kth = np.log(weight + _ROUNDING), at_ends[..., 0]
        return [
            4 * weight - 1.5,
            log_weight / 2 + 1,
            np.log(1 - weight + _ROUNDING) / 3,
            weight > 1 - _ROUNDING / 10,
            np.arcsinh(4 * (self.rank / np.float32(self.k) - 1)),
            np.arcsinh(3 * (log_weight - kth)),
            kth / 2 + 1,
            at_ends[..., 1],
        ]

    def memberships(self, probability: np.ndarray, share: np.ndarray) -> np.ndarray:
        """The expected a at each end. Training passes tensors here and to `residuals`."""
        return probability * self.weight[:, None] * (1 + share) / 2

    def residuals(self, memberships: np.ndarray, sums: np.ndarray) -> list[np.ndarray]:
        """The columns of `RESIDUAL_NAMES`, given each vertex's sum of `memberships`."""
        a, b = memberships[:, :1], memberships[:, 1:]
        return [
            3 * memberships - 1,
            (3 * (sums[self.ends] - self.total)).clip(-3, 3),
            (10 * (a + b - a * b - self.weight[:, None])).clip(-3, 3),
        ]


def _ranks(graph: Graph, values: np.ndarray) -> np.ndarray:
    ranks, indptr = np.empty(len(values), np.uint16), graph.arcs.indptr
    for start in range(0, graph.n, _BLOCK):
        bounds = indptr[start : start + _BLOCK + 1]
        entries = slice(bounds[0], bounds[-1])
        first = np.repeat(bounds[:-1] - bounds[0], np.diff(bounds))
        key = 2.0 * first - values[entries]
        ranks[entries] = np.searchsorted(np.sort(key), key) - first
    return ranks


def _row_minima(matrix: csr_array) -> np.ndarray:
    return np.minimum.reduceat(np.r_[matrix.data, np.inf], matrix.indptr[:-1]).clip(max=1)
