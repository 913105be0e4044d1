"""How a job comes to exist: its inputs are staged, synced, and then admitted in one rename."""

import fcntl
import hashlib
import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hopmap.options import Options
from hopmap_worker.problems import Refusal
from hopmap_worker.queue.broker import Broker
from hopmap_worker.settings import Settings
from hopmap_worker.store import folder as files
from hopmap_worker.store.jobs import INPUT_NAMES, JOB_ID, OPEN, Store, new_job_id
from hopmap_worker.store.records import Request, Reservation

log = logging.getLogger(__name__)

SPARE_BYTES = 2**20
"""Room that an upload must leave for the records of the jobs already admitted."""
LOCKING_SECONDS = 1
"""Longer than it takes from creating a staging folder to locking it."""


class Intake:
    def __init__(self, settings: Settings, store: Store, broker: Broker) -> None:
        self.settings, self.store, self.broker = settings, store, broker

    def check_disk(self, size: int) -> None:
        free = shutil.disk_usage(self.store.root).free
        if size + SPARE_BYTES > free:
            raise Refusal(
                "storage_full",
                f"the data directory has {free:,} bytes free and needs {size + SPARE_BYTES:,}; "
                "delete jobs or enlarge it, then retry",
            )

    def check_queue(self) -> int:
        """Refuse one more job if the queue is full. Returns how many jobs are open."""
        length = len(self.store.ids(OPEN))
        if length >= self.settings.max_queue_length:
            raise Refusal(
                "queue_full",
                f"{length:,} jobs are queued or running, and the limit is "
                f"{self.settings.max_queue_length:,}; retry later or raise HOPMAP_MAX_QUEUE_LENGTH",
            )
        return length

    @contextmanager
    def stage(self) -> Iterator[Path]:
        """A folder to put the inputs in, under `INPUT_NAMES`. It is removed unless admitted."""
        folder = self.store.staging / new_job_id()
        folder.mkdir()
        try:
            with (folder / "request.json").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def admit(
        self, folder: Path, options: Options, *, name: str | None = None, key: str | None = None
    ) -> str:
        """Turn a staged folder into a job, or find the job that `key` stands for."""
        for k in (options.k or 1, *options.sweep):
            self.settings.check("max_k", k, "k")
        inputs = [folder / name for name in INPUT_NAMES if (folder / name).exists()]
        request = Request(
            options=options,
            name=name,
            input_bytes=sum(path.stat().st_size for path in inputs),
            key=key and hashlib.sha256(key.encode()).hexdigest(),
        )
        (folder / "request.json").write_text(request.model_dump_json(), encoding="utf-8")
        files.sync(*inputs, folder / "request.json", folder)
        fingerprint = _fingerprint(options, inputs) if key else ""

        with self.store.locked():
            if request.key and (job_id := self._reserved(request.key, fingerprint)):
                return job_id
            others = self.check_queue()
            job_id = new_job_id()
            if request.key:
                reservation = Reservation(job_id=job_id, fingerprint=fingerprint)
                files.replace(self.store.keys / request.key, reservation.model_dump_json())
            folder.rename(self.store.jobs / job_id)
            self.store.mark_open(job_id)
            files.sync(self.store.jobs)
        log.info("job queued", extra={"job_id": job_id, "bytes": request.input_bytes})
        # With nothing to overtake, even a small job is better off on a slot with every thread.
        self.broker.publish(job_id, small=others > 0 and self.broker.is_small(request))
        return job_id

    def admit_file(self, path: Path, options: Options) -> str:
        """Queue a file that the server itself holds, such as an example."""
        with self.stage() as folder:
            shutil.copyfile(path, folder / "file")
            return self.admit(folder, options, name=path.name)

    def _reserved(self, key: str, fingerprint: str) -> str | None:
        reservation = files.read(self.store.keys / key, Reservation)
        # A crash between reserving a key and admitting its job leaves the key free.
        if reservation is None or self.store.request(reservation.job_id) is None:
            return None
        if reservation.fingerprint != fingerprint:
            raise Refusal(
                "idempotency_key_reused",
                f"this Idempotency-Key stands for job {reservation.job_id}, which has other "
                "options or data; use a new key",
            )
        return reservation.job_id


def sweep_staging(store: Store) -> None:
    """Remove what a killed process was staging or deleting: the folders that nobody has locked."""
    for name in filter(JOB_ID.fullmatch, files.names(store.staging)):
        folder = store.staging / name
        with suppress(FileNotFoundError, BlockingIOError):
            if folder.stat().st_mtime < time.time() - LOCKING_SECONDS:
                with suppress(FileNotFoundError), (folder / "request.json").open("r+") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder, ignore_errors=True)


def _fingerprint(options: Options, inputs: list[Path]) -> str:
    # Defaults are left out, so that a release with more options gives the same fingerprint.
    digest = hashlib.sha256(options.model_dump_json(exclude_defaults=True).encode())
    for path in inputs:
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
