"""From files, packed or in parts, to `Content`, without judging what its columns mean."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO, Any

import numpy as np
import pyarrow as pa

from hopmap.errors import HopmapError, InvalidInput, listed, shown, within
from hopmap.reading.column import Column, concatenated
from hopmap.reading.formats.signatures import reader_of, recognise
from hopmap.reading.names import natural_order
from hopmap.reading.request import Request
from hopmap.reading.table import Content, Table

Readers = Mapping[str, Callable[[IO[bytes], Request], Content]]

_CODECS: dict[str, Callable[[Any], Any]] = {
    "gzip": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
    "zstd": lambda file: pa.input_stream(pa.py_buffer(file.read()), compression="zstd"),
}
_DEEPEST_PACKING = 3
_UNMEASURED_BYTES = 2**28
"""How much is unpacked into memory before the whole is known to be within the limit."""


def read_files(paths: Iterable[Path], request: Request, readers: Readers | None = None) -> Content:
    """The rows of all the parts, in order. `readers` stand in for those of some formats."""

    parts: list[Content] = []
    size = 0
    for part in _read_parts(paths, readers or {}, request):
        size += sum(column.cells.nbytes for column in getattr(part.data, "columns", ()))
        request.check_size(size if parts else 0)
        parts.append(part)
    if not parts:
        raise InvalidInput("the input holds no data; export it again")
    return parts[0] if len(parts) == 1 else _stacked(parts, request)


def _stacked(parts: list[Content], request: Request) -> Content:
    tables = [p.data for p in parts if isinstance(p.data, Table) and not (p.ids or p.values)]
    if len(tables) < len(parts) or any(part.labels for part in parts):
        raise InvalidInput("only tables and single arrays can come in parts; give one file")
    named = [{column.name: column for column in table.columns} for table in tables]
    shared = [name for name in named[0] if all(name in part for part in named)]
    if odd := {column.name for table in tables for column in table.without()} - set(shared):
        raise InvalidInput(
            f"the parts differ in the columns {listed(sorted(odd))}; give only parts of one "
            "table, each with its header, and give ids or labels beside them"
        )
    request.note(f"Joined {len(parts):,} parts.")
    starts = np.cumsum([0, *map(len, tables)])

    def locate(row: int) -> str:
        part = int(np.searchsorted(starts, row, side="right")) - 1
        return f"part {part + 1}, {tables[part].columns[0].locate(row - starts[part])}"

    def stack(pieces: list[Column]) -> Column:
        is_list = any(piece.is_list for piece in pieces)
        lengths = np.concatenate([piece.counts for piece in pieces]) if is_list else None
        cells = concatenated([piece.cells for piece in pieces])
        return replace(pieces[0], cells=cells, lengths=lengths, locate=locate)

    columns = [stack([part[name] for part in named]) for name in shared]
    raggedness = next((table.raggedness for table in tables if table.raggedness), None)
    return replace(parts[0], data=Table(columns, raggedness, tables[0].bare))


def _read_parts(paths: Iterable[Path], readers: Readers, request: Request) -> Iterator[Content]:
    """The content of each file, of each file in a folder, and of each in an archive."""
    files = []
    for path in paths:
        names = [str(p.relative_to(path)) for p in path.rglob("*") if p.is_file()]
        files += [path / name for name in _data_files(names)] if path.is_dir() else [path]
    for path in files:
        try:
            file = path.open("rb")
        except OSError as error:
            raise InvalidInput(f"cannot open {shown(path.name)}: {error.strerror}") from None
        with file, within(shown(path.name)) if len(files) > 1 else nullcontext():
            stream = file if file.seekable() else io.BytesIO(file.read())
            # Spark and Hadoop leave empty parts.
            if stream.read(1):
                yield from _read_stream(stream, readers, request, 0)


def _data_files(names: Iterable[str]) -> list[str]:
    """Without the likes of _SUCCESS, .crc and __MACOSX."""
    kept = (name for name in names if not any(part[0] in "._" for part in PurePath(name).parts))
    return sorted((name for name in kept if not name.endswith("/")), key=natural_order)


def _read_stream(
    stream: IO[bytes], readers: Readers, request: Request, depth: int
) -> list[Content]:
    stream.seek(0)
    format = recognise(stream.read(4096))
    stream.seek(0)
    with _reporting(format):
        if depth > _DEEPEST_PACKING:
            raise ValueError("it is packed too many times over")
        if format in _CODECS:
            unpacked = _unpack(stream, _CODECS[format], request)
            return _read_stream(unpacked, readers, request, depth + 1)
        if format != "zip":
            return [(readers.get(format) or reader_of(format))(stream, request)]
        archive = zipfile.ZipFile(stream)
        request.check_size(sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        if "xl/workbook.xml" in names or all(name.endswith(".npy") for name in names):
            with _reporting(format := "xlsx" if "xl/workbook.xml" in names else "npz"):
                return [reader_of(format)(stream, request)]
        if any(re.search(r"\.pkl$|^(mimetype|\[Content_Types\].xml)$", name) for name in names):
            raise InvalidInput(
                "the file is a PyTorch pickle or an office document other than .xlsx; export it "
                "with np.save(file, tensor.numpy()), or save the spreadsheet as CSV"
            )
        members = map(io.BytesIO, filter(None, map(archive.read, _data_files(names))))
        return [c for member in members for c in _read_stream(member, readers, request, depth + 1)]


def _unpack(stream: IO[bytes], unpacking: Callable[[Any], Any], request: Request) -> IO[bytes]:
    """The size that a packed file declares cannot be trusted, so a large one is measured first."""
    unpacked, kept, size = unpacking(stream), io.BytesIO(), 0
    while block := unpacked.read(2**22):
        request.check_size(size := size + len(block))
        kept.write(block if size <= _UNMEASURED_BYTES else b"")
    stream.seek(0)
    return kept if size <= _UNMEASURED_BYTES else io.BytesIO(unpacking(stream).read())


@contextmanager
def _reporting(format: str) -> Iterator[None]:
    """Parsers raise all manner of errors, which become `InvalidInput`."""
    try:
        yield
    except (HopmapError, MemoryError):
        raise
    except UnicodeDecodeError as error:
        around = error.object[max(error.start - 20, 0) : error.end + 20].decode(errors="replace")
        raise InvalidInput(
            f"the text is not UTF-8 near {shown(around)}; save it with the UTF-8 encoding"
        ) from None
    except Exception as error:
        # Some quote the stream, and with it the file's path.
        reason = re.sub(r"<_io\..*>", "the file", str(error))[:200]
        raise InvalidInput(
            f"the file cannot be read as {format} ({reason}); check that it is not cut off, or "
            "export it in another format"
        ) from error
