"""Every speed and memory figure of docs/speed.md. All of it takes about an hour on two cores.

python -m benchmarks.speed [PART ...]
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import save_npz

import hopmap
from benchmarks import cases, published, service
from benchmarks.measure import peak_gb, print_table, profile, seconds
from benchmarks.server import HOPMAP, Server
from hopmap.graph.search import nearest
from hopmap_worker.warmup import load_kernels

STAGES = ["reading", "graph", "directed", "dimension", "density", "embedding", "eigenmap"]


def sample(family: cases.Family, n: int, d: int) -> np.ndarray:
    return family(np.random.default_rng(7), n, d)[0]


def graph_file(folder: Path, points: np.ndarray, k: int = 15, directed: bool = True) -> Path:
    neighbors = nearest(points, k).indices
    if directed:
        np.save(folder / "graph.npy", neighbors)
        return folder / "graph.npy"
    arcs = cases.as_matrix(neighbors).astype(np.float32)
    save_npz(folder / "graph.npz", arcs.maximum(arcs.T), compressed=False)
    return folder / "graph.npz"


def rivals(folder: Path) -> None:
    """Seconds in Python beside the fastest peer."""
    from benchmarks import peers

    def rows() -> Iterator[list[object]]:
        for d, n in [(2, 10_000), (2, 100_000), (10, 5000), (10, 50_000)]:
            case = cases.simulated(cases.clusters, d=d, n=n, k=15, seed=7)
            ours = partial(hopmap.analyze, neighbors=case.neighbors)
            races = {
                "whole job; UMAP": (ours, partial(peers.umap_map, case.neighbors)),
                "eigenmap; scikit-learn with AMG": (
                    partial(ours, compute="eigenmap"),
                    partial(peers.multigrid_eigenmap, case.undirected),
                ),
            }
            if d == 2:
                races["density; walk by sparse LU"] = (
                    partial(ours, compute="density"),
                    partial(published.walk_density, case.arcs, d),
                )
            if n == 10_000:
                races["MDS; Isomap"] = (
                    partial(ours, compute="embedding", embedding_method="mds"),
                    partial(peers.isomap, case.points, case.k),
                )
            for name, works in races.items():
                # The small case has warmed UMAP up, and it takes a minute on the large one.
                repeats = 1 if "UMAP" in name and n > 10_000 else 2
                own, theirs = (seconds(work, repeats) for work in works)
                yield [name, f"{len(case.points):,}", d, own, theirs, own / theirs]

    print_table(["work; peer", "vertices", "d", "hopmap", "peer", "ratio"], rows())


def scale(folder: Path) -> None:
    """Seconds in each stage of the default job, and how they grow with ten times the vertices."""

    def rows() -> Iterator[list[object]]:
        for d, directed in [(2, True), (2, False), (10, True), (10, False)]:
            name = f"{d}-D, {'directed' if directed else 'undirected'}"
            small, large = (
                _stage_figures(graph_file(folder, sample(cases.clusters, n, d), directed=directed))
                for n in (100_000, 1_000_000)
            )
            yield [f"{name}, 100,000", *small]
            yield [f"{name}, 1,000,000", *large]
            pairs = zip(small[:-2], large, strict=False)
            yield ["growth", *(f"×{b / a:.0f}" if b > 0.1 else "" for a, b in pairs), "", ""]

    print_table(["graph", *_STAGE_HEADER], rows())


def shapes(folder: Path) -> None:
    """The default job on awkward graphs."""
    islands = sample(cases.box, 500_000, 2) + 10 * (np.arange(500_000) // 50)[:, None]
    graphs = {
        "100,000, k = 100": (sample(cases.clusters, 100_000, 2), 100, True),
        "100,000 with hubs (100-D)": (sample(cases.heavy_tails, 100_000, 100), 15, True),
        "the same, undirected": (sample(cases.heavy_tails, 100_000, 100), 15, False),
        "500,000 in 10,000 components": (islands, 15, True),
    }
    rows = ([name, *_stage_figures(graph_file(folder, *how))] for name, how in graphs.items())
    print_table(["graph", *_STAGE_HEADER], rows)


def points(folder: Path, k: int = 15, checked: int = 2000) -> None:
    """Seconds to the kNN graph. The approximate peers widen until they find 98% of neighbours."""
    from benchmarks import peers

    def rows() -> Iterator[list[object]]:
        for cloud in (sample(cases.clusters, 1_000_000, 3), _embedding_like(200_000, 384)):
            name = "{:,} × {}".format(*cloud.shape)
            truth = peers.exact_search(cloud, k, checked)

            def timed(search: partial, truth: np.ndarray = truth) -> tuple[float, float]:
                found = []
                took = seconds(lambda: found.append(search()))
                return took, float(
                    (found[0][:checked, :, None] == truth[:, None]).sum() / truth.size
                )

            def ours(cloud: np.ndarray) -> np.ndarray:
                graph = hopmap.analyze(points=cloud, k=k, compute="directed").directed
                return graph.indices.reshape(-1, k)

            yield [name, "hopmap", *timed(partial(ours, cloud))]
            yield [name, "scikit-learn", *timed(partial(peers.exact_search, cloud, k))]
            peers.descent_search(cloud[:5000], k, k)
            for width in (k, 22, 30, 45, 60):
                took, recall = timed(partial(peers.descent_search, cloud, k, width))
                if recall >= 0.98:
                    break
            yield [name, f"pynndescent, lists of {width}", took, recall]
            for probes in (8, 16, 32, 48, 64):
                took, recall = timed(partial(peers.inverted_file_search, cloud, k, probes))
                if recall >= 0.98:
                    break
            yield [name, f"faiss IVF, {probes} probes", took, recall]

    print_table(["points", "search", "seconds", "recall"], rows())


def interfaces(folder: Path) -> None:
    """Seconds for the default job, from a file to a Parquet table, through each interface."""

    def rows(server: Server) -> Iterator[list[object]]:
        for n in (2000, 100_000):
            path = graph_file(folder, sample(cases.clusters, n, 2))
            command = [HOPMAP, "run", path, "-o", folder / "out.parquet"]
            works = (
                partial(hopmap.analyze, path),
                partial(subprocess.run, command, check=True, capture_output=True),
                lambda path=path: service.fetch(server, server.upload(path), "vertices.parquet"),
            )
            times = [seconds(work, repeats=2) for work in works]
            yield [f"{n:,}", *times, max(map(peak_gb, server.descendants()))]

    with Server(folder) as server:
        server.wait_until_warm()
        header = ["vertices", "Python", "command line", "HTTP", "runner's peak GB"]
        print_table(header, rows(server))


def startup(folder: Path) -> None:
    """Seconds to start."""
    run = partial(subprocess.run, check=True, capture_output=True)
    warm_up = [
        sys.executable,
        "-c",
        "from hopmap_worker.warmup import load_kernels; load_kernels()",
    ]
    empty_cache = ["env", f"NUMBA_CACHE_DIR={folder / 'kernels'}"]
    path = graph_file(folder, sample(cases.clusters, 2000, 2))
    rows = [
        ["`hopmap --help`", seconds(partial(run, [HOPMAP, "--help"]), repeats=5)],
        [
            "compiling every kernel, once for each install",
            seconds(partial(run, empty_cache + warm_up)),
        ],
        [
            "loading every kernel and library after that",
            seconds(partial(run, empty_cache + warm_up)),
        ],
    ]
    with Server(folder) as server:
        server.wait_until_warm()
        for which in ("first", "second"):
            took = seconds(partial(server.upload, path))
            rows.append([f"the {which} job after a restart, 2,000 vertices", took])
    print_table(["", "seconds"], rows)


_STAGE_HEADER = [*STAGES, "all", "peak GB", "longest silence"]


def _stage_figures(path: Path) -> list[float]:
    found = profile(path)
    times = [round(found.stages[stage], 3) for stage in STAGES]
    return [*times, sum(times), found.peak_gb, found.longest_silence]


def _embedding_like(n: int, columns: int) -> np.ndarray:
    """Unit vectors around 200 overlapping topics, on a bent 32-D sheet, with noise."""
    rng = np.random.default_rng(7)
    topics = rng.standard_normal((200, 32))
    latent = (topics[rng.integers(200, size=n)] + rng.standard_normal((n, 32))) * 0.95 ** np.arange(
        32
    )
    cloud = np.tanh(latent @ rng.normal(0, 0.25, (32, columns))) + rng.normal(0, 0.1, (n, columns))
    return (cloud / np.linalg.norm(cloud, axis=1, keepdims=True)).astype(np.float32)


OWN_PARTS = (rivals, scale, shapes, points, interfaces, startup)
SERVICE_PARTS = (service.small, service.large, service.slots, service.placing, service.listing)

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in OWN_PARTS + SERVICE_PARTS}
    load_kernels()
    for name in sys.argv[1:] or parts:
        print(f"\n## {name}: {parts[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
