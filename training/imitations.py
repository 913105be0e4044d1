"""Random point clouds that imitate real data: cells, images, texts and places."""

import numpy as np
from numpy.random import Generator

from training.clouds import clean_cloud, log_uniform, memberships, normal, uneven_box, unit_rows


def messy_cloud(rng: Generator, n: int, *, variants: bool = False) -> np.ndarray:
    """Data whose dimension depends on the scale and place at which it is measured.

    With `variants`, some clouds have near copies. Links cannot show how near, so a model that
    learns the dimension from such clouds reads low on data with ordinary small groups.
    """
    shares = {
        **{_clusters: 0.16, _noisy_manifold: 0.05, _cells: 0.11, _markers: 0.09},
        **{_features: 0.09, _drawings: 0.11, _documents: 0.08, _topics: 0.13},
        **{_settlements: 0.12, patchy_cloud: 0.06},
    }
    kind = list(shares)[rng.choice(len(shares), p=list(shares.values()))]
    points, is_text = kind(rng, n), kind in (_documents, _topics)
    if rng.random() < (0.15 if is_text or kind is _features else 0.05) and variants:
        points = _with_variants(rng, points)
    if points.shape[1] > 4 and (is_text or rng.random() < 0.2):
        return unit_rows(points)
    return points


def patchy_cloud(rng: Generator, n: int) -> np.ndarray:
    """Peaks at every scale, as of towns or galaxies: a log-Gaussian Cox process."""
    d = rng.choice([2, 2, 2, 3, 4])
    shape = (round(30_000 ** (1 / d)),) * d
    frequency = np.sqrt(sum(axis**2 for axis in np.ix_(*map(np.fft.fftfreq, shape))))
    amplitude = (frequency + 1 / shape[0]) ** -(d / 2 + rng.uniform(0.1, 1.2))
    field = np.fft.ifftn(amplitude * np.fft.fftn(rng.standard_normal(shape))).real
    field = (field - field.mean()) / field.std()
    land = field > rng.uniform(-3, -0.3)
    rate = land * np.exp(rng.uniform(0.4, 2) * (field + rng.uniform(0, 0.15) * field.clip(0) ** 2))
    cells = np.unravel_index(rng.choice(rate.size, n, p=rate.ravel() / rate.sum()), shape)
    return (np.transpose(cells) + rng.random((n, d))) * rng.uniform(0.5, 1, d)


def _clusters(rng: Generator, n: int) -> np.ndarray:
    """Up to 40 groups, each with its own axes, decaying spectrum, size and tails, plus noise."""
    width, parts = int(log_uniform(rng, 4, 200)), int(log_uniform(rng, 1, 41))
    part = memberships(rng, n, parts, evenness=log_uniform(rng, 0.5, 10))
    decay, variety = rng.uniform(0.1, 1.3), rng.uniform(0, 0.5)
    own_axes = rng.random() < 0.7
    points = np.empty((n, width))
    for index in range(parts):
        rows = np.flatnonzero(part == index)
        spectrum = np.arange(1, width + 1) ** -(decay * rng.lognormal(0, variety / 2))
        spread = normal(rng, len(rows), width) * spectrum / np.linalg.norm(spectrum)
        if own_axes:
            spread = spread[:, rng.permutation(width)]
        points[rows] = spread * rng.lognormal(0, variety)
    points *= rng.lognormal(0, rng.choice([0, 0.1, 0.2, 0.5]) * rng.random(), (n, 1))
    rank = rng.integers(2, width + 1)
    points[:, :rank] += normal(rng, parts, rank)[part] * log_uniform(rng, 0.3, 3) / np.sqrt(rank)
    return _with_noise(rng, points, log_uniform(rng, 0.01, 0.7))


def _features(rng: Generator, n: int) -> np.ndarray:
    """Clustered causes seen through a saturating random layer, as pixels or activations are."""
    d, width = int(log_uniform(rng, 2, 40)), int(log_uniform(rng, 16, 128))
    parts = int(log_uniform(rng, 1, 30))
    spectrum = np.arange(1, d + 1) ** -rng.uniform(0, 0.8)
    causes = normal(rng, n, d) * spectrum * rng.lognormal(0, rng.uniform(0, 0.35), (n, 1))
    causes += normal(rng, parts, d)[memberships(rng, n, parts, evenness=5)] * rng.uniform(0.2, 1.5)
    layer = causes @ normal(rng, d, width)
    layer = np.clip(layer / layer.std() + rng.normal(0, 0.5, width), 0, log_uniform(rng, 0.5, 5))
    return _with_noise(rng, layer, log_uniform(rng, 0.01, 0.5))


def _drawings(rng: Generator, n: int) -> np.ndarray:
    """Small pictures of a few signs, each one stroke, from writers with habits of their own."""
    side, signs, corners = rng.integers(7, 17), int(log_uniform(rng, 2, 40)), rng.integers(3, 8)
    stroke = rng.uniform(-0.35, 0.35, (signs, corners, 2))[memberships(rng, n, signs, evenness=8)]
    writers, shake = int(log_uniform(rng, 5, 300)), log_uniform(rng, 0.015, 0.08)
    habits = rng.normal(0, shake * rng.random(), (writers, corners, 2))
    stroke += habits[rng.integers(writers, size=n)]
    stroke += rng.normal(0, shake, stroke.shape) * rng.lognormal(0, rng.uniform(0, 0.4), (n, 1, 1))
    stroke = stroke @ (np.eye(2) + rng.normal(0, rng.uniform(0, 0.15), (n, 2, 2)))
    along = np.linspace(0, corners - 1, 5 * corners)
    path = (1 - np.abs(along[:, None] - np.arange(corners))).clip(0) @ stroke
    pen = rng.uniform(0.04, 0.09) * rng.lognormal(0, rng.uniform(0, 0.25), (n, 1, 1, 1))
    by_axis = np.exp(-(((path[..., None] - np.linspace(-0.5, 0.5, side)) / pen) ** 2) / 2)
    ink = np.tanh(by_axis[:, :, 0].mT @ by_axis[:, :, 1] * rng.uniform(0.3, 1.5))
    return _with_noise(rng, ink.reshape(n, -1), log_uniform(rng, 0.01, 0.3))


def _documents(rng: Generator, n: int) -> np.ndarray:
    """Sums of a few word vectors drawn by Zipf's law, as embeddings of short texts are."""
    width, vocabulary = int(log_uniform(rng, 24, 256)), int(log_uniform(rng, 100, 5000))
    topics = int(log_uniform(rng, 3, 100))
    words = normal(rng, vocabulary, width)
    words += normal(rng, topics, width)[rng.integers(topics, size=vocabulary)] * rng.uniform(0, 1.2)
    words *= np.arange(1, width + 1) ** -rng.uniform(0, 0.6)
    frequency = np.arange(5, vocabulary + 5) ** -rng.uniform(0.3, 1.2)
    points = np.zeros((n, width))
    for _ in range(rng.integers(2, 9)):
        chosen = rng.choice(vocabulary, n, p=frequency / frequency.sum())
        points += words[chosen] * rng.gamma(2, 1, (n, 1))
    return unit_rows(_with_noise(rng, unit_rows(points), log_uniform(rng, 0.1, 0.8)))


def _topics(rng: Generator, n: int) -> np.ndarray:
    """The leaves of a tree of topics, each of which leans toward a second parent."""
    width, variety = int(log_uniform(rng, 24, 256)), rng.uniform(0.05, 0.3)
    spectrum = np.arange(1, width + 1) ** -rng.uniform(0, 0.5)
    first, last = log_uniform(rng, 2, 40), 40 + n * log_uniform(rng, 0.03, 0.4)
    nodes, spread = np.zeros((1, width)), np.ones((1, 1))
    for count in (*np.geomspace(first, last, rng.integers(2, 6)).astype(int), n):
        parent = memberships(rng, count, len(nodes), evenness=log_uniform(rng, 0.7, 6))
        second = nodes[rng.integers(len(nodes), size=count)]
        lean = rng.beta(0.5, rng.uniform(1.5, 6), (count, 1))
        spread = spread[parent] ** 0.6 * rng.lognormal(0, variety, (count, 1))
        step = normal(rng, count, width) * spectrum * spread * rng.uniform(0.5, 1.2)
        nodes = (1 - lean) * nodes[parent] + lean * second + step
    return nodes


def _cells(rng: Generator, n: int) -> np.ndarray:
    """Principal components of log counts, as of genes in cells of several types and depths."""
    genes, types, programs = int(log_uniform(rng, 80, 300)), int(log_uniform(rng, 1, 15)), 12
    kind = memberships(rng, n, types, evenness=log_uniform(rng, 0.7, 8))
    activity = normal(rng, types, programs)[kind] * rng.uniform(0.7, 2)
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
    kind = memberships(rng, n, types, evenness=log_uniform(rng, 0.4, 5))
    level = (rng.random((types, width)) < 0.4) * rng.uniform(2, 6, (types, width))
    # Some cells are on their way to another type.
    share = (rng.random((n, 1)) < rng.uniform(0, 0.6)) * rng.random((n, 1))
    level = (1 - share) * level[kind] + share * level[(kind + 1) % types]
    level += normal(rng, n, 2) @ normal(rng, 2, width) * rng.uniform(0, 0.3)
    level += normal(rng, n, width) * rng.uniform(0.1, 0.6, (types, width))[kind]
    noise = normal(rng, n, width) * rng.lognormal(1, 0.7, width)
    return np.arcsinh((np.exp(level) + noise) / log_uniform(rng, 3, 30))


def _settlements(rng: Generator, n: int) -> np.ndarray:
    """Clusters within clusters over a thin background, as places on a map are."""
    d = rng.choice([2, 2, 2, 3, 4])
    points = uneven_box(rng, n, d)
    if rng.random() < 0.5:  # Villages keep their distance from each other.
        cell = log_uniform(rng, 0.5, 1.5) * n ** (-1 / d)
        points = (np.round(points / cell) + rng.normal(0, rng.uniform(0.15, 0.4), (n, d))) * cell
    for _ in range(rng.integers(1, 4)):
        towns = int(log_uniform(rng, 2, 3 + n / 8))
        moved = rng.random(n) < rng.uniform(0.05, 0.5)
        town = memberships(rng, n, towns, evenness=log_uniform(rng, 0.2, 2))
        size = log_uniform(rng, 0.02, 0.4) * towns ** (-1 / d) * rng.lognormal(0, 0.5, (towns, 1))
        offsets = normal(rng, n, d) * size[town] * rng.lognormal(0, rng.uniform(0, 1), (n, 1))
        points[moved] = (points[rng.integers(n, size=towns)][town] + offsets)[moved]
    return points


def _noisy_manifold(rng: Generator, n: int) -> np.ndarray:
    points = clean_cloud(rng, n, int(log_uniform(rng, 1, 8)))
    padded = np.c_[points, np.zeros((n, int(log_uniform(rng, 1, 40))))]
    return _with_noise(rng, padded, log_uniform(rng, 0.02, 0.5))


def _with_variants(rng: Generator, points: np.ndarray) -> np.ndarray:
    """Some points move toward others, as editions of one title or views of one object lie."""
    n = len(points)
    moved = rng.random(n) < rng.uniform(0.05, 0.4)
    originals = rng.choice(np.flatnonzero(~moved), int(n * log_uniform(rng, 0.02, 0.3)) + 1)
    original = points[rng.choice(originals, n)]
    apart = rng.uniform(rng.uniform(0.2, 0.6), 1, (n, 1))
    return np.where(moved[:, None], original + apart * (points - points.mean(axis=0)), points)


def _with_noise(rng: Generator, points: np.ndarray, share: float) -> np.ndarray:
    return points + rng.normal(0, share * np.sqrt(points.var(axis=0).mean()), points.shape)
