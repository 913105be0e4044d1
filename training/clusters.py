"""The models that tell which parts of a hierarchy are clusters."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from hopmap.clusters.evidence import MODELS, score_parts, survey, with_context
from hopmap.clusters.hierarchy import Hierarchy
from hopmap.graph.structure import Graph, build_graph
from hopmap.models.mlp import MLP, load_model
from training.classes import labelled_cloud
from training.clouds import log_uniform
from training.fitting import fit_mlp
from training.simulation import list_matrix, search


@dataclass(frozen=True)
class Settings:
    first_seed: int = 5_000_000
    graphs: int = 2000
    most_points: int = 7000
    parts_per_graph: int = 200
    steps: int = 3500
    hidden: tuple[int, ...] = (32, 24)


SETTINGS = Settings()
ERROR = "mean error in the squared Jaccard index of a part and the class that it matches best"

_INHERITED = [
    "log section / boundary",
    "log section / heaviest cut",
    "log conductance",
    "log size / k",
]
_ALONE = [
    *_INHERITED,
    *("log section / volume", "log size / n", "log volume / size", "log volume · cost"),
    *("is a component", "log overlap", "log rim overlap / overlap", "density over the rim's"),
    *("density over the nearest's", "log nearest's section / cut", "log nearest's size / size"),
    *(f"children's {name}" for name in _INHERITED),
    *("log k", "is directed", "is ranked", "has a density"),
]
_CONTEXT = [
    "best inside",
    "best inside by cubes",
    "parent's score",
    "best around",
    "nearest's score",
    "score",
]
INPUTS = dict(
    zip(
        MODELS,
        [_ALONE, [*_ALONE, *_CONTEXT, "mean chosen score", "log size / chosen"]],
        strict=True,
    )
)


def fit() -> dict[str, MLP]:
    rng, examples = np.random.default_rng(0), []
    for seed in range(SETTINGS.first_seed, SETTINGS.first_seed + SETTINGS.graphs):
        hierarchy, evidence, truth = example(seed, SETTINGS.most_points)
        # Each level gets like attention, though the coarse ones have few parts.
        chance = hierarchy.size / hierarchy.size.sum()
        rows = rng.choice(len(truth), SETTINGS.parts_per_graph, p=chance)
        examples.append((replace(hierarchy, weights=None), evidence, truth[rows], rows))
    truth = np.concatenate([each for _, _, each, _ in examples])
    batches = rng.integers(len(truth), size=(SETTINGS.steps, 1024))

    def cross_entropy(log_odds, truth):
        return (log_odds[:, 0].logaddexp(truth.new_zeros(1)) - truth * log_odds[:, 0]).mean()

    def fitted(read) -> MLP:
        inputs = np.concatenate([read(tree, each)[rows] for tree, each, _, rows in examples])
        widths = [*SETTINGS.hidden, 1]
        return fit_mlp(inputs, [truth], cross_entropy, batches, widths=widths, decay=0.1)

    first = fitted(lambda _, evidence: evidence)
    return dict(zip(MODELS, (first, fitted(partial(with_context, first=first))), strict=True))


def errors(seed: int) -> dict[str, float]:
    hierarchy, evidence, truth = example(seed, 1500)
    scores = expit(load_model(MODELS[0])(evidence))[:, 0], score_parts(hierarchy, evidence)
    return {
        model: np.average(np.abs(score - truth), weights=hierarchy.size)
        for model, score in zip(MODELS, scores, strict=True)
    }


def example(seed: int, most_points: int) -> tuple[Hierarchy, np.ndarray, np.ndarray]:
    """The hierarchy of a random graph, and the evidence and true score of each of its parts."""
    rng = np.random.default_rng([seed, 5])
    k = int(log_uniform(rng, 8, 32) if rng.random() < 0.8 else log_uniform(rng, 4, 70))
    n = int(log_uniform(rng, 600 if rng.random() < 0.85 else 4 * k + 20, most_points))
    if k < 20 and most_points > 5000 and rng.random() < 0.03:
        n *= 4
    points, label = labelled_cloud(rng, n, k)
    distances, neighbors = search(points.astype(np.float32), k)
    graph, order = _random_graph(rng, distances, neighbors)
    has_density = graph.directed and rng.random() < 0.85
    density = _rough_density(rng, distances, neighbors)[order] if has_density else None
    (hierarchy, evidence), label = survey(graph, density), label[order]
    jaccard = np.zeros(len(evidence))
    for part in hierarchy.partitions():
        both = csr_array((np.ones(n), (part, label))).tocoo()
        either = hierarchy.size[both.row] + np.bincount(label)[both.col] - both.data
        np.maximum.at(jaccard, both.row, both.data / either)
    return hierarchy, evidence, jaccard**2


def _random_graph(
    rng: np.random.Generator, distances: np.ndarray, neighbors: np.ndarray
) -> tuple[Graph, np.ndarray]:
    """The lists: ranked or not, filtered, or as a union, mutual or shared-neighbour graph."""
    k, kind = neighbors.shape[1], rng.random()
    lists = list_matrix(neighbors, distances + 1e-9)
    if kind < 0.8:
        if kind < 0.1:
            lists.data *= rng.random(lists.nnz) > rng.uniform(0.1, 0.5)
            lists.eliminate_zeros()
        return build_graph(lists, k=k, data="keys" if rng.random() < 0.55 else None)
    lists.data[:] = 1
    if kind < 0.93:
        links = lists + lists.T if kind < 0.88 else lists.multiply(lists.T)
    else:
        links = (lists @ lists.T > max(k / 4, 1)) + lists.multiply(lists.T)
        links.setdiag(0)
        links.eliminate_zeros()
    return build_graph(csr_array(links), k=k, directed=False)


def _rough_density(
    rng: np.random.Generator, distances: np.ndarray, neighbors: np.ndarray
) -> np.ndarray:
    """−d log r, with the blur and the errors of an estimate from links."""
    dimension = 1 / np.log(distances[:, -1:] / (distances[:, :-1] + 1e-9)).mean()
    density = -dimension * np.log(distances[:, -1] + 1e-9)
    error = rng.normal(0, rng.uniform(0, 1.2), len(density))
    for _ in range(3):
        error = error[neighbors].mean(axis=1)
    blur = rng.uniform(0, 0.5)
    return ((1 - blur) * density + blur * density[neighbors].mean(axis=1) + error) * rng.uniform(
        0.7, 1.15
    )
