"""Every format, read back by a library that did not write it."""

import csv
import io
from urllib.parse import quote

import numpy as np
import polars as pl
import pytest
from PIL import Image
from scipy.io import mmread

from tests.samples import gaussian, knn, knn_matrix

POINTS = gaussian(120, 2)
ODD_IDS = ["a/b", "/a//b/", "a b?c#d%2F", "line\nbreak", 'é,"雪"', "<b>", "007", "-1.5", "result"]
IDS = [*ODD_IDS, "=1+1", *map(str, range(100, 100 + len(POINTS) - len(ODD_IDS) - 1))]
NEIGHBORS = knn(POINTS, 7)[1]
EDGES = {(IDS[i], IDS[j]) for i, row in enumerate(NEIGHBORS) for j in row}


@pytest.fixture(scope="module")
def get(server):
    job = server.run(points=POINTS, ids=IDS, k=7)
    return lambda name: server.http.get(f"/v1/jobs/{job['id']}/{name}")


def csv_rows(response):
    return list(csv.reader(io.StringIO(response.text, newline="")))


def test_the_vertex_table_is_the_same_in_every_format(get):
    columns = get("result").json()["vertices"]
    assert columns["id"] == IDS
    assert pl.read_parquet(get("vertices.parquet").content).to_dict(as_series=False) == columns
    header, *rows = csv_rows(get("vertices.csv"))
    assert header == list(columns)
    assert [row[0] for row in rows] == [name.replace("=", "'=") for name in IDS]
    # A float32 is written with only the digits that it has.
    numbers = np.array([row[1:] for row in rows], float).T
    np.testing.assert_allclose(numbers, list(columns.values())[1:], rtol=1e-6)


def test_a_copy_is_listed_by_all_who_list_its_point(server):
    job = server.run(points=np.r_[POINTS, POINTS[3:4]], k=7, compute=["directed"])
    copy = server.http.get(f"/v1/jobs/{job['id']}/vertices/{len(POINTS)}").json()
    listers = {each["row"] for each in copy["listed_by"]}
    assert listers == set(np.flatnonzero((NEIGHBORS == 3).any(axis=1))) != set()


def test_the_edges_are_the_same_in_every_format(get):
    columns = get("edges.json").json()
    assert set(zip(columns["source"], columns["target"], strict=True)) == EDGES
    assert pl.read_parquet(get("edges.parquet").content).to_dict(as_series=False) == columns
    header, *rows = csv_rows(get("edges.csv"))
    assert header == ["source", "target"]
    assert {tuple(cell.removeprefix("'") for cell in row) for row in rows} == EDGES
    matrix = mmread(io.BytesIO(get("edges.mtx").content), spmatrix=False)
    np.testing.assert_array_equal(matrix.toarray(), knn_matrix(POINTS, 7).toarray())


@pytest.mark.parametrize("name", ODD_IDS)
def test_a_vertex_is_found_whatever_its_id_holds(get, name):
    found, row = get(f"vertices/{quote(name, safe='')}").json(), IDS.index(name)
    assert (found["row"], found["vertex"]["id"]) == (row, name)
    assert [neighbor["id"] for neighbor in found["lists"]] == [IDS[j] for j in NEIGHBORS[row]]
    assert {(other["id"], name) for other in found["listed_by"]} == {
        edge for edge in EDGES if edge[1] == name
    }


def test_an_unknown_vertex_is_not_found(get):
    assert get("vertices/7").json()["code"] == "not_found"


def test_the_plot_is_a_picture(get):
    assert len(Image.open(io.BytesIO(get("plot.png").content)).getcolors(2**24)) > 10


def test_the_plot_takes_the_colours_of_any_column(get):
    assert get("plot.png?color=log_density").content == get("plot.png").content
    other = get("plot.png?color=component").content
    assert other.startswith(b"\x89PNG") and other != get("plot.png").content
    refusal = get("plot.png?color=nothing").json()
    assert refusal["code"] == "invalid_input" and "in_degree" in refusal["detail"]


def test_tables_stream(get):
    for name in ("result", "vertices.csv", "edges.parquet"):
        assert get(name).headers["Transfer-Encoding"] == "chunked"


def test_what_was_not_computed_says_so(server):
    job = server.run(points=POINTS, compute=["dimension"])
    assert job["links"].keys() == {"self", "view", "result", "vertices", "saved"}
    for name in ("edges.csv", "plot.png"):
        assert server.http.get(f"/v1/jobs/{job['id']}/{name}").json()["code"] == "not_computed"


def test_clusters_are_served_only_where_they_were_asked_for(server, get):
    points = np.r_[POINTS[:70], POINTS[70:] + 50]
    job = server.run(points=points, ids=IDS, k=7, compute=["all"])
    table = pl.read_csv(server.http.get(job["links"]["clusters"]).content)
    assert table["size"].to_list() == [70, 50]
    assert [each["size"] for each in job["summary"]["clusters"]["largest"]] == [70, 50]
    assert get("clusters.csv").json()["code"] == "not_computed"
