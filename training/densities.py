"""Random distributions whose density is known, from which the density filters learn."""

import numpy as np
from scipy import stats
from scipy.special import gammaln, logsumexp

from training.clouds import log_uniform

Sample = tuple[np.ndarray, np.ndarray]
"""Points, and the log density at each."""

_MARGINALS = [
    stats.uniform(-1.7, 3.4),
    stats.norm(),
    stats.logistic(0, 0.55),
    stats.laplace(0, 0.7),
    stats.expon(),
    stats.gamma(3, scale=0.6),
    stats.beta(2, 2, -2.2, 4.4),
]


def known_density(rng: np.random.Generator, n: int, d: int) -> Sample:
    """n points on a d-dimensional manifold."""
    family = rng.choice([_mixture, _product, _landscape], p=[0.45, 0.25, 0.3])
    points, log_density = family(rng, n, d)
    return _rolled(rng, points) if rng.random() < 0.15 else points, log_density


def distant_clusters(rng: np.random.Generator, n: int, d: int) -> Sample:
    """A chain of round clusters that only their tails join, so that few arcs set their levels."""
    count = rng.choice([2, 2, 3, 4])
    widths = np.exp(rng.uniform(0, 0.6) * rng.standard_normal(count))
    steps = rng.standard_normal((count, d))
    gaps = (widths + np.roll(widths, 1)) * rng.uniform(2.3, 4, count)
    centres = np.cumsum(steps * (gaps / np.linalg.norm(steps, axis=1))[:, None], axis=0)
    shares = rng.dirichlet(np.full(count, 6))
    member = rng.choice(count, n, p=shares)
    points = centres[member] + widths[member, None] * rng.standard_normal((n, d))
    logs = stats.norm.logpdf(points[:, None], centres, widths[:, None]).sum(axis=2)
    return points, logsumexp(logs, b=shares, axis=1)


def _mixture(rng: np.random.Generator, n: int, d: int) -> Sample:
    """Round or stretched clusters, with light or heavy tails, that may overlap."""
    count = int(log_uniform(rng, 1, 60 if 1 < d <= 3 and rng.random() < 0.3 else 8))
    spread = rng.uniform(0.5, 3.5) * count ** (1 / max(d, 2)) / np.sqrt(2 * d)
    variety = rng.uniform(0, 1.2) / d**0.3
    stretch = rng.choice([0, rng.uniform(0, 0.6)])
    freedom = rng.choice([np.inf, log_uniform(rng, 3, 30)], p=[0.7, 0.3])
    clusters = []
    for _ in range(count):
        widths = np.exp(variety * rng.standard_normal() + stretch * rng.standard_normal(d))
        axes = np.linalg.qr(rng.standard_normal((d, d)))[0] * widths
        centre = spread * rng.standard_normal(d)
        clusters.append(stats.multivariate_t(centre, axes @ axes.T, df=freedom))
    shares = rng.dirichlet(np.full(count, 3))
    parts = zip(clusters, rng.multinomial(n, shares), strict=True)
    points = np.vstack([c.rvs(size, random_state=rng).reshape(-1, d) for c, size in parts if size])
    log_densities = [cluster.logpdf(points) for cluster in clusters]
    return points, logsumexp(log_densities, b=shares[:, None], axis=0)


def _product(rng: np.random.Generator, n: int, d: int) -> Sample:
    """Independent axes: a few with clusters, the rest of one shape, which may have hard edges."""
    lumpy = min(d, rng.integers(3))
    marginal = _MARGINALS[rng.integers(len(_MARGINALS)) if rng.random() < 0.7 else 0]
    plain = marginal.rvs((n, d - lumpy), random_state=rng)
    axes = [_mixture(rng, n, 1) for _ in range(lumpy)]
    orders = [rng.permutation(n) for _ in axes]
    columns = [axis[order] / axis.std() for (axis, _), order in zip(axes, orders, strict=True)]
    log_density = marginal.logpdf(plain).sum(axis=1)
    for (axis, log_marginal), order in zip(axes, orders, strict=True):
        log_density += log_marginal[order] + np.log(axis.std())
    widths = np.exp(rng.uniform(0, 0.4) * rng.standard_normal(d))
    widths[:lumpy] *= log_uniform(rng, 1, 5)
    return np.hstack([*columns, plain]) * widths, log_density - np.log(widths).sum()


def _landscape(rng: np.random.Generator, n: int, d: int) -> Sample:
    """Hills or terraces on a box, a ball or a sphere."""
    candidates, log_volume = _even(rng, 25 * n, d)
    waves = rng.integers(1, 7)
    frequency = log_uniform(rng, 0.4, 10 / d**0.7) / np.sqrt(candidates.var(axis=0).sum())
    phase = candidates @ rng.normal(0, frequency, (candidates.shape[1], waves))
    height = np.sin(phase + rng.uniform(0, 2 * np.pi, waves)).sum(axis=1)
    height = (height - height.mean()) / height.std()
    if rng.random() < 0.35:
        height = 2.0 * (height > rng.normal(0, 0.5))
    height *= rng.choice([0, rng.uniform(0.1, 1.1)], p=[0.15, 0.85])
    height = np.minimum(height, logsumexp(height) - np.log(1.5 * n))
    # Keeping each candidate with a chance in proportion to its density leaves a Poisson sample.
    kept = np.argsort(np.log(rng.random(len(height))) - height)[:n]
    return candidates[kept], height[kept] - np.log(np.exp(height).mean()) - log_volume


def _even(rng: np.random.Generator, n: int, d: int) -> tuple[np.ndarray, float]:
    """Uniform points on a box, a ball or a sphere, and the log of its volume."""
    shape = rng.choice(["box", "ball", "sphere"], p=[0.5, 0.2, 0.3])
    if shape == "box":
        sides = np.exp(rng.uniform(0, 1 / d**0.5) * rng.standard_normal(d))
        return rng.random((n, d)) * sides, np.log(sides).sum()
    points = rng.standard_normal((n, d + (1 if shape == "sphere" else 2)))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    if shape == "sphere":
        return points, np.log(2) + (d + 1) / 2 * np.log(np.pi) - gammaln((d + 1) / 2)
    return points[:, :d], d / 2 * np.log(np.pi) - gammaln(d / 2 + 1)


def _rolled(rng: np.random.Generator, points: np.ndarray) -> np.ndarray:
    """Bend the first axis into an arc, which keeps lengths and so densities."""
    radius = np.ptp(points[:, 0]) / rng.uniform(1, 5)
    angle = points[:, 0] / radius
    return np.c_[radius * np.cos(angle), radius * np.sin(angle), points[:, 1:]]
