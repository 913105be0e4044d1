"""Parquet, and Arrow's own files and streams, which include Feather."""

import re
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.parquet

from hopmap.reading.formats.flattening import table_of_arrow
from hopmap.reading.request import Request
from hopmap.reading.table import Content

_FRAMES = (b"\x04\x22\x4d\x18", b"\x28\xb5\x2f\xfd")
"""How LZ4 and zstd begin."""
_BATCH_BYTES = 2**28
"""Far enough below the 2 GiB of text that fit in one array."""


def read_parquet(stream: IO[bytes], request: Request) -> Content:
    file = pyarrow.parquet.ParquetFile(stream, page_checksum_verification=True)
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
    return Content(table_of_arrow(pa.Table.from_batches(batches, file.schema_arrow)))


def read_ipc(stream: IO[bytes], request: Request) -> Content:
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
    return Content(table_of_arrow(table))
