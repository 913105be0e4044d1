"""Whether a submission becomes a job: the limits, the jobs that it names, and idempotency keys."""

import hashlib
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from hopmap.options import Options
from hopmap_worker.problems import Refusal, StorageUnavailable
from hopmap_worker.queue.broker import Broker
from hopmap_worker.queue.submission import MAX_NAME_LENGTH, Submission
from hopmap_worker.settings import Settings
from hopmap_worker.store import parents
from hopmap_worker.store.index import OPEN
from hopmap_worker.store.inputs import FILE, Inputs
from hopmap_worker.store.jobs import Store
from hopmap_worker.store.records import Request, new_job_id
from hopmap_worker.store.sources import allowed_source

log = logging.getLogger(__name__)

SPARE_BYTES = 2**20
"""Room that an upload must leave for the records of the jobs already admitted."""
TURN_SECONDS = 20
"""How long a submission waits for those ahead of it, which only a failing store makes long."""


class Intake:
    def __init__(self, settings: Settings, store: Store, broker: Broker) -> None:
        self.settings, self.store, self.broker = settings, store, broker
        self._counting = threading.Lock()

    def check_disk(self, size: int) -> None:
        free = self.store.objects.scratch.free_bytes
        if size + SPARE_BYTES > free:
            raise Refusal(
                "storage_full",
                f"the server's disk has {free:,} bytes free and needs {size + SPARE_BYTES:,}; "
                "delete jobs or enlarge it, then retry",
            )

    def check_queue(self, team: str | None, job_id: str | None = None) -> bool:
        """Refuse one more job if the queue or the team's share is full. True if others are open."""
        others, limit = (
            set(self.store.index.ids(OPEN)) - {job_id or ""},
            self.settings.max_queue_length,
        )
        remedy = "retry later or raise HOPMAP_MAX_QUEUE_LENGTH"
        if len(others) >= limit:
            raise Refusal(
                "queue_full",
                f"{len(others):,} jobs are queued or running, and the limit is {limit:,}; {remedy}",
            )
        if team is not None and len(others) >= (share := self.settings.team_queue_length):
            own = len(others & self.store.index.matching(team=team, since=min(others)))
            if own >= share:
                raise Refusal(
                    "queue_full",
                    f"{own:,} jobs of the team {team} are queued or running, and its share of the "
                    f"queue is {share:,}; {remedy}",
                )
        return bool(others)

    def admit(
        self,
        inputs: Inputs,
        options: Options,
        submission: Submission,
        *,
        file_name: str | None = None,
        team: str | None = None,
        key: str | None = None,
    ) -> str:
        """Turn inputs into a job, or find the job that `key` stands for."""
        for k in (options.k or 1, *options.sweep):
            self.settings.check("max_k", k, "k")
        job_id, fingerprint = None, ""
        if key is not None:
            # A header holds no NUL, so no caller can spell another team's key.
            key = hashlib.sha256((f"{team}\0{key}" if team else key).encode()).hexdigest()
            fingerprint = _fingerprint(inputs, options, submission)
            if (job_id := self.store.keys.find(key, fingerprint)) and self.store.exists(job_id):
                return job_id
        request = self._request(inputs, options, submission, file_name, team, key)
        with self._turn():
            job_id = key and self.store.keys.find(key, fingerprint)
            if job_id and self.store.exists(job_id):
                return job_id
            is_crowded = self.check_queue(team, job_id)
            job_id = self.store.keys.reserve(key, fingerprint) if key else new_job_id()
            admission = self.store.announce(job_id, request)
        if self.store.admit(job_id, request, inputs, admission):
            log.info("job queued", extra={"job_id": job_id, "bytes": request.input_bytes})
            # With nothing to overtake, even a small job is better off on a slot with every thread.
            self.broker.publish(job_id, small=is_crowded and self.broker.is_small(request))
        return job_id

    def admit_file(self, file: IO[bytes], name: str, options: Options) -> str:
        """Queue a small file that the server itself holds, such as an example."""
        with self.store.inputs.new() as inputs:
            with inputs.open(FILE) as copy:
                copy.write(file.read())
            return self.admit(inputs, options, Submission(keep_input=True), file_name=name)

    def _request(
        self,
        inputs: Inputs,
        options: Options,
        submission: Submission,
        name: str | None,
        team: str | None,
        key: str | None,
    ) -> Request:
        size, settled = inputs.size, options.model_dump(mode="json")
        if submission.source:
            name = allowed_source(self.settings, submission.source).segments[-1]
        if submission.input_from:
            earlier = parents.with_input(self.store, submission.input_from, team)
            name, size = earlier.name, earlier.input_bytes
            inherited = (parents.DATA_OPTIONS & earlier.options.keys()) - options.model_fields_set
            settled |= {option: earlier.options[option] for option in inherited}
        if parent := submission.onto or submission.align_to:
            parents.succeeded(self.store, parent, submission.job_kind, team)
        return Request(
            **submission.model_dump(include={"tags", "source", "keep_input", "input_from"}),
            kind=submission.job_kind,
            parent=parent,
            options=settled,
            name=submission.name or (name[:MAX_NAME_LENGTH] if name else None),
            input_bytes=size,
            team=team,
            key=key,
        )

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Makes the queue's limits exact for one server. Each further one may add a job."""
        if not self._counting.acquire(timeout=TURN_SECONDS):
            raise StorageUnavailable
        try:
            yield
        finally:
            self._counting.release()


def _fingerprint(inputs: Inputs, options: Options, submission: Submission) -> str:
    # Defaults are left out, so that a release with more options gives the same fingerprint.
    asked = options.model_dump_json(exclude_defaults=True)
    if submission != Submission():
        asked += submission.model_dump_json(exclude_defaults=True)
    if submission.input_from:
        asked += ",".join(sorted(options.model_fields_set & parents.DATA_OPTIONS))
    return inputs.fingerprint(asked.encode())
