"""Makes plain columns and columns of lists out of nested values, from Python, NumPy or Arrow."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, shown
from hopmap.reading.column import TEXT, Column
from hopmap.reading.names import automatic_name
from hopmap.reading.table import Table

ROW = (list, tuple, set, np.ndarray)
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.MapType)
_RAREST_KEY = 1 / 16
"""The share of the records that a key must be in to get a column, which keeps their size linear."""


def of_columns(columns: Mapping[Any, Any], *, bare: bool = False) -> Table:
    flat = [c for name, values in columns.items() for c in flatten(str(name), values)]
    if len(rows := {column.rows for column in flat}) > 1:
        raise InvalidInput(f"the columns have {min(rows):,} to {max(rows):,} rows; even them out")
    return Table(flat, bare=bare)


def of_matrix(rows: Any) -> Table:
    """One column of lists, which shares the memory of an array."""
    return of_columns({automatic_name(0): rows}, bare=True)


def of_arrow(table: pa.Table) -> Table:
    """A table with its pandas index, if any, in front."""
    if len(set(table.column_names)) < table.num_columns:
        raise InvalidInput("two columns have the same name; give each its own")
    front = {}
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, str):
            front[index] = table[index]
        elif index["name"] or (index["start"], index["step"]) != (0, 1):
            front[str(index["name"] or "")] = index["start"] + index["step"] * np.arange(len(table))
    named = front | dict(zip(table.column_names, table.columns, strict=True))
    columns = of_columns(named).columns
    return Table([replace(column, is_index=column.name in front) for column in columns])


def flatten(name: str, values: Any) -> list[Column]:
    """The columns of a value for each row. The fields of records are named by their path."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InvalidInput(f"{shown(values)} is no column; give a list with a value for each row")
    if isinstance(values, np.ndarray) and values.ndim and values.dtype.kind in "biuf":
        native = values.astype(values.dtype.newbyteorder("="), copy=False)
        lengths = np.broadcast_to(values[:1].size, len(values)) if values.ndim > 1 else None
        return [replace(_of_cells(name, pa.chunked_array([native.ravel()]))[0], lengths=lengths)]
    if hasattr(values, "__arrow_c_stream__") and getattr(values, "dtype", None) != "O":
        return _of_cells(name, pa.chunked_array(values))
    values = values.tolist() if hasattr(values, "tolist") else list(values)
    types = set(map(type, values))
    if any(issubclass(kind, ROW) for kind in types):
        rows = [v if isinstance(v, ROW) else () if v is None or v != v else (v,) for v in values]
        is_numpy = types == {np.ndarray} and len({(row.dtype, row.ndim) for row in values}) == 1
        items = np.concatenate(values) if is_numpy else list(chain.from_iterable(rows))
        return _in_lists(name, flatten(name, items), np.fromiter(map(len, rows), np.int64))
    if any(issubclass(kind, Mapping) for kind in types):
        return _of_records(name, [value if isinstance(value, Mapping) else {} for value in values])
    try:
        return _of_cells(name, pa.chunked_array([pa.array(values)]))
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        # Values of several types, such as the ids 1 and "a", all become text.
        return flatten(name, [None if v is None or v != v else str(v) for v in values])


def _of_records(name: str, records: list[Mapping]) -> list[Column]:
    counts, prefix = Counter(chain.from_iterable(records)), f"{name}." if name else ""
    n, entries = len(records), counts.total()
    if len(counts) > max(8, 2 * entries / max(sum(map(bool, records)), 1)):
        # Keys of their own with a number each, as in {id: score}, are data and not names.
        values = [value for record in records for value in record.values()]
        if all(isinstance(value, int | float) for value in values):
            keys = flatten(f"{prefix}key", list(chain.from_iterable(records)))
            lengths = np.fromiter(map(len, records), np.int64)
            return _in_lists(name, [*keys, *flatten(f"{prefix}value", values)], lengths)
    rarest = 0 if len(counts) <= 32 and entries >= n else _RAREST_KEY * n
    kept = [key for key, count in counts.items() if count >= rarest]
    columns = [c for key in kept for c in flatten(f"{prefix}{key}", [r.get(key) for r in records])]
    # The others leave only a name, for the notes.
    return columns + flatten(f"{prefix}(rare keys)", np.empty((n, 0))) * (len(kept) < len(counts))


def _of_cells(name: str, cells: pa.ChunkedArray) -> list[Column]:
    kind = cells.type
    if isinstance(kind, pa.BaseExtensionType):
        return _of_cells(name, cells.cast(kind.storage_type))
    if pa.types.is_struct(kind):
        fields = zip(kind, cells.flatten(), strict=True)
        return [c for field, part in fields for c in _of_cells(f"{name}.{field.name}", part)]
    if isinstance(kind, _LISTS):
        cells = cells.cast(pa.list_(kind.field(0).type)) if pa.types.is_map(kind) else cells
        lengths = pc.list_value_length(cells).fill_null(0).to_numpy().astype(np.int64)
        return _in_lists(name, _of_cells(name, pc.list_flatten(cells)), lengths)
    if pa.types.is_dictionary(kind):
        # Arrow cannot take from the string views in which Polars keeps its categories.
        plain = TEXT if "string" in str(kind.value_type) else kind.value_type
        return _of_cells(name, cells.cast(pa.dictionary(kind.index_type, plain)).cast(plain))
    if kind == pa.string_view() or "binary" in str(kind) or pa.types.is_decimal(kind):
        with suppress(pa.ArrowInvalid):
            cells = cells.cast(TEXT)
    return [Column(name, cells.cast(pa.float32()) if pa.types.is_float16(kind) else cells)]


def _in_lists(name: str, items: list[Column], lengths: np.ndarray) -> list[Column]:
    """Columns with a row for each item, as columns whose rows hold `lengths` items."""
    columns = []
    for column in items:
        if column.is_list and (column.counts == 2).all():
            # Each item is a pair of an id and a value.
            for start, part in enumerate(("key", "value")):
                columns.append(Column(f"{column.name}.{part}", column.cells[start::2], lengths))
        elif column.is_list:
            ends = np.r_[0, column.counts.cumsum()][np.r_[0, lengths.cumsum()]]
            is_batch = column.name != name and lengths.max() > 1
            columns.append(replace(column, lengths=np.diff(ends), is_batch=is_batch))
        else:
            columns.append(replace(column, lengths=lengths))
    return columns


def flat_column(name: str, values: Any) -> Column:
    """One value for each row, such as ids or a label."""
    columns = flatten(name, values)
    if len(columns) != 1 or (columns[0].counts != 1).any():
        raise InvalidInput(f"{shown(name)} holds lists or records; give one value a row")
    return replace(columns[0], lengths=None)
