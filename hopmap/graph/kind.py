"""What kind of graph this is: its k, what a pipeline did to it, and whether it is kNN at all."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.batches import is_drawn_by_batch
from hopmap.graph.copies import near_heaps
from hopmap.graph.entries import listed_by_both, pattern_of, sample_arcs
from hopmap.graph.summary import Evidence

_STRAY_SHARE = 0.01
"""Vertices that may have lost links, as to a quality filter, without changing the graph's kind."""
# Where over this share of a subset's degrees are too low, the rest no longer show who lists whom.
_MOST_WORN = 0.1
# Nearest neighbours, even of 200-dimensional noise, return 15% of their arcs beyond chance, and
# half as many after filtering. Top lists by inner product or co-occurrence return 1 to 7%.
_LEAST_RETURNED = 0.08
# Between those, lists that are no metric's still leave far more vertices out than these.
_MOSTLY_HUBS = {"returned": 0.25, "never_listed": 0.3}
# Hubs in high dimension leave up to twice as many unlisted as the counts of 1 and 2 would foretell.
_FEWEST_UNLISTABLE, _SPIKE = 0.05, 10


def directed_kind(
    links: csr_array, returned: csr_array, distances: np.ndarray | None = None
) -> tuple[Evidence, int]:
    """The kind of a directed graph, and its k.

    `returned` holds the arcs that are, and `distances` are any values that grow with length.
    """
    n, lengths = links.shape[0], np.diff(links.indptr)
    counts = np.bincount(lengths[lengths > 0], minlength=lengths.max() + 2)
    k = int(np.quantile(lengths[lengths > 0], 0.5, method="lower"))
    # Where only some rows listed themselves, the rest have one neighbour more. At a tiny k, that
    # allowance would admit any sparse graph.
    off_by_one = max(counts[k - 1], counts[k + 1]) if k > 2 else 0
    is_even = counts[k] + off_by_one >= (1 - 2 * _STRAY_SHARE) * counts.sum()
    is_filtered = not is_even and _is_bounded(lengths[lengths > 0], counts)
    k = _longest_list(counts) if is_filtered else k
    if k >= n / 2 or not (is_even or is_filtered):
        return _by_degrees(lengths, "out-degrees"), k
    if fault := _not_by_distance(links, returned):
        return Evidence(kind="other", reason=fault), k
    if is_even and is_drawn_by_batch(links, distances):
        reason = (
            "Every list takes the same number from each batch of rows, as batch-balanced search "
            "(BBKNN) does. Send the plain nearest neighbours, such as of batch-corrected points."
        )
        return Evidence(kind="other", reason=reason), k
    if is_even:
        return Evidence(kind="knn", reason=f"Nearly every list has {k} entries."), k
    return _filter_of(links, returned, k), k


def unlistable_share(links: csr_array) -> float:
    """The share of vertices that have a full list but that nobody may list, or 0.

    Such are queries beside documents, and items that were filtered out before the search. Strays
    go unlisted too, but their lists overlap less, and many others are then listed only once.
    """
    in_degree = np.bincount(links.indices, minlength=links.shape[0])
    never, once, twice = np.bincount(in_degree, minlength=3)[:3].clip(1)
    fewest = max(_FEWEST_UNLISTABLE * len(in_degree), _SPIKE * once * max(once / twice, 1), 30)
    if never < fewest:
        return 0
    pattern = pattern_of(links)
    ordinary = (np.diff(links.indptr) > 0) & ~near_heaps(links)
    groups = ordinary & (in_degree == 0), ordinary & (in_degree > 0)
    if groups[0].sum() < fewest or not groups[1].any():
        return 0
    samples = (listed_by_both(pattern, *sample_arcs(links, group, 1000)) for group in groups)
    unlisted, listed = (shared.nnz / shared.shape[0] for shared in samples)
    return float(groups[0].sum() / ordinary.sum()) if unlisted > 0.95 * listed else 0


def union_kind(degrees: np.ndarray, asked: int | None) -> tuple[Evidence, int]:
    """The kind of an undirected graph, and its k: the least degree, strays aside."""
    # No vertex of a union graph has fewer than k links and many have just k, so the histogram
    # has a cliff there. Strays make smaller steps below it.
    counts = np.bincount(degrees)[: int(np.quantile(degrees, _STRAY_SHARE, method="higher")) + 1]
    k = int(np.argmax(counts / (1 + np.r_[0, counts[:-1]])))
    # In a subset of the vertices, lost edges wear the cliff down to the steepest part of a slope.
    rises = np.diff(np.bincount(degrees), prepend=0)
    steepest = int(rises.argmax())
    # Counts vary by about their square root.
    is_worn = rises[steepest] > 2 * rises[k] + 3 * np.sqrt(np.sum(degrees == steepest))
    is_mostly_whole = np.mean(degrees < steepest) < _MOST_WORN and _fits_union(degrees, steepest)
    if is_worn and steepest > k and (is_mostly_whole or _fits_union(degrees, k)):
        reason = f"Every edge is returned, and the degrees rise most at {steepest}, as in a subset."
        return Evidence(kind="union", reason=reason), steepest
    if any(_fits_union(degrees, guess) for guess in {k, asked or k}):
        reason = f"Every edge is returned, and the degrees start at {k}."
        return Evidence(kind="union", reason=reason), k
    return _by_degrees(degrees, "degrees"), k


def _fits_union(degrees: np.ndarray, k: int) -> bool:
    """The degrees of a union graph start abruptly at k, or stay close to it.

    Those of a mutual graph or a mesh pile up at the top, and those of a shared-neighbour graph thin
    out on both sides. Each vertex adds at most k edges, so the mean of a union is at most 2k.
    """
    n = len(degrees)
    if not 0 < k < n / 2:
        return False
    counts, excess = np.bincount(degrees, minlength=k + 1), degrees.mean() - k
    top_heavy = counts[degrees.max()] > 3 * counts[k]
    bell_shaped = counts[k] < 0.02 * n and excess > max(2 * degrees.std(), 0.35 * k)
    is_star = degrees.max() == n - 1 and n > 20 * k
    return bool(excess <= k and not is_star and not top_heavy and not bell_shaped)


def _is_bounded(lengths: np.ndarray, counts: np.ndarray) -> bool:
    """Filters only shorten lists, whereas the degrees of a social graph have a long upper tail."""
    top = _longest_list(counts)
    piles_up = counts[top] > 0.03 * len(lengths) and counts[top] > 0.7 * counts[top - 1]
    return bool(lengths.mean() >= 3 and (piles_up or top <= 2 * np.median(lengths) + 3))


def _longest_list(counts: np.ndarray) -> int:
    top = int(np.flatnonzero(counts[::-1].cumsum()[::-1] >= _STRAY_SHARE / 4 * counts.sum())[-1])
    # A few rows are one longer than a full list if they did not list themselves.
    return top - int(top > 2 and counts[top - 1] > 3 * max(counts[top], counts[top - 2]))


def _by_degrees(degrees: np.ndarray, noun: str) -> Evidence:
    return Evidence(
        kind="other",
        reason=f"Its {noun} run from {degrees.min()} to {degrees.max()} (median "
        f"{np.median(degrees):g}) among {len(degrees):,} vertices, as in a mutual, "
        "shared-neighbour, radius or social graph. Send each vertex's k nearest neighbours, with k "
        "below half the vertices: Seurat's nn graph, or scanpy's distances.",
    )


def _not_by_distance(links: csr_array, returned: csr_array) -> str | None:
    has_list = np.diff(links.indptr) > 0
    # Heaps of copies return few arcs, so a graph that fails is tried again without them.
    return _too_few_returned(links, returned, has_list) and _too_few_returned(
        links, returned, has_list & ~near_heaps(links)
    )


def _too_few_returned(links: csr_array, returned: csr_array, ordinary: np.ndarray) -> str | None:
    lengths = np.diff(links.indptr)
    in_degree = np.bincount(links.indices, minlength=len(lengths))
    if not in_degree[ordinary].any():
        ordinary = lengths > 0
    share = np.diff(returned.indptr)[ordinary].sum() / in_degree[ordinary].sum()
    never, listed = np.mean(in_degree[ordinary] == 0), lengths[ordinary].mean()
    chance = listed / len(lengths)
    # Short lists leave more vertices out in any geometry.
    hubs = share < _MOSTLY_HUBS["returned"] and never > _MOSTLY_HUBS["never_listed"] + 0.8 / listed
    if share - chance >= _LEAST_RETURNED * (1 - chance) and not hubs:
        return None
    return (
        f"Only {share:.0%} of its arcs are returned, and {never:.0%} of its vertices are never "
        "listed, as in lists by inner product, by co-occurrence or at random. Search by cosine "
        "or Euclidean distance instead, or send the vectors, with metric=cosine if their lengths "
        "do not matter. If those vertices were barred from the lists, leave their own lists out."
    )


def _filter_of(links: csr_array, returned: csr_array, k: int) -> Evidence:
    """Tell what made the lists uneven from the arcs that go unreturned, into and out of them."""
    lengths, mutual = np.diff(links.indptr), np.diff(returned.indptr)
    in_degree = np.bincount(links.indices, minlength=len(lengths))
    found = f"Lists have up to {k} entries, and {lengths.mean():.1f} on average."

    def unreturned(arcs: np.ndarray, among: np.ndarray) -> float:
        return (1 + (arcs - mutual)[among].sum()) / (1 + arcs[among].sum())

    is_short = (lengths > 0) & (lengths < k)
    # A short list under a threshold holds all that are within it, and so all who list its owner.
    if unreturned(in_degree, is_short) < 0.2 * unreturned(in_degree, lengths >= k):
        why = "Short lists return every arc, so a threshold cut them, and they mean sparse places."
        return Evidence(kind="threshold", reason=f"{found} {why}")
    # The nearest few are returned more often than the rest; a random few are not.
    is_short = (lengths > 0) & (lengths < lengths[lengths > 0].mean())
    is_far_shorter = lengths[is_short].mean() < 0.8 * lengths[(lengths > 0) & ~is_short].mean()
    is_nearer = unreturned(lengths, is_short) < 0.9 * unreturned(lengths, ~is_short)
    own = lengths[lengths > 0]
    # Dropping by chance would give binomial lengths.
    if is_far_shorter and (is_nearer or own.var() > 3 * own.mean() * (1 - own.mean() / k)):
        why = "Chance does not explain the short ones, so each keeps its nearest entries."
        return Evidence(kind="truncated", reason=f"{found} {why}")
    why = "Short lists are like the others, so links or vertices were dropped regardless of length."
    return Evidence(kind="thinned", reason=f"{found} {why}")
