"""The way from a job id to the job as clients see it, and to its result."""

from hopmap.options import Options
from hopmap.output.saved import SavedResult, known_fields
from hopmap_service.http.parts import parts
from hopmap_service.http.schemas import Job
from hopmap_worker.problems import Refusal
from hopmap_worker.store.records import Progress, Status


def no_such_job(job_id: object) -> Refusal:
    return Refusal("not_found", f"there is no job {job_id!r:.60}; GET /v1/jobs lists them")


def find_job(job_id: str) -> Job | None:
    store = parts().store
    # The request is read last, so that a job deleted meanwhile does not look queued.
    outcome, leases, request = store.outcome(job_id), store.leases(job_id), store.request(job_id)
    if request is None:
        return None
    running = bool(leases) and leases[-1].is_live
    status = outcome.status if outcome else Status.RUNNING if running else Status.QUEUED
    has_progress = leases and status is not Status.QUEUED
    options = (outcome and outcome.options) or known_fields(Options, request.options)
    return Job(
        id=job_id,
        status=status,
        progress=leases[-1].progress if has_progress else Progress(stage="queued", fraction=0),
        name=request.name,
        created_at=request.created_at,
        started_at=leases[0].started_at if leases else None,
        finished_at=outcome.finished_at if outcome else None,
        attempts=len(leases),
        options=options,
        summary=outcome.summary if outcome else None,
        seconds=outcome.seconds if outcome else {},
        error=outcome.error if outcome else None,
        links=_links(job_id, status, options),
    )


def get_job(job_id: str) -> Job:
    if job := find_job(job_id):
        return job
    raise no_such_job(job_id)


def stored_result(job_id: str) -> SavedResult:
    """A job's result. Raises the reason if there is none."""
    store = parts().store
    outcome = store.outcome(job_id)
    if outcome is None:
        status = get_job(job_id).status
        raise Refusal("not_finished", f"the job is {status}; wait for it with ?wait=60 on the job")
    if outcome.error is not None:
        raise Refusal(outcome.error.code, outcome.error.detail)
    if not (outcome.attempt and outcome.options and outcome.summary):
        raise Refusal("cancelled", "the job was cancelled and has no result; submit it again")
    try:
        return store.result(job_id, outcome)
    except FileNotFoundError:
        raise no_such_job(job_id) from None


def _links(job_id: str, status: Status, options: Options) -> dict[str, str]:
    job = f"/v1/jobs/{job_id}"
    links = {"self": job, "view": f"/view/{job_id}"}
    if not status.is_final:
        links["cancel"] = f"{job}/cancel"
    if status is Status.SUCCEEDED:
        links |= {"result": f"{job}/result", "vertices": f"{job}/vertices.csv"}
        if "clusters" in options.stages:
            links["clusters"] = f"{job}/clusters.csv"
        if "directed" in options.compute:
            links["edges"] = f"{job}/edges.csv"
        if {"embedding", "eigenmap"} & set(options.compute):
            links["plot"] = f"{job}/plot.png"
    return links
