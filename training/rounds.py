"""The rounds of `hopmap.direction.learned` for a graph without weights, fitted end to end."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from hopmap.direction.learned import ROUND_MODELS, learned_beliefs
from hopmap.direction.messages import CHANNELS, INPUT_NAMES
from hopmap.models.mlp import MLP
from training.clouds import log_uniform
from training.fitting import minimise, random_layers, to_mlp
from training.populations import population_cloud, rescaled_populations
from training.simulation import simulate, simulate_cloud
from training.unions import Example, union_example


@dataclass(frozen=True)
class Settings:
    first_seed: int = 1_000_000
    graphs: int = 3500
    arcs: int = 15_000
    populations: float = 0.15
    """The share of clouds that come from `training.populations`."""
    subsets: float = 0.0
    steps: int = 7000
    hidden: int = 64
    weighted: bool = False


SETTINGS = Settings()
ERROR = "cross-entropy of whether i lists j, after all rounds"
INPUTS = dict.fromkeys(ROUND_MODELS, INPUT_NAMES)


def fit() -> dict[str, MLP]:
    return fit_rounds(INPUTS, SETTINGS)


def errors(seed: int) -> dict[str, float]:
    return dict.fromkeys(INPUTS, cross_entropy(seed, SETTINGS))


def fit_rounds(inputs: dict[str, Sequence[str]], settings: Settings) -> dict[str, MLP]:
    from training.unrolled import Unrolled

    rng, remembered = np.random.default_rng(0), cache(partial(example, settings=settings))
    networks = [
        random_layers(rng, [len(names), settings.hidden, 2 * CHANNELS]) for names in inputs.values()
    ]

    def loss(step: int):
        found = remembered(step % settings.graphs)
        weights = found.weights if settings.weighted else None
        return Unrolled(found.graph, weights).loss(networks, found)

    layers = [layer for network in networks for layer in network]
    minimise(loss, layers, steps=settings.steps, rate=5e-3, decay=0.01, max_norm=1)
    return dict(zip(inputs, map(to_mlp, networks), strict=True))


def cross_entropy(seed: int, settings: Settings) -> float:
    found = example(seed, settings)
    probability = learned_beliefs(
        found.graph, found.weights if settings.weighted else None
    ).probability
    return -np.log(np.where(found.listed, probability, 1 - probability) + 1e-6).mean()


def example(number: int, settings: Settings) -> Example:
    """A small undirected graph. A few ask for fewer arcs than were listed."""
    rng = np.random.default_rng([number, 2])
    listed = int(log_uniform(rng, 6, 33) if rng.random() < 0.78 else log_uniform(rng, 1.8, 90))
    listed = max(listed, 3) if settings.weighted else listed
    most = max(min(settings.arcs // listed, 1500), 10 * listed)
    n = int(log_uniform(rng, 2 * listed + 10, most) if rng.random() < 0.15 else most)
    k = int(rng.uniform(0.25, 1) * listed) + 1 if rng.random() < 0.06 else listed
    seed = settings.first_seed + 2 * number
    if rng.random() < settings.populations:
        sample = simulate_cloud(
            (population_cloud, rescaled_populations)[number % 2], seed, n, listed
        )
    else:
        sample = simulate(seed, n, listed)
        # The hard dimensions get a second chance: without weights the low, and with them the high.
        if (sample.dimensions[k] > 5) != settings.weighted:
            sample = simulate(seed + 1, n, listed)
    share = rng.uniform(0.6, 1) if rng.random() < settings.subsets else 1
    return union_example(sample, k, share=share)
