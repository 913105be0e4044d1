"""The earlier jobs that a job builds on: checked when it is submitted, and again when it runs."""

from hopmap.errors import InvalidInput
from hopmap.options import READING_OPTIONS
from hopmap_worker.problems import Refusal
from hopmap_worker.store.jobs import Store
from hopmap_worker.store.records import Kind, Outcome, Request, Status

DATA_OPTIONS = frozenset({*READING_OPTIONS, "metric", "distances", "image_shape"})
"""These describe the data, so they come with a kept input unless they are given anew."""
FIELDS: dict[str, str] = {Kind.PLACEMENT: "onto", Kind.ALIGNMENT: "align_to"}
"""What names the parent, in a request and for `analyze`."""


def with_input(store: Store, job_id: str, team: str | None) -> Request:
    """The request of a job whose input is kept."""
    request = _visible(store, job_id, "input_from", team)
    if store.inputs.are_kept(job_id, request):
        return request
    if request.keep_input and store.is_open(job_id):
        raise Refusal("not_finished", f"job {job_id} has not read its input yet; wait for it")
    raise InvalidInput(
        f"input_from={job_id} names a job whose input was not kept; send the data again, with "
        "keep_input=true"
    )


def succeeded(store: Store, job_id: str, kind: str, team: str | None) -> Outcome:
    """The outcome of the parent of a placement or an alignment."""
    field = FIELDS[kind]
    request, outcome = _visible(store, job_id, field, team), store.outcome(job_id)
    if request.kind == Kind.PLACEMENT:
        raise InvalidInput(
            f"{field}={job_id} names a job that only placed rows; use {field}={request.parent}"
        )
    if outcome is None:
        raise Refusal(
            "not_finished",
            f"{field}={job_id} names a job that has not finished; wait for it with ?wait=60, "
            "then submit this one again",
        )
    if outcome.status is not Status.SUCCEEDED:
        raise InvalidInput(
            f"{field}={job_id} names a job that has no result, as its status is {outcome.status}; "
            "run that analysis again, and name the new job"
        )
    return outcome


def gone(job_id: str, field: str) -> Refusal:
    return Refusal(
        "not_found",
        f"{field}={job_id} names no job; if it was deleted, submit its data again and name the "
        "new job",
    )


def _visible(store: Store, job_id: str, field: str, team: str | None) -> Request:
    request = store.request(job_id)
    if request is None or not request.is_visible_to(team):
        raise gone(job_id, field)
    return request
