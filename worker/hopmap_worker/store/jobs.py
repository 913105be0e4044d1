"""The data directory, which is the only truth about jobs. docs/operations.md gives its layout."""

import fcntl
import logging
import re
import secrets
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from pydantic import ValidationError

from hopmap.errors import HopmapError
from hopmap_worker.problems import Problem, is_storage_full
from hopmap_worker.store import folder as files
from hopmap_worker.store import ledger
from hopmap_worker.store.records import FORMAT, Lease, Outcome, Record, Request, Status

log = logging.getLogger(__name__)

JOB_ID = re.compile(r"[0-9a-f]{38}")
INPUT_NAMES = ("file", "ids", "labels", "values.json")
OPEN = "open"
SHELVES = (OPEN, *(status for status in Status if status.is_final))
"""The folders of the index. Each job has an empty file in one of them."""
STAMP = "format.json"
FOLDERS = ("jobs", "index", "keys", "staging", "slots", "ledger", "broker")
OWN_NAMES = {STAMP, "lock", "cache", *FOLDERS}


def new_job_id() -> str:
    """Microseconds since 1970, so that ids sort by time, then 96 random bits."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(12)}"


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self.jobs = self.root / "jobs"
        self.index = self.root / "index"
        self.keys = self.root / "keys"
        self.staging = self.root / "staging"
        self.slots = self.root / "slots"
        self.ledger = self.root / "ledger"

    def prepare(self) -> None:
        """Create what is missing, make it private, and check that this release can read it."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.root.stat().st_mode & stat.S_ISVTX:
            raise HopmapError(f"{self.root} is shared with other users; name a folder inside it")
        # The stamp is written first and read last, so a process that starts alongside is no clash.
        present = set(files.names(self.root))
        stored_format = self._stored_format()
        if stored_format is None and (clashes := present & OWN_NAMES):
            raise HopmapError(
                f"{self.root} is no hopmap data directory, and already holds "
                f"{', '.join(sorted(clashes))}; give --data-dir a new or empty folder"
            )
        if stored_format is None:
            files.create(self.root / STAMP, Record().model_dump_json())
        elif stored_format > FORMAT:
            raise HopmapError(
                f"{self.root} has format {stored_format}, and this release reads up to {FORMAT}; "
                "upgrade hopmap"
            )
        # Others may rely on reaching a folder that also holds the user's own files.
        if present <= OWN_NAMES | {"lost+found"}:
            self.root.chmod(0o700)
        for name in FOLDERS:
            (self.root / name).mkdir(exist_ok=True)
            (self.root / name).chmod(0o700)
        for shelf in SHELVES:
            (self.index / shelf).mkdir(exist_ok=True)

    def _stored_format(self) -> int | None:
        with suppress(ValidationError):
            stamp = files.read(self.root / STAMP, Record)
            if stamp and "format" in stamp.model_fields_set:
                return stamp.format
        return None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps admissions and deletions apart, across threads, processes and hosts."""
        with (self.root / "lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def ids(self, shelf: str | None = None) -> list[str]:
        """The jobs on one shelf of the index, or all jobs, in no order."""
        folder = self.jobs if shelf is None else self.index / shelf
        return list(filter(JOB_ID.fullmatch, files.names(folder)))

    def request(self, job_id: str) -> Request | None:
        return files.read(self.jobs / job_id / "request.json", Request)

    def outcome(self, job_id: str) -> Outcome | None:
        return files.read(self.jobs / job_id / "outcome.json", Outcome)

    def is_open(self, job_id: str) -> bool:
        """The job exists and has not ended."""
        folder = self.jobs / job_id
        return not (folder / "outcome.json").exists() and folder.exists()

    def is_running(self, job_id: str) -> bool:
        return any(lease.is_live for lease in self.leases(job_id)[-1:])

    def lease_path(self, job_id: str, attempt: int) -> Path:
        return self.jobs / job_id / f"lease-{attempt}.json"

    def result_path(self, job_id: str, attempt: int) -> Path:
        return self.jobs / job_id / f"result-{attempt}"

    def leases(self, job_id: str) -> list[Lease]:
        """The lease of each attempt so far, in order."""
        leases = []
        for attempt in count(1):
            try:
                lease = files.read(self.lease_path(job_id, attempt), Lease)
            except ValidationError:
                # Leases are not synced, so a power cut may leave one empty.
                long_ago = datetime.fromtimestamp(0, UTC)
                lease = Lease(attempt=attempt, worker="", started_at=long_ago, expires_at=long_ago)
            if lease is None:
                break
            leases.append(lease)
        return leases

    def mark_open(self, job_id: str) -> None:
        (self.index / OPEN / job_id).touch()

    def finish(self, job_id: str, outcome: Outcome) -> bool:
        """End a job. False if it has already ended or was deleted."""
        path, content = self.jobs / job_id / "outcome.json", outcome.model_dump_json()
        try:
            won = files.create(path, content)
        except FileNotFoundError:
            return False
        except OSError as error:
            if not is_storage_full(error):
                raise
            # An ended job needs no input, and dropping it first makes room for the outcome.
            self._drop_inputs(job_id)
            won = files.create(path, content)
        if won:
            code = outcome.error and outcome.error.code
            log.info("job ended", extra={"job_id": job_id, "status": outcome.status, "code": code})
            ledger.append(self.ledger, outcome)
            self.shelve(job_id, outcome)
        return won

    def fail(self, job_id: str, problem: Problem) -> bool:
        return self.finish(job_id, Outcome(status=Status.FAILED, error=problem))

    def shelve(self, job_id: str, outcome: Outcome) -> None:
        """Drop what an ended job no longer needs, and file it in the index. Safe to repeat."""
        self._drop_inputs(job_id)
        for lease in self.leases(job_id):
            self.drop_result(job_id, lease.attempt)
        with suppress(FileNotFoundError):
            (self.index / OPEN / job_id).rename(self.index / outcome.status / job_id)

    def drop_result(self, job_id: str, attempt: int) -> None:
        """Remove what an attempt wrote, unless it is the job's result."""
        outcome = self.outcome(job_id)
        if outcome is None or outcome.attempt != attempt:
            shutil.rmtree(self.result_path(job_id, attempt), ignore_errors=True)

    def delete(self, job_id: str) -> bool:
        """Remove a job. Its folder is renamed away first, so a late runner cannot write to it."""
        with self.locked():
            request = self.request(job_id)
            if request is None:
                return False
            (self.jobs / job_id).rename(self.staging / job_id)
            if request.key is not None:
                (self.keys / request.key).unlink(missing_ok=True)
        files.sync(self.jobs)
        self.unindex(job_id)
        shutil.rmtree(self.staging / job_id, ignore_errors=True)
        log.info("job deleted", extra={"job_id": job_id})
        return True

    def unindex(self, job_id: str) -> None:
        for shelf in SHELVES:
            (self.index / shelf / job_id).unlink(missing_ok=True)

    def _drop_inputs(self, job_id: str) -> None:
        for name in INPUT_NAMES:
            (self.jobs / job_id / name).unlink(missing_ok=True)
