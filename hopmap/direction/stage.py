"""The direction stage, and the choice between its methods."""

from dataclasses import dataclass
from math import exp

import numpy as np

from hopmap.direction.learned import learned_probability
from hopmap.direction.ordinal import ordinal_probability
from hopmap.direction.probability import nearest_probability
from hopmap.direction.selection import best_lists
from hopmap.direction.summary import DirectedSummary
from hopmap.findings import Findings
from hopmap.graph.structure import Graph
from hopmap.options import DirectionMethod
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.solvers.overlap import is_informative, read_overlap

# Past any of these, `auto` keeps to `learned`: a layout would gain too little for its time.
_MAX_DIMENSION, _MAX_ENTRIES, _MAX_MISFIT = 5.5, 1_000_000, 0.03


@dataclass(frozen=True, kw_only=True, eq=False)
class Direction:
    graph: Graph
    """Each vertex lists k others, or all its neighbours if it has fewer."""
    confidence: np.ndarray
    """For each arc of `graph`, the probability that it is right."""
    summary: DirectedSummary


def run(found: Findings, progress: Progress) -> DirectedSummary:
    options, graph = found.options, found.graph
    if graph.directed or found.plan.not_knn:
        return DirectedSummary(
            method="given",
            edges=int(graph.out_degree @ graph.weights),
            reason=None if graph.directed else "Only a kNN graph has a direction to recover.",
        )
    direction = recover_direction(
        graph,
        method=options.direction_method,
        dimension=options.dimension,
        seed=options.seed,
        progress=progress,
    )
    found.graph, found.confidence = direction.graph, direction.confidence
    return direction.summary


def recover_direction(
    graph: Graph,
    *,
    method: DirectionMethod,
    dimension: float | None,
    seed: int,
    progress: Progress = unreported,
) -> Direction:
    """Choose, for each vertex of an undirected graph, the k neighbours that it lists."""
    if method == "auto" and graph.distances is not None:
        probability = nearest_probability(graph)
        return _direction(graph, "distance", probability, probability)
    dimension = _layout_dimension(graph, method, dimension)
    learned = learned_probability(graph, portion(progress, 0, 0.25 if dimension else 1))
    if method == "shared":
        # Von Luxburg and Alamgir (2013), section 7. The probability only breaks ties.
        return _direction(graph, "shared", graph.shared + learned / 2, learned)
    if dimension:
        placed = ordinal_probability(
            graph,
            learned,
            dimension=dimension,
            seed=seed,
            max_misfit=_MAX_MISFIT if method == "auto" else 1,
            progress=portion(progress, 0.25, 1),
        )
        progress(1.0)
        if placed is not None:
            return _direction(graph, "ordinal", placed, placed)
    return _direction(graph, "learned", learned, learned)


def _layout_dimension(graph: Graph, method: DirectionMethod, given: float | None) -> float | None:
    """The dimension in which to place the vertices, or None if that is not worth trying."""
    affordable = method == "auto" and graph.arcs.nnz <= _MAX_ENTRIES
    if method != "ordinal" and not affordable:
        return None
    dimension = given or (exp(read_overlap(graph)[0]) if is_informative(graph) else None)
    return dimension if method == "ordinal" or (dimension or 0) < _MAX_DIMENSION else None


def _direction(graph: Graph, method: str, scores: np.ndarray, probability: np.ndarray) -> Direction:
    directed, kept = best_lists(graph, scores)
    confidence = probability[kept].astype(np.float32, copy=False)
    summary = DirectedSummary(
        method=method, edges=len(confidence), expected_correct=confidence.mean(dtype=float)
    )
    return Direction(graph=directed, confidence=confidence, summary=summary)
