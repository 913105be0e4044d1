"""The figures of docs/speed.md, but for the search. All take about 40 minutes on two cores.

python -m benchmarks.speed [PART ...]
"""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import save_npz

import hopmap
from benchmarks import cases, interfaces, published, service
from benchmarks.measure import print_table, profile, profile_here, seconds
from benchmarks.unions import connectivities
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


def clusters(folder: Path) -> None:
    """Seconds in the clusters stage, and in the whole job that it needs, beside igraph's Leiden."""
    from benchmarks import peers

    def row(d: int, n: int) -> list[object]:
        case = cases.simulated(cases.clusters, d=d, n=n, k=15, seed=7)
        np.save(folder / "graph.npy", case.neighbors)
        runs = (profile_here(folder / "graph.npy", compute="clusters").stages for _ in range(3))
        stages = min(runs, key=lambda stages: stages["clusters"])
        theirs = seconds(peers.leiden(case.undirected), 3)
        return [f"{n:,}", d, stages["clusters"], sum(stages.values()), theirs]

    rows = (row(d, n) for d in (2, 10) for n in (5000, 100_000))
    print_table(["vertices", "d", "the stage", "the job", "Leiden"], rows)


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
    hubs = np.random.default_rng(7).standard_normal((100_000, 100), np.float32)
    graphs = {
        "100,000, k = 100": (sample(cases.clusters, 100_000, 2), 100, True),
        "100,000 with hubs (100-D)": (hubs, 15, True),
        "the same, undirected": (hubs, 15, False),
        "500,000 in 10,000 components": (islands, 15, True),
        "2,500, undirected, k = 250": (sample(cases.clusters, 2500, 2), 250, False),
    }

    def rows() -> Iterator[list[object]]:
        for name, how in graphs.items():
            yield [name, *_stage_figures(graph_file(folder, *how))]
        weights = connectivities(sample(cases.clusters, 1_000_000, 5), 15)
        save_npz(path := folder / "weights.npz", weights, compressed=False)
        yield ["1,000,000 with scanpy's weights (5-D)", *_stage_figures(path)]

    print_table(["graph", *_STAGE_HEADER], rows())


_STAGE_HEADER = [*STAGES, "all", "peak GB", "longest silence"]


def _stage_figures(path: Path) -> list[float]:
    found = profile(path)
    times = [round(found.stages[stage], 3) for stage in STAGES]
    return [*times, sum(times), found.peak_gb, found.longest_silence]


OWN_PARTS = (rivals, clusters, scale, shapes, interfaces.features, interfaces.startup)
SERVICE_PARTS = (
    service.small,
    service.bucket,
    service.large,
    service.slots,
    service.placing,
    service.listing,
)

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in OWN_PARTS + SERVICE_PARTS}
    load_kernels()
    for name in sys.argv[1:] or parts:
        print(f"\n## {name}: {parts[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
