"""What a slot allows a job, and what it does not hold against it."""

from functools import partial

import numpy as np
import pytest

from tests.samples import gaussian, knn, knn_matrix, undirected

NEIGHBORS = knn(gaussian(200, 2), 8)[1]


@pytest.fixture
def start_server(start_server):
    """With one runner to start, not two."""
    return partial(start_server, HOPMAP_SMALL_JOB_BYTES=0)


def frozen_general_runner(server):
    """Its slot replaces it after 20 seconds, so nothing must be left to compile."""
    server.wait_until_warm()
    server.run(neighbors=NEIGHBORS, compute=["directed"])
    runner = server.descendants("hopmap.jobs")[0].children()[0]
    runner.suspend()
    return runner


def test_a_small_job_overtakes_long_ones(server):
    runner = frozen_general_runner(server)
    try:
        long_jobs = [server.submit(points=gaussian(30_000, 2)) for _ in range(2)]
        assert server.run(neighbors=NEIGHBORS)["status"] == "succeeded"
        assert [server.job(job)["status"] for job in long_jobs] == ["running", "queued"]
        for job in reversed(long_jobs):
            server.http.delete(job["links"]["self"])
    finally:
        runner.kill()


def test_large_jobs_in_small_files_leave_the_slot_for_small_ones(server, tmp_path):
    np.save(tmp_path / "points.npy", gaussian(50_000, 3).astype(np.float32))
    runner = frozen_general_runner(server)
    try:
        large = [server.submit_file(tmp_path / "points.npy", compute="directed") for _ in range(3)]
        assert server.run(points=gaussian(6, 2))["status"] == "succeeded"
        waiting = [server.job(job) for job in large[1:]]
        assert [(job["status"], job["attempts"]) for job in waiting] == [("queued", 0)] * 2
    finally:
        runner.resume()
    assert [server.finished(job)["attempts"] for job in large] == [1] * 3


def test_a_job_that_cannot_fit_is_refused_once_it_is_read(start_server):
    server = start_server(HOPMAP_MAX_JOB_MEMORY_BYTES=2**30)
    job = server.run(points=gaussian(100_000, 2), k=1000)
    assert "100,000,000 edges need about" in job["error"]["detail"]
    assert (job["error"]["code"], job["progress"]["stage"]) == ("memory_limit", "reading")


def test_a_job_past_its_memory_fails_with_the_name_of_the_limit(start_server):
    server = start_server(HOPMAP_MAX_JOB_MEMORY_BYTES=2**20)
    error = server.run(neighbors=NEIGHBORS)["error"]
    assert (error["code"], error["status"], error["retryable"]) == ("memory_limit", 422, False)
    assert "HOPMAP_MAX_JOB_MEMORY_BYTES" in error["detail"]


def test_a_job_past_its_time_fails_with_the_name_of_the_limit(start_server):
    server = start_server(HOPMAP_MAX_JOB_SECONDS=0.05)
    job = server.run(points=gaussian(100_000, 2))
    assert (job["error"]["code"], job["attempts"]) == ("time_limit", 1)
    assert "HOPMAP_MAX_JOB_SECONDS" in job["error"]["detail"]


def test_a_first_job_waits_only_for_its_own_kernels_and_is_not_charged(start_server, tmp_path):
    server = start_server(
        NUMBA_CACHE_DIR=tmp_path / "kernels", HOPMAP_LEASE_SECONDS=1, HOPMAP_MAX_JOB_SECONDS=1
    )
    job = server.run(neighbors=NEIGHBORS, compute=["dimension"])
    assert (job["status"], job["attempts"]) == ("succeeded", 1)
    assert {"starting", "compiling"} & set(job["seconds"])
    assert "kernels loaded" not in server.log


@pytest.mark.parametrize(
    "body",
    [
        {"neighbors": knn(gaussian(500, 2), 10)[1]},
        {"adjacency": undirected(knn_matrix(gaussian(300, 2), 10)).toarray()},
        {"points": gaussian(500, 20)},
    ],
    ids=["neighbors", "undirected", "points"],
)
def test_a_warm_runner_compiles_nothing(server, body):
    server.wait_until_warm()
    job = server.run(**body)
    assert job["status"] == "succeeded"
    assert "compiling" not in job["seconds"]
