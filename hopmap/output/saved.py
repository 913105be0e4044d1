"""A result as one file, which the library saves and the service stores and serves.

The file is an uncompressed ZIP archive whose members start on 64-byte boundaries, so each can be
mapped into memory or fetched as a byte range. docs/formats.md describes the members. Later
releases must read what this one writes: add members and fields, and change none.
"""

import io
import json
import struct
import zipfile
from collections.abc import Iterator, Mapping
from functools import cached_property
from os import PathLike, fspath, fsync
from pathlib import Path
from shutil import copymode
from typing import IO, Any, Protocol, Self, TypeAlias, TypeVar
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json
from scipy.sparse import csr_array

from hopmap.errors import InvalidInput
from hopmap.options import Options
from hopmap.output.columns import with_roles
from hopmap.output.plot import draw_result
from hopmap.output.tables import edge_table
from hopmap.result import Result
from hopmap.summary import Summary

FORMAT = 1
MANIFEST = "result.json"
EDGE_VALUES = ("distance", "rank", "confidence")
UNREADABLE = "the file is no saved result, or is cut short or damaged; save or download it again"
ALIGNMENT = 64
"""What Arrow recommends for buffers."""

_LOCAL_HEADER = struct.Struct("<26xHH")
"""The header before each member ends with the lengths of its name and of its extra fields."""
_PADDING_FIELD = 0xD935
"""The extra field with which Android's zipalign pads. Other readers skip it."""
_ZIP64_FIELD_BYTES = 20

Model = TypeVar("Model", bound=BaseModel)
Member: TypeAlias = pa.Table | np.ndarray | pa.Buffer | bytes
"""Tables are named `*.arrow` and arrays `*.npy`."""


class Ranges(Protocol):
    """Bytes that are read a range at a time, such as a memory map or an object in a bucket."""

    @property
    def size(self) -> int: ...

    def slice(self, offset: int, length: int) -> pa.Buffer: ...


def save(result: Result, file: IO[bytes], *, keep_points: bool = False) -> None:
    """Write `result` to a seekable file. Equal results give equal bytes.

    The points are the caller's own data, so they are stored only on request.
    """
    write_members(_members(result, keep_points), file)


def save_as(result: Result, path: Path, *, keep_points: bool) -> None:
    """Replace `path` at once, so that a failure leaves the file that was there."""
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                copymode(path, draft)
            save(result, file, keep_points=keep_points)
            file.flush()
            fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _members(result: Result, keep_points: bool) -> dict[str, Member]:
    members = {
        MANIFEST: manifest(
            result.options,
            result.summary,
            columns=list(result.columns),
            coordinates=result.coordinates,
        ),
        "vertices.arrow": result.vertices(),
        "graph.arrow": _graph_table(result),
        **{f"{name}.arrow": table for name, table in result.tables.items()},
    }
    if keep_points and result.points is not None:
        members["points.npy"] = result.points
    if result.parent is not None:
        rows = np.unique(result.graph.indices).astype(np.int32)
        members["parent.arrow"] = pa.table({"row": rows, "id": result.parent.ids.take(rows)})
    elif result.embedding is not None or result.eigenmap is not None:
        members["plot.png"] = draw_result(result)
    return members


def manifest(options: Options, summary: Summary | dict[str, Any], **more: object) -> bytes:
    fields = {"format": FORMAT, "options": options, "summary": summary, **more}
    return to_json(fields, inf_nan_mode="null")


def _graph_table(result: Result) -> pa.Table:
    graph = result.graph
    entries = np.arange(graph.nnz, dtype=np.int32)
    incoming = csr_array((graph.shape[0], 1), dtype=np.int32)
    if result.parent is None:
        incoming = csr_array((entries, graph.indices, graph.indptr), shape=graph.shape).tocsc()
    lists = {
        "targets": (graph.indptr, graph.indices.astype(np.int32, copy=False)),
        "distance": (graph.indptr, result.distances),
        "rank": (graph.indptr, result.ranks),
        "confidence": (graph.indptr, result.confidence),
        "incoming": (incoming.indptr, incoming.data),
    }
    columns = {
        name: pa.ListArray.from_arrays(offsets.astype(np.int32, copy=False), values)
        for name, (offsets, values) in lists.items()
        if values is not None
    }
    if result.images is not None:
        pixels = np.ascontiguousarray(result.images, np.uint8)
        columns["image"] = pa.FixedShapeTensorArray.from_numpy_ndarray(pixels)
    return pa.table(columns)


def write_members(members: Mapping[str, Member], file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, member in members.items():
            entry = zipfile.ZipInfo(name)
            start = file.tell() + _LOCAL_HEADER.size + len(name) + 4 + _ZIP64_FIELD_BYTES
            padding = -start % ALIGNMENT
            entry.extra = struct.pack("<HH", _PADDING_FIELD, padding) + bytes(padding)
            with archive.open(entry, "w", force_zip64=True) as stream:
                if isinstance(member, pa.Table):
                    with pa.ipc.new_file(stream, member.schema) as writer:
                        writer.write_table(member.combine_chunks())
                elif isinstance(member, np.ndarray):
                    np.lib.format.write_array(stream, member, version=(1, 0), allow_pickle=False)
                else:
                    stream.write(member)


def known_fields(model: type[Model], stored: Mapping[str, Any]) -> Model:
    """What another release stored, without the fields and values that this one does not know."""
    try:
        return model.model_validate(stored)
    except ValidationError as error:
        unknown = {fault["loc"][0] for fault in error.errors() if fault["loc"]}
        return model.model_validate({name: stored[name] for name in stored.keys() - unknown})


class SavedResult:
    """Opening one reads no rows, so it costs the same for any size."""

    def __init__(self, members: Mapping[str, pa.Buffer]) -> None:
        self.members = members
        self.manifest: dict[str, Any] = json.loads(members[MANIFEST].to_pybytes())
        if self.manifest["format"] > FORMAT:
            raise InvalidInput(
                f"the saved result has format {self.manifest['format']}, and this release reads "
                f"up to {FORMAT}; upgrade hopmap"
            )
        self.options = known_fields(Options, self.manifest["options"])
        self.summary = known_fields(Summary, self.manifest["summary"])

    @classmethod
    def from_ranges(cls, file: Ranges) -> Self:
        try:
            return cls(_Archive(file))
        except (zipfile.BadZipFile, KeyError):
            raise InvalidInput(UNREADABLE) from None

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        """Map a file into memory. It must not be overwritten in place while it is in use."""
        with pa.memory_map(fspath(path)) as file:
            return cls.from_ranges(file.read_buffer())

    def table(self, name: str) -> pa.Table:
        options = pa.ipc.IpcReadOptions(use_threads=False)
        return pa.ipc.open_file(self.members[f"{name}.arrow"], options=options).read_all()

    def array(self, name: str) -> np.ndarray:
        """A read-only view of the file."""
        content = self.members[f"{name}.npy"]
        header = pa.BufferReader(content)
        np.lib.format.read_magic(header)
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(header)
        values = np.frombuffer(content, dtype, offset=header.tell())
        return values.reshape(shape, order="F" if by_column else "C")

    @cached_property
    def vertices(self) -> pa.Table:
        table = self.table("vertices")
        # Results that the first release stored have no roles.
        return table if table.field(0).metadata else with_roles(table, self.options)

    @property
    def clusters(self) -> pa.Table | None:
        return self.table("clusters") if "clusters.arrow" in self.members else None

    @cached_property
    def parent_ids(self) -> pa.Array | None:
        """Of placed rows: the id of each old row that one lists, and null for the others."""
        if self.summary.placed is None:
            return None
        listed, slots = self.table("parent"), np.full(self.summary.placed.onto_vertices, -1)
        slots[listed["row"].to_numpy()] = np.arange(len(listed))
        return listed["id"].combine_chunks().take(pa.array(slots, mask=slots < 0))

    @cached_property
    def _graph(self) -> dict[str, pa.Array]:
        graph = self.table("graph")
        return {name: graph[name].chunk(0) for name in graph.column_names}

    @property
    def images(self) -> np.ndarray | None:
        """(n, height, width) grey levels, if the points were images."""
        return self._graph["image"].to_numpy_ndarray() if "image" in self._graph else None

    @property
    def plot(self) -> bytes | None:
        return self.members["plot.png"].to_pybytes() if "plot.png" in self.members else None

    @cached_property
    def _offsets(self) -> np.ndarray:
        return self._graph["targets"].offsets.to_numpy()

    def edges(self) -> pa.Table:
        """The same table as `Result.edges`."""
        confidence, ranks = (
            self._graph[name].values.to_numpy() if name in self._graph else None
            for name in ("confidence", "rank")
        )
        return edge_table(
            self.vertices["id"].chunk(0),
            self._offsets,
            self._graph["targets"].values.to_numpy(),
            confidence,
            ranks,
            self.parent_ids,
        )

    def row_of(self, vertex_id: str) -> int | None:
        row = pc.index(self.vertices["id"], vertex_id).as_py()
        return None if row < 0 else row

    def lists(self, row: int) -> pa.Table:
        """Whom a vertex lists: `row`, `id` and, where known, `distance`, `rank`, `confidence`.

        A placed vertex lists rows of the result that it was placed on.
        """
        entries = np.arange(self._offsets[row], self._offsets[row + 1])
        return self._neighbors(self._graph["targets"][row].values, entries)

    def listed_by(self, row: int) -> pa.Table:
        """Who lists a vertex, in the columns of `lists`."""
        entries = self._graph["incoming"][row].values.to_numpy()
        return self._neighbors(np.searchsorted(self._offsets, entries, side="right") - 1, entries)

    def _neighbors(self, rows: pa.Array | np.ndarray, entries: np.ndarray) -> pa.Table:
        known = [name for name in EDGE_VALUES if name in self._graph]
        ids, slots = self.vertices["id"], rows
        if self.summary.placed:
            listed = self.table("parent")
            ids, slots = listed["id"], np.searchsorted(listed["row"].to_numpy(), rows)
        table = pa.table(
            {"row": rows, "id": ids.take(slots)}
            | {name: self._graph[name].values.take(entries) for name in known}
        )
        return table.sort_by(
            [(name, "ascending") for name in known if name != "confidence"] or "row"
        )


class _Archive(Mapping[str, pa.Buffer]):
    """The members of a ZIP archive, each read when it is asked for."""

    def __init__(self, file: Ranges) -> None:
        self._file = file
        with zipfile.ZipFile(_Reader(file)) as archive:
            self._entries = {entry.filename: entry for entry in archive.infolist()}
        if any(entry.compress_type != zipfile.ZIP_STORED for entry in self._entries.values()):
            raise zipfile.BadZipFile

    def __getitem__(self, name: str) -> pa.Buffer:
        entry = self._entries[name]
        lengths = _LOCAL_HEADER.unpack(self._file.slice(entry.header_offset, _LOCAL_HEADER.size))
        start = entry.header_offset + _LOCAL_HEADER.size + sum(lengths)
        return self._file.slice(start, entry.file_size)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


class _Reader(io.RawIOBase):
    """`Ranges` as the file that `zipfile` wants."""

    def __init__(self, file: Ranges) -> None:
        self._file, self._position = file, 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, (0, self._position, self._file.size)[whence] + offset)
        return self._position

    def read(self, size: int = -1) -> bytes:
        start, left = self._position, self._file.size - self._position
        length = left if size < 0 else min(size, left)
        self._position += length
        return self._file.slice(start, length).to_pybytes() if length > 0 else b""
