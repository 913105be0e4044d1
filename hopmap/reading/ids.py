"""The names of vertices: labels that are kept to the letter, and are never array sizes."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, counted
from hopmap.reading.column import Column
from hopmap.reading.request import Request
from hopmap.reading.table import Table

# A whole number as R and NumPy write floats: 3.0, 1e+05, 2.000e+00.
_FLOAT_SPELLING = r"^-?(\d+\.0*|\d(\.\d+)?[eE]\+\d+)$"
_SPREADSHEET_ROUNDING = r"^\d\.\d{1,5}E\+(1[1-9]|[2-9]\d)$"


def numbered(n: int, base: int = 0) -> pa.Array:
    return pa.array(np.arange(base, n + base)).cast(pa.string())


def as_ids(column: Column) -> pa.ChunkedArray:
    """The cells as strings or integers, in which one vertex has one spelling."""
    cells = column.cells
    if pa.types.is_integer(cells.type):
        return cells
    if pa.types.is_floating(cells.type):
        exact_below = 2.0 ** (np.finfo(cells.type.to_pandas_dtype()).nmant + 1)
        numbers = cells.to_numpy()
        is_inexact = (np.abs(numbers) >= exact_below) | (numbers > np.floor(numbers))
        remedy = "store ids as text or integers, and check that this is the right column"
        column.refuse_any(is_inexact, "is no exact id", remedy)
        return pa.chunked_array([pa.array(numbers, from_pandas=True)]).cast(pa.int64())
    cells = cells.cast(pa.string())
    sample = pa.array(column.sample if column.dtype == "text" else [], pa.string())
    is_rounded = pc.match_substring_regex(sample, _SPREADSHEET_ROUNDING).true_count
    if not (column.dtype == "whole" or is_rounded) or pc.all(pc.ascii_is_decimal(cells)).as_py():
        return cells
    is_rounded = pc.match_substring_regex(cells, _SPREADSHEET_ROUNDING)
    remedy = "export the column as text"
    column.refuse_any(is_rounded, "is an id that a spreadsheet rounded", remedy)
    floats = pc.if_else(pc.match_substring_regex(cells, _FLOAT_SPELLING), cells, None)
    integers = as_ids(replace(column, cells=floats.cast(pa.float64())))
    return pc.coalesce(integers.cast(pa.string()), cells)


def distinct_ids(column: Column) -> pa.Array:
    """The ids of a column that names each row."""
    if column.is_list:
        raise InvalidInput(f"{column} holds lists, and no ids; choose another id_column")
    column.check_filled()
    ids = as_ids(column).cast(pa.string()).combine_chunks()
    codes = ids.dictionary_encode().indices.to_numpy()
    if len(ids) and codes[-1] != len(ids) - 1:
        row = int((codes != np.arange(len(ids))).argmax())
        fault = f"is also the id of {column.locate(int(codes[row]))}"
        column.refuse(row, fault, "make the ids distinct, choose another id_column, or give ids")
    return ids


def find_id_column(table: Table, request: Request) -> Column | None:
    """The column that names each row, by the option, by its name or by its distinct text."""
    if request.options.id_column is not None:
        return table.find(request.options.id_column, "id_column")
    if table.bare:
        return None
    columns = [c for c in table.columns if c.may_hold_ids and not c.is_list]
    columns = [column for column in columns if column not in table.labels]
    for column in columns:
        if column.name.casefold() == "id":
            return column
    preferred = [
        *(c for c in columns if c.is_row_names and c.dtype == "text"),
        *(c for c in columns if c.role in ("id", "source")),
        *(c for c in columns if c.dtype == "text" and c.role not in ("target", "label")),
        *(c for c in columns if c.is_row_names or c.is_index),
    ]
    return next((column for column in preferred if column.is_distinct), None)


def row_ids(column: Column | None, n: int, request: Request, base: int = 0) -> pa.Array:
    """The names of `n` rows: those given apart, else those of `column`, else their numbers."""
    request.check_vertices(n)
    if (given := request.ids) is not None:
        if len(given) != n:
            raise InvalidInput(
                f"got {counted(len(given), 'id')} for {counted(n, 'row')}; give one for each "
                "row, in the same order, with no header or under the header id"
            )
        if column is not None and not column.counts_rows:
            # New names may replace the rows' own, but the same in another order are a mistake.
            rows = pc.index_in(as_ids(column).cast(pa.string()), given)
            remedy = "leave the ids out, or order them alike"
            column.refuse_any(pc.not_equal(rows, np.arange(n)), "is elsewhere in the ids", remedy)
        return given
    if column is None:
        return numbered(n, base)
    request.note(f"Took the ids from {column}.")
    return distinct_ids(column)
