"""Random point clouds whose dimension is known."""

import numpy as np
from numpy.random import Generator
from scipy.stats.qmc import Halton


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_dimension(rng: Generator) -> int:
    return int(log_uniform(rng, 1.3, 13) if rng.random() < 0.6 else log_uniform(rng, 4, 80))


def clean_cloud(rng: Generator, n: int, d: int) -> np.ndarray:
    """A smooth or piecewise smooth density on a manifold of dimension d."""
    shapes = (_box, normal, _sphere, _ball, _torus, uneven_box, _mixture, _roll, _bent, _islands)
    shapes += (_crowded_sphere,)
    shares = np.array([4, 4, 2.5, 1, 1, 4, 4, 1, 1.5, 1, 1.5])
    return shapes[rng.choice(len(shapes), p=shares / shares.sum())](rng, n, d)


def regular_cloud(rng: Generator, n: int, d: int) -> np.ndarray:
    """Points more even than chance makes them: a lattice, perhaps shaken, or a Halton sequence."""
    if rng.random() < 0.1:
        return Halton(d, rng=rng).random(n)
    side = int(np.ceil(n ** (1 / d)))
    points = np.stack(np.unravel_index(np.arange(n), (side,) * d), axis=1).astype(float)
    if d == 2 and rng.random() < 0.3:  # Hexagonal.
        points = np.c_[points[:, 0] * np.sqrt(0.75), points[:, 1] + points[:, 0] % 2 / 2]
    elif rng.random() < 0.2:
        points *= rng.uniform(0.6, 1, d)
    if rng.random() < 0.35:
        points += rng.normal(0, log_uniform(rng, 0.01, 0.4), points.shape)
    if d <= 2 and rng.random() < 0.3:  # A ring or a torus.
        angles = 2 * np.pi * points / side
        points = np.c_[np.cos(angles), np.sin(angles)]
    # The order decides which of several tied neighbours are listed.
    return rng.permutation(points) if rng.random() < 0.5 else points


def _box(rng: Generator, n: int, d: int) -> np.ndarray:
    return rng.random((n, d))


def normal(rng: Generator, n: int, d: int) -> np.ndarray:
    return rng.standard_normal((n, d))


def _sphere(rng: Generator, n: int, d: int) -> np.ndarray:
    return unit_rows(normal(rng, n, d + 1))


def _crowded_sphere(rng: Generator, n: int, d: int) -> np.ndarray:
    return unit_rows(normal(rng, n, d + 1) + rng.uniform(0.2, 2))


def _ball(rng: Generator, n: int, d: int) -> np.ndarray:
    return _sphere(rng, n, d + 1)[:, :d]


def _torus(rng: Generator, n: int, d: int) -> np.ndarray:
    if d > 6:  # Samples of our sizes do not resolve more circles than this.
        return _sphere(rng, n, d)
    angles = 2 * np.pi * _box(rng, n, d)
    return np.c_[np.cos(angles), np.sin(angles)]


def uneven_box(rng: Generator, n: int, d: int) -> np.ndarray:
    """A box or a Gaussian, some of whose axes are skewed, stepped, split or stretched."""
    points = _box(rng, n, d) if rng.random() < 0.6 else 0.3 * normal(rng, n, d)
    for axis in range(1 if rng.random() < 0.6 else rng.integers(1, d + 1)):
        side = rng.random(n) < rng.uniform(0.2, 0.8)
        points[:, axis] = [
            (rng.random(n) + side) / 2,
            (rng.standard_normal(n) + rng.uniform(2, 5) * side) * rng.uniform(0.2, 0.7),
            rng.gamma(rng.uniform(1, 4), 0.25, n),
            rng.beta(*rng.uniform(0.7, 4, 2), n),
            rng.laplace(0, 0.25, n),
            points[:, axis] * rng.uniform(1, 3),
        ][rng.integers(6)]
    return points


def _mixture(rng: Generator, n: int, d: int) -> np.ndarray:
    parts = int(log_uniform(rng, 2, 9))
    part = memberships(rng, n, parts, evenness=8)
    centres = normal(rng, parts, d) * log_uniform(rng, 1, 5) / np.sqrt(d)
    return centres[part] + rng.uniform(0.3, 1.1, (parts, 1))[part] * normal(rng, n, d)


def _roll(rng: Generator, n: int, d: int) -> np.ndarray:
    start = rng.uniform(2, 6)
    angle = start + rng.uniform(4, 11) * rng.random(n)
    width = rng.uniform(10, 30)
    return np.c_[angle * np.cos(angle), angle * np.sin(angle), width * _box(rng, n, d - 1)]


def _bent(rng: Generator, n: int, d: int) -> np.ndarray:
    flat = uneven_box(rng, n, d)
    waves = np.sin(flat @ normal(rng, d, 3) * rng.uniform(1, 5) / np.sqrt(d))
    return np.c_[flat, rng.uniform(0.1, 0.5) * waves]


def _islands(rng: Generator, n: int, d: int) -> np.ndarray:
    points = (_box, normal, _sphere)[rng.integers(3)](rng, n, d)
    points[:, 0] += 30 * memberships(rng, n, int(log_uniform(rng, 2, 3 + n / 30)), evenness=5)
    return points


def memberships(rng: Generator, n: int, parts: int, *, evenness: float) -> np.ndarray:
    return rng.choice(parts, n, p=rng.dirichlet(np.full(parts, evenness)))


def unit_rows(points: np.ndarray) -> np.ndarray:
    return points / np.linalg.norm(points, axis=1, keepdims=True)
