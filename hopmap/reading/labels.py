"""The caller's own columns, which are carried into the result."""

from collections.abc import Iterable
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, counted, listed
from hopmap.reading.column import MISSING, Column
from hopmap.reading.ids import as_ids, distinct_ids
from hopmap.reading.numbering import match_ids
from hopmap.reading.request import Request
from hopmap.reading.table import Table


def as_labels(columns: Iterable[Column]) -> dict[str, pa.Array]:
    labels: dict[str, pa.Array] = {}
    for column in columns:
        name = column.name or "row_name"
        while name in labels:
            name += "_"
        labels[name] = _label_cells(column).combine_chunks()
    return labels


def _label_cells(column: Column) -> pa.ChunkedArray:
    """Text, numbers or truth values, which every export can hold. No number is NaN or infinite."""
    cells = column.cells
    if column.is_list:
        raise InvalidInput(f"{column} holds lists, and cannot be a label; give one value a row")
    if cells.type == pa.string() and column.is_numeric:
        with suppress(pa.ArrowInvalid, InvalidInput):
            cells = _exact_numbers(column)
    if pa.types.is_floating(cells.type):
        return pc.if_else(pc.is_finite(cells), cells, None)
    if pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type):
        return cells
    return cells.cast(pa.string())


def _exact_numbers(column: Column) -> pa.ChunkedArray:
    """Text as numbers, unless that would change a code such as 007 or +44."""
    cells = column.cells
    if pc.any(pc.match_substring_regex(cells, r"^(-?0[\dxX]|\+|-?\d{16})")).as_py():
        return cells
    if pc.any(pc.match_substring_regex(cells, r"[.,]")).as_py():
        return pa.chunked_array([column.numbers()])
    return pc.if_else(pc.is_in(cells, pa.array(MISSING)), None, cells).cast(pa.int64())


def join_labels(table: Table, ids: pa.Array, request: Request) -> dict[str, pa.Array]:
    """The columns of `table` in the order of `ids`. A table without ids goes by position."""
    table.check_rectangular()
    key = _find_key(table, ids)
    if _goes_by_position(table, key, ids):
        return as_labels(table.without())
    if key is None:
        raise InvalidInput(
            f"no column of the labels ({listed(table.columns)}) holds ids such as "
            f"{listed(ids[:2].to_pylist())}; add one, or give one label for each of the "
            f"{counted(len(ids), 'row')}"
        )
    rows = match_ids(ids, distinct_ids(key))
    matched = len(ids) - rows.null_count
    request.note(f"Matched labels to {matched:,} of {len(ids):,} vertices by {key}.")
    return {name: cells.take(rows) for name, cells in as_labels(table.without(key)).items()}


def _goes_by_position(table: Table, key: Column | None, ids: pa.Array) -> bool:
    if len(table) != len(ids) or any(column.name.casefold() == "id" for column in table.columns):
        return False
    are_numbered = Column("id", pa.chunked_array([ids])).counts_rows
    if key is None:
        # So TensorBoard's projector has its metadata beside tensors without names.
        return table.bare or are_numbered or sum(not c.counts_rows for c in table.columns) <= 1
    if key.dtype != "whole" or not are_numbered:
        return False
    # Whole numbers match numbered vertices by accident.
    if not key.is_row_names:
        return table.bare and _count_matches(key, ids) < len(ids)
    if not key.counts_rows:
        raise InvalidInput(
            "the index could be the vertices' numbers or be left over from sorting; "
            "name it id to match by it, or reset it to go by position"
        )
    return True


def _find_key(table: Table, ids: pa.Array) -> Column | None:
    """The column that holds the most of `ids`. Numbers must be named as ids, or come first."""

    def may_be_key(column: Column) -> bool:
        is_first = column in table.without()[:1] and (not table.bare or len(table) != len(ids))
        is_likely = is_first or column.dtype == "text" or column.role == "id" or column.is_row_names
        is_certain = column.name.casefold() == "id" or (is_first and column.dtype == "text")
        return (
            column.may_hold_ids
            and not column.is_list
            and is_likely
            and (is_certain or column.is_distinct)
        )

    candidates = filter(may_be_key, table.columns if len(table.columns) > 1 else [])
    matches = {column: count for column in candidates if (count := _count_matches(column, ids))}
    return max(
        matches,
        key=lambda c: (not (c.is_row_names and c.dtype == "whole"), matches[c]),
        default=None,
    )


def _count_matches(column: Column, ids: pa.Array) -> int:
    return len(ids) - match_ids(ids, as_ids(column).cast(pa.string()).combine_chunks()).null_count
