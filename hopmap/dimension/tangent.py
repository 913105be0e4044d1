"""The dimension of the flat pieces that a point cloud is made of, where it shows them."""

import numpy as np

from hopmap.graph.search import nearest
from hopmap.graph.structure import Graph

_SAMPLED_PATCHES = 48
_SPECTRAL_GAP = 5.0


def tangent_dimension(graph: Graph, estimate: float) -> int | None:
    """How many axes small patches of points have, if their variance ends abruptly near `estimate`.

    Clumps on a plane read below 2 by their distances, but their patches still have two axes.
    """
    size = 4 * round(estimate) + 12
    if graph.points is None or graph.n < 4 * size:
        return None
    rows = np.linspace(0, graph.n - 1, _SAMPLED_PATCHES).astype(int)
    patches = graph.points[nearest(graph.points, size, rows=rows).indices].astype(float)
    spectra = np.linalg.svd(patches - patches.mean(axis=1, keepdims=True), compute_uv=False)
    variance = np.r_[np.median(spectra / spectra[:, :1], axis=0) ** 2, 0]
    axes = np.flatnonzero(variance[:-1] > _SPECTRAL_GAP * variance[1:]) + 1
    # Boundaries and curvature make estimates fall short more often than overshoot.
    plausible = axes[(axes > 0.75 * estimate) & (axes < 1.75 * estimate)]
    return int(plausible[0]) if len(plausible) else None
