"""Clouds whose density varies over long distances, which undirected edges show worst."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from training.clouds import log_uniform


def population_cloud(rng: Generator, n: int) -> np.ndarray:
    """Measurements of populations that differ in density, and that few edges join."""
    kinds, member = (_counts, _intensities, _skewed_table), _members(rng, n)
    return kinds[rng.choice(len(kinds), p=[0.5, 0.3, 0.2])](rng, member)


def rescaled_populations(rng: Generator, n: int) -> np.ndarray:
    """Populations whose densities owe nothing to their sizes or shapes, joined by doublets.

    Over a common floor of noise, the small and the flat are always the sparse. Real data are
    not so obliging, and a model must not come to rely on it.
    """
    member = _members(rng, n)
    points = (_counts, _intensities)[int(rng.random() < 0.3)](rng, member, doublets=0)
    parts = [part for part in (member == each for each in np.unique(member)) if part.sum() > 10]
    if not parts:
        return points
    radii = [np.median(np.sort(cdist(points[part][:20], points[part]))[:, 10]) for part in parts]
    variety = rng.uniform(0.05, 0.35)
    for part, radius in zip(parts, radii, strict=True):
        centre, scale = points[part].mean(axis=0), np.median(radii) * rng.lognormal(0, variety)
        points[part] = centre + (points[part] - centre) * scale / radius
    mixed = np.flatnonzero(rng.random(n) < log_uniform(rng, 0.005, 0.08))
    share = rng.beta(*[log_uniform(rng, 1, 20)] * 2, (len(mixed), 1))
    points[mixed] += share * (points[rng.integers(n, size=len(mixed))] - points[mixed])
    noise = np.median(radii) * rng.uniform(0, 0.8) / np.sqrt(points.shape[1])
    points[mixed] += rng.normal(0, noise, points[mixed].shape)
    return points


def _counts(rng: Generator, member: np.ndarray, doublets: float = 0.06) -> np.ndarray:
    """Poisson counts, normalised, logged and reduced to principal components, as of genes."""
    genes, n = 160, len(member)
    depth = rng.lognormal(0, rng.uniform(0, 0.7), member.max() + 1)[member]
    depth *= log_uniform(rng, 0.5, 15) * rng.lognormal(0, rng.uniform(0.1, 0.5), n)
    rates = np.exp(rng.normal(0, 1, genes) + _log_profiles(rng, member, genes))
    rates *= (depth / rates.mean(axis=1))[:, None]
    counts = rng.poisson(_with_doublets(rng, rates, doublets))
    logs = np.log1p(counts * log_uniform(rng, 0.5, 20) / (counts.mean(axis=1)[:, None] + 0.01))
    logs -= logs.mean(axis=0)
    if rng.random() < 0.6:
        logs = (logs / (logs.std(axis=0) + 1e-3)).clip(max=10)
    return logs @ np.linalg.eigh(logs.T @ logs)[1][:, -int(log_uniform(rng, 8, 50)) :]


def _intensities(rng: Generator, member: np.ndarray, doublets: float = 0.06) -> np.ndarray:
    """A few markers over a noisy floor, compressed by arcsinh, as in cytometry."""
    markers, n = int(log_uniform(rng, 4, 35)), len(member)
    logs = 1.5 * _log_profiles(rng, member, markers) + rng.normal(0.5, 1, markers)
    logs += rng.normal(0, rng.uniform(0.05, 0.5), logs.shape) + rng.normal(0, 0.2, (n, 1))
    floor = rng.normal(0, log_uniform(rng, 0.05, 1), logs.shape)
    return np.arcsinh(_with_doublets(rng, np.exp(logs), doublets) + floor)


def _skewed_table(rng: Generator, member: np.ndarray) -> np.ndarray:
    """Standardised columns with long tails, some of which are often zero."""
    columns, n = int(log_uniform(rng, 3, 16)), len(member)
    causes = _log_profiles(rng, member, columns) + rng.normal(0, 0.3, (n, columns))
    table = np.exp(causes / causes.std(axis=0) * rng.uniform(0.05, 1.2, columns))
    lowest = np.quantile(table, rng.uniform(0.1, 0.6), axis=0) * (rng.random(columns) < 0.2)
    table = np.maximum(table, lowest * (np.arange(columns) > 1))
    return table / table.std(axis=0)


def _members(rng: Generator, n: int) -> np.ndarray:
    parts = int(log_uniform(rng, 2, 14))
    return rng.choice(parts, n, p=rng.dirichlet(np.full(parts, log_uniform(rng, 0.7, 6))))


def _log_profiles(rng: Generator, member: np.ndarray, width: int) -> np.ndarray:
    """Each population branches off an earlier one, and varies along a few axes of its own."""
    active, effect = min(rng.uniform(0.1, 0.4) + 2 / width, 1), log_uniform(rng, 0.5, 2)

    def changes(count: int) -> np.ndarray:
        return effect * rng.standard_normal((count, width)) * (rng.random((count, width)) < active)

    centres, profiles = [np.zeros(width)], np.empty((len(member), width))
    variation = log_uniform(rng, 0.08, 0.5)
    for part in range(member.max() + 1):
        size, axes = np.sum(member == part), rng.integers(1, 8)
        parent, branch = centres[rng.integers(len(centres))], changes(1)[0] * rng.lognormal(0, 0.4)
        centres.append(parent + branch)
        # Some are still on their way from the parent.
        progress = rng.beta(rng.uniform(1, 4), 0.7, (size, 1)) if rng.random() < 0.25 else 1
        spread = variation * rng.lognormal(0, 0.5) / np.arange(1, axes + 1) ** 0.5
        own = rng.normal(0, spread, (size, axes)) @ changes(axes)
        profiles[member == part] = parent + progress * branch + own
    return profiles


def _with_doublets(rng: Generator, amounts: np.ndarray, most: float) -> np.ndarray:
    """A few rows hold part of another, and so lie between populations."""
    mixed = rng.random(len(amounts)) < most * log_uniform(rng, 0.03, 1)
    others = rng.integers(len(amounts), size=mixed.sum())
    amounts[mixed] += rng.random((len(others), 1)) * amounts[others]
    return amounts
