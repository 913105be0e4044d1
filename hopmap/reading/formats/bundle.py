"""Picks the data, the distances, the ids and the labels from named arrays, or from an AnnData."""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import getitem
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
_MET: dict[str, Any] = {"key": None, "distance_key": None, "id_column": None, "label_columns": []}
"""The options that name arrays, once those have been found."""
# Before scanpy 1.5 the graphs lay under uns.
_GRAPHS = [
    f"{s}/{name}" for name in ("distances", "connectivities") for s in ("obsp", "uns/neighbors")
]
_MEANINGS = {"euclidean": "plain", "l2": "plain", "sqeuclidean": "squared"}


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
        settled = _MET | settled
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


def is_anndata(value: Any) -> bool:
    return all(hasattr(type(value), name) for name in ("obs_names", "obsp", "obsm", "uns"))


def read_anndata(slots: Mapping[str, Any], obs_names: Any, request: Request) -> Content:
    """In memory or in an .h5ad. The expression matrix is never touched."""
    options, obs = request.options, slots["obs"]
    keys = [f"{s}/{name}" for s in ("obsp", "uns/neighbors", "obsm") for name in _at(slots, s, ())]
    keys = [key for key in keys if not key.startswith("uns/") or key in _GRAPHS]
    key = _choose_key(keys, request)
    request.note(f"Read {key}.")
    is_graph, values = not key.startswith("obsm/"), None
    if options.distance_key is not None and not is_graph:
        value_key = find_name(options.distance_key, keys, "distance_key")
        values = flatten(value_key, _at(slots, value_key))[0]
    id_name = options.id_column and find_name(options.id_column, list(obs), "id_column")
    kind = "adjacency" if is_graph else "points" if "/X_" in key else None
    matrix = _at(slots, key)
    return Content(
        as_data(matrix.to_numpy() if hasattr(matrix, "to_numpy") else matrix, request),
        _MET | {"kind": options.kind or kind},
        values,
        ids=flat_column(id_name, obs[id_name]) if id_name else flat_column("obs_names", obs_names),
        labels=[flat_column(name, obs[name]) for name in find_labels(list(obs), request)],
        recorded_meaning=_recorded_meaning(slots, key) if is_graph else None,
    )


def _at(slots: Mapping[str, Any], path: str, default: Any = None) -> Any:
    try:
        return reduce(getitem, path.split("/"), slots)
    except KeyError:
        return default


def _choose_key(keys: list[str], request: Request) -> str:
    options = request.options
    if not keys:
        raise InvalidInput(
            "the AnnData has nothing in obsp or obsm, and its expression matrix is never read; "
            "run scanpy.pp.pca or scanpy.pp.neighbors first"
        )
    if (name := options.key or options.distance_key) is not None:
        return find_name(name, keys, "key")
    found = [key for key in keys if not key.startswith("obsm/")]
    if options.kind == "points" or not found:
        found = [key for key in keys if key not in found]
    found = [key for key in (*_GRAPHS, "obsm/X_pca") if key in found][:1] or found
    if len(found) != 1:
        raise InvalidInput(f"the AnnData holds {listed(keys, 30)}; choose one as key")
    return found[0]


def _recorded_meaning(slots: Mapping[str, Any], key: str) -> str | None:
    """scanpy keeps the metric of `x_distances` under uns/x, and of `distances` in uns/neighbors."""
    prefix, _, suffix = key.rpartition("/")[2].rpartition("_")
    if suffix != "distances":
        return suffix if suffix == "connectivities" else None
    metric = _at(slots, f"uns/{prefix or 'neighbors'}/params/metric")
    metric = metric.item() if getattr(metric, "size", 0) == 1 else metric
    return _MEANINGS.get(metric, metric) if isinstance(metric, str) else None
