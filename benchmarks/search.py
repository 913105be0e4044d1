"""The neighbour search beside its peers, each widened until it finds as many neighbours.

python -m benchmarks.search [VECTORS.npy ...] [--peers NAME ...]

Without a file the points are simulated. A faiss index answers only the rows whose recall is
checked, and that time is scaled to all rows.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.measure import print_table
from hopmap.graph.search import nearest
from hopmap.runtime.threads import serial_blas
from hopmap_worker.warmup import load_kernels

K, CHECKED = 15, 2000
WIDTHS = (15, 18, 21, 24, 27, 30, 33, 36, 40, 45, 50, 60)
EFFORTS = tuple(round(2 ** (step / 2)) for step in range(6, 21))
Timing = tuple[str, np.ndarray, np.ndarray]
"""A setting, its seconds by the wall clock and of the processor, and the lists that it found."""


def timed(work: Callable[[], object]) -> tuple[np.ndarray, object]:
    start = np.array([time.perf_counter(), time.process_time()])
    output = work()
    return [time.perf_counter(), time.process_time()] - start, output


def by_descent(points: np.ndarray) -> Iterator[Timing]:
    peers.descent_search(points[:5000], K, K)
    for width in WIDTHS:
        yield f"lists of {width}", *timed(lambda w=width: peers.descent_search(points, K, w))


def by_index(description: str, setting: str) -> Callable[[np.ndarray], Iterator[Timing]]:
    def attempts(points: np.ndarray) -> Iterator[Timing]:
        n, columns = points.shape
        filled = description.format(cells=round(2 * n**0.5), codes=max(columns // 2, 1))
        building, index = timed(lambda: peers.faiss_index(points, filled))
        for effort in EFFORTS:
            given = f"{setting}={effort}"
            took, lists = timed(lambda g=given: peers.index_search(index, points[:CHECKED], K, g))
            yield f"{filled}, {given}", building + took * n / CHECKED, lists

    return attempts


PEERS = {
    "pynndescent": by_descent,
    "ivf": by_index("IVF{cells},Flat", "nprobe"),
    "fastscan": by_index("IVF{cells},PQ{codes}x4fs,RFlat", "k_factor_rf=4,nprobe"),
    "hnsw": by_index("HNSW32", "efSearch"),
}


def race(name: str, points: np.ndarray, rivals: list[str]) -> Iterator[list[object]]:
    truth = peers.exact_search(points, K, CHECKED)

    def recall(lists: np.ndarray) -> float:
        return (lists[:CHECKED, :, None] == truth[:, None]).sum() / truth.size

    with serial_blas():  # As in a job.
        ours, found = timed(lambda: nearest(points, K).indices)
    yield [name, "hopmap", *ours, f"{recall(found):.3f}", ""]
    for rival in rivals:
        for attempt in PEERS[rival](points):
            setting, took, lists = attempt
            if recall(lists) >= recall(found):
                break
        yield ["", f"{rival}: {setting}", *took, f"{recall(lists):.3f}", ours[0] / took[0]]


def embedding_like(n: int, columns: int) -> np.ndarray:
    """Unit vectors around 200 overlapping topics, on a bent 32-D sheet, with noise."""
    rng = np.random.default_rng(7)
    topics = rng.standard_normal((200, 32))
    latent = (topics[rng.integers(200, size=n)] + rng.standard_normal((n, 32))) * 0.95 ** np.arange(
        32
    )
    cloud = np.tanh(latent @ rng.normal(0, 0.25, (32, columns))) + rng.normal(0, 0.1, (n, columns))
    return (cloud / np.linalg.norm(cloud, axis=1, keepdims=True)).astype(np.float32)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    arguments = parser.parse_args()
    load_kernels()
    clouds = {path.stem: np.load(path).astype(np.float32) for path in arguments.files}
    rows = (
        row
        for name, points in (clouds or {"simulated": embedding_like(200_000, 384)}).items()
        for row in race("{}, {:,} × {}".format(name, *points.shape), points, arguments.peers)
    )
    print_table(["points", "search", "seconds", "CPU seconds", "recall", "ratio"], rows)
