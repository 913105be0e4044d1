"""The endpoints that serve a result by row number, in pieces that a browser can hold."""

from io import BytesIO
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from flask import Response, request
from flask_openapi import APIBlueprint, Tag
from PIL import Image
from pydantic import Field

from hopmap.errors import InvalidInput
from hopmap.output.columns import Heading
from hopmap.output.saved import SavedResult
from hopmap.output.tables import to_csv
from hopmap.stages import Role
from hopmap_service.http import downloads
from hopmap_service.http.lookup import stored_result
from hopmap_service.http.replies import content, reply
from hopmap_service.http.schemas import JobPath, Schema, Vertex
from hopmap_service.viewer import columns
from hopmap_worker.problems import Refusal

MOST_ROWS = 256
MOST_MATCHES = 10
THUMBNAIL_SIDE = 64
BINARY = "application/octet-stream"

blueprint = APIBlueprint(
    "data",
    __name__,
    url_prefix="/v1/jobs",
    abp_tags=[Tag(name="viewing", description="A result by row number, for interactive use.")],
    abp_responses=dict(downloads.blueprint.abp_responses.items()),
)

Rows = Annotated[
    str, Field(pattern=rf"^[0-9]{{1,10}}(,[0-9]{{1,10}}){{0,{MOST_ROWS - 1}}}$", examples=["0,1,2"])
]


class RowPath(JobPath):
    row: int = Field(ge=0)
    """A position in the vertex table, from 0."""


class ColumnQuery(Schema):
    name: str = Field(examples=["in_degree"])


class RowsQuery(Schema):
    rows: Rows
    """Up to 256 row numbers, comma-separated."""


class IdQuery(Schema):
    rows: Rows | None = None
    """Up to 256 row numbers, comma-separated."""
    search: str = Field(default="", max_length=200)
    """Text that the ids contain, in either case. Used if there are no `rows`."""


class Column(Schema):
    name: str
    title: str
    role: Role
    source: str
    """The result that it belongs to, such as `embedding` for `embedding_1`."""
    categories: list[str] | None
    """The 100 commonest values. Null for a quantity."""


class ColumnList(Schema):
    columns: list[Column]


class NamedRow(Schema):
    row: int
    id: str


class NamedRows(Schema):
    vertices: list[NamedRow]


@blueprint.get("/<id>/columns", responses={200: ColumnList})
def list_columns(path: JobPath) -> Response:
    """List the columns that can be drawn

    These are all but `id` and those that hold only nulls.
    """
    entries = []
    for name, (heading, column) in _shown_columns(path.id).items():
        values = columns.categories(heading.role, column)
        names = None if values is None else values.cast(pa.string()).to_pylist()
        entries.append(Column(name=name, **heading._asdict(), categories=names))
    return reply(ColumnList(columns=entries))


@blueprint.get("/<id>/column.f32", responses={200: content(BINARY, "Four bytes for each vertex.")})
def get_column(path: JobPath, query: ColumnQuery) -> Response:
    """Download a column as little-endian float32

    Null is NaN. A column with categories holds positions in their list, and NaN for other values.
    """
    shown = _shown_columns(path.id)
    if query.name not in shown:
        raise Refusal("not_found", f"there is no column {query.name!r:.60}; see the job's /columns")
    heading, column = shown[query.name]
    return Response(columns.as_float32(heading.role, column).tobytes(), mimetype=BINARY)


@blueprint.get("/<id>/rows/<row>", responses={200: Vertex})
def get_row(path: RowPath) -> Response:
    """Get a vertex by its row, with whom it lists and who lists it"""
    result = stored_result(path.id)
    _check_rows(result, path.row)
    return downloads.vertex_reply(result, path.row)


@blueprint.get("/<id>/ids", responses={200: NamedRows})
def find_ids(path: JobPath, query: IdQuery) -> Response:
    """Name some rows, or search the ids

    A search gives the ten best matches: the id itself, then those that begin with the text.
    """
    result = stored_result(path.id)
    ids = result.vertices["id"]
    rows = _parse_rows(result, query.rows) if query.rows else _best_matches(ids, query.search)
    return reply(NamedRows(vertices=pa.table({"row": rows, "id": ids.take(rows)}).to_pylist()))


@blueprint.get(
    "/<id>/images.png",
    responses={200: content("image/png", "The images, the first on top.")},
)
def get_images(path: JobPath, query: RowsQuery) -> Response:
    """Download the images of some rows as one tall strip

    Needs the `image_shape` option. An image is reduced to at most 64 pixels a side.
    """
    result = stored_result(path.id)
    if (images := result.images) is None:
        raise Refusal("not_computed", "the job has no images; submit it again with image_shape")
    tiles = [Image.fromarray(images[row]) for row in _parse_rows(result, query.rows)]
    for tile in tiles:
        tile.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    png = BytesIO()
    Image.fromarray(np.vstack([np.asarray(tile) for tile in tiles])).save(png, "PNG")
    return Response(png.getvalue(), mimetype="image/png")


@blueprint.post(
    "/<id>/selection.csv",
    request_body={
        "description": "Row numbers as little-endian uint32.",
        "content": {BINARY: {"schema": {"type": "string", "format": "binary"}}},
    },
    responses={200: content("text/csv", "Those rows of vertices.csv.")},
)
def download_selection(path: JobPath) -> Response:
    """Download chosen rows of the vertex table"""
    result = stored_result(path.id)
    most_bytes = 4 * len(result.vertices)
    body = request.stream.read(most_bytes + 1)
    if len(body) % 4:
        raise InvalidInput(
            f"the body must be up to {len(result.vertices):,} row numbers of 4 bytes each"
        )
    rows = np.frombuffer(body, "<u4")
    _check_rows(result, int(rows.max(initial=0)))
    return Response(to_csv(result.vertices.take(rows)), mimetype="text/csv")


def _shown_columns(job_id: str) -> dict[str, tuple[Heading, pa.ChunkedArray]]:
    table = stored_result(job_id).vertices
    return {
        field.name: (heading, cells)
        for field, cells in zip(table.schema, table.columns, strict=True)
        if (heading := Heading.of(field)).role is not Role.ID and cells.null_count < len(table)
    }


def _parse_rows(result: SavedResult, text: str) -> np.ndarray:
    rows = np.array(text.split(","), np.int64)
    _check_rows(result, int(rows.max()))
    return rows


def _check_rows(result: SavedResult, highest: int) -> None:
    if highest >= len(result.vertices):
        raise Refusal(
            "not_found", f"there is no row {highest}; the last is {len(result.vertices) - 1}"
        )


def _best_matches(ids: pa.ChunkedArray, text: str) -> np.ndarray:
    position = pc.find_substring(ids, text, ignore_case=True).to_numpy()
    rows = np.flatnonzero(position >= 0)
    found = ids.take(rows)
    ranks = pa.table(
        {
            "differs": pc.not_equal(found, text),
            "position": position[rows],
            "length": pc.binary_length(found),
            "row": rows,
        }
    )
    order = [(name, "ascending") for name in ranks.column_names]
    return rows[pc.select_k_unstable(ranks, MOST_MATCHES, order).to_numpy()]
