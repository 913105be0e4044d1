"""The vertex table. Each field records its column's role, so that no reader has to match names."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hopmap.options import Options
from hopmap.stages import COLUMNS, Column, Role, columns_of


class Heading(NamedTuple):
    """What a field of the vertex table holds."""

    role: Role
    title: str
    source: str
    """The attribute of `Result` that it came from, or the label's own name."""

    @classmethod
    def of(cls, field: pa.Field) -> "Heading":
        role, title, source = (field.metadata[name.encode()].decode() for name in cls._fields)
        return cls(Role(role), title, source)


def described(field: pa.Field) -> Column:
    """What the table of stages says of a field. A label, whatever its name, is not in it."""
    role, title, source = Heading.of(field)
    known = None if role is Role.LABEL else COLUMNS.get(source)
    return known or Column(field.name, title, role, "")


class _Slot(NamedTuple):
    name: str
    column: Column
    axis: int | None = None
    k: int | None = None
    """Of the sweep."""

    @property
    def heading(self) -> Heading:
        return Heading(self.column.role, self.column.title, self.column.name)


_ID = Heading(Role.ID, "id", "ids")


def vertex_table(
    ids: pa.Array,
    columns: Mapping[str, np.ndarray],
    sweep: Mapping[int, np.ndarray],
    labels: Mapping[str, pa.Array],
    options: Options,
) -> pa.Table:
    """One row for each id. The fields depend on the options and the labels alone."""
    leading = {"id": (_ID, ids)}
    trailing: dict[str, tuple[Heading, pa.Array]] = {}
    for slot in _slots(options):
        values = sweep.get(slot.k) if slot.k else columns.get(slot.column.name)
        cells = _nullable(values, slot) if values is not None else pa.nulls(len(ids), _type(slot))
        (trailing if slot.column.trailing else leading)[slot.name] = slot.heading, cells
    for label, cells in labels.items():
        name = label
        while name in leading or name in trailing:
            name = f"label_{name}"
        leading[name] = Heading(Role.LABEL, name, label), cells
    fields = leading | trailing
    schema = [_field(name, cells.type, heading) for name, (heading, cells) in fields.items()]
    return pa.table([cells for _, cells in fields.values()], pa.schema(schema))


def read_vertex_table(
    table: pa.Table, options: Options
) -> tuple[dict[str, np.ndarray], dict[int, np.ndarray], dict[str, pa.Array]]:
    """The columns, the sweep and the labels of a `vertex_table`."""
    headings = {field.name: Heading.of(field) for field in table.schema}
    labels = {
        heading.source: table[name].chunk(0)
        for name, heading in headings.items()
        if heading.role is Role.LABEL
    }
    axes: dict[tuple[Column, int | None], list[np.ndarray]] = {}
    for slot in _slots(options):
        if slot.name not in headings or headings[slot.name].role is Role.LABEL:
            continue
        cells = table[slot.name]
        values = cells.fill_null(np.nan if pa.types.is_floating(cells.type) else -1).to_numpy()
        axes.setdefault((slot.column, slot.k), []).append(values)
    arrays = {
        key: np.column_stack(parts) if key[0].role is Role.LAYOUT else parts[0].copy()
        for key, parts in axes.items()
    }
    columns = {column.name: values for (column, k), values in arrays.items() if not k}
    return columns, {k: values for (_, k), values in arrays.items() if k}, labels


def with_roles(table: pa.Table, options: Options) -> pa.Table:
    """A vertex table of format 1, which recorded no roles and had no trailing columns."""
    known = {slot.name: slot.heading for slot in _slots(options) if not slot.column.trailing}
    known["id"] = _ID
    schema = [
        _field(name, cells.type, known.get(name, Heading(Role.LABEL, name, name)))
        for name, cells in zip(table.column_names, table.columns, strict=True)
    ]
    return pa.table(table.columns, pa.schema(schema))


def _slots(options: Options) -> Iterator[_Slot]:
    axes = range(options.n_components)
    for column in columns_of(options.stages):
        if column.role is not Role.LAYOUT:
            yield _Slot(column.name, column)
            continue
        yield from (_Slot(f"{column.name}_{axis + 1}", column, axis) for axis in axes)
        for k in dict.fromkeys(options.sweep if column is COLUMNS["eigenmap"] else ()):
            yield from (_Slot(f"{column.name}_k{k}_{axis + 1}", column, axis, k) for axis in axes)


def _type(slot: _Slot) -> pa.DataType:
    return pa.type_for_alias(slot.column.dtype)


def _nullable(values: np.ndarray, slot: _Slot) -> pa.Array:
    values = values if slot.axis is None else values[:, slot.axis]
    unknown = np.isnan(values) if values.dtype.kind == "f" else values < 0
    return pa.array(values, _type(slot), mask=unknown)


def _field(name: str, dtype: pa.DataType, heading: Heading) -> pa.Field:
    return pa.field(name, dtype, metadata=heading._asdict())
