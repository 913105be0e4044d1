"""Fit the models of `hopmap.dimension`: python -m training.dimension"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
from scipy.linalg import block_diag

from hopmap.dimension.distance import RANGE_MODEL, distance_statistics
from hopmap.dimension.overlap import DIRECTED_MODEL, UNDIRECTED_MODEL, is_informative
from hopmap.graph.statistics import graph_statistics
from hopmap.graph.structure import build_graph
from hopmap.models.mlp import MLP
from training.clouds import clean_cloud, log_uniform, random_dimension
from training.network import fit_network
from training.simulation import list_matrix, search, simulate, simulate_regular

ORDINARY, LARGE, REGULAR = range(5000), range(5000, 5120), range(5120, 5520)
"""The seeds of each kind of cloud."""
CLOUDS_WITH_DISTANCES = 1000
FOLDS = 5
COVERAGE = 0.9


def main() -> None:
    seeds, directed, undirected, targets = map(np.array, zip(*graph_examples(), strict=True))
    fit_overlap(seeds, directed, targets).save(DIRECTED_MODEL)
    fit_overlap(seeds, undirected, targets).save(UNDIRECTED_MODEL)
    fit_range(*map(np.array, zip(*distance_examples(), strict=True))).save(RANGE_MODEL)


def sizes(seed: int) -> tuple[int, list[int]]:
    """How many points to draw, and the values of k at which to link them."""
    rng = np.random.default_rng([seed, 1])
    is_large = seed % 50 == 1 or seed in LARGE
    bounds = (6000, 50_000) if is_large else (400, 6000) if seed % 4 else (30, 500)
    n = int(log_uniform(rng, *bounds))
    most = min(n // 2 - 1, 500_000 // n + 15)
    small, usual = log_uniform(rng, 1.5, 12), rng.uniform(8, 31)
    large = log_uniform(rng, 10, 40 if seed % 3 else 260)
    return n, sorted({min(int(k), most) for k in (small, usual, large)})


def graph_examples() -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
    """A cloud's seed, the statistics of a graph on it and of that graph's union, and two targets.

    These are log d and what `high` must reach: clumps on a plane read below 2, yet it is a plane.
    """
    for seed in chain(ORDINARY, LARGE, REGULAR):
        n, ks = sizes(seed)
        sample = (simulate_regular if seed in REGULAR else simulate)(seed, n, ks[-1])
        for graph in filter(is_informative, map(sample.directed, ks)):
            union = replace(graph, arcs=graph.union, directed=False)
            d = sample.dimensions[graph.k]
            targets = np.log([d, max(d, sample.filled)])
            yield seed, graph_statistics(graph), graph_statistics(union), targets


def distance_examples() -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """A clean cloud's seed, the statistics of its distances, and log(d / estimate)."""
    for seed in range(CLOUDS_WITH_DISTANCES):
        rng = np.random.default_rng([seed, 3])
        n, ks = sizes(seed)
        d = random_dimension(rng)
        distances, neighbors = search(clean_cloud(rng, n, d), ks[-1])
        for k in ks:
            links = list_matrix(neighbors[:, :k], distances[:, :k])
            statistics = distance_statistics(build_graph(links, k=k, has_distances=True)[0])
            if statistics is not None:
                yield seed, statistics, np.log([d, d]) - statistics[0]


def fit_overlap(seeds: np.ndarray, inputs: np.ndarray, targets: np.ndarray) -> MLP:
    """The mean of one network for each fold, and the range of their errors on unseen clouds."""
    members, errors = [], np.empty_like(targets)
    for fold in range(FOLDS):
        seen = seeds // 50 % FOLDS != fold
        member = fit_percentiles(
            inputs[seen], targets[seen, :1], [0.5], width=32, decay=0.25, seed=fold
        )
        errors[~seen] = targets[~seen] - member(inputs[~seen])
        members.append(member)
    print(f"mean error of log d on unseen clouds: {np.abs(errors[:, 0]).mean():.3f}")
    joined = side_by_side([*members, fit_range(seeds, inputs, errors)])
    averaging = block_diag(np.full((FOLDS, 1), 1 / FOLDS), np.eye(2)).astype(np.float32)
    joined.layers[-1] = joined.layers[-1] @ averaging
    return joined


def fit_range(seeds: np.ndarray, inputs: np.ndarray, errors: np.ndarray) -> MLP:
    """Percentiles of the errors, stretched until they hold `COVERAGE` of those kept aside."""
    aside = seeds % 7 == 0
    network = fit_percentiles(
        inputs[~aside], errors[~aside], [0.04, 0.94], width=16, decay=1, seed=FOLDS
    )
    reach = (network(inputs[aside]) * [-1, 1]).clip(1e-6)
    stretch = np.quantile((errors[aside] * [-1, 1] / reach).max(axis=1), COVERAGE)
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
    def pinball_gradient(outputs: np.ndarray, batch: np.ndarray) -> np.ndarray:
        return ((outputs > targets[batch]) - np.array(levels)) / len(batch)

    batches = np.random.default_rng(seed).integers(len(targets), size=(6000, 256))
    widths = [width, width, len(levels)]
    return fit_network(
        inputs, pinball_gradient, batches, widths=widths, rate=0.01, decay=decay, seed=seed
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


if __name__ == "__main__":
    main()
