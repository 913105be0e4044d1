"""The same ids and links give the same result, to the last bit, in any order of the rows."""

import numpy as np
import pytest

import hopmap
from tests.samples import gaussian, knn, knn_matrix, undirected

POINTS = gaussian(300, 4)
IDS = np.array([f"item{row}" for row in range(300)])
LISTS = knn(POINTS, 8)[1]
INPUTS = {
    "lists": lambda rows: {"neighbors": np.argsort(rows)[LISTS[rows]], "ids": IDS[rows]},
    "edges": lambda rows: {
        "edges": {"source": IDS[rows].repeat(8), "target": IDS[LISTS[rows].ravel()]}
    },
    "undirected": lambda rows: {
        "adjacency": undirected(knn_matrix(POINTS[rows], 8)),
        "ids": IDS[rows],
    },
    "points with ties and copies": lambda rows: {"points": POINTS[rows].round(), "ids": IDS[rows]},
}


@pytest.mark.filterwarnings("ignore::hopmap.HopmapWarning")
@pytest.mark.parametrize("name", INPUTS)
def test_a_shuffled_export_gives_the_same_result(name):
    orders = np.arange(300), np.random.default_rng(0).permutation(300)
    first, second = (hopmap.analyze(**INPUTS[name](rows), compute=["all"]) for rows in orders)
    assert first.vertices().sort_by("id") == second.vertices().sort_by("id")
