"""Small inputs with known answers, built by scikit-learn so that they owe nothing to hopmap."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.neighbors import NearestNeighbors

from hopmap.graph.structure import build_graph


def gaussian(n, d, seed=0):
    return np.random.default_rng(seed).standard_normal((n, d))


def uniform(n, d, seed=0):
    return np.random.default_rng(seed).random((n, d))


def knn(points, k):
    """The distances to each point's k nearest others, and their rows, nearest first."""
    return NearestNeighbors(n_neighbors=k).fit(points).kneighbors()


def knn_matrix(points, k):
    """The directed kNN graph as a sparse matrix of ones."""
    n = len(points)
    neighbors = np.sort(knn(points, k)[1], axis=1).astype(np.int32)
    indptr = np.arange(0, n * k + 1, k, dtype=np.int32)
    return csr_array((np.ones(n * k, np.int8), neighbors.ravel(), indptr), shape=(n, n))


def undirected(matrix):
    return matrix.maximum(matrix.T).tocsr()


def knn_graph(points, k):
    """The kNN graph as the stages take it, and the points in the order of its vertices."""
    graph, order = build_graph(knn_matrix(points, k), k=k)
    return graph, points[order]


def sphere(n, seed=0):
    points = gaussian(n, 3, seed)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def swiss_roll(n, seed=0):
    """A rolled sheet, and the same sheet lying flat."""
    along, across = uniform(n, 2, seed).T
    turn = 5 + 9 * along
    length = (turn * np.hypot(1, turn) + np.arcsinh(turn)) / 2
    return np.c_[turn * np.cos(turn), turn * np.sin(turn), 20 * across], np.c_[length, 20 * across]


def boxes_overlap(layout, component):
    """Whether the bounding boxes of any two components meet."""
    parts = [layout[component == label] for label in np.unique(component)]
    low, high = (np.array([bound(part, axis=0) for part in parts]) for bound in (np.min, np.max))
    meet = ((low[:, None] <= high) & (low <= high[:, None])).all(axis=2)
    return meet.sum() > len(parts)
