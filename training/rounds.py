"""The rounds of `hopmap.direction.learned`, fitted end to end."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from hopmap.direction.learned import ROUND_MODELS, learned_probability
from hopmap.direction.messages import CHANNELS, INPUT_NAMES
from hopmap.graph.structure import Graph
from hopmap.models.mlp import MLP
from training.clouds import log_uniform
from training.fitting import minimise, random_layers, to_mlp
from training.simulation import simulate


@dataclass(frozen=True)
class Settings:
    first_seed: int = 1_000_000
    graphs: int = 3500
    arcs: int = 15_000
    steps: int = 7000
    hidden: int = 64


SETTINGS = Settings()
ERROR = "cross-entropy of whether i lists j, after all rounds"
INPUTS = dict.fromkeys(ROUND_MODELS, INPUT_NAMES)


def fit() -> dict[str, MLP]:
    from training.unrolled import Unrolled

    rng, remembered = np.random.default_rng(0), cache(example)
    networks = [
        random_layers(rng, [len(INPUT_NAMES), SETTINGS.hidden, 2 * CHANNELS]) for _ in ROUND_MODELS
    ]

    def loss(step: int):
        graph, truth = remembered(step % SETTINGS.graphs)
        return Unrolled(graph).loss(networks, truth)

    layers = [layer for network in networks for layer in network]
    minimise(loss, layers, steps=SETTINGS.steps, rate=5e-3, decay=0.01, max_norm=1)
    return dict(zip(ROUND_MODELS, map(to_mlp, networks), strict=True))


def errors(seed: int) -> dict[str, float]:
    graph, truth = example(seed)
    probability = learned_probability(graph)
    entropy = -np.log(np.where(truth, probability, 1 - probability) + 1e-6).mean()
    return dict.fromkeys(ROUND_MODELS, entropy)


def example(number: int) -> tuple[Graph, np.ndarray]:
    """A small undirected graph and its true arcs. A few ask for fewer than were listed."""
    rng = np.random.default_rng([number, 2])
    listed = int(log_uniform(rng, 6, 33) if rng.random() < 0.78 else log_uniform(rng, 1.8, 90))
    most = max(min(SETTINGS.arcs // listed, 1500), 10 * listed)
    n = int(log_uniform(rng, 2 * listed + 10, most) if rng.random() < 0.15 else most)
    k = int(rng.uniform(0.25, 1) * listed) + 1 if rng.random() < 0.06 else listed
    sample = simulate(SETTINGS.first_seed + 2 * number, n, listed)
    # Low dimensions are the hard ones, so they get a second chance.
    if sample.dimensions[k] > 5:
        sample = simulate(SETTINGS.first_seed + 2 * number + 1, n, listed)
    return sample.undirected(k, listed=listed)
