"""The same work through Python, the command line and HTTP, warm and just after an install.

These are parts of `python -m benchmarks.speed`.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from pyarrow.parquet import write_table
from scipy.sparse import save_npz

import hopmap
from benchmarks.measure import print_table, seconds
from benchmarks.server import HOPMAP, Server
from benchmarks.service import fetch, neighbor_file
from tests.samples import gaussian, knn_matrix, undirected

run = partial(subprocess.run, check=True, capture_output=True)
FEATURES = {
    "the default job": {},
    "density, from the links alone": {"compute": "density", "distances": "ignore"},
    "density, from ranks": {"compute": "density"},
    "clusters": {"compute": "clusters"},
    "outliers": {"compute": "outliers"},
    "local dimension": {"compute": "local_dimension"},
    "comparing two groups": {"compute": "density", "compare": "group"},
    "every result": {"compute": "all"},
    "placing a tenth as many": {"onto": None},
    "aligning": {"align_to": None},
}


def features(folder: Path) -> None:
    """Seconds from a file to a Parquet table, as the better of two runs."""

    def rows(server: Server, n: int) -> Iterator[list[object]]:
        path, labels, saved = neighbor_file(folder, n, 15), folder / "labels.csv", folder / "saved"
        np.save(new := folder / "new.npy", np.load(path)[: n // 10])
        groups = (f"{row},{'ab'[row % 2]}\n" for row in range(n))
        labels.write_text("".join(["id,group\n", *groups]))
        (result := hopmap.analyze(path)).save(saved)
        job_id = server.upload(path)["id"]
        for name, options in FEATURES.items():
            files = {"path": new if "onto" in options else path}
            files |= {"labels": labels} if "compare" in options else {}
            works = (
                partial(_in_python, files, _with_parent(options, result)),
                partial(_by_command, files, _with_parent(options, saved)),
                partial(_over_http, server, files, _with_parent(options, job_id)),
            )
            yield [name, f"{n:,}", *(seconds(work, repeats=2) for work in works)]

    with Server(folder) as server:
        server.wait_until_warm()
        table = (row for n in (2000, 100_000) for row in rows(server, n))
        print_table(["work", "vertices", "Python", "command line", "HTTP"], table)


def startup(folder: Path) -> None:
    """Seconds for the first job after an install, from the start of the process; and others."""
    lists, union, points = neighbor_file(folder, 2000, 15), folder / "u.npz", folder / "p.npy"
    save_npz(union, undirected(knn_matrix(gaussian(2000, 10), 15)))
    np.save(points, gaussian(2000, 50))
    caches = (folder / f"kernels-{number}" for number in count())

    def cold(*command: object) -> None:
        run(["env", f"NUMBA_CACHE_DIR={next(caches)}", *map(str, command)])

    def first_job(path: Path, compute: str) -> list[float]:
        script = f"import hopmap; hopmap.analyze({str(path)!r}, compute={compute!r})"

        def served() -> float:
            with ExitStack() as stack:
                start = partial(Server, folder, NUMBA_CACHE_DIR=next(caches))
                return seconds(lambda: stack.enter_context(start()).upload(path, compute=compute))

        return [
            seconds(partial(cold, sys.executable, "-c", script)),
            seconds(partial(cold, HOPMAP, "run", path, "--compute", compute)),
            served(),
        ]

    default = ",".join(hopmap.Options().compute)
    jobs = {
        "the default, from lists": (lists, default),
        "every result, from 50 columns": (points, "all"),
        "every result, from an undirected graph": (union, "all"),
    }
    rows = ([name, *first_job(*job)] for name, job in jobs.items())
    print_table(["first job, 2,000 vertices", "Python", "command line", "HTTP"], rows)

    rows = [["`hopmap --help`", seconds(partial(run, [HOPMAP, "--help"]), repeats=5)]]
    cache = next(caches)
    for name in ("compiled", "loaded, after a restart"):
        with Server(folder, NUMBA_CACHE_DIR=cache) as server:
            rows.append(
                [f"until a server has every kernel {name}", seconds(server.wait_until_warm)]
            )
            rows.append(["its first job then", seconds(partial(server.upload, lists))])
    warm_up = "from hopmap_worker.warmup import load_kernels; load_kernels()"
    took = seconds(partial(cold, sys.executable, "-c", warm_up))
    print_table(["", "seconds"], [*rows, ["compiling every kernel ahead of time", took]])


def _with_parent(options: dict, parent: object) -> dict:
    return {name: parent if value is None else value for name, value in options.items()}


def _in_python(files: dict[str, Path], options: dict) -> None:
    table = hopmap.analyze(**files, **options).vertices()
    write_table(table, files["path"].with_name("out.parquet"))


def _by_command(files: dict[str, Path], options: dict) -> None:
    (_, path), *others = (files | options).items()
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in others]
    run([HOPMAP, "run", path, *flags, "-o", path.with_name("out.parquet")])


def _over_http(server: Server, files: dict[str, Path], options: dict) -> None:
    sent = {name.replace("path", "file"): path.read_bytes() for name, path in files.items()}
    job = server.http.post("/v1/jobs?wait=60", files=sent, data=options).json()
    fetch(server, server.finished(job), "vertices.parquet")
