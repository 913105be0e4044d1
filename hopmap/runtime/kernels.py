"""Loops that numba compiles, and how they share the cores."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any

from numba import njit
from numba.extending import is_jitted

from hopmap.runtime.threads import thread_count, thread_map

# Waking a thread takes about as long as this many simple steps.
_LEAST_WORK = 50_000
_SPANS_PER_THREAD = 4


def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function of arrays and scalars. Dividing by zero gives inf or NaN, as in NumPy."""
    if function is None:
        return partial(kernel, **options)
    # numba's cache notices changes only in a kernel's own file, not in those that it inlines. It
    # files each kernel by its name, so the name carries a digest of them all.
    function.__qualname__ += f"_{_source_digest()}"
    # No kernel is passed as a function pointer, which would need one more wrapper compiled.
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = njit(function, cache=True, nogil=True, **options)
    if is_jitted(dispatcher):
        dispatcher.compile = _collector_paused()(dispatcher.compile)
    return dispatcher


@contextmanager
def _collector_paused() -> Iterator[None]:
    """numba's many small objects set off full collections, which take a sixth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@cache
def _source_digest() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return sha256(b"".join(source for source in sources if b"@kernel" in source)).hexdigest()[:12]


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
