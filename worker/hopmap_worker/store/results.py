"""A result on disk: two Arrow files with a row for each vertex, which the API maps into memory."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from hopmap.options import Options
from hopmap.output.columns import with_roles
from hopmap.output.plot import draw
from hopmap.output.tables import edge_table
from hopmap.result import Result
from hopmap.summary import Summary
from hopmap_worker.store import folder as files

EDGE_VALUES = ("distance", "confidence")


def save_result(result: Result, folder: Path) -> None:
    # Without `parents`, so that a job that was deleted meanwhile stays deleted.
    folder.mkdir()
    _write(result.vertices(), folder / "vertices.arrow")
    _write(_graph_table(result), folder / "graph.arrow")
    if result.embedding is not None or result.eigenmap is not None:
        (folder / "plot.png").write_bytes(draw(result))
    files.sync(*folder.iterdir(), folder)


def _graph_table(result: Result) -> pa.Table:
    graph = result.graph
    entries = np.arange(graph.nnz, dtype=np.int32)
    incoming = csr_array((entries, graph.indices, graph.indptr), shape=graph.shape).tocsc()
    lists = {
        "targets": (graph.indptr, graph.indices.astype(np.int32, copy=False)),
        "distance": (graph.indptr, result.distances),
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


def _write(table: pa.Table, path: Path) -> None:
    with path.open("wb") as file, pa.ipc.new_file(file, table.schema) as writer:
        writer.write_table(table.combine_chunks())


def _map(path: Path) -> pa.Table:
    with pa.memory_map(str(path)) as file:
        return pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


class StoredResult:
    """Opening one reads no rows, so it costs the same for any size."""

    def __init__(self, folder: Path, options: Options, summary: Summary) -> None:
        self.options, self.summary = options, summary
        self._folder = folder
        self.vertices = with_roles(_map(folder / "vertices.arrow"), options)
        graph = _map(folder / "graph.arrow")
        self._graph = {name: graph[name].chunk(0) for name in graph.column_names}

    @property
    def images(self) -> np.ndarray | None:
        """(n, height, width) grey levels, if the points were images."""
        return self._graph["image"].to_numpy_ndarray() if "image" in self._graph else None

    @property
    def plot(self) -> bytes | None:
        path = self._folder / "plot.png"
        return path.read_bytes() if path.exists() else None

    @cached_property
    def _offsets(self) -> np.ndarray:
        return self._graph["targets"].offsets.to_numpy()

    def edges(self) -> pa.Table:
        """The same table as `Result.edges`."""
        confidence = self._graph.get("confidence")
        return edge_table(
            self.vertices["id"].chunk(0),
            self._offsets,
            self._graph["targets"].values.to_numpy(),
            None if confidence is None else confidence.values.to_numpy(),
        )

    def row_of(self, vertex_id: str) -> int | None:
        row = pc.index(self.vertices["id"], vertex_id).as_py()
        return None if row < 0 else row

    def lists(self, row: int) -> pa.Table:
        """Whom a vertex lists: `row`, `id` and, where known, `distance` and `confidence`."""
        entries = np.arange(self._offsets[row], self._offsets[row + 1])
        return self._neighbors(self._graph["targets"][row].values, entries)

    def listed_by(self, row: int) -> pa.Table:
        """Who lists a vertex, in the columns of `lists`."""
        entries = self._graph["incoming"][row].values.to_numpy()
        return self._neighbors(np.searchsorted(self._offsets, entries, side="right") - 1, entries)

    def _neighbors(self, rows: pa.Array | np.ndarray, entries: np.ndarray) -> pa.Table:
        known = [name for name in EDGE_VALUES if name in self._graph]
        table = pa.table(
            {"row": rows, "id": self.vertices["id"].take(rows)}
            | {name: self._graph[name].values.take(entries) for name in known}
        )
        return table.sort_by("distance") if "distance" in known else table
