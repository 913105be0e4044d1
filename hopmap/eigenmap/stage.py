"""The Laplacian eigenmap (Belkin and Niyogi, 2003)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array

from hopmap.eigenmap.summary import EigenmapSummary, Laplacian, SweepStep
from hopmap.findings import Findings
from hopmap.graph.structure import Graph, diagonal_block, with_data
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.solvers.arrangement import aligned, side_by_side, with_fixed_signs
from hopmap.solvers.lobpcg import lobpcg
from hopmap.solvers.multigrid import Multigrid

_DENSE_SIZE = 300


@dataclass(frozen=True)
class Eigenmap:
    coordinates: np.ndarray
    eigenvalues: list[float]
    """Those of the largest component."""


def run(found: Findings, progress: Progress) -> EigenmapSummary:
    options, linked = found.options, found.linked
    solve = partial(
        eigenmap, n_components=options.n_components, laplacian=options.laplacian, seed=options.seed
    )
    sweep, steps = list(dict.fromkeys(options.sweep)), []
    share = 1 / (1 + len(sweep))
    main = solve(linked.graph, progress=portion(progress, 0, share))
    for done, k in enumerate(sweep, 1):
        graph, vertex = linked.graph_at(k)
        other = solve(graph, progress=portion(progress, done * share, (done + 1) * share))
        found.sweep[k] = aligned(other.coordinates[vertex], main.coordinates, scaling=True)
        steps.append(SweepStep(k=k, eigenvalues=other.eigenvalues))
    found.columns["eigenmap"] = main.coordinates
    return EigenmapSummary(laplacian=options.laplacian, eigenvalues=main.eigenvalues, sweep=steps)


def eigenmap(
    graph: Graph,
    *,
    n_components: int,
    laplacian: Laplacian,
    seed: int,
    progress: Progress = unreported,
) -> Eigenmap:
    """The lowest non-constant solutions of Lf = λBf in each component, with fᵀBf = 1.

    L = D − W, W is the 0/1 union graph, and B is D if `normalized`, else the identity.
    The smaller components are then shrunk and set beside the largest. One with too few vertices
    for all the columns has zeros in the rest. Time: O(edges · n_components) a step.
    """
    rng = np.random.default_rng(seed)
    weights = with_data(graph.union, np.ones(graph.union.nnz, np.float32))
    coordinates = np.zeros((graph.n, n_components))
    for part, size in zip(graph.components(), graph.sizes, strict=True):
        if size == 1:
            break
        block = diagonal_block(weights, part)
        mass = np.diff(block.indptr).astype(float) if laplacian == "normalized" else np.ones(size)
        count = min(n_components, size - 1)
        if size <= max(_DENSE_SIZE, 12 * count):
            values, vectors = _solve_densely(block, mass, count)
        else:
            report = portion(progress, part.start / graph.n, part.stop / graph.n)
            values, vectors = lobpcg(Multigrid(block), mass, count, rng, report)
        if part.start == 0:
            eigenvalues, spread = values.tolist(), vectors.std() / size**0.5
        coordinates[part, :count] = with_fixed_signs(vectors) * (spread * size**0.5 / vectors.std())
        progress(part.stop / graph.n)
    return Eigenmap(side_by_side(graph, coordinates), eigenvalues)


def _solve_densely(
    weights: csr_array, mass: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    matrix = -weights.toarray().astype(float)
    np.fill_diagonal(matrix, np.diff(weights.indptr))
    scale = mass[:, None] ** -0.5
    values, vectors = eigh(scale * matrix * scale.T, subset_by_index=(1, count), check_finite=False)
    return values, scale * vectors
