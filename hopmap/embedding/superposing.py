"""Lay one map over another, by the vertices that have a place on both."""

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.spatial import KDTree

from hopmap.graph.structure import Graph
from hopmap.runtime.threads import thread_count

_NEAREST = 9
_FEWEST_TO_TURN = 5


def superposed(layout: np.ndarray, target: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """`layout` moved, turned, maybe mirrored and scaled, to bring its `shared` rows to `target`."""
    center, target_center = layout[shared].mean(axis=0), target[shared].mean(axis=0)
    own, theirs = layout[shared] - center, target[shared] - target_center
    if not (own.any() and theirs.any()):
        return layout - center + target_center
    scale = np.linalg.norm(theirs) / np.linalg.norm(own)
    return (layout - center) @ (scale * orthogonal_procrustes(own, theirs)[0]) + target_center


def superposed_by_component(
    graph: Graph, layout: np.ndarray, target: np.ndarray, shared: np.ndarray
) -> np.ndarray:
    """Each component on its own. Those with no shared vertex go to the right of the others."""
    share = graph.component_means(shared)
    gaps = graph.component_means(np.where(shared[:, None], target - layout, 0))
    layout = layout + (gaps / share.clip(1e-30)[:, None])[graph.component]
    for component in np.flatnonzero(share * graph.sizes >= _FEWEST_TO_TURN):
        part = slice(*graph.starts[component : component + 2])
        layout[part] = superposed(layout[part], target[part], shared[part])
    if (is_new := share[graph.component] == 0).any():
        old, new = layout[~is_new], layout[is_new]
        shift = old.mean(axis=0) - new.mean(axis=0)
        shift[0] = old[:, 0].max() + 0.1 * np.ptp(old, axis=0).max() - new[:, 0].min()
        layout[is_new] += shift
    return layout


def local_offset(layout: np.ndarray, target: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """For each vertex, the median way from `layout` to `target` of the shared vertices nearest."""
    ranks = np.arange(min(_NEAREST, shared.sum())) + 1
    near = KDTree(layout[shared]).query(layout, ranks, workers=thread_count())[1]
    return np.median((target - layout)[shared][near], axis=1)
