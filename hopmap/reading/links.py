"""Builds the matrix of links, less self loops, padding and repeats."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hopmap.errors import InvalidInput
from hopmap.options import Kind
from hopmap.reading.column import BLOCK_SIZE
from hopmap.reading.dataset import Dataset
from hopmap.reading.ids import PADDING
from hopmap.reading.request import Request
from hopmap.runtime.threads import thread_map

Lists = tuple[np.ndarray, np.ndarray, np.ndarray | None]
"""What every graph comes to: the indptr, the targets or `PADDING`, and the values, as written."""


def grouped(n: int, sources: np.ndarray, targets: np.ndarray, values: np.ndarray | None) -> Lists:
    if (sources[1:] >= sources[:-1]).all():
        return sources.searchsorted(np.arange(n + 1, dtype=sources.dtype)), targets, values
    # Transposing a matrix with one entry in each row is a counting sort.
    entries = np.arange(len(sources) + 1, dtype=np.int32)
    turned = csr_array((targets, sources, entries), shape=(len(sources), n)).tocsc()
    return turned.indptr, turned.data, None if values is None else values[turned.indices]


def is_reversed(out_degree: np.ndarray, in_degree: np.ndarray) -> bool:
    """Whether each vertex is listed k times instead of listing k, as PyTorch Geometric has it."""
    counts = (np.bincount(degree)[1:] for degree in (out_degree, in_degree))
    listing, listed = (each[1:].max(initial=0) / max(each.sum(), 20) for each in counts)
    return bool(listed >= 0.9 > listing)


def link(kind: Kind, ids: pa.Array, lists: Lists, request: Request) -> Dataset:
    """Vertices past the last list have none."""
    indptr, targets, values = lists
    request.check_vertices(n := len(ids))
    request.check_edges(m := int(indptr[-1]))
    if values is None and request.needs_values:
        raise InvalidInput(
            f"distances={request.options.distances} needs a distance for each edge, and the input "
            "has none, or only marks its links; name them in distance_key, or leave the option out"
        )
    lengths = np.zeros(n, np.int32)
    lengths[: len(indptr) - 1] = np.diff(indptr)
    outputs = [np.empty(m, np.int32), np.empty(m, np.int16 if lengths.max() < 2**15 else np.int32)]
    outputs += [] if values is None else [np.empty(m, np.result_type(values, np.float32))]
    nearest = np.maximum if request.options.distances == "similarity" else np.minimum

    def clean(bounds: tuple[int, int]) -> tuple:
        """Write the sorted targets, the positions and the values of some rows, and count them."""
        (start, stop), counts = indptr[list(bounds)], lengths[slice(*bounds)]
        rows = np.arange(*bounds, dtype=np.int32).repeat(counts)
        places, listed = _sort_rows(rows, counts, targets[start:stop])
        is_loop, is_padding = listed == (PADDING - 1 if request.known else rows), listed == PADDING
        is_first = np.r_[True, (listed[1:] != listed[:-1]) | (rows[1:] != rows[:-1])]
        dropped = np.flatnonzero(~(is_kept := is_first & ~(is_loop | is_padding)))
        loops, padding = np.count_nonzero(is_loop), np.count_nonzero(is_padding)
        data = [] if values is None else [values[indptr[slice(*bounds)].repeat(counts) + places]]
        if data and len(dropped) > loops + padding:
            # A repeated edge keeps its nearest value, whatever the order of the input.
            data[0][is_first] = nearest.reduceat(data[0], np.flatnonzero(is_first))
        counts -= np.bincount(rows[dropped] - bounds[0], minlength=len(counts))
        kept = len(rows) - len(dropped)
        for output, part in zip(outputs, (listed, places, *data), strict=True):
            output[start : start + kept] = part[is_kept] if len(dropped) else part
        return start, kept, loops, padding, len(dropped) - loops - padding

    firsts = np.unique(indptr.searchsorted(np.r_[0:m:BLOCK_SIZE, m].astype(indptr.dtype)))
    blocks, kept = np.reshape(thread_map(clean, list(pairwise(firsts))), (-1, 5)), 0
    for start, count in blocks[:, :2]:
        # Closing the gaps in place spares a second copy of the graph.
        for output in outputs if kept < start else ():
            output[kept : kept + count] = output[start : start + count]
        kept += count
    if not (kept or request.known):
        raise InvalidInput("the graph has no edge between two vertices; check what was exported")
    for place, noun in enumerate(("self loop", "padding cell", "repeated edge"), 2):
        request.note_dropped(blocks[:, place].sum(), noun)
    indices, positions, *data = (output[:kept] for output in outputs)
    has_values = bool(data and (request.needs_values or request.known or np.ptp(data[0])))
    indptr = np.r_[0, lengths].cumsum(dtype=np.int32)
    parts = data[0] if has_values else np.ones(kept, np.int8), indices, indptr
    links = csr_array(parts, shape=(n, len(request.known.ids) if request.known else n))
    places = positions if request.keeps_values else None
    return Dataset(kind, ids, links=links, has_values=has_values, positions=places)


def _sort_rows(rows: np.ndarray, counts: np.ndarray, targets: np.ndarray) -> list[np.ndarray]:
    """The targets sorted within each row, after the place that each of them had in it."""
    if np.ptp(counts):
        order = np.argsort((rows.astype(np.int64) << 32) + targets, kind="stable")
        return [order - (counts.cumsum() - counts).repeat(counts), targets[order]]
    # Sorting each target with its place in one word is several times faster than argsort.
    width, bits = int(counts[0]), int(counts[0]).bit_length()
    word: type[np.signedinteger] = np.int32 if targets.max() < 2 ** (31 - bits) else np.int64
    keys = np.left_shift(targets, bits, dtype=word, casting="unsafe")
    keys |= np.tile(np.arange(width, dtype=word), len(counts))
    keys.reshape(-1, width).sort()
    return [keys & (2**bits - 1), np.right_shift(keys, bits, out=keys)]
