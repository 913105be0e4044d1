"""The clusters stage: find them, number them and describe them."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.clusters.aligned import inherited
from hopmap.clusters.description import Description, common_labels, exemplars
from hopmap.clusters.evidence import score_parts, survey
from hopmap.clusters.hierarchy import heaviest_cuts
from hopmap.clusters.selection import choose_clusters
from hopmap.clusters.summary import ClustersSummary
from hopmap.findings import Findings
from hopmap.runtime.progress import Progress, portion
from hopmap.solvers.multigrid import contracted

_FEWEST_ROWS = 3


def run(found: Findings, progress: Progress) -> ClustersSummary:
    graph, density = found.graph, None
    if found.radius is not None and found.dimension:
        density = -found.dimension * np.log(found.radius)
    hierarchy, evidence = survey(graph, density, portion(progress, 0, 0.8))
    score = score_parts(hierarchy, evidence)
    part, section = choose_clusters(hierarchy, score, resolution=found.options.resolution)
    found.columns["cluster"] = inherited(_by_size(part, graph.weights), found.earlier)
    density = found.columns.get("log_density", graph.in_degree if density is None else density)
    description = _describe(found, hierarchy.weights, section[part], density)
    found.tables["clusters"] = description.table()
    return description.summary(len(found.ids))


def _by_size(part: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Number the parts from 0, largest first, and the tiny ones −1."""
    size = np.bincount(part, counts)
    number = np.argsort(np.argsort(-size, kind="stable")).astype(np.int32)
    return np.where(size >= _FEWEST_ROWS, number, -1)[part]


def _describe(
    found: Findings, weights: csr_array, section: np.ndarray, density: np.ndarray
) -> Description:
    """`section` is that of each vertex's cluster."""
    cluster, vertex = found.columns["cluster"], found.linked.vertex
    count = int(cluster.max()) + 1
    size = np.bincount(cluster[vertex] + 1, minlength=count + 1)[1:]
    cut, nearest = heaviest_cuts(contracted(weights, cluster))
    sections = np.ones(count + 1)
    sections[cluster] = section
    thinner = np.minimum(sections[:count], sections[nearest])
    # Of equal rows, only the first may be an exemplar.
    rows = np.sort(np.unique(vertex, return_index=True)[1])
    return Description(
        size=size,
        nearest=np.where(cut > 0, nearest, -1),
        valley_depth=np.log(thinner / np.where(cut > 0, cut, thinner)).clip(0),
        exemplars=exemplars(
            cluster[vertex[rows]], count, density[vertex[rows]], found.ids.take(rows)
        ),
        labels=common_labels(cluster[vertex], size, found.labels),
    )
