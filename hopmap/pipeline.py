"""The stages in their order: direction → dimension → density → embedding, and the eigenmap."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from hopmap.density import estimate_density, estimate_radius
from hopmap.dimension import estimate_dimension
from hopmap.direction import recover_direction
from hopmap.eigenmap.stage import eigenmap
from hopmap.embedding import embed
from hopmap.graph.diagnosis import diagnose
from hopmap.graph.inspection import Plan
from hopmap.graph.linking import Linked
from hopmap.graph.structure import Graph
from hopmap.options import Options
from hopmap.progress import Progress, Stages, portion
from hopmap.solvers.arrangement import aligned
from hopmap.summary import (
    Caveat,
    DensitySummary,
    DimensionSummary,
    DirectedSummary,
    EigenmapSummary,
    Section,
    SweepStep,
)


@dataclass
class Findings:
    """What the stages have found so far."""

    graph: Graph
    confidence: np.ndarray | None = None
    dimension: float | None = None
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    """Values of the vertices, under their names in `Result`."""
    sweep: dict[int, np.ndarray] = field(default_factory=dict)
    sections: dict[str, Section] = field(default_factory=dict)
    """Each stage's part of the `Summary`."""
    warnings: list[Caveat] = field(default_factory=list)


def workload(options: Options) -> dict[str, float]:
    """The stages that must run, in order, with their rough shares of the time."""
    wanted: set[str] = {"reading", "graph", *options.compute}
    if "embedding" in wanted:
        wanted.add("density")
    if "density" in wanted:
        wanted.add("dimension")
    if "dimension" in wanted:
        wanted.add("directed")
    shares = {"reading": 1, "graph": 2, "directed": 1, "dimension": 1, "density": 2}
    shares |= {"embedding": 12, "eigenmap": 1 + len(options.sweep)}
    return {stage: share for stage, share in shares.items() if stage in wanted}


def run_stages(plan: Plan, linked: Linked, stages: Stages) -> Findings:
    found = Findings(linked.graph)
    if "directed" in stages:
        _direct(plan, found, stages.begin("directed"))
    if plan.not_knn:
        found.warnings = [plan.not_knn]
    else:
        found.warnings = diagnose(found.graph, find_cuts="density" in stages)
    if "dimension" in stages:
        stages.begin("dimension")
        found.sections["dimension"] = summary = _dimension(plan, linked.graph, found.graph)
        found.dimension = summary.estimate
    if "density" in stages:
        radius = _density(plan, found, stages.begin("density"))
        if "embedding" in stages:
            _embed(plan.options, found, radius, stages.begin("embedding"))
    if "eigenmap" in stages:
        _eigenmaps(plan.options, linked, found, stages.begin("eigenmap"))
    return found


def _direct(plan: Plan, found: Findings, progress: Progress) -> None:
    options, graph = plan.options, found.graph
    if graph.directed or plan.not_knn:
        found.sections["directed"] = DirectedSummary(
            method="given",
            edges=int(graph.out_degree @ graph.weights),
            reason=None if graph.directed else "Only a kNN graph has a direction to recover.",
        )
        return
    direction = recover_direction(
        graph,
        method=options.direction_method,
        dimension=options.dimension,
        seed=options.seed,
        progress=progress,
    )
    found.graph, found.confidence = direction.graph, direction.confidence
    found.sections["directed"] = direction.summary


def _dimension(plan: Plan, given: Graph, directed: Graph) -> DimensionSummary:
    if plan.options.dimension:
        return DimensionSummary(estimate=plan.options.dimension, method="given")
    if plan.not_knn:
        return DimensionSummary(reason="Only a kNN graph reveals a dimension.")
    method = plan.options.dimension_method
    # `overlap` reads an undirected graph as it is, free of the errors of a recovered direction.
    return estimate_dimension(given if method == "overlap" else directed, method=method)


def _density(plan: Plan, found: Findings, progress: Progress) -> np.ndarray:
    """Estimate the density if it was asked for, and return the radii that the embedding needs."""
    options, graph = plan.options, found.graph
    if plan.not_knn or not found.dimension:
        reason = "Only a kNN graph reveals a density." if plan.not_knn else "It needs a dimension."
        found.sections["density"] = DensitySummary(reason=reason)
        return np.ones(graph.n)
    raw = estimate_radius(
        graph,
        method=options.density_method,
        dimension=found.dimension,
        progress=portion(progress, 0, 0.5),
    )
    if "density" in options.compute:
        given, report = options.dimension is not None, portion(progress, 0.5, 1)
        density = estimate_density(graph, raw, dimension_given=given, progress=report)
        found.sections["density"] = density.summary
        found.columns |= {
            "log_density": density.log_density,
            "density_percentile": density.percentile,
            "radius": density.radius,
        }
    return raw.radius


def _embed(options: Options, found: Findings, radius: np.ndarray, progress: Progress) -> None:
    embedding = embed(
        found.graph,
        radius,
        method=options.embedding_method,
        dimension=found.dimension,
        n_components=options.n_components,
        seed=options.seed,
        progress=progress,
    )
    found.columns["embedding"] = embedding.coordinates
    found.sections["embedding"] = embedding.summary


def _eigenmaps(options: Options, linked: Linked, found: Findings, progress: Progress) -> None:
    solve = partial(
        eigenmap, n_components=options.n_components, laplacian=options.laplacian, seed=options.seed
    )
    sweep, steps = list(dict.fromkeys(options.sweep)), []
    share = 1 / (1 + len(sweep))
    main = solve(linked.graph, progress=portion(progress, 0, share))
    for done, k in enumerate(sweep, 1):
        graph, vertex = linked.graph_at(k)
        other = solve(graph, progress=portion(progress, done * share, (done + 1) * share))
        found.sweep[k] = aligned(other.coordinates[vertex], main.coordinates, scaling=True)
        steps.append(SweepStep(k=k, eigenvalues=other.eigenvalues))
    found.columns["eigenmap"] = main.coordinates
    found.sections["eigenmap"] = EigenmapSummary(
        laplacian=options.laplacian, eigenvalues=main.eigenvalues, sweep=steps
    )
