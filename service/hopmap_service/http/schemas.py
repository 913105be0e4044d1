"""The bodies and parameters of the API, from which openapi.yaml is generated."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from hopmap.options import Options
from hopmap.summary import Summary
from hopmap_worker.problems import Problem
from hopmap_worker.queue.submission import Submission
from hopmap_worker.store.records import JOB_ID, Progress, Status

MAX_WAIT_SECONDS = 60

JobId = Annotated[
    str, Field(pattern=f"^{JOB_ID.pattern}$", examples=["06651e9a3c5d80f3b1c07a52d94e6b18a0c4d7"])
]
VertexId = str | int
Upload = Annotated[Any, WithJsonSchema({"type": "string", "format": "binary"})]


class Schema(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class JobPath(Schema):
    id: JobId


class VertexPath(JobPath):
    vertex: str
    """The vertex's id, percent-encoded."""


class WaitQuery(Schema):
    model_config = ConfigDict(extra="forbid")

    wait: float = Field(default=0, ge=0, le=MAX_WAIT_SECONDS)
    """Hold the reply until the job ends, for at most this many seconds."""


class PlotQuery(Schema):
    color: str | None = Field(default=None, examples=["in_degree"])
    """A column of the vertex table. By default the density, or else the in-degree."""


class ListQuery(Schema):
    model_config = ConfigDict(extra="forbid")

    status: Status | None = None
    name: str | None = None
    """The whole name, exactly."""
    tag: list[str] = Field(default=[], max_length=20)
    """If repeated, the job must have them all."""
    search: str | None = Field(default=None, max_length=200)
    """Part of the name or of a tag, in either case. A page may be short without being the last."""
    limit: int = Field(default=50, ge=1, le=500)
    cursor: JobId | None = None
    """The `next_cursor` of the page before."""


class SubmitHeaders(Schema):
    key: Annotated[str, Field(min_length=1, max_length=255)] | None = Field(
        default=None, alias="Idempotency-Key"
    )
    """The same request under the same key gives the same job. Another request gets 422."""


class SparseRows(Schema):
    """A square matrix in compressed sparse row form."""

    indptr: list[int]
    indices: list[int]
    data: list[float] | None = None


class JsonJob(Submission, Options):
    """Options, and one of `points`, `adjacency`, `neighbors`, `edges`, `source`, `input_from`."""

    points: list[list[float]] | None = None
    """A row of coordinates for each point."""
    adjacency: list[list[float]] | SparseRows | None = None
    """A square matrix whose row i marks those whom i lists."""
    neighbors: list[list[VertexId | None]] | dict[str, list[Any]] | None = None
    """Each vertex's list, by row number or by id; or an object of `indices` and `distances`."""
    edges: list[list[VertexId | float]] | None = None
    """Source, target and maybe a value."""
    ids: list[VertexId] | None = None
    """The name of each row."""
    labels: dict[str, list[Any]] | None = None
    """Columns to carry into the result. One of them holds the ids."""


class UploadJob(Submission, Options):
    """A file, with options as fields. Lists are comma-separated or repeated."""

    file: Upload = None
    """Points or a graph, in any supported format. Repeat it for the parts of one table."""
    ids: Upload = None
    """A file with the name of each row."""
    labels: Upload = None
    """A table keyed by id, whose columns are carried into the result."""


class Job(Schema):
    id: JobId
    status: Status
    progress: Progress
    name: str | None
    """As given, or else that of the file."""
    tags: list[str]
    team: str | None
    """Of the token that submitted it."""
    source: str | None
    keep_input: bool
    input_from: JobId | None
    onto: JobId | None
    align_to: JobId | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    attempts: int
    """How often a worker has started the job."""
    options: Options
    """As sent, with defaults; once the job has succeeded, as they took effect."""
    summary: Summary | None
    seconds: dict[str, float]
    """The time that each stage took, once the job has ended."""
    error: Problem | None
    links: dict[str, str]
    """The paths of what can be fetched or done now."""


class JobPage(Schema):
    jobs: list[Job]
    """Newest first."""
    next_cursor: JobId | None
    """Null on the last page."""


class JobResult(Schema):
    summary: Summary
    vertices: dict[str, list[Any]]
    """An array for each column, in the order of the input's rows."""


class EdgeColumns(Schema):
    source: list[str]
    target: list[str]
    confidence: list[float] | None = None
    """Present where the direction was recovered."""


class Neighbor(Schema):
    id: str
    row: int
    distance: float | None = None
    """Present where distances are known."""
    rank: int | None = None
    """The place in its list, from 0 for the nearest. Present where the order is known."""
    confidence: float | None = None
    """Present where the direction was recovered."""


class Vertex(Schema):
    row: int
    """Its position in the vertex table, from 0."""
    vertex: dict[str, Any]
    """Its value in each column."""
    lists: list[Neighbor]
    """Nearest first, where distances or ranks are known."""
    listed_by: list[Neighbor]
    """A copy of a point is listed by all who list the first row with that point."""


class Health(Schema):
    status: Literal["ok"] = "ok"


class Checks(Schema):
    store: bool
    """The data directory can be written and has room."""
    broker: bool
    """The broker answers."""
    workers: bool
    """A job slot is alive."""


class Readiness(Health):
    checks: Checks


class Unreadiness(Problem):
    checks: Checks
