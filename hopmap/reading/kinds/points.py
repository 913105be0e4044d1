"""Rows of coordinates."""

import re
from base64 import b64decode

import numpy as np
import pyarrow as pa

from hopmap.errors import InvalidInput, counted, listed
from hopmap.reading.column import Column
from hopmap.reading.dataset import Dataset
from hopmap.reading.ids import find_id_column, row_ids
from hopmap.reading.kinds.layout import Layout
from hopmap.reading.names import words_of
from hopmap.reading.request import Request
from hopmap.reading.table import Table, as_labels, as_matrix

_LONGITUDE = re.compile(r"longitude|\b(lon|lng|long)\b|^x$")
_LATITUDE = re.compile(r"latitude|\blat\b|^y$")


def point_layout(table: Table, request: Request) -> Layout | None:
    """The vectors, if there are any, and else the plain numbers that are no names or codes."""
    options, owner = request.options, find_id_column(table, request)
    free = table.without(owner)
    numbers = [column for column in free if column.is_numeric and not column.is_list]
    vectors = table.find_run(options.key, "key")
    if options.metric == "haversine" and not vectors:
        vectors = _longitude_and_latitude(numbers)
    vectors = vectors or _vectors(free, table)
    has_spare = bool(vectors) or sum(c.dtype == "real" for c in numbers) > 1
    has_spare |= len(table.columns) > 4 and len(table) > 10
    serials = [c for c in numbers if has_spare and not table.bare and _is_serial(c, numbers)]
    if owner is None or (owner.is_row_names and owner.counts_rows):
        owner = next((c for c in serials if not (owner and c.counts_rows)), owner)
    used = {*serials, *(c for c in numbers if _is_code(c))}
    columns = vectors or [column for column in numbers if column not in used]
    return Layout("points", owner, columns, request) if columns else None


def _vectors(columns: list[Column], table: Table) -> list[Column]:
    """The widest column of numeric lists. Those of whole numbers must be of one length."""
    columns = columns[:-1] if table.raggedness else columns
    lists = [c for c in columns if c.is_list and c.is_numeric and len(c.cells)]
    even = [c for c in lists if np.mean(np.isin(c.counts, (0, np.median(c.counts)))) >= 0.9]
    found = even or [c for c in lists if c.dtype == "real" or table.bare]
    widest = max((len(column.cells) for column in found), default=0)
    return [column for column in found if 2 * len(column.cells) > widest]


def _longitude_and_latitude(columns: list[Column]) -> list[Column]:
    east, north = (
        [column for column in columns if name.search(" ".join(words_of(column.name)))]
        for name in (_LONGITUDE, _LATITUDE)
    )
    east = east or [column for column in columns if column not in north]
    return [*east, *north] if len(east) == len(north) == 1 else []


def _is_code(column: Column) -> bool:
    """Whole numbers under a name such as `cluster` or `store_id` are codes, not places."""
    is_code = column.role in ("id", "label") or column.name.casefold() == "target"
    return is_code and column.dtype == "whole" and not column.name[-1:].isdigit()


def _is_serial(column: Column, numbers: list[Column]) -> bool:
    """Whether distinct whole numbers name the rows, as measurements would not."""
    if column.dtype != "whole" or column.role == "coordinate" or not column.is_distinct:
        return False
    if column.counts_rows or column.name.casefold().endswith("id"):
        return True
    values = np.nan_to_num(column.numbers()).astype(np.float64)
    # Measurements within so narrow a range would repeat, in more than 99 tables of 100.
    if len(values) ** 2 > 10 * np.ptp(values) + 10:
        return True
    # So are account numbers of one length, and the first cell of a word vector.
    is_alone = all(other.dtype == "real" for other in numbers if other is not column)
    is_one_length = values.min() >= 1e5 and len(f"{values.min():.0f}") == len(f"{values.max():.0f}")
    is_token = column is numbers[0] and (len(numbers) > 8 or len(numbers) == 1)
    return (is_token and is_alone) or (is_one_length and any(c.dtype == "real" for c in numbers))


def are_sparse(indices: Column, values: Column) -> bool:
    """Whether two columns are the halves of sparse vectors, as Spark and Qdrant keep them."""
    is_filled = indices.cells.null_count < len(indices.cells)
    return is_filled and indices.name == values.name.removesuffix("values") + "indices"


def from_table(table: Table, layout: Layout, request: Request) -> Dataset:
    table.check_rectangular()
    columns, first = layout.columns, layout.columns[0]
    if first.is_list:
        _check_vectors(table, layout, request)
    points = as_matrix(columns)
    if request.options.metric == "haversine" and first.name.endswith("geometry.coordinates"):
        # GeoJSON may add a height.
        points = points[:, :2]
    if points.dtype not in (np.float32, np.float64):
        request.check_size(8 * points.size)
        points = points.astype(np.float64)
    if not first.is_list:
        _check_plain_numbers(table, columns, points, is_asked=request.options.kind is not None)
    if not table.bare:
        request.note(f"Took {counted(points.shape[1], 'coordinate')} from {listed(columns)}.")
    others = [c for c in table.without(layout.owner, *columns) if c.cells.type != pa.large_binary()]
    labels = table.labels or [column for column in others if not column.is_list]
    table.note_unused([layout.owner, *columns, *labels], request)
    return Dataset(
        "points",
        row_ids(layout.owner, len(table), request),
        points,
        [column.name for column in columns] if table.is_named and not first.is_list else None,
        labels=as_labels(labels),
    )


def _check_vectors(table: Table, layout: Layout, request: Request) -> None:
    first = layout.columns[0]
    if any(are_sparse(c, values) for values in layout.columns[:2] for c in table.columns):
        raise InvalidInput(
            "the vectors are sparse; make them dense, as Spark's vector_to_array does"
        )
    if len(layout.columns) > 1:
        raise InvalidInput(f"{listed(layout.columns)} all hold vectors; choose one as key")
    reals = [c for c in table.without() if c.dtype == "real"]
    if (
        request.options.key is None
        and sum(not c.is_list for c in reals) > 2 * first.counts.max() + 4
    ):
        raise InvalidInput(
            f"{first} holds short vectors beside many plain numbers; choose it as key, or drop it"
        )


def _encodes_floats(column: Column) -> bool:
    """Whether bytes, or their base64, read as numbers of a sane size. Hashes and images do not."""
    try:
        rows = [b64decode(c, validate=True) if isinstance(c, str) else c for c in column.sample]
    except ValueError:
        return False
    sizes = {len(row) if isinstance(row, bytes) else 0 for row in rows}
    if len(rows) < 10 or len(sizes) > 1 or (size := sizes.pop()) < 16:
        return False
    for width in (width for width in (2, 4, 8) if size % width == 0):
        numbers = np.abs(np.frombuffer(b"".join(rows), f"<f{width}")).reshape(len(rows), -1)
        # Most of a serial code is the same in every row.
        is_varied = (numbers != numbers[0]).any(0).mean() > 0.75
        if is_varied and (numbers < 1e4).all() and np.median(numbers) > 1e-6:
            return True
    return False


def _check_plain_numbers(
    table: Table, columns: list[Column], points: np.ndarray, *, is_asked: bool
) -> None:
    for column in table.without(*columns):
        is_long = column.is_list or all(len(str(cell)) > 20 for cell in column.sample)
        is_named = re.search(r"(embeddings?|vectors?|vec)$", column.name.casefold())
        if is_long and ((is_named and not is_asked) or _encodes_floats(column)):
            raise InvalidInput(
                f"{column} holds no lists of numbers, but may hold encoded ones; decode them with "
                f"np.frombuffer, or drop the column to use {listed(columns, 3)}"
            )
    if is_asked:
        return
    # Distinct whole numbers that dwarf all the rest would alone decide who is near.
    spans = np.ptp(points[:1000], axis=0)
    widest = columns[int(spans.argmax())]
    is_dwarfing = len(spans) > 2 and spans.max() > 1000 * np.sort(spans)[-2] > 0
    if is_dwarfing and widest.dtype == "whole" and widest.is_distinct:
        raise InvalidInput(
            f"{widest} holds distinct whole numbers that dwarf the others; name it as id_column "
            "or in label_columns, or set kind=points to use it as a coordinate"
        )
