"""Rows of coordinates."""

import numpy as np
import pyarrow as pa

from hopmap.errors import InvalidInput, at_row
from hopmap.reading.column import Column
from hopmap.reading.context import Reading, counted, listed
from hopmap.reading.dataset import Dataset
from hopmap.reading.ids import find_id_column, row_ids
from hopmap.reading.labels import as_labels
from hopmap.reading.table import Table


def from_array(points: np.ndarray, ids: pa.Array | None, reading: Reading) -> Dataset:
    ids = row_ids(ids, None, len(points), reading)
    if points.dtype not in (np.float32, np.float64):
        reading.limits.check("max_unpacked_bytes", 8 * points.size, "the size of the points")
        points = points.astype(np.float64)
    check_finite(points)
    return Dataset("points", ids, points=points)


def check_finite(matrix: np.ndarray) -> None:
    if matrix.dtype.kind == "f" and not np.isfinite([matrix.min(), matrix.max()]).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise InvalidInput(
            f"{at_row(row)} has {matrix[row, column]} in column {column}, which is no finite "
            "number; fill it in or drop the row"
        )


def from_table(table: Table, ids: pa.Array | None, reading: Reading) -> Dataset:
    table.check_rectangular()
    id_column = find_id_column(table, reading) or _row_numbers(table)
    asked = table.label_columns(reading)
    others = table.without(id_column, *asked)
    if vectors := _find_vectors(table, others, reading):
        coordinates, points = [vectors], _stack_vectors(vectors)
    else:
        counters = _row_counters(table)
        coordinates = [c for c in others if _is_coordinate(c) and c not in counters]
        if not coordinates:
            raise InvalidInput(
                f"none of the columns {listed(c.name for c in table.columns)} holds coordinates; "
                "if this is a graph, set kind to edges or neighbors, and check the delimiter"
            )
        coordinates = _longitude_first(coordinates, reading)
        points = np.column_stack([column.finite_numbers() for column in coordinates])
    reading.note(
        f"Took {counted(points.shape[1], 'coordinate')} from {listed(c.name for c in coordinates)}."
    )
    taken = set(coordinates)
    labels = asked or [c for c in others if c not in taken and c.nature != "list"]
    table.note_unused([id_column, *coordinates, *labels], reading)
    dataset = from_array(points, row_ids(ids, id_column, len(table), reading), reading)
    return Dataset("points", dataset.ids, points=dataset.points, labels=as_labels(labels))


def _is_coordinate(column: Column) -> bool:
    """Whole numbers under a name such as `cluster` or `store_id` are codes, not places."""
    is_code = column.role in ("id", "label") or column.name.casefold() == "target"
    is_numbered = column.name[-1:].isdigit()
    return column.nature == "real" or (column.nature == "whole" and (is_numbered or not is_code))


def _row_numbers(table: Table) -> Column | None:
    """A first column of serial numbers, such as an index that was saved under any name or none."""
    first = table.columns[0]
    is_free = _has_spare_columns(table) and first.role != "coordinate"
    return first if is_free and _is_serial(first) else None


def _row_counters(table: Table) -> set[Column]:
    """Columns that run 0, 1, 2..., as each `reset_index` leaves one."""
    columns = table.columns if _has_spare_columns(table) else []
    return {c for c in columns if c.role != "coordinate" and c.counts_rows}


def _has_spare_columns(table: Table) -> bool:
    """Whether there would be points enough without a column of whole numbers."""
    reals = sum(column.nature == "real" for column in table.columns)
    is_wide = len(table.columns) > 4 and len(table) > 10
    return not table.bare and (reals > 1 or is_wide)


def _is_serial(column: Column) -> bool:
    if column.nature != "whole" or not column.is_distinct:
        return False
    if column.counts_rows or column.name.casefold().endswith("id"):
        return True
    # Measurements within so narrow a range would repeat, in more than 99 tables of 100.
    return bool(len(column) ** 2 > 10 * np.ptp(column.numbers().astype(np.float64)) + 10)


def _longitude_first(columns: list[Column], reading: Reading) -> list[Column]:
    is_latitude_first = len(columns) == 2 and columns[0].name.casefold() in ("lat", "latitude")
    return columns[::-1] if is_latitude_first and reading.options.metric == "haversine" else columns


def _find_vectors(table: Table, columns: list[Column], reading: Reading) -> Column | None:
    if reading.options.key is not None:
        return table.find(reading.options.key, "key")
    vectors = [c for c in columns if c.nature == "list" and c.items.is_numeric]
    if len(vectors) > 1:
        raise InvalidInput(f"{listed(c.name for c in vectors)} all hold vectors; choose one as key")
    return vectors[0] if vectors else None


def _stack_vectors(column: Column) -> np.ndarray:
    usual = int(np.median(column.lengths))
    if not usual or (column.lengths != usual).any():
        row = int((column.lengths != usual).argmax())
        fault = f"has {counted(column.lengths[row], 'number')} where most rows have {usual}"
        column.refuse(row, fault, "give every point the same, positive number of coordinates")
    return column.items.finite_numbers().reshape(len(column), usual)
