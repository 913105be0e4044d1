"""One analysis from end to end: read the input, link it, run the stages, return the result."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pkgutil import resolve_name
from typing import Any, Unpack

import numpy as np

from hopmap.aligning.earlier import Earlier
from hopmap.errors import HopmapWarning, InvalidInput
from hopmap.findings import Findings
from hopmap.graph.diagnosis import diagnose
from hopmap.graph.inspection import Plan, inspect
from hopmap.graph.linking import link
from hopmap.graph.points import grey_images
from hopmap.graph.structure import with_data
from hopmap.graph.summary import GraphSummary, InputSummary
from hopmap.options import OptionKeywords, Options, spell_out_options
from hopmap.reading import read
from hopmap.reading.dataset import Dataset
from hopmap.result import Result
from hopmap.runtime.limits import Limits
from hopmap.runtime.memory import release_freed_memory
from hopmap.runtime.progress import Progress, Tracker
from hopmap.runtime.threads import serial_blas
from hopmap.section import Section
from hopmap.stages import Stage, columns_of, schedule
from hopmap.summary import Summary


@spell_out_options
def analyze(
    path: Any = None,
    *,
    points: Any = None,
    adjacency: Any = None,
    neighbors: Any = None,
    edges: Any = None,
    ids: Any = None,
    labels: Any = None,
    onto: Result | None = None,
    align_to: Result | None = None,
    progress: Callable[[str, float], None] | None = None,
    approve: Callable[[Plan], None] | None = None,
    options: Options | None = None,
    **keywords: Unpack[OptionKeywords],
) -> Result:
    """Recover density, dimension, direction and maps from a kNN graph or from points.

    Give exactly one input: `path`, or `points`, `adjacency`, `neighbors` or `edges`. `path` is a
    file, a folder or a list of the parts of one table, or an AnnData.

    `ids` names the rows, and `labels` is a table, keyed by id, to carry into the result. With
    `onto`, the rows are placed onto that result; with `align_to`, the new result keeps its map,
    cluster numbers and density scale. `progress` is called with the running stage and the finished
    share of the whole. `approve` is shown the input of an analysis once it is read, and may raise
    to stop there. The other keywords are the fields of `Options`, and overrule those in `options`.
    Raises `InvalidInput` if the data or an option cannot be used.
    """
    asked, limits = Options.parse(keywords, defaults=options), Limits.from_environment()
    _check_reused(onto, align_to)
    if onto is None:
        shares = {"graph": 2.0} | {stage.name: stage.share for stage in schedule(asked.stages)}
    else:
        shares, settled = {"placing": 4.0}, onto.placer.reception.settle(asked)
    tracker = Tracker({"reading": 1.0} | shares, progress)
    tracker.begin("reading")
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
        known=None if onto is None else onto.placer.known,
    )
    with serial_blas():
        if onto is None:
            found = _linked(dataset, asked, align_to, limits, tracker, approve)
            # The graph now holds all that the links said.
            dataset = replace(dataset, links=None, positions=None)
            result = _analyze(dataset, found, tracker)
        else:
            result = onto.placer.place(dataset, settled, tracker.begin("placing"))
    if result.points is not None and not isinstance(path, str | PathLike):
        # The caller may go on to change the array.
        result = replace(result, points=result.points.copy())
    tracker.finish()
    for caveat in result.summary["warnings"]:
        warnings.warn("{message} ({code})".format(**caveat), HopmapWarning, stacklevel=2)
    return result


def _check_reused(onto: object, align_to: object) -> None:
    if onto is not None and align_to is not None:
        raise InvalidInput(
            "onto places rows on an old map, and align_to makes a new one; give one of them"
        )
    for name, value in (("onto", onto), ("align_to", align_to)):
        if not isinstance(value, Result | None):
            raise InvalidInput(
                f"{name}={value!r:.60} is not valid: give a Result, such as hopmap.load(path)"
            )


def _linked(
    dataset: Dataset,
    asked: Options,
    align_to: Result | None,
    limits: Limits,
    tracker: Tracker,
    approve: Callable[[Plan], None] | None,
) -> Findings:
    earlier = None if align_to is None else Earlier.match(align_to, dataset.ids)
    if earlier:
        asked = earlier.settle(asked, is_points=dataset.points is not None)
    plan = inspect(dataset, asked, limits)
    if approve:
        approve(plan)
    linked = link(plan, dataset.ids, tracker.begin("graph"))
    return Findings(
        plan=replace(plan, links=None, values=None),
        linked=linked,
        graph=linked.graph,
        ids=dataset.ids,
        labels=dataset.labels,
        earlier=earlier and earlier.by_vertex(linked.vertex),
    )


def _analyze(dataset: Dataset, found: Findings, tracker: Tracker) -> Result:
    sections: dict[str, Section | None] = {}
    for stage in schedule(found.options.stages):
        release_freed_memory(found.graph.arcs.nnz)
        sections[stage.name] = _run(stage, found, tracker.begin(stage.name))
        if stage.name == "dimension" and found.graph is not found.linked.graph:
            # No later stage reads the pairs of the undirected graph.
            found.linked.graph.forget("mirror", "shared")
    if found.earlier:
        sections["aligned"] = found.earlier.summary(found.columns, len(dataset.ids))
    not_knn, find_cuts = found.plan.not_knn, found.radius is not None
    found.warnings[:0] = [not_knn] if not_knn else diagnose(found.graph, find_cuts)
    return _result(dataset, found, _summary(dataset, found, sections))


def _run(stage: Stage, found: Findings, progress: Progress) -> Section | None:
    if found.earlier and stage.aligned:
        return resolve_name(stage.aligned)(found, found.earlier, progress)
    return resolve_name(stage.function)(found, progress)


def _summary(dataset: Dataset, found: Findings, sections: dict[str, Section | None]) -> Summary:
    plan, graph = found.plan, found.linked.graph
    described = InputSummary(
        kind=dataset.kind,
        vertices=len(dataset.ids),
        edges=int(graph.out_degree @ graph.weights),
        directed=plan.directed,
        k=plan.k,
        components=len(graph.sizes),
        notes=dataset.notes + plan.notes,
        search=found.linked.search,
        graph=GraphSummary(
            **dict(plan.evidence),
            ranked=plan.has_order,
            returned=2 - graph.union.nnz / graph.arcs.nnz,
            never_listed=float(np.mean(graph.in_degree == 0)),
        ),
    )
    return Summary(input=described, **sections, warnings=found.warnings)


def _result(dataset: Dataset, found: Findings, summary: Summary) -> Result:
    """What was found of the vertices, for the caller's rows."""
    graph, vertex, options = found.graph, found.linked.vertex, found.options
    images = None
    if dataset.points is not None and options.image_size:
        images = grey_images(dataset.points, options.image_size)
    values = found.columns | {"component": graph.component, "in_degree": graph.weights @ graph.arcs}
    wanted = [column.name for column in columns_of(options.stages) if column.name in values]
    arcs = found.linked.arcs_by_row(graph)
    return Result(
        options=options,
        summary=summary.model_dump(),
        id_column=dataset.ids,
        labels=dataset.labels,
        columns={name: values[name][vertex] for name in wanted},
        tables=found.tables,
        graph=with_data(arcs, np.ones(arcs.nnz, np.float32)),
        distances=None if graph.distances is None else graph.distances[arcs.data],
        ranks=None if graph.ranks is None else graph.ranks[arcs.data],
        confidence=None if found.confidence is None else found.confidence[arcs.data],
        sweep={k: layout[vertex] for k, layout in found.sweep.items()} or None,
        images=images,
        points=dataset.points,
        coordinates=dataset.coordinates,
    )
