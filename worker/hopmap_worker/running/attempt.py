"""One try at a job: hold its lease, watch the runner, and publish the outcome."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from hopmap_worker.problems import STORAGE_FULL, Problem, is_storage_full
from hopmap_worker.running.runner_process import COMPILING, Order, Runner, RunnerDied
from hopmap_worker.settings import Settings
from hopmap_worker.store.jobs import Store
from hopmap_worker.store.records import Lease, Outcome, Status, now

log = logging.getLogger(__name__)

WATCH_SECONDS = 0.05
RENEW_SECONDS = 0.2


class Attempt:
    def __init__(
        self, settings: Settings, store: Store, runner: Runner, job_id: str, lease: Lease
    ) -> None:
        self.settings, self.store, self.runner = settings, store, runner
        self.job_id, self.lease = job_id, lease
        self.log = logging.LoggerAdapter(log, {"job_id": job_id, "attempt": lease.attempt})
        self.progress = lease.progress
        self.seconds: dict[str, float] = defaultdict(float)

    def run(self, is_stopping: Callable[[], bool]) -> None:
        """Afterwards the runner is idle or dead, and the lease is not renewed again."""
        self.log.info("job started")
        try:
            if (outcome := self._watch(is_stopping)) and self._is_wanted():
                self._publish(outcome)
        except RunnerDied:
            self.log.warning("the runner died (exit %s)", self.runner.kill())
            self._renew(state="handed_back" if is_stopping() else "crashed")
            self.store.fail_if_out_of_tries(self.job_id, self.store.leases(self.job_id))
        except BaseException:
            self.runner.kill()
            raise
        finally:
            self._drop_result()
            self.store.tidy(self.job_id)

    def _watch(self, is_stopping: Callable[[], bool]) -> Outcome | None:
        self.runner.send(Order(job_id=self.job_id, attempt=self.lease.attempt))
        heard = renewed = time.monotonic()
        checked = 0.0
        while True:
            report = self.runner.receive(WATCH_SECONDS)
            previous, heard = heard, time.monotonic()
            self.seconds[self.progress.stage] += heard - previous
            if isinstance(report, Outcome):
                return report
            self.progress = report or self.progress
            if heard - checked < WATCH_SECONDS:
                continue
            checked = heard
            if not self._is_wanted():
                self.runner.kill()
                self.log.info("job stopped: it was cancelled, deleted or taken over")
                return None
            if is_stopping():
                self.runner.kill()
                self._renew(state="handed_back")
                self.log.info("job handed back")
                return None
            if problem := self._broken_limit():
                self.runner.kill()
                return Outcome(status=Status.FAILED, error=problem)
            if heard - renewed > RENEW_SECONDS:
                self._renew()
                renewed = heard

    def _is_wanted(self) -> bool:
        return self.store.is_wanted(self.job_id, self.lease.attempt)

    def _broken_limit(self) -> Problem | None:
        seconds, memory = self.settings.max_job_seconds, self.settings.max_job_memory_bytes
        waits = ("starting", COMPILING)
        if sum(spent for stage, spent in self.seconds.items() if stage not in waits) > seconds:
            return Problem.of(
                "time_limit",
                f"the job passed the limit of {seconds:g} seconds in the {self.progress.stage} "
                "stage; compute less or raise HOPMAP_MAX_JOB_SECONDS",
            )
        if (resident := self.runner.resident_bytes) > memory:
            return Problem.of(
                "memory_limit",
                f"the job took {resident:,} bytes of memory, past the limit of {memory:,}; "
                "send less or raise HOPMAP_MAX_JOB_MEMORY_BYTES",
            )
        return None

    def _renew(self, **changes: Any) -> None:
        expires_at = now() + timedelta(seconds=self.settings.lease_seconds)
        self.lease = self.lease.model_copy(
            update={"expires_at": expires_at, "progress": self.progress, **changes}
        )
        # If the job is gone or the disk is full, the lease just runs out.
        with suppress(OSError):
            self.store.renew(self.job_id, self.lease)

    def _publish(self, outcome: Outcome) -> None:
        if outcome.status is not Status.SUCCEEDED:
            self._drop_result()
        self._renew()
        seconds = {stage: round(spent, 4) for stage, spent in self.seconds.items()}
        outcome = outcome.model_copy(update={"seconds": seconds, "finished_at": now()})
        try:
            self.store.finish(self.job_id, outcome)
        except OSError as error:
            if not is_storage_full(error):
                raise
            self._drop_result()
            self.store.fail(self.job_id, STORAGE_FULL)

    def _drop_result(self) -> None:
        self.store.drop_result(self.job_id, self.lease.attempt)
