"""Submitting, watching, listing, cancelling and deleting jobs."""

from typing import Any

from flask import Response
from flask_openapi import APIBlueprint

from hopmap_service.http.access import caller_team
from hopmap_service.http.listing import find_jobs
from hopmap_service.http.lookup import get_job, no_such_job
from hopmap_service.http.parts import parts
from hopmap_service.http.replies import problems, reply
from hopmap_service.http.schemas import Job, JobPage, JobPath, ListQuery, SubmitHeaders, WaitQuery
from hopmap_service.http.submission import submit
from hopmap_worker.problems import Refusal
from hopmap_worker.store.records import Outcome, Status

blueprint = APIBlueprint("jobs", __name__, url_prefix="/v1", abp_tags=[{"name": "jobs"}])

_RING = [[(i + step) % 12 for step in (1, -1, 2, -2)] for i in range(12)]
_SUBMISSION: dict[str, Any] = {
    "required": True,
    "content": {
        "application/json": {
            "schema": {"$ref": "#/components/schemas/JsonJob"},
            "examples": {
                "neighbors": {
                    "summary": "Twelve vertices on a ring",
                    "value": {"neighbors": _RING},
                },
                "points": {
                    "summary": "The density of named points",
                    "value": {
                        "points": [[0, 0], [1, 0.1], [0.2, 1], [1.3, 1.2], [0.5, 0.6], [4, 3]],
                        "ids": ["a", "b", "c", "d", "e", "far"],
                        "k": 2,
                        "compute": ["density"],
                    },
                },
            },
        },
        "multipart/form-data": {"schema": {"$ref": "#/components/schemas/UploadJob"}},
    },
}


@blueprint.post(
    "/jobs",
    request_body=_SUBMISSION,
    responses={200: Job, 202: Job}
    | problems("bad_request", "incomplete_upload", "too_large", "unsupported_media_type")
    | problems("invalid_input", "limit_exceeded", "idempotency_key_reused")
    | problems("not_found", "not_finished", "queue_full", "storage_full"),
)
def submit_job(query: WaitQuery, header: SubmitHeaders) -> Response:
    """Submit a graph or a point cloud
    Answers 202, or 200 if the job has ended. The `Location` header names the job.
    """
    job = _after_waiting(submit(header.key), query.wait)
    response = reply(job, 200 if job.status.is_final else 202)
    response.location = job.links["self"]
    return response


@blueprint.get("/jobs", responses={200: JobPage} | problems("invalid_input"))
def list_jobs(query: ListQuery) -> Response:
    """List jobs, newest first"""
    return reply(find_jobs(parts().store, query, caller_team()))


@blueprint.get("/jobs/<id>", responses={200: Job} | problems("not_found", "invalid_input"))
def show_job(path: JobPath, query: WaitQuery) -> Response:
    """Get a job's status, progress and summary"""
    return reply(_after_waiting(path.id, query.wait))


@blueprint.post(
    "/jobs/<id>/cancel", responses={200: Job} | problems("not_found", "already_finished")
)
def cancel_job(path: JobPath) -> Response:
    """Stop a job
    Cancelling a cancelled job changes nothing.
    """
    parts().store.finish(path.id, Outcome(status=Status.CANCELLED))
    job = get_job(path.id)
    if job.status is not Status.CANCELLED:
        raise Refusal("already_finished", f"the job has already {job.status}; DELETE removes it")
    return reply(job)


@blueprint.delete("/jobs/<id>", responses={204: None} | problems("not_found"))
def delete_job(path: JobPath) -> Response:
    """Stop a job and remove its data"""
    if not parts().store.delete(path.id):
        raise no_such_job(path.id)
    return Response(status=204)


def _after_waiting(job_id: str, seconds: float) -> Job:
    store = parts().store
    parts().waiting_room.wait_while(lambda: store.is_open(job_id), seconds)
    return get_job(job_id)
