"""Real processes are killed and frozen, on both brokers and stores, and every job still ends well.

Freezing the runners before a job is submitted holds it in `running` for as long as a test needs.
"""

import resource
import signal
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
from redis import Redis

from benchmarks.server import Server, Worker, is_alive, wait_for
from tests.samples import gaussian, knn

JOB = {"neighbors": knn(gaussian(200, 2), 8)[1], "compute": ["density"]}


@pytest.fixture(scope="module", params=["embedded", "bucket"])
def cluster(request, tmp_path_factory):
    """An API and a worker, whose general slot gets every job.

    They share a folder and its embedded broker, or else only a bucket and Redis.
    """
    folder = tmp_path_factory.mktemp(request.param)
    with ExitStack() as programs:
        environment = {"HOPMAP_LEASE_SECONDS": 1, "HOPMAP_SMALL_JOB_BYTES": 0}
        redis = minio = None
        if request.param == "bucket":
            minio = programs.enter_context(request.getfixturevalue("start_minio")(folder))
            environment |= minio.settings("data") | {"HOPMAP_LEASE_SECONDS": 2}
            redis = programs.enter_context(request.getfixturevalue("start_redis")(folder))
            environment["HOPMAP_BROKER_URL"] = redis.url
        worker = programs.enter_context(Worker(folder, **environment))
        server = programs.enter_context(Server(folder, "--workers", "0", **environment))
        expected = result_of(server, server.run(**JOB))
        yield SimpleNamespace(
            server=server,
            worker=worker,
            redis=redis,
            minio=minio,
            environment=environment,
            expected=expected,
        )


on_bucket = pytest.mark.parametrize("cluster", ["bucket"], indirect=True)
on_one_broker = pytest.mark.parametrize("cluster", ["embedded"], indirect=True)


def result_of(server, job):
    assert job["status"] == "succeeded", job["error"]
    return server.http.get(job["links"]["result"]).json()


def general_runner(worker):
    def find():
        slots = worker.descendants("hopmap.jobs")
        return slots and [child for child in slots[0].children() if is_alive(child)]

    return wait_for(find)[0]


def held_job(cluster):
    """A running job, and its frozen runner."""
    server = cluster.server
    server.run(**JOB)
    runner = general_runner(cluster.worker)
    runner.suspend()
    job = server.submit(**JOB)
    wait_for(lambda: server.job(job)["status"] == "running")
    return job, runner


def assert_recovers(cluster, job, attempts):
    job = cluster.server.finished(job)
    assert result_of(cluster.server, job) == cluster.expected
    assert job["attempts"] == attempts
    data = cluster.minio.folder / "minio/jobs/data" if cluster.minio else cluster.server.data_dir
    folder = data / "jobs" / job["id"]
    wait_for(lambda: len(list(folder.glob("result-*"))) == 1)


def assert_all_end(processes):
    assert wait_for(lambda: not any(map(is_alive, processes)), 20)


@pytest.mark.parametrize("victim", ["runner", "slot"])
def test_a_killed_process_is_replaced(cluster, victim):
    job, runner = held_job(cluster)
    (runner if victim == "runner" else runner.parent()).kill()
    assert_all_end([runner])
    assert_recovers(cluster, job, attempts=2)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@on_one_broker
def test_a_stopped_worker_hands_its_job_back_and_leaves_no_process(cluster, number):
    job, _ = held_job(cluster)
    processes = cluster.worker.descendants()
    cluster.worker.process.send_signal(number)
    assert_all_end([cluster.worker.process, *processes])
    lease = cluster.server.data_dir / "jobs" / job["id"] / "lease-1.json"
    assert "handed_back" in lease.read_text()
    assert cluster.server.job(job)["status"] == "queued"
    wait_for(lambda: not cluster.server.http.get("/readyz").json()["checks"]["workers"])
    cluster.worker.start()
    assert_recovers(cluster, job, attempts=2)


@on_one_broker
def test_a_killed_api_comes_back_and_the_job_never_notices(cluster):
    job, runner = held_job(cluster)
    processes = cluster.server.descendants("hopmap_service.server")
    processes[0].kill()
    assert_all_end(processes)
    wait_for(lambda: cluster.server.descendants("hopmap_service.server"))
    cluster.server.http.close()
    runner.resume()
    assert_recovers(cluster, job, attempts=1)


def test_everything_is_killed_at_once(cluster):
    running, _ = held_job(cluster)
    keyed = {"json": JOB | {"neighbors": JOB["neighbors"].tolist()}}
    keyed["headers"] = {"Idempotency-Key": "before the crash"}
    queued = cluster.server.http.post("/v1/jobs", **keyed).json()
    programs = [program for program in (cluster.redis, cluster.worker, cluster.server) if program]
    for program in programs:
        program.signal_all(signal.SIGSTOP)
        program.signal_all(signal.SIGKILL)
        program.process.wait()
    for program in programs:
        program.start()
    assert cluster.server.http.post("/v1/jobs", **keyed).json()["id"] == queued["id"]
    assert_recovers(cluster, running, attempts=2)
    assert_recovers(cluster, queued, attempts=1)


@on_bucket
def test_a_frozen_worker_wakes_after_its_job_was_taken_over(cluster):
    job, _ = held_job(cluster)
    cluster.worker.signal_all(signal.SIGSTOP)
    with Worker(cluster.worker.folder, **cluster.environment):
        before = cluster.server.finished(job)
    cluster.worker.signal_all(signal.SIGCONT)
    assert cluster.server.run(**JOB)["status"] == "succeeded"
    assert cluster.server.job(job) == before
    assert_recovers(cluster, job, attempts=2)


@on_one_broker
def test_a_job_that_always_crashes_fails_after_three_tries(cluster):
    server, job = cluster.server, cluster.server.submit(points=gaussian(100_000, 2))
    for attempt in (1, 2, 3):
        wait_for(lambda attempt=attempt: server.job(job)["attempts"] == attempt)
        general_runner(cluster.worker).kill()
    job = server.finished(job)
    assert (job["status"], job["attempts"], job["error"]["code"]) == ("failed", 3, "crashed")
    assert server.http.get(f"/v1/jobs/{job['id']}/result").status_code == 500


@pytest.mark.parametrize(("method", "suffix"), [("POST", "/cancel"), ("DELETE", "")])
@on_one_broker
def test_cancel_and_delete_stop_a_running_kernel(cluster, method, suffix):
    server, job = cluster.server, cluster.server.submit(points=gaussian(100_000, 2))
    wait_for(lambda: server.job(job)["progress"]["fraction"] > 0)
    runner = general_runner(cluster.worker)
    assert server.http.request(method, job["links"]["self"] + suffix).ok
    assert_all_end([runner])
    assert server.run(**JOB)["status"] == "succeeded"
    left = {path.name for path in (server.data_dir / "jobs" / job["id"]).glob("*")}
    assert left == ({"request.json", "lease-1.json", "outcome.json"} if suffix else set())


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux lets one process limit another's files")
@on_one_broker
def test_a_result_that_does_not_fit_on_disk_fails_clearly(cluster):
    server = cluster.server
    server.run(**JOB)
    runner = general_runner(cluster.worker)
    usual = runner.rlimit(resource.RLIMIT_FSIZE)
    runner.rlimit(resource.RLIMIT_FSIZE, (4096, usual[1]))
    job = server.run(**JOB)
    runner.rlimit(resource.RLIMIT_FSIZE, usual)
    assert (job["error"]["status"], job["error"]["retryable"]) == (507, True)
    assert not list((server.data_dir / "jobs" / job["id"]).glob("result-*"))
    assert_recovers(cluster, server.submit(**JOB), attempts=1)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
@on_bucket
def test_a_job_is_accepted_while_redis_is_down_or_frozen(cluster, number):
    server, redis = cluster.server, cluster.redis
    redis.signal_all(number)
    job = server.submit(**JOB)
    readiness = server.http.get("/readyz")
    assert (readiness.status_code, readiness.json()["checks"]["broker"]) == (503, False)
    redis.signal_all(signal.SIGKILL)
    redis.process.wait()
    redis.start()
    assert_recovers(cluster, job, attempts=1)
    assert server.http.get("/readyz").ok


@on_bucket
def test_jobs_outlive_a_flush(cluster):
    running, runner = held_job(cluster)
    queued = [cluster.server.submit(**JOB) for _ in range(5)]
    with Redis.from_url(cluster.redis.url) as client:
        client.flushall()
    runner.resume()
    for job in (running, *queued):
        assert_recovers(cluster, job, attempts=1)


@on_one_broker
def test_a_runner_that_froze_while_idle_is_replaced(cluster):
    job, runner = held_job(cluster)
    assert_recovers(cluster, job, attempts=2)
    assert_all_end([runner])


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
@on_bucket
def test_a_job_keeps_its_work_while_the_bucket_is_away(cluster, number):
    server, minio = cluster.server, cluster.minio
    job, runner = held_job(cluster)
    minio.signal_all(number)
    runner.resume()
    body = {"points": gaussian(20, 2).tolist()}
    for response in (
        server.http.get(job["links"]["self"]),
        server.http.post("/v1/jobs", json=body),
    ):
        assert (response.status_code, response.json()["code"]) == (503, "storage_unavailable")
        assert "127.0.0.1" not in response.text
    assert server.http.get("/healthz").ok
    assert not server.http.get("/readyz").json()["checks"]["store"]
    minio.stop()
    minio.start()
    wait_for(lambda: server.http.get("/readyz").ok)
    assert_recovers(cluster, job, attempts=1)
