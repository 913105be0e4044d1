"""Rows of coordinates."""

import re

import numpy as np

from hopmap.errors import InvalidInput, counted, listed
from hopmap.reading.column import Column
from hopmap.reading.dataset import Dataset
from hopmap.reading.kinds.evidence import Layout
from hopmap.reading.names import words_of
from hopmap.reading.request import Request
from hopmap.reading.table import Table, as_labels, as_matrix, runs_of

_LONGITUDE, _LATITUDE = r"longitude|\b(lon|lng|long)\b|^x$", r"latitude|\blat\b|^y$"
_BOTH = r"\blat\w* ?(lon|lng)"
_LONGEST_HASH = 128
"""SHA-512 in hexadecimal. Longer cells that are all of one length most likely encode vectors."""


def point_layout(table: Table, request: Request) -> Layout | None:
    """The vectors, if there are any, and else the plain numbers that are no names or codes."""
    options, owner = request.options, table.find_ids(request.options.id_column)
    free = [c for c in table.without(owner) if c.is_numeric and c.cells.null_count < len(c.cells)]
    numbers = [column for column in free if not column.is_list]
    vectors = table.find_run(options.key, "key")
    if options.metric == "haversine" and not vectors:
        east, north = (_named(pattern, numbers) for pattern in (_LONGITUDE, _LATITUDE))
        east = east or [column for column in numbers if column not in north]
        vectors = [*east, *north] if len(east) == len(north) == 1 else []
    vectors = vectors or _vectors([] if table.raggedness else free, table)
    has_spare = bool(vectors) or sum(c.dtype == "real" for c in numbers) > 1
    has_spare |= len(numbers) > 2 and table.rows > 4
    serials = [c for c in numbers if has_spare and not table.bare and _is_serial(c, numbers)]
    if owner is None or (owner.is_row_names and owner.counts_rows):
        owner = next((c for c in serials if not (owner and c.counts_rows)), owner)
    columns = vectors or [c for c in numbers if c not in serials and not _is_code(c)]
    return Layout("points", owner, columns, request) if columns else None


def _named(pattern: str, columns: list[Column]) -> list[Column]:
    return [column for column in columns if re.search(pattern, " ".join(words_of(column.name)))]


def _vectors(columns: list[Column], table: Table) -> list[Column]:
    """The widest columns of lists. Those of whole numbers must be of one length."""
    lists = [column for column in columns if column.is_list and column.name != "bbox"]
    even = [c for c in lists if np.mean(np.isin(c.counts, (0, np.median(c.counts)))) >= 0.9]
    found = even or [c for c in lists if c.dtype == "real" or table.bare]
    return [c for c in found if all(2 * len(c.cells) > len(other.cells) for other in found)]


def _is_code(column: Column) -> bool:
    """Whole numbers under a name such as `cluster` or `store_id` are codes, not places."""
    is_code = column.role in ("id", "label") or column.name.casefold() == "target"
    return is_code and column.dtype == "whole" and not column.name[-1:].isdigit()


def _is_serial(column: Column, numbers: list[Column]) -> bool:
    """Whether distinct whole numbers name the rows, as measurements would not."""
    if column.dtype != "whole" or column.role == "coordinate" or not column.is_distinct:
        return False
    values = np.nan_to_num(column.numbers()).astype(np.float64)
    # Measurements within so narrow a range would repeat, in more than 99 tables of 100.
    is_dense = column.counts_rows or len(values) ** 2 > 10 * np.ptp(values) + 10
    reals = sum(other.dtype == "real" for other in numbers)
    # Two such columns may as well be eastings and northings.
    is_account = reals > 0 and list(filter(_may_be_account, numbers)) == [column]
    # All that follows it is one vector: a run such as pc1, pc2... or many reals.
    is_run = len(numbers) > 2 and [run[0] for run in runs_of(numbers)] == numbers[:2]
    is_vector = is_run or len(numbers) - 1 == reals >= 8
    is_token = column is numbers[0] and (is_vector or len(numbers) == 1)
    return is_dense or is_token or is_account or column.name.lower().endswith("id")


def _may_be_account(column: Column) -> bool:
    """Whether distinct whole numbers all have the same number of digits, and six or more."""
    is_whole = column.dtype == "whole" and column.role != "coordinate" and column.is_distinct
    digits = np.log10(column.numbers().clip(1)) // 1 + 1 if is_whole else np.zeros(1)
    return digits.min() == digits.max() >= 6


def are_sparse(indices: Column, values: Column) -> bool:
    """Whether two columns are the halves of sparse vectors, as Spark and Qdrant keep them."""
    is_filled = indices.cells.null_count < len(indices.cells)
    return is_filled and indices.name == values.name.removesuffix("values") + "indices"


def read(table: Table, layout: Layout, request: Request) -> Dataset:
    table.check_rectangular()
    columns, first = layout.columns, layout.first
    others = table.without(layout.owner, *columns)
    (_check_vectors if first.is_list else _check_plain_numbers)(layout, others, request)
    points = as_matrix(columns)
    if request.options.metric == "haversine" and first.name.endswith("geometry.coordinates"):
        # GeoJSON may add a height.
        points = points[:, :2]
    elif request.options.metric == "haversine" and first.is_list and _named(_BOTH, [first]):
        points = points[:, ::-1]
    if points.dtype not in (np.float32, np.float64):
        request.check_size(8 * points.size)
        points = points.astype(np.float64)
    if not table.bare:
        request.note(f"Took {counted(points.shape[1], 'coordinate')} from {listed(columns)}.")
    labels = table.labels or [c for c in others if not (c.is_list or "binary" in str(c.cells.type))]
    request.note_ignored(table.columns, [layout.owner, *columns, *labels], "column")
    names = [column.name for column in columns] if table.is_named and not first.is_list else None
    ids = request.row_ids(layout.owner, table.rows)
    return Dataset("points", ids, points, names, labels=as_labels(labels))


def _check_vectors(layout: Layout, others: list[Column], request: Request) -> None:
    if any(are_sparse(c, values) for values in layout.columns for c in layout.columns + others):
        raise InvalidInput("the vectors are sparse; make them dense, as vector_to_array does")
    if layout.first.is_batch:
        raise InvalidInput(f"{layout.first} holds several vectors in a row; write each on its own")
    plain = [column for column in others if column.dtype == "real" and not column.is_list]
    if layout.columns[1:] or (len(plain) > 2 * layout.width + 4 and not request.options.key):
        rivals = listed(layout.columns if layout.columns[1:] else layout.columns + plain)
        raise InvalidInput(f"{rivals} all hold coordinates; choose one list as key, or drop it")


def _check_plain_numbers(layout: Layout, others: list[Column], request: Request) -> None:
    is_asked, columns = request.options.kind is not None, layout.columns
    for column in others:
        sizes = {len(cell) if isinstance(cell, str | bytes) else 0 for cell in column.sample}
        is_named = not is_asked and _named(r"(embeddings?|vectors?|vec)$", [column])
        is_even = len(sizes) == 1 and max(sizes) > _LONGEST_HASH and column.is_distinct
        if is_even or (is_named and (column.is_list or min(sizes, default=0) > 20)):
            raise InvalidInput(
                f"{column} holds no lists of numbers, but may hold encoded ones; decode them with "
                f"np.frombuffer, or drop the column to use {listed(columns, 3)}"
            )
    # Distinct whole numbers that dwarf all the rest would alone decide who is near.
    spans = np.ptp(as_matrix([column.head(1000) for column in columns]).astype(float), axis=0)
    widest = columns[int(spans.argmax())]
    is_dwarfing = len(spans) > 2 and spans.max() > 100 * np.sort(spans)[-2] > 0
    is_dwarfing &= widest.dtype == "whole" and widest.is_distinct
    if not is_asked and (is_dwarfing or (spans[2:].any() and _may_be_account(widest))):
        raise InvalidInput(
            f"{widest} holds distinct whole numbers that dwarf the others; name it as id_column "
            "or in label_columns, or set kind=points to use it as a coordinate"
        )
