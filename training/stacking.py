"""The model that weighs the layouts of `hopmap.direction.ordinal` against `learned`."""

from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np

from hopmap.dimension.stage import estimate_dimension
from hopmap.direction.learned import learned_beliefs
from hopmap.direction.ordinal import STACKING_MODEL, stacking_features
from hopmap.direction.volumes import log_volumes
from hopmap.models.mlp import MLP, load_model
from training.clouds import log_uniform
from training.fitting import fit_mlp
from training.simulation import simulate


@dataclass(frozen=True)
class Settings:
    first_seed: int = 2_000_000
    graphs: int = 150
    most_arcs: int = 110_000
    entries_per_graph: int = 4000
    steps: int = 4000
    hidden: tuple[int, ...] = (24, 24)


SETTINGS = Settings()
ERROR = "cross-entropy of whether i lists j"

_OF_A_LAYOUT = [
    *(f"{name} at {end}" for name in ("depth", "lead", "log misfit") for end in "ij"),
    *("log overall misfit", "surprise at i"),
]
INPUTS = {
    STACKING_MODEL: [
        *("learned log odds at i", "learned log odds at j", "k / degree", "log k", "log columns"),
        *(f"{layout} {name}" for layout in ("roomy", "flat") for name in _OF_A_LAYOUT),
    ]
}


def fit() -> dict[str, MLP]:
    found = filter(None, (example(number, SETTINGS.most_arcs) for number in count()))
    inputs, truth = map(np.concatenate, zip(*islice(found, SETTINGS.graphs), strict=True))

    def cross_entropy(log_odds, truth):
        against = log_odds[:, 0] * (1 - 2 * truth)
        return against.logaddexp(against.new_zeros(1)).mean()

    batches = np.random.default_rng(0).integers(len(truth), size=(SETTINGS.steps, 2048))
    widths = [*SETTINGS.hidden, 1]
    network = fit_mlp(inputs, [truth], cross_entropy, batches, widths=widths, rate=0.01, decay=0.05)
    return {STACKING_MODEL: network}


def errors(seed: int) -> dict[str, float]:
    if (found := example(seed, 10_000)) is None:
        return {}
    inputs, truth = found
    log_odds = load_model(STACKING_MODEL)(inputs)[:, 0]
    return {STACKING_MODEL: np.logaddexp(0, np.where(truth, -log_odds, log_odds)).mean()}


def example(number: int, most_arcs: int) -> tuple[np.ndarray, np.ndarray] | None:
    """The inputs for some entries of a graph, and which are true. Most high dimensions get None."""
    rng = np.random.default_rng([number, 4])
    listed = int(log_uniform(rng, 7, 55) if rng.random() < 0.75 else log_uniform(rng, 2, 100))
    n = min(listed * int(log_uniform(rng, 10, 400)), max(most_arcs // listed, 10 * listed))
    k = int(rng.uniform(0.25, 1) * listed) + 1 if rng.random() < 0.06 else listed
    graph, truth = simulate(SETTINGS.first_seed + number, n, listed).undirected(k, listed=listed)
    dimension = estimate_dimension(graph, method="overlap").estimate
    if dimension is None or (dimension > 5.5 and rng.random() < 0.9):
        return None
    beliefs = learned_beliefs(graph)
    graph = replace(graph, log_volume=log_volumes(graph, beliefs))
    features = stacking_features(graph, beliefs.probability, dimension=dimension, seed=0)
    assert features is not None
    entries = rng.integers(len(truth), size=SETTINGS.entries_per_graph)
    return features.inputs(entries), truth[entries]
