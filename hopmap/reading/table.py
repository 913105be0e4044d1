"""Columns side by side: as a format hands them over, and as a matrix or labels."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hopmap.errors import InvalidInput, counted
from hopmap.reading.column import FILL_IN, TEXT, Column
from hopmap.reading.names import automatic_name, family, find_name, natural_order


@dataclass
class Table:
    """An input whose format has been undone, and whose meaning is still to be settled."""

    columns: list[Column]
    raggedness: str | None = None
    """If rows differ in length, where. The last column then lists the rest of each row."""
    bare: bool = False
    """The rows came as an array, so the first column is like any other."""
    matrix: sparse.sparray | None = None
    """A sparse matrix comes in place of columns."""
    ids: Column | None = None
    values: Sequence[Column] = ()
    labels: Sequence[Column] = ()
    """These three stand apart from the columns, because the format or an option gave their part."""
    settled: dict[str, Any] = field(default_factory=dict)
    """Options as the format leaves them: the kind that it states, and None for those it has met."""
    recorded_meaning: str | None = None

    def __post_init__(self) -> None:
        rows = self.columns[0].rows if self.columns else 0
        self.rows: int = rows if self.matrix is None else self.matrix.shape[0]
        self.is_named = any(column.is_named for column in self.without())

    def without(self, *used: Column | None) -> list[Column]:
        """The columns other than `used` and the row names."""
        names = {column.name for column in used if column}
        return [c for c in self.columns if c.name not in names and not c.is_row_names]

    def find(self, name: str | None, option: str) -> Column | None:
        by_name = {column.name: column for column in self.columns}
        return None if name is None else by_name[find_name(name, list(by_name), option)]

    def find_run(self, name: str | None, option: str) -> list[Column]:
        """The column of this name, or the run such as dist_1, dist_2... that starts with it."""
        run = [c for c in self.columns if name and family(c.name) == name.casefold().rstrip("_")]
        return runs_of(run)[0] if run else [c for c in [self.find(name, option)] if c]

    def find_ids(self, name: str | None) -> Column | None:
        """The column that names each row, as `name` says, by its name or by its distinct text."""
        if name is not None or self.bare:
            return self.find(name, "id_column")
        columns = [c for c in self.columns if c.may_hold_ids and not c.is_list]
        preferred = [
            *(c for c in columns if c.name.casefold() == "id"),
            *(c for c in columns if c.is_row_names and c.dtype == "text"),
            *(c for c in columns if c.role in ("id", "source")),
            *(c for c in columns if c.dtype == "text" and c.role not in ("target", "label")),
            *(c for c in columns if c.is_row_names or c.is_index),
        ]
        return next((c for c in preferred if c.name.casefold() == "id" or c.is_distinct), None)

    def located(self, locate: Callable[[int], str]) -> Self:
        return replace(self, columns=[replace(column, locate=locate) for column in self.columns])

    def check_rectangular(self) -> None:
        if self.raggedness:
            raise InvalidInput(f"{self.raggedness}; mend or drop it, or check the file is whole")


def runs_of(columns: Iterable[Column]) -> list[list[Column]]:
    """Each column of lists alone, and plain ones by family: n1, n2... are a list together."""
    runs: dict[object, list[Column]] = {}
    for column in columns:
        runs.setdefault(column if column.is_list else family(column.name), []).append(column)
    return [sorted(run, key=lambda column: natural_order(column.name)) for run in runs.values()]


def _find_raggedness(rows: Column) -> str | None:
    if not np.ptp(lengths := rows.counts):
        return None
    usual = int(np.bincount(lengths)[1:].argmax()) + 1
    odd = int((lengths != usual).argmax())
    return f"{rows.locate(odd)} has {counted(lengths[odd], 'cell')} where most rows have {usual}"


def spread(rows: Column, *, bare: bool = False) -> Table:
    """A column of lists as a column for each place in them."""
    cells = (rows.cells.cast(TEXT) if rows.is_string else rows.cells).combine_chunks()
    cells, lengths, width = pa.chunked_array([cells]), rows.counts, rows.counts.min()
    starts, names = lengths.cumsum() - lengths, map(automatic_name, range(width))
    columns = [Column(n, cells.take(starts + i), None, rows.locate) for i, n in enumerate(names)]
    if np.ptp(lengths):
        rest = cells.filter(np.arange(len(cells)) - np.repeat(starts, lengths) >= width)
        if rest.null_count < len(rest):
            last = replace(rows, name=automatic_name(width), cells=rest, lengths=lengths - width)
            return Table([*columns, last], _find_raggedness(rows), bare)
    return Table(columns, bare=bare)


def as_matrix(columns: Sequence[Column]) -> np.ndarray:
    """The finite numbers in plain columns, or in one column of equally long lists."""
    parts = []
    for column in columns:
        if not len(column.cells):
            raise InvalidInput(f"every list in {column} is empty; check what was exported")
        Table([column], _find_raggedness(column)).check_rectangular()
        numbers = column.numbers()
        if not np.isfinite([numbers.min(), numbers.max()]).all():
            column.refuse_any(~np.isfinite(numbers), "is no finite number", FILL_IN)
        parts.append(numbers.reshape(column.rows, -1))
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def as_labels(columns: Iterable[Column]) -> dict[str, pa.Array]:
    """Text, numbers or truth values, which every export can hold. No number is NaN or infinite."""
    labels: dict[str, pa.Array] = {}
    for column in columns:
        if column.is_list:
            raise InvalidInput(f"{column} holds lists, and cannot be a label; give one value a row")
        cells = column.cells
        # Text stays text where a number would change it, as with 007 or +44.
        if column.is_string and column.is_numeric and not column.has(r"^(-?0[\dxX]|\+|-?\d{16})"):
            with suppress(InvalidInput, pa.ArrowInvalid):
                cells = pa.chunked_array([pa.array(column.numbers(), from_pandas=True)])
                cells = cells if column.has(r"[.,]") else cells.cast(pa.int64())
        if pa.types.is_floating(cells.type):
            cells = pc.if_else(pc.is_finite(cells), cells, None)
        elif not (pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type)):
            cells = cells.cast(pa.string())
        labels[column.name or "row_name"] = cells.combine_chunks()
    return labels
