"""Values in memory: arrays, sparse matrices, data frames, and what JSON parses to."""

from collections.abc import Callable, Iterable, Mapping, Sized
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from hopmap.errors import InvalidInput, at_row
from hopmap.reading.column import Column
from hopmap.reading.context import Content, Reading, shown
from hopmap.reading.formats.bundle import KIND_OF_ARRAY, read_bundle
from hopmap.reading.formats.compressed import compressed
from hopmap.reading.roles import role_of
from hopmap.reading.table import (
    Table,
    automatic_name,
    from_arrow,
    lists_of,
    split_rows,
    table_of_columns,
    table_of_unnamed,
    to_cells,
)

_ROW = (list, tuple, np.ndarray)
_MOST_COLUMNS = 100
_FEWEST_ROWS = 20


def read_value(value: Any, reading: Reading) -> Content:
    # SciPy's DOK matrices are dicts too.
    if sparse.issparse(value) or not isinstance(value, Mapping):
        return Content(as_data(value, reading))
    if "indptr" in value and "indices" in value:
        return Content(compressed(value, reading, str(value.get("format", "csr"))))
    if value.keys() == {"schema", "data"} and _is_matrix(value["data"]):
        # What pandas writes with orient="table".
        return read_value(value["data"], reading)
    keys = [reading.options.key, *KIND_OF_ARRAY]
    key = next((name for name in keys if name in value and _is_matrix(value[name])), None)
    if key is not None and len(value) < _MOST_COLUMNS and not _are_column_names(value):
        named = {str(name): part for name, part in value.items()}
        return read_bundle(list(named), named.__getitem__, as_data, reading, key)
    return Content(table_of_mapping(value))


def _is_matrix(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and isinstance(value[0], (*_ROW, Mapping))
    return isinstance(value, Mapping) or getattr(value, "ndim", 0) == 2


def _are_column_names(value: Mapping) -> bool:
    """Whether the keys are the likes of source and target, and not the ids of vertices."""
    if len(value) > _MOST_COLUMNS:
        return False
    names = {name for name in value if isinstance(name, str) and not any(map(str.isdigit, name))}
    if not (
        {"source", "target"} <= set(map(role_of, names)) or "id" in names or {"x", "y"} <= names
    ):
        return False
    lists = (part[:100] for part in value.values() if isinstance(part, list | tuple))
    return names.isdisjoint(cell for cell in chain.from_iterable(lists) if isinstance(cell, str))


def as_data(value: Any, reading: Reading) -> Table | np.ndarray | sparse.sparray:
    """The `Content.data` of one value."""
    if sparse.issparse(value):
        _check_real(value.dtype)
        return value
    if isinstance(value, Mapping):
        return read_value(value, reading).data
    value = value.to_frame() if hasattr(type(value), "to_frame") else value
    if is_frame(value):
        return table_of_frame(value)
    if np.ma.isMaskedArray(value):
        value = np.ma.filled(value.astype(np.float64), np.nan)
    if hasattr(value, "__array__"):
        return _of_array(np.asarray(value), reading)
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise InvalidInput(f"{shown(value)} is no table; give rows, an array or a data frame")
    return of_rows(list(value), reading)


def is_frame(value: Any) -> bool:
    return hasattr(value, "__arrow_c_stream__") and len(getattr(value, "shape", "..")) == 2


def table_of_frame(frame: Any) -> Table:
    try:
        table = pa.table(frame)
    except (TypeError, ValueError) as error:
        raise InvalidInput(
            f"the data frame cannot be read ({str(error)[:200]}); "
            "give each column a name of its own and values of one type"
        ) from error
    return from_arrow(table)


def _check_real(dtype: np.dtype) -> None:
    if dtype.kind not in "biuf":
        raise InvalidInput(f"the matrix holds {dtype} values; give real numbers")


def _of_array(array: np.ndarray, reading: Reading) -> Table | np.ndarray:
    if array.dtype.names and array.ndim == 1:
        return table_of_columns({name: array[name].tolist() for name in array.dtype.names})
    if array.ndim not in (1, 2) or not array.size:
        raise InvalidInput(
            f"the array has the shape {array.shape}; give one flat row for each vertex or edge"
        )
    if array.dtype.kind in "OUST":
        return of_rows(array.tolist(), reading)
    _check_real(array.dtype)
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    return array.reshape(len(array), -1)


def of_rows(
    rows: list, reading: Reading, locate: Callable[[int], str] = at_row
) -> Table | np.ndarray:
    if not rows:
        raise InvalidInput("the input has no rows; give one for each vertex or edge")
    is_record = isinstance(rows[0], Mapping)
    if not is_record and not isinstance(rows[0], (*_ROW, set)):
        rows = [[cell] for cell in rows]
    for position, row in enumerate(rows):
        if not isinstance(row, Mapping if is_record else (*_ROW, set)):
            raise InvalidInput(f"{locate(position)} is {shown(row)}; make it like the first row")
    if is_record:
        names = dict.fromkeys(chain.from_iterable(rows)) or {"id": None}
        reading.limits.check("max_unpacked_bytes", 8 * len(names) * len(rows), "the table's size")
        return table_of_columns({name: [row.get(name) for row in rows] for name in names}, locate)
    if reading.options.kind == "edges" and len(rows) <= 3 and min(map(len, rows)) > 4:
        # Too long to be edges, these are the sources, the targets and perhaps the values.
        return table_of_unnamed(rows)
    lengths, flat = np.fromiter(map(len, rows), np.int64), list(chain.from_iterable(rows))
    if all(cell is None for cell in flat):
        raise InvalidInput("every row of the input is empty; check what was exported")
    if isinstance(flat[0], (*_ROW, Mapping)):
        # Each row lists (id, distance) pairs or records.
        return table_of_columns({"values": rows}, locate, bare=True)
    width, raggedness = int(lengths[0]), None
    if np.ptp(lengths):
        cells, raggedness = split_rows(to_cells(flat), lengths, locate)
    else:
        cells = [to_cells(flat[position::width]) for position in range(width)]
    table = from_arrow(pa.table(cells, names=list(map(automatic_name, range(len(cells))))), locate)
    # Edges stay a table, where a column of fractions cannot round a column of long ids.
    is_numeric = table.columns and all(_holds_only_numbers(column) for column in table.columns)
    if is_numeric and reading.options.kind != "edges":
        return np.column_stack([column.numbers() for column in table.columns])
    return replace(table, raggedness=raggedness, bare=True)


def _holds_only_numbers(column: Column) -> bool:
    kind = column.cells.type
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_()
    return is_number and not column.cells.null_count


def _table_of_split(value: Mapping) -> Table:
    """What pandas writes with orient="split"."""
    names, rows = list(map(str, value["columns"])), value["data"]
    if not all(isinstance(row, _ROW) and len(row) == len(names) for row in rows):
        raise InvalidInput(
            f"each row of the data must have {len(names)} cells, one for each column"
        )
    columns = {name: [row[position] for row in rows] for position, name in enumerate(names)}
    return table_of_columns({"": value["index"], **columns} if "index" in value else columns)


def _table_of_nested(value: Mapping, inner: list) -> Table:
    """pandas writes {column: {row: cell}}, or with orient="index" {row: {column: cell}}."""
    if value.keys() == set(inner):
        raise InvalidInput(
            "a square table as nested objects could be stored by row or by column; "
            'save it with orient="split", or keep only the links of each id'
        )
    if _is_transposed(len(inner), len(value)):
        columns = {name: [row.get(name) for row in value.values()] for name in inner}
        return table_of_columns({"": list(value), **columns})
    columns = {name: list(map(column.get, inner)) for name, column in value.items()}
    return table_of_columns({"": inner, **columns})


def _are_long_columns(value: Mapping) -> bool:
    """Whether a few long lists, whatever their names, are columns and not the rows of some ids."""
    lengths = {len(part) if isinstance(part, Sized) else 0 for part in value.values()}
    return len(value) > 1 and len(lengths) == 1 and _is_transposed(len(value), lengths.pop())


def _is_transposed(rows: int, columns: int) -> bool:
    """Whether a table would be too wide for its few rows, and so lies on its side."""
    if rows > _MOST_COLUMNS or columns < max(3 * rows, _FEWEST_ROWS):
        return False
    if rows >= _FEWEST_ROWS:
        raise InvalidInput(
            f"the object could hold {rows} rows of {columns:,} cells, or {rows} columns of "
            f"{columns:,} rows; give a list of rows or of records, or a data frame"
        )
    return True


def table_of_mapping(value: Mapping) -> Table:
    """Columns by name, or else a list for each id: of ids, of (id, value) pairs or of numbers."""
    parts = list(value.values())
    if not parts:
        raise InvalidInput("the input has no rows; give one for each vertex or edge")
    for key, part in value.items():
        if isinstance(part, str | bytes) or not (part is None or isinstance(part, Iterable)):
            raise InvalidInput(f"{shown(key)} has {shown(part)}; give a list for each id")
    is_split = value.keys() - {"index"} == {"columns", "data"}
    if all(isinstance(part, Mapping) for part in parts):
        inner = list(dict.fromkeys(chain.from_iterable(parts)))
        is_full = all(len(part) == len(inner) for part in parts)
        if is_full or (len(parts) < 1000 and value.keys().isdisjoint(inner)):
            return _table_of_nested(value, inner)
        parts = [[{"key": key, "value": cell} for key, cell in part.items()] for part in parts]
    elif is_split and all(isinstance(part, list) for part in parts):
        return _table_of_split(value)
    elif _are_column_names(value) or _are_long_columns(value):
        return table_of_columns(value)
    parts = [[] if part is None else part for part in parts]
    lengths, items = np.fromiter(map(len, parts), np.int64), list(chain.from_iterable(parts))
    keys = list(value)
    table = pa.table({"id": to_cells(keys), "values": lists_of(to_cells(items), lengths)})
    return from_arrow(table, lambda row: f"the entry {shown(keys[row])}")
