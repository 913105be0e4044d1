"""A result comes back from its file as it was, and serves as it did."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import hopmap
from hopmap.errors import PointsNotKept
from hopmap.output.saved import SavedResult
from tests.samples import gaussian, knn, knn_matrix, undirected

SAVED_1 = Path(__file__).with_name("saved-1")
POINTS = gaussian(200, 4)
INPUTS = {
    "points": {
        "points": np.r_[POINTS, POINTS[:3]],
        "labels": {"id": range(203), "radius": list("ab" * 101 + "a")},
        "compare": "radius",
        "sweep": [5],
        "image_shape": "2x2",
    },
    "lists": {"neighbors": knn(POINTS, 8)[1], "ids": [f"é{row}" for row in range(200)]},
    "undirected": {"adjacency": undirected(knn_matrix(POINTS, 8)), "n_components": 1},
    "no kNN graph": {"edges": [(0, row) for row in range(1, 30)]},
}
pytestmark = pytest.mark.filterwarnings("ignore::hopmap.HopmapWarning")


def assert_equal(loaded, result):
    assert (loaded.options, loaded.summary) == (result.options, result.summary)
    assert loaded.vertices().equals(result.vertices(), check_metadata=True)
    assert loaded.edges().to_pylist() == result.edges().to_pylist()
    assert (loaded.tables, loaded.graph.shape) == (result.tables, result.graph.shape)
    for name in ("columns", "distances", "ranks", "confidence", "sweep", "images", "points"):
        np.testing.assert_equal(getattr(loaded, name), getattr(result, name), err_msg=name)


@pytest.mark.parametrize("name", INPUTS)
def test_a_result_and_the_rows_placed_on_it_come_back(name, tmp_path):
    result = hopmap.analyze(**INPUTS[name], compute=["all"])
    result.save(path := tmp_path / "result.hopmap")
    loaded = hopmap.load(path)
    path.write_bytes(b"")
    assert_equal(loaded, result)
    lists = [result.ids[:6].tolist(), ["nobody"], result.ids[[20, 9]].tolist()]
    placed = result.place(neighbors=lists)
    assert_equal(loaded.place(neighbors=lists), placed)
    assert_equal(pickle.loads(pickle.dumps(result)), result)
    placed.save(path)
    assert_equal(hopmap.load(path), placed)
    saved = SavedResult.open(path)
    assert saved.lists(2).select(["row", "id"]).to_pydict() == {"row": [20, 9], "id": lists[2]}
    assert len(saved.listed_by(2)) == 0


def test_files_of_format_1_open_whole_and_serve():
    """The samples are never written anew. They hold points at 0, 1, 4, 9... along a line."""
    line, placed = (hopmap.load(SAVED_1 / f"{name}.hopmap") for name in ("line", "placed"))
    assert "".join(line.ids) == "abcdefghijkl"
    assert line.labels["half"][5:7].to_pylist() == ["low", "high"]
    assert line.edges()["target"][:3].to_pylist() == list("bcd")
    assert (line.radius[0], line.summary["input"]["k"]) == (9, 3)
    assert sum(line.clusters()["size"].to_pylist()) == np.sum(line.cluster >= 0)
    new = line.place(points=[[20, 0]])
    assert (new.radius[0], abs(new.embedding - line.embedding[0])[0, 0]) == pytest.approx((11, 20))
    assert placed.edges().to_pydict() == {"source": ["x", "x"], "target": ["f", "e"]}
    assert placed.summary["placed"]["first_unknown_ids"] == ["gone"]
    assert np.isnan(placed.radius).tolist() == [False, True]


def test_points_are_left_out_on_request(tmp_path):
    result = hopmap.analyze(points=POINTS, compute=["density"])
    result.save(path := tmp_path / "result.hopmap", keep_points=False)
    assert POINTS[0].tobytes() not in path.read_bytes()
    with pytest.raises(PointsNotKept, match="save it with them"):
        hopmap.load(path).place(points=POINTS)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    result = hopmap.analyze(points=POINTS, compute=["density"])
    result.save(path := tmp_path / "result.hopmap")
    monkeypatch.setattr(np.lib.format, "write_array", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        result.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert_equal(hopmap.load(path), result)


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:5000] + b"?!" + b[5002:]])
def test_a_damaged_file_is_refused(tmp_path, damage):
    hopmap.analyze(points=POINTS, compute=["density"]).save(path := tmp_path / "result.hopmap")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(hopmap.InvalidInput, match="damaged"):
        hopmap.load(path)
