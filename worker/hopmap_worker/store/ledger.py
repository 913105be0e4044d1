"""An entry for each job that ends, through which workers on any host feed the API's metrics."""

import time
from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from hopmap_worker.store.objects import Objects
from hopmap_worker.store.records import JOB_ID, Outcome, new_job_id, time_of

KEPT_SECONDS = 3600
"""Far longer than from one scrape of the metrics to the next."""


class Ledger:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects

    def append(self, outcome: Outcome) -> None:
        entry = outcome.model_dump_json(include={"status", "seconds"}).encode()
        # A full disk may cost a count, but not a job.
        with suppress(OSError):
            self._objects.replace(f"ledger/{new_job_id()}", entry, durable=False)

    def entries(self, since: float) -> set[str]:
        names = self._objects.names("ledger")
        return {name for name in names if JOB_ID.fullmatch(name) and time_of(name) >= since}

    def outcomes(self, entries: set[str]) -> Iterator[Outcome]:
        for entry in entries:
            with suppress(ValidationError):
                yield Outcome.model_validate_json(self._objects.read(f"ledger/{entry}") or b"")

    def prune(self) -> None:
        for entry in self._objects.names("ledger"):
            if not JOB_ID.fullmatch(entry) or time_of(entry) < time.time() - KEPT_SECONDS:
                self._objects.delete(f"ledger/{entry}")
