"""A list for each vertex, of row numbers or of ids."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, at_row
from hopmap.reading.column import MISSING
from hopmap.reading.context import Reading, counted, listed
from hopmap.reading.dataset import Dataset
from hopmap.reading.encoding import encode
from hopmap.reading.ids import row_ids
from hopmap.reading.kinds.distances import find_values, no_distances
from hopmap.reading.kinds.lists import Lists, find_lists
from hopmap.reading.kinds.positions import (
    count_returned,
    find_base,
    fit_rows,
    from_base,
    whole_numbers,
)
from hopmap.reading.labels import as_labels
from hopmap.reading.links import link_pairs, link_rows
from hopmap.reading.table import Table


def from_array(
    indices: np.ndarray, distances: np.ndarray | None, ids: pa.Array | None, reading: Reading
) -> Dataset:
    n, width = indices.shape
    reading.limits.check("max_edges", indices.size, "the number of edges")
    if reading.wants_distances and distances is None:
        raise no_distances(reading)
    if not reading.keeps_values:
        distances = None
    if distances is not None and distances.shape != indices.shape and not reading.wants_distances:
        reading.note(f"Ignored distances of the shape {distances.shape}.")
        distances = None
    if distances is not None and distances.shape != indices.shape:
        raise InvalidInput(
            f"the distances have the shape {distances.shape} and the indices {indices.shape}; "
            "give one distance for each index"
        )

    def locate(item: int) -> str:
        return at_row(item // width)

    numbers = whole_numbers(indices.ravel(), locate)
    if ids is not None and not fit_rows(numbers, n) and _are_mostly_in(numbers, ids):
        targets, ids = encode(pa.chunked_array([numbers]), row_ids(ids, None, n, reading), ("-1",))
    else:
        targets, base = _positions(numbers, n, locate, lambda: np.arange(n).repeat(width), reading)
        ids = row_ids(ids, None, n, reading, base)
    indptr = np.minimum(np.arange(len(ids) + 1), n) * width
    values = None if distances is None else distances.ravel()
    links = link_rows(indptr, targets, values, reading)
    return Dataset("neighbors", ids, **links._asdict(), listed_only=len(ids) - n)


def _are_mostly_in(numbers: np.ndarray, ids: pa.Array) -> bool:
    sample = pa.array(numbers[numbers >= 0][:1000]).cast(pa.string())
    return 2 * pc.is_in(sample, ids).true_count > len(sample)


def _positions(
    numbers: np.ndarray,
    n: int,
    locate: Callable[[int], str],
    sources: Callable[[], np.ndarray],
    reading: Reading,
) -> tuple[np.ndarray, int]:
    base = find_base(numbers, n, locate, sources)
    reading.note(f"Took the neighbours as {base}-based row numbers.")
    return from_base(numbers, base), base


def from_table(table: Table, ids: pa.Array | None, reading: Reading) -> Dataset:
    lists = find_lists(table, ids is not None, reading)
    if lists is None:
        raise InvalidInput(
            f"none of the columns {listed(c.name for c in table.columns)} holds neighbours; "
            "give ids or row numbers, and name their column as key"
        )
    if table.is_named:
        reading.note(f"Took the neighbours from {listed(c.name for c in lists.columns)}.")
    n = len(table)
    ids = None if ids is None else row_ids(ids, lists.owner, n, reading)
    names = ids if lists.owner is None else row_ids(None, lists.owner, n, reading)
    targets, names = _resolve(lists, names, reading)
    if len(names) > n:
        reading.note(f"Added {counted(len(names) - n, 'listed id')} that had no row.")
    ids = names if ids is None else pa.concat_arrays([ids, names[n:]])

    taken = [lists.owner, *lists.columns]
    distances, values = find_values(table, taken, lists.rows, lists, reading)
    links = link_pairs(lists.rows, targets, values, len(ids), reading, lists.locate)
    labels = table.label_columns(reading)
    table.note_unused([lists.owner, *lists.columns, *distances, *labels], reading)
    return Dataset(
        "neighbors", ids, **links._asdict(), listed_only=len(ids) - n, labels=as_labels(labels)
    )


def _resolve(lists: Lists, names: pa.Array | None, reading: Reading) -> tuple[np.ndarray, pa.Array]:
    """The vertex that each item stands for, as an id or as a row number, and all the ids."""
    n, owner = len(lists.columns[0]), lists.owner
    is_numbered = owner is not None and owner.is_row_names and owner.counts_rows
    if names is not None and not (lists.is_numeric and is_numbered):
        has_gaps = len(lists.columns) > 1 or lists.is_numeric
        targets, grown = encode(lists.ids(), names, ("-1", "", *(MISSING if has_gaps else ())))
        if not lists.is_numeric or _are_ids(lists, targets, n):
            return targets, grown
    if not lists.is_numeric:
        raise InvalidInput("the lists hold ids, but no row says whose it is; give id_column or ids")
    numbers = whole_numbers(lists.numbers, lists.locate)
    targets, base = _positions(numbers, n, lists.locate, lambda: lists.rows, reading)
    return targets, row_ids(names, None, n, reading, base)


def _are_ids(lists: Lists, as_ids: np.ndarray, n: int) -> bool:
    """Whether whole numbers are ids, which would make them the vertices `as_ids`."""
    unknown = (as_ids >= n).sum() / max((as_ids >= 0).sum(), 1)
    has_whole_ids = lists.owner is not None and lists.owner.nature == "whole"
    if lists.owner is not None and not unknown:
        return True
    try:
        numbers = lists.filled_numbers
    except InvalidInput:
        # Some ids, such as ISBNs, are not quite all numbers.
        return unknown < 0.5
    if not fit_rows(numbers, n):
        return has_whole_ids or unknown < 0.5
    if not has_whole_ids or unknown > 0.5:
        return False
    # Row numbers beside ids such as 1 to n would be off by one, and few links would be returned.
    as_rows = from_base(numbers, find_base(numbers, n, lists.locate, lambda: lists.rows))
    return count_returned(lists.rows, as_rows) <= max(count_returned(lists.rows, as_ids), 5)
