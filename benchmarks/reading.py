"""Time reading an edge list with string ids against PyArrow's bare read of the same file.

python -m benchmarks.reading [--vertices 1000000] [--shuffled]

Targets are drawn at random, which is the worst case for looking ids up. Exits with 1 if hopmap
takes more than three times as long as PyArrow.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from hopmap.options import Options
from hopmap.reading import read
from hopmap.runtime.limits import Limits

K = 15
TARGET = 3.0
FORMATS = {
    "CSV": (pyarrow.csv.write_csv, pyarrow.csv.read_csv),
    "Parquet": (pyarrow.parquet.write_table, pyarrow.parquet.read_table),
}


def related_items(n: int, *, shuffled: bool, scored: bool) -> pa.Table:
    rng = np.random.default_rng(0)
    ids = pc.binary_join_element_wise("SKU-", pa.array(rng.permutation(n)).cast(pa.string()), "")
    sources = np.arange(n).repeat(K)
    columns = {
        "sku": ids.take(rng.permutation(sources) if shuffled else sources),
        "related_sku": ids.take(rng.integers(0, n, n * K)),
    }
    if scored:
        columns |= {"rank": np.tile(np.arange(1, K + 1), n), "score": rng.random(n * K).round(4)}
    return pa.table(columns)


def best_seconds(work: Callable[[], object]) -> tuple[float, float]:
    """The least wall-clock time and the least CPU time of three runs."""
    times = []
    for _ in range(3):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return tuple(np.min(times, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=1_000_000)
    parser.add_argument("--shuffled", action="store_true", help="do not group edges by source")
    arguments = parser.parse_args()
    read_input = partial(read, options=Options(), limits=Limits())

    indices = np.random.default_rng(0).integers(0, 100_000, (100_000, K))
    seconds, _ = best_seconds(partial(read_input, neighbors=indices))
    print(f"100,000 x {K} neighbours in memory: {1000 * seconds:.0f} ms\n")
    print(f"{arguments.vertices * K:,} edges, {pa.cpu_count()} threads\n")
    print(
        "| format | columns | PyArrow | hopmap | ratio | ratio of CPU time |\n" + "|---" * 6 + "|"
    )
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges")
        for scored in (False, True):
            table = related_items(arguments.vertices, shuffled=arguments.shuffled, scored=scored)
            for name, (write, read_bare) in FORMATS.items():
                write(table, path)
                bare, bare_cpu = best_seconds(partial(read_bare, path))
                ours, our_cpu = best_seconds(partial(read_input, path))
                ratios.append(ours / bare)
                print(
                    f"| {name} | {table.num_columns} | {bare:.2f} s | {ours:.2f} s "
                    f"| {ours / bare:.1f} | {our_cpu / bare_cpu:.1f} |"
                )
    raise SystemExit(int(max(ratios) > TARGET))


if __name__ == "__main__":
    main()
