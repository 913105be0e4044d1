"""The network of `hopmap.direction.volumes`, fitted through its solve."""

from dataclasses import dataclass, replace

import numpy as np

from hopmap.direction.learned import Beliefs, learned_beliefs
from hopmap.direction.messages import INPUT_NAMES, all_inputs
from hopmap.direction.volumes import (
    CONTEXT_NAMES,
    OUTPUTS,
    VOLUME_MODEL,
    Field,
    Opinions,
    log_volumes,
)
from hopmap.models.mlp import MLP
from training.clouds import log_uniform
from training.densities import distant_clusters
from training.fitting import forward, minimise, random_layers, to_mlp
from training.imitations import patchy_cloud
from training.populations import population_cloud, rescaled_populations
from training.simulation import simulate, simulate_cloud
from training.unions import Example, union_example


@dataclass(frozen=True)
class Settings:
    first_seed: int = 3_000_000
    graphs: int = 1800
    most_arcs: int = 60_000
    shares: tuple[float, ...] = (0.1, 0.26, 0.13, 0.11)
    """Of populations, rescaled populations, patchy clouds and chains. The rest are of any kind."""
    weighted: float = 0.2
    """The share of graphs whose beliefs are revised by UMAP's weights."""
    steps: int = 6000
    hidden: tuple[int, ...] = (32, 32)


SETTINGS = Settings()
ERROR = "mean absolute error of d log r, less its mean in each component"
INPUTS = {VOLUME_MODEL: INPUT_NAMES + CONTEXT_NAMES}
SLACK = 0.1
"""Added to each error, lest the few flat densities, whose error can vanish, set the weights."""


@dataclass(frozen=True)
class Prepared:
    """A graph after the rounds, which are not fitted here."""

    field: Field
    beliefs: Beliefs
    context: np.ndarray
    log_volume: np.ndarray


def fit() -> dict[str, MLP]:
    weighted = np.random.default_rng(0).random(SETTINGS.graphs) < SETTINGS.weighted
    examples = (example(number, SETTINGS.most_arcs) for number in range(SETTINGS.graphs))
    return {VOLUME_MODEL: fit_field(list(map(prepare, examples, weighted)))}


def errors(seed: int) -> dict[str, float]:
    found = example(seed, 15_000)
    estimate = log_volumes(found.graph, learned_beliefs(found.graph))
    return {VOLUME_MODEL: np.abs(estimate - found.graph.centered(found.log_volume)).mean()}


def example(number: int, most_arcs: int) -> Example:
    rng = np.random.default_rng([number, 5])
    listed = int(log_uniform(rng, 8, 31) if rng.random() < 0.8 else log_uniform(rng, 3, 70))
    most = max(min(most_arcs // listed, 5000), 8 * listed)
    n = int(log_uniform(rng, 4 * listed + 20 if rng.random() < 0.15 else most / 5, most))
    k = int(rng.uniform(0.25, 1) * listed) + 1 if rng.random() < 0.05 else listed
    seed, kind = SETTINGS.first_seed + number, np.sum(rng.random() > np.cumsum(SETTINGS.shares))
    if kind < len(SETTINGS.shares):
        draw = (population_cloud, rescaled_populations, patchy_cloud, _chain)[kind]
        return union_example(simulate_cloud(draw, seed, n, listed), k)
    return union_example(simulate(seed, n, listed), k)


def _chain(rng: np.random.Generator, n: int) -> np.ndarray:
    return distant_clusters(rng, n, int(log_uniform(rng, 2, 25)))[0]


def prepare(found: Example, weighted: bool) -> Prepared:
    beliefs = learned_beliefs(found.graph)
    if weighted:
        beliefs = beliefs.revised(learned_beliefs(found.graph, found.weights).probability)
    field = Field.of(found.graph, beliefs)
    context = field.context(beliefs).astype(np.float16)
    return Prepared(field, beliefs, context, found.log_volume)


def fit_field(graphs: list[Prepared]) -> MLP:
    import torch

    rng = np.random.default_rng(0)
    layers = random_layers(rng, [len(INPUTS[VOLUME_MODEL]), *SETTINGS.hidden, OUTPUTS])
    order = rng.permutation(SETTINGS.steps) % len(graphs)

    def loss(step: int):
        given = graphs[order[step]]
        field, beliefs, graph = given.field, given.beliefs, given.field.graph
        inputs = all_inputs(beliefs.edges, beliefs.states, beliefs.row_means, given.context)
        outputs = forward(layers, torch.from_numpy(inputs))
        said = replace(field, prior_unit=torch.from_numpy(field.prior_unit)).opinions(outputs)
        x, system = field.solve(Opinions(*(part.detach().numpy() for part in said)))
        error = graph.centered(x - given.log_volume)
        size = np.abs(error).mean() + SLACK
        # The solution moves by M⁻¹ times its residual, so one more solve carries the gradient
        # back to that residual, from where PyTorch takes it on.
        adjoint = system.solve(graph.centered(np.sign(error)) / (graph.n * size), tolerance=0.03)
        x, adjoint = (
            torch.from_numpy(each.astype(np.float32)[field.ends]) for each in (x, adjoint)
        )
        pull = said.weight * (said.difference - x[:, 0] + x[:, 1])
        change = pull @ (adjoint[:, 0] - adjoint[:, 1])
        change = change + (said.precisions * (said.means - x) * adjoint).sum()
        return np.log(size) + change - change.detach()

    minimise(loss, layers, steps=SETTINGS.steps, rate=4e-3, decay=0.05, max_norm=1)
    return to_mlp(layers)
