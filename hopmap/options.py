"""The options of an analysis: one flat model behind HTTP, the command line and Python."""

import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypedDict, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    FailFast,
    Field,
    ValidationError,
    field_validator,
)
from pydantic_core import ErrorDetails

from hopmap.eigenmap.summary import Laplacian
from hopmap.errors import InvalidInput
from hopmap.stages import STAGES, TASKS

if TYPE_CHECKING:
    Task = str
else:
    Task = Literal[*TASKS, "all"]
Kind = Literal["points", "adjacency", "neighbors", "edges"]
Metric = Literal["euclidean", "cosine", "haversine"]
Distances = Literal["ignore", "rank", "plain", "squared", "cosine", "similarity"]
DimensionMethod = Literal["auto", "overlap", "doubling", "distance"]
DensityMethod = Literal["auto", "balance", "path", "distance"]
DirectionMethod = Literal["auto", "shared", "learned", "ordinal"]
EmbeddingMethod = Literal["auto", "mds", "ordinal", "tsne"]


def _split_commas(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


def _refuse_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("give a number")
    return value


CommaSeparated = BeforeValidator(_split_commas)
NotBoolean = BeforeValidator(_refuse_boolean)
NeighborCount = Annotated[int, Field(ge=1), NotBoolean]


class Options(BaseModel):
    """What to compute, by which method, and how to read the input."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    compute: Annotated[list[Task], FailFast(), Field(min_length=1), CommaSeparated] = Field(
        default=[stage.name for stage in STAGES.values() if stage.by_default]
    )
    """The results to return, or `all`."""
    k: NeighborCount | None = None
    """Neighbours per vertex, itself not counted. Measured from a graph; grows with n for points."""
    dimension: Annotated[float, Field(ge=0.5, le=1000), NotBoolean] | None = None
    """The intrinsic dimension, if you know it. Estimated otherwise."""
    n_components: Annotated[int, Field(ge=1, le=64), NotBoolean] = 2
    """Columns of the embedding and of the eigenmap."""
    metric: Metric = "euclidean"
    """How to compare points. `haversine` takes longitude and latitude in degrees."""
    distances: Distances | None = None
    """What a graph's values are: `plain`, `squared`, `cosine` (1 − similarity) or `similarity`.
    `rank` uses only the order of each list, and `ignore` the links alone. The default is `plain`
    for points, and for a graph `rank` if its order tells nearness."""
    dimension_method: DimensionMethod = "auto"
    """`auto` is `distance` where distances are known, else `overlap`."""
    density_method: DensityMethod = "auto"
    """`auto` is `distance` where distances are known, else `balance`."""
    direction_method: DirectionMethod = "auto"
    """How to recover who lists whom from an undirected graph."""
    embedding_method: EmbeddingMethod = "auto"
    """`auto` chooses by the dimension and by the share of neighbours that each map keeps."""
    laplacian: Laplacian = "normalized"
    """The eigenmap solves Lf = λDf if `normalized`, else Lf = λf, with L = D − W."""
    sweep: Annotated[list[NeighborCount], FailFast(), Field(max_length=16), CommaSeparated] = Field(
        default=[]
    )
    """Further values of k at which to compute the eigenmap. Needs points or distances."""
    resolution: Annotated[float, Field(ge=0.01, le=100), NotBoolean] = 1.0
    """Above 1 gives more clusters, and below 1 fewer."""
    compare: Annotated[str, Field(min_length=1)] | None = None
    """A label with two values: find where the second, in sorted order, is denser than the first.
    It brings the clusters with it."""
    image_shape: Annotated[str, Field(pattern=r"^[1-9][0-9]{0,3}x[1-9][0-9]{0,3}$")] | None = None
    """Height x width, such as `8x8`, if each point is an image that the viewer should show."""
    seed: Annotated[int, Field(ge=0, le=2**32 - 1), NotBoolean] = 0
    """The same input, options, version and machine give the same result."""

    kind: Kind | None = None
    """What the file holds. Recognised from its content by default."""
    key: str | None = None
    """The array to read from a file that holds several, such as `I` or `obsm/X_pca`."""
    distance_key: str | None = None
    """The array or column that holds the distances."""
    delimiter: Annotated[str, Field(min_length=1, max_length=2)] | None = None
    """The character between the cells of a text file. Recognised by default."""
    id_column: str | None = None
    """The column that names each row."""
    source_column: str | None = None
    """The column of an edge list that says who lists."""
    target_column: str | None = None
    """The column of an edge list that says who is listed."""
    label_columns: Annotated[list[str], FailFast(), CommaSeparated] = Field(default=[])
    """Columns of the input to carry into the result."""

    @field_validator("compute")
    @classmethod
    def _spell_out_all(cls, tasks: list[Task]) -> list[Task]:
        return list(TASKS) if "all" in tasks else tasks

    @property
    def stages(self) -> list[str]:
        """The stages whose results are returned: `compute`, and those that options ask for."""
        asked = [
            stage for stage in STAGES.values() if stage.by_option and getattr(self, stage.name)
        ]
        return [*self.compute, *(name for stage in asked for name in (*stage.needs, stage.name))]

    @property
    def image_size(self) -> tuple[int, int] | None:
        """The height and width that `image_shape` spells."""
        if self.image_shape is None:
            return None
        height, width = self.image_shape.split("x")
        return int(height), int(width)

    @classmethod
    def parse(cls, values: Mapping[str, Any], *, defaults: Self | None = None) -> Self:
        """Validate `values`, raising `InvalidInput` with every fault in one message."""
        if not isinstance(defaults, cls | None):
            raise InvalidInput(f"options={defaults!r:.60} is not valid: give a hopmap.Options")
        try:
            return cls.model_validate(dict(defaults or ()) | dict(values))
        except ValidationError as error:
            raise InvalidInput("; ".join(map(cls._explain, error.errors()[:5]))) from None

    @classmethod
    def _explain(cls, fault: ErrorDetails) -> str:
        name = fault["loc"][0] if fault["loc"] else "options"
        if fault["type"] == "extra_forbidden":
            return f"{name!r:.60} is not an option; choose from {', '.join(cls.model_fields)}"
        remedy = fault["msg"].removeprefix("Value error, ")
        return f"{name}={fault['input']!r:.60} is not valid: {remedy}"


_NAMES = list(Options.model_fields)
READING_OPTIONS = _NAMES[_NAMES.index("kind") :]
"""Those that say how to read the input, and not what to do with it."""


class OptionKeywords(TypedDict, total=False):
    """The fields of `Options` as an editor sees them. A test keeps the two alike."""

    compute: Sequence[Task]
    k: int | None
    dimension: float | None
    n_components: int
    metric: Metric
    distances: Distances | None
    dimension_method: DimensionMethod
    density_method: DensityMethod
    direction_method: DirectionMethod
    embedding_method: EmbeddingMethod
    laplacian: Laplacian
    sweep: Sequence[int]
    resolution: float
    compare: str | None
    image_shape: str | None
    seed: int
    kind: Kind | None
    key: str | None
    distance_key: str | None
    delimiter: str | None
    id_column: str | None
    source_column: str | None
    target_column: str | None
    label_columns: Sequence[str]


Function = TypeVar("Function", bound=Callable[..., Any])


def spell_out_options(function: Function) -> Function:
    """Show the options that `function` takes as `**keywords` in its signature and its help."""
    signature, fields = inspect.signature(function), Options.model_fields
    *own, _ = signature.parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    own += [inspect.Parameter(name, keyword, default=fields[name].default) for name in fields]
    function.__signature__ = signature.replace(parameters=own)  # type: ignore[attr-defined]
    entries = [
        f"{name}\n{textwrap.indent(field.description or '', '    ')}"
        for name, field in fields.items()
    ]
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *entries])
    return function
