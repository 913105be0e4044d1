"""Random point clouds: clean ones whose dimension is known, and messy ones like real data."""

import numpy as np
from numpy.random import Generator
from scipy.stats.qmc import Halton


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_dimension(rng: Generator) -> int:
    return int(log_uniform(rng, 1.3, 13) if rng.random() < 0.6 else log_uniform(rng, 4, 80))


def clean_cloud(rng: Generator, n: int, d: int) -> np.ndarray:
    """A smooth or piecewise smooth density on a manifold of dimension d."""
    shapes = (_box, _normal, _sphere, _ball, _torus, _product, _mixture, _roll, _bent, _islands)
    shapes += (_crowded_sphere,)
    shares = np.array([4, 4, 2.5, 1, 1, 4, 4, 1, 1.5, 1, 1.5])
    return shapes[rng.choice(len(shapes), p=shares / shares.sum())](rng, n, d)


def messy_cloud(rng: Generator, n: int, *, variants: bool = False) -> np.ndarray:
    """Data whose dimension depends on the scale and place at which it is measured.

    With `variants`, some clouds have near copies. Links cannot show how near, so a model that
    learns the dimension from such clouds reads low on data with ordinary small groups.
    """
    kinds = (_clusters, _features, _documents, _settlements, _noisy_manifold, _cells, _markers)
    shares = [0.25, 0.14, 0.15, 0.16, 0.06, 0.13, 0.11]
    kind = kinds[rng.choice(len(kinds), p=shares)]
    points = kind(rng, n)
    if rng.random() < (0.2 if kind in (_documents, _features) else 0.05) and variants:
        points = _with_variants(rng, points)
    if points.shape[1] > 4 and rng.random() < (1 if kind is _documents else 0.2):
        return _unit_rows(points)
    return points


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


def _normal(rng: Generator, n: int, d: int) -> np.ndarray:
    return rng.standard_normal((n, d))


def _sphere(rng: Generator, n: int, d: int) -> np.ndarray:
    return _unit_rows(_normal(rng, n, d + 1))


def _crowded_sphere(rng: Generator, n: int, d: int) -> np.ndarray:
    return _unit_rows(_normal(rng, n, d + 1) + rng.uniform(0.2, 2))


def _ball(rng: Generator, n: int, d: int) -> np.ndarray:
    return _sphere(rng, n, d + 1)[:, :d]


def _torus(rng: Generator, n: int, d: int) -> np.ndarray:
    if d > 6:  # Samples of our sizes do not resolve more circles than this.
        return _sphere(rng, n, d)
    angles = 2 * np.pi * _box(rng, n, d)
    return np.c_[np.cos(angles), np.sin(angles)]


def _product(rng: Generator, n: int, d: int) -> np.ndarray:
    """A box or a Gaussian, some of whose axes are skewed, stepped, split or stretched."""
    points = _box(rng, n, d) if rng.random() < 0.6 else 0.3 * _normal(rng, n, d)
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
    part = _memberships(rng, n, parts, evenness=8)
    centres = _normal(rng, parts, d) * log_uniform(rng, 1, 5) / np.sqrt(d)
    return centres[part] + rng.uniform(0.3, 1.1, (parts, 1))[part] * _normal(rng, n, d)


def _roll(rng: Generator, n: int, d: int) -> np.ndarray:
    start = rng.uniform(2, 6)
    angle = start + rng.uniform(4, 11) * rng.random(n)
    width = rng.uniform(10, 30)
    return np.c_[angle * np.cos(angle), angle * np.sin(angle), width * _box(rng, n, d - 1)]


def _bent(rng: Generator, n: int, d: int) -> np.ndarray:
    flat = _product(rng, n, d)
    waves = np.sin(flat @ _normal(rng, d, 3) * rng.uniform(1, 5) / np.sqrt(d))
    return np.c_[flat, rng.uniform(0.1, 0.5) * waves]


def _islands(rng: Generator, n: int, d: int) -> np.ndarray:
    points = (_box, _normal, _sphere)[rng.integers(3)](rng, n, d)
    points[:, 0] += 30 * _memberships(rng, n, int(log_uniform(rng, 2, 3 + n / 30)), evenness=5)
    return points


def _clusters(rng: Generator, n: int) -> np.ndarray:
    """Up to 40 groups, each with its own axes, decaying spectrum, size and tails, plus noise."""
    width, parts = int(log_uniform(rng, 4, 200)), int(log_uniform(rng, 1, 41))
    part = _memberships(rng, n, parts, evenness=log_uniform(rng, 0.5, 10))
    decay, variety = rng.uniform(0.1, 1.3), rng.uniform(0, 0.5)
    own_axes = rng.random() < 0.7
    points = np.empty((n, width))
    for index in range(parts):
        rows = np.flatnonzero(part == index)
        spectrum = np.arange(1, width + 1) ** -(decay * rng.lognormal(0, variety / 2))
        spread = _normal(rng, len(rows), width) * spectrum / np.linalg.norm(spectrum)
        if own_axes:
            spread = spread[:, rng.permutation(width)]
        points[rows] = spread * rng.lognormal(0, variety)
    points *= rng.lognormal(0, rng.choice([0, 0.1, 0.2, 0.5]) * rng.random(), (n, 1))
    rank = rng.integers(2, width + 1)
    points[:, :rank] += _normal(rng, parts, rank)[part] * log_uniform(rng, 0.3, 3) / np.sqrt(rank)
    return _with_noise(rng, points, log_uniform(rng, 0.01, 0.7))


def _features(rng: Generator, n: int) -> np.ndarray:
    """Clustered causes seen through a saturating random layer, as pixels or activations are."""
    d, width = int(log_uniform(rng, 2, 40)), int(log_uniform(rng, 16, 128))
    parts = int(log_uniform(rng, 1, 30))
    spectrum = np.arange(1, d + 1) ** -rng.uniform(0, 0.8)
    causes = _normal(rng, n, d) * spectrum * rng.lognormal(0, rng.uniform(0, 0.35), (n, 1))
    causes += _normal(rng, parts, d)[_memberships(rng, n, parts, evenness=5)] * rng.uniform(
        0.2, 1.5
    )
    layer = causes @ _normal(rng, d, width)
    layer = np.clip(layer / layer.std() + rng.normal(0, 0.5, width), 0, log_uniform(rng, 0.5, 5))
    return _with_noise(rng, layer, log_uniform(rng, 0.01, 0.5))


def _documents(rng: Generator, n: int) -> np.ndarray:
    """Sums of a few word vectors drawn by Zipf's law, as embeddings of short texts are."""
    width, vocabulary = int(log_uniform(rng, 24, 256)), int(log_uniform(rng, 100, 5000))
    topics = int(log_uniform(rng, 3, 100))
    words = _normal(rng, vocabulary, width)
    words += _normal(rng, topics, width)[rng.integers(topics, size=vocabulary)] * rng.uniform(
        0, 1.2
    )
    words *= np.arange(1, width + 1) ** -rng.uniform(0, 0.6)
    frequency = np.arange(5, vocabulary + 5) ** -rng.uniform(0.3, 1.2)
    points = np.zeros((n, width))
    for _ in range(rng.integers(2, 9)):
        chosen = rng.choice(vocabulary, n, p=frequency / frequency.sum())
        points += words[chosen] * rng.gamma(2, 1, (n, 1))
    return _unit_rows(_with_noise(rng, _unit_rows(points), log_uniform(rng, 0.1, 0.8)))


def _cells(rng: Generator, n: int) -> np.ndarray:
    """Principal components of log counts, as of genes in cells of several types and depths."""
    genes, types, programs = int(log_uniform(rng, 80, 300)), int(log_uniform(rng, 1, 15)), 12
    kind = _memberships(rng, n, types, evenness=log_uniform(rng, 0.7, 8))
    activity = _normal(rng, types, programs)[kind] * rng.uniform(0.7, 2)
    variety = np.arange(1, programs + 1) ** -rng.uniform(0.2, 1) * rng.lognormal(0, 0.4, (types, 1))
    activity += rng.standard_t(rng.uniform(3, 20), (n, programs)).clip(-8, 8) * variety[kind]
    loadings = rng.laplace(0, 0.5, (programs, genes)) * (rng.random((programs, genes)) < 0.2)
    rate = np.exp(activity @ loadings + rng.normal(0, 1, genes))
    depth = genes * log_uniform(rng, 0.3, 6) * rng.lognormal(0, rng.uniform(0.1, 0.6), (n, 1))
    counts = rng.poisson(depth * rate / rate.sum(axis=1, keepdims=True))
    values = np.log1p(counts / depth * genes * log_uniform(rng, 1, 10))
    values -= values.mean(axis=0)
    if rng.random() < 0.6:
        values = (values / (values.std(axis=0) + 1e-3)).clip(max=10)
    axes = np.linalg.eigh(values.T @ values)[1][:, -int(log_uniform(rng, 8, 51)) :]
    return _with_noise(rng, values @ axes, 0.01)


def _markers(rng: Generator, n: int) -> np.ndarray:
    """A few markers that are on or off by type, on the arcsinh scale of cytometry."""
    width, types = int(log_uniform(rng, 4, 36)), int(log_uniform(rng, 2, 20))
    kind = _memberships(rng, n, types, evenness=log_uniform(rng, 0.4, 5))
    level = (rng.random((types, width)) < 0.4) * rng.uniform(2, 6, (types, width))
    # Some cells are on their way to another type.
    share = (rng.random((n, 1)) < rng.uniform(0, 0.6)) * rng.random((n, 1))
    level = (1 - share) * level[kind] + share * level[(kind + 1) % types]
    level += _normal(rng, n, 2) @ _normal(rng, 2, width) * rng.uniform(0, 0.3)
    level += _normal(rng, n, width) * rng.uniform(0.1, 0.6, (types, width))[kind]
    noise = _normal(rng, n, width) * rng.lognormal(1, 0.7, width)
    return np.arcsinh((np.exp(level) + noise) / log_uniform(rng, 3, 30))


def _with_variants(rng: Generator, points: np.ndarray) -> np.ndarray:
    """Some points move toward others, as editions of one title or views of one object lie."""
    n = len(points)
    moved = rng.random(n) < rng.uniform(0.05, 0.4)
    originals = rng.choice(np.flatnonzero(~moved), int(n * log_uniform(rng, 0.02, 0.3)) + 1)
    original = points[rng.choice(originals, n)]
    apart = rng.uniform(rng.uniform(0.2, 0.6), 1, (n, 1))
    return np.where(moved[:, None], original + apart * (points - points.mean(axis=0)), points)


def _settlements(rng: Generator, n: int) -> np.ndarray:
    """Clusters within clusters over a thin background, as places on a map are."""
    d = rng.choice([2, 2, 2, 3, 4])
    points = _product(rng, n, d)
    if rng.random() < 0.5:  # Villages keep their distance from each other.
        cell = log_uniform(rng, 0.5, 1.5) * n ** (-1 / d)
        points = (np.round(points / cell) + rng.normal(0, rng.uniform(0.15, 0.4), (n, d))) * cell
    for _ in range(rng.integers(1, 4)):
        towns = int(log_uniform(rng, 2, 3 + n / 8))
        moved = rng.random(n) < rng.uniform(0.05, 0.5)
        town = _memberships(rng, n, towns, evenness=log_uniform(rng, 0.2, 2))
        size = log_uniform(rng, 0.02, 0.4) * towns ** (-1 / d) * rng.lognormal(0, 0.5, (towns, 1))
        offsets = _normal(rng, n, d) * size[town] * rng.lognormal(0, rng.uniform(0, 1), (n, 1))
        points[moved] = (points[rng.integers(n, size=towns)][town] + offsets)[moved]
    return points


def _noisy_manifold(rng: Generator, n: int) -> np.ndarray:
    points = clean_cloud(rng, n, int(log_uniform(rng, 1, 8)))
    padded = np.c_[points, np.zeros((n, int(log_uniform(rng, 1, 40))))]
    return _with_noise(rng, padded, log_uniform(rng, 0.02, 0.5))


def _memberships(rng: Generator, n: int, parts: int, *, evenness: float) -> np.ndarray:
    return rng.choice(parts, n, p=rng.dirichlet(np.full(parts, evenness)))


def _with_noise(rng: Generator, points: np.ndarray, share: float) -> np.ndarray:
    return points + rng.normal(0, share * np.sqrt(points.var(axis=0).mean()), points.shape)


def _unit_rows(points: np.ndarray) -> np.ndarray:
    return points / np.linalg.norm(points, axis=1, keepdims=True)
