import csv
import io

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image

import hopmap
from hopmap_service.examples import EXAMPLES
from hopmap_service.viewer import columns


@pytest.fixture
def get(server, job):
    return lambda path, **query: server.http.get(f"{job['links']['self']}/{path}", params=query)


def floats(response):
    return np.frombuffer(response.content, "<f4")


def test_text_and_few_whole_numbers_are_categories(get, table):
    listed = {entry["name"]: entry["categories"] for entry in get("columns").json()["columns"]}
    assert list(listed) == list(table)[1:]
    assert {name: values for name, values in listed.items() if values} == {
        "component": ["0"],
        "side": ["east", "west"],
        "class": ["0", "1", "2"],
    }
    codes = floats(get("column.f32", name="side"))
    assert [listed["side"][int(code)] for code in codes] == table["side"]


@pytest.mark.parametrize("name", ["embedding_2", "eigenmap_k40_1", "in_degree", "reads", "score"])
def test_a_binary_column_holds_the_values_of_the_result(get, table, name):
    expected = np.array(table[name], np.float32)
    np.testing.assert_array_equal(floats(get("column.f32", name=name)), expected)


def test_only_the_commonest_categories_are_kept():
    rare = [f"a{number:03}" for number in range(200)]
    column = pa.chunked_array([[*rare, None, "z", "z"]])
    assert columns.categories("label", column).to_pylist() == [*rare[:99], "z"]
    expected = [*range(99), *[np.nan] * 102, 99, 99]
    np.testing.assert_array_equal(columns.as_float32("label", column), expected)


def test_a_row_is_the_vertex_of_its_id(get):
    assert get("rows/17").json() == get("vertices/v17").json()


def test_search_puts_the_id_itself_first_and_takes_text_literally(get):
    def found(**query):
        return [match["id"] for match in get("ids", **query).json()["vertices"]]

    assert found(search="V14")[:3] == ["v14", "v140", "v141"]
    assert found(search="49") == ["v49", "v149"]
    assert found(search="v.") == []
    assert found(rows="9,3,9") == ["v9", "v3", "v9"]


def test_images_come_as_a_strip_in_the_order_asked(get, points):
    strip = np.array(Image.open(io.BytesIO(get("images.png", rows="5,2").content)))
    grey = 255 * (points - points.min()) / np.ptp(points)
    np.testing.assert_allclose(strip, grey[[5, 2]].reshape(4, 2), atol=1)


def test_a_selection_is_those_lines_of_the_whole_table(server, job, get):
    def select(body):
        return server.http.post(f"{job['links']['self']}/selection.csv", data=body)

    whole = list(csv.reader(io.StringIO(get("vertices.csv").text)))
    chosen = list(csv.reader(io.StringIO(select(np.array([7, 0], "<u4").tobytes()).text)))
    assert chosen == [whole[0], whole[8], whole[1]]
    assert select(b"odd").status_code == 422
    assert select(bytes(4 * 151)).status_code == 422
    assert "the last is 149" in select(np.array([150], "<u4").tobytes()).json()["detail"]


@pytest.mark.parametrize(
    ("path", "query", "status"),
    [
        ("column.f32", {"name": "id"}, 404),
        ("rows/150", {}, 404),
        (f"rows/{2**70}", {}, 404),
        ("rows/-1", {}, 422),
        ("ids", {"rows": "1,150"}, 404),
        ("images.png", {"rows": "1,,2"}, 422),
        ("images.png", {"rows": ",".join(["1"] * 257)}, 422),
    ],
)
def test_what_is_not_there_is_refused(get, path, query, status):
    response = get(path, **query)
    assert (response.status_code, response.json()["status"]) == (status, status)


def test_the_examples_are_served_as_they_ship(server):
    entries = server.http.get("/v1/examples").json()["examples"]
    served = [server.http.get(entry["url"]).content for entry in entries]
    assert served == [example.path.read_bytes() for example in EXAMPLES.values()]
    assert server.http.get("/v1/examples/CREDITS.md").status_code == 404


def test_the_zip_code_example_is_one_graph_with_no_coordinates():
    example = EXAMPLES["zipcodes"]
    result = hopmap.analyze(example.path, compute=["directed"], **example.options)
    expected = {"kind": "neighbors", "vertices": 10_000, "k": 20, "components": 1}
    assert expected.items() <= result.summary["input"].items()
    assert list(result.ids) == sorted(result.ids)
    assert (result.ids[0], result.labels["state"][0].as_py()) == ("01002", "MA")
