"""The lowest eigenvectors of a graph Laplacian."""

import numpy as np

from hopmap.errors import NotConverged
from hopmap.runtime.progress import Progress
from hopmap.solvers.multigrid import Multigrid

_TOLERANCE = 2e-5
_MAX_STEPS = 3000


def lobpcg(
    laplacian: Multigrid, mass: np.ndarray, count: int, rng: np.random.Generator, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """LOBPCG (Knyazev, 2001) on z = √B f, with a multigrid cycle T ≈ L⁻¹ as preconditioner.

    A random start has a share of every eigenvector, so that none is skipped. A vector has
    converged when its residual r has rᵀTr ≤ tolerance² · λ, which, unlike ‖r‖, is as strict for
    the tiny eigenvalues of a long line or a narrow bridge as for any other.
    """
    # Spare vectors keep an eigenvalue just above the wanted ones from slowing them down.
    width = count + max(2, count // 4)
    root = np.sqrt(mass)
    constant = root / np.linalg.norm(root)
    # Rows hold the current vectors, their preconditioned residuals, and the last steps.
    basis, image = np.zeros((2, 3 * width, len(mass)))
    current, corrections, steps = (slice(i * width, (i + 1) * width) for i in range(3))
    residual = rng.standard_normal((width, len(mass)))
    residual -= np.outer(residual @ constant, constant)
    values, worst = np.zeros(width), np.inf
    for _ in range(_MAX_STEPS):
        correction = laplacian.cycle(np.multiply(residual.T, root[:, None], order="C"))
        correction -= mass @ correction / mass.sum()
        np.multiply(correction.T, root, out=basis[corrections])
        if values.any():
            energy = np.einsum("ij,ij->i", residual[:count], basis[corrections][:count])
            worst = min(worst, error := np.sqrt(np.abs(energy / values[:count]).max()))
            if error <= _TOLERANCE:
                return values[:count], (basis[:count] / root).T
            progress(max(0, np.log(worst) / np.log(_TOLERANCE)))
        np.divide((laplacian @ correction).T, root, out=image[corrections])
        del correction
        values, mixture = _rayleigh_ritz(basis @ basis.T, basis @ image.T, width)
        for rows in (basis, image):
            rows[steps] = mixture[width:].T @ rows[width:]
            np.add(mixture[current].T @ rows[current], rows[steps], out=rows[current])
        np.subtract(image[current], values[:, None] * basis[current], out=residual)
    raise NotConverged(
        f"the eigenmap had not converged after {_MAX_STEPS} steps; leave it out of compute, or "
        "try the other laplacian"
    )


def _rayleigh_ritz(
    gram: np.ndarray, energy: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The lowest solutions of energy·c = λ·gram·c, where gram may be singular."""
    lengths = np.sqrt(gram.diagonal())
    scale = 1 / np.where(lengths > 0, lengths, np.inf)[:, None]
    sizes, axes = np.linalg.eigh(scale * gram * scale.T)
    independent = sizes > 1e-11
    whitening = scale * axes[:, independent] / np.sqrt(sizes[independent])
    values, vectors = np.linalg.eigh(whitening.T @ (energy + energy.T) @ whitening / 2)
    return values[:count], whitening @ vectors[:, :count]
