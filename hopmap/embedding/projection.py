"""The straight-line view of a point cloud: classical scaling of its Euclidean distances."""

import numpy as np
from scipy.sparse.linalg import svds

from hopmap.graph.strays import Bulk
from hopmap.solvers.arrangement import with_fixed_signs

_SAMPLE_ENTRIES = 2**21


def project(points: np.ndarray, n_components: int) -> np.ndarray:
    """The leading principal components, or the centred points themselves if they fit.

    Strays have no say in the centre or the axes. Among principal components they lie just outside.
    """
    n, columns = points.shape
    bulk, layout = Bulk.of(points), np.zeros((n, n_components))
    usual = np.delete(points, bulk.strays, axis=0) if len(bulk.strays) else points
    center = usual.mean(axis=0, dtype=np.float64)
    if columns <= n_components:
        layout[:, :columns] = points - center
        return layout
    if len(bulk.strays):
        points = points.clip(bulk.center - 1.5 * bulk.reach, bulk.center + 1.5 * bulk.reach)
    step = max(1, min(points.size // _SAMPLE_ENTRIES, n // 1000))
    axes = _principal_axes(usual[::step] - center, n_components)
    blocks = np.array_split(points, points.size // _SAMPLE_ENTRIES + 1)
    layout[:, : len(axes)] = np.concatenate([(block - center) @ axes.T for block in blocks])
    return with_fixed_signs(layout)


def _principal_axes(sample: np.ndarray, count: int) -> np.ndarray:
    if sample.shape[1] <= 512:
        return np.linalg.eigh(sample.T @ sample)[1].T[::-1][:count]
    if min(sample.shape) <= 4 * count + 64:
        return np.linalg.svd(sample, full_matrices=False)[2][:count]
    return svds(sample / np.abs(sample).max(), count, tol=1e-4, rng=0)[2][::-1]
