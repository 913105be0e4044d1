"""Columns side by side: as a format hands them over, and as a matrix or labels."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hopmap.errors import InvalidInput, counted
from hopmap.reading.column import MISSING, Column, taken
from hopmap.reading.names import family, find_name, matching, natural_order
from hopmap.reading.request import Request

FEWEST_THREADED_BYTES = 2**22
"""Arrow's threads let go of their input a moment after a read returns. A process that ends in that
moment aborts, and only with a small input can it end so soon."""


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    raggedness: str | None = None
    """If rows differ in length, where. The last column then lists the rest of each row."""
    bare: bool = False
    """The rows came as an array, so the first column is like any other."""
    labels: Sequence[Column] = ()
    """The columns that `label_columns` sets aside."""

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def is_named(self) -> bool:
        return any(column.is_named for column in self.columns if not column.is_row_names)

    def without(self, *used: Column | None) -> list[Column]:
        """The columns other than `used`, the labels and the row names."""
        names = {column.name for column in (*used, *self.labels) if column}
        return [c for c in self.columns if c.name not in names and not c.is_row_names]

    def find(self, name: str | None, option: str) -> Column | None:
        if name is None:
            return None
        names = [column.name for column in self.columns]
        return self.columns[names.index(find_name(name, names, option))]

    def find_run(self, name: str | None, option: str) -> list[Column]:
        """The column of this name, or the run such as dist_1, dist_2... that starts with it."""
        if name is None:
            return []
        run = [c for c in self.columns if family(c.name) == name.casefold().rstrip("_")]
        return in_order(run) or [column for column in [self.find(name, option)] if column]

    def check_rectangular(self) -> None:
        if self.raggedness:
            raise InvalidInput(
                f"{self.raggedness}; mend or drop that row, or check that the file is not cut off"
            )

    def note_unused(self, used: Iterable[Column | None], request: Request) -> None:
        kept = {column.name for column in (*used, *self.labels) if column}
        names = [column.name or "row names" for column in self.columns if column.name not in kept]
        request.note_ignored(names, "column")


@dataclass(frozen=True)
class Content:
    """An input whose format has been undone, and whose meaning is still to be settled."""

    data: Table | sparse.sparray
    settled: dict[str, Any] = field(default_factory=dict)
    """Options as the format leaves them: the kind that it states, and None for those it has met."""
    values: Column | None = None
    ids: Column | None = None
    labels: list[Column] = field(default_factory=list)
    recorded_meaning: str | None = None


def find_labels(names: Sequence[str], request: Request) -> list[str]:
    """Those of `names` that `label_columns` asks for."""
    asked = request.options.label_columns
    asked = [name for name in asked if not request.has_labels or matching(name, names)]
    return [find_name(name, names, "label_columns") for name in asked]


def automatic_name(position: int) -> str:
    return f"column_{position + 1}"


def in_order(run: list[Column]) -> list[Column]:
    return sorted(run, key=lambda column: natural_order(column.name))


def runs_of(columns: Iterable[Column]) -> list[list[Column]]:
    """Each column of lists alone, and plain ones by family: n1, n2... are a list together."""
    runs: dict[object, list[Column]] = {}
    for column in columns:
        runs.setdefault(column if column.is_list else family(column.name), []).append(column)
    return list(map(in_order, runs.values()))


def find_raggedness(rows: Column) -> str | None:
    if not np.ptp(lengths := rows.counts):
        return None
    usual = int(np.bincount(lengths)[1:].argmax()) + 1
    odd = int((lengths != usual).argmax())
    return f"{rows.locate(odd)} has {counted(lengths[odd], 'cell')} where most rows have {usual}"


def spread(rows: Column, *, bare: bool = False) -> Table:
    """A column of lists as a column for each place in them."""
    lengths, width = rows.counts, int(rows.counts.min())
    starts, n = rows.starts, len(rows)
    by_place = taken(rows.cells, (np.arange(width)[:, None] + starts).ravel())
    columns = [
        replace(rows, name=automatic_name(i), cells=by_place.slice(i * n, n), lengths=None)
        for i in range(width)
    ]
    rest = rows.cells.filter(np.arange(len(rows.cells)) - np.repeat(starts, lengths) >= width)
    if rest.null_count == len(rest):
        return Table(columns, bare=bare)
    last = replace(rows, name=automatic_name(width), cells=rest, lengths=lengths - width)
    return Table([*columns, last], find_raggedness(rows), bare)


def as_matrix(columns: Sequence[Column]) -> np.ndarray:
    """The finite numbers in plain columns, or in one column of equally long lists."""
    first = columns[0]
    if not first.is_list:
        return np.column_stack([column.finite_numbers() for column in columns])
    if not len(first.cells):
        raise InvalidInput(f"every list in {first} is empty; check what was exported")
    Table([first], find_raggedness(first)).check_rectangular()
    return first.finite_numbers().reshape(len(first), -1)


def as_labels(columns: Iterable[Column]) -> dict[str, pa.Array]:
    labels: dict[str, pa.Array] = {}
    for column in columns:
        name = column.name or "row_name"
        while name in labels:
            name += "_"
        labels[name] = _label_cells(column).combine_chunks()
    return labels


def _label_cells(column: Column) -> pa.ChunkedArray:
    """Text, numbers or truth values, which every export can hold. No number is NaN or infinite."""
    cells = column.cells
    if column.is_list:
        raise InvalidInput(f"{column} holds lists, and cannot be a label; give one value a row")
    if cells.type == pa.string() and column.is_numeric:
        with suppress(pa.ArrowInvalid, InvalidInput):
            cells = _exact_numbers(column)
    if pa.types.is_floating(cells.type):
        return pc.if_else(pc.is_finite(cells), cells, None)
    if pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type):
        return cells
    return cells.cast(pa.string())


def _exact_numbers(column: Column) -> pa.ChunkedArray:
    """Text as numbers, unless that would change a code such as 007 or +44."""
    cells = column.cells
    if pc.any(pc.match_substring_regex(cells, r"^(-?0[\dxX]|\+|-?\d{16})")).as_py():
        return cells
    if pc.any(pc.match_substring_regex(cells, r"[.,]")).as_py():
        return pa.chunked_array([column.numbers()])
    return pc.if_else(pc.is_in(cells, pa.array(MISSING)), None, cells).cast(pa.int64())
