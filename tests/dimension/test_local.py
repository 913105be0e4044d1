"""The dimension around each vertex, in clouds whose parts have known dimensions."""

import numpy as np
import pytest

import hopmap
from hopmap.summary import Summary
from tests.samples import gaussian, knn, knn_matrix, undirected, uniform

# A sheet that leaves a normal cloud of six dimensions.
SHEET = np.pad(2 + 8 * uniform(1200, 2), [(0, 0), (0, 4)])
MIXED = np.r_[SHEET, gaussian(1800, 6)]


def forms(points):
    lists = knn(points, 15)[1]
    return {
        "points": {"points": points},
        "ranked": {"neighbors": lists},
        "unranked": {"adjacency": knn_matrix(points, 15)},
        "undirected": {"adjacency": undirected(knn_matrix(points, 15))},
        "filtered": {
            "neighbors": [
                row[kept].tolist()
                for row, kept in zip(lists, uniform(*lists.shape, seed=1) < 0.8, strict=True)
            ]
        },
    }


@pytest.mark.parametrize(("form", "given"), forms(MIXED).items(), ids=list(forms(MIXED[:99])))
def test_each_part_has_its_own_dimension(form, given):
    result = hopmap.analyze(**given, compute=["local_dimension"])
    local, parts = result.local_dimension, result.summary["dimension"]["parts"]
    assert [np.median(local[:1200]), np.median(local[1200:])] == pytest.approx([2, 6], rel=0.15)
    assert [part["dimension"] for part in parts] == pytest.approx([2, 6], rel=0.15)
    assert [part["share"] for part in parts] == pytest.approx([0.4, 0.6], abs=0.03)


def test_the_one_number_is_qualified_only_where_parts_differ():
    mixed, even = (
        hopmap.analyze(points=each, compute=["dimension"]) for each in (MIXED, MIXED[1200:])
    )
    assert "parts differ" in "".join(Summary.model_validate(mixed.summary).in_words())
    assert even.summary["dimension"]["parts"] == []


def test_distances_give_the_smoothed_maximum_likelihood_estimate():
    points = gaussian(300, 4)
    distances = knn(points, 10)[0]
    walk = undirected(knn_matrix(points, 10)).toarray() + np.eye(300)
    walk /= walk.sum(axis=1, keepdims=True)
    inverse = walk @ walk @ walk @ np.log(distances[:, -1:] / distances[:, :-1]).mean(axis=1)
    found = hopmap.analyze(points=points, k=10, compute=["local_dimension"]).local_dimension
    np.testing.assert_allclose(found, 1 / inverse, rtol=2e-3)


def test_a_heap_of_copies_has_none():
    lists = knn(np.r_[gaussian(800, 4), np.full((300, 4), 2.0)], 12)[1]
    local = hopmap.analyze(neighbors=lists, compute=["local_dimension"]).local_dimension
    assert np.isnan(local[800:]).all()
    assert np.nanmax(local) < 6


def test_a_star_has_none():
    star = [(0, leaf) for leaf in range(1, 40)]
    result = hopmap.analyze(edges=star, compute=["local_dimension"])
    assert result.local_dimension is None
    assert result.summary["local_dimension"]["reason"]
