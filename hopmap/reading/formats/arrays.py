"""Files of arrays: NumPy's, Arrow's, Parquet, safetensors, .fvecs, .ivecs and Matrix Market."""

import codecs
import io
import math
import re
import zipfile
from dataclasses import replace
from itertools import islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import safetensors
from numpy.lib import format as npy
from scipy import sparse

from hopmap.errors import InvalidInput
from hopmap.reading.formats.bundle import read_bundle
from hopmap.reading.formats.objects import as_table
from hopmap.reading.request import Request
from hopmap.reading.table import Table

_FRAMES = (b"\x04\x22\x4d\x18", b"\x28\xb5\x2f\xfd")
"""How LZ4 and zstd begin."""
_BATCH_BYTES = 2**25
"""Arrow copies a batch as it grows, and no more than 2 GiB of text fit in one."""


def read_parquet(stream: IO[bytes], request: Request) -> pa.Table:
    file = pyarrow.parquet.ParquetFile(stream, pre_buffer=False, page_checksum_verification=True)
    metadata, rows = file.metadata, file.metadata.num_rows
    if rows > request.limits.max_vertices:
        request.limits.check("max_edges", rows, "the number of rows")
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(i) for group in groups for i in range(group.num_columns))
    # A run of equal values takes almost no room in the file, but each value does in memory.
    size = sum(max(chunk.total_uncompressed_size, 4 * chunk.num_values) for chunk in chunks)
    request.check_size(size)
    # So does a long text that repeats, of which only the rows themselves tell.
    for top in islice(file.iter_batches(100), 1):
        size = max(size, top.nbytes * rows // len(top))
    request.check_size(size)
    batches = file.iter_batches(1 + rows * _BATCH_BYTES // max(size, _BATCH_BYTES))
    return pa.Table.from_batches(batches, file.schema_arrow)


def read_ipc(stream: IO[bytes], request: Request) -> pa.Table:
    data = stream.read()
    # Arrow tells no sizes before it unpacks, but each packed buffer's size stands before its frame.
    starts = (match.start() for frame in _FRAMES for match in re.finditer(re.escape(frame), data))
    sizes = (int.from_bytes(data[at - 8 : at], "little") for at in starts if at % 8 == 0)
    request.check_size(sum(size for size in sizes if size < 2**48))
    open_ipc = pa.ipc.open_file if data.startswith(b"ARROW1") else pa.ipc.open_stream
    table = open_ipc(data).read_all()
    # Arrow trusts the offsets in its own format.
    table.validate(full=True)
    coded = (chunk for c in table.columns if pa.types.is_dictionary(c.type) for chunk in c.chunks)
    decoded = sum(len(c) * c.dictionary.nbytes // max(len(c.dictionary), 1) for c in coded)
    request.check_size(decoded + 8 * table.num_rows)
    return table


def read_npy(stream: IO[bytes], request: Request) -> np.ndarray:
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise InvalidInput("pickled objects are never loaded; save numbers, or use .astype(str)")
    request.check_size(math.prod(shape) * max(dtype.itemsize, 1))
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)


def read_npz(stream: IO[bytes], request: Request) -> Any:
    def load(name: str) -> np.ndarray:
        return np.atleast_1d(read_npy(archive.open(f"{name}.npy"), request))

    archive = zipfile.ZipFile(stream)
    names = [member.removesuffix(".npy") for member in archive.namelist()]
    if not ({"indptr", "indices"} <= set(names) or {"format", "shape", "data"} <= set(names)):
        return read_bundle(names, load, request)
    parts = {name: load(name) for name in names}
    layout = parts["format"].astype(str).item() if "format" in parts else "csr"
    if layout in ("csr", "csc"):
        return parts | {"format": layout}
    request.check_vertices(int(parts["shape"].max()))
    stream.seek(0)
    matrix = sparse.load_npz(stream)
    if layout == "bsr":
        matrix.check_format()
    return matrix


def read_safetensors(stream: IO[bytes], request: Request) -> Table:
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


def read_vecs(stream: IO[bytes], request: Request) -> np.ndarray:
    """Each row is its length and then its numbers. Nothing says whether those are floats."""
    data = stream.read()
    words = np.frombuffer(data, "<i4", len(data) // 4)
    width = int(words[0]) + 1
    if len(data) % (4 * width) or (words[::width] != words[0]).any():
        raise ValueError(f"not every row has {words[0]:,} numbers of 4 bytes")
    rows = words.reshape(-1, width)[:, 1:]
    # As floats, all such integers would be below 1e-19.
    is_whole = rows.min() >= -1 and rows.max() < 2**29
    return rows if is_whole else rows.view("<f4")


def read_matrix_market(stream: IO[bytes], request: Request) -> Table:
    import scipy.io

    # SciPy's parser reads past a last line that has no end and past a NUL, and knows no plus sign.
    data = stream.read().removeprefix(codecs.BOM_UTF8).strip() + b"\n"
    for space in (b" ", b"\t", b"\n") if b"+" in data else ():
        data = data.replace(space + b"+", space)
    if b"\0" in data:
        raise ValueError("it holds a NUL byte")
    rows, columns, entries, layout, field, symmetry = scipy.io.mminfo(io.BytesIO(data))
    is_symmetric = symmetry == "symmetric" and rows == columns
    if not entries or field == "complex" or not (is_symmetric or symmetry == "general"):
        raise InvalidInput(
            f"the {rows} × {columns} matrix is {field if entries else 'empty'} and {symmetry}; "
            "give links as a real or pattern matrix, general or square and symmetric"
        )
    request.check_vertices(rows)
    if layout == "array":
        entries = rows * columns
        request.check_size(8 * entries)
    request.limits.check("max_edges", entries, "the number of edges that the file declares")
    if entries > len(data):
        raise ValueError(f"it is too short for the {entries:,} entries that it declares")
    matrix = as_table(scipy.io.mmread(io.BytesIO(data), spmatrix=False), request)
    return replace(matrix, settled={"kind": request.options.kind or "adjacency"})
