"""format-1/ is a data directory as release 0.1.0 left it. Later ones must open it, whole."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

import hopmap
from hopmap.output.restore import restore
from hopmap.output.saved import SavedResult
from hopmap_worker.queue.reconciler import Reconciler

FORMAT_1 = Path(__file__).with_name("format-1")
LINE = [[i * i, 0] for i in range(12)]


def test_a_data_directory_of_format_1_is_served_and_its_open_jobs_run(start_server, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "data")
    server = start_server(HOPMAP_SMALL_JOB_BYTES=0)
    jobs = [server.finished(job) for job in reversed(server.http.get("/v1/jobs").json()["jobs"])]
    line, ring, failed, cancelled, keyed, uploaded = jobs

    def get(job, name):
        return server.http.get(f"/v1/jobs/{job['id']}/{name}")

    vertices = get(line, "result").json()["vertices"]
    assert (vertices["id"], vertices["half"][5:7]) == (list("abcdefghijkl"), ["low", "high"])
    first = get(line, "vertices/a").json()
    assert [(other["id"], other["distance"]) for other in first["lists"]] == [
        ("b", 1),
        ("c", 4),
        ("d", 9),
    ]
    assert [other["id"] for other in first["listed_by"]] == ["b", "c"]
    for picture in ("plot.png", "images.png?rows=0"):
        assert get(line, picture).content.startswith(b"\x89PNG")
    assert len(get(ring, "edges.json").json()["confidence"]) == 24
    saved = SavedResult.from_ranges(pa.py_buffer(get(line, "result.hopmap").content))
    assert saved.vertices.to_pydict() == vertices
    old = restore(saved)
    assert old.vertices().to_pydict() == vertices | {"log_density_error": [None] * len(old.ids)}
    place = old.place(neighbors=[["e", "f", "d"]]).embedding[0, 0]
    assert min(old.embedding[3:6, 0]) < place < max(old.embedding[3:6, 0])
    later = hopmap.analyze(points=LINE, ids=old.ids, align_to=old)
    assert later.embedding == pytest.approx(old.embedding, abs=1e-6)
    assert server.http.get("/v1/jobs?name=bad.csv").json()["jobs"] == [failed]
    assert get(failed, "result").json()["code"] == "invalid_input"
    assert cancelled["status"] == "cancelled"
    for job in (keyed, uploaded):
        assert get(job, "result").json()["vertices"]["in_degree"] == vertices["in_degree"]
    body = {"points": LINE, "k": 3, "compute": ["density"]}
    assert (
        server.http.post("/v1/jobs", json=body, headers={"Idempotency-Key": "stored"}).json()
        == keyed
    )


@pytest.mark.parametrize("novelty", [{"novelty": 1}, {"metric": "novel", "compute": ["novel"]}])
def test_records_of_another_release_are_listed_deleted_and_expired(api, tmp_path, novelty):
    shutil.copytree(FORMAT_1, tmp_path / "data")
    for path in tmp_path.glob("data/jobs/*/[ro]*.json"):
        record = json.loads(path.read_text()) | {"novelty": 1}
        if record["options"]:
            record["options"] |= novelty
        if record.get("summary"):
            record["summary"]["novelty"] = record["summary"]["input"]["novelty"] = 1
        record["created_at"] = record["finished_at"] = "2020-01-01T00:00:00Z"
        path.write_text(json.dumps(record))
    client = api(retention_seconds=1)
    *_, oldest = jobs = client.get("/v1/jobs").json["jobs"]
    assert (len(jobs), oldest["options"]["k"]) == (6, 3)
    assert client.get(oldest["links"]["result"]).json["summary"] == oldest["summary"]
    assert client.delete(oldest["links"]["self"]).status_code == 204
    parts = client.application.extensions["hopmap"]
    Reconciler(parts.settings, parts.store, parts.broker).keep_house()
    assert [job["status"] for job in client.get("/v1/jobs").json["jobs"]] == ["queued"] * 2


def test_a_summary_of_format_1_is_served_whole(api, tmp_path):
    def holds(served, stored):
        if isinstance(stored, dict):
            return all(holds(served[name], value) for name, value in stored.items())
        return served == stored

    shutil.copytree(FORMAT_1, tmp_path / "data")
    for job in api().get("/v1/jobs?status=succeeded").json["jobs"]:
        stored = json.loads((FORMAT_1 / "jobs" / job["id"] / "outcome.json").read_text())
        assert holds(job, {name: stored[name] for name in ("summary", "options")})
