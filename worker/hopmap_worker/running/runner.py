"""The runner: the only process of the service that loads numba and analyses.

It has no state worth saving, so its slot stops a job by killing it.
"""

import gc
import logging
import math
import signal
import sys
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection

import pyarrow as pa
from numba.core import event

from hopmap.analysis import analyze
from hopmap.errors import HopmapError, HopmapWarning
from hopmap.options import Options
from hopmap.output.saved import save
from hopmap.summary import Summary
from hopmap_worker.logs import configure_logging
from hopmap_worker.problems import INTERNAL_ERROR, Refusal, explain
from hopmap_worker.processes import STOP_SIGNALS, die_with_parent
from hopmap_worker.running.runner_process import COMPILING, Order, Report
from hopmap_worker.settings import Settings
from hopmap_worker.store import parents
from hopmap_worker.store.inputs import COMPANIONS, VALUES, Inputs
from hopmap_worker.store.jobs import open_store
from hopmap_worker.store.records import Outcome, Progress, Request, Status
from hopmap_worker.store.sources import fetch_source
from hopmap_worker.warmup import load_kernels

log = logging.getLogger("hopmap_worker.running.runner")


class JobWaiting(BaseException):
    """Cuts the warm-up short."""


class Session(event.Listener):
    """Runs the slot's orders, and warms up between them. Listens to numba's compiler."""

    def __init__(self, settings: Settings, connection: Connection) -> None:
        self.settings, self.connection = settings, connection
        # Hours of work are worth waiting for a bucket. The slot keeps the time limit.
        self.store = open_store(settings, patience=math.inf)
        self.progress: Progress | None = None
        self.compiler_depth = 0
        self.greeted = self.warm = False

    def serve(self) -> None:
        while True:
            if not self.warm and not self.connection.poll():
                with suppress(JobWaiting):
                    self._warm_up()
            order = Order.model_validate_json(self.connection.recv_bytes())
            self._send(self._run(order))
            self.progress = None
            gc.collect()
            pa.default_memory_pool().release_unused()

    def _warm_up(self) -> None:
        try:
            load_kernels()
            log.info("kernels loaded")
        except Exception:
            log.exception("the warm-up failed, so jobs will load their own kernels")
        self.warm = True
        # What is loaded now stays for good, so the collector need not walk it after every job.
        gc.collect()
        gc.freeze()
        self._greet()

    def _greet(self) -> None:
        """Ask for jobs: once the kernels are loaded, or as soon as one has to be compiled."""
        if not self.greeted:
            self.greeted = True
            self._send(Progress(stage="starting", fraction=0))

    def on_start(self, _: event.Event) -> None:
        if self.compiler_depth == 0:
            self._greet()
            if self.progress is not None:
                self._send(Progress(stage=COMPILING, fraction=self.progress.fraction))
            elif self.connection.poll():
                # The job compiles the kernels that it needs itself. The rest can wait.
                raise JobWaiting
        self.compiler_depth += 1

    def on_end(self, _: event.Event) -> None:
        # numba also reports the end of a compilation that `on_start` refused.
        self.compiler_depth = max(0, self.compiler_depth - 1)
        if self.compiler_depth == 0 and self.progress is not None:
            self._send(self.progress)

    def _run(self, order: Order) -> Outcome:
        try:
            with self.store.new_inputs() as inputs:
                try:
                    return self._analyze(order, inputs)
                except HopmapError as error:
                    raise Refusal(error.code, inputs.without_paths(str(error))) from error
        except Exception as error:
            problem = explain(error)
            if problem is INTERNAL_ERROR and self.store.is_open(order.job_id):
                log.exception("job raised an error", extra=order.model_dump())
            return Outcome(status=Status.FAILED, error=problem)

    def _analyze(self, order: Order, inputs: Inputs) -> Outcome:
        self._report("reading", 0)
        request = self.store.request(order.job_id)
        if request is None:
            raise FileNotFoundError(order.job_id)
        known = request.options.keys() & Options.model_fields
        options = Options.parse({name: request.options[name] for name in known})
        self._gather(order.job_id, request, inputs)
        result = analyze(**inputs.arguments(), options=options, progress=self._report)
        last_stage = self.progress.stage if self.progress else ""
        self._report("saving", 1)
        with self.store.new_result(order.job_id, order.attempt) as file:
            save(result, file)
        self._report(last_stage, 1)
        return Outcome(
            status=Status.SUCCEEDED,
            attempt=order.attempt,
            options=result.options,
            summary=Summary.model_validate(result.summary),
        )

    def _gather(self, job_id: str, request: Request, inputs: Inputs) -> None:
        if self.store.has_kept_input(job_id, request) or not (request.source or request.input_from):
            self.store.fetch_inputs(job_id, inputs)
            return
        if request.source:
            # What an earlier attempt left of its copy is passed over.
            self.store.fetch_inputs(job_id, inputs, only=(*COMPANIONS, VALUES))
            fetch_source(self.settings, request.source, inputs)
        elif request.input_from:
            with suppress(FileNotFoundError):
                self.store.fetch_inputs(request.input_from, inputs)
            # Checked afterwards, since a job that is being deleted may have lost some of its files.
            parents.with_input(self.store, request.input_from, request.team)
        if request.keep_input:
            self.store.keep_inputs(job_id, inputs)

    def _report(self, stage: str, fraction: float) -> None:
        self.progress = Progress(stage=stage, fraction=fraction)
        self._send(self.progress)

    def _send(self, report: Report) -> None:
        self.connection.send_bytes(report.model_dump_json().encode())


if __name__ == "__main__":
    die_with_parent(signal.SIGKILL)
    # Ctrl-C reaches the whole process group, but it is for the slot to hand the job back.
    for signal_number in STOP_SIGNALS:
        signal.signal(signal_number, signal.SIG_IGN)
    configure_logging()
    # They are for the client, who finds them in the summary.
    warnings.simplefilter("ignore", HopmapWarning)
    session = Session(Settings(), Connection(int(sys.argv[1])))
    event.register("numba:compile", session)
    with suppress(EOFError, BrokenPipeError):
        session.serve()
