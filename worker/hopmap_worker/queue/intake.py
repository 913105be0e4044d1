"""Whether a submission becomes a job: the limits, and idempotency keys."""

import hashlib
import logging
import threading
from typing import IO

from hopmap.options import Options
from hopmap_worker.problems import Refusal
from hopmap_worker.queue.broker import Broker
from hopmap_worker.settings import Settings
from hopmap_worker.store.inputs import FILE, Inputs
from hopmap_worker.store.jobs import OPEN, Store
from hopmap_worker.store.records import Request, Reservation, new_job_id

log = logging.getLogger(__name__)

SPARE_BYTES = 2**20
"""Room that an upload must leave for the records of the jobs already admitted."""


class Intake:
    def __init__(self, settings: Settings, store: Store, broker: Broker) -> None:
        self.settings, self.store, self.broker = settings, store, broker
        # Makes the queue's limit exact for one server. Each further one may pass it by a job.
        self._counting = threading.Lock()

    def check_disk(self, size: int) -> None:
        free = self.store.objects.scratch.free_bytes
        if size + SPARE_BYTES > free:
            raise Refusal(
                "storage_full",
                f"the data directory has {free:,} bytes free and needs {size + SPARE_BYTES:,}; "
                "delete jobs or enlarge it, then retry",
            )

    def check_queue(self, job_id: str | None = None) -> int:
        """Refuse one more job if the queue is full. Returns how many other jobs are open."""
        length = len(set(self.store.ids(OPEN)) - {job_id})
        if length >= self.settings.max_queue_length:
            raise Refusal(
                "queue_full",
                f"{length:,} jobs are queued or running, and the limit is "
                f"{self.settings.max_queue_length:,}; retry later or raise HOPMAP_MAX_QUEUE_LENGTH",
            )
        return length

    def admit(
        self, inputs: Inputs, options: Options, *, name: str | None = None, key: str | None = None
    ) -> str:
        """Turn inputs into a job, or find the job that `key` stands for."""
        for k in (options.k or 1, *options.sweep):
            self.settings.check("max_k", k, "k")
        request = Request(
            options=options.model_dump(mode="json"),
            name=name,
            input_bytes=inputs.size,
            key=key and hashlib.sha256(key.encode()).hexdigest(),
        )
        # Defaults are left out, so that a release with more options gives the same fingerprint.
        asked = options.model_dump_json(exclude_defaults=True).encode()
        fingerprint = inputs.fingerprint(asked) if key else ""
        with self._counting:
            job_id = None
            if request.key and (reservation := self.store.reservation(request.key)):
                job_id = _reserved_job(reservation, fingerprint)
                if self.store.exists(job_id):
                    return job_id
            others = self.check_queue(job_id)
            if request.key:
                job_id = _reserved_job(self.store.reserve(request.key, fingerprint), fingerprint)
            job_id = job_id or new_job_id()
            admission = self.store.announce(job_id, request)
        if self.store.admit(job_id, request, inputs, admission):
            log.info("job queued", extra={"job_id": job_id, "bytes": request.input_bytes})
            # With nothing to overtake, even a small job is better off on a slot with every thread.
            self.broker.publish(job_id, small=others > 0 and self.broker.is_small(request))
        return job_id

    def admit_file(self, file: IO[bytes], name: str, options: Options) -> str:
        """Queue a small file that the server itself holds, such as an example."""
        with self.store.new_inputs() as inputs:
            with inputs.open(FILE) as copy:
                copy.write(file.read())
            return self.admit(inputs, options, name=name)


def _reserved_job(reservation: Reservation, fingerprint: str) -> str:
    if reservation.fingerprint != fingerprint:
        raise Refusal(
            "idempotency_key_reused",
            f"this Idempotency-Key stands for job {reservation.job_id}, which has other "
            "options or data; use a new key",
        )
    return reservation.job_id
