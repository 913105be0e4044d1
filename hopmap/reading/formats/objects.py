"""One value in memory as a table: an array, a data frame, a list of rows, or a dict."""

import re
from collections.abc import Iterable, Mapping, Sized
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from hopmap.errors import InvalidInput, at_row, shown
from hopmap.reading.formats.flattening import ROW, flatten, of_arrow, of_columns, of_matrix
from hopmap.reading.names import role_of
from hopmap.reading.request import Request
from hopmap.reading.table import Table

MOST_COLUMNS = 100
"""A dict with more keys than this is keyed by ids, and not by the names of columns or arrays."""
_FEWEST_ROWS = 20


def as_table(value: Any, request: Request) -> Table:
    if isinstance(value, Table):
        return value
    # SciPy's DOK matrices are dicts too.
    if sparse.issparse(value):
        _check_real(value.dtype)
        return Table([], bare=True, matrix=value)
    if isinstance(value, Mapping) and "indptr" in value and "indices" in value:
        return as_table(_of_parts(value, request), request)
    if isinstance(value, Mapping):
        return _of_mapping(value, request)
    value = value.to_frame() if hasattr(type(value), "to_frame") else value
    if hasattr(value, "__arrow_c_stream__") and len(getattr(value, "shape", "..")) == 2:
        try:
            frame = pa.table(value)
        except (TypeError, ValueError) as error:
            reason, remedy = str(error)[:200], "give each column its own name and one type"
            raise InvalidInput(f"the data frame cannot be read ({reason}); {remedy}") from error
        return of_arrow(frame)
    if np.ma.isMaskedArray(value):
        value = np.ma.filled(value.astype(np.float64), np.nan)
    if hasattr(value, "__array__"):
        return _of_array(np.asarray(value), request)
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise InvalidInput(f"{shown(value)} is no table; give rows, an array or a data frame")
    return of_rows(list(value), request)


def _of_parts(parts: Mapping[str, Any], request: Request) -> sparse.sparray:
    """A matrix from indptr, indices and perhaps data, shape and a format of csr or csc."""
    indptr, indices, data = (parts.get(name) for name in ("indptr", "indices", "data"))
    try:
        indptr, indices = np.asarray(indptr), np.asarray(indices)
        data = np.ones(len(indices), np.int8) if data is None else np.asarray(data)
        usual = len(indptr) - 1, len(request.known.ids if request.known else indptr[1:])
        shape = usual if parts.get("shape") is None else tuple(parts["shape"])
        is_whole = indptr.dtype.kind in "iu" and (indices.dtype.kind in "iu" or not indices.size)
        if not is_whole or indptr[-1] != len(indices) or (indptr[1:] < indptr[:-1]).any():
            raise ValueError("indptr must rise to the number of indices, which are whole")
        layout = sparse.csc_array if parts.get("format") == "csc" else sparse.csr_array
        matrix = layout((data.astype("f4") if data.dtype == "f2" else data, indices, indptr), shape)
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        raise InvalidInput(f"{error}; data must hold a number for each of the indices") from None
    request.check_vertices(max(shape))
    # SciPy trusts the indices unseen.
    width, column = shape[matrix.format == "csr"], flatten("0", indices)[0]
    fault = f"is out of range for {width:,} columns"
    rows = replace(column, lengths=np.diff(indptr))
    rows.refuse_any((indices < 0) | (indices >= width), fault, "count the indices from 0")
    return matrix


def _check_real(dtype: np.dtype) -> None:
    if dtype.kind not in "biuf":
        raise InvalidInput(f"the matrix holds {dtype} values; give real numbers")


def _of_array(array: np.ndarray, request: Request) -> Table:
    if array.dtype.names and array.ndim == 1:
        return of_columns({name: array[name] for name in array.dtype.names})
    if array.ndim not in (1, 2) or not array.size:
        raise InvalidInput(f"the array has the shape {array.shape}; give rows of numbers")
    if array.dtype.kind in "OUST":
        return of_rows(array.tolist(), request)
    _check_real(array.dtype)
    array = array.view(np.uint8) if array.dtype == bool else array
    return of_matrix(np.atleast_2d(array) if request.known else array.reshape(len(array), -1))


def of_rows(rows: list, request: Request) -> Table:
    is_record = not rows or isinstance(rows[0], Mapping)
    if not is_record and not isinstance(rows[0], ROW):
        rows = [rows] if request.known else [[cell] for cell in rows]
    for position, row in enumerate(rows):
        if not isinstance(row, Mapping if is_record else ROW):
            raise InvalidInput(f"{at_row(position)} is {shown(row)}; make it like the first row")
    if not is_record:
        return of_matrix(rows)
    if len(rows) > 1 and all(len(row) == 1 for row in rows) and rows[0].keys() != rows[1].keys():
        # Each record is {id: its list}.
        return _keyed([key for row in rows for key in row], [v for r in rows for v in r.values()])
    return of_columns({"": rows}) if rows else Table([])


def are_column_names(value: Mapping) -> bool:
    """Whether the keys are the likes of source and target, and not the ids of vertices."""
    names = {name for name in islice(value, MOST_COLUMNS) if not re.search(r"\d", str(name))}
    has_ends = {"source", "target"} <= set(map(role_of, names))
    if len(value) > MOST_COLUMNS or not (has_ends or "id" in names or {"x", "y"} <= names):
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
        return of_columns(value)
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
    return of_columns({"": inner, **columns})


def _keyed(ids: list, lists: list) -> Table:
    return of_columns({"id": ids, "values": lists}).located(lambda i: f"the entry {shown(ids[i])}")


def _lies_on_its_side(rows: int, columns: int) -> bool:
    """Whether a table would be too wide for its few rows."""
    if rows > MOST_COLUMNS or columns < max(3 * rows, _FEWEST_ROWS):
        return False
    if rows >= _FEWEST_ROWS:
        shapes = f"{rows} rows of {columns:,} cells, or {rows} columns"
        raise InvalidInput(f"the object could hold {shapes}; give a list of rows, or a data frame")
    return True
