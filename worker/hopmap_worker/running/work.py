"""What a runner does with an order: gather the input, analyse it, and store the result."""

import logging
import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import psutil

from hopmap.analysis import analyze
from hopmap.errors import HopmapError, InvalidInput, PointsNotKept
from hopmap.graph.inspection import Plan
from hopmap.options import Options
from hopmap.output.saved import save
from hopmap.summary import Summary
from hopmap_worker.problems import INTERNAL_ERROR, Refusal, explain
from hopmap_worker.running.loaded import LoadedParents
from hopmap_worker.running.runner_process import Order, Outgrown
from hopmap_worker.running.sizing import Size
from hopmap_worker.settings import Settings
from hopmap_worker.store import parents
from hopmap_worker.store.inputs import COMPANIONS, VALUES, Inputs
from hopmap_worker.store.jobs import open_store
from hopmap_worker.store.records import Kind, Outcome, Request, Status
from hopmap_worker.store.sources import fetch_source

log = logging.getLogger(__name__)


class _TooLarge(Exception):
    pass


class Work:
    def __init__(self, settings: Settings, report: Callable[[str, float], None]) -> None:
        self._settings, self._report = settings, report
        # Hours of work are worth waiting for a bucket. The slot keeps the time limit.
        self._store = open_store(settings, patience=math.inf)
        self._library_bytes = psutil.Process().memory_info().rss
        self.parents = LoadedParents(self._store)

    def do(self, order: Order) -> Outcome | Outgrown:
        try:
            with self._store.inputs.new() as inputs:
                try:
                    return self._analyze(order, inputs)
                except HopmapError as error:
                    raise Refusal(error.code, inputs.without_paths(str(error))) from error
        except _TooLarge:
            return Outgrown(outgrown=True)
        except Exception as error:
            problem = explain(error)
            if problem is INTERNAL_ERROR:
                log.exception("job raised an error", extra={"job_id": order.job_id})
            return Outcome(status=Status.FAILED, error=problem)

    def _analyze(self, order: Order, inputs: Inputs) -> Outcome:
        self._report("reading", 0)
        if (request := self._store.request(order.job_id)) is None:
            return Outcome(status=Status.CANCELLED)
        if request.kind not in list(Kind):
            raise InvalidInput(f"this worker cannot run a job of kind {request.kind}; upgrade it")
        known = request.options.keys() & Options.model_fields
        options = Options.parse({name: request.options[name] for name in known})
        self._gather(order.job_id, request, inputs)
        stages: list[str] = []

        def progress(stage: str, fraction: float) -> None:
            stages[:] = [stage]
            self._report(stage, fraction)

        approve = partial(self._approve, order)
        data: dict[str, Any] = inputs.arguments() | self.parents.keywords(request)
        try:
            result = analyze(**data, options=options, progress=progress, approve=approve)
        except PointsNotKept:
            raise InvalidInput(
                f"new points are placed by their distances to the old, and job {request.parent} "
                "did not keep those; submit it again with keep_input=true, or send the new rows "
                "as lists of its ids"
            ) from None
        self._report("saving", 1)
        with self._store.results.new(order.job_id, order.attempt) as file:
            save(result, file, keep_points=request.keep_input)
        self._report(stages[0], 1)
        return Outcome(
            status=Status.SUCCEEDED,
            attempt=order.attempt,
            options=result.options,
            summary=Summary.model_validate(result.summary),
        )

    def _gather(self, job_id: str, request: Request, inputs: Inputs) -> None:
        store = self._store
        if store.inputs.are_kept(job_id, request) or not (request.source or request.input_from):
            store.inputs.fetch(job_id, inputs)
            return
        if request.source:
            # What an earlier attempt left of its copy is passed over.
            store.inputs.fetch(job_id, inputs, only=(*COMPANIONS, VALUES))
            fetch_source(self._settings, request.source, inputs)
        elif request.input_from:
            with suppress(FileNotFoundError):
                store.inputs.fetch(request.input_from, inputs)
            # Checked afterwards, since a job that is being deleted may have lost some of its files.
            parents.with_input(store, request.input_from, request.team)
        if request.keep_input:
            store.inputs.keep(job_id, inputs)

    def _approve(self, order: Order, plan: Plan) -> None:
        size, limit = Size.of(plan), self._settings.max_job_memory_bytes
        if not size.is_small and not order.small_only:
            self.parents.forget_all()
        needed = self._library_bytes + size.peak_bytes
        if needed > limit:
            raise Refusal(
                "memory_limit",
                f"{size.vertices:,} vertices with {size.edges:,} edges need about {needed:,} "
                f"bytes of memory, past the limit of {limit:,}; send less, lower k, compute less "
                "or raise HOPMAP_MAX_JOB_MEMORY_BYTES",
            )
        if order.small_only and not size.is_small:
            raise _TooLarge
