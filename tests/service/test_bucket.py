"""Jobs in a bucket, and inputs read from one, on a real MinIO."""

import io
import select
import shutil
import socket
import struct
import threading
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import numpy as np
import pytest
from click.testing import CliRunner
from obstore.store import S3Store

from benchmarks.server import Server
from hopmap.errors import HopmapError
from hopmap_service.cli import main
from hopmap_worker.settings import Settings
from hopmap_worker.store import bucket as buckets
from hopmap_worker.store.jobs import open_store
from tests.samples import gaussian
from tests.service.test_parts import TABLE, parquet_parts, result
from tests.service.test_stored_format import FORMAT_1

POINTS = gaussian(120, 2)
DOWNLOADS = ["result", "result.hopmap", "vertices.csv", "edges.parquet", "plot.png", "rows/3"]
DOWNLOADS += ["columns", "column.f32?name=in_degree"]


@pytest.fixture(scope="module")
def lake(minio):
    lake = S3Store("lake", config=minio.access, client_options={"allow_http": True})
    content = io.BytesIO()
    np.save(content, POINTS)
    for key in ("open/my points #1.npy", "open-not/points.npy", "closed/points.npy"):
        lake.put(key, content.getvalue())
    lake.put("open/huge.npy", bytes(200_000))
    return lake


@pytest.fixture(scope="module")
def on_bucket(minio, lake, tmp_path_factory):
    settings = {"HOPMAP_SOURCES": "s3://lake/open,s3://absent", "HOPMAP_MAX_UPLOAD_BYTES": 100_000}
    settings |= minio.settings("served") | {"HOPMAP_SMALL_JOB_BYTES": 0}
    with Server(tmp_path_factory.mktemp("bucket"), **settings) as server:
        yield server


def downloads(get, job):
    replies = [get(f"{job['links']['self']}/{name}") for name in DOWNLOADS]
    return [(reply.status_code, getattr(reply, "content", None) or reply.data) for reply in replies]


def test_a_bucket_serves_what_a_folder_serves(server, on_bucket, minio):
    ours, theirs = (each.run(points=POINTS, k=6) for each in (on_bucket, server))
    served = downloads(on_bucket.http.get, ours)
    assert {status for status, _ in served} == {200}
    assert served == downloads(server.http.get, theirs)
    assert not on_bucket.data_dir.exists()
    assert on_bucket.http.delete(ours["links"]["self"]).status_code == 204
    assert not list(minio.folder.glob(f"minio/jobs/**/{ours['id']}"))


def test_a_kept_source_is_the_jobs_own(on_bucket, lake):
    lake.copy("open/my points #1.npy", "open/nightly.npy")
    ids = [f"v{row}" for row in range(len(POINTS))]
    first = on_bucket.run(source="s3://lake/open/nightly.npy", ids=ids, keep_input=True, k=6)
    lake.delete("open/nightly.npy")
    second = on_bucket.run(input_from=first["id"], k=6)
    assert (first["error"], second["name"]) == (None, "nightly.npy")
    tables = [on_bucket.http.get(job["links"]["result"]).json() for job in (first, second)]
    assert tables[0] == tables[1] and tables[0]["vertices"]["id"] == ids


@pytest.mark.parametrize("ending", ["", "/"])
def test_a_source_may_be_a_folder_of_parts(on_bucket, lake, ending):
    for number, content in enumerate(parquet_parts(3)):
        lake.put(f"open/export/part-{number}.parquet", content)
    for marker, content in (("_SUCCESS", b""), (".part-0.parquet.crc", b"crc")):
        lake.put(f"open/export/{marker}", content)
    lake.put("open/export-old/part-0.parquet", b"another folder")
    job = on_bucket.submit(source=f"s3://lake/open/export{ending}", compute=["directed"])
    assert result(on_bucket, job)["id"] == TABLE["id"].to_list()


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("s3://lake/open/my points #1.npy", None),
        ("s3://lake/open/missing.npy", "invalid_input"),
        ("s3://lake/open/%2e%2e/closed/points.npy", "invalid_input"),
        ("s3://lake/open/..%2Fclosed%2Fpoints.npy", "invalid_input"),
        ("s3://lake/open/huge.npy", "limit_exceeded"),
        ("s3://absent/points.npy", "source_unavailable"),
    ],
)
def test_a_source_is_read_literally_or_fails_its_job(on_bucket, source, code):
    job = on_bucket.run(source=source, compute=["directed"])
    assert (job["error"] or {}).get("code") == code
    assert not code or source in job["error"]["detail"]


@pytest.mark.parametrize(
    "source",
    [
        "s3://lake/closed/points.npy",
        "s3://lake/open-not/points.npy",
        "s3://lake/open/../closed/points.npy",
        "s3://lake/open/..\\closed/points.npy",
        "s3://lake/open/.\t./closed/points.npy",
        "s3://lake//open/points.npy",
        "s3://lake",
        "s3://lake2/open/points.npy",
        "lake/open/points.npy",
        "file:///lake/open/points.npy",
    ],
)
def test_a_source_cannot_leave_its_prefixes(api, source):
    response = api(sources="s3://lake/open/").post("/v1/jobs", json={"source": source})
    assert (response.status_code, "source=" in response.json["detail"]) == (422, True)


def test_no_source_is_allowed_by_default(api):
    assert "HOPMAP_SOURCES" in api().post("/v1/jobs", json={"source": "s3://lake/a"}).json["detail"]


def test_a_source_never_reaches_the_jobs_themselves(api, bucket):
    client = api(data_dir=bucket, sources="s3://jobs")
    for source in ("s3://jobs", bucket, f"{bucket}/jobs/{'0' * 38}/file"):
        assert "own data" in client.post("/v1/jobs", json={"source": source}).json["detail"]


def test_a_copy_in_a_bucket_serves_the_same_and_leaves_its_origin_alone(api, bucket, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "data")
    for count in (6, 0):
        outcome = CliRunner(env={"HOPMAP_DATA_DIR": ""}).invoke(
            main, ["copy", str(tmp_path / "data"), bucket]
        )
        assert f"Copied {count} jobs" in outcome.output
    assert (tmp_path / "data/format.json").read_text() == (FORMAT_1 / "format.json").read_text()
    copy, original = api(data_dir=bucket), api()
    for query in ("", "?status=queued", "?name=bad.csv"):
        assert copy.get(f"/v1/jobs{query}").json == original.get(f"/v1/jobs{query}").json
    *_, job = copy.get("/v1/jobs").json["jobs"]
    assert downloads(copy.get, job) == downloads(original.get, job)
    body = {"points": [[i * i, 0] for i in range(12)], "k": 3, "compute": ["density"]}
    keyed = copy.post("/v1/jobs", json=body, headers={"Idempotency-Key": "stored"}).json
    assert (FORMAT_1 / "jobs" / keyed["id"]).exists()


def test_a_large_object_goes_up_and_comes_down_in_pieces(bucket, tmp_path):
    objects = open_store(Settings(data_dir=bucket)).objects
    objects.connect()
    content = np.random.default_rng(0).bytes(buckets.PIECE_BYTES + 1000)
    (tmp_path / "up").write_bytes(content)
    objects.replace("a/b", tmp_path / "up")
    size, pieces = objects.stream("a/b")
    assert (size, list(pieces)) == (len(content), [content[:-1000], content[-1000:]])
    assert objects.ranges("a/b").slice(7, size - 9).to_pybytes() == content[7:-2]


@pytest.fixture
def cuts(bucket, minio, monkeypatch):
    """A relay to MinIO, which resets a connection in place of a reply for each item in the list."""
    cuts, target = [], urlsplit(minio.access["AWS_ENDPOINT_URL"])

    class Relay(BaseRequestHandler):
        def handle(self):
            with (
                self.request as client,
                socket.create_connection((target.hostname, target.port)) as s3,
            ):
                other = {client: s3, s3: client}
                while data := (sender := select.select(other, [], [])[0][0]).recv(2**16):
                    if sender is s3 and cuts:
                        client.setsockopt(
                            socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                        )
                        cuts.pop()
                        return
                    other[sender].sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{relay.server_address[1]}")
        yield cuts
        relay.shutdown()


def test_a_conditional_write_that_is_cut_off_still_says_who_won(bucket, cuts):
    objects = open_store(Settings(data_dir=bucket)).objects
    for content, wins in [(b"first", True), (b"second", False)]:
        cuts.append("reset")
        assert objects.create("lease", content) is wins
        assert not cuts
    assert objects.read("lease") == b"first"


@pytest.mark.parametrize("fault", ["bucket", "key"])
def test_a_bucket_that_cannot_be_used_is_named_at_the_start(bucket, monkeypatch, fault):
    if fault == "key":
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(HopmapError, match=r"cannot be written.*AWS_"):
        open_store(Settings(data_dir=bucket if fault == "key" else "s3://absent/x")).prepare()
