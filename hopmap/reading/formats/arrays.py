"""Files of arrays: .npy, .npz (also sparse), safetensors, .fvecs, .ivecs and Matrix Market."""

import codecs
import io
import math
import zipfile
from typing import IO

import numpy as np
import safetensors
from numpy.lib import format as npy
from scipy import sparse

from hopmap.errors import InvalidInput
from hopmap.reading.formats.bundle import read_bundle
from hopmap.reading.formats.objects import as_data
from hopmap.reading.request import Request
from hopmap.reading.table import Content


def read_npy(stream: IO[bytes], request: Request) -> Content:
    return Content(as_data(_load(stream, request), request))


def _load(stream: IO[bytes], request: Request) -> np.ndarray:
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise InvalidInput(
            "the array holds pickled Python objects, which are never loaded; "
            "save numbers, or strings with .astype(str), or use scipy.sparse.save_npz"
        )
    request.check_size(math.prod(shape) * max(dtype.itemsize, 1))
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)


def read_npz(stream: IO[bytes], request: Request) -> Content:
    with zipfile.ZipFile(stream) as archive:

        def load(name: str) -> np.ndarray:
            with archive.open(f"{name}.npy") as member:
                return np.atleast_1d(_load(member, request))

        names = [member.removesuffix(".npy") for member in archive.namelist()]
        if not ({"indptr", "indices"} <= set(names) or {"format", "shape", "data"} <= set(names)):
            return read_bundle(names, load, request)
        parts = {name: load(name) for name in names}
    layout = parts["format"].astype(str).item() if "format" in parts else "csr"
    if layout in ("csr", "csc"):
        return Content(as_data({**parts, "format": layout}, request))
    request.check_vertices(int(parts["shape"].max()))
    stream.seek(0)
    matrix = sparse.load_npz(stream)
    if layout == "bsr":
        matrix.check_format()
    return Content(as_data(matrix, request))


def read_safetensors(stream: IO[bytes], request: Request) -> Content:
    tensors = dict(safetensors.deserialize(stream.read()))

    def load(name: str) -> np.ndarray:
        data, dtype, shape = (tensors[name][part] for part in ("data", "dtype", "shape"))
        if dtype == "BF16":
            # NumPy lacks bfloat16, which is the upper half of a float32.
            return (np.frombuffer(data, "<u2").astype("u4") << 16).view("f4").reshape(shape)
        if dtype[0] not in "FIU" or not dtype[1:].isdecimal():
            raise InvalidInput(f"the tensor holds {dtype} values; save it with .float()")
        return np.frombuffer(data, f"<{dtype[0].lower()}{int(dtype[1:]) // 8}").reshape(shape)

    return read_bundle(sorted(tensors), load, request)


def read_vecs(stream: IO[bytes], request: Request) -> Content:
    """Each row is its length and then its numbers. Nothing says whether those are floats."""
    data = stream.read()
    words = np.frombuffer(data, "<i4", len(data) // 4)
    width = int(words[0]) + 1
    if len(data) % (4 * width) or (words[::width] != words[0]).any():
        raise ValueError(f"not every row has {words[0]:,} numbers of 4 bytes")
    rows = words.reshape(-1, width)[:, 1:]
    # As floats, all such integers would be below 1e-19.
    is_whole = rows.min() >= -1 and rows.max() < 2**29
    return Content(as_data(rows if is_whole else rows.view("<f4"), request))


def read_matrix_market(stream: IO[bytes], request: Request) -> Content:
    import scipy.io

    # SciPy's parser reads past a last line that has no end and past a NUL, and knows no plus sign.
    data = stream.read().removeprefix(codecs.BOM_UTF8).strip() + b"\n"
    for space in (b" ", b"\t", b"\n") if b"+" in data else ():
        data = data.replace(space + b"+", space)
    if b"\0" in data:
        raise ValueError("it holds a NUL byte")
    rows, columns, entries, layout, field, symmetry = scipy.io.mminfo(io.BytesIO(data))
    is_symmetric = symmetry == "symmetric" and rows == columns
    if field == "complex" or not (is_symmetric or symmetry == "general"):
        raise InvalidInput(
            f"the {rows} × {columns} matrix is {field} and {symmetry}, so it cannot hold links; "
            "save it as a real or pattern matrix, general or square and symmetric"
        )
    if not entries:
        raise InvalidInput(f"the {rows} × {columns} matrix is empty; check what was exported")
    request.check_vertices(rows)
    if layout == "array":
        entries = rows * columns
        request.check_size(8 * entries)
    request.limits.check("max_edges", entries, "the number of edges that the file declares")
    if entries > len(data):
        raise ValueError(f"it is too short for the {entries:,} entries that it declares")
    matrix = scipy.io.mmread(io.BytesIO(data), spmatrix=False)
    return Content(as_data(matrix, request), {"kind": request.options.kind or "adjacency"})
