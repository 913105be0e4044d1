"""Neighbour lists and edge lists, which both come to a list for each vertex."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, counted, listed
from hopmap.reading.column import FILL_IN, MISSING, Column, joined
from hopmap.reading.dataset import Dataset
from hopmap.reading.ids import (
    PADDING,
    Index,
    as_ids,
    distinct_ids,
    filled_ids,
    number_anew,
    numbered,
)
from hopmap.reading.kinds.evidence import Layout
from hopmap.reading.kinds.values import find_values
from hopmap.reading.links import grouped, is_reversed, link
from hopmap.reading.request import Request
from hopmap.reading.table import Table, as_labels

_SAMPLED = 5000
"""Vertices whose degrees tell which way the edges run."""


def read(table: Table, layout: Layout, request: Request) -> Dataset:
    request.check_edges(layout.width * table.rows)
    sources, labels, unknown = None, {}, []
    if layout.kind == "neighbors":
        if table.is_named:
            request.note(f"Took the neighbours from {listed(layout.columns)}.")
        ids, targets, new = _number_lists(layout, lists := joined(layout.columns), request)
    else:
        table.check_rectangular()
        if table.bare and len(table.columns) > 4:
            raise InvalidInput(f"each edge has {len(table.columns)} cells; give lists as neighbors")
        ids, sources, targets, new = _number_edges(layout, request)
        degrees = (np.bincount(end[end < _SAMPLED] - PADDING)[1:] for end in (sources, targets))
        if layout.owner and not request.known and is_reversed(*degrees):
            layout = replace(layout, owner=layout.first, columns=[layout.owner])
            ids, sources, targets, new = _number_edges(layout, request)
        if table.is_named or len(table.columns) > 2:
            request.note(f"Each edge runs from {layout.owner} to {layout.first}.")
    if request.known:
        targets[targets >= len(request.known.ids)], unknown = PADDING, new.to_pylist()
    elif len(new):
        request.note(f"Added {counted(len(new), 'listed id')} that had no row.")
        ids = pa.concat_arrays([ids, new.cast(ids.type)])
    values = find_values(table, layout, sources, targets, request)
    if sources is None:
        rows = np.r_[0, lists.counts.cumsum()], targets, values
    else:
        rows = grouped(len(ids), sources, targets, values)
        if table.labels and table.labels[0].rows == table.rows and not table.ids:
            # A label in the rows of the edges is that of their source.
            firsts = pc.index_in(np.arange(len(ids), dtype=np.int32), pa.array(sources))
            labels = {name: cells.take(firsts) for name, cells in as_labels(table.labels).items()}
    # The cells take several times the room of the links, and are let go before those are built.
    for column in {*table.columns, *layout.columns} - {*table.labels}:
        del column.cells
    pa.default_memory_pool().release_unused()
    dataset = link(layout.kind, ids.cast(pa.string()), rows, request)
    return replace(dataset, unknown=unknown, labels=labels)


def _number_lists(layout: Layout, lists: Column, request: Request) -> tuple:
    """The ids of the rows, the targets, and the listed ids that have no row."""
    owner = layout.owner
    if layout.by_row:
        targets, base = _row_numbers(layout, lists)
        request.note(f"Took the neighbours as {base}-based row numbers.")
        return request.row_ids(owner, lists.rows, base), targets, []
    if not (owner or request.ids or request.known):
        raise InvalidInput("the lists hold ids, but no row says whose it is; give id_column or ids")
    ids = request.row_ids(owner, lists.rows)
    # Ids that are given apart rename the rows, but the lists speak of the rows' own.
    index = request.known or Index(distinct_ids(owner) if owner and request.ids else ids)
    return ids, *index.number(as_ids(lists), layout.padding)


def _row_numbers(layout: Layout, lists: Column) -> tuple[np.ndarray, int]:
    """The rows from 0, and the number that the first row was given."""
    numbers, n = lists.integers(), lists.rows
    if (highest := numbers.max(initial=0)) == n:
        highest = (numbers := _without_filler(numbers, lists.counts)).max()
    has_zero = not numbers.all()
    if numbers.min(initial=0) < PADDING or highest > n - has_zero:
        base = int(np.count_nonzero(numbers == 0) < np.count_nonzero(numbers == n) or not has_zero)
        is_out = ((numbers < base) & (numbers != PADDING)) | (numbers >= n + base)
        fault = f"is out of range for {n:,} rows ({base} to {n - 1 + base})"
        lists.refuse_any(is_out, fault, "search the set against itself, and pad with -1")
    if has_zero or (highest < n and layout.evidence is layout.evidence_by_base[0]):
        return numbers, 0
    return np.maximum(numbers - 1, PADDING), 1


def _without_filler(numbers: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """SciPy fills 0-based lists up with n, and R's RANN fills 1-based ones up with 0."""
    is_last = np.zeros(len(numbers), bool)
    is_last[lengths.cumsum() - 1] = True
    for is_filler, is_other in permutations([numbers == len(lengths), numbers == 0]):
        is_followed = np.r_[is_filler[1:], False] & ~is_last
        is_at_ends = is_filler.any() and (is_last | is_followed)[is_filler].all()
        if is_at_ends and (is_other.any() or (is_filler & is_followed).any()):
            return np.where(is_filler, PADDING, numbers)
    return numbers


def _number_edges(layout: Layout, request: Request) -> tuple:
    """The ids, the sources, the targets, and the ids that are only listed."""
    source, target, known, given = layout.owner, layout.first, request.known, request.ids
    assert source is not None
    if given and known:
        return given, *_among([source], given, request), *known.number(as_ids(target), ("-1",))
    if given:
        return given, *_among([source, target], given, request), []
    sources, index = number_anew(filled_ids(source))
    targets, new = (known or index).number(filled_ids(target), ("-1",))
    if known or source.dtype != "whole":
        return index.ids, sources, targets, new
    if len(index.ids) > 10 and pc.is_in(new, missing := pa.array(MISSING)).true_count:
        target.refuse_any(pc.is_in(target.cells, missing), "is missing among numbers", FILL_IN)
    # Vertices that are numbered 0 to n − 1, or 1 to n, are rows of the caller's own arrays.
    ids = pa.concat_arrays([index.ids, new])
    numbers = numbered(len(ids), base=int(pc.index(ids, "0").as_py() < 0)).cast(ids.type)
    if ids.equals(numbers) or (rows := pc.index_in(ids, numbers)).null_count:
        return index.ids, sources, targets, new
    rows = np.r_[rows, PADDING].astype(np.int32)
    return numbers, rows[sources], rows[targets], []


def _among(ends: list[Column], ids: pa.Array, request: Request) -> list[np.ndarray]:
    """Each end among the given `ids`, or else as positions in them."""
    n, tries = len(ids), []
    for base in (None, 0, 1) if all(end.dtype == "whole" for end in ends) else (None,):
        index = Index(ids if base is None else numbered(n, base))
        found = [index.number(filled_ids(end), ("-1",) * i)[0] for i, end in enumerate(ends)]
        tries.append((sum(np.count_nonzero(codes >= n) for codes in found), base, found))
        if not tries[-1][0]:
            break
    _, base, found = min(tries, key=lambda attempt: attempt[0])
    for end, codes in zip(ends, found, strict=True):
        end.refuse_any(codes >= n, "is not among the ids", "add it to them")
    if base is not None:
        request.note(f"Took the numbers as positions in the ids, counted from {base}.")
    return found
