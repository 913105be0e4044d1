"""Whether the order of a graph's lists, or of its values, tells who is nearer.

In a list that runs from near to far, overlap falls and fewer arcs are returned. Sorting by id,
price or popularity can fake that, but then every list puts any two vertices in the same order.
"""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.entries import entries_of, sample_arcs, sources_of

Trend = Literal[-1, 0, 1]
"""1 if keys grow with distance, −1 if they fall, and 0 if the links do not say."""

_ENTRIES_READ, _ARCS = 400_000, (400, 8000)
# Exact lists of 200-dimensional noise, the faintest case, have a correlation of about 0.07.
_FAINTEST = 0.05
# Neighbours agree on the order of about two pairs in three, and copies on all.
_UNANIMOUS = 0.93
# Most lists show their order so plainly that an eighth of the sample leaves no doubt.
_PLAIN, _PLAINLY_SPLIT = 0.25, 0.87
# Ties are frequent if a tenth of the keys in a sample of the lists repeat one of their list.
_ROWS_READ, _OFTEN = 100, 0.1


def trend(links: csr_array, keys: np.ndarray) -> Trend:
    """How `keys`, one for each entry of `links`, go with distance, on a sample of the arcs."""
    n, indptr = links.shape[0], links.indptr
    if is_nearly_complete(links):
        return _trend_of_profiles(csr_array((keys, links.indices, indptr), shape=links.shape))
    count = int(np.clip(_ENTRIES_READ * n // links.nnz, *_ARCS))
    glance = _trend_of_arcs(links, keys, max(count // 8, _ARCS[0]), _PLAIN, _PLAINLY_SPLIT)
    return glance or _trend_of_arcs(links, keys, count, _FAINTEST, _UNANIMOUS)


def _trend_of_arcs(
    links: csr_array, keys: np.ndarray, count: int, faintest: float, unanimous: float
) -> Trend:
    n = links.shape[0]
    arcs = np.random.default_rng(0).choice(links.nnz, min(count, links.nnz), replace=False)
    sources, targets = sources_of(links, arcs), links.indices[arcs]
    (own, own_entry), (theirs, their_entry) = entries_of(links, sources), entries_of(links, targets)

    def mean(arc: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(arc, values, len(arcs)) / np.bincount(arc, minlength=len(arcs)).clip(1)

    def steps(arc: np.ndarray, entries: np.ndarray) -> np.ndarray:
        return np.sign(np.diff(keys[entries].astype(float)))[np.diff(arc) == 0]

    if abs((by_id := steps(own, own_entry)).sum()) >= unanimous * len(by_id):
        return 0
    members = own * n + links.indices[own_entry], theirs * n + links.indices[their_entry]
    _, in_own, in_theirs = np.intersect1d(*members, assume_unique=True, return_indices=True)
    agree = steps(own[in_own], own_entry[in_own]) == steps(own[in_own], their_entry[in_theirs])
    if agree.sum() > unanimous * len(agree) + 1:
        return 0
    place = mean(own, np.sign(keys[arcs][own].astype(float) - keys[own_entry]))
    overlap = mean(theirs, np.bincount(in_theirs, minlength=len(theirs)))
    returned = mean(theirs, links.indices[their_entry] == sources[theirs]) > 0
    fall = -(_correlation(place, overlap) + _correlation(place, returned)) / 2
    if abs(fall) < max(faintest, 2.5 / np.sqrt(len(arcs))):
        return 0
    return 1 if fall > 0 else -1


def is_nearly_complete(links: csr_array) -> bool:
    return bool(np.median(np.diff(links.indptr)) >= 0.9 * (links.shape[0] - 1))


def are_often_tied(links: csr_array, keys: np.ndarray) -> bool:
    """Whether `keys` are so coarse, as rounded scores are, that the order of ties matters."""
    sources, entries = sample_arcs(links, np.ones(links.shape[0], bool), _ROWS_READ)
    return len(np.unique(sources + 1j * keys[entries])) < (1 - _OFTEN) * len(entries)


def untied(links: csr_array, keys: np.ndarray) -> np.ndarray:
    """Keys with frequent ties broken at random.

    Broken by number, they would put the same vertices first in every list, which reads as a slope.
    """
    if not are_often_tied(links, keys):
        return keys
    return np.searchsorted(np.unique(keys), keys) + np.random.default_rng(0).random(len(keys))


def order_within_ties(links: csr_array, keys: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """How far each entry stands behind the mean of those in its list that have the same key."""
    rows = np.repeat(np.arange(links.shape[0]), np.diff(links.indptr))
    levels = np.unique(keys)
    tie = np.unique(rows * len(levels) + np.searchsorted(levels, keys), return_inverse=True)[1]
    return positions - (np.bincount(tie, positions) / np.bincount(tie))[tie]


def _trend_of_profiles(matrix: csr_array) -> Trend:
    """Where all list all, a vertex sees the others much as its nearest neighbour does."""

    def profiles(rows: np.ndarray) -> np.ma.MaskedArray:
        values = np.ma.masked_equal(matrix[rows].toarray().astype(float), 0)
        return values - values.mean(axis=1, keepdims=True)

    own = profiles(np.arange(0, matrix.shape[0], matrix.shape[0] // 64 + 1))
    least, most = (profiles(pick(axis=1)) for pick in (own.argmin, own.argmax))
    lead = _correlation(*(each.filled(0).ravel() for each in (own, least)))
    lead -= _correlation(*(each.filled(0).ravel() for each in (own, most)))
    return 0 if abs(lead) < _FAINTEST else 1 if lead > 0 else -1


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    if len(first) < 3 or not (first.std() and second.std()):
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])
