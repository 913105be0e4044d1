"""Liveness, readiness and metrics."""

from flask import Response, current_app
from flask_openapi import APIBlueprint
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from hopmap_service.http.parts import parts
from hopmap_service.http.replies import PROBLEM_TYPE, content, problem_reply, reply
from hopmap_service.http.schemas import Checks, Health, Readiness, Unreadiness
from hopmap_worker.problems import Problem, Refusal

blueprint = APIBlueprint("operations", __name__, abp_tags=[{"name": "operations"}])

_FAULTS = {
    "store": "the data directory is full, away or cannot be written",
    "broker": "the broker does not answer, so jobs wait",
    "workers": "no job slot is alive, so jobs wait; start `hopmap worker`",
}


@blueprint.get("/healthz", responses={200: Health}, security=[{}])
def health() -> Response:
    """Whether the API answers"""
    return reply(Health())


@blueprint.get(
    "/readyz",
    responses={200: Readiness, 503: content(PROBLEM_TYPE, "A check failed", "Unreadiness")},
    security=[{}],
)
def readiness() -> Response:
    """Whether a job submitted now would run"""
    checks = Checks(
        store=_store_is_writable(),
        broker=parts().broker.length(small=False) is not None,
        workers=_a_slot_is_alive(),
    )
    if faults := [_FAULTS[name] for name, passed in checks if not passed]:
        problem = Problem.of("not_ready", "; ".join(faults))
        return problem_reply(Unreadiness(**problem.model_dump(), checks=checks))
    return reply(Readiness(checks=checks))


@blueprint.get("/metrics", responses={200: content("text/plain", "Prometheus's text format")})
def metrics() -> Response:
    """Queue length, outcomes and seconds per stage"""
    text = current_app.extensions["metrics"].render()
    return Response(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)


def _store_is_writable() -> bool:
    try:
        parts().intake.check_disk(0)
        parts().store.probe()
    except (OSError, Refusal):
        return False
    return True


def _a_slot_is_alive() -> bool:
    try:
        return parts().store.presence.live_slots() > 0
    except OSError:
        return False
