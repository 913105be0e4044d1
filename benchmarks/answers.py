"""Clusters, outliers, local dimension and comparisons from ranked lists, beside their usual rivals.

python -m benchmarks.answers
"""

import random
from collections.abc import Iterator

import igraph
import numpy as np
from scipy.sparse import csr_array, triu
from scipy.special import expit, logit
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.neighbors import LocalOutlierFactor

import hopmap
from benchmarks.cases import DATA, as_matrix, exact_neighbors
from benchmarks.measure import print_table

K = 15
Labelled = tuple[str, np.ndarray, np.ndarray]


def real_sets() -> Iterator[Labelled]:
    for name in ("digits", "pbmc"):
        with np.load(DATA / f"{name}.npz") as arrays:
            yield name, arrays["points"].astype(float), arrays["labels"]


def simulated_sets(rng: np.random.Generator) -> Iterator[Labelled]:
    label = rng.integers(200, size=8000)
    points = 1.2 * rng.normal(size=(200, 24))[label] + rng.normal(size=(8000, 24))
    yield "200 classes of 40, d = 24", points, label
    label = rng.integers(2, size=4000)
    yield "two normals 5σ apart, d = 2", rng.normal(size=(4000, 2)) + np.outer(label, [5, 0]), label
    yield "one square of 50,000", rng.random((50_000, 2)), np.zeros(50_000)
    yield "one normal, d = 10", rng.normal(size=(5000, 10)), np.zeros(5000)


def cluster_row(name: str, points: np.ndarray, label: np.ndarray) -> list:
    lists = exact_neighbors(points, K)[1]
    pairs = triu(as_matrix(lists) + as_matrix(lists).T).tocoo()
    graph = igraph.Graph(n=len(lists), edges=np.c_[pairs.row, pairs.col])
    leiden = graph.community_leiden("modularity", weights=pairs.data).membership
    found = hopmap.analyze(neighbors=lists, compute=["clusters"]).cluster, leiden
    scores = (f"{adjusted_rand_score(label, each):.2f} ({max(each) + 1})" for each in found)
    return [name, *scores]


def outlier_row(name: str, points: np.ndarray, label: np.ndarray) -> list:
    """Each class in turn is cut down to a dozen members, which are then the outliers."""
    areas = []
    for rare in (label == value for value in np.unique(label)):
        kept = ~rare | (np.cumsum(rare) <= 12)
        distances, lists = exact_neighbors(points[kept], 20)
        scores = (
            hopmap.analyze(neighbors=lists, compute=["outliers"]).outlier_score,
            -np.bincount(lists.ravel(), minlength=len(lists)),
            hopmap.analyze(points=points[kept], k=20, compute=["outliers"]).outlier_score,
            -LocalOutlierFactor(20).fit(points[kept]).negative_outlier_factor_,
            distances.mean(axis=1),
        )
        areas.append([roc_auc_score(rare[kept], score) for score in scores])
    return [name, *np.mean(areas, axis=0)]


def smoothed(lists: np.ndarray, values: np.ndarray, steps: int) -> np.ndarray:
    links = csr_array(as_matrix(lists).maximum(as_matrix(lists).T))
    for _ in range(steps):
        values = links @ values / links.sum(axis=1)
    return values


def dimension_row(name: str, points: np.ndarray, label: np.ndarray) -> list:
    distances, lists = exact_neighbors(points, K)
    measured = 1 / smoothed(lists, np.log(distances[:, -1:] / distances[:, :-1]).mean(axis=1), 3)
    found = hopmap.analyze(neighbors=lists, compute=["local_dimension"]).local_dimension
    return [name, spearmanr(found, measured)[0], np.median(np.abs(found / measured - 1))]


def comparison_row(name: str, points: np.ndarray, label: np.ndarray) -> list:
    """Each class in turn is five times as rich in the second group, and then none is."""
    rng, lists, rows = np.random.default_rng(0), exact_neighbors(points, K)[1], []

    def compare(second: np.ndarray) -> hopmap.Result:
        labels = {"group": second}
        return hopmap.analyze(neighbors=lists, labels=labels, compare="group", compute=["clusters"])

    for changed in (label == value for value in np.unique(label)):
        chance = expit(np.log(5) * changed - 0.5)
        second, truth = rng.random(len(chance)) < chance, logit(chance) - logit(chance.mean())
        shares = (smoothed(lists, second * 1.0, 2**power).clip(0.02, 0.98) for power in range(6))
        best = min(np.abs(logit(each) - logit(second.mean()) - truth).mean() for each in shares)
        result, null = compare(second), compare(rng.random(len(chance)) < 0.4)
        stands_out = result.log_ratio > 1.96 * result.log_ratio_error
        alarms = np.mean(np.abs(null.log_ratio) > 1.96 * null.log_ratio_error)
        error = np.abs(result.log_ratio - truth).mean()
        rows.append([error, best, stands_out[changed].mean(), alarms])
    return [name, *np.mean(rows, axis=0)]


if __name__ == "__main__":
    random.seed(0)
    real = list(real_sets())
    print_table(
        ["adjusted Rand index (clusters)", "hopmap", "Leiden"],
        (cluster_row(*each) for each in (*real, *simulated_sets(np.random.default_rng(0)))),
    )
    print_table(
        ["AUROC", "from lists", "in-degree", "from points", "LOF", "mean distance"],
        (outlier_row(*each) for each in real),
    )
    print_table(
        ["local dimension", "rank correlation", "median relative error"],
        (dimension_row(*each) for each in real),
    )
    print_table(
        ["log ratio", "error", "best smoothing", "changed rows found", "false alarms"],
        (comparison_row(*each) for each in real),
    )
