"""Running a kept input again."""

import numpy as np
import pytest

import hopmap
from tests.samples import gaussian

POINTS = gaussian(120, 2)
CSV = "x,y,batch\n" + "".join(f"{x},{y},{i % 3}\n" for i, (x, y) in enumerate(POINTS))


def vertices(server, job):
    assert job["status"] == "succeeded", job["error"]
    return server.http.get(job["links"]["result"]).json()["vertices"]


@pytest.fixture
def kept(server, tmp_path):
    (tmp_path / "cells.csv").write_text(CSV)
    fields = {"label_columns": "batch", "compute": "dimension", "k": 5, "keep_input": "true"}
    return server.upload(tmp_path / "cells.csv", **fields)


def test_a_rerun_reads_the_input_as_before_and_takes_its_own_options(server, kept):
    job = server.run(input_from=kept["id"], k=9, compute=["density"])
    expected = hopmap.analyze(points=POINTS, k=9, compute=["density"])
    assert (job["name"], job["input_from"], job["keep_input"]) == ("cells.csv", kept["id"], False)
    np.testing.assert_allclose(vertices(server, job)["log_density"], expected.log_density, 1e-5)
    assert "batch" in vertices(server, job)
    form = {
        "input_from": (None, kept["id"]),
        "label_columns": (None, ""),
        "compute": (None, "directed"),
    }
    job = server.finished(server.http.post("/v1/jobs", files=form).json())
    assert "batch" not in vertices(server, job)


def test_a_rerun_that_keeps_its_input_outlives_the_first_job(server, kept):
    second = server.run(input_from=kept["id"], keep_input=True, compute=["density"])
    server.http.delete(kept["links"]["self"])
    third = server.run(input_from=second["id"], compute=["density"])
    assert vertices(server, third) == vertices(server, second)
    refusal = server.http.post("/v1/jobs", json={"input_from": kept["id"]})
    assert (refusal.status_code, "submit its data again" in refusal.text) == (404, True)


def test_by_default_the_input_is_gone_once_the_job_has_ended(api, body, tmp_path):
    client = api()
    job = client.post("/v1/jobs", json=body).json
    client.post(job["links"]["cancel"])
    assert not list(tmp_path.glob("data/jobs/*/values.json"))
    refusal = client.post("/v1/jobs", json={"input_from": job["id"]})
    assert (refusal.status_code, "keep_input=true" in refusal.text) == (422, True)


def test_a_retry_under_its_key_needs_the_first_job_no_longer(api, body):
    client = api()
    first = client.post("/v1/jobs", json=body | {"keep_input": True}).json
    rerun = {"json": {"input_from": first["id"]}, "headers": {"Idempotency-Key": "k"}}
    job = client.post("/v1/jobs", **rerun).json
    client.delete(first["links"]["self"])
    assert client.post("/v1/jobs", **rerun).json == job
