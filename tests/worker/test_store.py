"""The rules that keep a job in exactly one state, whoever races for it."""

import errno
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from hopmap.errors import HopmapError
from hopmap_worker.problems import INTERNAL_ERROR, STORAGE_FULL, Refusal
from hopmap_worker.store.folder import Folder
from hopmap_worker.store.index import OPEN
from hopmap_worker.store.jobs import Store
from hopmap_worker.store.records import Outcome, Status, now


def at_once(work, arguments):
    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(work, arguments))


def end_lease(store, job_id, **changes):
    lease = store.leases(job_id)[-1].model_copy(update=changes)
    store.renew(job_id, lease)


def test_ids_sort_by_time(admit):
    ids = [admit() for _ in range(20)]
    assert ids == sorted(set(ids))


def test_one_of_many_outcomes_stands(store, admit):
    job_id = admit()
    outcomes = [Outcome(status=Status.FAILED, seconds={"racer": i}) for i in range(16)]
    won = at_once(lambda outcome: store.finish(job_id, outcome), outcomes)
    assert won.count(True) == 1
    assert store.outcome(job_id) == outcomes[won.index(True)]
    assert sorted(store.objects.keys(f"jobs/{job_id}")) == ["outcome.json", "request.json"]
    assert (store.index.ids(OPEN), store.index.ids(Status.FAILED)) == ([], [job_id])


def test_one_of_many_workers_gets_the_lease(store, admit):
    job_id = admit()
    leases = at_once(lambda name: store.claim(job_id, name, 10), list("abcdefghijkl"))
    assert [lease for lease in leases if lease] == store.leases(job_id)
    assert len(store.leases(job_id)) == 1


def test_three_lost_leases_fail_a_job_but_handing_back_is_free(store, admit):
    job_id = admit()
    for change in (
        4 * [{"state": "handed_back"}] + [{"state": "crashed"}] + 2 * [{"expires_at": now()}]
    ):
        assert store.claim(job_id, "worker", 10)
        end_lease(store, job_id, **change)
    assert store.claim(job_id, "worker", 10) is None
    assert store.outcome(job_id).error.code == "crashed"


def test_a_lease_emptied_by_a_power_cut_has_expired(store, admit):
    job_id = admit()
    store.objects.replace(f"jobs/{job_id}/lease-1.json", b"")
    assert store.claim(job_id, "worker", 10).attempt == 2


def test_a_deleted_job_cannot_be_brought_back(store, admit):
    job_id = admit(key="key", team="red", submission={"name": "a", "tags": ["b"]})
    assert store.delete(job_id)
    assert not store.delete(job_id)
    assert store.claim(job_id, "late", 10) is None
    assert not store.finish(job_id, Outcome(status=Status.FAILED))
    assert [store.objects.keys(prefix) for prefix in ("jobs", "keys", "index")] == [[], [], []]


def test_on_a_full_disk_the_input_makes_room_for_the_outcome(store, admit, monkeypatch):
    job_id, create = admit(), store.objects.create

    def create_if_there_is_room(*arguments, **keywords):
        if store.objects.read(f"jobs/{job_id}/file"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return create(*arguments, **keywords)

    monkeypatch.setattr(store.objects, "create", create_if_there_is_room)
    assert store.claim(job_id, "worker", 10) is None
    error = store.outcome(job_id).error
    assert (error.status, error.retryable) == (507, True)


def test_concurrent_requests_under_one_key_are_one_job(store, admit):
    ids = at_once(lambda _: admit(key="key", k=3), range(12))
    assert set(ids) == set(store.ids())
    assert len(store.ids()) == 1
    assert not any(store.objects.scratch.root.iterdir())


@pytest.mark.parametrize("difference", [{"content": b"other"}, {"k": 4}])
def test_a_key_refuses_another_request_until_its_job_is_deleted(store, admit, difference):
    job_id = admit(key="key")
    with pytest.raises(Refusal, match=job_id):
        admit(key="key", **difference)
    store.delete(job_id)
    assert admit(key="key", **difference) != job_id


@pytest.mark.parametrize("writes", range(4))
def test_a_retry_completes_an_admission_that_a_crash_cut_short(store, admit, crash_after, writes):
    with crash_after(writes):
        admit(key="key")
    job_id = admit(key="key")
    assert store.ids() == store.index.ids(OPEN) == [job_id]
    assert store.objects.read(f"jobs/{job_id}/file") == b"data"


def test_retries_under_the_key_of_a_retryable_failure_are_one_new_job(store, admit):
    failed = admit(key="key")
    store.fail(failed, STORAGE_FULL)
    (second,) = set(at_once(lambda _: admit(key="key"), range(8)))
    assert set(store.ids()) == {failed, second} != {failed}
    store.delete(failed)
    assert admit(key="key") == second
    store.fail(second, INTERNAL_ERROR)
    assert admit(key="key") == second


def test_the_data_directory_is_made_private(tmp_path):
    tmp_path.chmod(0o755)
    Store(Folder(tmp_path)).prepare()
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700


@pytest.mark.parametrize("name", ["ledger/2020.csv", "jobs/a.sh", "staging", "format.json"])
@pytest.mark.parametrize("content", ["mine", '{"indent": 2}'])
def test_a_folder_that_uses_the_same_names_is_left_alone(tmp_path, name, content):
    tmp_path.chmod(0o755)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    entry = name.partition("/")[0]
    with pytest.raises(HopmapError, match=f"already holds {entry};"):
        Store(Folder(tmp_path)).prepare()
    assert ([path.name for path in tmp_path.iterdir()], (tmp_path / name).read_text()) == (
        [entry],
        content,
    )
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755


def test_a_folder_with_other_files_keeps_its_mode_and_the_jobs_are_still_private(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "notes.txt").touch()
    Store(Folder(tmp_path)).prepare()
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755
    modes = {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir() if path.is_dir()}
    assert modes == {0o700}


def test_many_processes_can_start_on_one_new_folder(tmp_path):
    at_once(lambda _: Store(Folder(tmp_path / "data")).prepare(), range(16))
    assert Store(Folder(tmp_path / "data")).ids() == []


def test_a_folder_shared_between_users_is_left_alone(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(HopmapError, match="shared"):
        Store(Folder(tmp_path)).prepare()
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o1777


def test_a_later_format_is_refused(store):
    store.objects.replace("format.json", b'{"format": 99}')
    with pytest.raises(HopmapError, match="format 99"):
        store.prepare()
