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
from hopmap.graph.structure import Graph, entry_rows, keep_best, with_data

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
    """Whether `values` obey what the weights of a fuzzy union must."""
    listed = least_degree(graph)
    if values.min() < 0 or values.max() > 1 + _ROUNDING or listed < 3:
        return False
    if np.abs(values - values[graph.mirror]).max() > _ROUNDING:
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
    fixed: np.ndarray
    """The inputs of `FIXED_NAMES`, each scaled to about unit size."""

    @classmethod
    def of(cls, graph: Graph, edges: Edges, values: np.ndarray) -> Self:
        values, rows, k = values.astype(np.float32).clip(0, 1), entry_rows(graph.arcs), graph.k
        rank = _ranks(graph, values)
        # The floor stands for weights too small to tell apart once rounded.
        log_weight = np.log(values + _ROUNDING)
        greatest = keep_best(with_data(graph.arcs, values), values, k)[0]
        kth = np.log(_row_minima(greatest) + _ROUNDING)
        total = np.log2(edges.least_degree + 1)
        entries = np.c_[edges.forward, edges.backward]
        ends, weight = rows[entries], values[edges.forward]
        sums, fixed = greatest.sum(axis=1), np.empty((len(weight), len(FIXED_NAMES)), np.float32)
        for start in range(0, len(weight), _BLOCK):
            block = slice(start, start + _BLOCK)
            own, both, at = weight[block], entries[block], ends[block]
            fixed[block] = np.c_[
                4 * own - 1.5,
                log_weight[both[:, 0]] / 2 + 1,
                np.log(1 - own + _ROUNDING) / 3,
                own > 1 - _ROUNDING / 10,
                np.arcsinh(4 * (rank[both] / k - 1)),
                np.arcsinh(3 * (log_weight[both] - kth[at])),
                kth[at] / 2 + 1,
                3 * np.log(sums[at] / total + 0.1) - 1,
            ]
        return cls(weight, ends, float(total), fixed)

    def inputs(self, block: slice, memberships: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """Those of `FIXED_NAMES` and `RESIDUAL_NAMES`, for a block of the edges."""
        part = replace(self, weight=self.weight[block], ends=self.ends[block])
        return np.hstack([self.fixed[block], *part.residuals(memberships[block], sums)])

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
    """How many entries of its row weigh more than each, so that the numbering breaks no tie."""
    key = 2.0 * entry_rows(graph.arcs) - values
    first = np.repeat(graph.arcs.indptr[:-1], graph.out_degree)
    return np.searchsorted(np.sort(key), key) - first


def _row_minima(matrix: csr_array) -> np.ndarray:
    return np.minimum.reduceat(np.r_[matrix.data, np.inf], matrix.indptr[:-1]).clip(max=1)
