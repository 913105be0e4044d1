"""The clusters stage: find them, number them and describe them."""

import numpy as np
from scipy.sparse import csgraph, csr_array

from hopmap.clusters.aligned import inherited
from hopmap.clusters.communities import contracted, moved
from hopmap.clusters.description import Description, common_labels, exemplars
from hopmap.clusters.summary import ClustersSummary
from hopmap.findings import Findings
from hopmap.graph.structure import with_data
from hopmap.runtime.progress import Progress

_FEWEST_ROWS = 3


def run(found: Findings, progress: Progress) -> ClustersSummary:
    graph, resolution = found.graph, found.options.resolution
    weights = with_data(graph.union, (graph.shared + 1).astype(np.float32))
    cluster = _by_size(_find(weights, resolution), graph.weights)
    found.columns["cluster"] = cluster = inherited(cluster, found.earlier)
    description = _describe(found, cluster, weights)
    found.tables["clusters"] = description.table()
    return description.summary(len(found.ids))


def _find(weights: csr_array, resolution: float) -> np.ndarray:
    volume = weights.sum(axis=1, dtype=float)
    part, cost = np.arange(len(volume), dtype=np.int32), 1.5 * resolution / volume.sum()
    while True:
        joined = moved(weights, volume, np.arange(len(volume), dtype=np.int32), cost)
        if joined.max() + 1 == len(volume):
            break
        part, weights, volume = (
            joined[part],
            contracted(weights, joined),
            np.bincount(joined, volume),
        )
    cuts = weights.tocoo()
    cuts.data = cuts.data > 0.035 * resolution * np.minimum(volume[cuts.row], volume[cuts.col])
    cuts.eliminate_zeros()
    return csgraph.connected_components(cuts, directed=False)[1][part]


def _by_size(part: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Number the parts from 0, largest first, and the tiny ones −1."""
    size = np.bincount(part, counts)
    number = np.argsort(np.argsort(-size, kind="stable")).astype(np.int32)
    return np.where(size >= _FEWEST_ROWS, number, -1)[part]


def _describe(found: Findings, cluster: np.ndarray, weights: csr_array) -> Description:
    vertex, count = found.linked.vertex, int(cluster.max()) + 1
    size = np.bincount(cluster[vertex] + 1, minlength=count + 1)[1:]
    nearest, depth = np.full(count, -1), np.zeros(count)
    if count:
        cuts = contracted(weights, cluster)
        volume = np.bincount(cluster + 1, weights.sum(axis=1))[1:]
        linked = np.diff(cuts.indptr) > 0
        nearest[linked] = cuts.argmax(axis=1)[linked]
        depth[linked] = np.log(volume[linked] / cuts.max(axis=1).toarray()[linked])
    first_rows = np.sort(np.unique(vertex, return_index=True)[1])
    density = (found.graph.in_degree if found.radius is None else -found.radius)[vertex[first_rows]]
    return Description(
        size=size,
        nearest=nearest,
        valley_depth=depth,
        exemplars=exemplars(
            cluster[vertex[first_rows]], count, density, found.ids.take(first_rows)
        ),
        labels=common_labels(cluster[vertex], size, found.labels),
    )
