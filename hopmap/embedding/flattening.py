"""Radii under which a large graph with guessed directions lies flat.

An undirected graph shows a steep change of density, but hardly a gentle one, and the more vertices
it has, the gentler all changes are from one to the next. Its estimated radii are then too even, so
its shortest paths are those of a dome, whose map folds at the rim.
"""

import numpy as np
from scipy.spatial import KDTree

from hopmap.embedding.recall import neighbor_recall
from hopmap.graph.search import nearest
from hopmap.graph.structure import Graph, build_graph
from hopmap.runtime.progress import Progress, portion
from hopmap.solvers.balls import fit_balls
from hopmap.solvers.diffusion import diffused
from hopmap.solvers.mds import landmark_mds

_SAMPLE, _K = 5000, 20
# A smaller component unfolds by itself.
_LARGE = 50_000
_SPARE_COLUMNS = 2
_FITS, _ROUNDS = 2, ((0.15, 30), (0.1, 60))
# A sample that keeps fewer neighbours has no flat layout, as a sphere has none.
_FLAT_RECALL = 0.9


def may_fold(graph: Graph) -> bool:
    is_guessed = graph.log_volume is not None and graph.ranks is None and not graph.confirmed
    return is_guessed and graph.sizes[0] >= _LARGE


def flattened_radius(
    graph: Graph, radius: np.ndarray, *, columns: int, seed: int, progress: Progress
) -> np.ndarray:
    """Lay the dome out with columns to spare, and fit balls to a sample's kNN graph on it.

    So few unfold readily, and each vertex's radius grows as that of the nearest among them did.
    """
    dome = landmark_mds(
        graph,
        radius,
        n_components=columns + _SPARE_COLUMNS,
        seed=seed,
        rough=True,
        progress=portion(progress, 0, 0.7),
    ).relaxed
    radius = radius.copy()
    for part in graph.components():
        if part.stop - part.start < _LARGE:
            break
        radius[part] *= _growth(dome[part], columns, seed)
        progress(0.7 + 0.3 * part.stop / graph.n)
    return radius


def _growth(dome: np.ndarray, columns: int, seed: int) -> np.ndarray | float:
    places = np.random.default_rng(seed).choice(dome, _SAMPLE, replace=False)
    near = nearest(places, _K)
    sample, order = build_graph(near.links(), k=_K)
    before = radius = near.distances[order, -1]
    for _ in range(_FITS):
        start = landmark_mds(sample, radius, n_components=columns, seed=seed).relaxed
        balls = fit_balls(sample, start, radius, rounds=_ROUNDS)
        radius = balls.radius
    if neighbor_recall(sample, balls.centers, seed=seed) < _FLAT_RECALL:
        return 1.0
    log_growth = diffused(sample.union, np.log(radius / before, dtype=np.float32), 2)
    return np.exp(log_growth)[KDTree(places[order]).query(dome)[1]]
