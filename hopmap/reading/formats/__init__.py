"""From bytes or a value in memory to `Content`, without judging what its columns mean."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import IO

import numpy as np

from hopmap.errors import InvalidInput, listed
from hopmap.reading.column import Column, concatenated
from hopmap.reading.formats.unpacking import read_parts
from hopmap.reading.request import Request
from hopmap.reading.table import Content, Table

# Each is imported when its format turns up, since some libraries are slow to load.
_READERS = {
    "NumPy": "arrays:read_npy",
    "npz": "arrays:read_npz",
    "safetensors": "arrays:read_safetensors",
    "fvecs or ivecs": "arrays:read_vecs",
    "Parquet": "arrow:read_parquet",
    "Arrow": "arrow:read_ipc",
    "HDF5": "hdf5:read_hdf5",
    "Matrix Market": "matrix_market:read_matrix_market",
    "GraphML": "graphs:read_graphml",
    "GML": "graphs:read_gml",
    "JSON": "json_text:read_json",
    "xlsx": "spreadsheet:read_xlsx",
    "text": "text:read_text",
}


def read_files(
    paths: Iterable[Path], request: Request, readers: Mapping[str, Callable] | None = None
) -> Content:
    """The rows of all the parts, in order. `readers` stand in for those of some formats."""

    def read(stream: IO[bytes], format: str) -> Content:
        reader = (readers or {}).get(format) or resolve_name(f"{__name__}.{_READERS[format]}")
        return reader(stream, request)

    parts: list[Content] = []
    size = 0
    for part in read_parts(paths, read, request):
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
