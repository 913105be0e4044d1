"""A job's life, as a client sees it."""

import io
import json
import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

import hopmap
from benchmarks.server import wait_for
from hopmap_service.http import listing, waiting
from hopmap_worker.queue import intake
from hopmap_worker.store.records import earliest_id
from tests.samples import gaussian, knn, knn_matrix

POINTS = gaussian(150, 2)
NEIGHBORS = knn(POINTS, 8)[1]
INPUTS = {
    "points": POINTS,
    "neighbors": NEIGHBORS,
    "adjacency": knn_matrix(POINTS, 8).toarray(),
    "edges": [[f"v{i}", f"v{j}"] for i, row in enumerate(NEIGHBORS) for j in row],
}


def metrics(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


@pytest.mark.parametrize("kind", INPUTS)
def test_http_gives_what_the_library_gives(server, kind):
    expected = hopmap.analyze(**{kind: INPUTS[kind]})
    job = server.run(**{kind: INPUTS[kind]})
    assert (job["status"], job["progress"]["fraction"], job["error"]) == ("succeeded", 1, None)
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]
    assert job["options"] == expected.options.model_dump()
    result = server.http.get(job["links"]["result"]).json()
    assert result["summary"] == job["summary"]
    assert result["summary"]["input"] == expected.summary["input"]
    assert result["vertices"] == expected.vertices().to_pydict()


def test_an_upload_takes_ids_and_labels(server, tmp_path):
    np.save(tmp_path / "graph.npy", NEIGHBORS)
    ids = [f"00{i}" for i in range(len(POINTS))]
    files = {
        "file": (tmp_path / "graph.npy").read_bytes(),
        "ids": "\n".join(ids),
        "labels": "id,shelf\n" + "\n".join(f"{name},s{name}" for name in reversed(ids)),
    }
    response = server.http.post("/v1/jobs?wait=60", files=files, data={"compute": "density"})
    job = server.finished(response.json())
    assert response.status_code == (200 if response.json() == job else 202)
    vertices = server.http.get(job["links"]["result"]).json()["vertices"]
    assert (vertices["id"], vertices["shelf"]) == (ids, [f"s{name}" for name in ids])


@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n3,nan\n4,5\n", b"PK\x03\x04 cut off"])
def test_a_bad_file_fails_its_job_and_names_no_server_path(server, tmp_path, content):
    (tmp_path / "bad").write_bytes(content)
    job = server.upload(tmp_path / "bad")
    assert (job["status"], job["attempts"], job["error"]["code"]) == ("failed", 1, "invalid_input")
    assert str(server.data_dir) not in job["error"]["detail"]
    response = server.http.get(f"/v1/jobs/{job['id']}/vertices.csv")
    assert (response.status_code, response.json()) == (422, job["error"])
    assert server.http.post(f"/v1/jobs/{job['id']}/cancel").status_code == 409


def test_cancel_then_delete(api, body):
    client = api()
    path = client.post("/v1/jobs", json=body).location
    assert client.get(f"{path}/result").json["code"] == "not_finished"
    cancelled = client.post(f"{path}/cancel").json
    assert cancelled["status"] == "cancelled"
    assert client.post(f"{path}/cancel").json == cancelled
    response = client.get(f"{path}/result")
    assert (response.status_code, response.json["code"]) == (409, "cancelled")
    assert client.delete(path).status_code == 204
    gone = [client.get(path), client.get(f"{path}/result"), client.post(f"{path}/cancel")]
    assert [response.status_code for response in (*gone, client.delete(path))] == [404] * 4


@pytest.mark.parametrize("path", ["/v1/jobs/..", "/v1/jobs/nope/result", "/nope"])
def test_unknown_paths_are_problems(api, path):
    response = api().get(path)
    assert (response.status_code, response.json["code"]) == (404, "not_found")


def test_a_wrong_method_is_told_the_right_ones(api):
    response = api().put("/v1/jobs")
    assert response.json["code"] == "method_not_allowed"
    assert {"GET", "POST"} <= response.allow.as_set(preserve_casing=True)


@pytest.mark.parametrize("status", [None, "queued", "cancelled", "running"])
def test_pages_list_each_job_once_newest_first(api, data_dir, body, status):
    client = api(data_dir=data_dir)
    jobs = [client.post("/v1/jobs", json=body).json for _ in range(9)]
    jobs[::2] = [client.post(job["links"]["cancel"]).json for job in jobs[::2]]
    listed, query = [], {"limit": 2, "status": status}
    while True:
        page = client.get("/v1/jobs", query_string=query).json
        listed += page["jobs"]
        if page["next_cursor"] is None:
            break
        query["cursor"] = page["next_cursor"]
    assert listed == [job for job in reversed(jobs) if status in (None, job["status"])]


def test_jobs_are_found_by_name_tag_and_search(api, data_dir, body):
    client = api(data_dir=data_dir)
    first, second = (
        client.post("/v1/jobs", json=body | {"name": name, "tags": tags}).json
        for name, tags in [("Café/nightly", ["shop", "v 2"]), ("Café/nightly 2", ["shop"])]
    )
    form = {"file": (io.BytesIO(b"0"), "cells.csv"), "tags": ["lab, V 2", "v 2"]}
    third = client.post("/v1/jobs", data=form).json
    assert (third["name"], third["tags"]) == ("cells.csv", ["lab", "V 2", "v 2"])
    for query, expected in [
        ({"name": "Café/nightly"}, [first]),
        ({"name": "cells.csv", "status": "queued"}, [third]),
        ({"name": "nightly"}, []),
        ({"tag": "shop", "name": ""}, [second, first]),
        ({"tag": ["shop", "v 2"]}, [first]),
        ({"search": "cafe\u0301/N"}, [second, first]),
        ({"search": "V 2"}, [third, first]),
    ]:
        assert client.get("/v1/jobs", query_string=query).json["jobs"] == expected


def test_a_long_search_goes_on_from_page_to_page_through_old_jobs(api, data_dir, body, monkeypatch):
    client, ids = api(data_dir=data_dir), []
    for days in (400, 40, 4, 0.4, 0.04, 0):
        ids.append(earliest_id(time.time() - days * 86400).ljust(38, "0"))
        monkeypatch.setattr(intake, "new_job_id", lambda: ids[-1])
        client.post("/v1/jobs", json=body | {"name": "wanted" if days in (400, 0.4) else "other"})
    monkeypatch.setattr(listing, "MOST_EXAMINED", 2)
    found, page = [], {"next_cursor": None}
    for _ in range(4):
        query = {"search": "want", "cursor": page["next_cursor"]}
        page = client.get("/v1/jobs", query_string=query).json
        found.append([job["id"] for job in page["jobs"]])
    assert (found, page["next_cursor"]) == ([[], [ids[3]], [ids[0]], []], None)


def test_waiters_are_released_by_the_end_and_turned_away_when_too_many(api, body, monkeypatch):
    monkeypatch.setattr(waiting, "MAX_WAITERS", 1)
    client = api()
    path = client.post("/v1/jobs", json=body).location
    assert client.get(f"{path}?wait=0.01").json["status"] == "queued"
    with ThreadPoolExecutor(2) as pool:
        polls = [pool.submit(client.application.test_client().get, f"{path}?wait=60") for _ in "ab"]
        wait(polls, return_when=FIRST_COMPLETED)
        client.post(f"{path}/cancel")
    assert sorted(poll.result().json["status"] for poll in polls) == ["cancelled", "queued"]


def test_metrics_and_logs_follow_a_job(server):
    before = metrics(server.http)
    job = server.run(neighbors=NEIGHBORS, compute=["eigenmap"])
    wait_for(lambda: (server.data_dir / "index" / "succeeded" / job["id"]).exists())
    after = metrics(server.http)
    for key in (
        ("hopmap_job_outcomes_total", "succeeded"),
        ("hopmap_jobs", "succeeded"),
        ("hopmap_stage_seconds_count", "eigenmap"),
    ):
        assert after[key] == before.get(key, 0) + 1
    entries = [json.loads(line) for line in server.log.splitlines() if job["id"] in line]
    assert {entry["job_id"] for entry in entries} == {job["id"]}
    assert {entry["message"] for entry in entries} == {"job queued", "job started", "job ended"}


def test_metrics_count_the_queue(api, body):
    client = api()
    for _ in range(3):
        client.post("/v1/jobs", json=body)
    assert metrics(client)["hopmap_queue_length",] == 3


def test_the_api_process_never_loads_numba(server):
    job = server.run(points=POINTS)
    for path in job["links"].values():
        assert server.http.get(path).ok
    for process in [
        *server.descendants("hopmap_service.server"),
        *server.descendants("hopmap_worker.running.slot"),
    ]:
        assert not any("numba" in region.path for region in process.memory_maps())
    runner = server.descendants("hopmap_worker.running.runner")[0]
    assert any("numba" in region.path for region in runner.memory_maps())


@pytest.mark.parametrize(
    ("method", "path", "status", "words"),
    [
        ("GET", "/v1/job", 404, "there is nothing at /v1/job"),
        ("PUT", "/v1/jobs", 405, "POST, not PUT"),
        ("GET", "/v1/jobs?state=failed", 422, "'state' is not a query parameter here; /docs"),
        ("POST", "/v1/jobs?k=3", 422, "options go in the body"),
    ],
)
def test_a_mistaken_call_is_told_its_remedy(server, method, path, status, words):
    response = server.http.request(method, path)
    assert response.status_code == status
    assert words in response.json()["detail"]


def test_a_damaged_job_is_left_out_of_the_list_and_can_be_deleted(api, body, tmp_path):
    client = api()
    damaged, sound = (client.post("/v1/jobs", json=body).json for _ in range(2))
    (tmp_path / "data/jobs" / damaged["id"] / "request.json").write_text("{")
    assert client.get("/v1/jobs").json["jobs"] == [sound]
    assert client.delete(damaged["links"]["self"]).status_code == 204
