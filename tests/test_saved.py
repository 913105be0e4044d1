import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pytest

import hopmap
from hopmap.output.saved import MANIFEST, SavedResult, save, write_members
from tests.samples import gaussian, knn, knn_matrix, undirected


def stored(result, folder):
    with (folder / "result.hopmap").open("wb") as file:
        save(result, file)
    return SavedResult.open(folder / "result.hopmap")


def rewritten(saved, members):
    file = io.BytesIO()
    write_members({**saved.members, **members}, file)
    return SavedResult.from_ranges(pa.py_buffer(file.getvalue()))


@pytest.fixture
def saved(tmp_path):
    return stored(hopmap.analyze(points=gaussian(3000, 2), k=5, compute=["directed"]), tmp_path)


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
    assert result.vertices.equals(original.vertices(), check_metadata=True)
    assert (result.options, result.summary.model_dump()) == (original.options, original.summary)
    assert result.edges().to_pylist() == original.edges().to_pylist()
    assert result.lists(0).column_names == ["row", "id", "confidence"]
    assert (result.images, result.plot) == (None, None)


def test_images_come_back_as_they_were(tmp_path):
    original = hopmap.analyze(points=gaussian(50, 6), image_shape="2x3", compute=["directed"])
    np.testing.assert_array_equal(stored(original, tmp_path).images, original.images)


def test_the_file_is_an_archive_that_other_programs_can_read(saved, tmp_path):
    with zipfile.ZipFile(tmp_path / "result.hopmap") as archive:
        assert archive.testzip() is None
        assert pa.ipc.open_file(archive.read("vertices.arrow")).read_all() == saved.vertices
    assert {member.address % 64 for member in saved.members.values()} == {0}


def test_opening_reads_no_rows(saved, tmp_path):
    content, lengths = pa.py_buffer((tmp_path / "result.hopmap").read_bytes()), []

    class Counted:
        size = content.size

        def slice(self, offset, length):
            lengths.append(length)
            return content.slice(offset, length)

    assert SavedResult.from_ranges(Counted()).summary.input.vertices == 3000
    assert sum(lengths) < 5000


def test_reading_needs_no_numba(saved, tmp_path):
    script = (
        "import sys; from hopmap.output.saved import SavedResult;"
        "SavedResult.open(sys.argv[1]).edges(); sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "result.hopmap"], check=True)


def test_further_tables_and_arrays_come_back(saved):
    table, array = pa.table({"a": [1, 2]}), np.arange(6.0).reshape(2, 3)
    result = rewritten(saved, {"t.arrow": table, "rows.npy": array, "columns.npy": array.T})
    assert result.table("t") == table
    np.testing.assert_array_equal(result.array("rows"), array)
    np.testing.assert_array_equal(result.array("columns"), array.T)


def test_unknown_fields_are_ignored_and_a_later_format_is_refused(saved):
    manifest = saved.manifest
    manifest["options"]["novelty"] = manifest["summary"]["novelty"] = manifest["novelty"] = 1
    result = rewritten(saved, {MANIFEST: json.dumps(manifest).encode()})
    assert (result.options, result.summary) == (saved.options, saved.summary)
    with pytest.raises(hopmap.InvalidInput, match="upgrade hopmap"):
        rewritten(saved, {MANIFEST: json.dumps(manifest | {"format": 99}).encode()})


@pytest.mark.parametrize("length", [0, 10, 5000, -1])
def test_a_file_cut_short_is_refused(saved, tmp_path, length):
    (tmp_path / "cut").write_bytes((tmp_path / "result.hopmap").read_bytes()[:length])
    with pytest.raises(hopmap.InvalidInput, match="cut short"):
        SavedResult.open(tmp_path / "cut")
