"""How many neighbours a picture keeps, when it shows only some columns of a layout."""

import numpy as np
from scipy.spatial import KDTree

from hopmap.output.copies import is_copy
from hopmap.output.saved import SavedResult

MOST_VERTICES = 10**6
"""Past this, building the tree would hold a request for seconds."""
SAMPLE_ROWS = 2000


def picture_recall(result: SavedResult, names: list[str]) -> float | None:
    """The share of arcs i → j where j is among the nearest to i, as many as i lists."""
    if len(result.vertices) > MOST_VERTICES:
        return None
    layout = np.column_stack([result.vertices[name].to_numpy() for name in names])
    drawn = np.flatnonzero(np.isfinite(layout).all(axis=1) & ~is_copy(result, slice(None)))
    tree = KDTree(layout[drawn], balanced_tree=False, compact_nodes=False)
    targets = result.table("graph")["targets"].chunk(0)
    kept = listed = 0
    for row in np.random.default_rng(0).permutation(drawn)[:SAMPLE_ROWS].tolist():
        neighbors = set(targets[row].as_py())
        _, nearest = tree.query(layout[row], range(1, min(len(neighbors) + 1, len(drawn)) + 1))
        kept += len(neighbors.intersection(drawn[nearest].tolist()))
        listed += len(neighbors)
    return kept / listed if listed else None
