"""Copies of one point, as coordinates and as links show them."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

# Points this close, beside the gaps in a small sample, differ only by rounding.
_ROUNDING, _SAMPLE = 1e-5, 64
# A grid parts copies that straddle a cell's edge, so there are several, with cells far wider.
_GRIDS, _CELL = 3, 16
# By chance two outliers may list the very same vertices, but hardly this many.
_HEAP = 4


def first_copy(points: np.ndarray) -> np.ndarray:
    """For each row, the first that equals it up to rounding."""
    n = len(points)
    first = np.arange(n)
    # Equal points have equal keys, and sorting those is far quicker than sorting rows.
    keys = sum(np.pi**axis * column.astype(float) for axis, column in enumerate(points.T[:4]))
    if not np.diff(np.sort(keys)).all():
        # Adding zero turns −0.0 into 0.0, after which equal points have equal bytes.
        as_bytes = (points + 0).view(np.dtype((np.void, points.itemsize * points.shape[1])))[:, 0]
        _, rows, spot = np.unique(as_bytes, return_index=True, return_inverse=True)
        first = rows[spot]
    distinct = np.flatnonzero(first == np.arange(n))
    return first if len(distinct) < 3 else _first_near_copy(points, distinct)[first]


def _first_near_copy(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    sample = points[rows[:: len(rows) // _SAMPLE + 1]].astype(float)
    gaps = squareform(pdist(sample)) + np.diag(np.full(len(sample), np.inf))
    # The upper quartile is a true gap even where most rows are near copies.
    tolerance = _ROUNDING * np.quantile(gaps.min(axis=1), 0.75)
    rng, first = np.random.default_rng(0), np.arange(len(points))
    axes = np.linalg.qr(rng.standard_normal((points.shape[1], 3)))[0] / (_CELL * tolerance)
    center, blocks = np.median(sample, axis=0), np.array_split(points, points.size // 2**20 + 1)
    places = np.concatenate([(block - center) @ axes for block in blocks])
    for grid in range(_GRIDS):
        cells = np.floor(places[rows] + grid / _GRIDS) @ rng.uniform(1, 2, axes.shape[1])
        if np.diff(np.sort(cells)).all():
            continue
        _, leader, cell = np.unique(cells, return_index=True, return_inverse=True)
        leader = rows[leader[cell]]
        later = np.flatnonzero(leader != rows)
        gaps = np.linalg.norm(points[rows[later]] - points[leader[later]].astype(float), axis=1)
        copies = later[gaps < tolerance]
        first[rows[copies]] = leader[copies]
        first, rows = first[first], np.delete(rows, copies)
    return first


def near_heaps(arcs: csr_array, *, directed: bool = True) -> np.ndarray:
    """Which vertices are, or list, a point that has more copies than a list has places.

    A search breaks their ties the same way each time, so most copies list the very same few,
    which look like the hubs of a very high dimension.
    """
    n, lengths = arcs.shape[0], np.diff(arcs.indptr)
    listing = csr_array((np.ones(arcs.nnz, np.int8), arcs.indices, arcs.indptr), shape=arcs.shape)
    digest = listing @ np.random.default_rng(0).integers(2**48, size=n)
    in_order = np.sort(digest[lengths >= _HEAP])
    repeated = in_order[_HEAP - 1 :][in_order[_HEAP - 1 :] == in_order[: 1 - _HEAP]]
    if not len(repeated):
        return np.zeros(n, bool)

    def listed_by(vertices: np.ndarray) -> np.ndarray:
        return (vertices.astype(np.int32) @ listing > 0).astype(np.int32)

    in_heap = np.isin(digest, repeated)
    if directed:
        # Copies list only each other, whereas bestsellers list others than their fans do.
        is_closed = listing @ listed_by(in_heap) >= lengths - 1
        in_heap &= listing @ is_closed.astype(np.int32) == lengths
    return listing @ listed_by(in_heap) > 0
