"""A thread pool of our own. Unlike OpenMP's or numba's, it survives a fork and parallel callers."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from hopmap.runtime.machine import usable_cores
from hopmap.runtime.progress import Progress, unreported

Item = TypeVar("Item")
Output = TypeVar("Output")

_BLOCK_ROWS = 4096

_helpers: ThreadPoolExecutor
_blas_keeper: ThreadPoolExecutor
_blas_limits: list[ExitStack] = []


def thread_count() -> int:
    """`NUMBA_NUM_THREADS`, or else the cores that this process may use."""
    return int(os.environ.get("NUMBA_NUM_THREADS") or usable_cores())


def thread_map(
    function: Callable[[Item], Output], items: Sequence[Item], progress: Progress = unreported
) -> list[Output]:
    """`function` of each item, in order. The caller works too, so calls may nest."""
    outputs: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))

    def work(report: Progress) -> None:
        try:
            for index in waiting:
                outputs[index] = function(items[index])
                report((index + 1) / len(items))
        finally:
            # After an error, the other threads find nothing left to start.
            for _ in waiting:
                pass

    helpers = [
        _helpers.submit(work, unreported) for _ in range(min(thread_count(), len(items)) - 1)
    ]
    try:
        work(progress)
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return outputs


def by_blocks(function: Callable[[slice], np.ndarray], count: int) -> np.ndarray:
    """`function` of `count` rows, taken in blocks whose temporaries stay in the cache."""
    blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, count, _BLOCK_ROWS)]
    return np.concatenate(thread_map(function, blocks))


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, from the first caller's entry to the last one's exit.

    Our dense products are small or run on our own threads, and idle BLAS threads would spin.
    """
    # Only the thread that set a limit may lift it, so one thread does both for all callers.
    _blas_keeper.submit(_add_blas_limit).result()
    try:
        yield
    finally:
        _blas_keeper.submit(_lift_blas_limit).result()


def _add_blas_limit() -> None:
    _blas_limits.append(limit := ExitStack())
    limit.enter_context(_libraries().limit(limits=1, user_api="blas"))


def _lift_blas_limit() -> None:
    _blas_limits.pop().close()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def _renew_pools() -> None:
    global _helpers, _blas_keeper
    _helpers = ThreadPoolExecutor(max(thread_count() - 1, 1))
    _blas_keeper = ThreadPoolExecutor(1)


_renew_pools()
if hasattr(os, "register_at_fork"):
    # A forked child inherits no threads.
    os.register_at_fork(after_in_child=_renew_pools)
