"""The Redis path, against fakeredis on a socket. test_faults.py uses the real server."""

import ssl
import threading

import pytest
from fakeredis import TcpFakeServer
from redis import Redis

from hopmap.errors import HopmapError
from hopmap_worker.queue.broker import GENERAL_QUEUE, Broker
from hopmap_worker.queue.reconciler import Reconciler
from hopmap_worker.queue.redis_url import celery_settings
from hopmap_worker.settings import Settings
from tests.samples import gaussian


@pytest.fixture
def address():
    with TcpFakeServer(("127.0.0.1", 0)) as server:
        server.daemon_threads, server.block_on_close = True, False
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield "redis://{}:{}".format(*server.server_address)
        server.shutdown()


@pytest.fixture
def settings(tmp_path, address):
    return Settings(data_dir=tmp_path / "data", broker_url=address, small_job_bytes=0)


@pytest.mark.parametrize(
    ("ending", "database"),
    [("", 0), ("/2", 2), ("?db=3", 3), ("/1?socket_timeout=5&socket_connect_timeout=0.5", 1)],
)
def test_a_url_that_is_accepted_works(address, ending, database):
    broker = Broker(Settings(broker_url=address + ending))
    assert broker.publish("job", small=False)
    assert broker.length(small=False) == 1
    assert Redis.from_url(f"{address}/{database}").llen(GENERAL_QUEUE) == 1


@pytest.mark.parametrize(
    "ending",
    ["/jobs", "/0/1", "/-1", "?db=x", "?socket_timeout=soon", "?colour=1", "?ssl_ca_certs=a"],
)
def test_any_other_is_refused_at_the_start_without_showing_the_password(monkeypatch, ending):
    monkeypatch.setenv("HOPMAP_BROKER_URL", f"redis://:hidden@127.0.0.1:1{ending}")
    with pytest.raises(HopmapError, match="HOPMAP_BROKER_URL is not valid") as refusal:
        Settings.from_environment()
    assert "hidden" not in str(refusal.value)


def test_a_certificate_is_checked_unless_the_url_says_otherwise():
    def checks(query):
        return celery_settings(f"rediss://127.0.0.1{query}")["broker_use_ssl"]["ssl_cert_reqs"]

    assert checks("") == checks("?ssl_ca_certs=a.pem") == ssl.CERT_REQUIRED
    assert checks("?ssl_cert_reqs=CERT_NONE") == ssl.CERT_NONE


def test_jobs_are_announced_again_after_a_flush(address, settings, store, broker, admit):
    admit(), admit()
    Redis.from_url(address).flushall()
    assert broker.length(small=False) == 0
    Reconciler(settings, store, broker).republish()
    assert broker.length(small=False) == 2


def test_a_job_runs_through_it(start_server, address):
    server = start_server(HOPMAP_BROKER_URL=f"{address}?db=3", HOPMAP_SMALL_JOB_BYTES=0)
    assert server.run(points=gaussian(50, 2), compute=["directed"])["status"] == "succeeded"
    assert not list(server.data_dir.glob("broker/*"))
