"""The table of stages.

The order of work, progress, `compute`, `Result`, the tables, the summary, OpenAPI and the viewer
all follow from it. To add a result, write its module and give it a row here. Importing the table
loads no kernel, so the API process can read it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from hopmap.clusters.summary import ClustersSummary
from hopmap.compare.summary import CompareSummary
from hopmap.density.summary import DensitySummary
from hopmap.dimension.summary import DimensionSummary
from hopmap.direction.summary import DirectedSummary
from hopmap.eigenmap.summary import EigenmapSummary
from hopmap.embedding.summary import EmbeddingSummary
from hopmap.local_dimension.summary import LocalDimensionSummary
from hopmap.outliers.summary import OutliersSummary
from hopmap.section import Section


class Role(StrEnum):
    """What a column of the vertex table is for."""

    ID = "id"
    MEASURE = "measure"
    """A quantity that is worth colouring a map by."""
    DETAIL = "detail"
    """A quantity that restates a measure."""
    CATEGORY = "category"
    LAYOUT = "layout"
    """Coordinates: (n, n_components) in Python, and a column for each axis in a table."""
    LABEL = "label"
    """The caller's own."""


@dataclass(frozen=True)
class Column:
    """A value for each vertex. An unknown one is NaN, or −1 among whole numbers."""

    name: str
    title: str
    role: Role
    description: str
    dtype: str = "float64"
    trailing: bool = False
    """It stands after the labels, so that programs which count columns find the others."""
    ends: tuple[str, str] | None = None
    """What low and high values mean, for a legend."""
    least_span: float = 0
    """A colour scale covers at least this much, so that an even quantity looks even."""
    error: str | None = None
    """The column that holds its standard error."""
    diverging: bool = False
    """0 means no difference. Colours diverge from it, and are muted within the `error`."""


@dataclass(frozen=True, kw_only=True)
class Stage:
    name: str
    """In `compute`, in the summary and in progress."""
    function: str
    """Takes the `Findings` and a `Progress`, adds its columns, and returns its `summary`."""
    aligned: str | None = None
    """Runs instead under `align_to`, and takes the `Earlier` result too."""
    needs: tuple[str, ...] = ()
    share: float
    """Of the time, roughly."""
    activity: str
    summary: type[Section]
    columns: tuple[Column, ...] = ()
    by_default: bool = True
    by_option: bool = False
    """The option of its name asks for it and for what it needs, and `compute` does not."""


GRAPH_COLUMNS = (
    Column(
        "component",
        "component",
        Role.CATEGORY,
        "The weak component, numbered from 0, largest first.",
        "int32",
    ),
    Column(
        "in_degree",
        "in-degree",
        Role.MEASURE,
        "How many rows list this one.",
        "int64",
        ends=("listed by few", "by many"),
    ),
)
"""What every result has."""

_TABLE = (
    Stage(
        name="dimension",
        function="hopmap.dimension.stage:run",
        needs=("directed",),
        share=1,
        activity="Estimating the dimension",
        summary=DimensionSummary,
    ),
    Stage(
        name="density",
        function="hopmap.density.stage:run",
        aligned="hopmap.density.aligned:run",
        needs=("dimension",),
        share=2,
        activity="Estimating the density",
        summary=DensitySummary,
        columns=(
            Column(
                "log_density",
                "log density",
                Role.MEASURE,
                "Natural log; from a graph alone, up to a constant in each component.",
                ends=("sparse", "dense"),
                least_span=0.5,
                error="log_density_error",
            ),
            Column("density_percentile", "density percentile", Role.DETAIL, "From 0 to 100."),
            Column(
                "radius",
                "radius",
                Role.DETAIL,
                "Distance to the k-th neighbour; from a graph alone, up to a factor.",
            ),
            Column(
                "log_density_error",
                "density error",
                Role.MEASURE,
                "One standard error of `log_density`.",
                trailing=True,
                ends=("sure", "unsure"),
            ),
        ),
    ),
    Stage(
        name="directed",
        function="hopmap.direction.stage:run",
        share=1,
        activity="Recovering who lists whom",
        summary=DirectedSummary,
    ),
    Stage(
        name="embedding",
        function="hopmap.embedding.stage:run",
        aligned="hopmap.embedding.aligned:run",
        needs=("density",),
        share=12,
        activity="Laying out the map",
        summary=EmbeddingSummary,
        columns=(Column("embedding", "embedding", Role.LAYOUT, "The place on the map."),),
    ),
    Stage(
        name="eigenmap",
        function="hopmap.eigenmap.stage:run",
        aligned="hopmap.eigenmap.aligned:run",
        share=1,
        activity="Solving for the eigenmap",
        summary=EigenmapSummary,
        columns=(Column("eigenmap", "eigenmap", Role.LAYOUT, "The Laplacian eigenmap."),),
    ),
    Stage(
        name="clusters",
        function="hopmap.clusters.stage:run",
        needs=("density",),
        share=1,
        activity="Finding the clusters",
        summary=ClustersSummary,
        columns=(Column("cluster", "cluster", Role.CATEGORY, "From 0, largest first.", "int32"),),
        by_default=False,
    ),
    Stage(
        name="outliers",
        function="hopmap.outliers.stage:run",
        needs=("density",),
        share=0.2,
        activity="Scoring the outliers",
        summary=OutliersSummary,
        columns=(
            Column(
                "outlier_score",
                "outlier score",
                Role.MEASURE,
                "Higher is stranger.",
                ends=("usual", "strange"),
            ),
            Column(
                "duplicate_group",
                "duplicate group",
                Role.CATEGORY,
                "Equal rows share a number, from 0, largest group first. Other rows have none.",
                "int32",
            ),
        ),
        by_default=False,
    ),
    Stage(
        name="local_dimension",
        function="hopmap.local_dimension.stage:run",
        needs=("dimension",),
        share=0.3,
        activity="Estimating the local dimension",
        summary=LocalDimensionSummary,
        columns=(
            Column(
                "local_dimension",
                "local dimension",
                Role.MEASURE,
                "Around the vertex.",
                least_span=1,
            ),
        ),
        by_default=False,
    ),
    Stage(
        name="compare",
        function="hopmap.compare.stage:run",
        needs=("clusters",),
        share=1,
        activity="Comparing the groups",
        summary=CompareSummary,
        columns=(
            Column(
                "log_ratio",
                "log ratio",
                Role.MEASURE,
                "Natural log of the second group's density over the first's, each with total 1.",
                least_span=0.5,
                error="log_ratio_error",
                diverging=True,
            ),
            Column("log_ratio_error", "log ratio error", Role.DETAIL, "One standard error."),
        ),
        by_default=False,
        by_option=True,
    ),
)

STAGES = {stage.name: stage for stage in _TABLE}
"""In the order of their columns, and of their sections in the summary."""
TASKS = [stage.name for stage in _TABLE if not stage.by_option]
"""What `compute` may ask for."""
COLUMNS = {
    column.name: column
    for column in (*GRAPH_COLUMNS, *(column for stage in _TABLE for column in stage.columns))
}


def schedule(wanted: Iterable[str]) -> list[Stage]:
    """The `wanted` stages and all that they need, each after its needs."""
    ordered: dict[str, Stage] = {}
    for name in sorted(wanted, key=list(STAGES).index):
        ordered |= {stage.name: stage for stage in (*schedule(STAGES[name].needs), STAGES[name])}
    return list(ordered.values())


def columns_of(wanted: Iterable[str]) -> list[Column]:
    """The columns of a result for which these stages were asked."""
    stages = [STAGES[name] for name in sorted(set(wanted), key=list(STAGES).index)]
    return [*GRAPH_COLUMNS, *(column for stage in stages for column in stage.columns)]
