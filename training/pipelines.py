"""Simulated lists as pipelines leave them: filtered, approximate, or reranked."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from hopmap.graph.kind import directed_kind
from hopmap.graph.structure import Graph, build_graph
from training.clouds import log_uniform

FILTERS = {
    "drop": 0.22,
    "subset": 0.2,
    "stock": 0.18,
    "threshold": 0.24,
    "truncate": 0.05,
    "missing": 0.05,
    "threshold and drop": 0.06,
}
"""With their shares among the filtered graphs."""


@dataclass(frozen=True)
class Delivered:
    graph: Graph
    rows: np.ndarray
    """The point that each vertex is."""


def deliver(
    rng: Generator, lists: np.ndarray, distances: np.ndarray, *, filtered: bool, ranked: bool
) -> Delivered | None:
    """The graph that hopmap would make of these lists. None if it takes them for no kNN graph."""
    n, k = lists.shape
    rows, kept = np.arange(n), np.ones(lists.shape, bool)
    name = rng.choice(list(FILTERS), p=list(FILTERS.values())) if filtered else ""
    if "drop" in name:
        kept &= rng.random(lists.shape) > rng.uniform(0.03, 0.5 if name == "drop" else 0.2)
    if "threshold" in name:
        kept &= distances <= np.quantile(distances, rng.uniform(0.5, 0.95))
    if name == "stock":
        kept &= (rng.random(n) > log_uniform(rng, 0.015, 0.3))[lists]
    if name == "truncate":
        kept &= np.arange(k) < rng.integers(rng.integers(2, k), k + 1, (n, 1))
    if name == "missing":
        kept &= rng.random((n, 1)) > log_uniform(rng, 0.01, 0.5)
    if name == "subset":
        rows = np.flatnonzero(rng.random(n) < rng.uniform(0.35, 0.95))
    keys = _keys(rng, lists, distances) + 1.0
    links = csr_array((keys[kept], (np.nonzero(kept)[0], lists[kept])), shape=(n, n))[rows][:, rows]
    links = csr_array(
        (links.data, links.indices.astype(np.int32), links.indptr.astype(np.int32)), links.shape
    )
    links.sort_indices()
    evidence, k = directed_kind(links, links.multiply(links.T))
    if evidence.kind == "other":
        return None
    graph, order = build_graph(links, k=k, data="keys" if ranked else None, kind=evidence.kind)
    return Delivered(graph, rows[order])


def _keys(rng: Generator, lists: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Places in each list. One graph in twelve is reranked, by noise or by a merit of the items."""
    if rng.random() > 1 / 12:
        return np.tile(np.arange(lists.shape[1]), (len(lists), 1))
    merit = np.log1p(np.bincount(lists.ravel())) if rng.random() < 0.5 else rng.random(len(lists))
    noise = -merit[lists] if rng.random() < 0.5 else rng.standard_normal(lists.shape)
    scale = log_uniform(rng, 0.1, 1) * distances.std(axis=1, keepdims=True) / noise.std()
    return (distances + scale * noise).argsort().argsort()
