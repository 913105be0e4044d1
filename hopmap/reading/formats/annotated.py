"""AnnData, in memory or in an .h5ad. Its expression matrix is never touched."""

from collections.abc import Mapping
from functools import reduce
from operator import getitem
from typing import Any

from hopmap.errors import InvalidInput, listed
from hopmap.reading.formats.bundle import MET
from hopmap.reading.formats.flattening import flat_column, flatten
from hopmap.reading.formats.objects import as_data
from hopmap.reading.names import find_name
from hopmap.reading.request import Request
from hopmap.reading.table import Content, find_labels

# Before scanpy 1.5 the graphs lay under uns.
_GRAPHS = [
    f"{s}/{name}" for name in ("distances", "connectivities") for s in ("obsp", "uns/neighbors")
]
_MEANINGS = {"euclidean": "plain", "l2": "plain", "sqeuclidean": "squared"}


def is_anndata(value: Any) -> bool:
    return all(hasattr(type(value), name) for name in ("obs_names", "obsp", "obsm", "uns"))


def read_anndata(slots: Mapping[str, Any], obs_names: Any, request: Request) -> Content:
    options, obs = request.options, slots["obs"]
    keys = [f"{s}/{name}" for s in ("obsp", "uns/neighbors", "obsm") for name in _at(slots, s, ())]
    keys = [key for key in keys if not key.startswith("uns/") or key in _GRAPHS]
    key = _choose_key(keys, request)
    request.note(f"Read {key}.")
    is_graph, values = not key.startswith("obsm/"), None
    if options.distance_key is not None and not is_graph:
        value_key = find_name(options.distance_key, keys, "distance_key")
        values = flatten(value_key, _at(slots, value_key))[0]
    ids = flat_column("obs_names", obs_names) if options.id_column is None else None
    id_name = options.id_column and find_name(options.id_column, list(obs), "id_column")
    kind = "adjacency" if is_graph else "points" if "/X_" in key else None
    matrix = _at(slots, key)
    return Content(
        as_data(matrix.to_numpy() if hasattr(matrix, "to_numpy") else matrix, request),
        MET | {"kind": options.kind or kind},
        values,
        ids=flat_column(id_name, obs[id_name]) if id_name else ids,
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
