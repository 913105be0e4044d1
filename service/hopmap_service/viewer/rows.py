"""The endpoints that find and serve single rows of a result, by their numbers."""

from io import BytesIO

import numpy as np
import pyarrow.compute as pc
from flask import Response, request
from PIL import Image
from pydantic import Field

from hopmap.errors import InvalidInput
from hopmap.output.columns import Heading
from hopmap.output.copies import original_of
from hopmap.output.saved import SavedResult
from hopmap.output.tables import json_bytes, to_csv
from hopmap.stages import Role
from hopmap_service.http.downloads import vertex_fields
from hopmap_service.http.lookup import stored_result
from hopmap_service.http.replies import content, reply
from hopmap_service.http.schemas import JobId, JobPath, Schema, Vertex
from hopmap_service.viewer import columns
from hopmap_service.viewer.routes import (
    BINARY,
    ColumnQuery,
    NamedRow,
    Rows,
    column_named,
    named_rows,
    viewing_blueprint,
)
from hopmap_service.viewer.search import Match, best_matches
from hopmap_worker.problems import Refusal

THUMBNAIL_SIDE = 64

blueprint = viewing_blueprint("rows")


class RowPath(JobPath):
    row: int = Field(ge=0)
    """A position in the vertex table, from 0."""


class RowsQuery(Schema):
    rows: Rows
    """Up to 256 row numbers, comma-separated."""


class IdQuery(Schema):
    rows: Rows | None = None
    """Up to 256 row numbers, comma-separated."""
    search: str = Field(default="", max_length=200)
    """Text that the ids contain, in either case. Used if there are no `rows`."""
    title: str | None = None
    """A column whose values to add."""


class SearchQuery(Schema):
    text: str = Field(min_length=1, max_length=200)


class ValueQuery(ColumnQuery):
    value: str = Field(examples=["15"])


class OtherJobQuery(Schema):
    job: JobId


class Row(Vertex):
    labels: dict[str, str | None]
    """Its labels as exact text, since many JSON parsers round large numbers."""
    copy_of: NamedRow | None
    """The first row with the same point, which lists name in place of this one."""


class NamedRows(Schema):
    vertices: list[NamedRow]


class Matches(Schema):
    matches: list[Match]


@blueprint.get("/<id>/rows/<row>", responses={200: Row})
def get_row(path: RowPath) -> Response:
    """Get a vertex by its row, with whom it lists and who lists it"""
    result = stored_result(path.id)
    _check_rows(result, path.row)
    table, original = result.vertices, original_of(result, path.row)
    labels = {name: table[name][path.row] for name in _with_role(result, Role.LABEL)}
    body = vertex_fields(result, path.row) | {
        "labels": {n: columns.as_text(v) if v.is_valid else None for n, v in labels.items()},
        "copy_of": None if original is None else named_rows(table, np.array([original]))[0],
    }
    return Response(json_bytes(body) + b"\n", mimetype="application/json")


@blueprint.get("/<id>/ids", responses={200: NamedRows})
def find_ids(path: JobPath, query: IdQuery) -> Response:
    """Name some rows, or search the ids

    A search gives the ten best matches: the id itself, then those that begin with the text.
    """
    result = stored_result(path.id)
    if query.rows:
        rows = _parse_rows(result, query.rows)
    else:
        matches = best_matches(result.vertices.select(["id"]), query.search)
        rows = np.array([match.row for match in matches], np.int64)
    return reply(NamedRows(vertices=named_rows(result.vertices, rows, query.title)))


@blueprint.get("/<id>/search", responses={200: Matches})
def search(path: JobPath, query: SearchQuery) -> Response:
    """Search the ids and the labels

    Gives the ten best values. Case and accents are ignored, and a number must match whole.
    """
    result = stored_result(path.id)
    searched = result.vertices.select(_with_role(result, Role.ID, Role.LABEL))
    return reply(Matches(matches=best_matches(searched, query.text)))


@blueprint.get("/<id>/rows.u32", responses={200: content(BINARY, "Little-endian uint32.")})
def find_rows(path: JobPath, query: ValueQuery) -> Response:
    """List the rows that have one value in a column"""
    table = stored_result(path.id).vertices
    cells = table["id"] if query.name == "id" else column_named(table, query.name)
    rows = columns.rows_holding(cells, query.value)
    return Response(rows.astype("<u4").tobytes(), mimetype=BINARY)


@blueprint.get("/<id>/counterparts.i32", responses={200: content(BINARY, "Little-endian int32.")})
def match_rows(path: JobPath, query: OtherJobQuery) -> Response:
    """Give each vertex's row in another job, by its id, or −1"""
    ids, others = (stored_result(job).vertices["id"] for job in (path.id, query.job))
    rows = pc.index_in(ids, others.chunk(0)).fill_null(-1).to_numpy()
    return Response(rows.astype("<i4").tobytes(), mimetype=BINARY)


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


def _with_role(result: SavedResult, *roles: Role) -> list[str]:
    return [field.name for field in result.vertices.schema if Heading.of(field).role in roles]


def _parse_rows(result: SavedResult, text: str) -> np.ndarray:
    rows = np.array(text.split(","), np.int64)
    _check_rows(result, int(rows.max()))
    return rows


def _check_rows(result: SavedResult, highest: int) -> None:
    if highest >= len(result.vertices):
        raise Refusal(
            "not_found", f"there is no row {highest}; the last is {len(result.vertices) - 1}"
        )
