"""Builds the matrix of links, less self loops, padding and repeats."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hopmap.errors import InvalidInput, at_row
from hopmap.reading.numbering import PADDING
from hopmap.reading.request import Request
from hopmap.reading.threads import BLOCK_SIZE, map_blocks

_DROPPED = ("self loop", "padding cell", "repeated edge")


class Links(NamedTuple):
    """The fields of `Dataset` that make a graph."""

    links: csr_array
    has_values: bool
    positions: np.ndarray | None


def link_pairs(
    sources: np.ndarray,
    targets: np.ndarray,
    values: np.ndarray | None,
    n: int,
    request: Request,
    locate: Callable[[int], str],
) -> Links:
    """Link each source to its target. `locate` tells where the caller finds a pair."""
    if (sources[1:] >= sources[:-1]).all():
        indptr = np.searchsorted(sources, np.arange(n + 1, dtype=sources.dtype))
        return link_rows(indptr, targets, values, request, locate)
    # Transposing a matrix with one entry in each row is a counting sort.
    entries = np.arange(len(sources) + 1, dtype=np.int32)
    grouped = csr_array((targets, sources, entries), shape=(len(sources), n)).tocsc()
    values = None if values is None else values[grouped.indices]
    return link_rows(
        grouped.indptr, grouped.data, values, request, lambda i: locate(grouped.indices[i])
    )


def link_rows(
    indptr: np.ndarray,
    targets: np.ndarray,
    values: np.ndarray | None,
    request: Request,
    locate: Callable[[int], str] | None = None,
) -> Links:
    """Link vertex i to targets[indptr[i]:indptr[i + 1]], each a vertex or `PADDING`."""
    n = len(indptr) - 1
    request.limits.check("max_vertices", n, "the number of vertices")
    request.limits.check("max_edges", len(targets), "the number of edges")

    if values is not None and not _are_finite(values, indptr, targets, locate, request):
        values = None

    def clean(bounds: tuple[int, int]) -> _Block:
        first, last = bounds
        entries = slice(indptr[first], indptr[last])
        block_values = None if values is None else values[entries]
        lengths = np.diff(indptr[first : last + 1])
        return _clean(first, lengths, targets[entries], block_values, request)

    starts = np.searchsorted(indptr, np.arange(0, len(targets), BLOCK_SIZE, dtype=indptr.dtype))
    blocks = map_blocks(clean, list(pairwise(np.unique([0, *starts, n]))))
    if not request.known and not any(len(block.targets) for block in blocks):
        raise InvalidInput("the graph has no edge between two vertices; check what was exported")
    lengths, kept, data, positions, dropped = map(np.concatenate, zip(*blocks, strict=True))
    for count, noun in zip(dropped.sum(0), _DROPPED, strict=True):
        request.note_dropped(count, noun)
    has_values = values is not None and bool(request.needs_values or request.known or np.ptp(data))
    data = data if has_values else np.ones(len(kept), np.int8)
    shape = n, len(request.known.ids) if request.known else n
    matrix = csr_array((data, kept, np.r_[0, lengths.cumsum()].astype(np.int32)), shape=shape)
    return Links(matrix, has_values, positions if request.keeps_values else None)


class _Block(NamedTuple):
    lengths: np.ndarray
    targets: np.ndarray
    data: np.ndarray
    positions: np.ndarray
    dropped: np.ndarray
    """One row: how many of each of `_DROPPED`."""


def _clean(
    first: int,
    lengths: np.ndarray,
    targets: np.ndarray,
    values: np.ndarray | None,
    request: Request,
) -> _Block:
    """Sort the rows from `first` on, and drop what is no edge."""
    rows = np.repeat(np.arange(first, first + len(lengths), dtype=np.int32), lengths)
    order, targets = _sort_rows(rows, lengths, targets)
    is_loop, is_padding = (targets == rows) & (not request.known), targets == PADDING
    is_first = np.ones(len(targets), bool)
    is_first[1:] = (targets[1:] != targets[:-1]) | (rows[1:] != rows[:-1])
    is_kept = is_first & ~(is_loop | is_padding)
    dropped = np.flatnonzero(~is_kept)
    loops, padding = np.count_nonzero(is_loop), np.count_nonzero(is_padding)
    repeats = len(dropped) - loops - padding
    data = np.empty(0) if values is None else values[order]
    if values is not None and repeats:
        # A repeated edge keeps its nearest value, whatever the order of the input.
        nearest = np.maximum if request.options.distances == "similarity" else np.minimum
        data[is_first] = nearest.reduceat(data, np.flatnonzero(is_first))
    if len(dropped):
        lengths = lengths - np.bincount(rows[dropped] - first, minlength=len(lengths))
        counts = np.ones(len(order), np.int32)
        counts[order[dropped]] = 0
        order, targets = counts.cumsum(dtype=np.int32)[order[is_kept]] - 1, targets[is_kept]
        data = data if values is None else data[is_kept]
    positions = order - np.repeat((lengths.cumsum() - lengths).astype(np.int32), lengths)
    return _Block(
        lengths,
        targets,
        data.astype(np.result_type(data, np.float32), copy=False),
        positions.astype(np.int16 if lengths.max() < 2**15 else np.int32),
        np.array([[loops, padding, repeats]]),
    )


def _sort_rows(
    rows: np.ndarray, lengths: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The stable order that sorts the targets within each row, and the targets in it."""
    if np.ptp(lengths) or not len(targets):
        order = np.argsort((rows.astype(np.int64) << 32) + targets, kind="stable")
        return order, targets[order].astype(np.int32)
    # Sorting pairs that are packed in one word is several times faster than argsort.
    pairs = np.empty((len(targets), 2), "<i4")
    pairs[:, 0], pairs[:, 1] = np.arange(len(targets), dtype=np.int32), targets
    pairs.view("<i8").reshape(len(lengths), -1).sort()
    return pairs[:, 0].copy(), pairs[:, 1].copy()


def _are_finite(
    values: np.ndarray,
    indptr: np.ndarray,
    targets: np.ndarray,
    locate: Callable[[int], str] | None,
    request: Request,
) -> bool:
    """Whether each link has a finite value. Lacking one that was asked for is an error."""
    entries = np.flatnonzero(~np.isfinite(values))
    rows = np.searchsorted(indptr, entries, side="right") - 1
    is_link = (targets[entries] != PADDING) & ((targets[entries] != rows) | bool(request.known))
    if not is_link.any():
        return True
    entry, row = int(entries[is_link][0]), rows[is_link][0]
    place = at_row(row) if locate is None else locate(entry)
    if request.needs_values:
        raise InvalidInput(
            f"{place}: a distance is missing or not finite ({values[entry]}); "
            "fill it in, drop that edge, or set distances=ignore"
        )
    request.note(f"Ignored the values, since one is missing or not finite at {place}.")
    return False
