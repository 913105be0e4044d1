"""A job slot: a Celery worker that takes one job at a time and supervises one warm runner.

Each slot is a worker of its own, with the solo pool, so it takes a message only when it is free
and no job waits in the prefetch buffer of a busy process.
"""

import os
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from hopmap.runtime.machine import usable_cores
from hopmap_worker.logs import configure_logging
from hopmap_worker.problems import StorageUnavailable
from hopmap_worker.processes import STOP_SIGNALS, Child, die_with_parent, in_background
from hopmap_worker.queue.broker import GENERAL_QUEUE, SMALL_QUEUE, TASK, Broker
from hopmap_worker.queue.fairness import Turns
from hopmap_worker.running.attempt import Attempt
from hopmap_worker.running.runner_process import Order, Runner
from hopmap_worker.settings import Settings
from hopmap_worker.store.jobs import open_store
from hopmap_worker.store.records import JOB_ID


def slots(settings: Settings, count: int) -> list[Child]:
    """`count` slots that share the cores, and a single-threaded one for small jobs alone."""
    if count == 0:
        return []
    threads = settings.threads or max(1, usable_cores() // count)
    general = Child("hopmap_worker.running.slot", [str(threads), GENERAL_QUEUE, SMALL_QUEUE])
    small = (
        [Child("hopmap_worker.running.slot", ["1", SMALL_QUEUE])]
        if settings.small_job_bytes
        else []
    )
    return [general] * count + small


class Slot:
    def __init__(self, settings: Settings, threads: int, queues: list[str]) -> None:
        self.settings, self.threads, self.queues = settings, threads, queues
        self.store, self.broker = open_store(settings), Broker(settings)
        self.name = f"{socket.gethostname()}-{os.getpid()}"
        self.turns = Turns(self.store, self.broker)
        self.runner = self._new_runner()
        self.busy = self.stopping = False

    def serve(self) -> None:
        for signal_number in STOP_SIGNALS:
            signal.signal(signal_number, self._stop)

        @self.broker.celery.task(name=TASK)
        def run(job_id: str) -> None:
            if JOB_ID.fullmatch(job_id):
                self._run(job_id)

        self._await_runner()
        in_background(lambda: self.store.presence.beat_forever(self.name))
        self.broker.celery.WorkController(
            hostname=self.name,
            queues=self.queues,
            pool_cls="solo",
            concurrency=1,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()

    def _run(self, ticket: str) -> None:
        self._revive_runner()
        self.busy = True
        try:
            # The reconciler announces the job again once the bucket is back.
            with suppress(StorageUnavailable):
                self._attempt(self.turns.choose(ticket))
        finally:
            self.busy = False
            if self.stopping:
                self._exit()
        self._revive_runner()

    def _attempt(self, job_id: str) -> None:
        small_only = GENERAL_QUEUE not in self.queues
        if small_only and any(lease.state == "outgrown" for lease in self.store.leases(job_id)):
            return
        if lease := self.store.claim(job_id, self.name, self.settings.lease_seconds):
            order = Order(job_id=job_id, attempt=lease.attempt, small_only=small_only)
            attempt = Attempt(self.settings, self.store, self.runner, order, lease)
            attempt.run(lambda: self.stopping)
            if attempt.lease.state == "outgrown":
                self.broker.publish(job_id, small=False)

    def _new_runner(self) -> Runner:
        return Runner(self.settings, self.threads, backwards=GENERAL_QUEUE not in self.queues)

    def _revive_runner(self) -> None:
        if not self.runner.is_alive:
            self.runner = self._new_runner()
            self._await_runner()
            self.store.objects.scratch.sweep()

    def _await_runner(self) -> None:
        """No lease is held while a runner starts, so its start costs no job a try or any time."""
        while self.runner.report(timeout=1) is None:
            pass

    def _stop(self, *_: object) -> None:
        self.stopping = True
        if not self.busy:
            self._exit()

    def _exit(self) -> NoReturn:
        # Celery's own shutdown takes seconds, to return messages that the reconciler can repeat.
        self.runner.kill()
        self.store.presence.leave(self.name)
        os._exit(0)


if __name__ == "__main__":
    die_with_parent(signal.SIGTERM)
    configure_logging()
    Slot(Settings(), threads=int(sys.argv[1]), queues=sys.argv[2:]).serve()
