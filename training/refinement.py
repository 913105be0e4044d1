"""The rounds of `hopmap.density.refinement`, fitted end to end through their Laplacian solves."""

from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np

from hopmap.density.refinement import (
    PAIR_FACTS,
    PAIR_MODELS,
    STATE,
    VERTEX_FACTS,
    VERTEX_MODELS,
    WIDTH,
    Facts,
    positive,
    refine,
)
from hopmap.density.volumes import balanced_log_volume
from hopmap.graph.structure import OUTWARD, Graph, entry_rows, with_data
from hopmap.models.mlp import MLP
from hopmap.runtime.kernels import kernel
from hopmap.solvers.multigrid import Multigrid
from training.clouds import log_uniform
from training.fitting import forward, minimise, random_layers, to_mlp
from training.pipelines import deliver
from training.populations import rescaled_populations
from training.simulation import simulate, simulate_cloud


@dataclass(frozen=True)
class Settings:
    graphs: int = 5000
    arcs: int = 14_000
    populations: float = 0.15
    """The share of clouds that are `rescaled_populations`."""
    steps: int = 10_000
    hidden: int = 64
    first_seed: int = 3_000_000


SETTINGS = Settings()
ERROR = "mean absolute error of d log r, less its median, after all rounds"


def _numbered(name: str, size: int) -> list[str]:
    return [f"{name} {number}" for number in range(size)]


_PAIR = [*PAIR_FACTS, *_numbered("state of i", STATE), *_numbered("state of j", STATE)]
_VERTEX = [*VERTEX_FACTS, "level", *_numbered("state", STATE), *_numbered("mean state", STATE)]
_VERTEX += [*_numbered("sum", WIDTH), *_numbered("maximum", WIDTH)]
INPUTS = dict.fromkeys(PAIR_MODELS, _PAIR) | dict.fromkeys(VERTEX_MODELS, _VERTEX)


@dataclass(frozen=True)
class Example:
    graph: Graph
    dimension: float
    start: np.ndarray
    truth: np.ndarray

    @property
    def scored(self) -> np.ndarray:
        """The vertices that get an answer, and on one scale."""
        graph = self.graph
        if graph.kind == "threshold":
            return np.arange(graph.n)
        return np.flatnonzero(graph.out_degree[: graph.sizes[0]])


def example(seed: int) -> Example:
    """Half the graphs are filtered, and a quarter of those have lost their order."""
    for attempt in count():
        rng = np.random.default_rng([seed, attempt, 5])
        filtered = rng.random() < 0.5
        usual = rng.random() < 0.85
        k = int(log_uniform(rng, 9, 26) if usual else log_uniform(rng, 3 + 3 * filtered, 70))
        n = int(SETTINGS.arcs / k * rng.choice([0.3, 1, 3], p=[0.1, 0.8, 0.1])) + 5 * k
        cloud_seed = int(rng.integers(2**62))
        if rng.random() < SETTINGS.populations:
            sample = simulate_cloud(rescaled_populations, cloud_seed, n, k)
        else:
            sample = simulate(cloud_seed, n, k, variants=True)
        # Real data is messier than the clean manifolds, so those are drawn half as often.
        if sample.exact_manifold and rng.random() < 0.5:
            continue
        ranked = not filtered or rng.random() < 0.75
        found = deliver(rng, sample.neighbors, sample.distances, filtered=filtered, ranked=ranked)
        if found is None or found.graph.sizes[0] < 4 * k:
            continue
        radius = sample.distances[found.rows, -1]
        # A heap of copies has no radius, and counts as the densest of all.
        radius = radius.clip(np.quantile(radius[radius > 1e-6 * radius.max()], 0.001))
        d = sample.dimensions[k] * rng.lognormal(0, 0.04)
        start = balanced_log_volume(found.graph, d)
        return Example(found.graph, d, start, d * np.log(radius))
    raise AssertionError


def errors(seed: int) -> dict[str, float]:
    case = example(seed)
    error = (refine(case.graph, case.start, case.dimension) - case.truth)[case.scored]
    return dict.fromkeys(INPUTS, np.abs(error - np.median(error)).mean())


def fit() -> dict[str, MLP]:
    rng, examples = np.random.default_rng(0), cache(example)
    layers = {name: random_layers(rng, [len(_PAIR), WIDTH, 2]) for name in PAIR_MODELS}
    widths = [len(_VERTEX), SETTINGS.hidden, STATE + 4]
    layers |= {name: random_layers(rng, widths) for name in VERTEX_MODELS}
    minimise(
        lambda step: loss(examples(SETTINGS.first_seed + step % SETTINGS.graphs), layers),
        [layer for network in layers.values() for layer in network],
        steps=SETTINGS.steps,
        rate=2e-3,
        decay=0.02,
        max_norm=3,
    )
    return {name: to_mlp(network) for name, network in layers.items()}


def loss(case: Example, layers):
    """The log of the error, and of what is left of it after the best straight line.

    The second keeps an error of scale, which links can hardly show, from hiding errors of order.
    """
    import torch

    rows, truth = case.scored, torch.from_numpy(case.truth).float()
    error = (unrolled(case, layers) - truth)[rows]
    error, truth = error - error.detach().median(), truth[rows] - truth[rows].mean()
    slope = (error @ truth / (truth @ truth)).clamp(-0.5, 0.5)
    rest = (error - slope * truth) / (1 + slope)
    return sum((each.abs().mean() + 0.03).log() for each in (error, rest - rest.detach().median()))


def unrolled(case: Example, layers):
    """What `refine` computes, with gradients."""
    import torch

    graph, facts = case.graph, Facts.of(case.graph, case.dimension)
    union, length = graph.union, graph.out_degree
    rows = entry_rows(union)
    i, j, back = (torch.from_numpy(each).long() for each in (rows, union.indices, graph.mirror))
    overlap = 4 * np.sqrt(2 * graph.shared / (length[rows] + length[union.indices])) - 2
    out, at, depth, overlap, vertices, x = (
        torch.from_numpy(each).float()
        for each in (
            union.data & OUTWARD,
            facts.place,
            facts.depth,
            overlap,
            facts.vertices,
            case.start,
        )
    )
    into, mutual = out[back], out * out[back]
    fixed = [out, into, mutual, at, at[back], 1.0 * (at == 1), 1.0 * (at[back] == 1), overlap]
    state, profile = torch.zeros(graph.n, STATE), torch.zeros(graph.n, 2)

    def squash(value):
        return value / (1 + value.abs() / 4)

    for pair_model, vertex_model in zip(PAIR_MODELS, VERTEX_MODELS, strict=True):
        first, last = layers[pair_model]
        own = profile.index_select(0, i)
        inside = depth * (1 + own[:, 0]) + own[:, 1] * at * (1 - at)
        difference = x.index_select(0, j) - x.index_select(0, i)
        mismatch = difference + inside.index_select(0, back) - inside
        wide, fine = squash(2 * mismatch), 16 * mismatch / (1 + 8 * mismatch.abs())
        moving = [
            squash(difference),
            mutual * wide,
            fine,
            (out - mutual) * wide,
            (into - mutual) * wide,
        ]
        by_fact, as_own, as_other = first[:-1].split([len(PAIR_FACTS), STATE, STATE])
        ends = (state @ as_own + first[-1]).index_select(0, i)
        ends += (state @ as_other).index_select(0, j)
        hidden = ends.addmm_(torch.stack(fixed + moving).T, by_fact).relu_()
        wanted, weight = last[-1].addmm(hidden, last[:-1]).T
        total = torch.zeros(graph.n, WIDTH).index_add_(0, i, hidden) / length.mean()
        most = hidden.gather(
            0, torch.from_numpy(_argmax_by_row(union.indptr, hidden.detach().numpy()))
        )
        most = most * torch.from_numpy(np.diff(union.indptr) > 0)[:, None]
        level = (x.clamp(-3, 3) * (graph.kind == "threshold"))[:, None]
        overall = state.mean(dim=0).expand_as(state)
        inputs = [vertices, level, state, overall, squash(total), squash(most)]
        change = forward(layers[vertex_model], torch.hstack(inputs))
        state, profile = state + change[:, :STATE], profile + change[:, STATE:-2]
        anchor = positive(change[:, -1]) / 100
        weight = positive(weight + weight.index_select(0, back))
        pull = torch.zeros(graph.n).index_add_(
            0, i, weight * (wanted - wanted.index_select(0, back))
        )
        x = x + change[:, -2] + _solved(union, i, j, weight, anchor, pull)
    return x


def _solved(union, i, j, weight, anchor, pull):
    """The x with Mx = pull. At that x, M⁻¹(pull − Mx) is zero but has the gradient of x."""
    import torch

    laplacian = Multigrid(with_data(union, weight.detach().numpy()), anchor.detach().numpy())

    def solve(b):
        return torch.from_numpy(laplacian.solve(b.detach().numpy(), tolerance=0.01)).float()

    x = solve(pull)
    residual = (pull - anchor * x).index_add(0, i, weight * (x[j] - x[i]))
    residual.register_hook(solve)
    return x + (residual - residual.detach())


@kernel
def _argmax_by_row(indptr: np.ndarray, values: np.ndarray) -> np.ndarray:
    best = np.zeros((len(indptr) - 1, values.shape[1]), np.int64)
    for i in range(len(best)):
        most = np.full(values.shape[1], -1, np.float32)
        for entry in range(indptr[i], indptr[i + 1]):
            for unit in range(values.shape[1]):
                best[i, unit] = entry if values[entry, unit] > most[unit] else best[i, unit]
                most[unit] = max(most[unit], values[entry, unit])
    return best
