"""Neighbourhood sizes from the direction of the arcs, which point toward density."""

import math

import numpy as np
from scipy.sparse import csr_array

from hopmap.errors import NotConverged
from hopmap.graph.structure import INWARD, MUTUAL, OUTWARD, Graph, entry_rows, with_data
from hopmap.runtime.kernels import in_parallel, kernel
from hopmap.runtime.progress import Progress, portion
from hopmap.solvers.bands import Bands, list_lengths, split_into_bands
from hopmap.solvers.multigrid import Multigrid

# Without it, a vertex or a cluster that nobody lists back would sink for ever.
_PSEUDOCOUNT = 0.005
_WIDEST_LEAD = math.log(1 + 1 / _PSEUDOCOUNT)
_SETTLED = 0.03
_MAX_STEPS = 100


def balance_bands(graph: Graph, dimension: float, progress: Progress) -> Bands:
    """The bands of log p = v d / (d + 2) + log k_i, where v is the strength of `fit_strengths`.

    v would be −d log r if one-way arcs were as long as others. But they reach the rim of the
    ball, where the mean square distance is (d + 2) / d times that inside it. Recovered arcs
    that no layout confirms are too unsure to rank, and bring volumes of their own.
    """
    if graph.log_volume is None or graph.confirmed:
        rough = fit_strengths(graph, portion(progress, 0, 0.7)) * dimension / (dimension + 2)
    else:
        rough = -graph.log_volume
    rough += np.log(list_lengths(graph))
    return split_into_bands(graph, rough, dimension=dimension, progress=portion(progress, 0.7, 1))


def fit_strengths(graph: Graph, progress: Progress) -> np.ndarray:
    """Treat each arc as a match that its target wins, and fit Bradley–Terry strengths v.

        maximise Σ w_ij (A_ij + ε) log σ(v_j − v_i)

    The sum is over linked pairs in both orders, w is their weight and ε a pseudocount for the
    loser. The random walk of Hashimoto, Sun and Jaakkola (2015) is one fixed-point step toward
    this optimum. The problem is convex, and each Newton step is a Laplacian solve. Time: O(nk).
    """
    union = graph.union
    outcome = _outcomes(graph)
    weight = _weights(graph, outcome)

    def derivatives(strength: np.ndarray) -> tuple[np.ndarray, csr_array]:
        gradient, curvature = np.empty(graph.n), np.empty(union.nnz, np.float32)
        matches = union.indptr, union.indices, outcome, weight, strength
        in_parallel(_differentiate, graph.n, *matches, gradient, curvature, work=10 * union.nnz)
        return graph.centered(gradient), with_data(union, curvature)

    # The in-degree is right for the outliers, which Newton's method is slowest to move.
    strength = np.log(graph.in_degree / graph.k + _PSEUDOCOUNT)
    gradient, curvature = derivatives(strength)
    ground = graph.grounding
    hessian = Multigrid(curvature, ground)
    for done in range(1, _MAX_STEPS):
        step = graph.centered(hessian.solve(gradient, tolerance=0.1))
        progress(1 - 0.7**done)
        if np.abs(step).max() < _SETTLED:
            return graph.centered(strength + step)
        ascent = gradient @ step
        gradient, curvature = derivatives(strength + step)
        while gradient @ step < -ascent / 2:
            step /= 2
            ascent /= 2
            gradient, curvature = derivatives(strength + step)
        strength += step
        hessian = hessian.reweighted(curvature, ground)
    raise NotConverged(f"the density was still unsettled after {_MAX_STEPS} steps")


def _outcomes(graph: Graph) -> np.ndarray:
    """The data of `graph.union`, but a vertex whose list is missing draws all its matches."""
    union, missing = graph.union, graph.out_degree == 0
    if not missing.any():
        return union.data
    return np.where(missing[entry_rows(union)] | missing[union.indices], MUTUAL, union.data)


def _weights(graph: Graph, outcome: np.ndarray) -> np.ndarray:
    """One for a one-way arc, and for a mutual pair the inverse of its relative overlap.

    A pair with few neighbours in common lies near the rim of both balls, so it is mutual only if
    their radii agree. A close pair is mutual whatever they are.
    """
    overlap = graph.shared.astype(np.float32) + 1
    bounds = graph.union.indptr[graph.starts]
    entries = np.diff(bounds)[graph.sizes > 1]
    typical = np.add.reduceat(overlap, bounds[: len(entries)], dtype=np.float64) / entries
    return np.where(outcome == MUTUAL, np.repeat(typical.astype(np.float32), entries) / overlap, 1)


@kernel
def _differentiate(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    outcome: np.ndarray,
    weight: np.ndarray,
    strength: np.ndarray,
    gradient: np.ndarray,
    curvature: np.ndarray,
) -> None:
    """The gradient of the log likelihood, and the weights of the Laplacian that is its Hessian."""
    for i in range(start, stop):
        surplus = 0.0
        for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            # 1 if i won outright, −1 if it lost, and 0 for a draw.
            result = (outcome[entry] == INWARD) - (outcome[entry] == OUTWARD)
            played = weight[entry] * (2 - abs(result) + 2 * _PSEUDOCOUNT)
            lead = strength[i] - strength[np.uint32(indices[entry])]
            upset = 1 / (1 + math.exp(abs(lead)))
            pull = weight[entry] * result / 2 - played * math.copysign(0.5 - upset, lead)
            surplus += pull
            # Far from a match's own optimum its curvature vanishes, and a step would be boundless.
            # The slope of the chord to that optimum takes over there.
            chord = abs(pull) / (abs(lead - result * _WIDEST_LEAD) + 1)
            curvature[entry] = max(played * upset * (1 - upset), chord)
        gradient[i] = surplus
