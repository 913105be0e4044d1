"""The maps against the truth, beside walk + MDS and UMAP. Also draws the README's picture.

python -m benchmarks.maps
"""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

import hopmap
from benchmarks import cases, peers, published
from benchmarks.cases import Case
from benchmarks.measure import print_table
from hopmap_service.examples import EXAMPLES

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "zipcodes.png"


def flat_cases() -> Iterator[Case]:
    yield cases.simulated(cases.normal, d=2, n=2000, k=50)
    yield cases.simulated(cases.stairs, d=2, n=5000, k=10)
    yield cases.simulated(cases.clusters, d=2, n=20_000, k=15)
    yield cases.simulated(cases.banana, d=2, n=5000, k=15)
    yield cases.simulated(cases.ring, d=3, n=5000, k=15)
    yield cases.simulated(cases.box, d=5, n=3000, k=20)
    yield cases.real("zipcodes", k=15, n=10_000, seed=1)


def crowded_cases() -> Iterator[Case]:
    yield cases.real("digits", k=20)
    yield cases.real("pbmc", k=20)
    yield cases.simulated(cases.clusters, d=10, n=20_000, k=15)
    yield cases.simulated(cases.cap, d=2, n=5000, k=15)


def shape_error(truth: np.ndarray, layout: np.ndarray) -> float:
    """What is left after the best shift, turn, mirroring and scaling, over the truth's spread."""
    return float(procrustes(truth, layout)[2] ** 0.5)


def kept(case: Case, layout: np.ndarray) -> float:
    on_map = cases.as_matrix(cases.exact_neighbors(layout, case.k)[1])
    return on_map.multiply(case.arcs).nnz / case.neighbors.size


def rank_agreement(case: Case, layout: np.ndarray) -> float:
    return float(spearmanr(pdist(case.points[:1000]), pdist(layout[:1000]))[0])


def flat_row(case: Case) -> list[object]:
    d = case.points.shape[1]
    walks = published.walk_densities(case.arcs, d)
    rivals = [published.weighted_mds(case.arcs, walk, d) for walk in walks]
    layouts = [
        hopmap.analyze(**given, compute=["embedding"], n_components=d).embedding
        for given in ({"neighbors": case.neighbors}, {"adjacency": case.undirected})
    ]
    layouts.append(min(rivals, key=lambda layout: shape_error(case.points, layout)))
    errors = [shape_error(case.points, layout) for layout in layouts]
    return [case.name, *errors, *(f"{kept(case, layout):.2%}" for layout in layouts[::2])]


def crowded_row(case: Case) -> list[object]:
    ours = hopmap.analyze(neighbors=case.neighbors, compute=["embedding"]).embedding
    layouts = ours, peers.umap_map(case.neighbors, seed=0)
    shares = (f"{kept(case, layout):.0%}" for layout in layouts)
    return [case.name, *shares, *(f"{rank_agreement(case, layout):.2f}" for layout in layouts)]


def draw_example() -> None:
    example = EXAMPLES["zipcodes"]
    result = hopmap.analyze(example.path, **example.options)
    truth = cases.zipcode_places(result.ids)
    rival = peers.umap_map(result.directed.indices.reshape(len(truth), -1), seed=0)
    state = np.unique(result.labels["state"].to_numpy(zero_copy_only=False), return_inverse=True)[1]
    figure = Figure(figsize=(13.5, 3.2), layout="constrained")
    panels = {"The true map": truth, "hopmap": result.embedding, "UMAP": rival}
    for axes, (title, layout) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        if layout is not truth:
            title += f", from the lists alone: shape error {shape_error(truth, layout):.3f}"
        placed = procrustes(truth, layout)[1]
        axes.scatter(*placed.T, c=state * 7 % 20, cmap="tab20", s=2, linewidths=0)
        axes.set_aspect("equal", adjustable="datalim")
        axes.set_title(title)
        axes.set_axis_off()
        print(title)
    figure.savefig(PICTURE, dpi=110)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="umap")
    draw_example()
    print_table(
        ["data that fits", "shape error", "if undirected", "walk + MDS", "kept", "walk + MDS"],
        map(flat_row, flat_cases()),
    )
    print_table(
        ["data that does not", "kept", "UMAP", "distance ranks", "UMAP"],
        map(crowded_row, crowded_cases()),
    )
