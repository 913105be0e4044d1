"""The `ids` and the `labels` that come beside an input, as files or as values."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hopmap.errors import InvalidInput, counted, listed, shown, within
from hopmap.options import Options
from hopmap.reading.column import Column, is_numeral
from hopmap.reading.formats import read_files
from hopmap.reading.formats.flattening import ROW, flat_column, table_of_columns
from hopmap.reading.formats.header import HeaderTest, Row
from hopmap.reading.formats.objects import as_data, is_frame, table_of_frame
from hopmap.reading.ids import as_ids, distinct_ids, find_id_column
from hopmap.reading.names import AUTOMATIC, role_of
from hopmap.reading.numbering import match_ids
from hopmap.reading.request import Request
from hopmap.reading.table import Content, Table, as_labels, spread


def read_ids(source: Any, rows: int | None, request: Request) -> pa.Array:
    """The ids in `source`, which should number `rows` if that is known."""

    def is_header(first: Row, below: Sequence[Row], body: list[Column]) -> bool:
        if len(body[0]) + 1 == rows:
            return False
        shapes = {re.sub(r"\d+", "0", cell or "") for row in below for cell in row}
        if len(body[0]) == rows and shapes == {"0"} and not is_numeral(first[0]):
            return True
        names = [name for name in first if name and re.sub(r"\d+", "0", name) not in shapes]
        return first[0] is None or any(role_of(name) or AUTOMATIC.fullmatch(name) for name in names)

    # The options and the notes are about the main input.
    request = Request(Options(), request.limits)
    with within("the ids"):
        table = _read_table(source, request, ",;\t", is_header)
        table.check_rectangular()
        column = find_id_column(table, request) if table.is_named else None
        named = [c for c in table.columns if not c.counts_rows] or table.columns
        return distinct_ids(column if column in named else named[0])


def read_labels(source: Any, ids: pa.Array, request: Request) -> dict[str, pa.Array]:
    def is_header(first: Row, below: Sequence[Row], body: list[Column]) -> bool:
        if len(body) == 1:
            return len(body[0]) == len(ids)
        return first[0] is None or not pc.is_in(pa.array(first, pa.string()), ids).true_count

    if hasattr(source, "to_frame") and hasattr(source, "index"):
        source = source.to_frame(source.name or "label")
    with within("the labels"):
        table = _read_table(source, Request(Options(), request.limits), ",;\t| ", is_header)
        return _join_labels(table, ids, request)


def _read_table(source: Any, request: Request, delimiters: str, is_header: HeaderTest) -> Table:
    def read_text(stream: IO[bytes], request: Request) -> Content:
        from hopmap.reading.formats.text import contents, table_of_text

        return Content(table_of_text(contents(stream), request, delimiters, is_header))

    def read_json(stream: IO[bytes], request: Request) -> Content:
        from hopmap.reading.formats.documents import parse_json

        return Content(_table_of_value(parse_json(stream.read(), request), request))

    if isinstance(source, str | os.PathLike):
        source = read_files([Path(source)], request, {"text": read_text, "JSON": read_json}).data
    table = _table_of_value(source, request)
    if not len(table):
        raise InvalidInput("there are no rows; give one for each vertex")
    is_matrix = table.bare and len(table.columns) == 1 and table.columns[0].is_list
    if is_matrix and table.columns[0].counts.max() == 1:
        return Table([replace(spread(table.columns[0]).columns[0], name="label")], bare=True)
    return spread(table.columns[0], bare=True) if is_matrix else table


def _table_of_value(value: Any, request: Request) -> Any:
    if isinstance(value, Table):
        return value
    if is_frame(value):
        return replace(table_of_frame(value), bare=True)
    if isinstance(value, Mapping):
        if all(np.isscalar(cell) or cell is None for cell in value.values()):
            return table_of_columns({"id": list(value), "label": list(value.values())})
        if all(isinstance(cell, Mapping) for cell in value.values()):
            return as_data([{**cell, "id": key} for key, cell in value.items()], request)
        return table_of_columns(value, bare=True)
    if not hasattr(value, "__len__") or isinstance(value, set | bytes) or sparse.issparse(value):
        raise InvalidInput(f"{shown(value)} is no list or table; give one in the order of the rows")
    if isinstance(next(iter(value), None), (Mapping, *ROW)):
        return as_data(value, request)
    return Table([flat_column(str(getattr(value, "name", None) or "label"), value)], bare=True)


def _join_labels(table: Table, ids: pa.Array, request: Request) -> dict[str, pa.Array]:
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
