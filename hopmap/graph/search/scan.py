"""Exact search by comparing all pairs: a float32 shortlist, then float64 distances."""

from collections.abc import Iterator
from contextlib import contextmanager

import faiss
import numpy as np

from hopmap.graph.search.tree import search_tree
from hopmap.graph.strays import Bulk
from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.progress import Progress, unreported
from hopmap.runtime.threads import thread_map

SPARE = 4
"""Candidates beyond the k wanted, which absorb the rounding of the shortlist."""
_BATCH = 512
_FARTHEST = 1e6


def standardized(points: np.ndarray, bulk: Bulk) -> np.ndarray:
    """`points` with the cube of `bulk` made the unit cube, where float32 serves them best."""
    centered = points - bulk.center
    # From farther out, all points tie in float32, whose squares would overflow.
    farthest = min(_FARTHEST * bulk.reach, float(np.finfo(centered.dtype).max))
    np.clip(centered, -farthest, farthest, out=centered)
    centered /= bulk.reach
    return centered.astype(np.float32, copy=False)


@contextmanager
def serial_faiss() -> Iterator[None]:
    """Keep faiss from starting OpenMP threads, which would hang a child forked later."""
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(threads)


def faiss_knn(
    queries: np.ndarray,
    targets: np.ndarray,
    count: int,
    metric: int,
    progress: Progress = unreported,
) -> tuple[np.ndarray, np.ndarray]:
    """`faiss.knn`, with a batch of queries for each of our threads."""
    search = serial_faiss()(lambda batch: faiss.knn(batch, targets, count, metric))
    batches = np.array_split(queries, len(queries) // _BATCH + 1)
    scores, indices = zip(*thread_map(search, batches, progress), strict=True)
    return np.concatenate(scores), np.concatenate(indices)


def search_all(
    points: np.ndarray,
    k: int,
    *,
    rows: np.ndarray | None = None,
    bulk: Bulk | None = None,
    progress: Progress = unreported,
) -> tuple[np.ndarray, np.ndarray]:
    """The indices of, and distances to, the k nearest others of each of `rows` (default: all)."""
    rows = np.arange(len(points)) if rows is None else rows
    bulk = bulk or Bulk.of(points)
    rough = standardized(points, bulk)
    width = min(k + 1 + SPARE, len(points))
    probes = rough[rows]
    sq_dist, shortlist = faiss_knn(probes, rough, width, faiss.METRIC_L2, progress)
    indices, distances = rerank(points, rows, shortlist, k)
    doubtful = in_doubt(probes, distances[:, -1] / bulk.reach, sq_dist[:, -1])
    if len(doubtful) and width < len(points):
        indices[doubtful], distances[doubtful] = search_tree(points, k, rows=rows[doubtful])
    return indices, distances


def in_doubt(probes: np.ndarray, radius: np.ndarray, sq_cutoff: np.ndarray) -> np.ndarray:
    """The rows whose shortlist may lack a neighbour, as in a tight cluster far from the others."""
    # faiss expands ‖x − y‖², so its error grows with ‖x‖².
    sq_radius = radius**2
    sq_norm = np.einsum("ij,ij->i", probes, probes)
    error = 2e-6 * (sq_norm + sq_radius)
    # An error that is tiny beside the radius can only have swapped neighbours that tie.
    rounded = (sq_radius + error > sq_cutoff) & (error > 1e-4 * sq_radius)
    # Seen from a stray, the others differ by little more than that error.
    return np.flatnonzero(rounded | (sq_norm > _FARTHEST))


def rerank(
    points: np.ndarray,
    rows: np.ndarray,
    shortlist: np.ndarray,
    k: int,
    *,
    queries: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The k candidates of each row that are nearest in full precision, and their distances.

    `rows` are those of `queries`, or else of `points`, which are then not their own neighbours.
    """
    sq_dist, work = np.empty(shortlist.shape), shortlist.size * points.shape[1]
    asking = (points, True) if queries is None else (queries, False)
    in_parallel(_sq_distances, len(rows), points, *asking, rows, shortlist, sq_dist, work=work)
    best = np.argsort(sq_dist, axis=1, kind="stable")[:, :k]
    indices = np.take_along_axis(shortlist, best, axis=1).astype(np.int32)
    return indices, np.sqrt(np.take_along_axis(sq_dist, best, axis=1))


@kernel(fastmath={"reassoc"})
def _sq_distances(
    start: int,
    stop: int,
    points: np.ndarray,
    queries: np.ndarray,
    skip_own: bool,
    rows: np.ndarray,
    shortlist: np.ndarray,
    sq_dist: np.ndarray,
) -> None:
    for query in range(start, stop):
        i = rows[query]
        for slot, j in enumerate(shortlist[query]):
            total = 0.0
            # Free to reassociate, this sum runs in vector registers.
            for column in range(points.shape[1]):
                total += (np.float64(queries[i, column]) - points[j, column]) ** 2
            sq_dist[query, slot] = np.inf if j == -1 or (skip_own and j == i) else total
