"""Copies of one point, as coordinates and as links show them."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

from hopmap.graph.entries import pattern_of, sample_arcs

# Points this close, beside the gaps in a small sample, differ only by rounding.
_ROUNDING, _SAMPLE = 1e-5, 64
# A grid parts copies that straddle a cell's edge, so there are several, with cells far wider.
_GRIDS, _CELL = 3, 16
# By chance two outliers may list the very same vertices, but hardly this many.
_HEAP = 4
_SAMPLED_ROWS = 400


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


def repeated_lists(pattern: csr_array) -> np.ndarray:
    """Which vertices have the very same list as several others."""
    digest = pattern @ np.random.default_rng(0).integers(2**48, size=pattern.shape[0])
    in_order = np.sort(digest[np.diff(pattern.indptr) >= _HEAP])
    repeated = in_order[_HEAP - 1 :][in_order[_HEAP - 1 :] == in_order[: 1 - _HEAP]]
    return np.isin(digest, repeated)


def near_heaps(arcs: csr_array, *, directed: bool = True) -> np.ndarray:
    """Which vertices are, or list, a point that has more copies than a list has places.

    A search breaks their ties the same way each time, so most copies list the very same few,
    which look like the hubs of a very high dimension.
    """
    listing, lengths = pattern_of(arcs), np.diff(arcs.indptr)
    if not (in_heap := repeated_lists(listing)).any():
        return in_heap

    def listed_by(vertices: np.ndarray) -> np.ndarray:
        return (vertices.astype(np.int32) @ listing > 0).astype(np.int32)

    if directed:
        # Copies list only each other, whereas bestsellers list others than their fans do.
        is_closed = listing @ listed_by(in_heap) >= lengths - 1
        in_heap &= listing @ is_closed.astype(np.int32) == lengths
    return listing @ listed_by(in_heap) > 0


def is_mostly_copies(links: csr_array, lengths: np.ndarray | None) -> bool:
    """Whether most vertices have a copy, in groups that are too small to be heaps.

    Copies list each other and the same others. Along a curve so do many distinct points, unless
    `lengths`, any values that grow with distance, are also the least there are.
    """
    n, code = links.shape[0], np.random.default_rng(0).integers(2**48, size=links.shape[0])
    digest, degrees = pattern_of(links) @ code + code, np.diff(links.indptr)
    sources, entries = sample_arcs(links, degrees > 0, _SAMPLED_ROWS)
    is_twin = digest[sources] == digest[links.indices[entries]]
    twins, rows = np.bincount(sources[is_twin], minlength=n), len(np.unique(sources))
    if np.count_nonzero((twins > 0) & (twins < degrees / 2)) > 0.95 * rows:
        return rows >= _SAMPLED_ROWS / 4
    if lengths is None:
        return False
    is_copy = is_twin & (lengths[entries] == lengths[entries].min()) & (twins < degrees)[sources]
    return len(np.unique(sources[is_copy])) > max(rows, _SAMPLED_ROWS / 2) / 2
