"""One value in memory as a table: an array, a data frame, a list of rows, or a dict."""

from collections.abc import Callable, Iterable, Mapping, Sized
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from hopmap.errors import InvalidInput, at_row, shown
from hopmap.reading.formats.csr import matrix_of_parts
from hopmap.reading.formats.flattening import ROW, flatten, table_of_arrow, table_of_columns
from hopmap.reading.names import role_of
from hopmap.reading.request import Request
from hopmap.reading.table import Table, automatic_name

MOST_COLUMNS = 100
"""A dict with more keys than this is keyed by ids, and not by the names of columns or arrays."""
_FEWEST_ROWS = 20


def as_data(value: Any, request: Request) -> Table | sparse.sparray:
    # SciPy's DOK matrices are dicts too.
    if sparse.issparse(value):
        _check_real(value.dtype)
        return value
    if isinstance(value, Mapping):
        is_csr = "indptr" in value and "indices" in value
        return matrix_of_parts(value, request) if is_csr else _of_mapping(value, request)
    value = value.to_frame() if hasattr(type(value), "to_frame") else value
    if is_frame(value):
        return table_of_frame(value)
    if np.ma.isMaskedArray(value):
        value = np.ma.filled(value.astype(np.float64), np.nan)
    if hasattr(value, "__array__"):
        return _of_array(np.asarray(value), request)
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise InvalidInput(f"{shown(value)} is no table; give rows, an array or a data frame")
    return table_of_rows(list(value), request)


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
    return table_of_arrow(table)


def _check_real(dtype: np.dtype) -> None:
    if dtype.kind not in "biuf":
        raise InvalidInput(f"the matrix holds {dtype} values; give real numbers")


def _of_array(array: np.ndarray, request: Request) -> Table:
    """A matrix is a table with one column of lists, which shares its memory."""
    if array.dtype.names and array.ndim == 1:
        return table_of_columns({name: array[name] for name in array.dtype.names})
    if array.ndim not in (1, 2) or not array.size:
        raise InvalidInput(
            f"the array has the shape {array.shape}; give one flat row for each vertex or edge"
        )
    if array.dtype.kind in "OUST":
        return table_of_rows(array.tolist(), request)
    _check_real(array.dtype)
    array = array.view(np.uint8) if array.dtype == bool else array
    rows = np.atleast_2d(array) if request.known else array.reshape(len(array), -1)
    return table_of_columns({automatic_name(0): rows}, bare=True)


def table_of_rows(rows: list, request: Request, locate: Callable[[int], str] = at_row) -> Table:
    is_record = not rows or isinstance(rows[0], Mapping)
    if not is_record and not isinstance(rows[0], ROW):
        rows = [rows] if request.known else [[cell] for cell in rows]
    for position, row in enumerate(rows):
        if not isinstance(row, Mapping if is_record else ROW):
            raise InvalidInput(f"{locate(position)} is {shown(row)}; make it like the first row")
    if not is_record:
        return table_of_columns({automatic_name(0): rows}, locate, bare=True)
    if len(rows) > 1 and all(len(row) == 1 for row in rows) and rows[0].keys() != rows[1].keys():
        # Each record is {id: its list}.
        return _keyed([key for row in rows for key in row], [v for r in rows for v in r.values()])
    return table_of_columns({"": rows}, locate) if rows else Table([])


def are_column_names(value: Mapping) -> bool:
    """Whether the keys are the likes of source and target, and not the ids of vertices."""
    names = {name for name in value if isinstance(name, str) and not any(map(str.isdigit, name))}
    if len(value) > MOST_COLUMNS or not (
        {"source", "target"} <= set(map(role_of, names)) or "id" in names or {"x", "y"} <= names
    ):
        return False
    lists = (part[:100] for part in value.values() if isinstance(part, list | tuple))
    return names.isdisjoint(cell for cell in chain.from_iterable(lists) if isinstance(cell, str))


def _of_mapping(value: Mapping, request: Request) -> Table:
    """Columns by name, or else a row for each id."""
    parts = list(value.values())
    for key, part in value.items():
        if isinstance(part, str | bytes) or not (part is None or isinstance(part, Iterable)):
            raise InvalidInput(f"{shown(key)} has {shown(part)}; give a list for each id")
    if all(isinstance(part, Mapping) for part in parts):
        return _of_nested(value, request)
    lengths = {len(part) if isinstance(part, Sized) else 0 for part in parts}
    is_even = len(parts) > 1 and len(lengths) == 1 and not request.known
    if are_column_names(value) or (is_even and _lies_on_its_side(len(parts), lengths.pop())):
        return table_of_columns(value)
    return _keyed(list(value), [[] if part is None else list(part) for part in parts])


def _of_nested(value: Mapping, request: Request) -> Table:
    """{id: {id: value}}, or as pandas writes {column: {row: cell}} and {row: {column: cell}}."""
    parts = list(value.values())
    inner, entries = list(dict.fromkeys(chain.from_iterable(parts))), sum(map(len, parts))
    cells, is_apart = len(inner) * len(parts), value.keys().isdisjoint(inner)
    has_lists = any(isinstance(cell, ROW) for part in parts[:1] for cell in part.values())
    if (request.known and not has_lists) or cells > (4 if is_apart else 1) * entries:
        return _keyed(list(value), [list(part.items()) for part in parts])
    if value.keys() == set(inner) and inner:
        raise InvalidInput(
            "a square table as nested objects could be stored by row or by column; "
            'save it with orient="split", or keep only the links of each id'
        )
    if request.known or _lies_on_its_side(len(inner), len(parts)):
        return Table([*flatten("", list(value)), *flatten("", parts)])
    columns = {name: list(map(column.get, inner)) for name, column in value.items()}
    return table_of_columns({"": inner, **columns})


def _keyed(ids: list, lists: list) -> Table:
    return table_of_columns({"id": ids, "values": lists}, lambda i: f"the entry {shown(ids[i])}")


def _lies_on_its_side(rows: int, columns: int) -> bool:
    """Whether a table would be too wide for its few rows."""
    if rows > MOST_COLUMNS or columns < max(3 * rows, _FEWEST_ROWS):
        return False
    if rows >= _FEWEST_ROWS:
        raise InvalidInput(
            f"the object could hold {rows} rows of {columns:,} cells, or {rows} columns of "
            f"{columns:,} rows; give a list of rows or of records, or a data frame"
        )
    return True
