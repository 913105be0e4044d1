"""The three filters of `hopmap.solvers.bands`."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from numpy.random import Generator

from hopmap.density.distance import distance_bands, measured_radius
from hopmap.direction.stage import recover_direction
from hopmap.graph.search import nearest
from hopmap.graph.structure import Graph, build_graph, with_data
from hopmap.models.mlp import MLP
from hopmap.runtime.progress import unreported
from hopmap.solvers.bands import Bands, Filter, list_lengths, load_filter
from hopmap.solvers.bradley_terry import balance_bands
from training.clouds import log_uniform, messy_cloud
from training.densities import Sample, known_density
from training.fitting import fit_mlp


@dataclass(frozen=True)
class Settings:
    graphs: int = 5000
    vertices_kept: int = 256
    usual_arcs: int = 150_000
    most_arcs: int = 600_000
    """One graph in seven may be this large."""
    steps: int = 16_000
    graphs_per_step: int = 48
    vertices_per_step: int = 40
    hidden: tuple[int, ...] = (64, 64)


SETTINGS = Settings()
ERROR = "mean absolute error of the filtered value, less its median unless it is absolute"
SLACK = 0.1
"""Added to each error, lest the few flat densities, whose error can vanish, set the gains."""
DIMENSIONS = {1: 2, 2: 12, 3: 6, 4: 3, 5: 3, 6: 2, 7: 1, 8: 2, 10: 3, 12: 1, 16: 1, 20: 1, 30: 1}
"""Of the known densities, with their relative frequencies."""


def _input_names(*signs: str) -> list[str]:
    signs = ("peak", "hubness", *signs)
    bands = [*(f"band {steps}" for steps in (1, 2, 4, 8, 16, 32)), "trend"]
    local = [*bands, *signs, *(f"ball mean {sign}" for sign in signs), "overlap", "returned"]
    moments = ["hubness", "hubness^2", "hubness^3", "hubness * band 1", "overlap"]
    overall = [*(f"log mean |{name}|" for name in local), *(f"mean {name}" for name in moments)]
    return [*local, *overall, "log n", "log k", "log dimension", "recovered"]


INPUTS = {
    "density_radius": _input_names(),
    "density_relative": _input_names(),
    "density_absolute": _input_names("crowding"),
}


@dataclass(frozen=True)
class Example:
    """Some vertices of one graph: what a filter sees, and what it should add."""

    evidence: np.ndarray
    terms: np.ndarray
    correction: np.ndarray


def fit() -> dict[str, MLP]:
    simulated = [
        examples(number, SETTINGS.usual_arcs if number % 7 else SETTINGS.most_arcs)
        for number in range(SETTINGS.graphs)
    ]
    return {
        f"density_{name}": fit_filter(name, [found[name] for found in simulated if name in found])
        for name in get_args(Filter)
    }


def errors(seed: int) -> dict[str, float]:
    found = {}
    for name, example in examples(seed, 30_000).items():
        gains = load_filter(name)(example.evidence)
        error = (gains * example.terms).sum(axis=1) - example.correction
        level = 0 if name == "absolute" else np.median(error)
        found[f"density_{name}"] = np.abs(error - level).mean()
    return found


def examples(number: int, most_arcs: int) -> dict[Filter, Example]:
    """One graph in three is messy, one in ten has recovered arcs, and one has heaps of copies."""
    rng = np.random.default_rng([number, 3])
    messy, recovered, heaped = number % 3 == 0, number % 10 == 0, number % 10 == 5
    most_arcs = min(most_arcs, 60_000) if recovered or heaped else most_arcs
    graph, d, log_density = _simulate(rng, messy=messy, heaped=heaped, most_arcs=most_arcs)
    radius = measured_radius(graph)
    # Graphs tell the dimension only roughly, and less well the higher it is.
    guess = d * rng.lognormal(0, 0.02 + 0.035 * np.log(max(d, 1)) + 0.05 * messy)
    linked = _recovered(graph) if recovered else graph
    bands = balance_bands(linked, guess, unreported)
    inverse_volume = np.log(list_lengths(linked)) - guess * np.log(radius)
    found: dict[Filter, Example] = {"radius": _pick(rng, bands, inverse_volume, graph.sizes[0])}
    # Messy data have no known density. In high dimension the noise of the k-nearest-neighbour
    # estimate is slight beside its range, so it can stand in.
    if messy and d < 5:
        return found
    found["relative"] = _pick(rng, bands, inverse_volume if messy else log_density, graph.sizes[0])
    if not recovered:
        bands = distance_bands(graph, radius, round(d), unreported)
        found["absolute"] = _pick(rng, bands, bands.rough if messy else log_density, graph.n)
    return found


def fit_filter(name: Filter, graphs: list[Example]) -> MLP:
    """Minimise the mean over graphs of the log of the mean absolute error."""
    rng = np.random.default_rng(0)
    terms = np.vstack([example.terms for example in graphs])
    correction = np.concatenate([example.correction for example in graphs])
    steps, kept = SETTINGS.steps, SETTINGS.vertices_kept
    shape = SETTINGS.graphs_per_step, SETTINGS.vertices_per_step
    first = kept * rng.integers(len(graphs), size=(steps, shape[0], 1))
    batches = (first + rng.integers(kept, size=(steps, *shape))).reshape(steps, -1)

    def loss(gains, terms, correction):
        error = ((gains * terms).sum(dim=1) - correction).reshape(shape)
        if name != "absolute":
            error = error - error.detach().quantile(0.5, dim=1, keepdim=True)
        return (error.abs().mean(dim=1) + SLACK).log().mean()

    evidence = np.vstack([example.evidence for example in graphs])
    widths = [*SETTINGS.hidden, terms.shape[1]]
    return fit_mlp(
        evidence, [terms, correction], loss, batches, widths=widths, rate=4e-3, decay=0.05
    )


def _simulate(
    rng: Generator, *, messy: bool, heaped: bool, most_arcs: int
) -> tuple[Graph, float, np.ndarray]:
    """A graph with distances, its dimension and its log density. A few have short lists."""
    k = int(log_uniform(rng, 3, 120) if rng.random() < 0.3 else log_uniform(rng, 8, 40))
    d = rng.choice(list(DIMENSIONS), p=np.array([*DIMENSIONS.values()]) / sum(DIMENSIONS.values()))
    most = max(min(most_arcs // k, 5000 if messy else 60_000 if d <= 3 else 10_000), 8 * k)
    n = int(log_uniform(rng, 4 * k + 40 if rng.random() < 0.3 else min(1500, most), most + 1))
    points, log_density = (messy_cloud(rng, n), np.zeros(n)) if messy else known_density(rng, n, d)
    if heaped:
        points, log_density = _with_heaps(rng, points, log_density, k)
    neighbors = nearest(points, k)
    links = neighbors.links().copy()
    if rng.random() < 0.05 and not heaped:
        lengths = k - rng.binomial(k // 2, rng.random(), n) * (rng.random(n) < 0.3)
        links.data *= (np.arange(k) < lengths[:, None]).ravel()
        links.eliminate_zeros()
    graph, order = build_graph(links, k=k, data="distances")
    if messy:
        apart = neighbors.distances[neighbors.distances[:, 0] > 0]
        d = 1 / np.log(apart[:, -1:] / apart[:, :-1]).mean()
    return graph, float(d), log_density[order]


def _with_heaps(rng: Generator, points: np.ndarray, log_density: np.ndarray, k: int) -> Sample:
    """Add copies of a few points. Nobody lists most of them, yet they are the densest of all."""
    n, copies = len(points), k + int(len(points) * log_uniform(rng, 0.01, 0.25))
    originals = rng.integers(n, size=int(log_uniform(rng, 1, 1 + copies / k)))
    rows = np.r_[np.arange(n), rng.choice(originals, copies)]
    log_density = log_density + np.log(n / len(rows))
    log_density[originals] = log_density.max() + 1
    return points[rows], log_density[rows]


def _recovered(graph: Graph) -> Graph:
    arcs = with_data(graph.union, np.ones(graph.union.nnz, np.int8))
    undirected = replace(graph, arcs=arcs, directed=False, distances=None, ranks=None)
    return recover_direction(undirected, method="learned", dimension=None, seed=0).graph


def _pick(rng: Generator, bands: Bands, target: np.ndarray, among: int) -> Example:
    rows = rng.integers(among, size=SETTINGS.vertices_kept)
    correction = (target - bands.rough)[rows].astype(np.float32)
    return Example(bands.evidence(rows), bands.terms[rows], correction)
