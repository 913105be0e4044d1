"""Picks the data, the distances, the ids and the labels from a set of named arrays."""

from collections.abc import Callable
from typing import Any

from hopmap.errors import InvalidInput, listed, shown
from hopmap.options import Kind
from hopmap.reading.formats.flattening import flat_column, flatten
from hopmap.reading.formats.objects import as_data
from hopmap.reading.names import find_name
from hopmap.reading.request import Request
from hopmap.reading.table import Content, Table, find_labels

KIND_OF_ARRAY: dict[str, Kind] = {
    "points": "points",
    "adjacency": "adjacency",
    "neighbors": "neighbors",
    "indices": "neighbors",
    "I": "neighbors",
    "edges": "edges",
    "links": "edges",
}
MET: dict[str, Any] = {"key": None, "distance_key": None, "id_column": None, "label_columns": []}
"""The options that name arrays, once those have been found."""


def read_bundle(names: list[str], load: Callable[[str], Any], request: Request) -> Content:
    """Only the arrays that are used get loaded."""
    options = request.options
    id_key = next((name for name in (options.id_column, "ids") if name in names), None)
    free = [n for n in names if n not in (id_key, options.distance_key, *options.label_columns)]
    if options.key is None and len(free) != 1:
        raise InvalidInput(f"the input holds the arrays {listed(names)}; choose one as key")
    key = find_name(options.key or free[0], names, "key")
    data = as_data(load(key), request)
    settled = {"key": None, "kind": options.kind or KIND_OF_ARRAY.get(key)}
    if len(names) > 1:
        request.note(f"Read the array {shown(key)}.")
    value_key, label_keys = None, []
    # A table with names has its own columns for the options to choose from.
    if not isinstance(data, Table) or data.bare:
        settled = MET | settled
        id_key = find_name(options.id_column, names, "id_column") if options.id_column else id_key
        label_keys = find_labels(names, request)
        likely = [name for name in free if name == "D" or "dist" in name.casefold()]
        if options.distance_key is not None:
            value_key = find_name(options.distance_key, names, "distance_key")
        elif request.keeps_values and len(likely) == 1 and key not in likely:
            value_key = likely[0]
    used = {key, id_key, value_key, *label_keys}
    request.note_ignored([name for name in names if name not in used], "array")
    return Content(
        data,
        settled,
        values=flatten(value_key, load(value_key))[0] if value_key else None,
        ids=flat_column(id_key, load(id_key)) if id_key and id_key != key else None,
        labels=[flat_column(name, load(name)) for name in label_keys],
    )
