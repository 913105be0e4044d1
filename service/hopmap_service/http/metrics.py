"""Prometheus metrics, read from the data directory so that they cover workers on every host."""

import threading
import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from hopmap_worker.store.index import OPEN
from hopmap_worker.store.jobs import Store
from hopmap_worker.store.records import Status

STAGE_BUCKETS = (0.01, 0.05, 0.25, 1, 5, 15, 60, 300, 1800, 7200)
FINAL = [status for status in Status if status.is_final]


class Metrics:
    def __init__(self, store: Store) -> None:
        self._store, self._started = store, time.time()
        self._counted: set[str] = set()
        self._lock = threading.Lock()
        self._registry = registry = CollectorRegistry()
        self._queue = Gauge("hopmap_queue_length", "Jobs waiting for a slot", registry=registry)
        self._slots = Gauge("hopmap_slots", "Job slots that are alive", registry=registry)
        self._jobs = Gauge("hopmap_jobs", "Stored jobs", ["status"], registry=registry)
        self._outcomes = Counter(
            "hopmap_job_outcomes", "Jobs that have ended", ["status"], registry=registry
        )
        self._stages = Histogram(
            "hopmap_stage_seconds",
            "Time that jobs spent in each stage",
            ["stage"],
            buckets=STAGE_BUCKETS,
            registry=registry,
        )

    def render(self) -> bytes:
        store = self._store
        with self._lock:
            entries = store.ledger.entries(self._started)
            outcomes = list(store.ledger.outcomes(entries - self._counted))
            self._counted = entries
            for outcome in outcomes:
                self._outcomes.labels(outcome.status).inc()
                for stage, seconds in outcome.seconds.items():
                    self._stages.labels(stage).observe(seconds)
            running = list(store.objects.each(store.is_running, store.index.ids(OPEN)))
            self._queue.set(running.count(False))
            self._jobs.labels(Status.QUEUED).set(running.count(False))
            self._jobs.labels(Status.RUNNING).set(running.count(True))
            for status in FINAL:
                self._jobs.labels(status).set(len(store.index.ids(status)))
                self._outcomes.labels(status).inc(0)
            self._slots.set(store.presence.live_slots())
            return generate_latest(self._registry)
