import csv
import io
import json
import shutil
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image

import hopmap
from hopmap.output.columns import Heading
from hopmap.stages import Role
from hopmap_service.examples import EXAMPLES
from hopmap_service.viewer.scales import MISSING, OTHER, scale_of
from hopmap_service.viewer.search import best_matches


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


def scaled(values, dtype=None):
    """The legend and the codes of a label."""
    heading = Heading(Role.LABEL, "x", "x")._asdict()
    cells = pa.array(values, dtype)
    table = pa.table([cells], pa.schema([pa.field("x", cells.type, metadata=heading)]))
    scale = scale_of(table, "x")
    return scale.legend, scale.codes(table).tolist()


def test_only_the_commonest_categories_are_kept_and_the_rest_are_not_missing():
    rare = [f"a{number:03}" for number in range(200)]
    legend, codes = scaled([*rare, None, "z", "z"])
    assert legend.categories == [*rare[:99], "z"]
    assert codes == [*range(99), *[OTHER] * 101, MISSING, 99, 99]


@pytest.mark.parametrize(
    ("values", "dtype", "ends"),
    [
        ([2**53 + 1 + step for step in range(43)], None, [2**53 + 1, 2**53 + 43]),
        ([2**64 - 43 + step for step in range(43)], pa.uint64(), [2**64 - 43, 2**64 - 1]),
        (list(range(-126, 127, 6)), pa.int8(), [-126, 126]),
        ([1104.24 + step for step in range(43)], pa.float32(), [1104.24, 1146.24]),
        ([(step - 21) * 2.0**1019 for step in range(43)], None, [-21 * 2.0**1019, 21 * 2.0**1019]),
        ([f"1500-01-01 12:00:{s:02}" for s in range(43)], None, None),
        ([f"2024-05-06 00:00:00.0000000{s:02}Z" for s in range(43)], None, None),
    ],
)
def test_a_ramp_is_even_and_ends_in_the_exact_values(values, dtype, ends):
    legend, codes = scaled([*values, None], dtype)
    assert [end.text for end in legend.ends] == list(map(str, ends or values[::42]))
    assert codes == [*range(0, 253, 6), MISSING]


def test_a_date_that_r_wrote_as_missing_is_missing():
    assert scaled(["2021-01-01", "NA", "2021-01-03", "2021-01-02"])[1] == [0, MISSING, 252, 126]


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ([2024.0, None, 2021.0], ["2021", "2024"]),
        ([True, False], ["false", "true"]),
        (["2024-01-01", "soon"], ["2024-01-01", "soon"]),
    ],
)
def test_years_truth_values_and_text_that_is_not_all_dates_are_categories(values, names):
    assert scaled(values)[0].categories == names


@pytest.mark.parametrize("stored", ["NFC", "NFD"])
@pytest.mark.parametrize("typed", ["NFC", "NFD"])
def test_search_finds_each_spelling_of_an_accent(stored, typed):
    words = [normalize(stored, word) for word in ("Crème brûlée", "Việt", "한국", "a+b (c) #1 & -")]
    table = pa.table({"id": words})
    for row, parts in enumerate(
        [("ÈME BRÛ", "brulee"), ("việt", "viet"), ("국",), ("+b (c) #1 & -",)]
    ):
        for part in parts:
            assert [match.row for match in best_matches(table, normalize(typed, part))] == [row]


def test_a_row_is_the_vertex_of_its_id(get):
    assert get("vertices/v17").json().items() <= get("rows/17").json().items()


def test_another_teams_job_cannot_be_named_in_a_query(server, job, start_server):
    """The teams' server gets two copies of a finished job, and needs no worker."""
    jobs = {"red": job["id"], "blue": "0" * len(job["id"])}
    teams = start_server("--workers", "0", HOPMAP_API_TOKENS="red:one,blue:two")
    for team, job_id in jobs.items():
        folder = shutil.copytree(
            server.data_dir / "jobs" / job["id"], teams.data_dir / "jobs" / job_id
        )
        request = json.loads((folder / "request.json").read_text())
        (folder / "request.json").write_text(json.dumps(request | {"team": team}))
    teams.http.headers["Authorization"] = "Bearer two"
    for query in ("colors.u8?name=in_degree&scale_of=", "counterparts.i32?job="):
        answers = [teams.http.get(f"/v1/jobs/{jobs['blue']}/{query}{id}") for id in jobs.values()]
        assert [answer.status_code for answer in answers] == [404, 200]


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
        ("column.f32", {"name": "side", "categories": False}, 404),
        ("spread", {"name": "side"}, 404),
        ("recall", {"across": "embedding_1", "up": "embedding_3"}, 404),
        ("legend", {"name": "none"}, 404),
        ("search", {"text": ""}, 422),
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
    result = hopmap.analyze(example.path, **example.options | {"compute": ["directed"]})
    expected = {"kind": "neighbors", "vertices": 10_000, "k": 20, "components": 1}
    assert expected.items() <= result.summary["input"].items()
    assert list(result.ids) == sorted(result.ids)
    assert (result.ids[0], result.labels["state"][0].as_py()) == ("01002", "MA")
