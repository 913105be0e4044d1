"""The models of `hopmap.dimension`. All learn from one pass over the same clouds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.linalg import block_diag

from hopmap.dimension.distance import RANGE_MODEL, distance_statistics
from hopmap.dimension.list_statistics import ARC_FACTS, LISTS_MODEL, PLACES, list_statistics
from hopmap.dimension.stage import estimate_dimension
from hopmap.graph.structure import Graph
from hopmap.graph.summary import FILTERED_KINDS
from hopmap.models.mlp import MLP
from hopmap.solvers.overlap import (
    DIRECTED_MODEL,
    UNDIRECTED_MODEL,
    graph_statistics,
    is_informative,
)
from training.clouds import log_uniform
from training.fitting import fit_mlp
from training.pipelines import deliver
from training.simulation import Sample, simulate, simulate_regular


@dataclass(frozen=True)
class Settings:
    ordinary_clouds: int = 5000
    large_clouds: int = 50
    regular_clouds: int = 900
    folds: int = 5
    steps: int = 6000
    coverage: float = 0.9


SETTINGS = Settings()
ERROR = "mean |log(value / d)| of the estimate and both ends of its range, plus 3 × any miss"

_LOCAL = [
    *("overlap", "least overlap", "most overlap", "overlap spread", "log overlap", "mutual share"),
    *("popularity", "listed popularity", "listed popularity spread", "overlap-popularity slope"),
]
_GRAPH = [
    *(f"mean {name}" for name in _LOCAL),
    *(f"log mean {name}" for name in _LOCAL[:4]),
    *(f"log spread of {name}" for name in _LOCAL),
    *(f"{first} ~ {second}" for first, second in combinations(_LOCAL, 2)),
    *(f"skew of {name}" for name in _LOCAL[:4]),
    *("hubs", "antihubs", "log k", "1 / k", "log k / n", "root k / n", "1 / root n"),
]
_DISTANCES = [
    *("log estimate", "log second moment", "log density spread", "log density skew"),
    *("density-dimension covariance", "log k", "log k / n", "1 / root arcs"),
]
_LISTS = [
    *(*_GRAPH, "mean length", "length spread", "full lists", "empty lists"),
    *(*FILTERED_KINDS, "ranked"),
    *(f"{fact} of the {place}" for place in PLACES for fact in ARC_FACTS),
]
INPUTS = {
    DIRECTED_MODEL: _GRAPH,
    UNDIRECTED_MODEL: _GRAPH,
    LISTS_MODEL: _LISTS,
    RANGE_MODEL: _DISTANCES,
}


def fit() -> dict[str, MLP]:
    rows: dict[str, list] = {model: [] for model in INPUTS}
    for seed in range(SETTINGS.ordinary_clouds + SETTINGS.large_clouds + SETTINGS.regular_clouds):
        n, ks = sizes(seed)
        is_regular = seed >= SETTINGS.ordinary_clouds + SETTINGS.large_clouds
        sample = (simulate_regular if is_regular else simulate)(seed, n, ks[-1])
        for k in ks:
            for model, inputs, targets in examples(sample, k, seed):
                rows[model].append((seed, inputs, targets))
    fits = dict.fromkeys(INPUTS, fit_overlap) | {RANGE_MODEL: fit_range}
    return {model: fits[model](*map(np.array, zip(*rows[model], strict=True))) for model in rows}


def errors(seed: int) -> dict[str, float]:
    k = np.random.default_rng(seed).integers(8, 31)
    sample = simulate(seed, 1500, k)

    def error(graph: Graph, method: str) -> float:
        found = estimate_dimension(graph, method=method)
        offsets = np.log(np.array([found.low, found.estimate, found.high]) / sample.dimensions[k])
        return np.abs(offsets).mean() + 3 * max(offsets[0], -offsets[2], 0)

    found = {
        DIRECTED_MODEL: error(sample.directed(k), "overlap"),
        LISTS_MODEL: error(_filtered(sample, k, seed) or sample.measured(k), "overlap"),
        UNDIRECTED_MODEL: error(sample.undirected(k)[0], "overlap"),
    }
    if sample.exact_manifold:
        found[RANGE_MODEL] = error(sample.measured(k), "distance")
    return found


def sizes(seed: int) -> tuple[int, list[int]]:
    """How many points to draw, and the values of k at which to link them."""
    rng = np.random.default_rng([seed, 1])
    is_large = seed % 50 == 1 or 0 <= seed - SETTINGS.ordinary_clouds < SETTINGS.large_clouds
    bounds = (6000, 30_000) if is_large else (400, 6000) if seed % 4 else (30, 500)
    n = int(log_uniform(rng, *bounds))
    most = min(n // 2 - 1, 500_000 // n + 15)
    small, usual = log_uniform(rng, 1.5, 12), rng.uniform(8, 31)
    large = log_uniform(rng, 10, 40 if seed % 3 else 260)
    return n, sorted({min(int(k), most) for k in (small, usual, large)})


def examples(sample: Sample, k: int, seed: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """A model, its inputs, and two targets.

    From links these are log d and what `high` must reach: clumps on a plane read below 2, yet it
    is a plane. From distances both are log(d / estimate).
    """
    graph, d = sample.measured(k), sample.dimensions[k]
    targets = np.log([d, max(d, sample.filled)])
    if is_informative(graph):
        union = replace(graph, arcs=graph.union, directed=False, distances=None, ranks=None)
        yield DIRECTED_MODEL, graph_statistics(graph), targets
        yield UNDIRECTED_MODEL, graph_statistics(union), targets
        yield LISTS_MODEL, list_statistics(graph), targets
    if (filtered := _filtered(sample, k, seed)) and is_informative(filtered):
        yield LISTS_MODEL, list_statistics(filtered), targets
    is_manifold = sample.exact_manifold or sample.filled
    if is_manifold and (statistics := distance_statistics(graph)) is not None:
        yield RANGE_MODEL, statistics, targets - statistics[0]


def _filtered(sample: Sample, k: int, seed: int) -> Graph | None:
    rng, lists = np.random.default_rng([seed, k]), sample.neighbors[:, :k]
    if k < 6 or lists.size > 100_000:
        return None
    found = deliver(rng, lists, sample.distances[:, :k], filtered=True, ranked=rng.random() < 0.7)
    return found and found.graph


def fit_overlap(seeds: np.ndarray, inputs: np.ndarray, targets: np.ndarray) -> MLP:
    """The mean of one network for each fold, and the range of their errors on unseen clouds."""
    members, errors = [], np.empty_like(targets)
    for fold in range(SETTINGS.folds):
        seen = seeds // 50 % SETTINGS.folds != fold
        member = fit_percentiles(
            inputs[seen], targets[seen, :1], [0.5], width=32, decay=0.25, seed=fold
        )
        errors[~seen] = targets[~seen] - member(inputs[~seen])
        members.append(member)
    print(f"mean error of log d on unseen clouds: {np.abs(errors[:, 0]).mean():.3f}")
    joined = side_by_side([*members, fit_range(seeds, inputs, errors)])
    averaging = block_diag(np.full((SETTINGS.folds, 1), 1 / SETTINGS.folds), np.eye(2)).astype(
        np.float32
    )
    joined.layers[-1] = joined.layers[-1] @ averaging
    return joined


def fit_range(seeds: np.ndarray, inputs: np.ndarray, errors: np.ndarray) -> MLP:
    """Percentiles of the errors, stretched until they hold `coverage` of those kept aside."""
    aside = seeds % 7 == 0
    network = fit_percentiles(
        inputs[~aside], errors[~aside], [0.04, 0.94], width=16, decay=1, seed=SETTINGS.folds
    )
    reach = (network(inputs[aside]) * [-1, 1]).clip(1e-6)
    stretch = np.quantile((errors[aside] * [-1, 1] / reach).max(axis=1), SETTINGS.coverage)
    print(f"range stretched by {stretch:.2f}")
    network.layers[-1] *= stretch
    return network


def fit_percentiles(
    inputs: np.ndarray,
    targets: np.ndarray,
    levels: list[float],
    *,
    width: int,
    decay: float,
    seed: int,
) -> MLP:
    def pinball(outputs, targets):
        excess = outputs - targets
        return (excess.relu() - excess * excess.new_tensor(levels)).sum(dim=1).mean()

    batches = np.random.default_rng(seed).integers(len(targets), size=(SETTINGS.steps, 256))
    widths = [width, width, len(levels)]
    return fit_mlp(
        inputs, [targets], pinball, batches, widths=widths, rate=0.01, decay=decay, seed=seed
    )


def side_by_side(networks: list[MLP]) -> MLP:
    """One network that gives the outputs of all these, which are equally deep."""
    first, *others = zip(*(network.layers for network in networks), strict=True)
    layers = [np.hstack(first)]
    for parts in others:
        weights = block_diag(*(part[:-1] for part in parts))
        layers.append(np.vstack([weights, np.hstack([part[-1] for part in parts])]))
    bounds = np.array([network.bounds for network in networks])
    return MLP(layers, np.array([bounds[:, 0].min(axis=0), bounds[:, 1].max(axis=0)]))
