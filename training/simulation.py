"""Simulated kNN graphs with their true lists and dimension.

Set TRAINING_CACHE to a directory to keep them between runs.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from joblib import Memory
from scipy.sparse import csr_array
from sklearn.neighbors import NearestNeighbors

from hopmap.graph.structure import Graph, build_graph, entry_rows
from training.clouds import clean_cloud, log_uniform, random_dimension, regular_cloud
from training.imitations import messy_cloud

HELD_OUT = 10**9
"""Seeds from here on are for scoring, and never for fitting."""


@dataclass(frozen=True)
class Sample:
    neighbors: np.ndarray
    """Each point's list, nearest first. Its first columns are the lists for any smaller k."""
    distances: np.ndarray
    dimensions: np.ndarray
    """By k: the manifold's dimension, or for messy data the Levina–Bickel estimate."""
    filled: int = 0
    """The dimension of a space that the points fill, however clumped, or 0."""
    exact_manifold: bool = False
    """The points lie on a manifold, and the search had no faults."""

    def arcs(self, k: int) -> csr_array:
        return list_matrix(self.neighbors[:, :k], np.ones((len(self.neighbors), k), np.int8))

    def directed(self, k: int) -> Graph:
        return build_graph(self.arcs(k), k=k)[0]

    def measured(self, k: int) -> Graph:
        """The directed graph with its distances."""
        links = list_matrix(self.neighbors[:, :k], self.distances[:, :k])
        return build_graph(links, k=k, data="distances")[0]

    def undirected(self, k: int, *, listed: int | None = None) -> tuple[Graph, np.ndarray]:
        """The union of lists of length `listed`, and which entries are among the k nearest."""
        lists = self.arcs(listed or k)
        graph, order = build_graph(lists.maximum(lists.T).tocsr(), k=k, directed=False)
        return graph, self.arcs(k)[order[entry_rows(graph.arcs)], order[graph.arcs.indices]] > 0


@Memory(os.environ.get("TRAINING_CACHE"), verbose=0).cache
def simulate(seed: int, n: int, k: int, *, variants: bool = False) -> Sample:
    """A cloud of a random kind, searched for k neighbours with the faults of real pipelines."""
    rng = np.random.default_rng(seed)
    clean = rng.random() < 0.48
    d = random_dimension(rng)
    points = clean_cloud(rng, n, d) if clean else messy_cloud(rng, n, variants=variants)
    distances, neighbors = search(points, min(max(k + 3, 8), n - 1))
    dimensions = np.full(k + 1, float(d)) if clean else _levina_bickel(distances)[: k + 1]
    fault = rng.random()
    if fault < 0.05 and n < 6000:
        distances, neighbors = search(_with_duplicates(rng, points), k)
    elif fault < 0.1:  # An approximate search misses some neighbours.
        missed = rng.random(neighbors.shape) < rng.uniform(0.005, 0.05)
        found = np.arange(n)[:, None], np.argsort(missed, kind="stable")
        distances, neighbors = distances[found], neighbors[found]
    return Sample(
        neighbors[:, :k].astype(np.int32),
        distances[:, :k].astype(np.float32),
        dimensions,
        filled=_filled(points, clean),
        exact_manifold=clean and fault >= 0.1,
    )


def simulate_regular(seed: int, n: int, k: int) -> Sample:
    rng = np.random.default_rng(seed)
    d = min(int(log_uniform(rng, 1.3, 7)), int(np.log(n) / np.log(4)))
    distances, neighbors = search(regular_cloud(rng, n, d), k)
    return Sample(
        neighbors.astype(np.int32), distances.astype(np.float32), np.full(k + 1, float(d))
    )


def simulate_cloud(draw: Callable[..., np.ndarray], seed: int, n: int, k: int) -> Sample:
    """The exact lists of the messy cloud `draw(rng, n)`."""
    distances, neighbors = search(draw(np.random.default_rng(seed), n), max(k, 8))
    lists = neighbors[:, :k].astype(np.int32), distances[:, :k].astype(np.float32)
    return Sample(*lists, _levina_bickel(distances)[: k + 1])


def list_matrix(neighbors: np.ndarray, values: np.ndarray) -> csr_array:
    n, k = neighbors.shape
    indptr = np.arange(0, n * k + 1, k, dtype=np.int32)
    return csr_array((values.flatten(), neighbors.astype(np.int32).ravel(), indptr), shape=(n, n))


def search(points: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    algorithm = "kd_tree" if 2.0 ** points.shape[1] < len(points) / 150 else "brute"
    return NearestNeighbors(n_neighbors=k, algorithm=algorithm).fit(points).kneighbors()


def _filled(points: np.ndarray, clean: bool) -> int:
    return points.shape[1] if not clean and points.shape[1] <= 3 else 0


def _levina_bickel(distances: np.ndarray) -> np.ndarray:
    """The estimate for each k from 0 up. Those below 3 are too noisy, and repeat that of 3."""
    logs = np.log(np.maximum(distances, 1e-12)).mean(axis=0)
    estimates = 1 / (logs[1:] - np.cumsum(logs)[:-1] / np.arange(1, len(logs)))
    return np.r_[np.full(3, estimates[1]), estimates[1:]]


def _with_duplicates(rng: np.random.Generator, points: np.ndarray) -> np.ndarray:
    n = len(points)
    copies = int(n * log_uniform(rng, 0.01, 0.2)) + 1
    originals = rng.integers(n, size=int(log_uniform(rng, 1, copies + 1)))
    repeated = points.copy()
    repeated[rng.choice(n, copies, replace=False)] = points[rng.choice(originals, copies)]
    return repeated
