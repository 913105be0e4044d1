"""AnnData's .h5ad, and HDF5 files of plain arrays. Only what is asked for is loaded."""

from functools import reduce
from typing import IO, Any

import h5py
import numpy as np
import pyarrow as pa

from hopmap.errors import InvalidInput
from hopmap.options import Kind
from hopmap.reading.column import Column
from hopmap.reading.context import Content, Reading, listed, shown
from hopmap.reading.formats.bundle import column_of, read_bundle
from hopmap.reading.formats.compressed import compressed
from hopmap.reading.formats.values import as_data
from hopmap.reading.ids import distinct_ids
from hopmap.reading.labels import as_labels
from hopmap.reading.table import find_name

_GRAPHS, _POINTS = ["obsp/distances", "obsp/connectivities"], ["obsm/X_pca"]


def read_hdf5(stream: IO[bytes], reading: Reading) -> Content:
    with h5py.File(stream, "r") as file:
        if "obs" in list(file):
            return _read_anndata(file, reading)
        return read_bundle(
            list(file), lambda name: _load_matrix(_child(file, name), reading), as_data, reading
        )


def _read_anndata(file: h5py.File, reading: Reading) -> Content:
    options = reading.options
    key = _choose_key(file, reading)
    group, name = key.split("/", 1)
    data = as_data(_load_matrix(_child(_child(file, group), name), reading), reading)
    reading.note(f"Read {key}.")
    distances = None
    if options.distance_key is not None and group == "obsm":
        obsm = _child(file, "obsm")
        names = [f"obsm/{name}" for name in obsm]
        other = list(obsm)[find_name(options.distance_key, names, "distance_key")]
        distances = _load(_child(obsm, other), reading)
    obs = _child(file, "obs")
    columns = [name for name in obs if name != "__categories"]

    def column(name: str, option: str) -> Column:
        return _load_column(obs, columns[find_name(name, columns, option)], reading)

    index = options.id_column or np.array(obs.attrs["_index"]).astype(str).item()
    kind: Kind | None = "adjacency" if group == "obsp" else "points" if "/X_" in key else None
    return Content(
        data,
        kind,
        distances,
        ids=distinct_ids(column(index, "id_column")),
        labels=as_labels(column(name, "label_columns") for name in options.label_columns),
        recorded_meaning=_recorded_meaning(file, name) if group == "obsp" else None,
    )


def _recorded_meaning(file: h5py.File, name: str) -> str | None:
    """scanpy keeps the metric of `x_distances` under uns/x, and of `distances` in uns/neighbors."""
    prefix, _, suffix = name.rpartition("_")
    if suffix != "distances":
        return suffix if suffix == "connectivities" else None
    try:
        node = reduce(_child, ["uns", prefix or "neighbors", "params", "metric"], file)
    except (KeyError, InvalidInput):
        return None
    metric = np.array(node[()]).astype(str).item()
    return {"euclidean": "plain", "l2": "plain", "sqeuclidean": "squared"}.get(metric, metric)


def _choose_key(file: h5py.File, reading: Reading) -> str:
    options = reading.options
    groups = [group for group in ("obsp", "obsm") if group in list(file)]
    keys = [f"{group}/{name}" for group in groups for name in _child(file, group)]
    if not keys:
        raise InvalidInput(
            "the file has nothing in obsp or obsm, and its expression matrix is never read; "
            "run scanpy.pp.pca or scanpy.pp.neighbors first"
        )
    if (name := options.key or options.distance_key) is not None:
        short = [key for key in keys if key.split("/", 1)[1] == name]
        return short[0] if len(short) == 1 else keys[find_name(name.strip("/"), keys, "key")]
    graphs = [key for key in keys if key.startswith("obsp/")]
    if options.kind == "points" or not graphs:
        usual, found = _POINTS, [key for key in keys if key not in graphs]
    else:
        usual, found = _GRAPHS, graphs
    found = [key for key in usual if key in found][:1] or found
    if len(found) != 1:
        raise InvalidInput(f"the file holds {listed(keys, 30)}; choose one as key")
    return found[0]


def _child(group: h5py.Group, name: str) -> Any:
    """A member that is stored in this file, under this name."""
    if "/" in name or name not in list(group):
        raise KeyError(f"{shown(name)} is missing")
    if isinstance(group.get(name, getlink=True), h5py.HardLink):
        node = group[name]
        if not isinstance(node, h5py.Dataset) or not (node.external or node.is_virtual):
            return node
    raise InvalidInput(
        f"{shown(name)} is a link or has external storage, which is never followed; "
        "save the data in the file itself"
    )


def _load(dataset: h5py.Dataset, reading: Reading) -> np.ndarray:
    size = max(dataset.nbytes, int(np.prod(dataset.chunks or 0)) * dataset.dtype.itemsize)
    reading.limits.check("max_unpacked_bytes", size, "the size in bytes that an array declares")
    if dataset.size and not dataset.id.get_storage_size():
        raise ValueError(f"{shown(dataset.name)} was declared but never written")
    return (dataset.asstr("utf-8") if h5py.check_string_dtype(dataset.dtype) else dataset)[()]


def _load_matrix(node: Any, reading: Reading) -> Any:
    if isinstance(node, h5py.Dataset):
        return _load(node, reading)
    encoding = np.array(node.attrs.get("encoding-type", "")).astype(str).item()
    if encoding == "dataframe":
        names = node.attrs["column-order"]
        return np.column_stack([_load_column(node, name, reading).numbers() for name in names])
    if encoding not in ("csr_matrix", "csc_matrix"):
        raise InvalidInput(f"{shown(node.name)} is no matrix; choose another key")
    reading.limits.check("max_edges", _child(node, "indices").size, "the number of edges")
    parts = {name: _load(_child(node, name), reading) for name in ("indptr", "indices", "data")}
    return compressed({**parts, "shape": node.attrs["shape"]}, reading, encoding[:3])


def _load_column(frame: h5py.Group, name: str, reading: Reading) -> Column:
    """A plain, categorical or nullable column of a data frame."""
    node = _child(frame, name)
    if isinstance(node, h5py.Dataset) and "categories" not in node.attrs:
        return column_of(name, _load(node, reading))
    if isinstance(node, h5py.Dataset):
        # Before anndata 0.8 the categories lay apart from their codes.
        values, rows = (
            _load_column(_child(frame, "__categories"), name, reading),
            _load(node, reading),
        )
    elif "codes" in list(node):
        values, rows = (
            _load_column(node, "categories", reading),
            _load(_child(node, "codes"), reading),
        )
    else:
        values, mask = _load_column(node, "values", reading), _load(_child(node, "mask"), reading)
        rows = np.where(mask, -1, np.arange(len(mask)))
    return Column(name, values.cells.take(pa.array(rows, mask=rows < 0)))
