"""The job protocol: admit, claim, renew, finish once, list and delete.

It needs no lock and no rename. A job exists while its `request.json` does, and has ended once its
`outcome.json` exists; every race is settled by creating an object if it is absent. A late writer
may leave objects under a deleted job, so each looks afterwards, and the reconciler sweeps up after
those that died. docs/formats.md gives the layout.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import IO, TypeVar

import pyarrow as pa
from pydantic import ValidationError

from hopmap.errors import HopmapError
from hopmap.output.saved import MANIFEST, SavedResult, manifest
from hopmap_worker.problems import STORAGE_FULL, Problem, Refusal, is_storage_full
from hopmap_worker.store.folder import Folder
from hopmap_worker.store.inputs import NAMES, Inputs
from hopmap_worker.store.ledger import Ledger
from hopmap_worker.store.objects import Objects
from hopmap_worker.store.presence import Presence
from hopmap_worker.store.records import (
    FORMAT,
    JOB_ID,
    Admission,
    Lease,
    Outcome,
    Record,
    Request,
    Reservation,
    Status,
    new_job_id,
    now,
)

log = logging.getLogger(__name__)

OPEN = "open"
INDEXES = (OPEN, *(status for status in Status if status.is_final))
"""Each job has an entry in one of these, for listing by status."""
STAMP = "format.json"
PREFIXES = ("jobs", "index", "keys", "staging", "slots", "ledger", "broker")
OWN_NAMES = {STAMP, "lock", "cache", *PREFIXES}
TRIES = 3
ADMISSION_SECONDS = 120
SLOWEST_BYTES_PER_SECOND = 2**20
"""With `ADMISSION_SECONDS`, how long an admission may take before it counts as abandoned."""

Stored = TypeVar("Stored", bound=Record)


def open_store(location: Path) -> "Store":
    return Store(Folder(location))


class Store:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self.ledger, self.presence = Ledger(objects), Presence(objects)

    def prepare(self) -> None:
        """Create what is missing, make it private, and check that this release can read it."""
        self.objects.connect()
        # The stamp is written first and read last, so a process that starts alongside is no clash.
        present = set(self.objects.names(""))
        stored_format = self._stored_format()
        if stored_format is None and (clashes := present & OWN_NAMES):
            raise HopmapError(
                f"{self.objects.location} is no hopmap data directory, and already holds "
                f"{', '.join(sorted(clashes))}; give --data-dir a new or empty folder"
            )
        if stored_format is not None and stored_format > FORMAT:
            raise HopmapError(
                f"{self.objects.location} has format {stored_format}, and this release reads up "
                f"to {FORMAT}; upgrade hopmap"
            )
        if stored_format != FORMAT:
            self.objects.replace(STAMP, Record().encode())
        # Others may rely on reaching a folder that also holds the user's own files.
        self.objects.make_private(PREFIXES, whole=present <= OWN_NAMES | {"lost+found"})

    def probe(self) -> None:
        """Raises `OSError` unless a job could be written now."""
        self.objects.replace("staging/probe", b"?", durable=False)
        self.objects.delete("staging/probe")

    def _stored_format(self) -> int | None:
        with suppress(ValidationError):
            stamp = self._read(STAMP, Record)
            if stamp and "format" in stamp.model_fields_set:
                return stamp.format
        return None

    # Reading

    def ids(self, index: str | None = None) -> list[str]:
        """The jobs in one index, or all jobs, in no order. Some may be on their way in or out."""
        names = self.objects.names("jobs" if index is None else f"index/{index}")
        return list(filter(JOB_ID.fullmatch, names))

    def request(self, job_id: str) -> Request | None:
        return self._read(f"jobs/{job_id}/request.json", Request)

    def outcome(self, job_id: str) -> Outcome | None:
        return self._read(f"jobs/{job_id}/outcome.json", Outcome)

    def exists(self, job_id: str) -> bool:
        return self._has(f"jobs/{job_id}/request.json")

    def is_open(self, job_id: str) -> bool:
        """The job exists and has not ended."""
        return not self._has(f"jobs/{job_id}/outcome.json") and self.exists(job_id)

    def is_running(self, job_id: str) -> bool:
        return any(lease.is_live for lease in self.leases(job_id)[-1:])

    def leases(self, job_id: str) -> list[Lease]:
        """The lease of each attempt so far, in order."""
        leases = []
        for attempt in count(1):
            try:
                lease = self._read(_lease_key(job_id, attempt), Lease)
            except ValidationError:
                # Leases are not synced, so a power cut may leave one empty.
                long_ago = datetime.fromtimestamp(0, UTC)
                lease = Lease(attempt=attempt, worker="", started_at=long_ago, expires_at=long_ago)
            if lease is None:
                break
            leases.append(lease)
        return leases

    def result(self, job_id: str, outcome: Outcome) -> SavedResult:
        """The result of a job that has succeeded. Raises `FileNotFoundError` if it was deleted."""
        assert outcome.attempt and outcome.options and outcome.summary
        if outcome.format > 1:
            file = self.objects.ranges(_result_key(job_id, outcome.attempt))
            return SavedResult.from_ranges(file)
        # Format 1 kept the members side by side, and their manifest in the outcome.
        prefix = f"jobs/{job_id}/result-{outcome.attempt}"
        members = {MANIFEST: pa.py_buffer(manifest(outcome.options, outcome.summary))}
        for name in sorted({"vertices.arrow", "graph.arrow", *self.objects.names(prefix)}):
            file = self.objects.ranges(f"{prefix}/{name}")
            members[name] = file.slice(0, file.size)
        return SavedResult(members)

    # Admitting

    @contextmanager
    def new_inputs(self) -> Iterator[Inputs]:
        """Somewhere to gather a job's inputs. Nothing of them stays unless they are admitted."""
        with self.objects.scratch.folder() as folder:
            yield Inputs(folder)

    def reservation(self, key: str) -> Reservation | None:
        return self._read(f"keys/{key}", Reservation)

    def reserve(self, key: str, fingerprint: str) -> Reservation:
        """The job that an idempotency key stands for, which is a new one if the key was free."""
        while True:
            ours = Reservation(job_id=new_job_id(), fingerprint=fingerprint)
            if self.objects.create(f"keys/{key}", ours.encode()):
                return ours
            if theirs := self.reservation(key):
                return theirs

    def announce(self, job_id: str, request: Request) -> Admission:
        """Take a place in the queue. Until it expires, this keeps the inputs from being swept."""
        seconds = ADMISSION_SECONDS + request.input_bytes / SLOWEST_BYTES_PER_SECOND
        admission = Admission(expires_at=now() + timedelta(seconds=seconds))
        self.objects.replace(f"index/{OPEN}/{job_id}", admission.encode(), durable=False)
        return admission

    def admit(self, job_id: str, request: Request, inputs: Inputs, admission: Admission) -> bool:
        """Make an announced job exist. False if a twin under the same key was first.

        Twins write the same bytes under the same id, so neither waits for the other, and a retry
        completes what a crash left half done.
        """
        try:
            for name, file in inputs.files.items():
                self.objects.replace(f"jobs/{job_id}/{name}", file)
            if now() > admission.expires_at - timedelta(seconds=ADMISSION_SECONDS / 2):
                raise Refusal("not_ready", "storing the input took too long; send it again")
            if self.objects.create(f"jobs/{job_id}/request.json", request.encode()):
                return True
        except Exception:
            if request.key is None and not self.exists(job_id):
                self._purge(job_id)
            raise
        self.tidy(job_id)
        return False

    # Running

    def claim(self, job_id: str, worker: str, seconds: float) -> Lease | None:
        """The next lease of a job, unless it has ended, is running or has no tries left."""
        leases = self.leases(job_id)
        if not self.is_open(job_id) or (leases and leases[-1].is_live):
            return None
        if self.fail_if_out_of_tries(job_id, leases):
            return None
        expires_at = now() + timedelta(seconds=seconds)
        attempt = len(leases) + 1
        lease = Lease(attempt=attempt, worker=worker, started_at=now(), expires_at=expires_at)
        try:
            won = self.objects.create(_lease_key(job_id, attempt), lease.encode(), durable=False)
        except FileNotFoundError:
            return None
        except OSError as error:
            if not is_storage_full(error):
                raise
            self.fail(job_id, STORAGE_FULL)
            return None
        return lease if won else None

    def fail_if_out_of_tries(self, job_id: str, leases: list[Lease]) -> bool:
        used = sum(lease.state in ("held", "crashed") and not lease.is_live for lease in leases)
        if used >= TRIES:
            detail = (
                f"the process that ran this job died {TRIES} times, most likely for want of "
                "memory; send less, or ask the operator to check the worker's log"
            )
            self.fail(job_id, Problem.of("crashed", detail))
        return used >= TRIES

    def renew(self, job_id: str, lease: Lease) -> None:
        self.objects.replace(_lease_key(job_id, lease.attempt), lease.encode(), durable=False)

    def is_wanted(self, job_id: str, attempt: int) -> bool:
        """The job is open, and no later attempt has taken it over."""
        return self.is_open(job_id) and not self._has(_lease_key(job_id, attempt + 1))

    def fetch_inputs(self, job_id: str, inputs: Inputs) -> None:
        for name in set(self.objects.keys(f"jobs/{job_id}")).intersection(NAMES):
            self.objects.fetch(f"jobs/{job_id}/{name}", inputs.place(name))

    @contextmanager
    def new_result(self, job_id: str, attempt: int) -> Iterator[IO[bytes]]:
        """The file for an attempt's result. It stands only if the outcome names that attempt."""
        with self.objects.scratch.folder() as folder:
            with (folder / "result").open("wb") as file:
                yield file
            self.objects.replace(_result_key(job_id, attempt), folder / "result")

    def drop_result(self, job_id: str, attempt: int) -> None:
        """Remove what an attempt wrote, unless it is the job's result."""
        outcome = self.outcome(job_id)
        if outcome is None or outcome.attempt != attempt:
            self.objects.delete(_result_key(job_id, attempt))

    # Ending

    def finish(self, job_id: str, outcome: Outcome) -> bool:
        """End a job. False if it has already ended or was deleted."""
        if not self.exists(job_id):
            return False
        key, content = f"jobs/{job_id}/outcome.json", outcome.encode()
        try:
            won = self.objects.create(key, content)
        except FileNotFoundError:
            return False
        except OSError as error:
            if not is_storage_full(error):
                raise
            # An ended job needs no input, and dropping it first makes room for the outcome.
            for name in NAMES:
                self.objects.delete(f"jobs/{job_id}/{name}")
            won = self.objects.create(key, content)
        if won := won and self.exists(job_id):
            code = outcome.error and outcome.error.code
            log.info("job ended", extra={"job_id": job_id, "status": outcome.status, "code": code})
            self.ledger.append(outcome)
        self.tidy(job_id)
        return won

    def fail(self, job_id: str, problem: Problem) -> bool:
        return self.finish(job_id, Outcome(status=Status.FAILED, error=problem))

    def tidy(self, job_id: str) -> None:
        """Drop what an admitted job no longer needs, and index it once ended. Safe to repeat."""
        outcome = self.outcome(job_id)
        if not self.exists(job_id):
            self._purge(job_id)
        elif outcome:
            standing = (f"result-{outcome.attempt}.", f"result-{outcome.attempt}/")
            for name in self.objects.keys(f"jobs/{job_id}"):
                if name in NAMES or (name.startswith("result-") and not name.startswith(standing)):
                    self.objects.delete(f"jobs/{job_id}/{name}")
            self.objects.replace(f"index/{outcome.status}/{job_id}", b"", durable=False)
            self.objects.delete(f"index/{OPEN}/{job_id}")

    def delete(self, job_id: str) -> bool:
        """Remove a job. If this is cut short, `repair` finds the job whole or removes the rest."""
        if not self.exists(job_id):
            return False
        with suppress(ValidationError):
            if (request := self.request(job_id)) and request.key:
                self.objects.delete(f"keys/{request.key}", durable=True)
        self._unindex(job_id)
        self.objects.delete(f"jobs/{job_id}/request.json", durable=True)
        self.objects.delete_below(f"jobs/{job_id}")
        log.info("job deleted", extra={"job_id": job_id})
        return True

    def repair(self, job_id: str) -> None:
        """Index a job that the index lacks, or remove what is left of one that does not exist."""
        entry = f"index/{OPEN}/{job_id}"
        # The entry is written before anything else of a job, so it is read before the request.
        with suppress(ValidationError):
            if (admission := self._read(entry, Admission)) and now() < admission.expires_at:
                return
        if self.exists(job_id):
            self.objects.replace(entry, b"", durable=False)
        self.tidy(job_id)

    def _purge(self, job_id: str) -> None:
        self.objects.delete_below(f"jobs/{job_id}")
        self._unindex(job_id)

    def _unindex(self, job_id: str) -> None:
        for index in INDEXES:
            self.objects.delete(f"index/{index}/{job_id}")

    def _has(self, key: str) -> bool:
        return self.objects.modified(key) is not None

    def _read(self, key: str, model: type[Stored]) -> Stored | None:
        content = self.objects.read(key)
        return None if content is None else model.model_validate_json(content)


def _lease_key(job_id: str, attempt: int) -> str:
    return f"jobs/{job_id}/lease-{attempt}.json"


def _result_key(job_id: str, attempt: int) -> str:
    return f"jobs/{job_id}/result-{attempt}.hopmap"
