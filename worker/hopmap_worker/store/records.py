"""The records in a job's folder. Later releases must read them: add fields only with defaults."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from hopmap.options import Options
from hopmap.summary import Summary
from hopmap_worker.problems import Problem

FORMAT = 1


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


class Progress(BaseModel):
    """The stage that is running, and the finished share of the whole job."""

    model_config = ConfigDict(frozen=True)

    stage: str
    fraction: float


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT


class Request(Record):
    """What was asked. Written once, before the job is acknowledged."""

    created_at: datetime = Field(default_factory=now)
    options: Options
    name: str | None = None
    input_bytes: int
    key: str | None = None
    """The SHA-256 of the idempotency key."""


class Lease(Record):
    """One attempt's claim on a job. The only record that is ever replaced."""

    attempt: int
    worker: str
    started_at: datetime
    expires_at: datetime
    progress: Progress = Progress(stage="starting", fraction=0)
    state: Literal["held", "crashed", "handed_back"] = "held"

    @property
    def is_live(self) -> bool:
        return self.state == "held" and now() < self.expires_at


class Outcome(Record):
    """How a job ended. Success, failure and cancellation race to write it, once."""

    status: Status
    finished_at: datetime = Field(default_factory=now)
    attempt: int | None = None
    """The attempt whose result stands."""
    options: Options | None = None
    summary: Summary | None = None
    seconds: dict[str, float] = {}
    error: Problem | None = None


class Reservation(Record):
    """The job that an idempotency key stands for."""

    job_id: str
    fingerprint: str
