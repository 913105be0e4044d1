import os
import shutil
from datetime import timedelta

import pytest

from hopmap_worker.queue.broker import GENERAL_QUEUE
from hopmap_worker.queue.intake import sweep_staging
from hopmap_worker.queue.reconciler import Reconciler
from hopmap_worker.running.attempt import claim
from hopmap_worker.store import folder as files
from hopmap_worker.store.jobs import OPEN, new_job_id
from hopmap_worker.store.records import Outcome, Status, now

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


def test_lost_messages_come_back_once_and_in_order(settings, store, broker, reconciler, admit):
    running, ended, *waiting = ids = [admit() for _ in range(6)]
    assert take_all(broker) == ids
    claim(settings, store, running, "worker")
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
    (store.jobs / damaged / "request.json").write_text("{")
    reconciler.republish()
    assert take_all(broker) == [sound]


def test_the_index_is_rebuilt_from_the_jobs(store, reconciler, admit):
    ended, waiting = admit(), admit()
    store.finish(ended, CANCELLED)
    shutil.rmtree(store.index)
    store.prepare()
    (store.index / Status.FAILED / new_job_id()).touch()
    reconciler.keep_house()
    reconciler.republish()
    shelves = [store.ids(shelf) for shelf in (OPEN, Status.CANCELLED, Status.FAILED)]
    assert shelves == [[waiting], [ended], []]


def test_jobs_are_kept_unless_a_retention_time_has_passed(settings, store, broker, admit):
    old, recent, waiting = ids = admit(), admit(), admit()
    last_year = now() - timedelta(days=365)
    for job_id in ids:
        request = store.request(job_id).model_copy(update={"created_at": last_year})
        files.replace(store.jobs / job_id / "request.json", request.model_dump_json())
    store.finish(old, Outcome(status=Status.CANCELLED, finished_at=last_year))
    store.finish(recent, Outcome(status=Status.CANCELLED))
    Reconciler(settings, store, broker).keep_house()
    assert set(store.ids()) == set(ids)
    Reconciler(settings.model_copy(update={"retention_seconds": 3600}), store, broker).keep_house()
    assert set(store.ids()) == {recent, waiting}


def test_only_abandoned_uploads_are_swept(store, intake):
    abandoned, foreign = store.staging / new_job_id(), store.staging / "not ours"
    with intake.stage() as in_use:
        shutil.copytree(in_use, abandoned)
        foreign.mkdir()
        for folder in (in_use, abandoned, foreign):
            os.utime(folder, (0, 0))
        sweep_staging(store)
        assert set(store.staging.iterdir()) == {in_use, foreign}
