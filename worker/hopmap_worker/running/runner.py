"""The runner: the only process of the service that loads numba and analyses.

It has no state worth saving, so its slot stops a job by killing it.
"""

import gc
import logging
import os
import threading
import time
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection

import pyarrow as pa
from numba.core import event

from hopmap.errors import HopmapWarning
from hopmap_worker.logs import configure_logging
from hopmap_worker.processes import become_helper, in_background
from hopmap_worker.running.runner_process import (
    BACKWARDS,
    COMPILING,
    HEARTBEAT_SECONDS,
    Order,
    Report,
)
from hopmap_worker.running.work import Work
from hopmap_worker.settings import Settings
from hopmap_worker.store.records import Progress
from hopmap_worker.warmup import warm_up

log = logging.getLogger("hopmap_worker.running.runner")

IDLE_SECONDS = 10


class JobWaiting(BaseException):
    """Cuts the warm-up short."""


class Session(event.Listener):
    """Runs the slot's orders, and warms up between them. Listens to numba's compiler."""

    def __init__(self, settings: Settings, connection: Connection) -> None:
        self.connection, self.sending = connection, threading.Lock()
        self.work = Work(settings, self._report)
        self.progress: Progress | None = None
        self.compiler_depth = 0
        self.greeted = self.warm = False

    def serve(self) -> None:
        in_background(self._beat_forever)
        while True:
            if not self.warm and not self.connection.poll():
                with suppress(JobWaiting):
                    self._warm_up()
            while not self.connection.poll(IDLE_SECONDS):
                self.work.parents.forget_deleted()
            order = Order.model_validate_json(self.connection.recv_bytes())
            self._send(self.work.do(order))
            self.progress = None
            gc.collect()
            pa.default_memory_pool().release_unused()

    def _warm_up(self) -> None:
        try:
            warm_up(backwards=BACKWARDS in os.environ)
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

    def _beat_forever(self) -> None:
        while True:
            time.sleep(HEARTBEAT_SECONDS)
            if self.progress is not None:
                self._send(None)

    def _report(self, stage: str, fraction: float) -> None:
        self.progress = Progress(stage=stage, fraction=fraction)
        self._send(self.progress)

    def _send(self, report: Report | None) -> None:
        with self.sending:
            self.connection.send_bytes(report.model_dump_json().encode() if report else b"")


if __name__ == "__main__":
    connection = become_helper()
    configure_logging()
    # They are for the client, who finds them in the summary.
    warnings.simplefilter("ignore", HopmapWarning)
    session = Session(Settings(), connection)
    event.register("numba:compile", session)
    with suppress(EOFError, BrokenPipeError):
        session.serve()
