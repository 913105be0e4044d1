"""The models that choose, place by place, how far to smooth the log ratio of two groups."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import starmap

import numpy as np
from numpy.random import Generator
from scipy.special import expit, logit

from hopmap.compare.edges import TERMS, edge_terms
from hopmap.compare.ratio import EDGE_MODEL, MODEL, Evidence, log_ratio
from hopmap.compare.scales import STEPS, Scales, smooth_groups
from hopmap.graph.structure import Graph, build_graph
from hopmap.models.mlp import MLP
from training.classes import labelled_cloud
from training.clouds import log_uniform
from training.fitting import fit_mlp
from training.imitations import messy_cloud
from training.simulation import list_matrix, search


@dataclass(frozen=True)
class Settings:
    first_seed: int = 6_000_000
    graphs: int = 600
    most_points: int = 6000
    draws_per_graph: int = 3
    vertices_per_draw: int = 400
    steps: int = 6000
    hidden: tuple[int, ...] = (64, 32)


SETTINGS = Settings()
ERROR = "mean absolute error of the log ratio"

_BY_SCALE = ("log ratio / noise", "band", "log nearby band energy")
_EVIDENCE = [
    *(f"{name} at {steps}" for name in _BY_SCALE for steps in STEPS),
    *(f"log noise at {steps}" for steps in STEPS[::2]),
    *("size of the log ratio at 4", "share of the group that leads"),
    *(f"log {name} over the neighbours'" for name in ("in-degree", "degree", "overlap")),
    "neighbours' log overlap",
    *(f"{name} at {steps}" for name in ("log band energy", "band tails") for steps in STEPS),
    *("log rarity", "log support"),
]
INPUTS = {MODEL: _EVIDENCE, EDGE_MODEL: [*_EVIDENCE, *TERMS]}


def fit() -> dict[str, MLP]:
    seeds = range(SETTINGS.first_seed, SETTINGS.first_seed + SETTINGS.graphs)
    cases = [
        (graph, scales, Evidence(graph, scales), truth)
        for seed in seeds
        for graph, scales, truth in draws(seed, SETTINGS.most_points, SETTINGS.draws_per_graph)
    ]
    first = _fit_gains((evidence.of, scales.bands, truth) for _, scales, evidence, truth in cases)

    def left_over(graph: Graph, scales: Scales, evidence: Evidence, truth: np.ndarray) -> tuple:
        estimate = np.vecdot(first(evidence.of(slice(None))), scales.bands)
        terms = edge_terms(graph, scales, estimate)
        return partial(evidence.with_terms, terms), terms, truth - estimate

    return {MODEL: first, EDGE_MODEL: _fit_gains(starmap(left_over, cases))}


def _fit_gains(problems: Iterable[tuple]) -> MLP:
    """Each problem has a function from vertices to inputs, the terms, and their wanted sum."""
    rng, examples = np.random.default_rng(0), []
    for inputs_of, terms, wanted in problems:
        rows = rng.integers(len(wanted), size=SETTINGS.vertices_per_draw)
        examples.append((inputs_of(rows), terms[rows], wanted[rows]))
    inputs, terms, wanted = map(np.concatenate, zip(*examples, strict=True))

    def loss(gains, terms, wanted):
        return (((gains * terms).sum(dim=1) - wanted) ** 2 + 0.01).sqrt().mean()

    batches = rng.integers(len(wanted), size=(SETTINGS.steps, 1024))
    widths = [*SETTINGS.hidden, terms.shape[1]]
    return fit_mlp(inputs, [terms, wanted], loss, batches, widths=widths, decay=0.1)


def errors(seed: int) -> dict[str, float]:
    graph, scales, truth = next(draws(seed, 1500, 1))
    return dict.fromkeys(INPUTS, np.abs(log_ratio(graph, scales)[0] - truth).mean())


def draws(seed: int, most_points: int, count: int) -> Iterator[tuple]:
    """One random graph with several pairs of groups: the graph, the scales and the truth."""
    rng = np.random.default_rng([seed, 6])
    k = int(log_uniform(rng, 8, 32) if rng.random() < 0.85 else log_uniform(rng, 4, 60))
    n = int(log_uniform(rng, 900 if rng.random() < 0.85 else 4 * k + 20, most_points))
    points, label = (
        labelled_cloud(rng, n, k) if seed % 2 else (messy_cloud(rng, n), np.zeros(n, int))
    )
    distances, neighbors = search(points.astype(np.float32), k)
    lists, is_directed = list_matrix(neighbors, distances + 1e-9), rng.random() < 0.85
    links = lists if is_directed else lists + lists.T
    data = "keys" if is_directed and rng.random() < 0.7 else None
    graph, order = build_graph(links, k=k, directed=is_directed, data=data)
    points, label = points[order], label[order]
    for _ in range(count):
        effect = _random_effect(rng, points, label).clip(-5, 5)
        chance = expit(effect + rng.normal(0, rng.choice([0.3, 1.3])))
        vertex = np.repeat(np.arange(n), _rows_per_vertex(rng, n))
        is_second = rng.random(len(vertex)) < chance[vertex]
        is_second[:2] = False, True
        scales = smooth_groups(graph.union, vertex, is_second, seed=seed)
        yield graph, scales, logit(chance) - logit(chance[vertex].mean())


def _rows_per_vertex(rng: Generator, n: int) -> np.ndarray:
    """Mostly one. Some rows may be in neither group, or be copies, or lie in one heap."""
    rows, kind = np.ones(n, int), rng.random()
    if kind < 0.08:
        rows *= rng.random(n) < rng.uniform(0.2, 1)
    elif kind < 0.12:
        rows = np.ceil(rng.lognormal(-0.5, rng.uniform(0.3, 1.5), n)).astype(int)
    elif kind < 0.16:
        rows[rng.integers(n, size=rng.integers(1, 6))] = log_uniform(rng, 20, n)
    return rows


def _random_effect(rng: Generator, points: np.ndarray, label: np.ndarray) -> np.ndarray:
    """The log odds of the second group, up to a constant: nothing, or trends, spots and classes."""
    n, effect = len(points), np.zeros(len(points))
    if rng.random() < 0.15:
        return effect
    if rng.random() < 0.65:
        along = (
            points
            @ np.cov(points.T).reshape(points.shape[1], -1)
            @ rng.normal(size=points.shape[1])
        )
        along = (along - along.mean()) / along.std()
        shape = [along, np.tanh(2 * along), np.sin(rng.uniform(1, 4) * along + rng.uniform(0, 7))]
        effect += shape[rng.integers(3)] * log_uniform(rng, 0.15, 1.5)
    if rng.random() < 0.3:
        changed = rng.random(label.max() + 1) < rng.uniform(0.1, 1)
        effect += (changed * rng.normal(0, log_uniform(rng, 0.4, 4), len(changed)))[label]
    for _ in range(rng.choice(5, p=[0.25, 0.4, 0.2, 0.1, 0.05])):
        nearness = np.linalg.norm(points - points[rng.integers(n)], axis=1).argsort().argsort()
        reach = nearness / log_uniform(rng, min(60, n / 5), n / 4)
        spot = reach < 1 if rng.random() < 0.6 else np.exp(-reach)
        effect += spot * rng.choice([-1, 1]) * rng.uniform(0.8, 3)
    return effect
