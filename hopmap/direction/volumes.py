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
from scipy.sparse import csr_array
from scipy.special import expit, logit

from hopmap.direction.learned import Beliefs, visit_edges
from hopmap.direction.messages import INPUTS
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
    *("mean degree", "mean overlap", "log n", "doubt"),
)

# Of the two plain solves that the network starts from, as shares of the degree. They carry
# differences for about three steps, and for about twenty.
_RIDGES = (0.1, 0.002)
# The prior of a whole component weighs about as much as this many edges for each of its k.
_PRIOR_EDGES = 6.0
# The largest graphs that the networks saw.
_MAX_VERTICES = 5000
# The level of a cluster that few edges hold has little energy, and a looser solve misses it.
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


class _Context(NamedTuple):
    """What two plain solves say of an edge's surroundings."""

    volumes: list[np.ndarray]
    spreads: list[np.ndarray]
    """By component, as is `overall`."""
    overall: np.ndarray
    component: np.ndarray

    @classmethod
    def of(cls, graph: Graph, beliefs: Beliefs) -> Self:
        # An arc that is not returned leads into a ball about e² times smaller. A third are not, so
        # the mean over all edges must be raised to keep a slope.
        listed, ones = with_data(graph.arcs, beliefs.probability), np.ones(graph.n)
        pull = 4 * (listed @ ones - ones @ listed)
        volumes, spreads, system = [], [], None
        links = with_data(graph.arcs, np.ones(graph.arcs.nnz, np.float32))
        for ridge in _RIDGES:
            system = Multigrid(links, ridge * graph.out_degree, like=system)
            x = system.solve(pull, tolerance=_TOLERANCE)
            volumes.append(x.astype(np.float32))
            spreads.append(np.log(graph.component_means(np.abs(x)) + 0.05))
        # Arcs that weights or a layout have made surer are shrunk less toward each other.
        overall = np.c_[
            graph.component_means(beliefs.edges.surroundings),
            np.log(graph.sizes.clip(max=_MAX_VERTICES) / 1000),
            np.log(_doubt(graph, beliefs) + 0.05),
        ]
        return cls(volumes, spreads, overall, graph.component)

    def at(self, ends: np.ndarray) -> np.ndarray:
        """The inputs of `CONTEXT_NAMES` for the edges with these ends, each of about unit size."""
        component, columns = self.component[ends[:, 0]], []
        for x, spread in zip(self.volumes, self.spreads, strict=True):
            at_i, at_j = x[ends.T]
            columns += [*np.asinh([at_i, at_j, at_i - at_j]), spread[component]]
        return np.stack([*columns, *self.overall[component].T], axis=1, dtype=np.float32)


class _Terms(NamedTuple):
    """The normal equations, with a value for each entry of the graph."""

    weights: np.ndarray
    precisions: np.ndarray
    wanted: np.ndarray

    @classmethod
    def empty(cls, graph: Graph) -> Self:
        return cls(*(np.empty(graph.arcs.nnz, np.float32) for _ in cls._fields))

    def summed(self, graph: Graph) -> tuple[csr_array, np.ndarray, np.ndarray]:
        """The arguments of `_solve`."""
        weights, precisions, wanted = (with_data(graph.arcs, each) for each in self)
        return weights, precisions.sum(axis=1), wanted.sum(axis=1)


@dataclass(frozen=True)
class Field:
    """The Gaussian field on a block of a graph's edges, or on all, as training takes it."""

    graph: Graph
    entries: np.ndarray
    """(edges, 2), as is `ends`."""
    ends: np.ndarray
    prior_unit: np.ndarray

    @classmethod
    def of(cls, graph: Graph, beliefs: Beliefs, block: slice = slice(None)) -> Self:
        entries = np.stack([beliefs.edges.forward[block], beliefs.edges.backward[block]], axis=1)
        ends = graph.arcs.indices[entries[:, ::-1]]
        component = graph.component[ends[:, :1]]
        unit = _PRIOR_EDGES / (graph.starts[component + 1] - graph.starts[component])
        return cls(graph, entries, ends, unit.astype(np.float32))

    def context(self, beliefs: Beliefs) -> np.ndarray:
        return _Context.of(self.graph, beliefs).at(self.ends)

    def opinions(self, outputs: np.ndarray) -> Opinions:
        # Sixteen thousand to one either way keeps the system well conditioned.
        scales = 4.0 ** outputs[:, 3:].clip(-7, 7)
        return Opinions(
            outputs[:, 0], scales[:, 0], 4 * outputs[:, 1:3], scales[:, 1:] * self.prior_unit
        )

    def write(self, opinions: Opinions, terms: _Terms) -> None:
        pull = np.outer(opinions.weight * opinions.difference, np.array([1, -1], np.float32))
        terms.weights[self.entries] = opinions.weight[:, None]
        terms.precisions[self.entries] = opinions.precisions
        terms.wanted[self.entries] = pull + opinions.precisions * opinions.means

    def solve(self, opinions: Opinions) -> tuple[np.ndarray, Multigrid]:
        """From opinions on all edges, the volumes and the matrix of their precision."""
        self.write(opinions, terms := _Terms.empty(self.graph))
        return _solve(*terms.summed(self.graph))


def log_volumes(graph: Graph, beliefs: Beliefs) -> np.ndarray:
    """x, with a mean of zero in each component. Time: one more round, and three solves."""
    weights, precision, wanted = _read_terms(graph, beliefs).summed(graph)
    # The prior has noise of its own, which would set like clusters apart. As much weight again on
    # the component's common level does best on held-out simulations. Sure arcs need none, and
    # where lists overlap as on a plane it would only flatten the trends.
    overlap = graph.component_means(beliefs.edges.surroundings[:, 1])
    share = _doubt(graph, beliefs).clip(max=1) * (0.7 - overlap).clip(0, 1)
    for each in (precision, wanted):
        each += (share * graph.component_means(each))[graph.component]
    return graph.centered(_solve(weights, precision, wanted)[0])


def _doubt(graph: Graph, beliefs: Beliefs) -> np.ndarray:
    """By component, the variance of who lists whom, over what the links alone usually leave."""
    variance = with_data(graph.arcs, beliefs.probability * (1 - beliefs.probability))
    return graph.component_means(variance.sum(axis=1) / graph.k) / 0.04


def _read_terms(graph: Graph, beliefs: Beliefs) -> _Terms:
    context, network = _Context.of(graph, beliefs), load_model(VOLUME_MODEL)
    terms = _Terms.empty(graph)

    def read(block: slice, inputs: np.ndarray) -> None:
        field = Field.of(graph, beliefs, block)
        inputs[:, INPUTS:] = context.at(field.ends)
        outputs = network(inputs)
        # On a lattice only the numbering tells the ends apart, and its slight bias would add up.
        outputs[np.equal(*beliefs.edges.surroundings[field.ends.T]).all(axis=1), 0] = 0
        field.write(field.opinions(outputs), terms)

    visit_edges(beliefs.edges, beliefs.states, beliefs.row_means, len(CONTEXT_NAMES), read)
    return terms


def _solve(
    weights: csr_array, precision: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, Multigrid]:
    system = Multigrid(weights, precision)
    return system.solve(wanted, tolerance=_TOLERANCE), system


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
