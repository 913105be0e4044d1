"""One analysis from end to end: read the input, link it, run the stages, return the result."""

from collections.abc import Callable
from functools import cache
from os import PathLike
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from hopmap.graph.inspection import Plan, inspect
from hopmap.graph.linking import Linked, link
from hopmap.graph.points import grey_images
from hopmap.graph.structure import with_data
from hopmap.limits import Limits
from hopmap.options import Options
from hopmap.pipeline import Findings, run_stages, workload
from hopmap.progress import Stages
from hopmap.reading import read
from hopmap.reading.dataset import Dataset
from hopmap.result import Result
from hopmap.summary import (
    InputSummary,
    Summary,
)


def analyze(
    path: str | PathLike[str] | None = None,
    *,
    points: Any = None,
    adjacency: Any = None,
    neighbors: Any = None,
    edges: Any = None,
    ids: Any = None,
    labels: Any = None,
    progress: Callable[[str, float], None] | None = None,
    **options: Any,
) -> Result:
    """Recover density, dimension, direction and maps from a kNN graph or from points.

    Give exactly one input: a file, or `points`, `adjacency`, `neighbors` or `edges`. `ids` names
    the rows, and `labels` is a table, keyed by id, to carry into the result. `progress` is called
    with the running stage and the finished share of the whole. The other keywords are the fields
    of `Options`. Raises `InvalidInput` if the data or an option cannot be used.
    """
    asked, limits = Options.parse(options), Limits()
    stages = Stages(workload(asked), progress)
    stages.begin("reading")
    dataset = read(
        path,
        points=points,
        adjacency=adjacency,
        neighbors=neighbors,
        edges=edges,
        ids=ids,
        labels=labels,
        options=asked,
        limits=limits,
    )
    plan = inspect(dataset, asked, limits)
    linked = link(plan, stages.begin("graph"))
    # From here on the dense products are small, and idle BLAS threads would spin against ours.
    with _thread_pools().limit(limits=1, user_api="blas"):
        result = _result(dataset, plan, linked, run_stages(plan, linked, stages))
    stages.finish()
    return result


def _result(dataset: Dataset, plan: Plan, linked: Linked, found: Findings) -> Result:
    graph, vertex, options = found.graph, linked.vertex, plan.options
    described = InputSummary(
        kind=dataset.kind,
        vertices=len(dataset.ids),
        edges=int(linked.graph.out_degree @ graph.weights),
        directed=plan.directed,
        k=plan.k,
        components=len(graph.sizes),
        notes=dataset.notes + plan.notes,
        search=linked.search,
    )
    summary = Summary.model_validate(
        {"input": described, **found.sections, "warnings": found.warnings}
    )
    images = None
    if dataset.points is not None and options.image_size:
        images = grey_images(dataset.points, options.image_size)
    arcs = linked.arcs_by_row(graph)
    return Result(
        options=options,
        summary=summary.model_dump(),
        id_column=dataset.ids,
        labels=dataset.labels,
        component=graph.component[vertex],
        in_degree=(graph.weights @ graph.arcs)[vertex],
        graph=with_data(arcs, np.ones(arcs.nnz, np.float32)),
        distances=None if graph.distances is None else graph.distances[arcs.data],
        confidence=None if found.confidence is None else found.confidence[arcs.data],
        dimension=found.dimension,
        sweep={k: layout[vertex] for k, layout in found.sweep.items()} or None,
        images=images,
        **{name: values[vertex] for name, values in found.columns.items()},
    )


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
