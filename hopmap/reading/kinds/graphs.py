"""Neighbour lists and edge lists, which both come to pairs of a source and a target."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, counted, listed
from hopmap.reading.column import FILL_IN, MISSING, Column, concatenated, counts_up, joined, rows_of
from hopmap.reading.dataset import Dataset
from hopmap.reading.ids import as_ids, distinct_ids, row_ids
from hopmap.reading.kinds.layout import Layout
from hopmap.reading.kinds.values import find_values
from hopmap.reading.links import Pairs, link
from hopmap.reading.names import says_only
from hopmap.reading.numbering import (
    PADDING,
    find_base,
    fit_rows,
    from_base,
    number,
    number_anew,
    whole_numbers,
    without_padding,
)
from hopmap.reading.request import Request
from hopmap.reading.table import Table, as_labels


def from_table(table: Table, layout: Layout, given: Column | None, request: Request) -> Dataset:
    """`given` are values that came apart from the table."""
    request.check_edges(layout.width * len(table))
    labels = as_labels(table.labels)
    if layout.kind == "neighbors":
        pairs, unknown = _pairs_of_lists(table, layout, request)
    else:
        layout, pairs, unknown = _pairs_of_edges(table, layout, request)
        if labels:
            vertices = np.arange(len(pairs.ids), dtype=pairs.sources.dtype)
            firsts = pc.index_in(vertices, pa.array(pairs.sources))
            labels = {name: cells.take(firsts) for name, cells in labels.items()}
    columns, values = find_values(table, layout, given, request)
    dataset = link(layout.kind, pairs, values, request)
    table.note_unused([layout.owner, *layout.columns, *columns], request)
    return replace(dataset, unknown=unknown, labels=labels)


def _pairs_of_lists(table: Table, layout: Layout, request: Request) -> tuple[Pairs, list[str]]:
    owner, lists, n = layout.owner, joined(layout.columns), len(table)
    unknown: list[str] = []
    if table.is_named:
        request.note(f"Took the neighbours from {listed(layout.columns)}.")
    if request.known:
        ids, (targets, unknown) = row_ids(owner, n, request), layout.find_known(lists)
    elif layout.by_row:
        numbers = without_padding(whole_numbers(lists), lists.counts)
        if (base := find_base(numbers, n, lists)) is None:
            base = int(layout.evidence is not layout.evidence_by_base[0])
        request.note(f"Took the neighbours as {base}-based row numbers.")
        ids, targets = row_ids(owner, n, request, base), from_base(numbers, base)
    elif owner is None and request.ids is None:
        raise InvalidInput("the lists hold ids, but no row says whose it is; give id_column or ids")
    else:
        # Ids that are given apart rename the rows, but the lists speak of the rows' own.
        ids = row_ids(owner, n, request)
        names = distinct_ids(owner) if owner and request.ids else ids
        targets, names = number(as_ids(lists), names, layout.padding)
        if len(names) > n:
            request.note(f"Added {counted(len(names) - n, 'listed id')} that had no row.")
        ids = pa.concat_arrays([ids, names[n:]])
    return Pairs(ids, rows_of(lists.counts), targets, lists.locate_cell), unknown


def _pairs_of_edges(
    table: Table, layout: Layout, request: Request
) -> tuple[Layout, Pairs, list[str]]:
    """The layout comes back with its ends swapped, if they turn out to be."""
    table.check_rectangular()
    if table.bare and len(table.columns) > 4:
        raise InvalidInput(
            f"each edge has {len(table.columns)} cells; give a source, a target and perhaps a "
            "value, or give lists as neighbors"
        )
    source, target, ids = layout.owner, layout.columns[0], request.ids
    unknown: list[str] = []
    assert source is not None
    source.check_filled()
    target.check_filled()
    if request.known:
        sources, ids = _look_up([source], ids, request) if ids else number_anew(as_ids(source))
        targets, unknown = layout.find_known(target)
    else:
        sources, targets, ids = _number_ends(source, target, request)
        if _is_direction_open(source, target, request) and _is_backwards(sources, targets):
            source, target = target, source
            sources, targets, ids = _number_ends(source, target, request)
    if table.is_named or len(table.columns) > 2:
        request.note(f"Each edge runs from {source} to {target}.")
    pairs = Pairs(ids.cast(pa.string()), sources, targets, source.locate)
    return replace(layout, owner=source, columns=[target]), pairs, unknown


def _is_direction_open(source: Column, target: Column, request: Request) -> bool:
    """Whether the ends have names that do not tell which is which. Unnamed ones go by position."""
    is_chosen = request.options.source_column or request.options.target_column
    ends = (source, target)
    return not is_chosen and all(
        end.is_named and not (says_only(end.name, "source") or says_only(end.name, "target"))
        for end in ends
    )


def _is_backwards(sources: np.ndarray, targets: np.ndarray) -> bool:
    """Whether it is the targets, and not the sources, that each stand in k rows."""
    return _evenness(sources) < 0.6 and targets.min() != PADDING and _evenness(targets) >= 0.9


def _evenness(ends: np.ndarray) -> float:
    """The share of vertices that have the commonest degree, if many have one above 1."""
    vertices = np.bincount(np.bincount(ends))[1:]
    return float(vertices[1:].max(initial=0) / max(vertices.sum(), 10))


def _number_ends(
    source: Column, target: Column, request: Request
) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """Without `ids`, vertices are in the order in which they first list, and then the others."""
    if (ids := request.ids) is not None:
        ends, _ = _look_up([source, target], ids, request)
        return ends[: len(source)], ends[len(source) :], ids
    sources, listing = number_anew(as_ids(source))
    targets, ids = number(as_ids(target), listing, ("-1",))
    ids = ids.cast(pa.string())
    if not all(map(_are_plain_numbers, (ids[:1], ids[: len(listing)]))):
        return sources, targets, ids
    is_missing = pc.is_in(ids, pa.array(MISSING))
    if is_missing.true_count and len(listing) > 10:
        is_faulty = targets == pc.index(is_missing, True).as_py()
        target.refuse_any(is_faulty, "is missing among numbers", FILL_IN)
    # Vertices that are numbered 0 to n − 1, or 1 to n, are rows of the caller's own arrays.
    if _are_plain_numbers(ids[len(listing) :]):
        numbers = ids.cast(pa.int64()).to_numpy()
        order = np.argsort(numbers)
        if counts_up(numbers[order]) and not counts_up(numbers):
            rank = np.r_[numbers - numbers.min(), PADDING].astype(np.int32)
            return rank[sources], rank[targets], ids.take(order)
    return sources, targets, ids


def _are_plain_numbers(ids: pa.Array) -> bool:
    return not pc.match_substring_regex(ids, r"^(0|[1-9]\d{0,9})$").false_count


def _look_up(ends: list[Column], ids: pa.Array, request: Request) -> tuple[np.ndarray, pa.Array]:
    """One end and then the other, which are among the given `ids` or are positions in them."""
    m, cells = len(ends[0]), concatenated([as_ids(end) for end in ends])
    found, grown = number(cells, ids, ("-1",))
    if len(grown) > len(ids) and all(end.dtype == "whole" for end in ends):
        both = replace(ends[0], cells=cells, locate=lambda cell: ends[0].locate(cell % m))
        numbers = whole_numbers(both)
        if fit_rows(numbers, len(ids)) or 2 * np.count_nonzero(found >= len(ids)) > len(found):
            base = find_base(numbers, len(ids), both) or 0
            request.note(f"Took the numbers as positions in the ids, counted from {base}.")
            found = from_base(numbers, base).astype(np.int32)
    is_unknown = found >= len(ids)
    is_unknown[:m] |= found[:m] == PADDING
    if is_unknown.any():
        cell = int(is_unknown.argmax())
        ends[cell // m].refuse(cell % m, "is not among the ids", "add it to them")
    return found, ids
