"""Brings the broker and the index back in line with the jobs, whatever was lost."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from hopmap_worker.problems import StorageUnavailable
from hopmap_worker.queue.broker import Broker
from hopmap_worker.settings import Settings
from hopmap_worker.store.index import OPEN
from hopmap_worker.store.jobs import Store
from hopmap_worker.store.records import History, Status, now

log = logging.getLogger(__name__)

PASS_SECONDS = 0.5
LONGEST_PAUSES = 6
HOUSEKEEPING_SECONDS = 60


class Reconciler:
    def __init__(self, settings: Settings, store: Store, broker: Broker) -> None:
        self.store, self.broker = store, broker
        self.retention_seconds = settings.retention_seconds

    def run_forever(self) -> None:
        interval = min(HOUSEKEEPING_SECONDS, (self.retention_seconds or float("inf")) / 4)
        pause = max(PASS_SECONDS, 20 * self.store.objects.poll_seconds)
        next_housekeeping = 0.0
        while True:
            start = time.process_time()
            try:
                if time.monotonic() >= next_housekeeping:
                    next_housekeeping = time.monotonic() + interval
                    self.keep_house()
                self.republish()
                self.store.objects.scratch.sweep()
            except StorageUnavailable:
                pass  # The bucket has logged it.
            except Exception:
                log.exception("the reconciler could not finish a pass")
            # A long queue makes passes rarer, so that they leave the cores to the jobs.
            time.sleep(min(pause + 10 * (time.process_time() - start), LONGEST_PAUSES * pause))

    def republish(self) -> None:
        """Top each queue up to one message for each waiting job, oldest job first.

        Which messages were lost is unknown, but a repeated one is dropped as soon as it is taken,
        which makes room for the next. So every job gets its turn and no queue is ever flooded.
        """
        waiting: dict[bool, list[str]] = {True: [], False: []}
        job_ids = sorted(self.store.index.ids(OPEN))
        for history in self.store.objects.each(self._if_waiting, job_ids):
            if history:
                small = self.broker.is_small(history.request, history.leases)
                waiting[small].append(history.job_id)
        for small, job_ids in waiting.items():
            if job_ids and (length := self.broker.length(small=small)) is not None:
                for job_id in job_ids[: max(0, len(job_ids) - length)]:
                    if not self.broker.publish(job_id, small=small):
                        break

    def _if_waiting(self, job_id: str) -> History | None:
        with _skipping_damage(job_id):
            if (history := self.store.history(job_id)) is None:
                self.store.repair(job_id)
            elif history.outcome:
                self.store.tidy(job_id)
            elif history.status is Status.QUEUED:
                return history
        return None

    def keep_house(self) -> None:
        """Repair the index, and delete what has outlived its use."""
        indexed = self.store.index.matching()
        stored = set(self.store.ids())
        for job_id in stored ^ indexed:
            with _skipping_damage(job_id):
                self.store.repair(job_id)
        self.store.ledger.prune()
        self.store.presence.forget_absent()
        if self.retention_seconds is not None:
            self._delete_expired(stored, self.retention_seconds)

    def _delete_expired(self, job_ids: set[str], seconds: float) -> None:
        cutoff = now() - timedelta(seconds=seconds)
        for job_id in sorted(job_ids):
            with _skipping_damage(job_id):
                if (request := self.store.request(job_id)) and request.created_at > cutoff:
                    return
                if (outcome := self.store.outcome(job_id)) and outcome.finished_at <= cutoff:
                    self.store.delete(job_id)


@contextmanager
def _skipping_damage(job_id: str) -> Iterator[None]:
    try:
        yield
    except StorageUnavailable:
        raise
    except (OSError, ValueError):
        log.exception("a job's records cannot be read", extra={"job_id": job_id})
