"""The maps against the truth, beside walk + MDS, UMAP and openTSNE. Also draws two pictures.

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
from sklearn.metrics import silhouette_score

import hopmap
from benchmarks import cases, peers, published
from benchmarks.cases import Case
from benchmarks.measure import print_table
from hopmap_service.examples import EXAMPLES

IMAGES = Path(__file__).parents[1] / "docs" / "images"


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
        for given in (
            {"neighbors": cases.exact_neighbors(case.points, case.k)[1]},
            {"adjacency": case.arcs},
            {"adjacency": case.undirected},
        )
    ]
    layouts.append(min(rivals, key=lambda layout: shape_error(case.points, layout)))
    errors = [shape_error(case.points, layout) for layout in layouts]
    return [case.name, *errors, *(f"{kept(case, layout):.2%}" for layout in layouts[1::2])]


def crowded_row(case: Case) -> list[object]:
    ours = hopmap.analyze(neighbors=case.neighbors, compute=["embedding"]).embedding
    layouts = ours, peers.umap_map(case.neighbors, seed=0)
    shares = (f"{kept(case, layout):.0%}" for layout in layouts)
    return [case.name, *shares, *(f"{rank_agreement(case, layout):.2f}" for layout in layouts)]


def labelled_rows() -> Iterator[list[object]]:
    """How well each map parts the classes, with a picture of them all."""
    figure = Figure(figsize=(10.5, 7), layout="constrained")
    for row, name in zip(figure.subplots(2, 3), ("digits", "pbmc"), strict=True):
        with np.load(cases.DATA / f"{name}.npz") as arrays:
            points, labels = arrays["points"].astype(float), arrays["labels"]
        lists, classes = cases.exact_neighbors(points, 15)[1], np.unique_inverse(labels)[1]
        layouts = {
            "hopmap": hopmap.analyze(neighbors=lists, compute=["embedding"]).embedding,
            "UMAP": peers.umap_map(lists, seed=0),
            "openTSNE": peers.tsne_map(points),
        }
        for axes, (title, layout) in zip(row, layouts.items(), strict=True):
            axes.scatter(*layout.T, c=classes, cmap="tab10", s=3, linewidths=0)
            axes.set(title=f"{name}: {title}", xticks=[], yticks=[])
            axes.set_aspect("equal", adjustable="datalim")
        yield [name, *(f"{silhouette_score(each, classes):.2f}" for each in layouts.values())]
    figure.savefig(IMAGES / "gaps.png", dpi=80)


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
    figure.savefig(IMAGES / "zipcodes.png", dpi=110)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="umap")
    draw_example()
    print_table(
        [
            "data that fits: shape error",
            "ranked",
            "links alone",
            "undirected",
            "walk + MDS",
            "kept",
            "walk + MDS",
        ],
        map(flat_row, flat_cases()),
    )
    print_table(
        ["data that does not", "kept", "UMAP", "distance ranks", "UMAP"],
        map(crowded_row, crowded_cases()),
    )
    print_table(["silhouette of the labels, k = 15", "hopmap", "UMAP", "openTSNE"], labelled_rows())
