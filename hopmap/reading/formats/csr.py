"""CSR and CSC matrices that arrive as their parts, in JSON, .npz or HDF5."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse

from hopmap.errors import InvalidInput, at_row, shown
from hopmap.reading.request import Request

_LAYOUTS = {"csr": sparse.csr_array, "csc": sparse.csc_array}


def matrix_of_parts(parts: Mapping[str, Any], request: Request) -> sparse.sparray:
    """A matrix from indptr, indices and perhaps data and shape, which SciPy would trust unseen."""
    indptr, indices = (_flat(parts[name], name, "iu") for name in ("indptr", "indices"))
    data, shape, layout = parts.get("data"), parts.get("shape"), str(parts.get("format", "csr"))
    data = np.ones(len(indices), np.int8) if data is None else _flat(data, "data", "biuf")
    usual = len(indptr) - 1, len(request.known.ids) if request.known else len(indptr) - 1
    shape = usual if shape is None else tuple(_flat(shape, "shape", "iu").tolist())
    if len(data) != len(indices) or len(shape) != 2 or min(shape) < 1 or layout not in _LAYOUTS:
        raise InvalidInput(
            f"a {layout} matrix of shape {shape} with {len(indices):,} indices and {len(data):,} "
            "values cannot be; data must hold one number for each index of a csr or csc matrix"
        )
    major, minor = shape[::-1] if layout == "csc" else shape
    request.check_vertices(max(shape))
    ends = [*indptr[:1], *indptr[-1:], len(indptr)]
    if ends != [0, len(indices), major + 1] or (indptr[1:] < indptr[:-1]).any():
        raise InvalidInput(
            f"indptr must rise from 0 to {len(indices):,}, the number of indices, in one step for "
            "each row; export the matrix again"
        )
    if indices.size and (indices.min() < 0 or indices.max() >= minor):
        entry = ((indices < 0) | (indices >= minor)).argmax()
        raise InvalidInput(
            f"{at_row(int(np.searchsorted(indptr, entry, side='right')) - 1)}: the index "
            f"{indices[entry]} is out of range for {minor:,} columns; count them from 0"
        )
    data = data.astype(np.float32) if data.dtype == np.float16 else data
    return _LAYOUTS[layout]((data, indices, indptr), shape=shape)


def _flat(values: Any, name: str, kinds: str) -> np.ndarray:
    with suppress(ValueError):
        array = np.asarray(values)
        if array.ndim == 1 and (array.dtype.kind in kinds or not array.size):
            return array
    wanted = "real, not complex," if "f" in kinds else "whole"
    raise InvalidInput(f"{name}={shown(values)} is not valid; give a flat list of {wanted} numbers")
