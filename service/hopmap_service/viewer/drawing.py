"""The endpoints that serve whole columns of a result, in forms that a browser can draw."""

import numpy as np
import pyarrow.compute as pc
from flask import Response
from pydantic import Field

from hopmap.errors import InvalidInput
from hopmap.output.columns import Heading, described
from hopmap.stages import Role
from hopmap_service.http.lookup import stored_result
from hopmap_service.http.replies import content, reply
from hopmap_service.http.schemas import JobId, JobPath, Schema
from hopmap_service.viewer import columns
from hopmap_service.viewer.recall import picture_recall
from hopmap_service.viewer.routes import (
    BINARY,
    ColumnQuery,
    NamedRow,
    column_named,
    drawable,
    named_rows,
    viewing_blueprint,
)
from hopmap_service.viewer.scales import Legend, scale_of

BATCH_ROWS = 2**20
BARS = 40
EXTREMES = 24

blueprint = viewing_blueprint("drawing")


class ListQuery(Schema):
    categories: bool = True
    """False leaves them null, which spares counting the values of every label."""


class ValuesQuery(ColumnQuery):
    categories: bool = True
    """False gives the numbers themselves, even of a column with categories."""


class ColorQuery(ColumnQuery):
    scale_of: JobId | None = None
    """A job with the same column, whose legend to use."""


class SpreadQuery(ColumnQuery):
    component: int | None = Field(default=None, ge=0, lt=2**31)
    """Count this component alone."""


class PictureQuery(Schema):
    across: str = Field(examples=["embedding_1"])
    up: str = Field(examples=["embedding_2"])


class Column(Schema):
    name: str
    title: str
    role: Role
    source: str
    """The result that it belongs to, such as `embedding` for `embedding_1`."""
    description: str
    dtype: str
    """As Arrow names it."""
    error: str | None
    """The column that holds its standard error."""
    names_rows: bool
    """It is text that differs from row to row, as titles do."""
    categories: list[str] | None
    """The 100 commonest values. Null for a quantity."""


class ColumnList(Schema):
    columns: list[Column]


class Extreme(NamedRow):
    value: float


class Spread(Schema):
    counts: list[int]
    """Of the values in 40 equal bins from `low` to `high`."""
    low: float | None = None
    high: float | None = None
    lowest: list[Extreme] = []
    highest: list[Extreme] = []
    """Up to 24 at either end, the most extreme first."""


class Recall(Schema):
    recall: float | None
    """Measured on up to 2,000 vertices. Null for a result with more than a million."""


@blueprint.get("/<id>/columns", responses={200: ColumnList})
def list_columns(path: JobPath, query: ListQuery) -> Response:
    """List the columns that can be drawn

    These are all but `id` and those that hold only nulls.
    """
    table, entries = stored_result(path.id).vertices, []
    for name in drawable(table):
        field, cells = table.field(name), table[name]
        column = described(field)
        values = columns.categories(column.role, cells) if query.categories else None
        entries.append(
            Column(
                name=name,
                **Heading.of(field)._asdict(),
                description=column.description,
                dtype=str(cells.type),
                error=column.error,
                names_rows=columns.names_rows(cells[:BATCH_ROWS]),
                categories=None if values is None else list(map(columns.as_text, values)),
            )
        )
    return reply(ColumnList(columns=entries))


@blueprint.get("/<id>/column.f32", responses={200: content(BINARY, "Four bytes for each vertex.")})
def get_column(path: JobPath, query: ValuesQuery) -> Response:
    """Download a column as little-endian float32

    Null is NaN. A column with categories holds positions in their list, and NaN for other values.
    """
    table = stored_result(path.id).vertices
    cells = column_named(table, query.name, numeric=not query.categories)
    role = Heading.of(table.field(query.name)).role
    if query.categories and (known := columns.categories(role, cells)) is not None:
        cells = pc.index_in(cells, known)
    return Response(columns.as_float32(cells).tobytes(), mimetype=BINARY)


@blueprint.get("/<id>/legend", responses={200: Legend})
def get_legend(path: JobPath, query: ColumnQuery) -> Response:
    """Get the legend of a column's colours"""
    table = stored_result(path.id).vertices
    column_named(table, query.name)
    return reply(scale_of(table, query.name).legend)


@blueprint.get("/<id>/colors.u8", responses={200: content(BINARY, "A byte for each vertex.")})
def get_colors(path: JobPath, query: ColorQuery) -> Response:
    """Download a column as the codes of its legend

    253 is a value that does not differ significantly from 0, 254 a category that is not in the
    legend, and 255 null.
    """
    table = stored_result(path.id).vertices
    model = stored_result(query.scale_of).vertices if query.scale_of else table
    cells, scaled = (column_named(each, query.name) for each in (table, model))
    time_type = None if model is table else columns.time_type(scaled)
    if cells.type != scaled.type or (time_type and time_type != columns.time_type(cells)):
        raise InvalidInput(f"{query.name!r:.60} holds another type there; leave scale_of out")
    scale = scale_of(model, query.name)
    batches = (table.slice(start, BATCH_ROWS) for start in range(0, len(table), BATCH_ROWS))
    return Response(b"".join(scale.codes(batch).tobytes() for batch in batches), mimetype=BINARY)


@blueprint.get("/<id>/spread", responses={200: Spread})
def get_spread(path: JobPath, query: SpreadQuery) -> Response:
    """Get the histogram of a column of numbers, and the vertices at its ends"""
    table = stored_result(path.id).vertices
    cells = column_named(table, query.name, numeric=True)
    if query.component is not None:
        cells = pc.if_else(pc.equal(table["component"], query.component), cells, None)
    if not (count := min(EXTREMES, len(cells) - cells.null_count)):
        return reply(Spread(counts=[]))
    lowest, highest = (
        select(cells, count).to_numpy() for select in (pc.bottom_k_unstable, pc.top_k_unstable)
    )
    low, high = (float(cells[rows[0]].as_py()) for rows in (lowest, highest))
    shares = (cells.drop_null().to_numpy() / 2 - low / 2) / ((high / 2 - low / 2) or 1)

    def extremes(rows: np.ndarray) -> list[Extreme]:
        named = named_rows(table, rows)
        return [Extreme(**dict(each), value=cells[each.row].as_py()) for each in named]

    spread = Spread(
        counts=np.histogram(shares.clip(0, 1), BARS, (0, 1))[0].tolist(),
        low=low,
        high=high,
        lowest=extremes(lowest),
        highest=extremes(highest),
    )
    return reply(spread)


@blueprint.get("/<id>/recall", responses={200: Recall})
def get_recall(path: JobPath, query: PictureQuery) -> Response:
    """Measure the share of neighbours that a picture of two columns keeps"""
    result, names = stored_result(path.id), [query.across, query.up]
    for name in names:
        column_named(result.vertices, name, numeric=True)
    return reply(Recall(recall=picture_recall(result, names)))
