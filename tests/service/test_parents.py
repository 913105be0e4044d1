"""Jobs that place rows onto an earlier job, or keep to its map."""

import numpy as np
import pytest

import hopmap
from tests.samples import gaussian, knn

OLD, NEW = np.split(gaussian(205, 2), [200])
OPTIONS = {"k": 8, "compute": ["density", "embedding"], "embedding_method": "mds"}


def vertices(server, job):
    assert job["status"] == "succeeded", job["error"]
    return server.http.get(job["links"]["result"]).json()["vertices"]


def loaded(server, job, folder):
    (folder / "result.hopmap").write_bytes(server.http.get(job["links"]["saved"]).content)
    return hopmap.load(folder / "result.hopmap")


@pytest.fixture
def parent(server):
    return server.run(points=OLD, keep_input=True, **OPTIONS)


def test_the_download_is_the_file_that_the_library_saves(server, parent, tmp_path):
    loaded(server, parent, tmp_path).save(tmp_path / "again.hopmap")
    assert (tmp_path / "again.hopmap").read_bytes() == (tmp_path / "result.hopmap").read_bytes()


def test_placing_gives_what_the_library_gives_and_outlives_its_parent(server, parent, tmp_path):
    expected = loaded(server, parent, tmp_path).place(points=NEW).vertices().to_pydict()
    child, single = (server.run(points=rows, onto=parent["id"]) for rows in (NEW, NEW[:1]))
    assert (child["onto"], child["align_to"]) == (parent["id"], None)
    assert server.http.delete(parent["links"]["self"]).ok
    assert vertices(server, child) == expected
    assert vertices(server, single) == {name: cells[:1] for name, cells in expected.items()}
    assert all(server.http.get(link).ok for link in child["links"].values())
    assert len(server.http.get(f"{child['links']['self']}/rows/0").json()["lists"]) == 8
    refusal = server.http.post("/v1/jobs", json={"points": NEW.tolist(), "onto": parent["id"]})
    assert (refusal.status_code, "submit its data again" in refusal.text) == (404, True)


def test_lists_need_no_kept_input_but_points_do(server, tmp_path):
    parent = server.run(points=OLD, **OPTIONS)
    assert loaded(server, parent, tmp_path).points is None
    lists = knn(OLD, 8)[1][:3]
    assert None not in vertices(server, server.run(neighbors=lists, onto=parent["id"]))["radius"]
    error = server.run(points=NEW, onto=parent["id"])["error"]
    assert (error["code"], "keep_input=true" in error["detail"]) == ("invalid_input", True)


def test_wrong_columns_and_a_placed_parent_are_told_the_remedy(server, parent):
    assert "columns" in server.run(points=gaussian(3, 5), onto=parent["id"])["error"]["detail"]
    child = server.run(points=NEW, onto=parent["id"])
    refusal = server.http.post("/v1/jobs", json={"points": NEW.tolist(), "onto": child["id"]})
    assert f"use onto={parent['id']}" in refusal.json()["detail"]


def test_aligning_gives_what_the_library_gives(server, parent, tmp_path):
    points, earlier = np.vstack([OLD, NEW]), loaded(server, parent, tmp_path)
    job = server.run(points=points, align_to=parent["id"], **OPTIONS)
    expected = hopmap.analyze(points=points, align_to=earlier, **OPTIONS)
    assert (job["align_to"], job["summary"]["aligned"]["shared"]) == (parent["id"], len(OLD))
    assert vertices(server, job) == expected.vertices().to_pydict()


@pytest.mark.parametrize("field", ["onto", "align_to"])
def test_a_parent_without_a_result_is_refused_at_once(api, body, field):
    client = api()
    parent = client.post("/v1/jobs", json=body).json
    early = client.post("/v1/jobs", json=body | {field: parent["id"]}).json
    assert (early["code"], early["retryable"]) == ("not_finished", True)
    client.post(parent["links"]["cancel"])
    late = client.post("/v1/jobs", json=body | {field: parent["id"]}).json
    assert (late["code"], "cancelled" in late["detail"]) == ("invalid_input", True)


def test_a_parent_deleted_while_its_child_waits_is_not_used_from_memory(server, parent):
    server.run(points=NEW, onto=parent["id"])
    runners = server.descendants("hopmap_worker.running.runner")
    for runner in runners:
        runner.suspend()
    try:
        children = [
            server.submit(points=NEW, onto=parent["id"]),
            server.submit(input_from=parent["id"]),
        ]
        server.http.delete(parent["links"]["self"])
    finally:
        for runner in runners:
            runner.resume()
    assert [server.finished(job)["error"]["code"] for job in children] == ["not_found"] * 2
