"""Placing beside UMAP's transform, how still an aligned map holds, and what both cost.

python -m benchmarks.reuse [placing] [aligning] [speed]
"""

import sys
import warnings
from collections.abc import Iterator

import numpy as np
from scipy.stats import spearmanr
from sklearn.neighbors import NearestNeighbors

import hopmap
from benchmarks import cases
from benchmarks.cases import Case
from benchmarks.measure import print_table, seconds

K = 15
NIGHTS = 20


def samples() -> Iterator[Case]:
    yield cases.real("digits", k=K)
    yield cases.real("pbmc", k=K)
    yield cases.real("zipcodes", k=K, n=4000)
    yield cases.simulated(cases.clusters, d=10, n=4000, k=K)


def kept(lists: np.ndarray, layout: np.ndarray, places: np.ndarray) -> str:
    found = NearestNeighbors(n_neighbors=K).fit(layout).kneighbors(places)[1]
    return f"{(found[:, :, None] == lists[:, None]).any(axis=2).mean():.0%}"


def placing_row(case: Case) -> list[object]:
    """A fifth of the points come later. UMAP sees all coordinates, and hopmap ranked lists."""
    from umap import UMAP

    old, new = np.split(case.points, [len(case.points) * 4 // 5])
    distances, lists = NearestNeighbors(n_neighbors=K).fit(old).kneighbors(new)
    result = hopmap.analyze(neighbors=cases.exact_neighbors(old, K)[1])
    placed, rival = result.place(neighbors=lists), UMAP(K + 1, random_state=0).fit(old)
    return [
        case.name,
        kept(lists, result.embedding, placed.embedding),
        kept(lists, rival.embedding_, rival.transform(new)),
        f"{spearmanr(placed.radius, distances[:, -1])[0]:.2f}",
    ]


def aligning_row(case: Case) -> list[object]:
    """5% more rows; then nights that each replace a tenth of the rows, and so all of them twice."""

    def analyze(rows: np.ndarray, earlier: hopmap.Result | None = None) -> hopmap.Result:
        lists = cases.exact_neighbors(case.points[rows], K)[1]
        ids = [f"row {row}" for row in rows]
        return hopmap.analyze(neighbors=lists, ids=ids, compute=["embedding"], align_to=earlier)

    n = len(case.points) * 3 // 4
    result = analyze(np.arange(n))
    grown, moves = analyze(np.arange(n * 21 // 20), result), []
    for night in range(1, NIGHTS + 1):
        rows = (np.arange(n) + night * n // 10) % len(case.points)
        result = analyze(rows, result)
        moves.append(result.summary["aligned"]["median_move"])
    moves = grown.summary["aligned"]["median_move"], np.median(moves), max(moves)
    recalls = (each.summary["embedding"]["recall"] for each in (result, analyze(rows)))
    return [case.name, *(f"{move:.1%}" for move in moves), *(f"{each:.0%}" for each in recalls)]


def speed_rows() -> Iterator[list[object]]:
    from umap import UMAP

    rng = np.random.default_rng(0)
    points = rng.normal(size=(25, 50))[rng.integers(25, size=110_000)]
    points = (rng.normal(points, 0.6) / np.arange(1, 51) ** 0.75).astype(np.float32)
    old, new = points[:100_000], points[100_000:]
    large = hopmap.analyze(points=old, k=K, compute=["all"])
    yield ["the first point onto 100,000", seconds(lambda: large.place(points=new[:1]))]
    yield ["each further point", seconds(lambda: large.place(points=new[:1]), 20)]
    listed = [large.place(points=new[:1]).edges()["target"].to_pylist()]
    yield ["each further list", seconds(lambda: large.place(neighbors=listed), 20)]
    small, rival = hopmap.analyze(points=old[:20_000]), UMAP().fit(old[:20_000])
    yield ["10,000 points onto 20,000", seconds(lambda: small.place(points=new), 2)]
    yield ["the same by UMAP's transform", seconds(lambda: rival.transform(new), 2)]
    for name, earlier in (("105,000 points", None), ("the same, aligned", large)):
        given = {"points": points[:105_000], "k": K, "compute": ["all"], "align_to": earlier}
        yield [name, seconds(lambda given=given: hopmap.analyze(**given))]


TABLES = {
    "placing": (["data", "kept", "UMAP", "ρ of the radius"], map(placing_row, samples())),
    "aligning": (
        ["data", "5% more rows", "a night", "the worst night", "kept at last", "afresh"],
        map(aligning_row, samples()),
    ),
    "speed": (["work", "seconds"], speed_rows()),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for table in sys.argv[1:] or TABLES:
        print_table(*TABLES[table])
