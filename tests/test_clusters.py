"""Clusters of clouds whose classes are known, and what is said of each."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import hopmap
from hopmap.clusters.communities import moved
from hopmap.clusters.evidence import survey
from hopmap.clusters.summary import ClustersSummary
from tests.samples import gaussian, knn, knn_graph, knn_matrix, undirected, uniform

DIGITS = load_digits()


def clusters(**given):
    return hopmap.analyze(**given, compute=["clusters"])


def blobs(sizes, centres, seed=0):
    label = np.repeat(np.arange(len(sizes)), sizes)
    centres = np.asarray(centres, float)
    return centres[label] + gaussian(len(label), centres.shape[1], seed), label


def forms(points, k=15):
    lists, matrix = knn(points, k)[1], knn_matrix(points, k)
    return {
        "points": {"points": points},
        "ranked": {"neighbors": lists},
        "unranked": {"adjacency": matrix},
        "undirected": {"adjacency": undirected(matrix)},
        "filtered": {"neighbors": [[j for j in row if (i + j) % 4] for i, row in enumerate(lists)]},
        "shared neighbours": {"adjacency": csr_array(matrix @ matrix.T > 2)},
    }


THREE, CLASS = blobs([500, 300, 200], 5.5 * np.eye(3, 6))


@pytest.mark.parametrize("form", forms(THREE))
def test_touching_blobs_are_found_in_every_kind_of_graph(form):
    assert adjusted_rand_score(CLASS, clusters(**forms(THREE)[form]).cluster) > 0.95


@pytest.mark.parametrize(
    ("draw", "d"), [(gaussian, 2), (gaussian, 10), (uniform, 2), (uniform, 20)]
)
def test_a_featureless_cloud_is_one_cluster(draw, d):
    result = clusters(neighbors=knn(draw(2500, d), 15)[1])
    assert not result.cluster.any()
    assert result.summary["clusters"]["largest"][0]["nearest"] is None


def test_many_small_classes_and_a_rare_one_are_kept_apart():
    points, label = blobs([40] * 60, 1.4 * gaussian(60, 24, seed=1))
    assert adjusted_rand_score(label, clusters(points=points).cluster) > 0.9
    points, label = blobs([3000, 60], np.outer([0, 7], np.eye(10)[0]))
    assert adjusted_rand_score(label, clusters(points=points).cluster) > 0.9


def test_resolution_gives_more_or_fewer():
    found = [clusters(points=DIGITS.data, resolution=each).cluster for each in (0.3, 1, 3)]
    assert adjusted_rand_score(DIGITS.target, found[1]) > 0.8
    fewer, usual, more = (each.max() + 1 for each in found)
    assert 1.5 * fewer < usual < more / 1.5


def test_each_cluster_is_described():
    points, label = blobs([700, 500, 300, 100], [[0, 0, 0], [5, 0, 0], [-7, 0, 0], [0, 90, 0]])
    labels = {"kind": np.array(list("abcd"))[label], "weight": points[:, 0]}
    result = hopmap.analyze(points=points, labels=labels, compute=["clusters", "density"])
    described, table = result.summary["clusters"]["largest"], result.clusters().to_pydict()
    assert (
        [each["size"] for each in described] == table["size"] == list(np.bincount(result.cluster))
    )
    assert [each["nearest"] for each in described] == table["nearest"] == [1, 0, 0, None]
    assert table["valley_depth"][0] == table["valley_depth"][1] < table["valley_depth"][2]
    assert table["kind_value_1"] == [each["name"] for each in described] == list("abcd")
    for number, each in enumerate(described):
        members = np.flatnonzero(result.cluster == number)
        densest = members[np.argsort(-result.log_density[members])[:5]]
        assert each["exemplars"] == list(result.ids[densest])
        assert list(each["labels"]) == ["kind"]
        assert each["labels"]["kind"][0]["share"] == np.mean(label[members] == number)


def test_only_a_label_that_the_clusters_predict_names_them():
    def names(*shares):
        labels = [[{"value": "a", "share": a}, {"value": "b", "share": 1 - a}] for a in shares]
        largest = [
            {"cluster": i, "size": 10, "labels": {"arm": sorted(both, key=lambda v: -v["share"])}}
            for i, both in enumerate(labels)
        ]
        return [each.name for each in ClustersSummary(largest=largest).largest]

    assert names(0.9, 0.1, 0.5) == ["a", "b", None]
    assert names(0.55, 0.45, 0.6) == names(0.9, 0.8, 0.9) == [None] * 3


def test_the_table_has_every_cluster_and_unlinked_rows_have_none():
    triangles = [(i + a, i + b) for i in range(0, 390, 3) for a, b in [(0, 1), (1, 2), (0, 2)]]
    result = clusters(edges=[*triangles, (390, 391)])
    summary = result.summary["clusters"]
    assert (summary["count"], summary["unassigned"], len(summary["largest"])) == (130, 2, 100)
    assert len(result.clusters()) == 130
    assert result.vertices()["cluster"].null_count == np.sum(result.cluster == -1) == 2
    assert len(clusters(edges=[(0, 1), (2, 3)]).clusters()) == 0


def test_no_single_move_improves_a_settled_partition():
    weights = undirected(knn_matrix(uniform(80, 2), 6)).astype(np.float32)
    volume, cost = weights.sum(axis=1).astype(float), 0.004
    part = np.arange(80, dtype=np.int32)
    for _ in range(5):
        part = moved(weights, volume, part, cost=cost, sweeps=20)
    gain = weights.toarray() - cost * np.outer(volume, volume) * (1 - np.eye(80))
    offers = gain @ np.eye(80)[part]
    for vertex, offer in enumerate(offers):
        assert offer[part[weights[[vertex]].indices]].max() <= offer[part[vertex]] + 1e-6


def test_levels_record_the_cuts_of_their_partitions():
    hierarchy, _ = survey(knn_graph(THREE[::3], 8)[0], None)
    weights = hierarchy.weights.toarray()
    for level, part in zip(hierarchy.levels, hierarchy.partitions(), strict=True):
        part = part - part.min()
        outside = np.sum(weights * (part[:, None] != part), axis=1)
        np.testing.assert_allclose(level.boundary, np.bincount(part, outside), atol=1e-3)
        np.testing.assert_array_equal(level.size, np.bincount(part))
