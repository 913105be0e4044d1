"""What the service adds to the bare library call, and how job slots scale.

These are parts of `python -m benchmarks.speed`.
"""

import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from scipy.sparse import load_npz, save_npz
from scipy.spatial import KDTree

import hopmap
from benchmarks import viewer
from benchmarks.measure import peak_gb, print_table, seconds
from benchmarks.server import Minio, Redis, Server, wait_for
from tests.samples import gaussian, knn_matrix, undirected

PAPER_TASKS = ["density", "dimension", "directed"]
_DIRECTED = ["directed, `.npy`", "directed, JSON"]


def neighbor_file(folder: Path, n: int, k: int) -> Path:
    points = gaussian(n, 2)
    path = folder / f"neighbors-{n}.npy"
    np.save(path, KDTree(points).query(points, k + 1, workers=-1)[1][:, 1:].astype(np.int32))
    return path


def fetch(server: Server, job: dict, name: str) -> None:
    response = server.http.get(f"/v1/jobs/{job['id']}/{name}")
    assert response.ok, response.text


def small(folder: Path) -> None:
    """Milliseconds for the paper's case, from submitting to holding the result, and bare."""
    with Redis(folder) as redis:
        brokers = {"embedded broker": {}, "Redis": {"HOPMAP_BROKER_URL": redis.url}}
        _small_jobs(folder, brokers, [*_DIRECTED, "undirected"])


def bucket(folder: Path) -> None:
    """The same, with the jobs in a folder and in a MinIO bucket on loopback."""
    with Redis(folder) as redis, Minio(folder) as minio:
        broker = {"HOPMAP_BROKER_URL": redis.url}
        stores = {"folder": broker, "bucket": broker | minio.settings("small")}
        _small_jobs(folder, stores, _DIRECTED)


def _small_jobs(folder: Path, settings: dict[str, dict[str, str]], cases: list[str]) -> None:
    directed = neighbor_file(folder, 2000, 50)
    body = json.dumps({"neighbors": np.load(directed).tolist(), "compute": PAPER_TASKS})
    union = folder / "union.npz"
    save_npz(union, undirected(knn_matrix(gaussian(2000, 2), 50)), compressed=False)

    def serve(server: Server, path: Path, as_json: bool) -> None:
        if as_json:
            job = server.http.post("/v1/jobs?wait=60", data=body).json()
        else:
            job = server.upload(path, compute=PAPER_TASKS)
        fetch(server, job, "result")

    def row(servers: list[Server], case: str, path: Path) -> list[object]:
        data = {"adjacency": load_npz(path)} if path is union else {"neighbors": np.load(path)}
        bare, *served = _in_turns(
            partial(hopmap.analyze, **data, compute=PAPER_TASKS),
            *(partial(serve, server, path, "JSON" in case) for server in servers),
            rounds=21,
        )
        return [case, round(1000 * bare), *(f"{1000 * (took - bare):+.0f}" for took in served)]

    with ExitStack() as stack:
        servers = []
        for name, variables in settings.items():
            (folder / name).mkdir()
            servers.append(stack.enter_context(Server(folder / name, **variables)))
            servers[-1].wait_until_warm()
        rows = (row(servers, case, directed if case in _DIRECTED else union) for case in cases)
        print_table(["input", "bare call", *settings], rows)


def large(folder: Path) -> None:
    """Seconds for the upload, the default job and its Parquet table; then for the viewer."""

    def row(server: Server, n: int) -> list[object]:
        path, start = neighbor_file(folder, n, 15), time.perf_counter()
        job = server.finished(server.submit_file(path), seconds=3600)
        fetch(server, job, "vertices.parquet")
        took, peak = time.perf_counter() - start, max(map(peak_gb, server.descendants()))
        with viewer.headless_chromium() as browser:
            first_picture, *_ = viewer.measure(browser, server.url + job["links"]["view"])
        return [f"{n:,}", took, peak, job["summary"]["embedding"]["recall"], first_picture / 1000]

    with Server(folder) as server:
        server.wait_until_warm()
        rows = (row(server, n) for n in (1_000_000, 10_000_000))
        print_table(["vertices", "seconds", "peak GB", "neighbours kept", "first picture"], rows)


def slots(folder: Path, jobs: int = 16) -> None:
    """A stream of jobs too large for the small slot, on single-threaded slots."""
    path = neighbor_file(folder, 20_000, 15)
    rates = []
    for workers in ("1", "2"):
        with Server(folder, "--workers", workers, HOPMAP_THREADS=1) as server:
            server.wait_until_warm()

            def stream(server: Server = server) -> None:
                for job in [server.submit_file(path) for _ in range(jobs)]:
                    assert server.finished(job)["status"] == "succeeded"

            rates.append(jobs / seconds(stream))
    one, two = rates
    print(f"20,000 vertices: {one:.2f} jobs/s on one slot, {two:.2f} on two, ratio {two / one:.2f}")


def placing(folder: Path, n: int = 100_000) -> None:
    """One new list onto a finished job, from submitting it to holding its row."""
    path = neighbor_file(folder, n, 15)
    lists = np.load(path)[:22].tolist()
    with Server(folder) as server:
        server.wait_until_warm()
        parent = server.upload(path)

        def place() -> None:
            body = {"neighbors": [lists.pop()], "onto": parent["id"]}
            fetch(server, server.http.post("/v1/jobs?wait=60", json=body).json(), "result")

        first, *later = (seconds(place) for _ in range(len(lists)))
    print(f"one row onto {n:,}: {first * 1000:.0f} ms, then {median(later) * 1000:.0f} ms")


def listing(folder: Path, stored: int = 100_000, polls: int = 200) -> None:
    """The API's own replies, with many stored jobs and then with many open long polls too."""
    with Server(folder, "--workers", "0") as server:
        ended, waiting = (server.submit(points=gaussian(30, 2)) for _ in range(2))
        server.http.post(ended["links"]["cancel"])
        _copy_job(server.data_dir, ended["id"], stored)

        def report(load: str) -> None:
            for path in ("/healthz", "/v1/jobs", "/v1/jobs?status=failed", "/metrics"):
                took = median(seconds(lambda path=path: server.http.get(path)) for _ in range(11))
                print(f"{load}: {path} {took * 1000:.1f} ms")

        report(f"{stored:,} jobs")
        with ThreadPoolExecutor(polls) as pool:
            for _ in range(polls):
                pool.submit(server.job, waiting, wait=60)
            wait_for(lambda: server.descendants("hopmap_service.server")[-1].num_threads() > polls)
            report(f"{stored:,} jobs, {polls} long polls")
            server.http.post(waiting["links"]["cancel"])


def _copy_job(data: Path, job_id: str, copies: int) -> None:
    for number in range(copies):
        copy = data / "jobs" / f"{number:038x}"
        copy.mkdir()
        for name in ("request.json", "outcome.json"):
            (copy / name).write_bytes((data / "jobs" / job_id / name).read_bytes())
        (data / "index" / "cancelled" / copy.name).touch()


def _in_turns(*works: Callable[[], object], rounds: int) -> list[float]:
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [median(column) for column in zip(*times, strict=True)]
