"""The log ratio at each vertex, at the scale that suits the place.

Wide smoothing blurs a small spot, and narrow smoothing leaves noise. So the estimate is a sum of
bands, each with a gain that a small network sets from how far the bands stand out from chance,
there and in the whole graph. A second network corrects it by `edge_terms`. `training.compare`
fits both.
"""

import numpy as np
from scipy.special import expit, logit

from hopmap.compare.edges import edge_terms
from hopmap.compare.scales import Scales
from hopmap.graph.structure import Graph, with_data
from hopmap.models.mlp import load_model
from hopmap.runtime.threads import by_blocks
from hopmap.solvers.diffusion import diffused

MODEL, EDGE_MODEL = "compare_gains", "compare_edges"


def log_ratio(graph: Graph, scales: Scales) -> tuple[np.ndarray, np.ndarray]:
    """The estimate, and how far it would vary between samples. That leaves out the blur."""
    evidence, first, second = Evidence(graph, scales), load_model(MODEL), load_model(EDGE_MODEL)
    gains = by_blocks(lambda rows: first(evidence.of(rows)), graph.n)
    estimate = np.vecdot(gains, scales.bands)
    terms = edge_terms(graph, scales, estimate)
    corrections = by_blocks(lambda rows: second(evidence.with_terms(terms, rows)), graph.n)
    estimate = estimate.astype(float) + np.vecdot(corrections, terms)
    noise = np.diff(gains, prepend=0) * scales.noise.T
    variance = np.vecdot(noise @ scales.correlation, noise)
    # A log ratio is the noisier, the rarer either group is there. Taking the share at the
    # estimate itself would let the error outgrow a large ratio (Hauck and Donner, 1977).
    share = expit(estimate / 2 + logit(scales.share))
    variance *= scales.share * (1 - scales.share) / (share * (1 - share))
    # The data chose the gains, so the error stays above those of the widest scale and of all.
    least = np.maximum(scales.noise[-1] ** 2, 1 / (graph.n * scales.share * (1 - scales.share)))
    return estimate, np.sqrt(np.maximum(variance, least))


class Evidence:
    """What the networks read. None of it changes when the groups swap names."""

    def __init__(self, graph: Graph, scales: Scales) -> None:
        self._scales, energy = scales, scales.band.T**2
        self._nearby = diffused(graph.union, energy, 3)
        # Where a vertex stands among its neighbours tells how far they speak for it.
        degree = np.diff(graph.union.indptr) + 1
        overlap = with_data(graph.union, graph.shared).sum(axis=1) / degree / graph.k
        own = np.log(np.c_[graph.in_degree + 1, degree, overlap + 0.02]).astype(np.float32)
        around = diffused(graph.union, own, 1)
        self._standing = np.c_[own - around, around[:, 2]]
        rarity = np.log(scales.share * (1 - scales.share))
        # About how many independent neighbourhoods those means rest on.
        support = np.log(np.sum(scales.noise[0] ** 2 * scales.share * (1 - scales.share)))
        tails = np.mean(self._nearby > 6, axis=0)
        self._overall = np.r_[np.log(energy.mean(axis=0) + 0.01), np.sqrt(tails), rarity, support]

    def of(self, rows: slice | np.ndarray) -> np.ndarray:
        scales = self._scales
        ratio, noise, band = (
            each[:, rows] for each in (scales.log_ratio, scales.noise, scales.band)
        )
        side = np.sign(ratio[2])
        local = [
            np.asinh(side * ratio / noise),
            np.asinh(side * band),
            np.log(self._nearby[rows].T + 0.1),
            np.log(noise[::2]),
            [np.abs(ratio[2]), side * (2 * scales.share - 1)],
        ]
        overall = np.tile(self._overall, (len(side), 1))
        return np.c_[np.concatenate(local).T, self._standing[rows], overall].astype(np.float32)

    def with_terms(self, terms: np.ndarray, rows: slice | np.ndarray) -> np.ndarray:
        side = np.sign(self._scales.log_ratio[2, rows, None])
        return np.c_[self.of(rows), np.asinh(4 * side * terms[rows])]
