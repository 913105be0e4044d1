"""One try at a job: hold its lease, watch the runner, and publish the outcome."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from hopmap_worker.problems import STORAGE_FULL, Problem, StorageUnavailable, is_storage_full
from hopmap_worker.processes import HelperDied
from hopmap_worker.running.runner_process import COMPILING, Order, Outgrown, Runner
from hopmap_worker.running.sizing import SMALL_SECONDS
from hopmap_worker.settings import Settings
from hopmap_worker.store.jobs import Store
from hopmap_worker.store.records import Lease, Outcome, Status, now

log = logging.getLogger(__name__)

WATCH_SECONDS = 0.05
RENEW_SECONDS = 0.2


class Attempt:
    def __init__(
        self, settings: Settings, store: Store, runner: Runner, order: Order, lease: Lease
    ) -> None:
        self.settings, self.store, self.runner = settings, store, runner
        self.order, self.job_id, self.lease = order, order.job_id, lease
        self.log = logging.LoggerAdapter(log, {"job_id": self.job_id, "attempt": lease.attempt})
        self.progress, self.has_finished = lease.progress, False
        self.seconds: dict[str, float] = defaultdict(float)

    def run(self, is_stopping: Callable[[], bool]) -> None:
        """Afterwards the runner is idle or dead, and the lease is not renewed again."""
        self.log.info("job started")
        try:
            ending = self._watch(is_stopping)
            if isinstance(ending, Outgrown):
                self._renew(state="outgrown")
                self.log.info("job passed on to a general slot")
            elif ending:
                self._publish(ending, is_stopping)
        except HelperDied:
            self.log.warning("the runner died or froze (exit %s)", self.runner.kill())
            self._renew(state="handed_back" if is_stopping() else "crashed")
            self.store.fail_if_out_of_tries(self.job_id, self.store.leases(self.job_id))
        except BaseException:
            self.runner.kill()
            raise
        # A job that has ended here is tidy already.
        if not self.has_finished:
            self.store.tidy(self.job_id)

    def _watch(self, is_stopping: Callable[[], bool]) -> Outcome | Outgrown | None:
        self.runner.send(self.order.model_dump_json().encode())
        look_seconds = max(WATCH_SECONDS, 10 * self.store.objects.poll_seconds)
        heard = renewed = looked = time.monotonic()
        while True:
            report = self.runner.report(WATCH_SECONDS)
            previous, heard = heard, time.monotonic()
            self.seconds[self.progress.stage] += heard - previous
            if isinstance(report, Outcome | Outgrown):
                return report
            self.progress = report or self.progress
            if is_stopping():
                self.runner.kill()
                self._renew(state="handed_back")
                self.log.info("job handed back")
                return None
            if ending := self._broken_limit():
                self.runner.kill()
                return ending
            if heard - looked < look_seconds:
                continue
            if not self._is_wanted():
                self.runner.kill()
                self.log.info("job stopped: it was cancelled, deleted or taken over")
                return None
            if heard - renewed > RENEW_SECONDS:
                self._renew()
                renewed = heard
            looked = time.monotonic()

    def _is_wanted(self) -> bool:
        try:
            return self.store.is_wanted(self.job_id, self.lease.attempt)
        except StorageUnavailable:
            return True

    def _broken_limit(self) -> Outcome | Outgrown | None:
        seconds, memory = self.settings.max_job_seconds, self.settings.max_job_memory_bytes
        waits = ("starting", COMPILING)
        worked = sum(spent for stage, spent in self.seconds.items() if stage not in waits)
        if worked > seconds:
            return _failure(
                "time_limit",
                f"the job passed the limit of {seconds:g} seconds in the {self.progress.stage} "
                "stage; compute less or raise HOPMAP_MAX_JOB_SECONDS",
            )
        if (resident := self.runner.resident_bytes) > memory:
            return _failure(
                "memory_limit",
                f"the job took {resident:,} bytes of memory, past the limit of {memory:,}; "
                "send less or raise HOPMAP_MAX_JOB_MEMORY_BYTES",
            )
        return Outgrown(outgrown=True) if self.order.small_only and worked > SMALL_SECONDS else None

    def _renew(self, **changes: Any) -> None:
        expires_at = now() + timedelta(seconds=self.settings.lease_seconds)
        self.lease = self.lease.model_copy(
            update={"expires_at": expires_at, "progress": self.progress, **changes}
        )
        # If the store is full or away, the lease just runs out.
        with suppress(OSError):
            self.store.renew(self.job_id, self.lease)

    def _publish(self, outcome: Outcome, is_stopping: Callable[[], bool]) -> None:
        seconds = {stage: round(spent, 4) for stage, spent in self.seconds.items()}
        outcome = outcome.model_copy(update={"seconds": seconds, "finished_at": now()})
        while True:
            try:
                return self._finish(outcome)
            except StorageUnavailable:
                if is_stopping():
                    raise
                time.sleep(1)

    def _finish(self, outcome: Outcome) -> None:
        if not self.store.is_wanted(self.job_id, self.lease.attempt):
            return
        self._renew()
        try:
            self.has_finished = self.store.finish(self.job_id, outcome)
        except OSError as error:
            if not is_storage_full(error):
                raise
            if self.store.is_open(self.job_id):
                self.store.results.drop(self.job_id, self.lease.attempt)
            self.store.fail(self.job_id, STORAGE_FULL)


def _failure(code: str, detail: str) -> Outcome:
    return Outcome(status=Status.FAILED, error=Problem.of(code, detail))
