"""Stopwatches and the tables that benchmarks print."""

import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import psutil

import hopmap
from hopmap_worker.warmup import load_kernels


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


class Profile(NamedTuple):
    stages: dict[str, float]
    peak_gb: float
    longest_silence: float
    """The most seconds between two reports of progress."""
    summary: dict[str, Any]


def profile(path: Path, **options: Any) -> Profile:
    """Analyse `path` in a new process, whose peak memory is then the job's own."""
    with ProcessPoolExecutor(1, get_context("spawn"), load_kernels) as pool:
        return pool.submit(profile_here, path, **options).result()


def peak_gb(process: psutil.Process) -> float:
    """The high-water mark of resident memory, as Linux keeps it."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, a row at a time."""
    print("\n|", " | ".join(header), "|\n|---|" + "--:|" * (len(header) - 1))
    for row in rows:
        print("|", " | ".join(map(_cell, row)), "|", flush=True)


def _cell(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def profile_here(path: Path, **options: Any) -> Profile:
    warnings.simplefilter("ignore", hopmap.HopmapWarning)
    reports: list[tuple[str, float]] = []
    result = hopmap.analyze(
        path, progress=lambda stage, _: reports.append((stage, time.perf_counter())), **options
    )
    gaps = [(stage, end - start) for (stage, start), (_, end) in pairwise(reports)]
    stages: dict[str, float] = defaultdict(float)
    for stage, gap in gaps:
        stages[stage] += gap
    return Profile(stages, peak_gb(psutil.Process()), max(gap for _, gap in gaps), result.summary)
