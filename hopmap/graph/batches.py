"""Lists that take a fixed number from each batch, as BBKNN's do, and so are no nearest few."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.entries import entries_of, sources_of

_SAMPLED_ENTRIES = 200_000


def is_drawn_by_batch(links: csr_array, distances: np.ndarray | None) -> bool:
    """`distances` are any values that grow with the links' lengths."""
    return _splits_alike(links) or (distances is not None and _skips_nearer(links, distances))


def _splits_alike(links: csr_array) -> bool:
    """Whether some row number splits every list at the same place, as if batches were stacked."""
    lengths = np.diff(links.indptr)
    k = int(np.median(lengths))
    rows = np.flatnonzero(lengths == k)[:: len(lengths) // 2000 + 1]
    lists = links.indices[links.indptr[rows, None] + np.arange(k)]
    # Below 100 rows, a few near the middle could lie between all the others by chance.
    return len(rows) >= 100 and any(
        (each[:, :-1].max(axis=0) < each[:, 1:].min(axis=0)).any()
        for each in (lists, np.sort(np.c_[lists, rows]))
    )


def _skips_nearer(links: csr_array, distances: np.ndarray) -> bool:
    """Whether lists often pass over a nearer vertex, but never over the nearest.

    An approximate search or a filter would miss the nearest as often as any other.
    """
    arcs = np.arange(0, links.nnz, links.nnz**2 // links.shape[0] // _SAMPLED_ENTRIES + 1)
    arcs = arcs[np.diff(links.indptr)[links.indices[arcs]] > 0]
    sources = sources_of(links, arcs)
    arc, entries = entries_of(links, links.indices[arcs])
    own, theirs = distances[arcs][arc], distances[entries]
    is_back = links.indices[entries] == sources[arc]
    if not np.allclose(own[is_back], theirs[is_back], rtol=1e-3):
        return False  # Ranks, or scores on each list's own scale.
    length, unreturned = np.bincount(arc), np.bincount(arc, is_back) == 0
    farther = np.bincount(arc, theirs > own + 1e-3 * np.abs(own))[unreturned]
    skips, first_skipped = np.count_nonzero(farther), np.sum(farther == length[unreturned])
    return bool(skips > 100 + 0.1 * len(farther) and first_skipped < 0.1 * skips / length.mean())
