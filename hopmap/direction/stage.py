"""The direction stage, and the choice between its methods."""

from dataclasses import dataclass, replace
from math import exp

import numpy as np

from hopmap.direction.fuzzy import SHARE_CHANNEL, is_fuzzy_union
from hopmap.direction.learned import learned_beliefs
from hopmap.direction.ordinal import ordinal_probability
from hopmap.direction.probability import (
    is_symmetric,
    least_degree,
    nearest_probability,
    ordering_keys,
)
from hopmap.direction.selection import best_lists
from hopmap.direction.summary import DirectedSummary
from hopmap.direction.volumes import log_volumes, pair_trust
from hopmap.findings import Findings
from hopmap.graph.order import untied
from hopmap.graph.structure import Graph, ranks_of
from hopmap.options import DirectionMethod
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.section import Caveat
from hopmap.solvers.overlap import is_informative, read_overlap

# Past any of these, `auto` keeps to `learned`: a layout would gain too little for its time.
_MAX_DIMENSION, _MAX_ENTRIES, _MAX_MISFIT = 5.5, 1_000_000, 0.03
# Removing one vertex in fifty leaves about this share with too few edges.
_MOST_SHORT = 0.02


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
    if graph.distances is None and (short := np.mean(graph.out_degree < graph.k)) > _MOST_SHORT:
        message = (
            f"{short:.0%} of the vertices have fewer than k={graph.k} edges, as when some were "
            "removed after the search. Lost edges pass for sparse places, so search again among "
            "those that are left, or send the directed lists."
        )
        found.warnings.append(Caveat(code="subset_of_union", message=message))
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
        return _nearest(graph, "distance", graph.distances)
    if graph.out_degree.max() <= graph.k:
        certain = np.ones(graph.arcs.nnz)
        return _direction(graph, "learned" if method == "auto" else method, certain, certain)
    if method == "auto" and graph.values is not None and is_symmetric(graph, graph.values):
        if (keys := ordering_keys(graph, graph.values)) is not None:
            return _nearest(graph, "rank", keys)
        if is_fuzzy_union(graph, graph.values):
            return _from_weights(graph, graph.values, progress)
    graph, probability = _from_links(graph, method, dimension, seed, progress)
    progress(1.0)
    if method == "shared":
        # Von Luxburg and Alamgir (2013), section 7. The probability only breaks ties.
        return _direction(graph, "shared", graph.shared + probability / np.float64(2), probability)
    return _direction(graph, "ordinal" if graph.confirmed else "learned", probability, probability)


def _from_links(
    graph: Graph, method: DirectionMethod, dimension: float | None, seed: int, progress: Progress
) -> tuple[Graph, np.ndarray]:
    """The graph with its volumes, and each arc's probability: from a layout, if one fits."""
    dimension = _layout_dimension(graph, method, dimension)
    share = 0.3 if dimension else 1
    beliefs = learned_beliefs(graph, None, portion(progress, 0, 0.85 * share))
    graph = replace(graph, log_volume=log_volumes(graph, beliefs))
    progress(share)
    if dimension:
        placed = ordinal_probability(
            graph,
            beliefs.probability,
            dimension=dimension,
            seed=seed,
            max_misfit=_MAX_MISFIT if method == "auto" else 1,
            progress=portion(progress, share, 0.95),
        )
        if placed is not None:
            log_volume = log_volumes(graph, beliefs.revised(placed))
            return replace(graph, log_volume=log_volume, confirmed=True), placed
    return graph, beliefs.probability


def _nearest(graph: Graph, method: str, keys: np.ndarray) -> Direction:
    probability = nearest_probability(graph, keys)
    return _direction(graph, method, probability, probability, keys)


def _from_weights(graph: Graph, weights: np.ndarray, progress: Progress) -> Direction:
    """The lists that UMAP's weights imply, with the volumes that guard against their few errors."""
    # Volumes need the whole lists, even if the caller wants shorter ones.
    whole = replace(graph, k=least_degree(graph))
    probability, keys = _read_weights(whole, weights, portion(progress, 0, 0.4))
    beliefs = learned_beliefs(whole, None, portion(progress, 0.4, 0.8)).revised(probability)
    log_volume, trust = log_volumes(whole, beliefs), None
    del beliefs
    if graph.k == whole.k:
        trust = pair_trust(whole, probability, log_volume)
    else:
        probability, keys = _read_weights(graph, weights, portion(progress, 0.8, 1))
    graph = replace(whole, k=graph.k, log_volume=log_volume, trust=trust)
    progress(1.0)
    return _direction(graph, "fuzzy", probability, probability, keys)


def _read_weights(
    graph: Graph, weights: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Each arc's probability, and keys that grow with distance as a list's memberships fall."""
    beliefs = learned_beliefs(graph, weights, progress)
    return beliefs.probability, -weights * (1 + beliefs.channel(SHARE_CHANNEL))


def _layout_dimension(graph: Graph, method: DirectionMethod, given: float | None) -> float | None:
    """The dimension in which to place the vertices, or None if that is not worth trying."""
    affordable = method == "auto" and graph.arcs.nnz <= _MAX_ENTRIES
    if method != "ordinal" and not affordable:
        return None
    dimension = given or (exp(read_overlap(graph)[0]) if is_informative(graph) else None)
    return dimension if method == "ordinal" or (dimension or 0) < _MAX_DIMENSION else None


def _direction(
    graph: Graph,
    method: str,
    scores: np.ndarray,
    probability: np.ndarray,
    keys: np.ndarray | None = None,
) -> Direction:
    """Keep each row's highest `scores`, and rank them by `keys`, which grow with distance."""
    directed, kept = best_lists(graph, scores)
    if keys is not None:
        keys = untied(directed.arcs, keys[kept])
        directed = replace(directed, ranks=ranks_of(directed.arcs, keys))
    confidence = probability[kept].astype(np.float32, copy=False)
    summary = DirectedSummary(
        method=method, edges=len(confidence), expected_correct=confidence.mean(dtype=float)
    )
    return Direction(graph=directed, confidence=confidence, summary=summary)
