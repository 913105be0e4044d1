"""From a column to one byte for each vertex, which says its colour, and to the legend for them.

The work is done here because the table's own types are exact. In a browser's float32, the
timestamps of a whole minute would be one number.
"""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.output.columns import described
from hopmap.stages import Column, Role
from hopmap_service.http.schemas import Schema
from hopmap_service.viewer import columns

SHADES = 253
INSIGNIFICANT, OTHER, MISSING = 253, 254, 255
SIGNIFICANT_ERRORS = 1.96
"""The two-sided 5% point of the normal distribution."""
TAIL = 0.01
"""The share of the values past each end of a ramp. A few extremes would take most of it."""


class End(Schema):
    value: float
    text: str | None = None
    """The value exactly, if it is the user's own."""
    meaning: str | None = None
    is_passed: bool
    """Some values lie beyond it, and get its colour."""


class Legend(Schema):
    scale: Literal["categories", "sequential", "diverging"]
    categories: list[str] = []
    """What each code from 0 stands for."""
    ends: list[End] = []
    """What the codes 0 and 252 stand for. Those between are evenly spaced."""


class Scale(Protocol):
    @property
    def legend(self) -> Legend: ...

    def codes(self, table: pa.Table) -> np.ndarray: ...


def scale_of(table: pa.Table, name: str) -> Scale:
    cells, column = table[name], described(table.field(name))
    if time_type := columns.time_type(cells):
        return _ramp(name, cells, column, time_type)
    if (values := columns.categories(column.role, cells)) is not None:
        return _Categories(name, values)
    return _ramp(name, cells, column, None)


@dataclass(frozen=True)
class _Categories:
    name: str
    values: pa.Array

    @property
    def legend(self) -> Legend:
        return Legend(scale="categories", categories=list(map(columns.as_text, self.values)))

    def codes(self, table: pa.Table) -> np.ndarray:
        cells = table[self.name]
        codes = pc.index_in(cells, self.values).fill_null(OTHER)
        return pc.if_else(cells.is_null(), MISSING, codes).to_numpy().astype(np.uint8)


@dataclass(frozen=True)
class _Ramp:
    name: str
    legend: Legend
    low: np.number
    high: np.number
    time_type: pa.DataType | None
    error: str | None
    """The column against which a value is judged to differ from 0."""

    def codes(self, table: pa.Table) -> np.ndarray:
        cells = _numbers(table[self.name], self.time_type)
        values = cells.fill_null(0).to_numpy()
        span = _offset(self.high, self.low)
        share = _offset(values.clip(self.low, self.high), self.low) / span if span else 0.5
        codes = np.broadcast_to(np.rint(share * (SHADES - 1)), values.shape).astype(np.uint8)
        if self.error in table.column_names:
            is_significant = np.abs(values) > SIGNIFICANT_ERRORS * table[self.error].to_numpy()
            codes[~is_significant] = INSIGNIFICANT
        codes[cells.is_null().to_numpy()] = MISSING
        return codes


def _ramp(
    name: str, cells: pa.ChunkedArray, column: Column, time_type: pa.DataType | None
) -> _Ramp:
    numbers = _numbers(cells, time_type)
    least, most = pa.array(pc.min_max(numbers).values()).to_numpy()
    ordered = np.sort(columns.sample(numbers).to_numpy())
    low, high = (ordered[round(share * (len(ordered) - 1))] for share in (TAIL, 1 - TAIL))
    if low == high:
        low, high = least, most
    if column.diverging:
        high = max(-low, high)
        low = -high
    if column.least_span and (lacking := column.least_span - (high - low)) > 0:
        low, high = low - lacking / 2, high + lacking / 2

    def end(value: np.number, meaning: str | None, is_passed: np.bool_) -> End:
        text = None
        if column.role is Role.LABEL:
            text = columns.as_text(cells[pc.index(numbers, pa.scalar(value)).as_py()])
        return End(value=float(value), text=text, meaning=meaning, is_passed=bool(is_passed))

    lower, upper = column.ends or (None, None)
    legend = Legend(
        scale="diverging" if column.diverging else "sequential",
        ends=[end(low, lower, least < low), end(high, upper, most > high)],
    )
    return _Ramp(name, legend, low, high, time_type, column.error if column.diverging else None)


def _numbers(cells: pa.ChunkedArray, time_type: pa.DataType | None) -> pa.ChunkedArray:
    return columns.as_times(cells, time_type) if time_type else cells


def _offset(values: np.ndarray | np.number, low: np.number) -> np.ndarray:
    """In proportion to `values − low`, with no overflow and no rounding of large integers."""
    if values.dtype.kind == "f":
        return np.subtract(values / 2, low / 2, dtype=np.float64)
    return np.subtract(values.astype(np.uint64), low.astype(np.uint64))
