"""Classical scaling of shortest paths: the map of von Luxburg and Alamgir (2013), section 7."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array

from hopmap.graph.structure import Graph, diagonal_block, entry_rows, with_data
from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.solvers.paths import shortest_paths


@dataclass(frozen=True)
class Scaling:
    """Two layouts of the same shortest paths, each component around the origin."""

    classical: np.ndarray
    relaxed: np.ndarray
    """Fitted to the paths' lengths, not their squares. It flattens curved data where `classical`
    casts a shadow of it, and so is the better start for other methods."""


def landmark_mds(
    graph: Graph,
    radius: np.ndarray,
    *,
    n_components: int,
    seed: int,
    rough: bool = False,
    progress: Progress = unreported,
) -> Scaling:
    """Lay out each component by its shortest paths from a few landmarks.

    The landmarks are scaled classically and every vertex is triangulated from them
    (de Silva and Tenenbaum, 2004). A `rough` layout of a large graph has fewer.
    Time: O(landmarks · edges · log n).
    """
    rng = np.random.default_rng(seed)
    edges, spacing, unit = _in_own_unit(graph.union, edge_lengths(graph, radius))
    layouts = np.zeros((2, graph.n, n_components))
    for part, size in zip(graph.components(), graph.sizes, strict=True):
        if size == 1:
            break
        count = _landmark_count(size, n_components, rough)
        # One from each stretch of the breadth-first order spreads them more evenly than chance.
        bounds = np.arange(count + 1) * size // count
        chosen = rng.integers(bounds[:-1], bounds[1:])
        report = portion(progress, part.start / graph.n, part.stop / graph.n)
        paths = shortest_paths(diagonal_block(edges, part), chosen, portion(report, 0, 0.9))
        layout = _triangulate(paths, chosen, n_components)
        layouts[:, part, : layout.shape[1]] = layout, _relax(layout, paths, chosen)
    classical, relaxed = (graph.centered(unit * layout) for layout in layouts)
    # Vertices with the same links land on one spot, where no force could part them.
    jitter = 0.05 * spacing[:, None] * rng.standard_normal(relaxed.shape)
    return Scaling(classical, relaxed + jitter)


def edge_lengths(graph: Graph, radius: np.ndarray) -> np.ndarray:
    """The length of each entry of `graph.union`: its distance if known, else an estimate."""
    union = graph.union
    if graph.distances is not None:
        return graph.union_distances
    rows, radius = entry_rows(union), radius.astype(np.float32)
    listed = graph.out_degree.astype(np.float32)
    # Two balls of radius r whose centres are r·t apart share less the larger t is.
    overlap = (graph.shared.astype(np.float32) + 1) / (
        (listed[rows] + listed[union.indices]) / 2 + 1
    )
    return (radius[rows] + radius[union.indices]) / 2 * (1.05 - overlap)


def _in_own_unit(union: csr_array, lengths: np.ndarray) -> tuple[csr_array, np.ndarray, float]:
    """The edges in units of their mean, since paths are summed in float32; and in the caller's
    units, each vertex's shortest edge and that mean."""
    unit = lengths.mean() or 1.0
    shortest = np.minimum.reduceat(
        np.r_[np.where(lengths > 0, lengths, unit), unit], union.indptr[:-1]
    )
    return with_data(union, (lengths / unit).astype(np.float32, copy=False)), shortest, unit


def _landmark_count(size: int, n_components: int, rough: bool) -> int:
    """Up to 128. Fewer in a small component, which needs no more, and in a huge one, where each
    costs a search that has outgrown the cache."""
    affordable = min(128, 3 * size**0.5, max(24, 2e6 / size) if rough else max(48, 1.3e7 / size))
    return min(size, max(2 * n_components + 16, round(affordable)))


def _triangulate(paths: np.ndarray, chosen: np.ndarray, columns: int) -> np.ndarray:
    block = paths[:, chosen].astype(np.float64) ** 2
    mean = block.mean(axis=1, keepdims=True)
    values, vectors = eigh((mean + mean.T - block - mean.mean()) / 2, check_finite=False)
    # Paths need not be Euclidean, so there may be fewer real axes than columns.
    real = np.flatnonzero(values > 1e-6 * values[-1])[::-1][:columns]
    weights = vectors[:, real] / (-2 * np.sqrt(values[real]))
    blocks = np.array_split(paths, paths.size // 2**18 + 1, axis=1)
    return np.concatenate([(block**2 - mean).T @ weights for block in blocks]).astype(np.float32)


def _relax(layout: np.ndarray, paths: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Lower Σ (distance − path)² by majorisation: among the landmarks, then from each vertex."""
    anchors, among = layout[chosen], np.ascontiguousarray(paths[:, chosen])
    for _ in range(20):
        anchors = _majorize(anchors, anchors, among, 1)
    return _majorize(layout, anchors, paths, 6)


def _majorize(layout: np.ndarray, anchors: np.ndarray, paths: np.ndarray, steps: int) -> np.ndarray:
    moved, by_axis = layout.copy(), anchors.T.copy()
    in_parallel(_move_rows, len(moved), by_axis, paths, steps, moved, work=paths.size * steps)
    return moved


# Reassociation lets the sums over landmarks run in vector registers.
@kernel(fastmath={"reassoc", "contract"})
def _move_rows(
    start: int, stop: int, by_axis: np.ndarray, paths: np.ndarray, steps: int, moved: np.ndarray
) -> None:
    columns, count = by_axis.shape
    wanted, stretch = np.empty(count, np.float32), np.empty(count, np.float32)
    for i in range(start, stop):
        for mark in range(count):
            wanted[mark] = paths[mark, i]
        for _ in range(steps):
            for mark in range(count):
                stretch[mark] = 1e-12
            for axis in range(columns):
                own = moved[i, axis]
                for mark in range(count):
                    stretch[mark] += (own - by_axis[axis, mark]) ** 2
            for mark in range(count):
                stretch[mark] = wanted[mark] / np.sqrt(stretch[mark])
            for axis in range(columns):
                own, total = moved[i, axis], np.float32(0)
                for mark in range(count):
                    total += by_axis[axis, mark] + stretch[mark] * (own - by_axis[axis, mark])
                moved[i, axis] = total / count
