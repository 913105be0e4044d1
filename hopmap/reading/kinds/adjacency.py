"""Square matrices, dense or sparse, in which row i marks whom vertex i lists."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from hopmap.errors import InvalidInput, at_row
from hopmap.reading.column import Column
from hopmap.reading.context import Reading, listed
from hopmap.reading.dataset import Dataset
from hopmap.reading.ids import row_ids
from hopmap.reading.kinds.points import check_finite
from hopmap.reading.labels import as_labels
from hopmap.reading.links import link_pairs, link_rows
from hopmap.reading.table import Table


def check_shape(shape: tuple[int, ...], reading: Reading) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InvalidInput(
            f"the matrix is {' × '.join(map(str, shape))}, and an adjacency matrix must be square; "
            "set other columns aside in label_columns, or set kind=points for rows of coordinates"
        )
    reading.limits.check("max_vertices", shape[0], "the number of vertices")


def from_sparse(matrix: sparse.sparray, ids: pa.Array | None, reading: Reading) -> Dataset:
    """Every stored entry is a link, zeros too, so no arithmetic may touch `matrix`."""
    check_shape(matrix.shape, reading)
    reading.limits.check("max_edges", matrix.nnz, "the number of edges")
    n = matrix.shape[0]
    if matrix.format in ("bsr", "dia"):
        # These layouts store zeros as filler.
        matrix = matrix.tocsr(copy=True)
        matrix.eliminate_zeros()
    is_ordered = matrix.format in ("csr", "coo")
    matrix = matrix if matrix.format == "coo" else matrix.tocsr()
    if matrix.dtype.kind == "f" and not (finite := np.isfinite(matrix.data)).all():
        entry = finite.argmin()
        raise InvalidInput(
            f"{at_row(matrix.tocoo().row[entry])} stores {matrix.data[entry]}, which is no finite "
            "number; mend that entry or remove it"
        )
    values = matrix.data if reading.keeps_values else None
    if reading.wants_distances and matrix.nnz and (matrix.data == 1).all():
        raise InvalidInput(
            f"distances={reading.options.distances} needs distances, but the matrix only marks "
            "its links with ones; export the distances, or leave the option out"
        )
    if matrix.format == "coo":
        # Converting would add up repeated entries.
        rows = matrix.row
        links = link_pairs(rows, matrix.col, values, n, reading, lambda i: at_row(rows[i]))
    else:
        links = link_rows(matrix.indptr, matrix.indices, values, reading)
    ids = row_ids(ids, None, n, reading)
    links = links if is_ordered else links._replace(positions=None)
    return Dataset("adjacency", ids, **links._asdict())


def from_array(matrix: np.ndarray, ids: pa.Array | None, reading: Reading) -> Dataset:
    check_shape(matrix.shape, reading)
    check_finite(matrix)
    reading.limits.check("max_edges", int(np.count_nonzero(matrix)), "the number of edges")
    rows, columns = np.nonzero(matrix)
    values = matrix[rows, columns].astype(np.float64)
    entries = sparse.coo_array((values, (rows, columns)), shape=matrix.shape)
    return replace(from_sparse(entries, ids, reading), positions=None)


def split_table(table: Table, reading: Reading) -> tuple[Column | None, list[Column]]:
    """The column of row names, if any, and the columns of the matrix."""
    labels = table.label_columns(reading)
    columns = [column for column in table.columns if column not in labels]
    names = table.chosen(reading.options.id_column, "id_column")
    if names is None and columns:
        first = columns[0]
        is_text = first.nature == "text" and first.is_distinct and len(table) > 2
        names = first if first.is_row_names or is_text or len(columns) == len(table) + 1 else None
    return names, [column for column in columns if column is not names]


def match_names(names: Column | None, columns: list[Column]) -> list[Column] | None:
    """`columns` in the order of the row `names`, if both name the same vertices."""
    if names is None or len(names) != len(columns) or names.nature == "list":
        return None
    rows = list(map(str, names.cells.to_pylist()))
    for spell in (str, _as_r_name):
        by_name = {spell(column.name): column for column in columns}
        if len(by_name) == len(rows) and by_name.keys() == set(map(spell, rows)):
            return [by_name[spell(row)] for row in rows]
    return None


def _as_r_name(name: str) -> str:
    """R turns the column names AAC-1 and 7 into AAC.1 and X7, and leaves row names alone."""
    return re.sub(r"\W", ".", name).casefold().removeprefix("x")


def from_table(table: Table, ids: pa.Array | None, reading: Reading) -> Dataset:
    table.check_rectangular()
    names, columns = split_table(table, reading)
    check_shape((len(table), len(columns)), reading)
    is_named = Table(columns).is_named
    is_numbered = names is None and all(column.name.isdecimal() for column in columns)
    if matched := match_names(names, columns):
        columns = matched
    elif is_numbered or (is_named and (names is None or names.counts_rows)):
        names = Column("header", pa.chunked_array([[column.name for column in columns]]))
    elif is_named and names is not None:
        odd = sorted(set(map(str, names.cells.to_pylist())) ^ {column.name for column in columns})
        raise InvalidInput(
            f"the rows and the columns of the matrix differ in the names {listed(odd, 4)}; "
            "name both after the same vertices, or set kind=points"
        )
    matrix = np.column_stack([column.finite_numbers() for column in columns])
    dataset = from_array(matrix, row_ids(ids, names, len(table), reading), reading)
    return replace(dataset, labels=as_labels(table.label_columns(reading)))
