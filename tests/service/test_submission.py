"""What POST /v1/jobs accepts, and how it refuses the rest."""

import io
import json
import shutil
import socket
from urllib.parse import urlsplit

import pytest

from benchmarks.server import wait_for
from hopmap_service.http.forms import CHUNK_BYTES, form_parts

POINTS = [[0, 0], [1, 0.1], [0.2, 1], [1.3, 1.2], [0.5, 0.6], [4, 3]]


def upload(content=b"x,y\n0,1\n", name="points.csv"):
    return io.BytesIO(content), name


def assert_refused(response, status, code, *words):
    problem = response.json
    assert response.mimetype == "application/problem+json"
    assert (response.status_code, problem["status"], problem["code"]) == (status, status, code)
    assert all(word in problem["detail"] for word in words), problem["detail"]


@pytest.mark.parametrize(
    "content_type", ["application/json", "application/x-www-form-urlencoded", "text/plain", None]
)
def test_json_is_accepted_whatever_it_is_called(api, body, content_type):
    response = api().post("/v1/jobs", data=json.dumps(body), content_type=content_type)
    assert (response.status_code, response.json["status"]) == (202, "queued")
    assert response.location == f"/v1/jobs/{response.json['id']}"


def test_form_lists_may_be_repeated_or_joined_and_blank_fields_are_ignored(api):
    form = {"compute": ["density, eigenmap", '["directed"]'], "k": "3", "metric": ""}
    form |= {"file": upload(name="../data/cells.csv"), "labels": upload(b"", "")}
    job = api().post("/v1/jobs/", data=form).json
    assert job["options"]["compute"] == ["density", "eigenmap", "directed"]
    assert (job["options"]["k"], job["name"]) == (3, "cells.csv")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["not JSON"]),
        ('{"points": [[1, 2],', ["not JSON", "line 1"]),
        ("[[1, 2]]", ["object"]),
        ("{}", ["points"]),
        (json.dumps({"points": POINTS, "edges": [[0, 1]]}), ["one"]),
        (json.dumps({"points": POINTS, "neighbours": 3}), ["neighbours"]),
        (json.dumps({"points": POINTS, "k": 6}), ["k=6", "5"]),
        (json.dumps({"points": POINTS, "metric": "taxi"}), ["taxi", "cosine"]),
        (json.dumps({"points": [*POINTS, [float("nan"), 1]]}), []),
        (json.dumps({"points": POINTS, "ids": "ids.txt"}), ["ids.txt", "array"]),
        (json.dumps({"points": POINTS, "labels": "labels.csv"}), ["labels.csv", "object"]),
        (json.dumps({"points": "points.npy"}), ["points.npy", "array"]),
        (json.dumps({"path": "points.npy"}), ["'path' is not an option"]),
    ],
)
def test_bad_json_is_refused_at_once(api, tmp_path, text, words):
    response = api().post("/v1/jobs", data=text, content_type="application/json")
    assert_refused(response, 422, "invalid_input", *words)
    assert list(tmp_path.glob("data/*/0*")) == []


@pytest.mark.parametrize(
    ("form", "words"),
    [
        (lambda: {"k": "3"}, ["no file"]),
        (lambda: {"file": "points.csv"}, ["points.csv", "file=@"]),
        (lambda: {"data": upload()}, ["'data'"]),
        (lambda: {"file": upload(), "ids": [upload(), upload()]}, ["'ids'"]),
        (lambda: {"file": upload(), "source": "s3://a/b"}, ["source", "one of the two"]),
        (lambda: {"file": upload(), "onto": "last"}, ["onto='last'", "id of a job"]),
        (lambda: {"ids": upload(), "input_from": "0" * 38}, ["input_from", "send none"]),
        (lambda: {"file": upload(), "k": ["3", "4"]}, ["'k'", "once"]),
        (lambda: {"file": upload(), "k": "many"}, ["many"]),
    ],
)
def test_a_bad_form_is_refused_at_once(api, form, words):
    response = api().post("/v1/jobs", data=form(), content_type="multipart/form-data")
    assert_refused(response, 422, "invalid_input", *words)


def test_a_bare_file_is_told_how_to_be_uploaded(api):
    response = api().post("/v1/jobs", data="x,y\n0,1\n", content_type="text/csv")
    assert_refused(response, 415, "unsupported_media_type", "-F file=@")


@pytest.mark.parametrize(
    ("query", "word"), [("k=3", "body"), ("wait=61", "60"), ("wait=nan", "nan")]
)
def test_a_bad_query_is_refused(api, body, query, word):
    assert_refused(api().post(f"/v1/jobs?{query}", json=body), 422, "invalid_input", word)


@pytest.mark.parametrize(
    ("limit", "value", "status", "code"),
    [
        ("max_json_bytes", 1000, 413, "too_large"),
        ("max_vertices", 100, 422, "limit_exceeded"),
        ("max_edges", 1000, 422, "limit_exceeded"),
        ("max_k", 4, 422, "limit_exceeded"),
    ],
)
def test_json_past_a_limit_is_told_its_name(api, body, limit, value, status, code):
    response = api(**{limit: value}).post("/v1/jobs", json=body)
    assert_refused(response, status, code, f"HOPMAP_{limit.upper()}")


def test_an_upload_past_a_limit_is_told_its_name(api):
    response = api(max_upload_bytes=1000).post("/v1/jobs", data={"file": upload(bytes(1000))})
    assert_refused(response, 413, "too_large", "HOPMAP_MAX_UPLOAD_BYTES")
    response = api(max_k=9).post("/v1/jobs", data={"file": upload(), "sweep": "5,10"})
    assert_refused(response, 422, "limit_exceeded", "HOPMAP_MAX_K")


def test_a_body_of_unstated_length_is_limited_too(api, body):
    chunked = {"wsgi.input_terminated": True, "HTTP_TRANSFER_ENCODING": "chunked"}
    post = {"json": body, "environ_overrides": chunked}
    assert api().post("/v1/jobs", **post).status_code == 202
    assert_refused(api(max_json_bytes=1000).post("/v1/jobs", **post), 413, "too_large")


@pytest.mark.parametrize("depth", [9, 100_000])
def test_deep_nesting_is_refused(api, depth):
    response = api().post("/v1/jobs", data='{"points":' + "[" * depth + "]" * depth + "}")
    assert_refused(response, 422, "limit_exceeded", "HOPMAP_MAX_JSON_DEPTH")


def test_brackets_in_an_id_are_no_nesting(api):
    ids = ['\\"' + "[" * 20 + name for name in "abcdef"]
    assert api().post("/v1/jobs", json={"points": POINTS, "ids": ids}).status_code == 202


def test_a_full_queue_asks_for_a_retry_but_still_knows_its_keys(api, body):
    client, keyed = api(max_queue_length=1), {"json": body, "headers": {"Idempotency-Key": "a"}}
    job = client.post("/v1/jobs", **keyed).json
    response = client.post("/v1/jobs", json=body)
    assert_refused(response, 429, "queue_full", "HOPMAP_MAX_QUEUE_LENGTH")
    assert response.json["retryable"] and int(response.headers["Retry-After"]) > 0
    assert client.post("/v1/jobs", **keyed).json["id"] == job["id"]
    client.post(job["links"]["cancel"])
    assert client.post("/v1/jobs", json=body).status_code == 202


def test_a_full_disk_refuses_jobs_and_is_not_ready(api, body, monkeypatch):
    client, usage = api(), shutil.disk_usage(".")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=100))
    assert_refused(client.post("/v1/jobs", json=body), 507, "storage_full")
    assert client.get("/readyz").json["checks"] == {
        "store": False,
        "broker": True,
        "workers": False,
    }


def test_a_key_compares_meaning_and_not_spelling(api):
    def post(**request):
        return api().post("/v1/jobs", headers={"Idempotency-Key": "../key"}, **request)

    first = post(data=json.dumps({"points": POINTS, "k": 2}))
    again = post(data=json.dumps({"seed": 0, "k": 2, "points": POINTS}, indent=2))
    assert again.json["id"] == first.json["id"]
    assert_refused(post(json={"points": POINTS[::-1], "k": 2}), 422, "idempotency_key_reused")


def test_a_cut_off_upload_leaves_no_job_and_no_file(server):
    staging, jobs = server.data_dir / "staging", server.http.get("/v1/jobs").json()
    address = urlsplit(server.url)
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(
            b"POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n"
            b"Content-Type: multipart/form-data; boundary=b\r\n\r\n"
            b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
            + b"1,2\n"
            * 250_000
        )
        wait_for(lambda: any(path.stat().st_size for path in staging.glob("*/*")))
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(12) == b"HTTP/1.1 400"
    assert list(staging.iterdir()) == []
    assert server.http.get("/v1/jobs").json() == jobs


def test_a_client_that_sends_all_before_it_reads_sees_the_refusal_and_can_go_on(server):
    for _ in range(3):
        assert server.http.post("/v1/jobs", data=bytes(20 * 2**20)).status_code == 413


@pytest.mark.parametrize("ending", [b"x", b"\r", b"\r\n", b"\r\n--"])
def test_an_upload_arrives_whole_wherever_it_ends_in_a_buffer(api, tmp_path, ending):
    head = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    client, tail = api(), b"\r\n--edge--\r\n"
    for overhang in range(-2, len(tail) + len(ending) + 2):
        content = ending.rjust(CHUNK_BYTES + overhang - len(head + tail), b"y")
        form = "multipart/form-data; boundary=edge"
        job = client.post("/v1/jobs", data=head + content + tail, content_type=form).json
        assert (tmp_path / "data/jobs" / job["id"] / "file").read_bytes() == content


@pytest.mark.parametrize("content", [b"", b"x", b"\r", b"\r\n", b"a\r\n--edg", b"\n" * 30])
def test_every_part_arrives_whole_however_the_body_is_cut(content):
    part = b'--edge\r\nContent-Disposition: form-data; name="a"\r\n\r\n' + content + b"\r\n"
    body = part * 2 + b"--edge--\r\n"
    for size in range(1, len(body)):
        stream = io.BytesIO(body)
        parts = form_parts(lambda _, stream=stream, size=size: stream.read(size), b"edge")
        assert [b"".join(pieces) for _, pieces in parts] == [content] * 2
