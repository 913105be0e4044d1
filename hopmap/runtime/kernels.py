"""Loops that numba compiles, and how they share the cores."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from numba import njit

from hopmap.runtime.threads import thread_count, thread_map

kernel = partial(njit, cache=True, nogil=True, error_model="numpy")
"""Compiles a function of arrays and scalars. Dividing by zero gives inf or NaN, as in NumPy."""

# Waking a thread takes about as long as this many simple steps.
_LEAST_WORK = 50_000
_SPANS_PER_THREAD = 4


def in_parallel(loop: Callable[..., None], count: int, *arguments: Any, work: int) -> None:
    """Call `loop(start, stop, *arguments)` on spans that together cover `range(count)`.

    `work` is about the number of inner steps in all. Each index must write only its own output,
    so that the result does not depend on the number of threads.
    """
    threads = thread_count()
    spans = min(work // _LEAST_WORK, _SPANS_PER_THREAD * threads, count) // threads * threads
    if threads == 1 or not spans:
        loop(0, count, *arguments)
        return
    bounds = [span * count // spans for span in range(spans + 1)]
    thread_map(lambda span: loop(*span, *arguments), list(pairwise(bounds)))
