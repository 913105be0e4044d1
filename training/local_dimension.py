"""The model that predicts, from links alone, what one list's distances would say of dimension."""

from dataclasses import dataclass

import numpy as np

from hopmap.graph.structure import Graph, build_graph
from hopmap.models.mlp import MLP
from hopmap.solvers.diffusion import diffused
from hopmap.solvers.local_dimension import MODEL, STEPS, list_evidence, local_dimension
from training.clouds import clean_cloud, log_uniform, random_dimension
from training.fitting import fit_mlp
from training.simulation import list_matrix, simulate, simulate_cloud


@dataclass(frozen=True)
class Settings:
    first_seed: int = 7_000_000
    graphs: int = 3000
    most_points: int = 4000
    mixed: float = 0.2
    """The share of clouds with two parts, to which the means of the whole graph do not apply."""
    lists_per_graph: int = 200
    steps: int = 12_000
    hidden: tuple[int, ...] = (48, 24)


SETTINGS = Settings()
ERROR = "mean absolute error of the log of the local dimension"

_OF_A_LIST = [
    *("overlap", "log overlap", "most overlap", "spread of overlap", "high overlap"),
    *("excess overlap of the nearest", "share returned", "agreement of ranks", "popularity"),
    *("members' popularity", "spread of members' popularity", "log length / k"),
]
INPUTS = {
    MODEL: [
        *(f"{name} at {steps} steps" for steps in range(3) for name in _OF_A_LIST),
        *("log k / component size", "log k", "log mean length / k", "is directed", "is ranked"),
        *(f"mean {name}" for name in _OF_A_LIST),
        *(f"spread of {name} at {steps}" for steps in (0, 2) for name in ("overlap", "popularity")),
    ]
}


def fit() -> dict[str, MLP]:
    rng, examples = np.random.default_rng(0), []
    for seed in range(SETTINGS.first_seed, SETTINGS.first_seed + SETTINGS.graphs):
        graph, depth = example(seed, SETTINGS.most_points)
        rows = rng.choice(np.flatnonzero(graph.out_degree), SETTINGS.lists_per_graph)
        examples.append((list_evidence(graph)(rows), depth[rows]))
    inputs, depth = map(np.concatenate, zip(*examples, strict=True))

    def gamma_deviance(log_mean, depth):
        """Its optimum is the mean, which is what diffusion then adds up."""
        return (log_mean[:, 0] + depth * (-log_mean[:, 0]).exp()).mean()

    batches = rng.integers(len(depth), size=(SETTINGS.steps, 1024))
    widths = [*SETTINGS.hidden, 1]
    return {MODEL: fit_mlp(inputs, [depth], gamma_deviance, batches, widths=widths, decay=0.05)}


def errors(seed: int) -> dict[str, float]:
    graph, depth = example(seed, 1500)
    found = local_dimension(graph, measured=False)
    return {MODEL: np.nanmean(np.abs(np.log(found * diffused(graph.union, depth, STEPS))))}


def example(seed: int, most_points: int) -> tuple[Graph, np.ndarray]:
    """A graph, ranked or not, filtered or undirected, and 1 / d as each of its lists has it."""
    rng = np.random.default_rng([seed, 7])
    k = int(log_uniform(rng, 8, 32) if rng.random() < 0.8 else log_uniform(rng, 4, 80))
    n = int(log_uniform(rng, 900 if rng.random() < 0.85 else 4 * k + 20, most_points))
    is_mixed, form = rng.random() < SETTINGS.mixed, rng.random()
    sample = simulate_cloud(_two_dimensions, seed, n, k) if is_mixed else simulate(seed, n, k)
    distances = sample.distances + 1e-12
    ratio = distances[:, :-1] / distances[:, -1:]
    depth = -np.where(ratio > 1e-5, np.log(ratio), -1 / sample.dimensions[k]).mean(axis=1)
    depth = depth.clip(1e-3, 4)
    lists = list_matrix(sample.neighbors, distances)
    if form < 0.18:
        graph, order = build_graph(lists.maximum(lists.T).tocsr(), k=k, directed=False)
        return graph, depth[order]
    if form < 0.36:
        lists.data *= rng.random(lists.nnz) > rng.uniform(0.05, 0.45)
    elif form < 0.42:
        lists.data *= lists.data <= np.quantile(lists.data, rng.uniform(0.55, 0.95))
    lists.eliminate_zeros()
    graph, order = build_graph(lists, k=k, data="keys" if rng.random() < 0.65 else None)
    return graph, depth[order]


def _two_dimensions(rng: np.random.Generator, n: int) -> np.ndarray:
    """Two clean clouds of unrelated dimensions, side by side."""
    first = int(n * rng.uniform(0.15, 0.85))
    dimensions = int(log_uniform(rng, 1, 8)), random_dimension(rng)
    parts = [
        clean_cloud(rng, size, d) for size, d in zip((first, n - first), dimensions, strict=True)
    ]
    width = max(part.shape[1] for part in parts)
    left, right = (np.pad(part, [(0, 0), (0, width - part.shape[1])]) for part in parts)
    right[:, 0] += left[:, 0].max() - right[:, 0].min()
    return np.vstack([left, right])
