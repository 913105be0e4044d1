"""The endpoints that list the examples and hand out their files."""

from typing import Any

from flask import Response, send_file, url_for
from flask_openapi import APIBlueprint, Tag
from pydantic import Field

from hopmap_service.examples import EXAMPLES
from hopmap_service.http.replies import content, problems, reply
from hopmap_service.http.schemas import Schema
from hopmap_worker.problems import Refusal

blueprint = APIBlueprint(
    "examples",
    __name__,
    url_prefix="/v1",
    abp_tags=[Tag(name="examples", description="Inputs to try.")],
)


class ExamplePath(Schema):
    name: str = Field(examples=list(EXAMPLES))


class ExampleEntry(Schema):
    title: str
    description: str
    credit: str
    url: str
    """Where to fetch the file."""
    file_name: str
    options: dict[str, Any]
    """The options to upload it with."""


class ExampleList(Schema):
    examples: list[ExampleEntry]


@blueprint.get("/examples", responses={200: ExampleList})
def list_examples() -> Response:
    """List the examples"""
    entries = [
        ExampleEntry(
            **vars(example), url=url_for(".get_example", name=name), file_name=example.path.name
        )
        for name, example in EXAMPLES.items()
    ]
    return reply(ExampleList(examples=entries))


@blueprint.get(
    "/examples/<name>",
    responses={200: content("application/gzip", "A file to upload."), **problems("not_found")},
)
def get_example(path: ExamplePath) -> Response:
    """Download an example"""
    if path.name not in EXAMPLES:
        names = ", ".join(EXAMPLES)
        raise Refusal("not_found", f"there is no example {path.name!r:.60}; choose from {names}")
    return send_file(EXAMPLES[path.name].path, "application/gzip", as_attachment=True)
