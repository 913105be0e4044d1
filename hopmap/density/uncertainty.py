"""One standard error of each log density.

Noise and bias show in the bands that the density was filtered from. From links alone, a region's
level is also only as firm as the arcs that tie it to the rest. A small network reads both, and was
fitted so that 1.645 errors hold the truth nine times in ten.
"""

from dataclasses import replace

import numpy as np

from hopmap.graph.structure import MUTUAL, Graph, with_data
from hopmap.models.mlp import load_model
from hopmap.runtime.threads import by_blocks
from hopmap.solvers.bands import Bands, Filter
from hopmap.solvers.multigrid import Multigrid

LEVEL_FACTS = (
    *("log near variance", "log far variance", "log mean far variance"),
    *("log length", "thinned", "threshold"),
)
# An arc that is not returned bounds a difference on one side only.
_ONE_WAY_WEIGHT = 0.15


def standard_error(graph: Graph, bands: Bands, name: Filter) -> np.ndarray:
    network, facts = load_model(f"density_{name}_error"), level_facts(graph, name)
    # Even confirmed arcs, which are filtered as given ones are, leave more doubt.
    overall = np.c_[bands.overall[:, :-1], np.full(len(bands.overall), graph.recovered)]
    bands = replace(bands, overall=overall)

    def log_error(rows: slice) -> np.ndarray:
        return network(np.hstack([bands.evidence(rows), facts[rows]]))[:, 0]

    return np.exp(by_blocks(log_error, graph.n), dtype=float)


def level_facts(graph: Graph, name: Filter) -> np.ndarray:
    """`LEVEL_FACTS` for each vertex. With distances, levels do not rest on the links."""
    if name == "absolute":
        return np.empty((graph.n, 0), np.float32)
    near, far = _level_variances(graph)
    variances = np.log(
        [near + 1e-3, far + 1e-4, graph.component_means(far)[graph.component] + 1e-4]
    )
    columns = [*variances, np.log((graph.out_degree + 1) / (graph.k + 1))]
    columns += [graph.kind == kind for kind in ("thinned", "threshold")]
    return np.stack(np.broadcast_arrays(*columns), axis=1, dtype=np.float32)


def _level_variances(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Two parts of the diagonal of the Laplacian's pseudo-inverse, from its multigrid hierarchy.

    Each finer level adds the inverse of its diagonal. The coarsest is inverted outright, and its
    variances are taken about each component's mean. Time: O(edges).
    """
    union = graph.union
    weights = np.where(union.data == MUTUAL, np.float32(1), np.float32(_ONE_WAY_WEIGHT))
    level = Multigrid(with_data(union, weights), graph.grounding)
    near, group = np.zeros(graph.n), np.arange(graph.n)
    while level.coarse is not None:
        # A whole component that has become one vertex takes no part in the coarser levels.
        near += np.r_[1 / level.diagonal, 0][group]
        level, group = level.coarse, np.r_[level.aggregate, -1][group]
    kept = group >= 0
    share = np.bincount(group[kept], 1 / graph.sizes[graph.component[kept]], level.n)
    covariance = level.cycle(np.eye(level.n))
    with_mean = np.r_[covariance @ share, 0][group]
    far = np.r_[covariance.diagonal(), 0][group] - 2 * with_mean
    return near, (far + graph.component_means(with_mean)[graph.component]).clip(0)
