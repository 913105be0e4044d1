"""From files, packed or in parts, to a `Table`. Names are never looked at: an upload has none."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path, PurePath
from pkgutil import resolve_name
from typing import IO, Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from hopmap.errors import HopmapError, InvalidInput, listed, shown, within
from hopmap.reading.column import Column, concatenated
from hopmap.reading.formats import arrays, documents, exports
from hopmap.reading.names import natural_order
from hopmap.reading.request import Request
from hopmap.reading.table import Table

Reader = Callable[[Any, Request], Table]

_CODECS: dict[str, Callable] = {"gzip": gzip.open, "bz2": bz2.open, "xz": lzma.open}
_CODECS["zstd"] = lambda file: pa.input_stream(pa.py_buffer(file.read()), compression="zstd")
_DEEPEST_PACKING = 3
_UNMEASURED_BYTES = 2**28
"""How much is unpacked into memory before the whole is known to be within the limit."""
_START = rb"(\xef\xbb\xbf)?\s*"
_GRAPHML = _START + rb"(<[?!][^>]*>\s*)*<graphml|[^,]{0,200}<!DOCTYPE graphml"
_JSON = _START + rb'(?![^\n]*\]\t\S)(\{\s*["}]|\[\s*([-\d"\[\]{]|null|true|false|NaN|$))'
_AS_ARRAY = "np.save(file, open3d.io.read_point_cloud(path).points)"
_AS_GRAPHML = "networkx.write_graphml(networkx.read_{}(path), file)".format

# Formats that are known but not read, with a line that exports each.
_FOREIGN = {
    "Pajek": (_START + rb"(?i:\*(vertices\s+\d|network\s))", _AS_GRAPHML("pajek")),
    "GEXF": (rb"[^,]{0,200}<gexf", _AS_GRAPHML("gexf")),
    "PLY": (rb"ply\r?\nformat ", _AS_ARRAY),
    "PCD": (rb"(#[^\n]*\n)*VERSION [\d.]+\s+FIELDS", _AS_ARRAY),
    "ARFF": (
        rb"(%[^\n]*\n|\s)*(?i:@relation\s[^@]*@attribute)",
        "pandas.DataFrame(scipy.io.arff.loadarff(path)[0]).to_csv(file)",
    ),
    "MATLAB": (rb"MATLAB \d\.\d MAT-file", "writematrix(full(A), 'a.csv')"),
    "binary word2vec": (
        rb"\d+ \d+\r?\n[^ ]+ .{0,400}[\x00-\x08\x0e-\x1f]",
        "KeyedVectors.load_word2vec_format(path, binary=True).save_word2vec_format(file)",
    ),
    "LIBSVM": (rb"[-+\d.,]+( \d+:[-+\d.e]+){2}", "sklearn's load_svmlight_file and np.save"),
    "Feather 1": (rb"FEA1", "pandas.read_feather(path).to_parquet(file)"),
    "Excel 97": (rb"\xd0\xcf\x11\xe0", "Save As, to .xlsx or CSV"),
    "tar": (rb".{257}ustar", "tar xf, and give the files or their folder"),
}
_FORMATS: dict[str, tuple[bytes, Any]] = {
    # Spark and Hadoop leave empty parts.
    "empty": (rb"\Z", None),
    "gzip": (rb"\x1f\x8b\x08", None),
    "bz2": (rb"BZh[1-9]1AY&SY", None),
    "xz": (rb"\xfd7zXZ\x00", None),
    "zstd": (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", None),
    "NumPy": (rb"\x93NUMPY", arrays.read_npy),
    "Parquet": (rb"PAR1[\x00-\x1f]", arrays.read_parquet),
    "Arrow": (rb"ARROW1\x00|\xff{4}", arrays.read_ipc),
    # h5py is slow to load.
    "HDF5": (rb"\x89HDF", lambda *given: resolve_name(f"{__name__}.hdf5:read_hdf5")(*given)),
    "safetensors": (rb'.{4}\x00{4}\{["\s]', arrays.read_safetensors),
    "fvecs or ivecs": (rb"(?!\x00\x00|\xff\xfe)..\x00\x00", arrays.read_vecs),
    "Matrix Market": (_START + rb"(?i:%%?MatrixMarket)", arrays.read_matrix_market),
    "GraphML": (_GRAPHML, exports.read_network),
    "GML": (_START + rb"((#|Creator|Version)[^\n]*\n\s*)*graph\s*\[\s*[a-z]", exports.read_network),
    "JSON": (_JSON, documents.read_json),
    "text": (rb"[^\x00]*$", exports.read_text),
}


def read_files(paths: Iterable[Path], request: Request, of_value: Reader, **own: Reader) -> Table:
    """The rows of all the parts, in order.

    `of_value` makes a table of what a format holds. `own` readers stand in for the usual ones.
    """

    def tables(stream: IO[bytes], name: str, depth: int) -> Iterator[Table]:
        format = "zip"
        try:
            format, reader = recognise(stream, request)
            stream.seek(0)
            if depth > _DEEPEST_PACKING:
                raise ValueError("it is packed too many times over")
            if format in _CODECS:
                yield from tables(_unpack(stream, _CODECS[format], request), name, depth + 1)
            elif format == "zip":
                for member in _data_files((archive := zipfile.ZipFile(stream)).namelist()):
                    yield from tables(io.BytesIO(archive.read(member)), member, depth + 1)
            elif reader:
                value = own.get(format, reader)(stream, request)
                yield _with_partitions(of_value(value, request), name)
        except (HopmapError, MemoryError):
            raise
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 20, 0) : error.end + 20].decode(errors="replace")
            raise InvalidInput(f"the text is not UTF-8 near {shown(near)}; save it so") from None
        except Exception as error:
            # Parsers raise all manner of errors. Some quote the stream, and with it the path.
            reason = re.sub(r"<_io\..*>", "the file", str(error))[:200]
            raise InvalidInput(
                f"the file cannot be read as {format} ({reason}); check that it is not cut off, "
                "or export it in another format"
            ) from error

    files, parts, size = list[tuple[Path, str]](), list[Table](), 0
    for path in paths:
        names = [p.relative_to(path).as_posix() for p in path.rglob("*") if p.is_file()]
        files += [(path, name) for name in (_data_files(names) if path.is_dir() else [""])]
    for path, name in files:
        try:
            file = (path := path / name).open("rb")
        except OSError as error:
            raise InvalidInput(f"cannot open {shown(path.name)}: {error.strerror}") from None
        with file, within(shown(path.name)) if len(files) > 1 else nullcontext():
            for part in tables(file if file.seekable() else io.BytesIO(file.read()), name, 0):
                size += sum(column.cells.nbytes for column in part.columns)
                request.check_size(size if parts else 0)
                parts.append(part)
    if not parts:
        raise InvalidInput("the input holds no data; export it again")
    return parts[0] if len(parts) == 1 else _stacked(parts, request)


def _data_files(names: list[str]) -> list[str]:
    """Without the likes of _SUCCESS, .crc and __MACOSX."""
    if any("_delta_log/" in name for name in names):
        raise InvalidInput("a Delta table keeps rows that were deleted; export it as plain Parquet")
    kept = (name for name in names if not any(part[0] in "._" for part in PurePath(name).parts))
    return sorted(kept, key=natural_order)


def _unpack(stream: IO[bytes], unpacking: Callable, request: Request) -> IO[bytes]:
    """The size that a packed file declares cannot be trusted, so a large one is measured first."""
    unpacked, kept, size = unpacking(stream), io.BytesIO(), 0
    while block := unpacked.read(2**22):
        request.check_size(size := size + len(block))
        kept.write(block if size <= _UNMEASURED_BYTES else b"")
    stream.seek(0)
    return kept if size <= _UNMEASURED_BYTES else io.BytesIO(unpacking(stream).read())


def _with_partitions(table: Table, path: str) -> Table:
    """Hive keeps a column in the names of folders, as in year=2020/. It is never a coordinate."""
    keys = dict(re.findall(r"([^/=]+)=([^/]*)/", path)) if table.is_named else {}
    for name in sorted(keys.keys() - {column.name for column in table.columns}):
        categories = pa.repeat(unquote(keys[name]), table.rows).dictionary_encode()
        table.columns.append(Column(name, pa.chunked_array([categories])))
    return table


def _stacked(parts: list[Table], request: Request) -> Table:
    if any(part.ids or part.values or part.labels or not part.columns for part in parts):
        raise InvalidInput("only tables and single arrays can come in parts; give one file")
    named = [{column.name: column for column in part.columns} for part in parts]
    shared = [name for name in named[0] if all(name in part for part in named)]
    if odd := {column.name for part in parts for column in part.without()} - set(shared):
        raise InvalidInput(f"the parts differ in {listed(sorted(odd))}; give parts of one table")
    request.note(f"Joined {len(parts):,} parts.")
    starts, columns = np.cumsum([0, *(part.rows for part in parts)]), []

    def locate(row: int) -> str:
        part = int(starts.searchsorted(row, side="right")) - 1
        return f"part {part + 1}, {parts[part].columns[0].locate(row - starts[part])}"

    for pieces in ([part[name] for part in named] for name in shared):
        is_list = any(piece.is_list for piece in pieces)
        lengths = np.concatenate([piece.counts for piece in pieces]) if is_list else None
        cells = concatenated([piece.cells for piece in pieces])
        columns.append(replace(pieces[0], cells=cells, lengths=lengths, locate=locate))
    raggedness = next((part.raggedness for part in parts if part.raggedness), None)
    return replace(parts[0], columns=columns, raggedness=raggedness)


def recognise(stream: IO[bytes], request: Request) -> tuple[str, Any]:
    """The format and its reader, which gives a table or a value. Packing has no reader."""
    stream.seek(0)
    if re.match(rb"PK(\x03\x04|\x05\x06)", head := stream.read(4096)):
        names = (archive := zipfile.ZipFile(stream)).namelist()
        request.check_size(sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" in names:
            return "xlsx", exports.read_xlsx
        if any(re.search(r"\.pkl$|^(mimetype|\[Content_Types\].xml)$", name) for name in names):
            raise InvalidInput(
                "the file is a PyTorch pickle or an office document other than .xlsx; export it "
                "with np.save(file, tensor.numpy()), or save the spreadsheet as CSV"
            )
        return ("npz", arrays.read_npz) if all(n.endswith(".npy") for n in names) else ("zip", None)
    for format, (signature, export) in _FOREIGN.items():
        if re.match(signature, head, re.DOTALL):
            raise InvalidInput(f"hopmap does not read {format} files; export it with {export}")
    for format, (signature, reader) in _FORMATS.items():
        if re.match(signature, head, re.DOTALL):
            return format, reader
    raise InvalidInput(
        "the file holds NUL bytes and is in no format that hopmap reads; give UTF-8 text (not "
        "UTF-16), JSON, Parquet, .npy, .npz, .mtx or .h5ad, and never a pickle"
    )
