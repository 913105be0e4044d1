"""The stored records. Later releases must read them, so add fields only with defaults.

A field that this release does not know is ignored, since a newer one may share the store.
"""

import re
import secrets
import time
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from hopmap.options import Options
from hopmap.output.saved import known_fields
from hopmap.summary import Summary
from hopmap_worker.problems import Problem
from hopmap_worker.store.objects import Objects

FORMAT = 2
JOB_ID = re.compile(r"[0-9a-f]{38}")


def new_job_id() -> str:
    """Microseconds since 1970, so that ids sort by time, then 96 random bits."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(12)}"


def earliest_id(seconds: float) -> str:
    """What every id made from that time on sorts after."""
    return f"{max(0, int(seconds * 1e6)):014x}"


def time_of(job_id: str) -> float:
    return int(job_id[:14], 16) / 1e6


def _tolerant(model: type[BaseModel]) -> BeforeValidator:
    return BeforeValidator(
        lambda stored: known_fields(model, stored) if isinstance(stored, dict) else stored
    )


def now() -> datetime:
    return datetime.now(UTC)


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def is_final(self) -> bool:
        return self not in (Status.QUEUED, Status.RUNNING)


class Kind(StrEnum):
    ANALYSIS = "analysis"
    PLACEMENT = "placement"
    """New rows are placed on the parent's maps and scales."""
    ALIGNMENT = "alignment"
    """An analysis that keeps the parent's map, cluster numbers and density scale."""


class Progress(BaseModel):
    """The stage that is running, and the finished share of the whole job."""

    model_config = ConfigDict(frozen=True)

    stage: str
    fraction: float


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT

    def encode(self) -> bytes:
        return self.model_dump_json().encode()


class Admission(Record):
    """A job's entry in the open index, written before its inputs."""

    expires_at: datetime
    """If the job does not exist by then, its server has died and the inputs are removed."""
    lists: list[str] = []
    """Those of the index that it is being added to."""


class Request(Record):
    """What was asked. Written once, before the job is acknowledged."""

    created_at: datetime = Field(default_factory=now)
    kind: str = Kind.ANALYSIS
    parent: str | None = None
    """The job whose result a placement or an alignment builds on."""
    options: dict[str, Any]
    """As plain data, so that options of another release cannot make the record unreadable."""
    name: str | None = None
    tags: list[str] = []
    team: str | None = None
    input_bytes: int
    """Of what was sent, or of the input of `input_from`. A source is not measured."""
    source: str | None = None
    input_from: str | None = None
    keep_input: bool = False
    key: str | None = None
    """The SHA-256 of the idempotency key."""

    def is_visible_to(self, team: str | None) -> bool:
        return team in (None, self.team)


class Lease(Record):
    """One attempt's claim on a job. The only record that is ever replaced."""

    attempt: int
    worker: str
    started_at: datetime
    expires_at: datetime
    progress: Progress = Progress(stage="starting", fraction=0)
    state: Literal["held", "crashed", "handed_back", "outgrown"] = "held"
    """`outgrown` if the job proved too large for the slot for small ones."""

    @property
    def is_live(self) -> bool:
        return self.state == "held" and now() < self.expires_at


class Outcome(Record):
    """How a job ended. Success, failure and cancellation race to write it, once."""

    status: Status
    finished_at: datetime = Field(default_factory=now)
    attempt: int | None = None
    """The attempt whose result stands."""
    options: Annotated[Options | None, _tolerant(Options)] = None
    summary: Annotated[Summary | None, _tolerant(Summary)] = None
    seconds: dict[str, float] = {}
    error: Problem | None = None


class Reservation(Record):
    """The job that an idempotency key stands for."""

    job_id: str
    fingerprint: str


class History(NamedTuple):
    """The records of one job, at about one moment."""

    job_id: str
    request: Request
    leases: list[Lease]
    outcome: Outcome | None

    @property
    def status(self) -> Status:
        if self.outcome:
            return self.outcome.status
        return Status.RUNNING if self.leases and self.leases[-1].is_live else Status.QUEUED


Stored = TypeVar("Stored", bound=Record)


def load(objects: Objects, key: str, model: type[Stored]) -> Stored | None:
    content = objects.read(key)
    return None if content is None else model.model_validate_json(content)
