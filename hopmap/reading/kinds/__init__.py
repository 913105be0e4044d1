"""Settles what kind of input some content is, and hands it to that kind's reader."""

import pyarrow as pa
from scipy import sparse

from hopmap.errors import InvalidInput
from hopmap.options import Kind
from hopmap.reading.context import Content, Reading
from hopmap.reading.dataset import Dataset
from hopmap.reading.kinds import adjacency, edges, neighbors, points
from hopmap.reading.kinds.recognition import kind_of_array, kind_of_table
from hopmap.reading.table import Table

_TABLE_READERS = {
    "points": points.from_table,
    "adjacency": adjacency.from_table,
    "neighbors": neighbors.from_table,
    "edges": edges.from_table,
}


def interpret(content: Content, ids: pa.Array | None, reading: Reading) -> Dataset:
    data, kind = content.data, reading.options.kind or content.kind
    if sparse.issparse(data):
        return _from_sparse(data, kind or "adjacency", ids, reading)
    if isinstance(data, Table):
        kind = kind or kind_of_table(data, ids is not None, reading)
        return _TABLE_READERS[kind](data, ids, reading)
    match kind or kind_of_array(data, reading):
        case "points":
            return points.from_array(data, ids, reading)
        case "adjacency":
            return adjacency.from_array(data, ids, reading)
        case "neighbors":
            return neighbors.from_array(data, content.distances, ids, reading)
        case "edges":
            return edges.from_array(data, content.distances, ids, reading)


def _from_sparse(
    matrix: sparse.sparray, kind: Kind, ids: pa.Array | None, reading: Reading
) -> Dataset:
    if kind == "adjacency":
        return adjacency.from_sparse(matrix, ids, reading)
    if kind != "points":
        raise InvalidInput(f"a sparse matrix cannot be {kind}; give it as adjacency")
    rows, columns = map(int, matrix.shape)
    reading.limits.check("max_unpacked_bytes", 8 * rows * columns, "the size of the dense points")
    return points.from_array(matrix.toarray(), ids, reading)
