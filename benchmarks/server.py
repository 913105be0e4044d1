"""Real `hopmap`, Redis and MinIO processes on loopback, for the benchmarks and the tests.

with Server(folder) as server:
    server.wait_until_warm()
    job = server.upload(Path("graph.npy"), compute="density")
    table = server.http.get(f"/v1/jobs/{job['id']}/vertices.parquet").content
"""

import json
import os
import re
import secrets
import signal
import socket
import subprocess
import sysconfig
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, Self, TypeVar

import psutil
import requests

HOPMAP = str(Path(sysconfig.get_path("scripts"), "hopmap"))
Value = TypeVar("Value")


def wait_for(find: Callable[[], Value | None], seconds: float = 120) -> Value:
    """The first true value that `find` gives."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{find.__qualname__} stayed false for {seconds} seconds")
        time.sleep(0.02)
    return found


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Program:
    """A command in a process group of its own, with its output in a file of `folder`."""

    def __init__(self, folder: Path, command: Sequence[str], **environment: object) -> None:
        self.folder, self.command = folder, command
        own = ("HOPMAP_", "AWS_")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.environment = inherited | {name: str(value) for name, value in environment.items()}
        self.start()

    def start(self) -> None:
        self.log_path = self.folder / f"{secrets.token_hex(4)}.log"
        with self.log_path.open("w") as log:
            self.process = psutil.Popen(
                self.command,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def log(self) -> str:
        return self.log_path.read_text()

    def wait_for_log(self, pattern: str, seconds: float = 120) -> re.Match[str]:
        def find() -> re.Match[str] | None:
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.command} ended:\n{self.log}")
            return re.search(pattern, self.log)

        return wait_for(find, seconds)

    def descendants(self, module: str = "") -> list[psutil.Process]:
        """The live processes below this one, such as those that run `worker.runner`."""
        found = []
        with suppress(psutil.NoSuchProcess):
            for child in self.process.children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    if is_alive(child) and module in " ".join(child.cmdline()):
                        found.append(child)
        return found

    def signal_all(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def stop(self) -> None:
        if self.process.poll() is None:
            self.signal_all(signal.SIGCONT)
            self.signal_all(signal.SIGINT)
            self.process.wait(30)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class Redis(Program):
    """An empty Redis that saves nothing, and keeps its port when it is started again."""

    def __init__(self, folder: Path) -> None:
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        super().__init__(
            folder, ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        )

    def start(self) -> None:
        super().start()
        self.wait_for_log("Ready to accept connections")


class Minio(Program):
    """An S3 server with the buckets `jobs` and `lake`. It keeps its port and data on a restart."""

    def __init__(self, folder: Path) -> None:
        address, secret = f"127.0.0.1:{free_port()}", secrets.token_hex(8)
        # Without keys and an endpoint, a client would ask a cloud's metadata address.
        self.access = {
            "AWS_ENDPOINT_URL": f"http://{address}",
            "AWS_ACCESS_KEY_ID": "hopmap",
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_REGION": "us-east-1",
        }
        for bucket in ("jobs", "lake"):
            (folder / "minio" / bucket).mkdir(parents=True)
        command = ["minio", "server", "minio", "--address", address, "--certs-dir", "certs"]
        switches = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
        super().__init__(
            folder, command, MINIO_ROOT_USER="hopmap", MINIO_ROOT_PASSWORD=secret, **switches
        )

    def start(self) -> None:
        super().start()
        self.wait_for_log("Docs: ")

    def stop(self) -> None:
        self.signal_all(signal.SIGKILL)
        self.process.wait()

    def settings(self, prefix: str) -> dict[str, str]:
        """The variables of a `Server` or a `Worker` whose jobs are under `prefix`."""
        return self.access | {"HOPMAP_DATA_DIR": f"s3://jobs/{prefix}", "TMPDIR": str(self.folder)}


class Worker(Program):
    """`hopmap worker`, by default with its data in `folder / "data"`. Keywords are variables."""

    subcommand: tuple[str, ...] = ("worker",)

    def __init__(self, folder: Path, *arguments: str, **environment: object) -> None:
        self.data_dir = folder / "data"
        location = str(environment.pop("HOPMAP_DATA_DIR", self.data_dir))
        command = [HOPMAP, *self.subcommand, "--data-dir", location, *arguments]
        super().__init__(folder, command, **environment)

    def wait_until_warm(self) -> None:
        """Until every runner has loaded every kernel, so that the machine is quiet."""

        def is_warm() -> bool:
            if "warm-up failed" in self.log:
                raise RuntimeError(self.log)
            return (
                0
                < len(self.descendants("hopmap_worker.running.slot"))
                <= self.log.count("kernels loaded")
            )

        wait_for(is_warm, 900)


class Client(requests.Session):
    """Takes paths instead of whole addresses."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self.url, self.trust_env = url, False

    def request(self, method: str, url: str, **arguments: Any) -> requests.Response:
        return super().request(method, self.url + url, **{"timeout": 120, **arguments})


class Server(Worker):
    """`hopmap serve` on a free port. It answers once this returns, but may still be warming up."""

    subcommand = ("serve", "--port", "0")

    def start(self) -> None:
        super().start()
        self.url = self.wait_for_log(r"http://\S+").group()
        self.http = Client(self.url)
        if token := self.environment.get("HOPMAP_API_TOKEN"):
            self.http.headers["Authorization"] = f"Bearer {token}"
        self.http.get("/healthz").raise_for_status()

    def submit(self, **body: Any) -> dict[str, Any]:
        """Post JSON, in which arrays may stand for lists, and return the job at once."""
        return _job(self.http.post("/v1/jobs", data=json.dumps(body, default=lambda a: a.tolist())))

    def submit_file(self, path: Path, wait: float = 0, **fields: Any) -> dict[str, Any]:
        with path.open("rb") as file:
            return _job(self.http.post(f"/v1/jobs?wait={wait}", files={"file": file}, data=fields))

    def job(self, job: dict[str, Any], wait: float = 0) -> dict[str, Any]:
        """The job as it is now."""
        return _job(self.http.get(f"/v1/jobs/{job['id']}?wait={wait}"))

    def finished(self, job: dict[str, Any], seconds: float = 240) -> dict[str, Any]:
        """The job once it has ended, in whichever way."""
        deadline = time.monotonic() + seconds
        while job["finished_at"] is None:
            if time.monotonic() > deadline:
                raise TimeoutError(f"the job is stuck: {job}\n{self.log}")
            job = self.job(job, wait=min(seconds, 60))
        return job

    def as_team(self, token: str) -> Self:
        """The same server, called with another token."""
        other = copy(self)
        other.http = Client(self.url)
        other.http.headers["Authorization"] = f"Bearer {token}"
        return other

    def run(self, **body: Any) -> dict[str, Any]:
        return self.finished(self.submit(**body))

    def upload(self, path: Path, **fields: Any) -> dict[str, Any]:
        return self.finished(self.submit_file(path, wait=60, **fields))

    def stop(self) -> None:
        self.http.close()
        super().stop()


def _job(response: requests.Response) -> dict[str, Any]:
    if not response.ok:
        raise requests.HTTPError(f"{response.status_code}: {response.text}", response=response)
    return response.json()
