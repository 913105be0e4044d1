"""Builds the matrix of links, less self loops, padding and repeats."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hopmap.errors import InvalidInput, at_row
from hopmap.reading.context import Reading
from hopmap.reading.threads import BLOCK_SIZE, map_blocks

PADDING = -1


def link_pairs(
    sources: np.ndarray,
    targets: np.ndarray,
    values: np.ndarray | None,
    n: int,
    reading: Reading,
    locate: Callable[[int], str],
) -> csr_array:
    """Link each source to its target. `locate` tells where the caller finds a pair."""
    reading.limits.check("max_edges", len(targets), "the number of edges")
    if values is not None:
        _check_values(values, sources, targets, locate)
    if (sources[1:] >= sources[:-1]).all():
        indptr = np.searchsorted(sources, np.arange(n + 1, dtype=sources.dtype))
        return link_rows(indptr, targets, values, reading)
    # Transposing a matrix with one entry in each row is a counting sort.
    entries = np.arange(len(sources) + 1, dtype=np.int32)
    grouped = csr_array((targets, sources, entries), shape=(len(sources), n)).tocsc()
    values = None if values is None else values[grouped.indices]
    return link_rows(grouped.indptr, grouped.data, values, reading)


def link_rows(
    indptr: np.ndarray, targets: np.ndarray, values: np.ndarray | None, reading: Reading
) -> csr_array:
    """Link vertex i to targets[indptr[i]:indptr[i + 1]], each a vertex or `PADDING`."""
    n = len(indptr) - 1
    reading.limits.check("max_vertices", n, "the number of vertices")
    reading.limits.check("max_edges", len(targets), "the number of edges")

    def clean(bounds: tuple[int, int]) -> _Block:
        first, last = bounds
        entries = slice(indptr[first], indptr[last])
        block_values = None if values is None else values[entries]
        return _clean(first, np.diff(indptr[first : last + 1]), targets[entries], block_values, n)

    starts = np.searchsorted(indptr, np.arange(0, len(targets), BLOCK_SIZE, dtype=indptr.dtype))
    blocks = map_blocks(clean, list(pairwise(np.unique([*starts, n]))))
    if not any(len(block.targets) for block in blocks):
        raise InvalidInput("the graph has no edge between two vertices; check what was exported")
    lengths, kept, data, dropped = map(np.concatenate, zip(*blocks, strict=True))
    for count, noun in zip(
        dropped.sum(0), ("self loop", "padding cell", "repeated edge"), strict=True
    ):
        reading.note_dropped(count, noun)
    return csr_array((data, kept, np.r_[0, lengths.cumsum()].astype(np.int32)), shape=(n, n))


class _Block(NamedTuple):
    lengths: np.ndarray
    targets: np.ndarray
    data: np.ndarray
    dropped: np.ndarray
    """One row: how many self loops, cells of padding and repeats."""


def _clean(
    first: int, lengths: np.ndarray, targets: np.ndarray, values: np.ndarray | None, n: int
) -> _Block:
    """Sort the rows from `first` on, and drop what is no edge."""
    rows = np.repeat(np.arange(first, first + len(lengths), dtype=np.int32), lengths)
    if values is not None:
        _check_values(values, rows, targets, lambda entry: at_row(rows[entry]))
    if values is None and not np.ptp(lengths):
        targets = np.sort(targets.astype(np.int32).reshape(len(lengths), -1)).ravel()
    else:
        order = np.argsort(rows.astype(np.int64) * (n + 1) + targets, kind="stable")
        targets = targets[order].astype(np.int32)

    is_loop, is_padding = targets == rows, targets == PADDING
    is_first = np.ones(len(targets), bool)
    is_first[1:] = (targets[1:] != targets[:-1]) | (rows[1:] != rows[:-1])
    is_kept = is_first & ~(is_loop | is_padding)
    dropped = np.flatnonzero(~is_kept)
    if values is None:
        data = np.ones(len(targets) - len(dropped), np.int8)
    else:
        # A repeated edge keeps its least distance, whatever the order of the input.
        least = np.minimum.reduceat(values[order], np.flatnonzero(is_first))
        data = least[is_kept[is_first]].astype(np.result_type(values, np.float32))
    loops, padding = np.count_nonzero(is_loop), np.count_nonzero(is_padding)
    return _Block(
        lengths - np.bincount(rows[dropped] - first, minlength=len(lengths)),
        targets[is_kept] if len(dropped) else targets,
        data,
        np.array([[loops, padding, len(dropped) - loops - padding]]),
    )


def _check_values(
    values: np.ndarray, sources: np.ndarray, targets: np.ndarray, locate: Callable[[int], str]
) -> None:
    is_bad = ~np.isfinite(values) & (targets != PADDING) & (targets != sources)
    if is_bad.any():
        entry = int(is_bad.argmax())
        raise InvalidInput(
            f"{locate(entry)}: a distance is missing or not finite ({values[entry]}); "
            "fill it in, drop that edge, or set distances=ignore"
        )
