"""Square matrices, dense or sparse, in which row i marks whom vertex i lists."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from hopmap.errors import InvalidInput, at_row, listed
from hopmap.reading.column import Column
from hopmap.reading.dataset import Dataset
from hopmap.reading.ids import row_ids
from hopmap.reading.kinds.layout import Layout
from hopmap.reading.links import Pairs, link
from hopmap.reading.request import Request
from hopmap.reading.table import Table, as_labels, as_matrix


def holds_adjacency(table: Table, request: Request) -> bool:
    layout = matrix_layout(table, request)
    names, columns = layout.owner, layout.columns
    if names is not None and names.dtype == "text" and len(table) <= 2 * len(columns):
        # A matrix with a stray name, row or column is refused, not taken for points.
        shared = {column.name for column in columns}.intersection(names.cells.to_pylist())
        if len(shared) > max(2, len(table) / 2):
            return True
    is_plain = len(columns) == 1 or not any(column.is_list for column in columns)
    if sum(len(column.cells) for column in columns) != len(table) ** 2 or not is_plain:
        return False
    if names and _match_names(names.cells, columns):
        return True
    has_numbers = names is not None and names.is_numeric and not names.is_row_names
    if has_numbers or request.known or len(table) < 3 or not layout.is_numeric:
        return False
    square = np.column_stack([column.numbers() for column in columns]).reshape(len(table), -1)
    if ((square == 0) | (square == 1)).all():
        return True
    top = square[:100, :100].astype(np.float64)
    error = 1e-3 * np.abs(top).max()
    if np.abs(top.diagonal()).max() <= error or np.allclose(top, top.T, atol=error):
        raise InvalidInput(
            "an unnamed square table that is symmetric or has a zero diagonal could compare "
            "vertices, or be points; set kind=adjacency or kind=points"
        )
    return False


def matrix_layout(table: Table, request: Request) -> Layout:
    columns = [column for column in table.columns if column not in table.labels] or table.columns
    names, first = table.find(request.options.id_column, "id_column"), columns[0]
    is_text = first.dtype == "text" and len(table) > 2 and first.is_distinct
    is_spare = len(columns) == len(table) + 1 and not request.known
    if names is None and not first.is_list and (first.is_row_names or is_text or is_spare):
        names = first
    return Layout("adjacency", names, [c for c in columns if c is not names], request)


def _match_names(names: pa.Array, columns: list[Column]) -> list[Column] | None:
    """`columns` in the order of `names`, if both name the same vertices."""
    rows = list(map(str, names.to_pylist()))
    for spell in (str, _as_r_name):
        by_name = {spell(column.name): column for column in columns}
        if len(by_name) == len(rows) and by_name.keys() == set(map(spell, rows)):
            return [by_name[spell(row)] for row in rows]
    return None


def _as_r_name(name: str) -> str:
    """R turns the column names AAC-1 and 7 into AAC.1 and X7, and leaves row names alone."""
    return re.sub(r"\W", ".", name).casefold().removeprefix("x")


def from_table(table: Table, layout: Layout, request: Request) -> Dataset:
    table.check_rectangular()
    names, columns, known = layout.owner, layout.columns, request.known
    _check_shape(len(table), sum(int(column.counts.max()) for column in columns), request)
    is_named = Table(columns).is_named and not columns[0].is_list
    is_numbered = names is None and all(column.name.isdecimal() for column in columns)
    rows = known.ids if known else names.cells if names else pa.array([])
    if matched := _match_names(rows, columns):
        columns = matched
    elif not known and (is_numbered or (is_named and (names is None or names.counts_rows))):
        names = Column("header", pa.chunked_array([[column.name for column in columns]]))
    elif is_named:
        odd = sorted(set(map(str, rows.to_pylist())) ^ {column.name for column in columns})
        raise InvalidInput(
            f"the rows and the columns of the matrix differ in the names {listed(odd, 4)}; "
            "name both after the same vertices, or set kind=points"
        )
    matrix = as_matrix(columns)
    request.check_edges(int(np.count_nonzero(matrix)))
    dataset = from_sparse(sparse.coo_array(matrix), names, request)
    return replace(dataset, positions=None, labels=as_labels(table.labels))


def _check_shape(rows: int, columns: int, request: Request) -> None:
    if columns != (len(request.known.ids) if request.known else rows):
        need = "have a column for each earlier vertex" if request.known else "be square"
        raise InvalidInput(
            f"the matrix is {rows} × {columns}, and an adjacency matrix must {need}; "
            "set other columns aside in label_columns, or set kind=points for rows of coordinates"
        )
    request.check_vertices(rows)


def from_sparse(matrix: sparse.sparray, names: Column | None, request: Request) -> Dataset:
    """Every stored entry is a link, zeros too, so no arithmetic may touch `matrix`."""
    _check_shape(matrix.shape[0], matrix.shape[1] if matrix.ndim == 2 else 0, request)
    request.check_edges(matrix.nnz)
    is_ordered = matrix.format in ("csr", "coo")
    if matrix.format in ("bsr", "dia"):
        # These layouts store zeros as filler.
        matrix = matrix.tocsr(copy=True)
        matrix.eliminate_zeros()
    matrix = matrix.tocoo(copy=False)
    ids = row_ids(names, matrix.shape[0], request)
    pairs = Pairs(ids, matrix.row, matrix.col, lambda entry: at_row(matrix.row[entry]))
    if matrix.dtype.kind == "f" and not (finite := np.isfinite(matrix.data)).all():
        raise InvalidInput(
            f"{pairs.locate(finite.argmin())} stores {matrix.data[finite.argmin()]}, which is no "
            "finite number; mend that entry or remove it"
        )
    are_marks = bool(matrix.nnz and (matrix.data == 1).all())
    if are_marks and request.needs_values:
        raise InvalidInput(
            f"distances={request.options.distances} needs distances, but the matrix only marks "
            "its links with ones; export the distances, or leave the option out"
        )
    values = matrix.data if request.keeps_values and not are_marks else None
    dataset = link("adjacency", pairs, values, request)
    return dataset if is_ordered else replace(dataset, positions=None)
