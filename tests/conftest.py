"""Real servers, workers, Redis and MinIO for any test that needs them."""

import os
import secrets
import shutil
import tempfile
from contextlib import ExitStack

import pytest

from benchmarks.server import Minio, Redis, Server, Worker


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One `hopmap serve` with default settings, shared by all tests that do it no harm."""
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def started():
    """Stops, after the test, each program that it is given."""
    with ExitStack() as programs:
        yield programs.enter_context


@pytest.fixture
def start_server(started, tmp_path):
    """Takes further arguments and environment variables. One test's programs share their data."""
    return lambda *arguments, **environment: started(Server(tmp_path, *arguments, **environment))


@pytest.fixture
def start_worker(started, tmp_path):
    return lambda *arguments, **environment: started(Worker(tmp_path, *arguments, **environment))


@pytest.fixture(scope="session")
def start_redis():
    if shutil.which("redis-server") is None:
        pytest.skip("redis-server is not installed")
    return Redis


@pytest.fixture(scope="session")
def start_minio():
    if shutil.which("minio") is None:
        pytest.skip("minio is not installed; conda-forge has it as minio-server")
    return Minio


@pytest.fixture(scope="session")
def minio(start_minio, tmp_path_factory):
    """Shared by all tests that do it no harm."""
    with start_minio(tmp_path_factory.mktemp("minio")) as minio:
        yield minio


@pytest.fixture
def bucket(minio, monkeypatch):
    """The address of an empty data directory, which this process can reach."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in minio.access.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(tempfile, "tempdir", str(minio.folder))
    return f"s3://jobs/{secrets.token_hex(4)}"


@pytest.fixture(params=["folder", "bucket"])
def data_dir(request, tmp_path):
    return tmp_path / "data" if request.param == "folder" else request.getfixturevalue("bucket")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With NO_SKIPS set, as in CI, a skipped test has failed."""
    report = yield
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome = "failed"
    return report
