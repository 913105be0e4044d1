import numpy as np
import pytest

import hopmap
from hopmap.summary import Summary
from hopmap_worker.store.results import StoredResult, save_result
from tests.samples import gaussian, knn, knn_matrix, undirected


def stored(result, folder):
    save_result(result, folder / "result")
    return StoredResult(folder / "result", result.options, Summary(**result.summary))


def test_neighbours_come_nearest_first_in_both_directions(tmp_path):
    points = gaussian(200, 4)
    distances, neighbors = knn(points, 6)
    result = stored(hopmap.analyze(points=points, k=6, compute=["directed"]), tmp_path)
    for row in range(len(points)):
        assert result.lists(row)["row"].to_pylist() == neighbors[row].tolist()
        listers, ranks = np.nonzero(neighbors == row)
        order = np.argsort(distances[listers, ranks])
        listed_by = result.listed_by(row).to_pydict()
        assert listed_by["id"] == [str(lister) for lister in listers[order]]
        # Distances may be stored as float32.
        assert listed_by["distance"] == pytest.approx(distances[listers, ranks][order], rel=1e-5)


def test_tables_come_back_as_they_were(tmp_path):
    graph = undirected(knn_matrix(gaussian(300, 5), 8))
    original = hopmap.analyze(adjacency=graph, compute=["directed", "density"])
    result = stored(original, tmp_path)
    assert result.vertices.equals(original.vertices())
    assert result.edges().to_pylist() == original.edges().to_pylist()
    assert result.lists(0).column_names == ["row", "id", "confidence"]
    assert (result.images, result.plot) == (None, None)


def test_images_come_back_as_they_were(tmp_path):
    original = hopmap.analyze(points=gaussian(50, 6), image_shape="2x3", compute=["directed"])
    np.testing.assert_array_equal(stored(original, tmp_path).images, original.images)
