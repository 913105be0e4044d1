"""The volume of each vertex's ball, x = d · log r, from what the rounds of `learned` believe.

Ranking the recovered arcs as if they were certain lets a few guesses shift whole clusters against
each other. Here a network gives each edge a soft opinion instead, and the volumes minimise

    Σ w_ij (x_i − x_j − δ_ij)²  +  Σ t_ij (x_i − m_ij)².

The first sum passes on local differences. The second is a weak prior from what the surroundings
look like, which sets a cluster's level as far as its edges to the rest fail to. The network was
fitted through this solve, on the error of x.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from hopmap.direction.learned import Beliefs, visit_edges
from hopmap.graph.structure import Graph, entry_rows, keep_best, with_data
from hopmap.models.mlp import load_model
from hopmap.solvers.multigrid import Multigrid

VOLUME_MODEL = "direction_volume"
OUTPUTS = 6
CONTEXT_NAMES = (
    *(
        f"{reach} {name}"
        for reach in ("near", "far")
        for name in ("x at i", "x at j", "x_i - x_j", "spread of x")
    ),
    *("mean degree", "mean overlap", "log n"),
)

# Of the two plain solves that the network starts from, as shares of the degree. They carry
# differences for about three steps, and for about twenty.
_RIDGES = (0.1, 0.002)
# The prior of a whole component weighs about as much as this many edges for each of its k.
_PRIOR_EDGES = 6.0
# The largest graphs that the networks saw.
_MAX_VERTICES = 5000
_TOLERANCE = 0.003
# An arc's log odds gain this much for each unit by which x falls along it.
_TILT = 5.0
# A pair with this chance of being wrong counts half. The floor keeps every component connected.
_HALF_TRUSTED, _LEAST_TRUST = 0.03, 0.003


class Opinions(NamedTuple):
    """δ, w, m and t, with a row for each edge. Training passes tensors."""

    difference: np.ndarray
    weight: np.ndarray
    means: np.ndarray
    precisions: np.ndarray


@dataclass(frozen=True)
class Field:
    """The Gaussian field on a graph's edges."""

    graph: Graph
    entries: np.ndarray
    """(edges, 2), as is `ends`."""
    ends: np.ndarray
    prior_unit: np.ndarray

    @classmethod
    def of(cls, graph: Graph, beliefs: Beliefs) -> Self:
        entries = np.c_[beliefs.edges.forward, beliefs.edges.backward]
        ends = graph.arcs.indices[entries[:, ::-1]]
        unit = (_PRIOR_EDGES / graph.sizes).astype(np.float32)[graph.component[ends[:, :1]]]
        return cls(graph, entries, ends, unit)

    def context(self, beliefs: Beliefs) -> np.ndarray:
        """The inputs of `CONTEXT_NAMES`, each scaled to about unit size."""
        graph, component = self.graph, self.graph.component[self.ends[:, 0]]
        # An arc that is not returned leads into a ball about e² times smaller. A third are not, so
        # the mean over all edges must be raised to keep a slope.
        listed = beliefs.probability[self.entries]
        pull = self.sums(4 * (listed - listed[:, ::-1]))
        columns, system = [], None
        for ridge in _RIDGES:
            system = Multigrid(graph.arcs, ridge * graph.out_degree, like=system)
            x = system.solve(pull, tolerance=10 * _TOLERANCE)
            at_ends = x.astype(np.float32)[self.ends]
            spread = np.log(graph.component_means(np.abs(x)) + 0.05).astype(np.float32)
            columns += [*np.asinh(at_ends.T), np.asinh(at_ends[:, 0] - at_ends[:, 1])]
            columns += [spread[component]]
        overall = np.c_[
            graph.component_means(beliefs.edges.surroundings),
            np.log(graph.sizes.clip(max=_MAX_VERTICES) / 1000),
        ]
        return np.c_[(*columns, overall.astype(np.float32)[component])]

    def opinions(self, outputs: np.ndarray) -> Opinions:
        # Sixteen thousand to one either way keeps the system well conditioned.
        scales = 4.0 ** outputs[:, 3:].clip(-7, 7)
        return Opinions(
            outputs[:, 0], scales[:, 0], 4 * outputs[:, 1:3], scales[:, 1:] * self.prior_unit
        )

    def solve(self, opinions: Opinions) -> tuple[np.ndarray, Multigrid]:
        """The volumes, and the matrix of their precision."""
        weights = np.empty(self.graph.arcs.nnz, np.float32)
        weights[self.entries] = opinions.weight[:, None]
        system = Multigrid(with_data(self.graph.arcs, weights), self.sums(opinions.precisions))
        pull = np.outer(opinions.weight * opinions.difference, np.array([1, -1], np.float32))
        wanted = self.sums(pull + opinions.precisions * opinions.means)
        return system.solve(wanted, tolerance=_TOLERANCE), system

    def sums(self, by_end: np.ndarray) -> np.ndarray:
        return np.bincount(self.ends.ravel(), by_end.ravel(), self.graph.n)


def log_volumes(graph: Graph, beliefs: Beliefs) -> np.ndarray:
    """x, with a mean of zero in each component. Time: one more round, and three solves."""
    field = Field.of(graph, beliefs)
    network = load_model(VOLUME_MODEL)
    outputs = np.empty((len(field.ends), OUTPUTS), np.float32)

    def read(start: int, inputs: np.ndarray) -> None:
        outputs[start : start + len(inputs)] = network(inputs)

    visit_edges(beliefs, [field.context(beliefs)], read)
    # On a lattice only the numbering tells the ends apart, and its slight bias would add up.
    outputs[np.equal(*beliefs.edges.surroundings[field.ends.T]).all(axis=1), 0] = 0
    return graph.centered(field.solve(field.opinions(outputs))[0])


def pair_trust(graph: Graph, probability: np.ndarray, log_volume: np.ndarray) -> np.ndarray:
    """`Graph.trust` for each entry, if each vertex lists its k likeliest neighbours.

    Between clusters of unlike density nearly all arcs run one way, and the few that seem to run
    back set the height of the step. So a pair counts only if both its directions are all but
    certain, and an arc into a larger ball has to be surer than others.
    """
    fall = log_volume[entry_rows(graph.arcs)] - log_volume[graph.arcs.indices]
    tilted = expit(logit(probability.clip(1e-7, 1 - 1e-7)) + _TILT * fall.astype(np.float32))
    doubt = np.abs(keep_best(graph.arcs, probability, graph.k)[1] - tilted)
    return (1 / (1 + ((doubt + doubt[graph.mirror]) / _HALF_TRUSTED) ** 2)).clip(_LEAST_TRUST)
