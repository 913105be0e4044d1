"""Strays that were planted, and rows that were copied."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import kneighbors_graph

import hopmap
from tests.samples import gaussian, knn, knn_matrix, undirected, uniform


def outliers(**given):
    return hopmap.analyze(**given, compute=["outliers"])


def forms(points, k=15):
    matrix = knn_matrix(points, k)
    return {
        "points": {"points": points},
        "ranked": {"neighbors": knn(points, k)[1]},
        "unranked": {"adjacency": matrix},
        "undirected": {"adjacency": undirected(matrix)},
        "mutual": {"adjacency": csr_array(matrix.multiply(matrix.T))},
    }


def shell(count, d, radius):
    directions = gaussian(count, d, seed=5)
    return radius * directions / np.linalg.norm(directions, axis=1, keepdims=True)


FORMS = ["points", "ranked", "unranked", "undirected", "mutual"]


@pytest.mark.parametrize("form", FORMS)
def test_strays_of_two_components_rank_above_the_members_of_both(form):
    strays = shell(12, 5, 6)
    points = np.r_[gaussian(700, 5), 50 + 0.7 * gaussian(500, 5, seed=1), strays, 50 + 0.7 * strays]
    score = outliers(**forms(points)[form]).outlier_score
    assert roc_auc_score(np.arange(1224) >= 1200, score) > (0.95 if form == "mutual" else 0.98)


@pytest.mark.parametrize("form", FORMS[:4])
def test_a_tiny_island_is_suspect_however_tight(form):
    points = np.r_[gaussian(1000, 4), 30 + 0.01 * gaussian(20, 4)]
    score = outliers(**forms(points)[form]).outlier_score
    assert score[1000:].min() > np.quantile(score[:1000], 0.97)


def test_islands_are_usual_where_there_is_nothing_else():
    points = uniform(600, 3) + 50 * (np.arange(600) % 20)[:, None]
    assert abs(outliers(points=points, k=8).outlier_score.mean()) < 0.01


def test_the_summary_names_the_strangest():
    result = outliers(points=np.r_[gaussian(300, 3), [[9, 9, 9]]])
    assert result.summary["outliers"]["strangest"][0]["id"] == "300"


def test_an_id_without_a_list_has_no_score():
    lists = knn(gaussian(400, 3), 10)[1]
    result = outliers(edges=[(i, j) for i, row in enumerate(lists) for j in row if i != 7])
    assert list(result.ids[np.isnan(result.outlier_score)]) == ["7"]


COPIES = gaussian(600, 8)[[*range(600), 5, 9, 9]]
GROUP = np.full(603, -1)
GROUP[[9, 601, 602]], GROUP[[5, 600]] = 0, 1


def rounded_search(points, k):
    """Squared distances as faiss finds them, in float32, where copies are not quite 0 apart."""
    points = points.astype(np.float32) + 3
    norms = np.sum(points**2, axis=1)
    squares = np.abs(norms[:, None] + norms - 2 * points @ points.T) + 1e-6
    np.fill_diagonal(squares, np.inf)
    lists = np.argsort(squares, axis=1, kind="stable")[:, :k]
    values = np.take_along_axis(squares, lists, axis=1).ravel()
    return lists, csr_array((values, lists.ravel(), np.arange(0, lists.size + 1, k)))


@pytest.mark.parametrize(
    "given",
    [
        {"points": COPIES},
        {"adjacency": kneighbors_graph(COPIES, 15, mode="distance"), "distances": "plain"},
        {"adjacency": rounded_search(COPIES, 15)[1], "distances": "squared"},
        {"neighbors": rounded_search(COPIES, 15)[0]},
    ],
    ids=["points", "distances", "rounded distances", "ranks"],
)
def test_duplicates_are_grouped_wherever_they_show(given):
    result = outliers(**given)
    np.testing.assert_array_equal(result.duplicate_group, GROUP)
    summary = result.summary["outliers"]
    assert (summary["duplicate_groups"], summary["duplicate_rows"]) == (2, 5)


def test_links_alone_name_no_duplicates():
    result = outliers(adjacency=knn_matrix(COPIES, 15))
    assert result.summary["outliers"]["duplicate_groups"] is None
    assert result.vertices()["duplicate_group"].null_count == 603
