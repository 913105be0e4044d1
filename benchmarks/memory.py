"""The memory that a job adds, against the estimate by which a worker refuses a job.

    python -m benchmarks.memory [--scale 1]

The estimate must stay above what is measured. Linux only.
"""

import argparse
import tempfile
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil
from scipy.sparse import save_npz

import hopmap
from benchmarks import cases
from benchmarks.measure import peak_gb, print_table
from benchmarks.unions import connectivities
from hopmap_worker.running.sizing import Size
from hopmap_worker.warmup import load_kernels

SHAPES = ((200_000, 8), (25_000, 80))
"""Vertices and k: one graph that is heavy in vertices, and one in edges."""


def measure(path: Path, options: dict) -> tuple[float, float]:
    """The peak above an idle runner's memory, and its estimate, in MB."""
    warnings.simplefilter("ignore")
    load_kernels()
    # This resets the high-water mark.
    Path("/proc/self/clear_refs").write_text("5")
    idle, sizes = peak_gb(psutil.Process()), []
    hopmap.analyze(path, approve=lambda plan: sizes.append(Size.of(plan)), **options)
    return 1000 * (peak_gb(psutil.Process()) - idle), sizes[0].peak_bytes / 1e6


def jobs(folder: Path, n: int, k: int) -> Iterator[tuple[str, Path, dict]]:
    """A plane gets the ordinal map. Five dimensions get t-SNE, and have more linked pairs."""
    plane, cloud = (cases.clusters(np.random.default_rng(0), n, d)[0] for d in (2, 5))
    array, matrix = folder / "array.npy", folder / "matrix.npz"
    np.save(array, cases.exact_neighbors(plane, k)[1])
    yield "ranked plane, direction", array, {"compute": ["directed"]}
    yield "ranked plane", array, {}
    np.save(array, cloud)
    yield "points, all results", array, {"k": k, "compute": ["all"]}
    np.save(array, cases.exact_neighbors(cloud, k)[1])
    yield "ranked, all results", array, {"compute": ["all"]}
    yield "ranked, maps of 5 columns", array, {"n_components": 5}
    save_npz(matrix, weights := connectivities(cloud, k), compressed=False)
    yield "weighted union", matrix, {}
    save_npz(matrix, weights.sign(), compressed=False)
    yield "bare union", matrix, {}


def main(scale: float) -> None:
    def rows(folder: Path) -> Iterator[tuple]:
        for vertices, k in SHAPES:
            for name, path, options in jobs(folder, n := int(scale * vertices), k):
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    yield name, n, k, *map(round, pool.submit(measure, path, options).result())

    with tempfile.TemporaryDirectory() as folder:
        print_table(["job", "vertices", "k", "measured MB", "estimate MB"], rows(Path(folder)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1)
    main(**vars(parser.parse_args()))
