"""Random point clouds whose classes are known: one with no valley in it, or many."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from training.clouds import log_uniform, random_dimension

_QUERIES = 200


def labelled_cloud(rng: Generator, n: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Points, and the class of each. Classes come in families, and may have modes of their own."""
    if rng.random() < 0.3:
        d = random_dimension(rng) if rng.random() < 0.6 else int(rng.integers(2, 4))
        return _shape(rng, n, d, _random_style(rng, d)), np.zeros(n, int)
    width = int(log_uniform(rng, 2, 5) if rng.random() < 0.25 else log_uniform(rng, 5, 70))
    # In few dimensions, a class needs more points to stand out from chance.
    most = max(n / ((1.2 * k + 8) * (1 + 8 / width**1.5)), 3)
    few = rng.random() < 0.65
    count = int(log_uniform(rng, *((2, min(most, 30)) if few else (max(most / 5, 2), most))))
    shares = rng.dirichlet(np.full(count, log_uniform(rng, 0.8, 200)))
    if count < 6 and rng.random() < 0.25:  # Rare classes beside a common one.
        shares *= min(log_uniform(rng, 2, 10) * k * count / n, 0.5)
        shares[0] += 1 - shares.sum()
    label = rng.choice(count, n, p=shares)
    style, variety = _random_style(rng, width), rng.uniform(0, 0.35)
    modal = rng.uniform(0, 0.6) * (width > 6 and few and rng.random() < 0.4)
    points = np.empty((n, width))
    for number in np.unique(label):
        rows = label == number
        points[rows] = _shape(rng, rows.sum(), width, style)
        if rng.random() < modal:
            points[rows] += _modes(rng, rows.sum(), width) * _reach(points[rows])
        points[rows] *= rng.lognormal(0, variety)
    centres = _centres(rng, count, width)[label]
    # In few dimensions, classes that mix much have no valley between them.
    most_mixed = min(0.02 * width, 0.18 + 0.06 * np.log(count))
    mixed = most_mixed * log_uniform(rng, *((0.11, 1) if rng.random() < 0.75 else (0.01, 0.11)))
    gap = _gap_for(mixed, points, centres, label, k)
    return points + gap * centres, label


def _gap_for(
    mixed: float, points: np.ndarray, centres: np.ndarray, label: np.ndarray, k: int
) -> float:
    """The scale of `centres` at which about this share of all neighbours is of another class."""
    # A rare class counts as much as a common one, up to a point.
    queries = np.argsort(np.arange(1, len(label) + 1) * np.bincount(label)[label] ** 0.5)[:_QUERIES]
    gap, step = 1.8, 2.5
    for _ in range(5):
        cloud = (points + gap * centres).astype(np.float32)
        distances = np.sum(cloud**2, axis=1) - 2 * cloud[queries] @ cloud.T
        found = label[np.argpartition(distances, k)[:, : k + 1]]
        gap *= step if np.mean(found != label[queries, None]) > mixed else 1 / step
        step **= 0.5
    return gap


def _random_style(rng: Generator, width: int) -> dict:
    """What the classes of one cloud have in common."""
    return {
        "kind": rng.choice(["normal", "box", "sheet", "ring"], p=[0.42, 0.13, 0.39, 0.06]),
        "decay": rng.uniform(0, 1.2) * (rng.random() < 0.75),
        "stretch": log_uniform(rng, 1, 25) if rng.random() < 0.1 else 1,
        "tails": rng.uniform(0, 0.35) * (rng.random() < 0.5),
        "latent": log_uniform(rng, 1, min(width, 14) + 0.01),
        "noise": log_uniform(rng, 0.05, 0.9),
    }


def _shape(rng: Generator, n: int, width: int, style: dict) -> np.ndarray:
    """One class, with a total variance near 1, turned at random."""
    if style["kind"] in ("normal", "box") or width == 1:
        draw = rng.normal(size=(n, width)) if style["kind"] == "normal" else rng.random((n, width))
        points = draw * np.arange(1, width + 1) ** -style["decay"]
        points[:, 0] *= style["stretch"]
    else:
        d = max(1, min(round(style["latent"] * rng.lognormal(0, 0.3)), width - 1))
        latent = rng.normal(size=(n, d)) if rng.random() < 0.6 else rng.uniform(-2, 2, (n, d))
        latent *= np.arange(1, d + 1) ** -(style["decay"] / 2)
        if style["kind"] == "ring":
            turns = np.outer(rng.uniform(0, 2 * np.pi, n), [1, 2, 3]) + rng.uniform(0, 7, 3)
            latent = np.c_[np.cos(turns), np.sin(turns)] * np.tile(rng.random(3) ** [0, 1, 2], 2)
            points = latent @ np.linalg.qr(rng.normal(size=(max(width, 6),) * 2))[0][:6, :width]
        else:
            bend = rng.normal(size=(d, width)) * rng.uniform(0.3, 1.2) / np.sqrt(d)
            points = np.sin(latent @ bend + rng.uniform(0, 7, width)) * (width > 4)
            points[:, :d] += latent * rng.uniform(0.3, 1)
            points[:, d] += np.sin(latent[:, 0]) * rng.random()
        spread = np.sqrt(points.var(axis=0).mean()) + 1e-9
        points += rng.normal(0, style["noise"] * spread, points.shape)
    points = (points - points.mean(axis=0)) / (np.sqrt(points.var(axis=0).sum()) + 1e-9)
    if style["kind"] == "normal" or width > 4:
        points *= rng.lognormal(0, style["tails"], (n, 1))
    return points @ np.linalg.qr(rng.normal(size=(width, width)))[0]


def _modes(rng: Generator, n: int, width: int) -> np.ndarray:
    """Offsets of a few styles within a class, which lie nearer each other than classes do."""
    count = rng.integers(2, 9)
    offsets = rng.normal(size=(count, width)) * rng.uniform(0.8, 2.2) / np.sqrt(2 * width)
    return offsets[rng.choice(count, n, p=rng.dirichlet(np.ones(count)))]


def _reach(points: np.ndarray) -> float:
    """The scale of the gap at which a neighbour search starts to tell two such classes apart."""
    covariance = np.atleast_2d(np.cov(points.T, bias=True))
    return float(np.sum(covariance**2) ** 0.25)


def _centres(rng: Generator, count: int, width: int) -> np.ndarray:
    """Each lies about 1 from the next."""
    rank = rng.integers(min(max(2, width // 3), width), width + 1)
    centres = rng.normal(size=(count, rank))
    if rank < 6:  # Chance would pile them up, so each is the loneliest of several tries.
        for number in range(1, count):
            tries = rng.uniform(-2, 2, (12, rank))
            centres[number] = tries[cdist(tries, centres[:number]).min(axis=1).argmax()]
    elif rng.random() < 0.7:
        families = int(log_uniform(rng, 1, count))
        centres += rng.normal(size=(families, rank))[
            rng.integers(families, size=count)
        ] * rng.uniform(0.3, 2)
    gaps = cdist(centres, centres) + np.diag(np.full(count, np.inf))
    return np.pad(centres / np.median(gaps.min(axis=1)), [(0, 0), (0, width - rank)])
