"""No client, however slow, and no body, however odd, holds up the others."""

import socket
import time
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest

from benchmarks.server import Server, wait_for
from hopmap_service.http import checking
from hopmap_service.http.waiting import THREADS
from tests.samples import gaussian

POST = b"POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
STALLS = {
    "silent": b"",
    "in the headers": b"GET /healthz HTTP/1.1\r\nHost: loc",
    "in the body": POST,
    "never closing": b"GET /healthz HTTP/1.0\r\n\r\n",
}


def connect(server, sent):
    address, connection = urlsplit(server.url), socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.settimeout(30)
    connection.connect((address.hostname, address.port))
    connection.sendall(sent)
    return connection


@pytest.fixture(scope="module")
def impatient(server):
    """A second API on the shared server's jobs."""
    with Server(server.folder, "--workers", "0", HOPMAP_STALL_SECONDS=1) as impatient:
        yield impatient


@pytest.mark.parametrize("stall", STALLS)
def test_more_stalled_clients_than_threads_hold_up_nobody(server, stall):
    with ExitStack() as connections:
        for _ in range(THREADS + 8):
            connections.enter_context(connect(server, STALLS[stall]))
        # Half of the time for which a stalled client is otherwise waited for.
        with connect(server, STALLS["never closing"]) as probe:
            assert probe.recv(12).endswith(b" 200")


def test_a_stalled_upload_is_told_so(impatient):
    with connect(impatient, POST) as connection, connection.makefile("rb") as reply:
        assert reply.readline().startswith(b"HTTP/1.1 400")


def test_headers_that_trickle_are_dropped(impatient):
    with connect(impatient, b"GET /") as connection, pytest.raises(ConnectionError):
        for _ in range(300):
            connection.sendall(b"a")
            time.sleep(0.1)


def test_a_paused_download_is_dropped_and_lets_go_of_a_deleted_result(server, impatient):
    ids = [f"{row:02000}" for row in range(400)]
    job = server.run(points=gaussian(400, 2), ids=ids, k=20, compute=["directed"])
    api = impatient.descendants("hopmap_service.server")[-1]

    def holds_result():
        return any(job["id"] in region.path for region in api.memory_maps())

    request = f"GET {job['links']['edges']} HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with connect(impatient, request.encode()) as connection:
        wait_for(holds_result, 30)
        server.http.delete(job["links"]["self"])
        wait_for(lambda: not holds_result(), 30)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**20)
        received = b""
        with suppress(ConnectionError), connection.makefile("rb") as reply:
            received = reply.read()
    assert not received.endswith(b"0\r\n\r\n")


def test_records_with_keys_of_their_own_cost_the_api_little(impatient):
    api = impatient.descendants("hopmap_service.server")[-1]
    edges = [{"source": i, "target": i + 1, f"note {i}": 1} for i in range(10_000)]
    before = api.memory_info().rss
    response = impatient.http.post("/v1/jobs", json={"edges": edges, "k": 99})
    assert api.memory_info().rss - before < 50e6
    if response.status_code != 422:
        assert impatient.http.delete(response.json()["links"]["self"]).ok


@pytest.mark.parametrize(("limit", "value"), [("SPARE_BYTES", -(2**30)), ("CHECK_SECONDS", 0)])
def test_a_body_too_costly_to_check_is_left_to_the_worker(api, monkeypatch, limit, value):
    client, bad = api(), {"points": [[0], [1]], "k": 5}
    with monkeypatch.context() as patch:
        patch.setattr(checking, limit, value)
        assert client.post("/v1/jobs", json=bad).status_code == 202
    assert client.post("/v1/jobs", json=bad).status_code == 422
