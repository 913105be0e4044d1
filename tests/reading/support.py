"""One small kNN graph with its points, and a short way to read things."""

import numpy as np
import pandas as pd

from hopmap.options import Options
from hopmap.reading import read
from hopmap.runtime.limits import Limits
from tests.samples import gaussian, knn

N, K = 40, 5
POINTS = gaussian(N, 3)
DISTANCES, INDICES = knn(POINTS, K)
WITH_SELF = np.c_[np.arange(N), INDICES]
SOURCES, TARGETS = np.arange(N).repeat(K), INDICES.ravel()
MATRIX = np.zeros((N, N))
MATRIX[SOURCES, TARGETS] = DISTANCES.ravel()

_shuffled = np.random.default_rng(0).permutation(N)
NUMBERS = np.arange(N)
NAMES = np.array([f"item-{i}" for i in _shuffled])
WORDS = np.array([a + b for a in ("ka", "lö", "mi", "né", "Su") for b in "bdfghlrt"])[_shuffled]
ISBNS = np.array(
    [
        f"0{439023483 + 7 * i}"[:9] + "0123456789X"[i % 11]
        if i % 11 == 10
        else f"0{439023483 + 1000 * i}"
        for i in _shuffled
    ]
)
SKUS = 9007199254740993 + 3 * _shuffled


def load(path=None, *, limits=None, **arguments):
    names = ("points", "adjacency", "neighbors", "edges", "ids", "labels", "known")
    inputs = {name: arguments.pop(name) for name in names if name in arguments}
    return read(path, **inputs, options=Options(**arguments), limits=Limits(**limits or {}))


def links_of(dataset):
    """{(source id, target id): value}"""
    ids, links = dataset.ids.to_pylist(), dataset.links.tocoo()
    assert dataset.links.has_canonical_format
    assert dataset.links.indices.dtype == np.int32
    return {(ids[i], ids[j]): x for i, j, x in zip(*links.coords, links.data, strict=True)}


def assert_is_the_graph(dataset, ids=NUMBERS, *, kind=None):
    ids = np.array([str(name) for name in ids])
    assert dataset.kind == (kind or dataset.kind), dataset.notes
    assert dataset.ids.to_pylist() == ids.tolist(), dataset.notes
    links, pairs = links_of(dataset), list(zip(ids[SOURCES], ids[TARGETS], strict=True))
    assert links.keys() == set(pairs), dataset.notes
    values = [links[pair] for pair in pairs]
    if dataset.has_values and values != list(range(1, K + 1)) * N:
        # Some writers keep six digits.
        np.testing.assert_allclose(values, DISTANCES.ravel(), rtol=1e-5)


def edge_frame(ids, source="source", target="target", **columns):
    return pd.DataFrame({source: ids[SOURCES], target: ids[TARGETS], **columns})


def lines(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)
