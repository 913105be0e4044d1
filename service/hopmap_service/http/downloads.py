"""What a job found: tables, which stream, single vertices and the plot."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from flask import Response
from flask_openapi import APIBlueprint
from werkzeug.routing import BaseConverter

from hopmap.output import tables
from hopmap.output.copies import original_of
from hopmap.output.plot import draw
from hopmap.output.saved import SavedResult
from hopmap_service.http.lookup import no_such_job, stored_result, success
from hopmap_service.http.parts import parts
from hopmap_service.http.replies import BINARY, content, problems
from hopmap_service.http.schemas import (
    EdgeColumns,
    JobPath,
    JobResult,
    PlotQuery,
    Vertex,
    VertexPath,
)
from hopmap_worker.problems import Refusal

blueprint = APIBlueprint(
    "results",
    __name__,
    url_prefix="/v1/jobs/<id>",
    abp_tags=[{"name": "results"}],
    abp_responses=problems("not_found", "not_computed", "not_finished", "cancelled")
    | problems("invalid_input", "limit_exceeded", "not_converged", "time_limit", "memory_limit"),
)

MEDIA_TYPES = {
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "mtx": "text/plain",
    "json": "application/json",
    "hopmap": BINARY,
}


class AnyText(BaseConverter):
    """Matches the rest of a path, whatever it holds: slashes, line breaks or nothing."""

    regex = "(?s:.*)"
    part_isolating = False


def _file(extension: str) -> dict[Any, Any]:
    return {200: content(MEDIA_TYPES[extension], "The table")}


@blueprint.get("/result", responses={200: JobResult})
def get_result(path: JobPath) -> Response:
    """Get the summary and the vertex table as JSON"""
    result = stored_result(path.id)
    head = f'{{"summary":{result.summary.model_dump_json()},"vertices":'.encode()
    body = chain([head], tables.to_json_columns(result.vertices), [b"}\n"])
    return Response(body, mimetype="application/json")


@blueprint.get("/result.hopmap", responses={200: content(BINARY, "The saved result")})
def get_saved_result(path: JobPath) -> Response:
    """Download the whole result, for `hopmap.load`"""
    try:
        size, pieces = parts().store.results.stream(path.id, success(path.id))
    except FileNotFoundError:
        raise no_such_job(path.id) from None
    response = _download("result", "hopmap", pieces)
    response.content_length = size
    return response


@blueprint.get("/vertices.csv", responses=_file("csv"))
def get_vertices_csv(path: JobPath) -> Response:
    """Download the vertex table as CSV
    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    return _download("vertices", "csv", tables.to_csv(stored_result(path.id).vertices))


@blueprint.get("/vertices.parquet", responses=_file("parquet"))
def get_vertices_parquet(path: JobPath) -> Response:
    """Download the vertex table as Parquet"""
    return _download("vertices", "parquet", tables.to_parquet(stored_result(path.id).vertices))


@blueprint.get("/vertices/<any_text:vertex>", responses={200: Vertex})
def get_vertex(path: VertexPath) -> Response:
    """Get one vertex, whom it lists and who lists it"""
    result = stored_result(path.id)
    row = result.row_of(path.vertex)
    if row is None:
        raise Refusal("not_found", f"no vertex has the id {path.vertex!r:.60}; see vertices.csv")
    body = vertex_fields(result, row)
    return Response(tables.json_bytes(body) + b"\n", mimetype="application/json")


def vertex_fields(result: SavedResult, row: int) -> dict[str, Any]:
    """Those of a `Vertex`."""
    original = original_of(result, row)
    return {
        "row": row,
        "vertex": result.vertices.slice(row, 1).to_pylist()[0],
        "lists": result.lists(row).to_pylist(),
        "listed_by": result.listed_by(row if original is None else original).to_pylist(),
    }


@blueprint.get("/clusters.csv", responses=_file("csv"))
def get_clusters_csv(path: JobPath) -> Response:
    """Download a row for each cluster as CSV"""
    if (clusters := stored_result(path.id).clusters) is None:
        raise Refusal("not_computed", "the job has no clusters; submit it with clusters in compute")
    return _download("clusters", "csv", tables.to_csv(clusters))


@blueprint.get("/edges.csv", responses=_file("csv"))
def get_edges_csv(path: JobPath) -> Response:
    """Download the directed graph as CSV"""
    return _download("edges", "csv", tables.to_csv(_directed(path).edges()))


@blueprint.get("/edges.parquet", responses=_file("parquet"))
def get_edges_parquet(path: JobPath) -> Response:
    """Download the directed graph as Parquet"""
    return _download("edges", "parquet", tables.to_parquet(_directed(path).edges()))


@blueprint.get("/edges.json", responses={200: EdgeColumns})
def get_edges_json(path: JobPath) -> Response:
    """Download the directed graph as JSON"""
    return _download("edges", "json", tables.to_json_columns(_directed(path).edges()))


@blueprint.get("/edges.mtx", responses=_file("mtx"))
def get_edges_mtx(path: JobPath) -> Response:
    """Download the directed graph in Matrix Market format
    Rows and columns count from 1, in the order of the vertex table.
    """
    result = _directed(path)
    return _download("edges", "mtx", tables.to_matrix_market(result.edges()))


@blueprint.get("/plot.png", responses={200: content("image/png", "The picture")})
def get_plot(path: JobPath, query: PlotQuery) -> Response:
    """Get a picture of the map, coloured by any column"""
    result = stored_result(path.id)
    if (plot := result.plot) is None:
        raise Refusal(
            "not_computed",
            "the job has no picture; an analysis needs embedding in compute, and placed rows are "
            "shown over their parent's map in the viewer",
        )
    if query.color is not None:
        plot = draw(result.vertices, result.summary.model_dump(), query.color)
    return Response(plot, mimetype="image/png")


def _directed(path: JobPath) -> SavedResult:
    result = stored_result(path.id)
    if "directed" not in result.options.compute:
        raise Refusal("not_computed", "the job has no edges; submit it with directed in compute")
    return result


def _download(name: str, extension: str, pieces: Iterator[bytes]) -> Response:
    disposition = f'attachment; filename="{name}.{extension}"'
    return Response(
        pieces, mimetype=MEDIA_TYPES[extension], headers={"Content-Disposition": disposition}
    )
