"""Builds the matrix of links, less self loops, padding and repeats."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hopmap.errors import InvalidInput
from hopmap.options import Kind
from hopmap.reading.column import BLOCK_SIZE, rows_of
from hopmap.reading.dataset import Dataset
from hopmap.reading.numbering import PADDING
from hopmap.reading.request import Request
from hopmap.runtime.threads import thread_map


class Pairs(NamedTuple):
    """What every layout of a graph comes to: its vertices, and its links as they were written."""

    ids: pa.Array
    sources: np.ndarray
    targets: np.ndarray
    """Each a vertex, or `PADDING`."""
    locate: Callable[[int], str]
    """Where the caller finds a pair."""


def link(kind: Kind, pairs: Pairs, values: np.ndarray | None, request: Request) -> Dataset:
    ids, sources, targets, _ = pairs
    request.check_vertices(n := len(ids))
    values = values if values is None else _if_finite(values, pairs, request)
    if (sources[1:] < sources[:-1]).any():
        # Transposing a matrix with one entry in each row is a counting sort.
        entries = np.arange(len(sources) + 1, dtype=np.int32)
        grouped = csr_array((targets, sources, entries), shape=(len(sources), n)).tocsc()
        sources, targets = rows_of(np.diff(grouped.indptr)), grouped.data
        values = values if values is None else values[grouped.indices]

    def clean(bounds: tuple[int, int]) -> tuple[np.ndarray, ...]:
        part = slice(*np.searchsorted(sources, np.array(bounds, sources.dtype)))
        some = values if values is None else values[part]
        return _clean(range(*bounds), sources[part], targets[part], some, request)

    blocks = thread_map(clean, list(pairwise(np.unique([0, *sources[::BLOCK_SIZE], n]))))
    lengths, kept, data, positions, dropped = map(np.concatenate, zip(*blocks, strict=True))
    if not request.known and not len(kept):
        raise InvalidInput("the graph has no edge between two vertices; check what was exported")
    nouns = "self loop", "padding cell", "repeated edge"
    for count, noun in zip(dropped.sum(0), nouns, strict=True):
        request.note_dropped(count, noun)
    has_values = values is not None and bool(request.needs_values or request.known or np.ptp(data))
    data = data if has_values else np.ones(len(kept), np.int8)
    shape = n, len(request.known.ids) if request.known else n
    links = csr_array((data, kept, np.r_[0, lengths.cumsum()].astype(np.int32)), shape=shape)
    places = positions if request.keeps_values else None
    return Dataset(kind, ids, links=links, has_values=has_values, positions=places)


def _clean(
    block: range, rows: np.ndarray, targets: np.ndarray, values: np.ndarray | None, request: Request
) -> tuple[np.ndarray, ...]:
    """The lengths, sorted targets, values and positions of some rows, and what was dropped."""
    starts = np.flatnonzero(np.r_[True, rows[1:] != rows[:-1]][: len(rows)])
    lengths = np.zeros(len(block), np.int32)
    lengths[rows[starts] - block.start] = np.diff(starts, append=len(rows))
    order, targets = _sort_rows(rows, lengths, targets)
    is_loop, is_padding = (targets == rows) & (not request.known), targets == PADDING
    is_first = np.r_[True, targets[1:] != targets[:-1]][: len(rows)]
    is_first[starts] = True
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
        lengths -= np.bincount(rows[dropped] - block.start, minlength=len(block))
        counts = np.ones(len(order), np.int32)
        counts[order[dropped]] = 0
        order, targets = counts.cumsum(dtype=np.int32).take(order[is_kept]) - 1, targets[is_kept]
        data = data if values is None else data[is_kept]
    positions = order - np.repeat(lengths.cumsum(dtype=np.int32) - lengths, lengths)
    positions = positions.astype(np.int16 if lengths.max() < 2**15 else np.int32)
    data = data.astype(np.result_type(data, np.float32), copy=False)
    return lengths, targets, data, positions, np.array([[loops, padding, repeats]])


def _sort_rows(
    rows: np.ndarray, lengths: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The stable order that sorts the targets within each row, and the targets in it."""
    if np.ptp(lengths) or not len(targets):
        order = np.argsort((rows.astype(np.int64) << 32) + targets, kind="stable")
        return order, targets[order].astype(np.int32)
    # Sorting each target with its place in one word is several times faster than argsort.
    width, bits = int(lengths[0]), int(lengths[0]).bit_length()
    word: type[np.signedinteger] = np.int32 if targets.max() < 2 ** (31 - bits) else np.int64
    keys = targets.astype(word).reshape(-1, width) << bits | np.arange(width, dtype=word)
    keys.sort()
    order = (keys & (2**bits - 1)) + np.arange(0, len(rows), width, dtype=word)[:, None]
    return order.ravel(), (keys >> bits).astype(np.int32, copy=False).ravel()


def _if_finite(values: np.ndarray, pairs: Pairs, request: Request) -> np.ndarray | None:
    """The values, if each link has a finite one. Lacking one that was asked for is an error."""
    odd = np.flatnonzero(~np.isfinite(values))
    targets = pairs.targets[odd]
    odd = odd[(targets != PADDING) & ((targets != pairs.sources[odd]) | bool(request.known))]
    if not len(odd):
        return values
    place = pairs.locate(int(odd[0]))
    if request.needs_values:
        raise InvalidInput(
            f"{place}: a distance is missing or not finite ({values[odd[0]]}); "
            "fill it in, drop that edge, or set distances=ignore"
        )
    request.note(f"Ignored the values, since one is missing or not finite at {place}.")
    return None
