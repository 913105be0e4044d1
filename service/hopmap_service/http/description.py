"""The API's description and its offline docs."""

from copy import deepcopy
from functools import lru_cache, partial
from importlib.metadata import version
from typing import Any

import yaml
from flask import Response, request
from flask_openapi import OpenAPI
from flask_openapi_swagger.plugins import RegisterPlugin as SwaggerPlugin
from pydantic.json_schema import models_json_schema

from hopmap_service.http.replies import PROBLEM_TYPE, content
from hopmap_service.http.schemas import JsonJob, Unreadiness, UploadJob
from hopmap_worker.problems import Problem

_UNUSED_STATUS = "418"
APP_ARGUMENTS: dict[str, Any] = {
    "info": {
        "title": "hopmap",
        "version": version("hopmap"),
        "description": "Density, intrinsic dimension, edge direction and a map from a "
        "k-nearest-neighbour graph or a point cloud. Submit a job, wait for it, fetch its result.",
        "license": {"name": "MIT", "identifier": "MIT"},
    },
    "security_schemes": {
        "token": {
            "type": "http",
            "scheme": "bearer",
            "description": "`HOPMAP_API_TOKEN`, or a team's",
        }
    },
    "openapi_extensions": {"openapi": "3.1.0", "security": [{"token": []}, {}]},
    "validation_error_model": Problem,
    # flask-openapi adds a response of its own, with this status, wherever there is none.
    "validation_error_status": _UNUSED_STATUS,
    "doc_ui": False,
}


def describe(app: OpenAPI, prefix: str = "") -> str:
    document = deepcopy(app.api_doc)
    if prefix:
        document["servers"] = [{"url": prefix}]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            endpoint, _ = app.url_map.bind("").match(path, method)
            operation["operationId"] = endpoint.rpartition(".")[2]
            del operation["responses"][_UNUSED_STATUS]
            operation["responses"]["default"] = content(PROBLEM_TYPE, "Another error", "Problem")
            for parameter in operation.get("parameters", []):
                _never_null(parameter["schema"])
    # These are named only by references, so no view's signature brings them in.
    _, named = models_json_schema(
        [(model, "validation") for model in (JsonJob, UploadJob, Unreadiness)],
        ref_template="#/components/schemas/{model}",
    )
    for field in named["$defs"]["UploadJob"]["properties"].values():
        _never_null(field)
    schemas = named["$defs"] | document["components"]["schemas"]
    document["components"]["schemas"] = dict(sorted(schemas.items()))
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=100)


def _never_null(schema: dict[str, Any]) -> None:
    """A parameter or a field of a form may be absent, but cannot be null."""
    schema |= schema.pop("anyOf", [{}])[0]
    if schema.get("default", "") is None:
        del schema["default"]


def add_docs(app: OpenAPI) -> None:
    described = lru_cache(4)(partial(describe, app))

    @app.route("/openapi.yaml")
    def description() -> Response:
        return Response(described(request.script_root), mimetype="application/yaml")

    # Swagger UI's own layout would show a badge from another host.
    app.config["SWAGGER_CONFIG"] = {"layout": "BaseLayout", "validatorUrl": None}
    app.register_blueprint(SwaggerPlugin.register(doc_url="openapi.yaml"))
    app.add_url_rule("/docs", "docs", app.view_functions["swagger.swagger"])
