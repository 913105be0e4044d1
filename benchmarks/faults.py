"""Many jobs on two workers while processes are killed, frozen and flushed at random.

    python -m benchmarks.faults [--jobs 500] [--seed 0] [--broker redis|embedded]
                                [--store folder|bucket]

A job is lost if it was acknowledged and does not end, doubled if its key gave two jobs, and wrong
if its result differs from the library's. The seed fixes the faults, but not what they interrupt.
"""

import argparse
import io
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow.parquet as pq
import requests
from redis import Redis as RedisClient

import hopmap
from benchmarks.server import Minio, Program, Redis, Server, Worker, is_alive, wait_for
from tests.samples import gaussian, knn

LEASE_SECONDS = 2
CLIENTS = 6
TASKS = ["density", "eigenmap"]
# The largest is past the small slot's limit.
SIZES = (1000, 5000, 20_000)


class Faults:
    """Each public method is one kind of fault."""

    def __init__(self, server: Server, workers: list[Worker], redis: Redis | None, seed: int):
        self._server, self._workers, self._redis = server, workers, redis
        self._random = random.Random(seed)
        self._seen: set[psutil.Process] = set()

    def kill_runner(self) -> None:
        self._kill_one(self._random.choice(self._workers), "hopmap_worker.running.runner")

    def kill_slot(self) -> None:
        self._kill_one(self._random.choice(self._workers), "hopmap_worker.running.slot")

    def kill_api_process(self) -> None:
        self._kill_one(self._server, "hopmap_service.server")

    def kill_worker(self) -> None:
        self._restart(self._random.choice(self._workers), signal.SIGKILL)

    def terminate_worker(self) -> None:
        self._restart(self._random.choice(self._workers), signal.SIGTERM)

    def kill_server(self) -> None:
        self._restart(self._server, signal.SIGKILL)

    def freeze_worker(self) -> None:
        worker = self._random.choice(self._workers)
        worker.signal_all(signal.SIGSTOP)
        time.sleep(2 * LEASE_SECONDS)
        worker.signal_all(signal.SIGCONT)

    def kill_everything(self) -> None:
        for program in self._programs():
            program.signal_all(signal.SIGKILL)
        for program in self._programs():
            program.process.wait()
            program.start()

    def restart_broker_empty(self) -> None:
        if self._redis:
            self._restart(self._redis, signal.SIGKILL)
        else:
            self.flush_broker()

    def flush_broker(self) -> None:
        if self._redis:
            with RedisClient.from_url(self._redis.url) as client:
                client.flushall()
        for message in self._server.folder.glob("*/broker/*/*.json"):
            message.unlink(missing_ok=True)

    def _programs(self) -> list[Program]:
        return [program for program in (self._redis, self._server, *self._workers) if program]

    def _kill_one(self, program: Program, module: str) -> None:
        victims, share = program.descendants(module), self._random.random()
        if victims:
            with suppress(psutil.NoSuchProcess):
                victims[int(share * len(victims))].kill()

    def _restart(self, program: Program, number: int) -> None:
        program.process.send_signal(number)
        program.process.wait()
        program.start()

    def __call__(self, done: threading.Event) -> tuple[Counter[str], set[psutil.Process]]:
        """Strike until `done`. Returns how often each fault struck, and every process seen."""
        kinds = [name for name in dir(type(self)) if not name.startswith("_")]
        struck: list[str] = []
        while True:
            for kind in self._random.sample(kinds, len(kinds)):
                finished = done.wait(self._random.uniform(1, 5))
                self._seen.update(*(program.descendants() for program in self._programs()))
                if finished:
                    return Counter(struck), self._seen
                getattr(self, kind)()
                struck.append(kind)


class BucketFaults(Faults):
    """Those and more, for jobs in a bucket."""

    def __init__(self, minio: Minio, *others: Any):
        super().__init__(*others)
        self._minio = minio

    def kill_bucket(self) -> None:
        self._minio.stop()
        time.sleep(3 * LEASE_SECONDS)
        self._minio.start()

    def freeze_bucket(self) -> None:
        self._minio.signal_all(signal.SIGSTOP)
        time.sleep(3 * LEASE_SECONDS)
        self._minio.signal_all(signal.SIGCONT)


def persistently(call: Callable[[], requests.Response]) -> requests.Response:
    """What a careful client does while the API or its bucket is down."""

    def attempt() -> list[requests.Response] | None:
        with suppress(requests.RequestException):
            if (response := call()).status_code != 503:
                return [response]
        time.sleep(0.2)
        return None

    return wait_for(attempt)[0]


def follow(server: Server, number: int, upload: bytes, expected: np.ndarray) -> tuple[str, int]:
    """Submit one job and see it to its end. Returns the verdict and the number of attempts."""

    def submit() -> dict:
        form = {"files": {"file": upload}, "data": {"compute": TASKS}}
        key = {"Idempotency-Key": f"job {number}"}
        return persistently(lambda: server.http.post("/v1/jobs", headers=key, **form)).json()

    job, deadline = submit(), time.monotonic() + 300
    path = job["links"]["self"]
    while job["finished_at"] is None:
        response = persistently(lambda: server.http.get(f"{path}?wait=5"))
        if not response.ok or time.monotonic() > deadline:
            return "lost", job["attempts"]
        job = response.json()
    if submit() != job:
        return "doubled", job["attempts"]
    if job["error"]:
        return f"failed: {job['error']['code']}", job["attempts"]
    table = persistently(lambda: server.http.get(f"{path}/vertices.parquet")).content
    is_right = np.allclose(pq.read_table(io.BytesIO(table))["log_density"], expected)
    return "succeeded" if is_right else "wrong", job["attempts"]


def make_case(n: int) -> tuple[bytes, np.ndarray]:
    neighbors, upload = knn(gaussian(n, 2), 15)[1], io.BytesIO()
    np.save(upload, neighbors)
    return upload.getvalue(), hopmap.analyze(neighbors=neighbors, compute=TASKS).log_density


def main(jobs: int, seed: int, broker: str, store: str) -> bool:
    cases, done = [make_case(n) for n in SIZES], threading.Event()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        folder, start = Path(scratch), running.enter_context
        redis = start(Redis(folder)) if broker == "redis" else None
        settings = {"HOPMAP_LEASE_SECONDS": LEASE_SECONDS, "HOPMAP_THREADS": 1}
        settings["HOPMAP_BROKER_URL"] = redis.url if redis else ""
        minio = start(Minio(folder)) if store == "bucket" else None
        settings |= minio.settings("data") if minio else {}
        workers = [start(Worker(folder, **settings)) for _ in range(2)]
        server = start(Server(folder, "--workers", "0", **settings))
        victims = server, workers, redis, seed
        with ThreadPoolExecutor(CLIENTS + 1) as pool:
            striking = pool.submit(
                BucketFaults(minio, *victims) if minio else Faults(*victims), done
            )
            try:
                ends = list(pool.map(lambda i: follow(server, i, *cases[i % 3]), range(jobs)))
            finally:
                done.set()
        struck, processes = striking.result()
        stored = len(list(folder.glob("**/data/jobs/*/request.json")))
    verdicts = Counter(verdict for verdict, _ in ends)
    faults = {
        "lost": verdicts["lost"],
        "doubled": verdicts["doubled"] + max(0, stored - jobs),
        "wrong": verdicts["wrong"],
        "processes left": sum(map(is_alive, processes)),
    }
    print(f"{struck.total()} faults: {dict(struck)}")
    print(f"{jobs} jobs: {dict(verdicts)}; {sum(n > 1 for _, n in ends)} were run more than once")
    print(", ".join(f"{name}: {count}" for name, count in faults.items()))
    return not any(faults.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--broker", choices=["redis", "embedded"], default="redis")
    parser.add_argument("--store", choices=["folder", "bucket"], default="folder")
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
