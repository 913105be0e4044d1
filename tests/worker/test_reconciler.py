import os
import shutil
from datetime import timedelta

import pytest

from hopmap_worker.queue.broker import GENERAL_QUEUE
from hopmap_worker.queue.reconciler import Reconciler
from hopmap_worker.store import jobs
from hopmap_worker.store.index import OPEN
from hopmap_worker.store.records import Outcome, Status, new_job_id, now

CANCELLED = Outcome(status=Status.CANCELLED)


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"small_job_bytes": 0})


@pytest.fixture
def reconciler(settings, store, broker):
    return Reconciler(settings, store, broker)


def take_all(broker):
    with broker.celery.connection() as connection:
        messages = iter(lambda: connection.default_channel.basic_get(GENERAL_QUEUE, True), None)
        return [message.decode()[0][0] for message in messages]


def test_lost_messages_come_back_once_and_in_order(store, broker, reconciler, admit):
    running, ended, *waiting = ids = [admit() for _ in range(6)]
    assert take_all(broker) == ids
    store.claim(running, "worker", 10)
    store.finish(ended, CANCELLED)
    for _ in range(5):
        reconciler.republish()
    assert take_all(broker) == waiting


def test_a_lost_job_does_not_wait_for_the_queue_to_empty(broker, reconciler, admit):
    lost = admit()
    take_all(broker)
    later = [admit() for _ in range(3)]
    reconciler.republish()
    assert take_all(broker) == [*later, lost]


def test_a_damaged_job_does_not_hold_up_the_others(store, broker, reconciler, admit):
    damaged, sound = admit(), admit()
    take_all(broker)
    store.objects.replace(f"jobs/{damaged}/request.json", b"{")
    reconciler.republish()
    assert take_all(broker) == [sound]


def test_the_index_is_rebuilt_from_the_jobs(store, reconciler, admit):
    ended, waiting = admit(), admit()
    store.finish(ended, CANCELLED)
    store.objects.delete_below("index")
    store.objects.replace(f"index/failed/{new_job_id()}", b"")
    reconciler.keep_house()
    reconciler.republish()
    indexes = [store.index.ids(index) for index in (OPEN, Status.CANCELLED, Status.FAILED)]
    assert indexes == [[waiting], [ended], []]


def test_jobs_are_kept_unless_a_retention_time_has_passed(settings, store, broker, admit):
    old, recent, waiting = ids = admit(), admit(), admit()
    last_year = now() - timedelta(days=365)
    for job_id in ids:
        request = store.request(job_id).model_copy(update={"created_at": last_year})
        store.objects.replace(f"jobs/{job_id}/request.json", request.encode())
    store.finish(old, Outcome(status=Status.CANCELLED, finished_at=last_year))
    store.finish(recent, Outcome(status=Status.CANCELLED))
    Reconciler(settings, store, broker).keep_house()
    assert set(store.ids()) == set(ids)
    Reconciler(settings.model_copy(update={"retention_seconds": 3600}), store, broker).keep_house()
    assert set(store.ids()) == {recent, waiting}


@pytest.mark.parametrize("changes", range(4))
def test_a_crashed_admission_is_swept_only_once_it_has_expired(
    store, reconciler, admit, crash_after, monkeypatch, changes
):
    with crash_after(changes):
        admit(submission={"name": "a"})
    left = store.objects.keys("jobs")
    for _ in range(2):
        assert store.objects.keys("jobs") == left
        reconciler.keep_house()
        reconciler.republish()
    monkeypatch.setattr(jobs, "now", lambda: now() + timedelta(hours=1))
    reconciler.republish()
    assert store.objects.keys("jobs") == store.objects.keys("index") == []


@pytest.mark.parametrize("changes", range(8))
def test_a_crashed_deletion_leaves_all_of_a_job_or_nothing(
    store, reconciler, admit, crash_after, changes
):
    job_id = admit(key="key")
    with crash_after(changes):
        store.delete(job_id)
    reconciler.keep_house()
    left = sorted(store.objects.keys("jobs")), store.index.ids(OPEN)
    assert left in [([], []), ([f"{job_id}/file", f"{job_id}/request.json"], [job_id])]


def test_what_a_late_writer_adds_to_a_deleted_job_is_swept(store, reconciler, admit):
    job_id = admit()
    lease = store.claim(job_id, "worker", 10)
    store.delete(job_id)
    store.renew(job_id, lease)
    with store.results.new(job_id, 1) as file:
        file.write(b"late")
    assert store.request(job_id) is None
    reconciler.keep_house()
    assert store.objects.keys("jobs") == store.objects.keys("index") == []


def test_only_abandoned_uploads_are_swept(store):
    scratch = store.objects.scratch
    abandoned, foreign = scratch.root / new_job_id(), scratch.root / "not ours"
    with scratch.folder() as in_use:
        shutil.copytree(in_use, abandoned)
        foreign.mkdir()
        for folder in (in_use, abandoned, foreign):
            os.utime(folder, (0, 0))
        scratch.sweep()
        assert set(scratch.root.iterdir()) == {in_use, foreign}
