"""How replies are made and documented. Every error leaves through `handle_error`."""

import logging
from collections import defaultdict
from copy import deepcopy
from typing import Any, NoReturn

from flask import Response, request
from pydantic import BaseModel, ValidationError
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from hopmap.errors import InvalidInput
from hopmap_service.http.lookup import no_such_job
from hopmap_worker.problems import CATALOGUE, INTERNAL_ERROR, Problem, explain

log = logging.getLogger(__name__)

PROBLEM_TYPE = "application/problem+json"
BINARY = "application/octet-stream"
RETRY_AFTER_SECONDS = 5


def reply(body: BaseModel, status: int = 200) -> Response:
    return Response(body.model_dump_json() + "\n", status, mimetype="application/json")


def problem_reply(problem: Problem) -> Response:
    response = Response(problem.model_dump_json() + "\n", problem.status, mimetype=PROBLEM_TYPE)
    if problem.retryable:
        response.headers["Retry-After"] = str(RETRY_AFTER_SECONDS)
    if problem.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def handle_error(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _http_error_reply(error)
    problem = explain(error)
    if problem is INTERNAL_ERROR:
        job_id = (request.view_args or {}).get("id")
        log.error("request failed", exc_info=error, extra={"path": request.path, "job_id": job_id})
    return problem_reply(problem)


def _http_error_reply(error: HTTPException) -> Response:
    path = f"{request.path:.100}"
    if isinstance(error, NotFound):
        problem = Problem.of("not_found", f"there is nothing at {path}; /docs lists the paths")
    elif isinstance(error, MethodNotAllowed):
        methods = ", ".join(sorted(error.valid_methods or ()))
        problem = Problem.of("method_not_allowed", f"{path} takes {methods}, not {request.method}")
    else:
        problem = Problem.of("bad_request", f"{path} cannot be answered: {error.name}; see /docs")
    response = problem_reply(problem.model_copy(update={"status": error.code}))
    response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response


def refuse_parameters(error: ValidationError) -> NoReturn:
    """Turns a bad path, query or header into the error that the client should see."""
    fault = error.errors()[0]
    name, value = fault["loc"][0], fault["input"]
    if fault["type"] == "extra_forbidden":
        remedy = "options go in the body" if request.method == "POST" else "/docs lists them"
        raise InvalidInput(f"{name!r:.60} is not a query parameter here; {remedy}")
    if name == "id":
        raise no_such_job(value)
    raise InvalidInput(f"{name}={value!r:.60} is not valid: {fault['msg']}")


def content(media_type: str, description: str, schema: str | None = None) -> dict[str, Any]:
    """A response for openapi.yaml. `schema` is the name of a model."""
    if schema:
        media = {media_type: {"schema": {"$ref": f"#/components/schemas/{schema}"}}}
    elif media_type.startswith("text/"):
        media = {media_type: {"schema": {"type": "string"}}}
    else:
        # Generators of clients know few media types, but all of them know BINARY.
        binary = {"schema": {"type": "string", "format": "binary"}}
        media = {name: deepcopy(binary) for name in (media_type, BINARY)}
    return {"description": description, "content": media}


def problems(*codes: str) -> dict[Any, Any]:
    """The responses, for openapi.yaml, of an operation that can fail with `codes`."""
    titles = defaultdict(list)
    for code in codes:
        status, title, _ = CATALOGUE[code]
        titles[status].append(f"`{code}`: {title}.")
    return {
        status: content(PROBLEM_TYPE, " ".join(lines), "Problem")
        for status, lines in titles.items()
    }
