"""What the endpoints that serve a result to the viewer have in common."""

from typing import Annotated

import numpy as np
import pyarrow as pa
from flask_openapi import APIBlueprint, Tag
from pydantic import Field

from hopmap.output.columns import Heading
from hopmap.stages import Role
from hopmap_service.http import downloads
from hopmap_service.http.schemas import Schema
from hopmap_service.viewer import columns
from hopmap_worker.problems import Refusal

BINARY = "application/octet-stream"
MOST_ROWS = 256

Rows = Annotated[
    str, Field(pattern=rf"^[0-9]{{1,10}}(,[0-9]{{1,10}}){{0,{MOST_ROWS - 1}}}$", examples=["0,1,2"])
]


class ColumnQuery(Schema):
    name: str = Field(examples=["in_degree"])


class NamedRow(Schema):
    row: int
    id: str
    title: str | None = None
    """Its value in the column that was asked for as `title`."""


def viewing_blueprint(name: str) -> APIBlueprint:
    return APIBlueprint(
        name,
        __name__,
        url_prefix="/v1/jobs",
        abp_tags=[Tag(name="viewing", description="A result by row number, for interactive use.")],
        abp_responses=dict(downloads.blueprint.abp_responses.items()),
    )


def drawable(table: pa.Table) -> list[str]:
    """The names of all columns but `id` and those that hold only nulls."""
    return [
        field.name
        for field, cells in zip(table.schema, table.columns, strict=True)
        if Heading.of(field).role is not Role.ID and cells.null_count < len(table)
    ]


def column_named(table: pa.Table, name: str, *, numeric: bool = False) -> pa.ChunkedArray:
    if name not in drawable(table) or (numeric and not columns.is_number(table[name])):
        kind = "column of numbers" if numeric else "column"
        raise Refusal("not_found", f"there is no {kind} {name!r:.60}; see the job's /columns")
    return table[name]


def named_rows(table: pa.Table, rows: np.ndarray, title: str | None = None) -> list[NamedRow]:
    titles = pa.nulls(len(rows)) if title is None else column_named(table, title).take(rows)
    return [
        NamedRow(row=row, id=name, title=columns.as_text(value) if value.is_valid else None)
        for row, name, value in zip(
            rows.tolist(), table["id"].take(rows).to_pylist(), titles, strict=True
        )
    ]
