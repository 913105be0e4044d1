"""The libraries that users would otherwise reach for, each given the same input as hopmap."""

from collections.abc import Callable
from functools import partial

import faiss
import igraph
import numpy as np
import openTSNE
from pynndescent import NNDescent
from scipy.sparse import csr_array, csr_matrix, triu
from sklearn.manifold import Isomap, spectral_embedding
from sklearn.neighbors import NearestNeighbors
from umap import UMAP


def umap_map(neighbors: np.ndarray, seed: int | None = None) -> np.ndarray:
    """UMAP on an unweighted graph. Without a seed it uses every core."""
    n, k = neighbors.shape
    with_self = np.column_stack([np.arange(n), neighbors])
    equally_far = np.ones(with_self.shape, np.float32)
    equally_far[:, 0] = 0
    model = UMAP(n_neighbors=k + 1, precomputed_knn=(with_self, equally_far), random_state=seed)
    return model.fit_transform(np.zeros((n, 2)))


def tsne_map(points: np.ndarray) -> np.ndarray:
    """openTSNE, which sees the coordinates."""
    return np.asarray(openTSNE.TSNE(random_state=0).fit(points))


def multigrid_eigenmap(undirected: csr_array) -> np.ndarray:
    return spectral_embedding(csr_matrix(undirected), n_components=2, eigen_solver="amg")


def leiden(undirected: csr_array) -> Callable[[], object]:
    """igraph's clustering, ready to run on a graph that is already built."""
    graph = igraph.Graph(n=undirected.shape[0], edges=np.column_stack(triu(undirected).nonzero()))
    return partial(graph.community_leiden, "modularity")


def isomap(points: np.ndarray, k: int) -> np.ndarray:
    return Isomap(n_neighbors=k).fit_transform(points)


def exact_search(points: np.ndarray, k: int, queries: int | None = None) -> np.ndarray:
    """scikit-learn's neighbours of the first `queries` points."""
    search = NearestNeighbors(n_neighbors=k + 1, n_jobs=-1).fit(points)
    return search.kneighbors(points[:queries], return_distance=False)[:, 1:]


def faiss_index(points: np.ndarray, description: str) -> faiss.Index:
    index = faiss.index_factory(points.shape[1], description)
    if description.startswith("IVF"):
        training = faiss.extract_index_ivf(index).cp
        training.niter, training.max_points_per_centroid = 8, 48
    index.train(points)
    index.add(points)
    return index


def index_search(index: faiss.Index, queries: np.ndarray, k: int, settings: str) -> np.ndarray:
    """The neighbours of indexed points. Recall rises with `settings` such as nprobe=32."""
    faiss.ParameterSpace().set_index_parameters(index, settings)
    return index.search(queries, k + 1)[1][:, 1:]


def descent_search(points: np.ndarray, k: int, width: int) -> np.ndarray:
    """pynndescent's neighbours. Its recall rises with the `width` of the lists it keeps."""
    return NNDescent(points, n_neighbors=width + 1, n_jobs=-1).neighbor_graph[0][:, 1 : k + 1]
