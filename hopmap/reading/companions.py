"""The `ids` and the `labels` that come beside an input, as files or as values."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, listed, within
from hopmap.options import Options
from hopmap.reading.column import Column, is_numeral
from hopmap.reading.formats import read_files
from hopmap.reading.formats.flattening import of_columns
from hopmap.reading.formats.header import Body, HeaderTest, Row, shape_of
from hopmap.reading.formats.objects import as_table
from hopmap.reading.formats.text import table_of_text
from hopmap.reading.ids import Index, as_ids, distinct_ids
from hopmap.reading.names import AUTOMATIC, role_of
from hopmap.reading.request import Request
from hopmap.reading.table import Table, as_labels, spread


def read_ids(source: Any, rows: int, request: Request) -> pa.Array:
    """The ids in `source`, which most likely number `rows`."""

    def is_header(first: Row, below: list[Row], body: Body) -> bool:
        shapes = {shape_of(cell) for row in below for cell in row if cell}
        names = [name for name in first if name and shape_of(name) not in shapes]
        is_named = not first[0] or any(role_of(n) or AUTOMATIC.fullmatch(n) for n in names)
        is_over_numbers = body().rows == rows and shapes == {"0"} and not is_numeral(first[0])
        return is_over_numbers or (is_named and body().rows + 1 != rows)

    with within("the ids"):
        table = _read(source, request, ",;\t", is_header)
        table.check_rectangular()
        column = table.find_ids(None) if table.is_named else None
        named = [c for c in table.columns if not c.counts_rows] or table.columns
        return distinct_ids(column if column in named else named[0])


def read_labels(source: Any, ids: pa.Array, request: Request) -> dict[str, pa.Array]:
    """The columns of `source` in the order of `ids`. A table without ids goes by position."""

    def is_header(first: Row, below: list[Row], body: Body) -> bool:
        if len(body().columns) == 1:
            return body().rows == len(ids)
        return first[0] is None or not pc.is_in(pa.array(first, pa.string()), ids).true_count

    if hasattr(source, "to_frame") and hasattr(source, "index"):
        source = source.to_frame(source.name or "label")
    with within("the labels"):
        table, index = _read(source, request, ",;\t| ", is_header), Index(ids)
        are_numbered = Column("id", pa.chunked_array([ids])).counts_rows
        if table.raggedness and are_numbered and not table.columns[0].is_numeric:
            # The projector's metadata may be one column of any text.
            table = _read(source, request, "\t", is_header)
        table.check_rectangular()
        if not (key := _find_key(table, index, are_numbered)):
            return as_labels(table.without())
        vertices, _ = index.number(pa.chunked_array([distinct_ids(key)]))
        rows = pc.index_in(np.arange(n := len(ids), dtype=np.int32), pa.array(vertices))
        request.note(f"Matched labels to {n - rows.null_count:,} of {n:,} vertices by {key}.")
        return {name: cells.take(rows) for name, cells in as_labels(table.without(key)).items()}


def _read(source: Any, request: Request, delimiters: str, is_header: HeaderTest) -> Table:
    # The options and the notes are about the main input.
    request = Request(Options(), request.limits)
    if isinstance(source, str | os.PathLike):
        text = partial(table_of_text, delimiters=delimiters, is_header=is_header)
        table = read_files([Path(source)], request, _of_value, text=text)
    else:
        table = _of_value(source, request)
        table = replace(table, bare=table.bare or hasattr(source, "shape"))
    if not table.columns or not table.rows or isinstance(source, set):
        raise InvalidInput("there are no rows; give a list or a table with one for each vertex")
    if table.bare and len(table.columns) == 1 and table.columns[0].is_list:
        table = spread(table.columns[0], bare=True)
    is_lone = len(table.columns) == 1 and not table.is_named
    return Table([replace(table.columns[0], name="label")]) if is_lone else table


def _of_value(value: Any, request: Request) -> Table:
    if getattr(value, "ndim", None) == 1 and not getattr(value.dtype, "names", None):
        return of_columns({getattr(value, "name", None) or "label": value}, bare=True)
    if not isinstance(value, Mapping):
        return as_table(value, request)
    if all(
        isinstance(cell, Iterable) and not isinstance(cell, str | Mapping)
        for cell in value.values()
    ):
        return of_columns(value, bare=True)
    cells = (cell if isinstance(cell, Mapping) else {"label": cell} for cell in value.values())
    return as_table([{**cell, "id": key} for key, cell in zip(value, cells, strict=True)], request)


def _find_key(table: Table, index: Index, are_numbered: bool) -> Column | None:
    """The column that holds the most ids, or None if the rows go by position."""
    n, matches = len(index.ids), dict[Column, int]()
    for column in table.columns if len(table.columns) > 1 else []:
        # Numbers must be named as ids, or come first.
        is_first = column in table.without()[:1] and not (table.bare and table.rows == n)
        is_likely = is_first or column.dtype == "text" or column.role == "id" or column.is_row_names
        is_sure = column.name.casefold() == "id" or (is_first and column.dtype == "text")
        if column.may_hold_ids and is_likely and (is_sure or column.is_distinct):
            matches[column] = np.isin(np.arange(n), index.number(as_ids(column))[0]).sum()
    found = [column for column in matches if matches[column]]
    found = [c for c in found if not (c.is_row_names and c.is_numeric)] or found
    key = max(found, key=matches.__getitem__, default=None)
    fits = table.rows == n and all(column.name.casefold() != "id" for column in table.columns)
    if key is None:
        # So TensorBoard's projector has its metadata beside tensors without names.
        if fits and (table.bare or are_numbered or len(table.without()) == 1):
            return None
        raise InvalidInput(
            f"no column ({listed(table.columns)}) holds ids such as "
            f"{listed(index.ids[:2].to_pylist())}; add one, or give a label for each of {n:,} rows"
        )
    # Whole numbers match numbered vertices by accident.
    if not (table.rows == n and are_numbered and key.dtype == "whole"):
        return key
    if key.is_row_names and not key.counts_rows:
        raise InvalidInput(
            "the index could be the vertices' numbers or be left over from sorting; "
            "name it id to match by it, or reset it to go by position"
        )
    if 0.9 * n <= matches[key] < n and not key.counts_rows:
        raise InvalidInput(
            f"{key} lacks a few vertices' numbers; mend it, or drop it to go by position"
        )
    return None if key.is_row_names or matches[key] < n else key
