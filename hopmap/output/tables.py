"""Tables as files, a piece at a time, so that a download of any size needs little memory."""

import io
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from pydantic_core import to_json

BATCH_ROWS = 2**16
BATCH_BYTES = 2**22
"""Of text in a batch, since an id or a label may be of any length."""

_TEXT = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_NUMBER = r"^\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*$"


def edge_table(
    ids: pa.Array,
    indptr: np.ndarray,
    indices: np.ndarray,
    confidence: np.ndarray | None,
    ranks: np.ndarray | None,
    target_ids: pa.Array | None = None,
) -> pa.Table:
    """A row for each entry of a CSR graph. Its ids are dictionary-encoded: 8 bytes an edge.

    With `ranks`, each source's rows run from its nearest to its farthest.
    """
    sources = np.repeat(np.arange(len(ids), dtype=np.int32), np.diff(indptr))
    if ranks is not None:
        order = np.empty_like(sources)
        order[indptr[sources] + ranks] = np.arange(len(order), dtype=np.int32)
        indices, confidence = indices[order], None if confidence is None else confidence[order]
    columns = {
        "source": pa.DictionaryArray.from_arrays(sources, ids),
        "target": pa.DictionaryArray.from_arrays(
            indices, ids if target_ids is None else target_ids
        ),
    }
    return pa.table(columns if confidence is None else {**columns, "confidence": confidence})


def to_csv(table: pa.Table) -> Iterator[bytes]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    header = _defused(pa.array(table.column_names)).to_pylist()
    for number, batch in enumerate(_batches(table)):
        columns = [_defused(column) for column in batch.columns]
        yield _csv(pa.table(columns, names=header), include_header=number == 0)


def to_parquet(table: pa.Table) -> Iterator[bytes]:
    sink = _Sink()
    schema = _decoded(table.slice(0, 0)).schema
    # Dictionaries do nothing for measurements, and trying them doubles the time.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    with pyarrow.parquet.ParquetWriter(sink, schema, use_dictionary=repeating) as writer:
        for batch in _batches(table, scale=4):
            writer.write_table(batch)
            yield sink.drain()
    yield sink.drain()


def to_json_columns(table: pa.Table) -> Iterator[bytes]:
    """An object with an array for each column."""
    for position, name in enumerate(table.column_names):
        yield (b"," if position else b"{") + to_json(name) + b":["
        for number, batch in enumerate(_batches(table.select([position]))):
            yield (b"," if number else b"") + json_bytes(batch[0].to_pylist())[1:-1]
        yield b"]"
    yield b"}"


def to_matrix_market(edges: pa.Table) -> Iterator[bytes]:
    """The pattern of an `edge_table`. Rows and columns count from 1, in the vertices' order."""
    yield b"%%MatrixMarket matrix coordinate pattern general\n"
    rows, columns = (len(edges[name].chunk(0).dictionary) for name in ("source", "target"))
    yield f"{rows} {columns} {len(edges)}\n".encode()
    for batch in edges.to_batches(BATCH_ROWS):
        ends = {name: pc.add(batch[name].indices, 1) for name in ("source", "target")}
        yield _csv(pa.table(ends), include_header=False, delimiter=" ")


def json_bytes(value: object) -> bytes:
    """Strict JSON for any value that a table can hold."""
    return to_json(value, inf_nan_mode="null", bytes_mode="base64", fallback=str)


WRITERS: dict[str, Callable[[pa.Table], Iterator[bytes]]] = {
    "csv": to_csv,
    "parquet": to_parquet,
    "json": to_json_columns,
}


class _Sink(io.RawIOBase):
    """A file that hands over what was written to it, and forgets it."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, piece: bytes) -> int:  # type: ignore[override]
        self._pieces.append(piece)
        return len(piece)

    def drain(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _batches(table: pa.Table, scale: int = 1) -> Iterator[pa.Table]:
    """At least one batch, so that a table with no rows still has its header."""
    for start in range(0, max(len(table), 1), scale * BATCH_ROWS):
        rows = table.slice(start, scale * BATCH_ROWS)
        sizes = np.zeros(len(rows), np.int64)
        for column in rows.columns:
            sizes += _cell_bytes(column)
        cuts = np.flatnonzero(np.diff(sizes.cumsum() // (scale * BATCH_BYTES))) + 1
        for first, end in pairwise([0, *cuts, len(rows)]):
            yield _decoded(rows.slice(first, end - first))


def _cell_bytes(column: pa.ChunkedArray) -> np.ndarray | int:
    """The length of each cell of text. Other cells are short, and count as nothing."""
    is_encoded = pa.types.is_dictionary(column.type)
    if (column.type.value_type if is_encoded else column.type) not in _TEXT or not len(column):
        return 0
    lengths = [
        pc.binary_length(chunk.dictionary).take(chunk.indices)
        if is_encoded
        else pc.binary_length(chunk)
        for chunk in column.chunks
    ]
    return pa.chunked_array(lengths).fill_null(0).to_numpy()


def _decoded(table: pa.Table) -> pa.Table:
    columns = [
        column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
        for column in table.columns
    ]
    return pa.table(columns, names=table.column_names)


def _defused(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type):
        return column
    text = column.cast(pa.string())
    is_formula = pc.match_substring_regex(text, _FORMULA)
    if not pc.any(is_formula).as_py():
        return text
    is_formula = pc.and_not(is_formula, pc.match_substring_regex(text, _NUMBER))
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)


def _csv(table: pa.Table, **options: object) -> bytes:
    sink = io.BytesIO()
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(**options))
    return sink.getvalue()
