"""A second look at the log ratio, which stops at the edges that the first has found.

Plain smoothing blurs the rim of an enriched spot. Here the first estimate and its residuals are
smoothed again, along all links and along those whose ends agree, as in a bilateral filter
(Tomasi and Manduchi, 1998). A network weighs the results place by place.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from hopmap.compare.scales import STEPS, Scales
from hopmap.graph.structure import Graph, entry_rows, with_data
from hopmap.solvers.diffusion import link_weights

_WALKS = (1, 3, 8)
TERMS = (
    *(f"what scale {steps} adds" for steps in STEPS),
    *("estimate", "own residual"),
    *(
        f"{name} after {steps} {walk} steps"
        for walk in ("plain", "bilateral")
        for steps in _WALKS
        for name in ("change of the estimate", "residual")
    ),
)
# A link counts 1/e as much for each step of this size in the log ratio.
_EDGE_HEIGHT = 0.4


def edge_terms(graph: Graph, scales: Scales, estimate: np.ndarray) -> np.ndarray:
    """A column for each of `TERMS`. All change sign when the groups swap names."""
    union, share = graph.union, scales.share
    expected = scales.rows * expit(estimate + logit(share))
    residual = (scales.seconds - expected) / (share * (1 - share))
    start = np.stack([estimate, residual, scales.rows], axis=1, dtype=np.float32)
    step = np.abs(start[entry_rows(union), 0] - start[union.indices, 0])
    plain = with_data(union, np.ones(union.nnz, np.float32))
    bilateral = with_data(union, link_weights(graph).data * np.exp(-step / _EDGE_HEIGHT))
    own = np.asinh(residual / (scales.rows + 1)) / 3
    terms = [*scales.bands.T, estimate, own, *_smoothed(plain, start), *_smoothed(bilateral, start)]
    return np.stack(terms, axis=1, dtype=np.float32)


def _smoothed(weights: csr_array, values: np.ndarray) -> list[np.ndarray]:
    """At each of `_WALKS`, how far the estimate has moved since the last, and the mean residual."""
    # The slight weight on staying put keeps a vertex with no links where it is.
    stay, terms, before = np.float32(1e-6), [], values[:, 0]
    total = weights.sum(axis=1)[:, None] + stay
    for steps in range(1, _WALKS[-1] + 1):
        values = (weights @ values + stay * values) / total
        if steps in _WALKS:
            estimate, residual, rows = values.T
            terms += [estimate - before, np.asinh(residual / (rows + 0.1))]
            before = estimate
    return terms
