"""Approximate search: compare each point with the members of its nearest k-means cells.

An inverted-file index answers one query at a time. Here every point is a query, so all that probe
a cell meet its members in one matrix product. A sample with exact answers decides how many
principal axes that product needs, and how many cells to probe.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import faiss
import numpy as np

from hopmap.graph.search.scan import (
    SPARE,
    faiss_knn,
    rerank,
    search_all,
    serial_faiss,
    standardized,
)
from hopmap.graph.strays import Bulk
from hopmap.runtime.progress import Progress, portion
from hopmap.runtime.threads import thread_map

_PROMISED_RECALL = 0.98
# Aiming higher leaves room for the error of the sample.
_AIMED_RECALL = 0.986
_SKETCH_RECALL = 0.996
_SAMPLE = 500
_TRAINING = 48
"""Points that k-means sees for each cell."""


@dataclass(frozen=True)
class _Sketch:
    """Points on their leading axes. `queries[i] · targets[j]` ranks j as ‖x_i − x_j‖² would."""

    queries: np.ndarray
    targets: np.ndarray
    width: int
    """How long a shortlist must be to hold the true neighbours."""

    @classmethod
    def of(cls, points: np.ndarray, sq_norm: np.ndarray, width: int) -> Self:
        ones = np.ones((len(points), 1), np.float32)
        return cls(np.hstack([points, ones]), np.hstack([-2 * points, sq_norm[:, None]]), width)


def search_cells(
    points: np.ndarray, k: int, *, seed: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray, float]:
    """Indices, distances and the share of true neighbours found for a sample of the points."""
    n, bulk = len(points), Bulk.of(points)
    # Strays would rule the axes and the cells. They take no part in those, and are searched apart.
    usual = np.random.default_rng(seed).permutation(np.delete(np.arange(n), bulk.strays))
    sample = usual[: 2 * _SAMPLE]
    true_indices, true_distances = search_all(points, k, rows=sample, bulk=bulk)
    progress(0.1)
    # One half of the sample settles the search, and the other half tests the outcome.
    tune, test = slice(0, None, 2), slice(1, None, 2)
    sketch, held = _leanest_sketch(
        standardized(points, bulk), usual, sample[tune], true_indices[tune]
    )
    count = min(round(2 * n**0.5), len(usual) // (4 * k) + 1)
    centers = _cell_centers(sketch.queries[usual[: _TRAINING * count], :-1], count, seed)
    cell = _best_matches(sketch.queries, centers, 1)[:, 0]
    progress(0.25)
    cell_rank = np.argsort(_best_matches(sketch.queries[sample[tune]], centers, len(centers)))
    needed = np.take_along_axis(cell_rank, cell[true_indices[tune]], axis=1)
    probes = int(np.quantile(needed[held], _AIMED_RECALL / held.mean(), method="higher")) + 1
    members = _grouped(cell, len(centers))
    # Points of one cell probe much the same cells, and shortlist much the same points.
    order = np.concatenate(members)
    while True:
        shortlist = _probe(sketch, centers, members, probes, portion(progress, 0.25, 0.9))
        indices, distances = (
            part[np.argsort(order)] for part in rerank(points, order, shortlist, k)
        )
        if len(left := np.union1d(np.flatnonzero(np.isinf(distances[:, -1])), bulk.strays)):
            indices[left], distances[left] = search_all(points, k, rows=left, bulk=bulk)
        recall = float(np.mean(distances[sample[test]] <= true_distances[test, -1:] * (1 + 1e-9)))
        if recall >= _PROMISED_RECALL:
            return indices, distances, recall
        if probes == len(centers):
            return *search_all(points, k), 1.0
        probes = min(2 * probes, len(centers))


def _leanest_sketch(
    points: np.ndarray, usual: np.ndarray, rows: np.ndarray, true_indices: np.ndarray
) -> tuple[_Sketch, np.ndarray]:
    """The sketch with the fewest axes whose shortlists hold `true_indices`; and which they hold."""
    k, sq_norm = true_indices.shape[1], np.einsum("ij,ij->i", points, points)
    some = points[usual[:10_000]]
    axes = np.linalg.eigh(some.T @ some)[1][:, ::-1]
    count = 32
    # Its longer shortlists make a sketch pay only where it drops most columns.
    while 2 * count + 32 <= points.shape[1]:
        # The norms keep what the axes drop, which is nearly at right angles from point to point.
        sketch = _Sketch.of(points @ axes[:, :count].copy(), sq_norm, 2 * k + 8)
        shortlist = _best_matches(sketch.queries[rows], sketch.targets, sketch.width)
        held = (true_indices[:, :, None] == shortlist[:, None]).any(axis=2)
        if held.mean() >= _SKETCH_RECALL:
            return sketch, held
        count *= 2
    return _Sketch.of(points, sq_norm, k + 1 + SPARE), np.ones(true_indices.shape, bool)


def _best_matches(queries: np.ndarray, targets: np.ndarray, count: int) -> np.ndarray:
    return faiss_knn(-queries, targets, count, faiss.METRIC_INNER_PRODUCT)[1]


def _cell_centers(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    """k-means centres, in the form of a sketch's `targets`."""
    means = faiss.Kmeans(
        points.shape[1],
        count,
        niter=8,
        seed=seed % 2**31,
        min_points_per_centroid=1,
        max_points_per_centroid=_TRAINING,
    )
    with serial_faiss():
        means.train(points)
    centers = np.asarray(means.centroids)
    return np.c_[-2 * centers, np.square(centers).sum(axis=1)]


def _probe(
    sketch: _Sketch, centers: np.ndarray, members: list[np.ndarray], probes: int, progress: Progress
) -> np.ndarray:
    """For the `members` of all cells in turn, the best of their `probes` nearest cells; −1 pads."""
    targets = [sketch.targets[rows] for rows in members]

    @serial_faiss()
    def shortlist(batch: np.ndarray) -> np.ndarray:
        queries = sketch.queries[batch]
        heap = faiss.ResultHeap(len(batch), sketch.width)
        probed = np.argpartition(queries @ centers.T, probes - 1)[:, :probes]
        visits = _grouped(probed.ravel(), len(centers))
        # The most visited cells are the nearest, and leave little for the others to displace.
        for cell in np.argsort([-len(entries) for entries in visits], kind="stable"):
            size = 2**17 // (len(members[cell]) + 1) + 1
            for start in range(0, len(visits[cell]) if len(members[cell]) else 0, size):
                visitors = visits[cell][start : start + size] // probes
                heap.add_result_subset(visitors, queries[visitors] @ targets[cell].T, members[cell])
        return heap.I.astype(np.int32)

    order = np.concatenate(members)
    batches = np.array_split(order, len(order) * len(centers) // 2**23 + 1)
    return np.concatenate(thread_map(shortlist, batches, progress))


def _grouped(labels: np.ndarray, count: int) -> list[np.ndarray]:
    """The positions that hold each label from 0 up to `count`."""
    order = np.argsort(labels.astype(np.min_scalar_type(count)), kind="stable")
    bounds = np.r_[0, np.cumsum(np.bincount(labels, minlength=count))].tolist()
    return [order[start:stop] for start, stop in pairwise(bounds)]
