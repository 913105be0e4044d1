"""Picks the data, the distances, the ids and the labels from a set of named arrays."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hopmap.errors import InvalidInput
from hopmap.options import Kind
from hopmap.reading.column import Column
from hopmap.reading.context import Content, Reading, listed, shown
from hopmap.reading.ids import distinct_ids
from hopmap.reading.labels import as_labels
from hopmap.reading.table import Table, find_name, table_of_columns

KIND_OF_ARRAY: dict[str, Kind] = {
    "points": "points",
    "adjacency": "adjacency",
    "neighbors": "neighbors",
    "indices": "neighbors",
    "I": "neighbors",
    "edges": "edges",
    "links": "edges",
}


def read_bundle(
    names: list[str],
    load: Callable[[str], Any],
    as_data: Callable[[Any, Reading], Any],
    reading: Reading,
    default: str | None = None,
) -> Content:
    """Only the arrays that are used get loaded."""
    options = reading.options

    def find(name: str, option: str) -> str:
        return names[find_name(name, names, option)]

    id_key = next((name for name in (options.id_column, "ids") if name in names), None)
    free = [n for n in names if n not in (id_key, options.distance_key, *options.label_columns)]
    if options.key is None and default is None and len(free) != 1:
        raise InvalidInput(f"the input holds the arrays {listed(names)}; choose one as key")
    key = find(options.key or default or free[0], "key")
    kind = options.kind or KIND_OF_ARRAY.get(key)
    data = as_data(load(key), replace(reading, options=options.model_copy(update={"kind": kind})))
    if len(names) > 1:
        reading.note(f"Read the array {shown(key)}.")

    distance_key, distances, label_keys = None, None, []
    # A table with names has its own columns for the options to choose from.
    if not isinstance(data, Table) or data.bare:
        id_key = find(options.id_column, "id_column") if options.id_column else id_key
        label_keys = [find(name, "label_columns") for name in options.label_columns]
        likely = [name for name in free if name == "D" or "dist" in name.casefold()]
        if options.distance_key is not None:
            distance_key = find(options.distance_key, "distance_key")
        elif reading.keeps_values and len(likely) == 1 and key not in likely:
            distance_key = likely[0]
    try:
        data, distances = _with_distances(data, kind, key, distance_key, load)
    except InvalidInput:
        if reading.wants_distances:
            raise
        distance_key = None
    used = {key, id_key, distance_key, *label_keys}
    reading.note_ignored([name for name in names if name not in used], "array")
    return Content(
        data,
        kind,
        distances,
        ids=None if id_key is None else distinct_ids(column_of(id_key, load(id_key))),
        labels=as_labels(column_of(name, load(name)) for name in label_keys),
    )


def _with_distances(
    data: Any, kind: Kind | None, key: str, distance_key: str | None, load: Callable[[str], Any]
) -> tuple[Any, np.ndarray | None]:
    if distance_key is None:
        return data, None
    if not isinstance(data, Table):
        return data, _numbers(load(distance_key), distance_key)
    ends = {c.name: c.cells for c in data.columns[:2]} if kind == "edges" else {key: load(key)}
    return table_of_columns({**ends, distance_key: load(distance_key)}, bare=True), None


def _numbers(value: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.array(None)
    if array.dtype.kind not in "iuf":
        raise InvalidInput(f"{shown(name)} is no array of numbers; give rows of equal length")
    return array


def column_of(name: str, values: Any) -> Column:
    """A flat run of values, such as a list, an array or a series."""
    if isinstance(values, np.ndarray):
        if values.ndim == 0 or values.size != len(values):
            raise InvalidInput(f"{shown(name)} has the shape {values.shape}; give one value a row")
        values = values.ravel()
        values = values.tolist() if values.dtype.kind in "SUT" else values
    return table_of_columns({name: values}).columns[0]
