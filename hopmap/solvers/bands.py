"""Filter a rough log density band by band, with gains that suit each place in the graph.

A rough estimate errs in three ways. It holds sampling noise, which calls for damping its fine
bands. It is an average over a ball, which in high dimension calls for boosting them. And it sags
at a boundary. Which of these prevails shows in the bands themselves and in the links around a
vertex, so a small network reads those and sets the gains. `training.density` fits it.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hopmap.graph.structure import INWARD, MUTUAL, Graph, with_data
from hopmap.models.mlp import MLP, load_model
from hopmap.runtime.progress import Progress
from hopmap.runtime.threads import by_blocks

Filter = Literal["radius", "relative", "refined", "absolute"]
"""What comes out: log(k / rᵈ), or the log density: from strengths, from refined radii, or from
distances."""

# Each band is about twice as wide as the one before.
_CYCLES = (1, 2, 4, 8, 16, 32)
# A one-way arc may lead into another cluster, but is all that an outlier has.
_ONE_WAY_WEIGHT = 0.1
# A vertex this far below its ball is a stray, whose depth must not drag its neighbours down.
_DEEPEST_PIT = 20


@dataclass(frozen=True)
class Bands:
    """A rough log density taken apart. Nothing but `rough` depends on its level."""

    rough: np.ndarray
    terms: np.ndarray
    """(n, m) what a correction is made of: bands, signs of bias, and a constant."""
    local: np.ndarray
    """A row of evidence for each vertex."""
    overall: np.ndarray
    """A row of evidence for each component."""
    component: np.ndarray

    def evidence(self, rows: slice | np.ndarray) -> np.ndarray:
        return np.hstack([self.local[rows], self.overall[self.component[rows]]])

    def filtered(self, network: MLP) -> np.ndarray:
        """rough_i + Σ_m gain_m(evidence_i) · term_im."""

        def correction(rows: slice) -> np.ndarray:
            return np.einsum("im,im->i", network(self.evidence(rows)), self.terms[rows])

        return self.rough + by_blocks(correction, len(self.rough))


def load_filter(name: Filter) -> MLP:
    return load_model(f"density_{name}")


def list_lengths(graph: Graph) -> np.ndarray:
    """How many points lie in each vertex's ball. A missing list is taken to be a full one."""
    return np.where(graph.out_degree > 0, graph.out_degree, graph.k)


def split_into_bands(
    graph: Graph,
    rough: np.ndarray,
    *,
    dimension: float,
    crowding: np.ndarray | None = None,
    progress: Progress,
) -> Bands:
    """`crowding`, known only from distances, is one more sign of bias. Time: O(nk)."""
    arcs = with_data(graph.arcs, np.ones(graph.arcs.nnz, np.float32))
    ball_size = (graph.out_degree + 1).astype(np.float32)

    def ball_mean(values: np.ndarray) -> np.ndarray:
        return (arcs @ values + values) / ball_size

    values = graph.centered(np.maximum(rough, ball_mean(rough) - _DEEPEST_PIT)).astype(np.float32)
    hubness = np.log((graph.in_degree + 1) / ball_mean(list_lengths(graph) + 1), dtype=np.float32)
    signs = [values - ball_mean(values), hubness] + ([] if crowding is None else [crowding])
    terms = [*_diffusion_bands(graph, values, progress), *signs, *map(ball_mean, signs)]
    overlap, returned = _link_shares(graph)
    # Each input is brought to about unit size. asinh tames the outliers of a band, and the
    # offsets under the logarithms keep a vertex or a component with no overlap finite.
    local = np.array([*np.asinh(2 * np.array(terms)), np.log(overlap + 0.02) + 1, 2 * returned - 1])
    local = local.astype(np.float32).T
    moments = np.array([hubness, hubness**2, hubness**2 * hubness, hubness * local[:, 0], overlap])
    is_guessed = graph.recovered and not graph.confirmed
    overall = np.c_[
        np.log(graph.component_means(np.abs(local)) + 0.01),
        graph.component_means(moments.T),
        np.log(graph.sizes),
        np.tile([np.log(graph.k), np.log(dimension), is_guessed], (len(graph.sizes), 1)),
    ]
    return Bands(
        rough=rough,
        terms=np.array([*terms, np.ones(graph.n)], np.float32).T,
        local=local,
        overall=overall.astype(np.float32),
        component=graph.component,
    )


def _diffusion_bands(graph: Graph, values: np.ndarray, progress: Progress) -> list[np.ndarray]:
    """What ever longer diffusion takes from `values`, and what it leaves.

    In one dimension the recurrence builds a box filter, so a cycle of m steps spreads as far as
    m²/3 plain ones would.
    """
    one, one_way = np.float32(1), np.float32(_ONE_WAY_WEIGHT)
    weights = with_data(graph.union, np.where(graph.union.data == MUTUAL, one, one_way))
    share = 1 / (weights @ np.ones_like(values) + 1)
    bands = []
    for steps in _CYCLES:
        start = previous = values
        for step in range(steps):
            momentum = (4 * step + 2) / (2 * step + 3)
            spread = (weights @ values + values) * share
            previous, values = values, previous + momentum * (spread - previous)
        bands.append(start - values)
        progress(steps / _CYCLES[-1])
    return [*bands, graph.centered(values).astype(np.float32)]


def _link_shares(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """How much of its list each vertex shares with those it lists, and how many list it back."""
    union, listed = graph.union, list_lengths(graph)
    shared = with_data(union, graph.shared * (union.data != INWARD)).sum(axis=1)
    returned = graph.out_degree + graph.in_degree - np.diff(union.indptr)
    return shared / listed**2, returned / listed
