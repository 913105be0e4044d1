"""The filters of `hopmap.solvers.bands`, and the error bars of what they give."""

from dataclasses import dataclass, replace
from typing import Self, get_args

import numpy as np
from numpy.random import Generator
from scipy.stats import norm

from hopmap.density.distance import distance_bands, measured_radius
from hopmap.density.refinement import is_refinable
from hopmap.density.stage import estimate_radius, rough_density
from hopmap.density.uncertainty import LEVEL_FACTS, level_facts
from hopmap.direction.stage import recover_direction
from hopmap.graph.search import Neighbors, nearest
from hopmap.graph.structure import Graph, build_graph, with_data
from hopmap.models.mlp import MLP, load_model
from hopmap.runtime.progress import unreported
from hopmap.solvers.bands import Bands, Filter, load_filter
from hopmap.solvers.bradley_terry import balance_bands
from training.clouds import log_uniform
from training.densities import Sample, distant_clusters, known_density
from training.fitting import fit_mlp
from training.imitations import messy_cloud
from training.pipelines import deliver


@dataclass(frozen=True)
class Settings:
    graphs: int = 3900
    distant: int = 900
    """The last of those are of clusters that few arcs join, and a third of these undirected."""
    vertices_kept: int = 256
    usual_arcs: int = 150_000
    most_arcs: int = 600_000
    """One graph in seven may be this large."""
    most_recovered_arcs: int = 2_000_000
    """So may one in twenty, with recovered arcs: the more vertices, the less of a trend shows."""
    steps: int = 12_000
    error_steps: int = 3000
    coverage: float = 0.9
    graphs_per_step: int = 48
    vertices_per_step: int = 40
    hidden: tuple[int, ...] = (64, 64)


SETTINGS = Settings()
ERROR = (
    "mean absolute error of the filtered value, less its median unless it is absolute; "
    "of an error bar, its mean 90% half-width plus 10 × any excess over it"
)
SLACK = 0.1
"""Added to each error, lest the few flat densities, whose error can vanish, set the gains."""
_FEW_ARCS = 60_000
DIMENSIONS = {1: 2, 2: 12, 3: 6, 4: 3, 5: 3, 6: 2, 7: 1, 8: 2, 10: 3, 12: 1, 16: 1, 20: 1, 30: 1}
"""Of the known densities, with their relative frequencies."""


def _input_names(*signs: str) -> list[str]:
    signs = ("peak", "hubness", *signs)
    bands = [*(f"band {steps}" for steps in (1, 2, 4, 8, 16, 32)), "trend"]
    local = [*bands, *signs, *(f"ball mean {sign}" for sign in signs), "overlap", "returned"]
    moments = ["hubness", "hubness^2", "hubness^3", "hubness * band 1", "overlap"]
    overall = [*(f"log mean |{name}|" for name in local), *(f"mean {name}" for name in moments)]
    return [*local, *overall, "log n", "log k", "log dimension", "recovered"]


_FILTERS = {name: _input_names(*["crowding"] * (name == "absolute")) for name in get_args(Filter)}
INPUTS = {f"density_{name}": inputs for name, inputs in _FILTERS.items()} | {
    f"density_{name}_error": [*inputs, *(LEVEL_FACTS if name != "absolute" else ())]
    for name, inputs in _FILTERS.items()
    if name != "radius"
}
_HALF_WIDTH = norm.ppf((1 + SETTINGS.coverage) / 2)


@dataclass(frozen=True)
class Example:
    """Some vertices of one graph: what a filter sees, and what it should add."""

    evidence: np.ndarray
    terms: np.ndarray
    correction: np.ndarray
    facts: np.ndarray | None
    """What else an error bar sees. None where the truth is not known well enough for one."""

    def error(self, name: Filter, network: MLP) -> np.ndarray:
        error = (network(self.evidence) * self.terms).sum(axis=1) - self.correction
        return error if name == "absolute" else error - error.mean()


@dataclass(frozen=True)
class Draw:
    """What kind of graph is simulated."""

    messy: bool
    distant: bool
    heaped: bool
    recovered: bool
    most_arcs: int

    @classmethod
    def of(cls, number: int, most_arcs: int) -> Self:
        """One graph in three is messy, one in five has recovered arcs, one in ten heaps."""
        from_end = SETTINGS.graphs - number
        distant, vast = 0 < from_end <= SETTINGS.distant, number % 20 == 1
        messy, heaped = number % 3 == 0 and not distant, number % 10 == 5 and not distant
        recovered = number % 5 == 1 or (distant and from_end <= SETTINGS.distant / 3)
        if heaped or distant or (recovered and not vast):
            arcs = _FEW_ARCS
        elif vast:
            arcs = SETTINGS.most_recovered_arcs
        else:
            arcs = SETTINGS.usual_arcs if number % 7 else SETTINGS.most_arcs
        return cls(messy, distant, heaped, recovered, min(arcs, most_arcs))


def fit() -> dict[str, MLP]:
    simulated = [examples(number) for number in range(SETTINGS.graphs)]
    models = {}
    for name in get_args(Filter):
        graphs = [found[name] for found in simulated if name in found]
        models[f"density_{name}"] = network = fit_filter(name, graphs)
        if name != "radius":
            models[f"density_{name}_error"] = fit_error_bars(name, network, graphs)
    return models


def errors(seed: int) -> dict[str, float]:
    found = {}
    for name, example in examples(seed, 20_000).items():
        error = example.error(name, load_filter(name))
        level = 0 if name == "absolute" else np.median(error)
        found[f"density_{name}"] = np.abs(error - level).mean()
        if example.facts is not None:
            network = load_model(f"density_{name}_error")
            bar = _HALF_WIDTH * np.exp(network(np.hstack([example.evidence, example.facts]))[:, 0])
            found[f"density_{name}_error"] = np.mean(bar + 10 * (np.abs(error) - bar).clip(0))
    return found


def examples(number: int, most_arcs: int = SETTINGS.most_recovered_arcs) -> dict[Filter, Example]:
    rng, draw = np.random.default_rng([number, 3]), Draw.of(number, most_arcs)
    messy, recovered = draw.messy, draw.recovered
    neighbors, d, log_density = _simulate(rng, draw)
    # Graphs tell the dimension only roughly, and less well the higher it is.
    guess = d * rng.lognormal(0, 0.02 + 0.035 * np.log(max(d, 1)) + 0.05 * messy)
    k = neighbors.indices.shape[1]
    graph, rows = build_graph(neighbors.links(), k=k, data="distances")
    radius = np.empty(graph.n)
    radius[rows] = measured_radius(graph, d)
    inverse_volume = np.log(k) - guess * np.log(radius)
    # Messy data have no known density. In high dimension the noise of the k-nearest-neighbour
    # estimate is slight beside its range, so it can stand in.
    truth = log_density if not messy else inverse_volume if d >= 5 else None

    def pick(graph: Graph, bands: Bands, name: Filter, target: np.ndarray) -> Example:
        is_scored = graph.has_list & ((graph.scale == 0) | (name == "absolute"))
        chosen = rng.choice(np.flatnonzero(is_scored), SETTINGS.vertices_kept)
        has_bar = name != "radius" and not (messy and name == "absolute")
        facts = level_facts(graph, name)[chosen] if has_bar else None
        correction = (target - bands.rough)[chosen].astype(np.float32)
        return Example(bands.evidence(chosen), bands.terms[chosen], correction, facts)

    linked = _recovered(graph) if recovered else graph
    bands = balance_bands(linked, guess, unreported)
    found: dict[Filter, Example] = {"radius": pick(linked, bands, "radius", inverse_volume[rows])}
    if recovered:
        # Such arcs bring radii of their own.
        del found["radius"]
    if truth is None:
        return found
    found["relative"] = pick(linked, bands, "relative", truth[rows])
    if recovered:
        return found
    bands = distance_bands(graph, radius[rows], round(d), unreported)
    found["absolute"] = pick(graph, bands, "absolute", bands.rough if messy else truth[rows])
    if graph.arcs.nnz > SETTINGS.usual_arcs:
        return found
    filtered = k > 5 and rng.random() < 0.4
    ranked = not filtered or rng.random() < 0.75
    lists = deliver(rng, neighbors.indices, neighbors.distances, filtered=filtered, ranked=ranked)
    if lists and is_refinable(lists.graph):
        raw = estimate_radius(lists.graph, method="balance", dimension=guess)
        bands, name = rough_density(lists.graph, raw, unreported)
        found[name] = pick(lists.graph, bands, name, truth[lists.rows])
    return found


def fit_error_bars(name: Filter, network: MLP, graphs: list[Example]) -> MLP:
    """The `coverage` quantile of log |error|, less the log of what that is in standard errors.

    Where a whole region errs together, that alone would leave one graph in ten with most of its
    bars wrong. So each graph's own coverage counts too.
    """
    graphs = [example for example in graphs if example.facts is not None]
    inputs = np.vstack([np.hstack([example.evidence, example.facts]) for example in graphs])
    sizes = np.abs(np.concatenate([example.error(name, network) for example in graphs]))

    def loss(outputs, targets):
        excess = (outputs[:, 0] - targets).reshape(SETTINGS.graphs_per_step, -1)
        pinball = (excess.relu() - excess * SETTINGS.coverage).mean()
        held = (10 * excess).sigmoid().mean(dim=1)
        return pinball + 8 * (held - SETTINGS.coverage).square().mean()

    batches = _batches(len(graphs), SETTINGS.error_steps)
    targets = np.log(sizes / _HALF_WIDTH + 1e-3)
    return fit_mlp(inputs, [targets], loss, batches, widths=[32, 32, 1], rate=5e-3, decay=0.5)


def _batches(graphs: int, steps: int) -> np.ndarray:
    """For each step, some vertices of each of some graphs."""
    rng, kept = np.random.default_rng(0), SETTINGS.vertices_kept
    shape = SETTINGS.graphs_per_step, SETTINGS.vertices_per_step
    first = kept * rng.integers(graphs, size=(steps, shape[0], 1))
    return (first + rng.integers(kept, size=(steps, *shape))).reshape(steps, -1)


def fit_filter(name: Filter, graphs: list[Example]) -> MLP:
    """Minimise the mean over graphs of the log of the mean absolute error."""
    terms = np.vstack([example.terms for example in graphs])
    correction = np.concatenate([example.correction for example in graphs])
    batches = _batches(len(graphs), SETTINGS.steps)

    def loss(gains, terms, correction):
        error = ((gains * terms).sum(dim=1) - correction).reshape(SETTINGS.graphs_per_step, -1)
        if name != "absolute":
            error = error - error.detach().quantile(0.5, dim=1, keepdim=True)
        return (error.abs().mean(dim=1) + SLACK).log().mean()

    evidence = np.vstack([example.evidence for example in graphs])
    # These two have the noisiest targets, and would learn each graph by heart.
    decay = 0.2 if name in ("relative", "refined") else 0.05
    widths = [*SETTINGS.hidden, terms.shape[1]]
    return fit_mlp(
        evidence, [terms, correction], loss, batches, widths=widths, rate=4e-3, decay=decay
    )


def _simulate(rng: Generator, draw: Draw) -> tuple[Neighbors, float, np.ndarray]:
    """A cloud's lists, its dimension and its log density."""
    k = int(log_uniform(rng, 3, 120) if rng.random() < 0.3 else log_uniform(rng, 8, 40))
    d = rng.choice(list(DIMENSIONS), p=np.array([*DIMENSIONS.values()]) / sum(DIMENSIONS.values()))
    messy, most_arcs = draw.messy, draw.most_arcs
    is_vast = most_arcs > SETTINGS.most_arcs and d <= 6
    most = 5000 if messy else 150_000 if is_vast else 60_000 if d <= 3 else 10_000
    most = max(min(most_arcs // k, most), 8 * k)
    least = most / 12 if is_vast else 4 * k + 40 if rng.random() < 0.3 else min(1500, most)
    n = int(log_uniform(rng, max(least, 4 * k), most + 1))
    if messy:
        points, log_density = messy_cloud(rng, n, variants=True), np.zeros(n)
    else:
        points, log_density = (distant_clusters if draw.distant else known_density)(rng, n, d)
    if draw.heaped:
        points, log_density = _with_heaps(rng, points, log_density, k)
    neighbors = nearest(points, k)
    if messy:
        apart = neighbors.distances[neighbors.distances[:, 0] > 0]
        d = 1 / np.log(apart[:, -1:] / apart[:, :-1]).mean()
    return neighbors, float(d), log_density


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
