"""What a column of the vertex table holds, and its values as numbers or as exact text."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.output.coloring import FEW_WHOLE_NUMBERS
from hopmap.reading.column import MISSING
from hopmap.stages import Role

MOST_CATEGORIES = 100
SAMPLE_ROWS = 100_000
TIME_TYPES = [pa.timestamp(unit, zone) for unit in ("us", "ns") for zone in (None, "UTC")]
"""Microseconds reach every year, but only nanoseconds parse the nine decimals of pandas."""


def sample(column: pa.ChunkedArray, size: int = SAMPLE_ROWS) -> pa.ChunkedArray:
    """Up to `size` of the values that are not null, the same ones each time."""
    known = column.drop_null()
    if len(known) <= size:
        return known
    return known.take(np.random.default_rng(0).choice(len(known), size, replace=False))


def is_number(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_integer(column.type) or pa.types.is_floating(column.type))


def as_text(value: pa.Scalar) -> str:
    """The shortest text that names exactly this value. JavaScript would round a large integer."""
    if pa.types.is_floating(value.type):
        return str(pa.array([value]).to_numpy()[0]).removesuffix(".0")
    return str(value.cast(pa.string()).as_py())


def time_type(column: pa.ChunkedArray) -> pa.DataType | None:
    """The type of a column of ISO 8601 dates or times, which a result keeps as text."""
    if is_number(column) or pa.types.is_boolean(column.type):
        return None
    for dtype in TIME_TYPES:
        with suppress(pa.ArrowInvalid):
            # The first rows rule out most text at no cost.
            as_times(column[:1000], dtype)
            if as_times(column, dtype).null_count < len(column):
                return dtype
    return None


def as_times(column: pa.ChunkedArray, dtype: pa.DataType) -> pa.ChunkedArray:
    """Whole numbers, in the unit of `dtype`."""
    is_missing = pc.is_in(column, pa.array(["", *MISSING]))
    return pc.if_else(is_missing, None, column).cast(dtype).cast(pa.int64())


def names_rows(column: pa.ChunkedArray) -> bool:
    """Whether a column holds text that differs from row to row, as titles do."""
    if is_number(column):
        return False
    values = sample(column, 1000)
    return len(pc.unique(values)) > 0.9 * len(values) and time_type(values) is None


def categories(role: str, column: pa.ChunkedArray) -> pa.Array | None:
    """The commonest values of a column, in their own order. None if it holds a quantity."""
    if role not in (Role.CATEGORY, Role.LABEL):
        return None
    counted = sample(column)
    distinct = len(pc.unique(counted))
    may_be_quantity = role == Role.LABEL and is_number(column)
    if may_be_quantity and distinct > FEW_WHOLE_NUMBERS:
        return None
    # Counting millions of distinct strings would take seconds and gigabytes.
    if distinct < SAMPLE_ROWS // 10:
        counted = column.drop_null()
    values, counts = pc.value_counts(counted).flatten()
    if may_be_quantity and (len(values) > FEW_WHOLE_NUMBERS or (values.to_numpy() % 1).any()):
        return None
    order = [("count", "descending"), ("value", "ascending")]
    commonest = pc.select_k_unstable(
        pa.table({"count": counts, "value": values}), MOST_CATEGORIES, order
    )
    return values.take(commonest).sort()


def as_float32(column: pa.ChunkedArray) -> np.ndarray:
    """NaN for null."""
    return column.cast(pa.float32(), safe=False).to_numpy().astype("<f4", copy=False)


def rows_holding(column: pa.ChunkedArray, text: str) -> np.ndarray:
    """The rows whose value is the one that `text` names."""
    try:
        value = pa.scalar(text).cast(column.type)
    except pa.ArrowInvalid:
        return np.empty(0, np.uint64)
    return pc.indices_nonzero(pc.equal(column, value)).to_numpy()
