"""Columns side by side, from Arrow data or from rows of Python values."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, at_row
from hopmap.reading.column import Column
from hopmap.reading.context import Reading, counted, listed, shown
from hopmap.reading.roles import is_automatic

_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    raggedness: str | None = None
    """If rows differ in length, where. The last column then lists the rest of each row."""
    bare: bool = False
    """The rows came as an array, so the first column is like any other."""

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def is_named(self) -> bool:
        return not all(is_automatic(column.name) for column in self.without())

    def without(self, *taken: Column | None) -> list[Column]:
        """The columns other than `taken` and the row names."""
        return [c for c in self.columns if c not in taken and not c.is_row_names]

    def find(self, name: str, option: str) -> Column:
        names = [column.name for column in self.columns]
        return self.columns[find_name(name, names, option)]

    def chosen(self, name: str | None, option: str) -> Column | None:
        return None if name is None else self.find(name, option)

    def label_columns(self, reading: Reading) -> list[Column]:
        return [self.find(name, "label_columns") for name in reading.options.label_columns]

    def check_rectangular(self) -> None:
        if self.raggedness:
            raise InvalidInput(
                f"{self.raggedness}; mend or drop that row, or check that the file is not cut off"
            )

    def note_unused(self, used: Iterable[Column | None], reading: Reading) -> None:
        kept = {column.name for column in used if column is not None}
        names = [column.name or "row names" for column in self.columns if column.name not in kept]
        reading.note_ignored(names, "column")


def find_name(name: str, names: Sequence[str], option: str) -> int:
    """The position of `name`, whose letter case matters only if it must."""
    if name in names:
        return names.index(name)
    folded = [candidate.casefold() for candidate in names]
    if folded.count(name.casefold()) == 1:
        return folded.index(name.casefold())
    raise InvalidInput(
        f"{option}={shown(name)} is not in the input; choose from {listed(names, 30)}"
    )


def automatic_name(position: int) -> str:
    return f"column_{position + 1}"


def from_arrow(table: pa.Table, locate: Callable[[int], str] = at_row) -> Table:
    """A table with nested records spread into columns, and with a pandas index in front."""
    named = list(zip(table.column_names, table.columns, strict=True))
    indexes = (table.schema.pandas_metadata or {}).get("index_columns", [])
    for index in reversed(indexes):
        if isinstance(index, str):
            named.sort(key=lambda pair: pair[0] != index)
        elif index["name"] or (index["start"], index["step"]) != (0, 1):
            numbers = index["start"] + index["step"] * np.arange(len(table))
            named.insert(0, (str(index["name"] or ""), pa.chunked_array([numbers])))
    spread = chain.from_iterable(_spread(name, cells) for name, cells in named)
    names = [index if isinstance(index, str) else index["name"] for index in indexes]
    return Table([Column(name, cells, locate, is_index=name in names) for name, cells in spread])


def _spread(name: str, cells: pa.ChunkedArray) -> Iterator[tuple[str, pa.ChunkedArray]]:
    kind = cells.type
    if pa.types.is_struct(kind) and kind.num_fields:
        for field, part in zip(kind, cells.flatten(), strict=True):
            yield from _spread(f"{name}.{field.name}", part)
    elif isinstance(kind, (*_LISTS, pa.MapType)):
        entry = kind.field(0).type
        cells = cells.cast(pa.list_(entry) if pa.types.is_map(kind) else pa.large_list(entry))
        lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
        for part_name, items in _spread(name, _pairs_as_records(pc.list_flatten(cells))):
            yield part_name, lists_of(items, lengths)
    elif pa.types.is_dictionary(kind):
        # Arrow cannot take from the string views in which Polars keeps its categories.
        plain = pa.string() if pa.types.is_string_view(kind.value_type) else kind.value_type
        yield from _spread(name, cells.cast(pa.dictionary(kind.index_type, plain)).cast(plain))
    elif (
        pa.types.is_large_string(kind)
        or pa.types.is_string_view(kind)
        or pa.types.is_binary(kind)
        or pa.types.is_decimal(kind)
    ):
        yield name, cells.cast(pa.string())
    else:
        yield name, cells.cast(pa.float32()) if pa.types.is_float16(kind) else cells


def _pairs_as_records(items: pa.ChunkedArray) -> pa.ChunkedArray:
    """A list may hold [id, value] pairs."""
    if not isinstance(items.type, _LISTS) or pc.list_value_length(items).unique().to_pylist() != [
        2
    ]:
        return items
    halves = (pc.list_element(items, position) for position in (0, 1))
    return pc.make_struct(*halves, field_names=["key", "value"])


def lists_of(items: pa.ChunkedArray, lengths: np.ndarray) -> pa.ChunkedArray:
    offsets = np.r_[0, np.cumsum(lengths)].astype(np.int64)
    return pa.chunked_array([pa.LargeListArray.from_arrays(offsets, items.combine_chunks())])


def to_cells(values: Any) -> pa.ChunkedArray:
    """Python values as one column. If they mix types, as the ids 1 and "a" do, all become text."""
    if isinstance(values, pa.ChunkedArray):
        return values
    if isinstance(values, np.ndarray) and values.ndim > 1:
        values = values.tolist()
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InvalidInput(f"{shown(values)} is no column; give a list with a value for each row")
    try:
        cells = pa.array(values)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        cells = _mixed_cells(list(values))
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def _mixed_cells(values: list) -> pa.Array | pa.ChunkedArray:
    filled = [value for value in values if value is not None]
    if all(isinstance(value, list | tuple | np.ndarray) for value in filled):
        lengths = np.array([0 if value is None else len(value) for value in values])
        return lists_of(to_cells(list(chain.from_iterable(filled))), lengths)
    if all(isinstance(value, dict) for value in filled):
        names = list(dict.fromkeys(chain.from_iterable(filled)))
        parts = [to_cells([(value or {}).get(name) for value in values]) for name in names]
        fields = [part.combine_chunks() for part in parts]
        return pa.StructArray.from_arrays(fields, list(map(str, names)))
    for value in filled:
        if not np.isscalar(value):
            raise InvalidInput(f"{shown(value)} stands among single values; make all rows alike")
    return pa.array([None if value is None or value != value else str(value) for value in values])


def table_of_unnamed(columns: Iterable[np.ndarray]) -> Table:
    return table_of_columns(
        {automatic_name(i): cells for i, cells in enumerate(columns)}, bare=True
    )


def table_of_columns(
    columns: Mapping[Any, Any], locate: Callable[[int], str] = at_row, *, bare: bool = False
) -> Table:
    cells = {str(name): to_cells(values) for name, values in columns.items()}
    if len(lengths := {len(column) for column in cells.values()}) > 1:
        raise InvalidInput(
            f"the columns have from {min(lengths):,} to {max(lengths):,} rows; make them as long"
        )
    return replace(from_arrow(pa.table(cells), locate), bare=bare)


def split_rows(
    items: pa.ChunkedArray, lengths: np.ndarray, locate: Callable[[int], str]
) -> tuple[list[pa.ChunkedArray], str | None]:
    """The columns of rows that were laid end to end, and the `Table.raggedness`."""
    starts, width = np.cumsum(lengths) - lengths, int(lengths.min())
    items = pa.chunked_array([items.combine_chunks()])
    columns = [items.take(starts + position) for position in range(width)]
    if width == lengths.max():
        return columns, None
    usual = int(np.bincount(lengths).argmax())
    odd = int((lengths != usual).argmax())
    rest = items.filter(np.arange(len(items)) - np.repeat(starts, lengths) >= width)
    if rest.null_count == len(rest):
        return columns, None
    raggedness = f"{locate(odd)} has {counted(lengths[odd], 'cell')} where most rows have {usual}"
    return [*columns, lists_of(rest, lengths - width)], raggedness
