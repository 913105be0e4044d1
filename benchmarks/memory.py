"""The memory that each stage adds, against the estimate by which a worker refuses a job.

    python -m benchmarks.memory [--scale 1]

The estimate must stay below what is measured. Linux only.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import psutil

import hopmap
from benchmarks.measure import peak_gb, print_table
from benchmarks.service import neighbor_file
from hopmap_worker.running.sizing import Size
from hopmap_worker.warmup import load_kernels

SHAPES = ((200_000, 10), (40_000, 100))
"""Vertices and k: one graph that is heavy in vertices, and one in edges."""
TASKS = ("directed", "dimension", "density", "eigenmap", "embedding")


def measure(path: Path, task: str) -> tuple[float, float]:
    """The peak above an idle runner's memory, and its estimate, in MB."""
    load_kernels()
    # This resets the high-water mark.
    Path("/proc/self/clear_refs").write_text("5")
    idle, sizes = peak_gb(psutil.Process()), []
    hopmap.analyze(path, compute=[task], approve=lambda plan: sizes.append(Size.of(plan)))
    return 1000 * (peak_gb(psutil.Process()) - idle), sizes[0].least_bytes / 1e6


def main(scale: float) -> None:
    def rows(folder: Path):
        for vertices, k in SHAPES:
            path = neighbor_file(folder, n := int(scale * vertices), k)
            for task in TASKS:
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    yield task, n, k, *map(round, pool.submit(measure, path, task).result())

    with tempfile.TemporaryDirectory() as folder:
        print_table(["compute", "vertices", "k", "measured MB", "estimate MB"], rows(Path(folder)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1)
    main(**vars(parser.parse_args()))
