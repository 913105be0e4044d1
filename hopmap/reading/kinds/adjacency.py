"""Square matrices, dense or sparse, in which row i marks whom vertex i lists."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from hopmap.errors import InvalidInput, at_row, listed
from hopmap.reading.column import Column
from hopmap.reading.dataset import Dataset
from hopmap.reading.kinds.evidence import Layout
from hopmap.reading.links import grouped, link
from hopmap.reading.request import Request
from hopmap.reading.table import Table, as_matrix


def holds_adjacency(table: Table, request: Request) -> bool:
    layout, n = matrix_layout(table, request), table.rows
    names, columns = layout.owner, layout.columns
    is_square = sum(len(column.cells) for column in columns) == n**2
    if names and n <= 2 * len(columns) and (is_square or names.dtype == "text"):
        # A matrix with a stray name, row or column is refused, not taken for points.
        rows = {_as_r_name(str(name)) for name in names.cells.to_pylist()}
        shared = rows.intersection(_as_r_name(column.name) for column in columns)
        if len(shared) == n or (names.dtype == "text" and len(shared) > max(2, n / 2)):
            return True
    has_numbers = names is not None and names.is_numeric and not names.is_row_names
    is_plain = layout.is_numeric and (len(columns) == 1 or not any(c.is_list for c in columns))
    if has_numbers or request.known or n < 3 or not (is_square and is_plain):
        return False
    square = np.column_stack([column.numbers() for column in columns]).reshape(n, n)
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
    names, first = table.find(request.options.id_column, "id_column"), table.columns[0]
    is_text = first.dtype == "text" and table.rows > 2 and not first.is_list and first.is_distinct
    is_spare = len(table.columns) == table.rows + 1 and not (request.known or first.is_list)
    names = names or (first if first.is_row_names or is_text or is_spare else None)
    columns = [column for column in table.columns if column is not names]
    return Layout("adjacency", names, columns or [first], request)


def _as_r_name(name: str) -> str:
    """R turns the column names AAC-1 and 7 into AAC.1 and X7, and leaves row names alone."""
    return re.sub(r"\W", ".", name).casefold().removeprefix("x")


def _in_order(columns: list[Column], rows: list[str]) -> list[Column] | None:
    """The columns in the order of the rows, if both name the same vertices."""
    for spell in (str, _as_r_name):
        by_name = {spell(column.name): column for column in columns}
        if len(by_name) == len(rows) and by_name.keys() == set(map(spell, rows)):
            return [by_name[spell(row)] for row in rows]
    return None


def read(table: Table, layout: Layout, request: Request) -> Dataset:
    table.check_rectangular()
    names, columns, known = layout.owner, layout.columns, request.known
    _check_shape(table.rows, sum(int(column.counts.max()) for column in columns), request)
    is_named = Table(columns).is_named and not columns[0].is_list
    is_numbered = names is None and all(column.name.isdecimal() for column in columns)
    header = [column.name for column in columns]
    rows = [str(row) for row in (known.ids if known else names.cells if names else [])]
    if matched := _in_order(columns, rows):
        columns = matched
    elif not known and (is_numbered or (is_named and (names is None or names.counts_rows))):
        names = Column("header", pa.chunked_array([header]))
    elif is_named:
        odd = listed(sorted({*rows} ^ {*header}), 4)
        raise InvalidInput(f"the rows and columns differ in {odd}; match them, or set kind=points")
    request.check_edges(int(np.count_nonzero(matrix := as_matrix(columns))))
    return replace(of_sparse(sparse.coo_array(matrix), names, request), positions=None)


def _check_shape(rows: int, columns: int, request: Request) -> None:
    if columns != (len(request.known.ids) if request.known else rows):
        need = "have a column for each earlier vertex" if request.known else "be square"
        raise InvalidInput(
            f"the matrix is {rows} × {columns}, and an adjacency matrix must {need}; "
            "set other columns aside in label_columns, or set kind=points for rows of coordinates"
        )


def of_sparse(matrix: sparse.sparray, names: Column | None, request: Request) -> Dataset:
    """Every stored entry is a link, zeros too, so no arithmetic may touch `matrix`."""
    _check_shape(n := matrix.shape[0], matrix.shape[1] if matrix.ndim == 2 else 0, request)
    request.check_edges(matrix.nnz)
    ids, is_ordered = request.row_ids(names, n), matrix.format in ("csr", "coo")
    if matrix.format in ("bsr", "dia"):
        # These layouts store zeros as filler.
        matrix = matrix.tocsr(copy=True)
        matrix.eliminate_zeros()
    matrix = matrix if matrix.format == "csr" else matrix.tocoo(copy=False)
    if not (is_finite := np.isfinite(matrix.data)).all():
        row, value = matrix.tocoo().row[is_finite.argmin()], matrix.data[is_finite.argmin()]
        raise InvalidInput(f"{at_row(row)} stores {value}; mend that entry or remove it")
    values = matrix.data if request.keeps_values and (matrix.data != 1).any() else None
    if matrix.format == "csr":
        lists = matrix.indptr, matrix.indices, values
    else:
        lists = grouped(n, matrix.row, matrix.col, values)
    dataset = link("adjacency", ids, lists, request)
    return dataset if is_ordered else replace(dataset, positions=None)
