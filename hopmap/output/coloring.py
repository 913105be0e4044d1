"""The colours of a column of the vertex table, and what its legend says."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from PIL import ImageColor

from hopmap.output.columns import described
from hopmap.stages import COLUMNS, Column, Role

FEW_WHOLE_NUMBERS = 30
"""A label with no more distinct whole numbers than this names classes, and is no quantity."""


def _colors(names: str) -> np.ndarray:
    return np.array([ImageColor.getrgb(f"#{name}") for name in names.split()], np.uint8)


def _ramp(stops: np.ndarray) -> np.ndarray:
    places = np.linspace(0, 1, 256), np.linspace(0, 1, len(stops))
    return np.column_stack([np.interp(*places, channel) for channel in stops.T]).astype(np.uint8)


# After the plasma scale, with its low end lifted off the background. Lightness rises all along
# it, so it keeps its order for colour-blind eyes and in grey.
RISING = _ramp(_colors("4636c9 7d2fc0 b02fa0 d44a7c e96c5c f89441 fdc328 f0f921"))
DIVERGING = _ramp(_colors("2f8cff 8fb8ea d9d9d9 f0a877 f2601a"))
# The first ten are from Petroff (2021), "Accessible color sequences for data visualization", with a
# mint and a pink in place of its greys, since grey is for null.
PALETTE = _colors(
    "3f90da ffa90e bd1f01 44bb99 832db6 a96b59 e76300 b9ac70 ffaabb 92dadd "
    "4cc76a f58cc8 f3ee6b 1b8a7a c5a3ff d6338f a6d854 5a5ce0 ffd0b0 f4f4f4"
)


@dataclass(frozen=True)
class Scale:
    """A quantity. `shades` are places on the ramp `colors`, and NaN where unknown."""

    shades: np.ndarray
    colors: np.ndarray
    title: str
    ends: tuple[str, str]


@dataclass(frozen=True)
class Classes:
    """`shades` are rows of `colors`, which repeat if they must, and NaN where unknown."""

    shades: np.ndarray
    colors: np.ndarray
    title: str
    values: list[str]
    """Those of the first colours: the commonest."""
    count: int


def coloring(field: pa.Field, column: pa.ChunkedArray) -> Scale | Classes:
    meaning = described(field)
    title = field.name if meaning.role is Role.LAYOUT else meaning.title
    if meaning.role is not Role.CATEGORY and (
        pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    ):
        values = column.cast(pa.float64(), safe=False).to_numpy()
        values = np.where(np.isfinite(values), values, np.nan)
        if meaning.role is not Role.LABEL:
            return _scale(values, title, meaning)
        distinct = np.unique(values[~np.isnan(values)])
        if len(distinct) > FEW_WHOLE_NUMBERS or (distinct % 1).any():
            return _scale(values, title, meaning)
        column = pc.if_else(np.isnan(values), None, column)
    return _classes(column, title)


def _scale(values: np.ndarray, title: str, meaning: Column) -> Scale:
    known = values[~np.isnan(values)]
    if not len(known):
        return Scale(values, RISING, f"{title}: unknown", ("", ""))
    # A few extreme values would otherwise take most of the ramp.
    low, high = np.percentile(known, [1, 99])
    if low == high:
        low, high = known.min(), known.max()
    middle, span, colors = (low + high) / 2, high - low, RISING
    if meaning.diverging:
        middle, span, colors = 0, max(-2 * low, 2 * high), DIVERGING
    span = max(span, meaning.least_span)
    shades = np.clip(0.5 + (values - middle) / (span or 1), 0, 1) * 255
    # From a graph alone, a density's level means nothing.
    words = meaning.ends if meaning is COLUMNS["log_density"] else None
    ends = words or _ends(middle, span)
    return Scale(shades, colors, title, ends)


def _ends(middle: float, span: float) -> tuple[str, str]:
    """With enough digits to tell them apart."""
    digits = 3 + int(np.log10(1 + abs(middle) / span)) if span else 6
    return f"{middle - span / 2:.{digits}g}", f"{middle + span / 2:.{digits}g}"


def _classes(column: pa.ChunkedArray, title: str) -> Classes:
    values, counts = pc.value_counts(column.drop_null()).flatten()
    commonest = pa.table({"count": counts, "value": values}).sort_by(
        [("count", "descending"), ("value", "ascending")]
    )["value"]
    named = commonest[: len(PALETTE)].sort()
    order = pa.concat_arrays([named.combine_chunks(), commonest[len(PALETTE) :].combine_chunks()])
    places = pc.index_in(column, order).cast(pa.float64()).to_numpy()
    names = named.cast(pa.string()).to_pylist()
    return Classes(places % len(PALETTE), PALETTE, title, names, len(values))
