"""AnnData's .h5ad, and HDF5 files of plain arrays. Only what is asked for is loaded."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import h5py
import numpy as np
import pyarrow as pa

from hopmap.errors import InvalidInput, shown
from hopmap.reading.formats.bundle import SLOTS, read_anndata, read_bundle
from hopmap.reading.request import Request
from hopmap.reading.table import Table

# From the HDF Group's register of filters.
_PLUGINS = {307: "bzip2", 32001: "blosc", 32004: "lz4", 32015: "zstd", 32026: "blosc2"}
_SAVE_AGAIN = "anndata.read_h5ad(old).write_h5ad(new, compression='gzip')"


def read_hdf5(stream: IO[bytes], request: Request) -> Table:
    with h5py.File(stream, "r") as file:
        root = _Group(file, request)
        if "obs" not in list(root):
            return read_bundle(list(root), root.__getitem__, request)
        if not isinstance(obs := root.node("obs"), h5py.Group):
            raise InvalidInput(f"the .h5ad is from before anndata 0.7; save it with {_SAVE_AGAIN}")
        slots = {name: _Group(root.node(name), request) for name in SLOTS if name in list(root)}
        return read_anndata(slots, slots["obs"][_text(obs, "_index")], request)


def _text(node: h5py.HLObject, attribute: str) -> str:
    return np.array(node.attrs.get(attribute, "")).astype(str).item()


@dataclass(frozen=True)
class _Group:
    """A group whose members load as AnnData encodes them, from this file alone."""

    group: h5py.Group
    request: Request

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.group if name != "__categories")

    def node(self, name: str) -> Any:
        if "/" in name or name not in list(self.group):
            raise KeyError(f"{shown(name)} is missing")
        if isinstance(self.group.get(name, getlink=True), h5py.HardLink):
            node = self.group[name]
            if not isinstance(node, h5py.Dataset) or not (node.external or node.is_virtual):
                return node
        raise InvalidInput(f"{shown(name)} is a link, and never followed; save it in the file")

    def __getitem__(self, name: str) -> Any:
        node = self.node(name)
        if isinstance(node, h5py.Dataset):
            # Before anndata 0.8 the categories lay apart from their codes.
            array, is_coded = self._load(node), "categories" in node.attrs
            return _decoded(self["__categories"][name], array) if is_coded else array
        members = _Group(node, self.request)
        layout = _text(node, "encoding-type") or _text(node, "h5sparse_format")
        if layout.startswith(("csr", "csc")):
            self.request.check_edges(members.node("indices").size)
            shape = node.attrs.get("shape", node.attrs.get("h5sparse_shape"))
            return {n: members[n] for n in members} | {"shape": shape, "format": layout[:3]}
        if layout == "dataframe":
            return np.column_stack([members[column] for column in node.attrs["column-order"]])
        if set(members) == {"codes", "categories"}:
            return _decoded(members["categories"], members["codes"])
        is_nullable = set(members) == {"values", "mask"}
        return pa.array(members["values"], mask=members["mask"]) if is_nullable else members

    def _load(self, dataset: h5py.Dataset) -> np.ndarray:
        chunk_size = int(np.prod(dataset.chunks or 0)) * dataset.dtype.itemsize
        self.request.check_size(max(dataset.nbytes, chunk_size))
        filters = dataset.id.get_create_plist()
        for code, *_ in map(filters.get_filter, range(filters.get_nfilters())):
            if not h5py.h5z.filter_avail(code):
                plugin = _PLUGINS.get(code, "a plugin")
                raise InvalidInput(f"the HDF5 needs {plugin}; with hdf5plugin, run {_SAVE_AGAIN}")
        if dataset.size and not dataset.id.get_storage_size():
            raise ValueError(f"{shown(dataset.name)} was declared but never written")
        return (dataset.asstr("utf-8") if h5py.check_string_dtype(dataset.dtype) else dataset)[()]


def _decoded(categories: Any, codes: np.ndarray) -> pa.Array:
    return pa.array(categories).take(pa.array(codes, mask=codes < 0))
