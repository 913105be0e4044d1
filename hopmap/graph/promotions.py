"""Links that a shop adds to its lists whatever is near: pins, random slots and fallback lists.

One such link in a list ties every part of the graph to every other, and flattens the density. The
two ends of a true link nearly always list a common neighbour. So a whole class of links is taken
for promoted if its ends hardly ever do, in a graph where those of other links do.
"""

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.copies import near_heaps, repeated_lists
from hopmap.graph.entries import listed_by_both, pattern_of, sample_arcs, sources_of

_SAMPLED_ROWS, _FEWEST_VERTICES, _FEWEST_ARCS = 120, 100, 40
# The last place of true lists has a share of unrelated ends at most 0.17 above the mean.
_MOSTLY, _MARGIN = 0.75, 0.3
# A vertex that is listed this many times as often as the mean is no sign that two others are near.
_POPULAR = 4


def promoted_links(links: csr_array, positions: np.ndarray | None) -> np.ndarray | None:
    """Which entries of directed `links` are promoted, if any are.

    The classes are the links to one vertex that most lists hold, those at one place of the lists
    as written, and those of lists that recur.
    """
    n, lengths = links.shape[0], np.diff(links.indptr)
    if n < _FEWEST_VERTICES or lengths.max() > min(2 * np.median(lengths) + 3, n / 4):
        return None
    pattern, in_degree = pattern_of(links), np.bincount(links.indices, minlength=n)
    recurs, is_pin = repeated_lists(pattern), in_degree > n / 2

    def survey(among: np.ndarray, telling: np.ndarray) -> tuple[np.ndarray, ...]:
        """The sources and entries of some arcs, and whether their ends share no telling vertex."""
        sources, entries = sample_arcs(links, among, _SAMPLED_ROWS)
        return sources, entries, listed_by_both(pattern, sources, entries) @ (1 * telling) == 0

    ordinary = ~(recurs | near_heaps(pattern)) if recurs.any() else ~recurs
    _, entries, is_unrelated = survey(ordinary, in_degree <= _POPULAR * lengths.mean())
    if len(entries) < _FEWEST_ARCS:
        return None
    usual, is_promoted = is_unrelated.mean(), np.zeros(links.nnz, bool)
    limit = max(_MOSTLY, usual + _MARGIN)
    if is_pin.any():
        odd = _odd(links.indices[entries], is_unrelated, limit)
        is_promoted |= np.isin(links.indices, odd[is_pin[odd]])
    if positions is not None and len(odd := _odd(positions[entries], is_unrelated, limit)):
        is_promoted |= np.isin(positions, odd)
    if len(entries := np.flatnonzero(is_promoted)):
        # A pinned item keeps the links of its true neighbours, which it returns.
        sources = sources_of(links, entries)
        is_promoted[entries] = pattern[links.indices[entries], sources] == 0
    if recurs.any():
        # Equal lists have the same least member.
        least = links.indices.take(links.indptr[:-1], mode="clip")
        sources, _, is_unrelated = survey(recurs, ~is_pin)
        odd = _odd(least[sources], is_unrelated, usual + _MARGIN)
        is_promoted |= np.repeat(recurs & np.isin(least, odd), lengths)
    return is_promoted if is_promoted.any() else None


def _odd(classes: np.ndarray, is_unrelated: np.ndarray, limit: float) -> np.ndarray:
    """The classes in which the share of unrelated arcs is above `limit`."""
    counts = np.bincount(classes)
    is_odd = np.bincount(classes, is_unrelated) > limit * counts
    return np.flatnonzero(is_odd & (counts >= _FEWEST_ARCS))
