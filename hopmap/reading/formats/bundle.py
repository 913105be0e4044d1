"""Picks the data, the distances, the ids and the labels from named arrays, or from an AnnData."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

from hopmap.errors import InvalidInput, listed, shown
from hopmap.reading.formats.flattening import flat_column, flatten
from hopmap.reading.formats.objects import as_table
from hopmap.reading.names import find_name
from hopmap.reading.request import Request
from hopmap.reading.table import Table

KIND_OF_ARRAY = {kind: kind for kind in ("points", "adjacency", "neighbors", "edges")}
KIND_OF_ARRAY |= {"indices": "neighbors", "I": "neighbors", "links": "edges"}
SLOTS = ("obs", "obsp", "obsm", "uns")
# Before scanpy 1.5 the graphs lay under uns.
_GRAPHS = ["obsp/distances", "uns/neighbors/distances"]
_GRAPHS += ["obsp/connectivities", "uns/neighbors/connectivities"]
_MEANINGS = {"euclidean": "plain", "l2": "plain", "sqeuclidean": "squared"}


def read_bundle(names: list[str], load: Callable[[str], Any], request: Request) -> Table:
    """Only the arrays that are used get loaded."""
    options = request.options
    apart = (options.id_column, "ids", options.distance_key, *options.label_columns)
    free = [name for name in names if name not in apart]
    if options.key is None and len(free) != 1:
        raise InvalidInput(f"the input holds the arrays {listed(names)}; choose one as key")
    table = as_table(load(key := find_name(options.key or free[0], names, "key")), request)
    table.settled = {"key": None, "kind": options.kind or KIND_OF_ARRAY.get(key)}
    others = [name for name in names if name != key]
    table.ids = flat_column("ids", load("ids")) if "ids" in others else None
    # A table with names has its own columns for the options to choose from.
    if table.bare:
        take_beside(table, others, load, request)
        likely = [name for name in others if name == "D" or "dist" in name.casefold()]
        if options.distance_key or (len(likely) == 1 and request.keeps_values):
            name = find_name(options.distance_key or likely[0], others, "distance_key")
            table.values, table.settled["distance_key"] = flatten(name, load(name))[:1], None
    if others:
        request.note(f"Read the array {shown(key)}.")
    request.note_ignored(others, [table.ids, *table.values, *table.labels], "array")
    return table


def take_beside(table: Table, names: list[str], load: Callable, request: Request) -> Table:
    """Give `table` the ids and the labels that the options choose among `names`."""
    if asked := request.options.id_column:
        table.ids = flat_column(name := find_name(asked, names, "id_column"), load(name))
    table.labels = [flat_column(name, load(name)) for name in request.find_labels(names)]
    table.settled |= {"key": None, "id_column": None, "label_columns": []}
    return table


def read_anndata(slots: Mapping[str, Any], obs_names: Any, request: Request) -> Table:
    """In memory or in an .h5ad. The expression matrix is never touched."""

    def at(path: str) -> Any:
        with suppress(KeyError):
            return reduce(getitem, path.split("/"), slots)
        return ()

    options, obs = request.options, slots["obs"]
    graphs = [f"{slot}/{name}" for slot in ("obsp", "uns/neighbors") for name in at(slot)]
    graphs = [key for key in graphs if key.startswith("obsp/") or key in _GRAPHS]
    arrays = [f"obsm/{name}" for name in at("obsm")]
    found = arrays if options.kind == "points" or not graphs else graphs
    found = [key for key in (*_GRAPHS, "obsm/X_pca") if key in found][:1] or found
    if len(found) != 1 and not (options.key or options.distance_key):
        raise InvalidInput(
            f"the AnnData holds {listed(graphs + arrays, 30)} beside X, which is never read; "
            "choose one as key, or run scanpy.pp.pca or scanpy.pp.neighbors first"
        )
    key = find_name(options.key or options.distance_key or found[0], graphs + arrays, "key")
    request.note(f"Read {key}.")
    matrix, kind = at(key), "adjacency" if key in graphs else "points" if "/X_" in key else None
    table = as_table(matrix.to_numpy() if hasattr(matrix, "to_numpy") else matrix, request)
    table.ids = flat_column("obs_names", obs_names)
    table.settled = {"kind": options.kind or kind, "distance_key": None}
    if key in graphs:
        table.recorded_meaning = _recorded_meaning(at, key)
    elif options.distance_key:
        name = find_name(options.distance_key, arrays, "distance_key")
        table.values = flatten(name, at(name))
    return take_beside(table, list(obs), obs.__getitem__, request)


def _recorded_meaning(at: Callable[[str], Any], key: str) -> str | None:
    """scanpy keeps the metric of `x_distances` under uns/x, and of `distances` in uns/neighbors."""
    prefix, _, suffix = key.rpartition("/")[2].rpartition("_")
    if suffix != "distances":
        return suffix if suffix == "connectivities" else None
    metric = at(f"uns/{prefix or 'neighbors'}/params/metric")
    metric = metric.item() if getattr(metric, "size", 0) == 1 else metric
    return _MEANINGS.get(metric, metric) if isinstance(metric, str) else None
