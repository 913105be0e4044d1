"""The way from a job id to the job as clients see it, and to its result."""

from flask import request as http_request

from hopmap.options import Options
from hopmap.output.saved import SavedResult, known_fields
from hopmap_service.http.access import caller_team
from hopmap_service.http.parts import parts
from hopmap_service.http.schemas import Job
from hopmap_worker.problems import Refusal
from hopmap_worker.store.records import JOB_ID, History, Kind, Outcome, Progress, Status


def no_such_job(job_id: object) -> Refusal:
    return Refusal("not_found", f"there is no job {job_id!r:.60}; GET /v1/jobs lists them")


def hide_other_teams() -> None:
    """Runs before every view, so that none can forget. Another team's job looks like no job."""
    job_id = (http_request.view_args or {}).get("id")
    if job_id is not None and http_request.path.startswith("/v1/"):
        _check_visible(job_id)


def _check_visible(job_id: str) -> None:
    if team := caller_team():
        request = parts().store.request(job_id) if JOB_ID.fullmatch(job_id) else None
        if request is None or not request.is_visible_to(team):
            raise no_such_job(job_id)


def get_job(job_id: str) -> Job:
    _check_visible(job_id)
    if history := parts().store.history(job_id):
        return as_job(history)
    raise no_such_job(job_id)


def as_job(history: History) -> Job:
    job_id, request, leases, outcome = history
    # Passing from the slot for small jobs to a general one is no attempt.
    attempts = [lease for lease in leases if lease.state != "outgrown"]
    has_progress = leases and history.status is not Status.QUEUED
    options = (outcome and outcome.options) or known_fields(Options, request.options)
    return Job(
        id=job_id,
        status=history.status,
        progress=leases[-1].progress if has_progress else Progress(stage="queued", fraction=0),
        **request.model_dump(
            include={"name", "tags", "team", "source", "keep_input", "input_from", "created_at"}
        ),
        onto=request.parent if request.kind == Kind.PLACEMENT else None,
        align_to=request.parent if request.kind == Kind.ALIGNMENT else None,
        started_at=attempts[0].started_at if attempts else None,
        finished_at=outcome.finished_at if outcome else None,
        attempts=len(attempts),
        options=options,
        summary=outcome.summary if outcome else None,
        seconds=outcome.seconds if outcome else {},
        error=outcome.error if outcome else None,
        links=_links(job_id, history.status, options, request.kind),
    )


def success(job_id: str) -> Outcome:
    """The outcome of a job that has a result. Raises the reason if there is none."""
    _check_visible(job_id)
    store = parts().store
    outcome = store.outcome(job_id)
    if not store.exists(job_id):
        raise no_such_job(job_id)
    if outcome is None:
        status = get_job(job_id).status
        raise Refusal("not_finished", f"the job is {status}; wait for it with ?wait=60 on the job")
    if outcome.error is not None:
        raise Refusal(outcome.error.code, outcome.error.detail)
    if outcome.status is not Status.SUCCEEDED:
        raise Refusal("cancelled", "the job was cancelled and has no result; submit it again")
    return outcome


def stored_result(job_id: str) -> SavedResult:
    try:
        return parts().store.results.open(job_id, success(job_id))
    except FileNotFoundError:
        raise no_such_job(job_id) from None


def _links(job_id: str, status: Status, options: Options, kind: str) -> dict[str, str]:
    root = http_request.script_root
    job = f"{root}/v1/jobs/{job_id}"
    links = {"self": job, "view": f"{root}/view/{job_id}"}
    if not status.is_final:
        links["cancel"] = f"{job}/cancel"
    if status is Status.SUCCEEDED:
        links |= {"result": f"{job}/result", "vertices": f"{job}/vertices.csv"}
        links["saved"] = f"{job}/result.hopmap"
        is_analysis = kind != Kind.PLACEMENT
        if "clusters" in options.stages and is_analysis:
            links["clusters"] = f"{job}/clusters.csv"
        if "directed" in options.compute:
            links["edges"] = f"{job}/edges.csv"
        if {"embedding", "eigenmap"} & set(options.compute) and is_analysis:
            links["plot"] = f"{job}/plot.png"
    return links
