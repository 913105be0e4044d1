"""The job protocol: admit, claim, renew, finish once, list and delete.

It needs no lock and no rename. A job exists while its `request.json` does, and has ended once its
`outcome.json` exists; every race is settled by creating an object if it is absent. A late writer
may leave objects under a deleted job, so each looks afterwards, and the reconciler sweeps up after
those that died. docs/formats.md gives the layout.
"""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count

from pydantic import ValidationError

from hopmap.errors import HopmapError
from hopmap_worker.problems import (
    STORAGE_FULL,
    Problem,
    Refusal,
    StorageUnavailable,
    is_storage_full,
)
from hopmap_worker.settings import Settings
from hopmap_worker.store.bucket import Bucket
from hopmap_worker.store.folder import Folder
from hopmap_worker.store.index import BY_STATUS, OPEN, Index, entry, lists_of
from hopmap_worker.store.inputs import Inputs, StoredInputs
from hopmap_worker.store.keys import Keys
from hopmap_worker.store.ledger import Ledger
from hopmap_worker.store.location import Address
from hopmap_worker.store.objects import Objects
from hopmap_worker.store.presence import Presence
from hopmap_worker.store.records import (
    FORMAT,
    JOB_ID,
    Admission,
    History,
    Lease,
    Outcome,
    Record,
    Request,
    Status,
    load,
    now,
)
from hopmap_worker.store.results import Results

log = logging.getLogger(__name__)

STAMP = "format.json"
PREFIXES = ("jobs", "index", "keys", "staging", "slots", "ledger", "broker")
OWN_NAMES = {STAMP, "lock", "cache", *PREFIXES}
TRIES = 3
ADMISSION_SECONDS = 120
SLOWEST_BYTES_PER_SECOND = 2**20
"""With `ADMISSION_SECONDS`, how long an admission may take before it counts as abandoned."""


def open_store(settings: Settings, patience: float = 0) -> "Store":
    """While a bucket is away, each operation keeps trying for `patience` seconds."""
    if isinstance(settings.data_dir, Address):
        return Store(Bucket(settings.data_dir, settings.local_dir, patience))
    return Store(Folder(settings.data_dir))


class Store:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self.inputs, self.results = StoredInputs(objects), Results(objects)
        self.index, self.keys = Index(objects), Keys(objects)
        self.ledger, self.presence = Ledger(objects), Presence(objects)

    def prepare(self) -> None:
        """Create what is missing, make it private, and check that this release can read it."""
        self.objects.connect()
        # The stamp is written first and read last, so a process that starts alongside is no clash.
        present = set(self.objects.names(""))
        stored_format = self.stored_format()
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
        if stored_format == 1:
            # Its index listed jobs by status alone.
            for job_id in self.ids():
                self.index.add(job_id, self._lists(job_id))
        if stored_format != FORMAT:
            self.objects.replace(STAMP, Record().encode())
        # Others may rely on reaching a folder that also holds the user's own files.
        self.objects.make_private(PREFIXES, whole=present <= OWN_NAMES | {"lost+found"})

    def probe(self) -> None:
        """Raises `OSError` unless a job could be written now."""
        self.objects.replace("staging/probe", b"?", durable=False)
        self.objects.delete("staging/probe")

    def stored_format(self) -> int | None:
        with suppress(ValidationError):
            stamp = load(self.objects, STAMP, Record)
            if stamp and "format" in stamp.model_fields_set:
                return stamp.format
        return None

    # Reading

    def ids(self) -> list[str]:
        """Every job, in no order. Some may be on their way in or out."""
        return list(filter(JOB_ID.fullmatch, self.objects.names("jobs")))

    def history(self, job_id: str) -> History | None:
        # The request is read last, so that a job deleted meanwhile does not look queued.
        outcome, leases, request = self.outcome(job_id), self.leases(job_id), self.request(job_id)
        return History(job_id, request, leases, outcome) if request else None

    def request(self, job_id: str) -> Request | None:
        return load(self.objects, f"jobs/{job_id}/request.json", Request)

    def outcome(self, job_id: str) -> Outcome | None:
        return load(self.objects, f"jobs/{job_id}/outcome.json", Outcome)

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
                lease = load(self.objects, _lease_key(job_id, attempt), Lease)
            except ValidationError:
                # Leases are not synced, so a power cut may leave one empty.
                long_ago = datetime.fromtimestamp(0, UTC)
                lease = Lease(attempt=attempt, worker="", started_at=long_ago, expires_at=long_ago)
            if lease is None:
                break
            leases.append(lease)
        return leases

    # Admitting

    def announce(self, job_id: str, request: Request) -> Admission:
        """Take a place in the queue. Until it expires, this keeps the inputs from being swept."""
        seconds = ADMISSION_SECONDS + request.input_bytes / SLOWEST_BYTES_PER_SECOND
        admission = Admission(
            expires_at=now() + timedelta(seconds=seconds), lists=lists_of(request)
        )
        self.objects.replace(entry(OPEN, job_id), admission.encode(), durable=False)
        self.index.add(job_id, admission.lists, durable=True)
        return admission

    def admit(self, job_id: str, request: Request, inputs: Inputs, admission: Admission) -> bool:
        """Make an announced job exist. False if a twin under the same key was first.

        Twins write the same bytes under the same id, so neither waits for the other, and a retry
        completes what a crash left half done.
        """
        try:
            self.inputs.put(job_id, inputs)
            if now() > admission.expires_at - timedelta(seconds=ADMISSION_SECONDS / 2):
                raise Refusal(
                    "storage_unavailable", "storing the input took too long; send it again"
                )
            if self.objects.create(f"jobs/{job_id}/request.json", request.encode()):
                return True
        except StorageUnavailable:
            raise  # The request may yet land, so its inputs stay until the admission expires.
        except Exception:
            if request.key is None and not self.exists(job_id):
                self._purge(job_id, admission.lists)
            raise
        self.tidy(job_id)
        return False

    # Running

    def claim(self, job_id: str, worker: str, seconds: float) -> Lease | None:
        """The next lease of a job, unless it has ended, is running or has no tries left."""
        leases = self.leases(job_id)
        if not self.is_open(job_id) or (leases and leases[-1].is_live):
            return None
        # After an outage, the holder gets the time of a lease to renew it, and keeps its work.
        is_recovering = time.monotonic() < self.objects.failed_at + seconds
        if is_recovering and leases and leases[-1].state == "held":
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
            self._drop_inputs(job_id)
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
            self._drop_inputs(job_id)
            self.results.drop_all_but(job_id, outcome.attempt)
            self.index.add(job_id, [outcome.status])
            self.index.remove(job_id, [OPEN])

    def delete(self, job_id: str) -> bool:
        """Remove a job. If this is cut short, `repair` finds the job whole or removes the rest."""
        if not self.exists(job_id):
            return False
        with suppress(ValidationError):
            if (request := self.request(job_id)) and request.key:
                self.keys.release(request.key, job_id)
        self.index.remove(job_id, [*BY_STATUS, *self._lists(job_id)])
        self.objects.delete(f"jobs/{job_id}/request.json", durable=True)
        self.objects.delete_below(f"jobs/{job_id}")
        log.info("job deleted", extra={"job_id": job_id})
        return True

    def repair(self, job_id: str) -> None:
        """Index a job that the index lacks, or remove what is left of one that does not exist."""
        admission = None
        # The entry is written before anything else of a job, so it is read before the request.
        with suppress(ValidationError):
            admission = load(self.objects, entry(OPEN, job_id), Admission)
        if admission and now() < admission.expires_at:
            return
        if self.exists(job_id):
            self.index.add(job_id, [*self._lists(job_id), OPEN])
            self.tidy(job_id)
        else:
            self._purge(job_id, admission.lists if admission else [])

    def _purge(self, job_id: str, lists: Iterable[str] = ()) -> None:
        self.objects.delete_below(f"jobs/{job_id}")
        self.index.remove(job_id, [*lists, *BY_STATUS])

    def _lists(self, job_id: str) -> list[str]:
        with suppress(ValidationError):
            if request := self.request(job_id):
                return lists_of(request)
        return []

    def _drop_inputs(self, job_id: str) -> None:
        if not ((request := self.request(job_id)) and self.inputs.are_kept(job_id, request)):
            self.inputs.drop(job_id)

    def _has(self, key: str) -> bool:
        return self.objects.modified(key) is not None


def _lease_key(job_id: str, attempt: int) -> str:
    return f"jobs/{job_id}/lease-{attempt}.json"
