"""Maps of a graph, and the choice between them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from hopmap.embedding.flattening import flattened_radius, may_fold
from hopmap.embedding.projection import project
from hopmap.embedding.recall import neighbor_recall
from hopmap.embedding.summary import EmbeddingSummary
from hopmap.embedding.tsne import tsne
from hopmap.findings import Findings
from hopmap.graph.strays import last_before_gap
from hopmap.graph.structure import Graph, build_graph, entry_rows
from hopmap.options import EmbeddingMethod
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.solvers.arrangement import aligned, apart, side_by_side, upright
from hopmap.solvers.balls import fit_balls
from hopmap.solvers.mds import landmark_mds

_EXACT_RECALL = 0.9999
# A map that keeps this share shows the true shape, which t-SNE would give up for a little more.
_FAITHFUL_RECALL = 0.85
# Where plain MDS keeps this share, the data nearly fits, whatever its estimated dimension.
_PROMISING_RECALL = 0.5
# Beyond this many columns t-SNE has little crowding to relieve, and its tree stops paying.
_TSNE_COLUMNS = 3
_TSNE_MARGIN = 0.05
# Past this dimension shortest paths unfold little, and for so many points they are dear. Principal
# components then start t-SNE as well as they do.
_FOLDED_DIMENSION, _MANY_POINTS = 6, 20_000


@dataclass(frozen=True)
class Embedding:
    coordinates: np.ndarray
    method: str
    recall: float

    @property
    def summary(self) -> EmbeddingSummary:
        return EmbeddingSummary(method=self.method, recall=self.recall)


def run(found: Findings, progress: Progress) -> EmbeddingSummary:
    options = found.options
    embedding = embed(
        found.graph,
        np.ones(found.graph.n) if found.radius is None else found.radius,
        method=options.embedding_method,
        dimension=found.dimension,
        n_components=options.n_components,
        seed=options.seed,
        progress=progress,
    )
    found.columns["embedding"] = embedding.coordinates
    return embedding.summary


def embed(
    graph: Graph,
    radius: np.ndarray,
    *,
    method: EmbeddingMethod,
    dimension: float | None,
    n_components: int,
    seed: int,
    progress: Progress = unreported,
) -> Embedding:
    """Map `graph`, whose vertices have balls of about `radius`.

    `auto` makes each map that stands a chance, and chooses by the share of neighbours kept.
    """
    graph = as_lists(graph)
    own_map = graph.points is not None and graph.points.shape[1] <= n_components
    if not (own_map and method in ("auto", "mds")) and (cut := _without_far_arcs(graph)):
        graph, order = cut
        embedding = embed(
            graph,
            radius[order].clip(max=last_before_gap(radius)),
            method=method,
            dimension=dimension,
            n_components=n_components,
            seed=seed,
            progress=progress,
        )
        return replace(embedding, coordinates=embedding.coordinates[np.argsort(order)])
    projection = None if graph.points is None else project(graph.points, n_components)

    def measured(name: str, layout: np.ndarray) -> Embedding:
        layout = layout if layout is projection else _arranged(graph, layout, projection)
        return Embedding(layout, name, neighbor_recall(graph, layout, seed=seed))

    def by_ordinal(progress: Progress) -> Embedding:
        graph.forget("mirror", "shared")
        return measured("ordinal", fit_balls(graph, start, radius, progress=progress).centers)

    def by_tsne(progress: Progress) -> Embedding:
        return measured("tsne", tsne(graph, start, progress=progress))

    best = None
    if projection is not None and method in ("auto", "mds"):
        best = measured("mds", projection)
        if own_map or best.recall >= _EXACT_RECALL:
            return best
        unfolds = (dimension or 0) <= _FOLDED_DIMENSION or n_components > _TSNE_COLUMNS
        if method == "auto" and graph.n > _MANY_POINTS and not unfolds:
            start = projection
            return _better(best, by_tsne(progress))
    scaled = 1 if method == "mds" else 0.2
    crowded = (dimension or np.inf) > n_components + 0.8 and n_components <= _TSNE_COLUMNS
    if method != "tsne" and not crowded and n_components in (2, 3) and may_fold(graph):
        report, progress = portion(progress, 0, 0.1), portion(progress, 0.1, 1)
        radius = flattened_radius(graph, radius, columns=n_components, seed=seed, progress=report)
    scaling = landmark_mds(
        graph,
        radius,
        n_components=n_components,
        seed=seed,
        rough=method == "tsne" or (method == "auto" and crowded),
        progress=portion(progress, 0, scaled),
    )
    start, progress = scaling.relaxed, portion(progress, scaled, 1)
    if method in ("ordinal", "tsne"):
        return by_ordinal(progress) if method == "ordinal" else by_tsne(progress)
    best = _better(best, measured("mds", scaling.classical))
    if method == "mds":
        return best
    if n_components > _TSNE_COLUMNS:
        return _better(best, by_ordinal(progress))
    if crowded and best.recall < _PROMISING_RECALL:
        return _better(best, by_tsne(progress))
    best = _better(best, by_ordinal(portion(progress, 0, 0.7)))
    if best.recall >= _FAITHFUL_RECALL:
        return best
    return _better(best, by_tsne(portion(progress, 0.7, 1)), margin=_TSNE_MARGIN)


def as_lists(graph: Graph) -> Graph:
    """In what is no kNN graph, each vertex is taken to list all that it is linked to."""
    if graph.directed and graph.k:
        return graph
    return replace(graph, directed=True, k=max(1, int(np.median(graph.out_degree))))


def _without_far_arcs(graph: Graph) -> tuple[Graph, np.ndarray] | None:
    """If a fill value has made some arcs vast, the rest, as `build_graph` returns them.

    Strays are then components, which are set beside the map and leave it its scale.
    """
    if (
        graph.distances is None
        or not (far := graph.distances > last_before_gap(graph.distances)).any()
    ):
        return None
    ends = entry_rows(graph.arcs)[~far], graph.arcs.indices[~far]
    links = csr_array((graph.distances[~far], ends), shape=graph.arcs.shape)
    near, order = build_graph(links, k=graph.k, data="distances")
    return replace(near, points=None if graph.points is None else graph.points[order]), order


def _better(holder: Embedding | None, challenger: Embedding, margin: float = 0.0) -> Embedding:
    return holder if holder and challenger.recall <= holder.recall + margin else challenger


def _arranged(graph: Graph, layout: np.ndarray, projection: np.ndarray | None) -> np.ndarray:
    """Turn each component by a fixed rule, and place it: as its points lie, or else in a row."""
    if projection is None or len(graph.sizes) == 1:
        parts = [upright(layout[part]) for part in graph.components()]
        return side_by_side(graph, np.concatenate(parts))
    size, projected_size = (np.linalg.norm(graph.centered(each)) for each in (layout, projection))
    target = projection * (size / projected_size if projected_size else 1)
    parts = [aligned(layout[part], target[part], scaling=False) for part in graph.components()]
    return apart(graph, np.concatenate(parts))
