import os

import pytest

from hopmap.runtime import machine
from hopmap.runtime.threads import thread_count
from hopmap_worker.running.slot import slots
from hopmap_worker.settings import Settings


@pytest.mark.parametrize(
    ("membership", "files", "cores", "memory"),
    [
        ("0::/", {"cpu.max": "250000 100000", "memory.max": "1000"}, 3, 1000),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 64, None),
        ("0::/a/b", {"a/cpu.max": "20000 100000", "a/b/cpu.max": "max 100000"}, 1, None),
        ("3:cpu,cpuacct:/x", {"cpu/cpu.cfs_quota_us": "8", "cpu/cpu.cfs_period_us": "2"}, 4, None),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "2"}, 64, None),
        ("4:memory:/x", {"memory/x/memory.limit_in_bytes": "500"}, 64, 500),
    ],
)
def test_defaults_follow_the_quotas(tmp_path, monkeypatch, membership, files, cores, memory):
    for name, text in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    monkeypatch.setattr(machine, "_core_quotas", machine._core_quotas.__wrapped__)
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    assert thread_count() == cores
    assert slots(Settings(), 1)[0].arguments[0] == str(cores)
    assert machine.usable_memory() == (memory or machine.psutil.virtual_memory().total)
