"""The cores and the memory that this process may use, which in a container are not the host's."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from math import ceil
from pathlib import Path

import psutil

CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min([cores, *_core_quotas()])


def usable_memory() -> int:
    limits = [*_limits("", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    return min([psutil.virtual_memory().total, *(limit for (limit,) in limits)])


@cache
def _core_quotas() -> list[int]:
    """Read once, since every parallel loop asks."""
    quotas = [*_limits("", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return [ceil(quota / period) for quota, period in quotas]


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in `files`, for our control group and each above it that sets a limit.

    Version 2 of control groups names no controller. No limit is "max" there, and −1 in version 1.
    """
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents):
                with suppress(OSError, ValueError):
                    texts = [(CGROUPS / controller / group / name).read_text() for name in files]
                    if min(numbers := [int(word) for word in " ".join(texts).split()]) > 0:
                        yield numbers
