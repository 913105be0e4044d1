"""Any column of the vertex table as float32, which a browser can use without parsing."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.stages import Role

MOST_CATEGORIES = 100
FEW_WHOLE_NUMBERS = 30
"""A label with no more distinct whole numbers than this names classes, and is no quantity."""


def categories(role: str, column: pa.ChunkedArray) -> pa.Array | None:
    """The commonest values of a column, in their own order. None if it holds a quantity."""
    if role not in (Role.CATEGORY, Role.LABEL) or pa.types.is_floating(column.type):
        return None
    values, counts = pc.value_counts(_plain(column).drop_null()).flatten()
    if pa.types.is_integer(column.type) and role == Role.LABEL and len(values) > FEW_WHOLE_NUMBERS:
        return None
    order = [("count", "descending"), ("value", "ascending")]
    commonest = pc.select_k_unstable(
        pa.table({"count": counts, "value": values}), MOST_CATEGORIES, order
    )
    return values.take(commonest).sort()


def as_float32(role: str, column: pa.ChunkedArray) -> np.ndarray:
    """The values, or their positions among the `categories`. NaN for all that is neither."""
    if (known := categories(role, column)) is not None:
        column = pc.index_in(_plain(column), known)
    return column.cast(pa.float32(), safe=False).to_numpy().astype("<f4", copy=False)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column if pa.types.is_integer(column.type) else column.cast(pa.string())
