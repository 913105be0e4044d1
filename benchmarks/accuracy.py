"""Density, dimension and direction against the truth, beside the published methods.

python -m benchmarks.accuracy [SECTION ...] [--seed N] [--dadapy PYTHON]

DADApy needs an older NumPy, so `--dadapy` names the interpreter of an environment that has it.
"""

import argparse
import subprocess
import tempfile
import timeit
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.stats import gmean, spearmanr
from sklearn.neighbors import KernelDensity

import hopmap
from benchmarks import cases, published
from benchmarks.cases import Case
from benchmarks.measure import print_table
from benchmarks.pipelines import PIPELINES

Recipe = tuple[cases.Family, int, int, int]
"""A family, d, n and k."""

DENSITIES: list[Recipe] = [
    (cases.normal, 2, 2000, 50),
    (cases.two_ridges, 2, 2000, 50),
    (cases.clusters, 2, 20_000, 15),
    (cases.banana, 2, 10_000, 10),
    (cases.stairs, 2, 20_000, 15),
    (cases.waves, 2, 10_000, 20),
    (cases.cap, 2, 5000, 15),
    (cases.ring, 3, 10_000, 15),
    (cases.heavy_tails, 3, 5000, 30),
    (cases.banana, 5, 5000, 15),
    (cases.cap, 7, 5000, 20),
    (cases.clusters, 10, 5000, 20),
    (cases.two_ridges, 10, 2000, 50),
    (cases.normal, 20, 5000, 15),
]
CLOUDS: list[Recipe] = [
    (cases.normal, 2, 10_000, 15),
    (cases.stairs, 2, 10_000, 15),
    (cases.waves, 2, 10_000, 15),
    (cases.ring, 3, 10_000, 15),
    (cases.banana, 5, 10_000, 15),
    (cases.cap, 7, 10_000, 15),
    (cases.clusters, 10, 10_000, 15),
    (cases.two_ridges, 10, 10_000, 15),
]
DIMENSIONS: list[Recipe] = [
    (cases.box, 1, 1000, 20),
    (cases.waves, 2, 2000, 10),
    (cases.clusters, 3, 5000, 15),
    (cases.banana, 5, 2000, 15),
    (cases.cap, 7, 2000, 30),
    (cases.stairs, 10, 5000, 15),
    (cases.sphere, 15, 2000, 20),
    (cases.normal, 25, 5000, 15),
]
FAMILIES = (cases.normal, cases.box, cases.sphere, cases.cap, cases.heavy_tails, cases.clusters,
            cases.banana, cases.ring, cases.two_ridges, cases.stairs, cases.waves)  # fmt: skip


@dataclass(frozen=True)
class Run:
    seed: int
    dadapy: Path | None

    def simulated(self, recipes: Sequence[Recipe]) -> Iterator[Case]:
        for family, d, n, k in recipes:
            yield cases.simulated(family, d=d, n=n, k=k, seed=self.seed)

    def real(self) -> Iterator[Case]:
        yield cases.real("zipcodes", k=15, n=10_000, seed=self.seed)
        yield cases.real("digits", k=20, seed=self.seed)
        yield cases.real("pbmc", k=20, seed=self.seed)


def density(run: Run) -> None:
    """Mean absolute error of the log density, from the graph alone."""
    rows = {}
    for case in run.simulated(DENSITIES):
        estimates = [
            [_density(neighbors=case.neighbors).log_density],
            [_density(adjacency=case.undirected).log_density],
            published.walk_densities(case.arcs, case.dimension),
            [published.path_density(case.arcs, case.dimension)],
            [published.in_degree_density(case.arcs)],
        ]
        rows[case.name] = [_least(relative_error, tried, case.log_density) for tried in estimates]
    _table(["hopmap", "hopmap, undirected", "best walk", "path", "in-degree"], rows, gmean)


def radius(run: Run) -> None:
    """On real data: the error of the log radius, and then 1 − its rank correlation."""
    errors, disagreements = {}, {}
    for case in run.real():
        d, truth = case.dimension, np.log(case.radius)
        estimates = [
            [np.log(_density(neighbors=case.neighbors).radius)],
            [np.log(_density(adjacency=case.undirected).radius)],
            [-walk / d for walk in published.walk_densities(case.arcs, d)],
            [-published.path_density(case.arcs, d) / d],
            [-published.in_degree_density(case.arcs) / d],
        ]
        errors[case.name] = [_least(relative_error, tried, truth) for tried in estimates]
        disagreements[case.name] = [_least(_disagreement, tried, truth) for tried in estimates]
    for rows in (errors, disagreements):
        _table(["hopmap", "hopmap, undirected", "best walk", "path", "in-degree"], rows, gmean)


def ranked(run: Run) -> None:
    """From ranked lists: the error of the log radius, and 1 − its rank correlation."""
    rows = {}
    for case in run.real():
        truth, lists = np.log(case.radius), cases.exact_neighbors(case.points, case.k)[1]
        estimates = [
            [np.log(_density(neighbors=each).radius)] for each in (lists, case.neighbors)
        ] + [
            [-walk / case.dimension for walk in published.walk_densities(case.arcs, case.dimension)]
        ]
        rows[case.name] = [
            _least(error, tried, truth)
            for error in (relative_error, _disagreement)
            for tried in estimates
        ]
    columns = ["ranked", "links alone", "best walk"]
    _table([f"{what}, {column}" for what in ("error", "1 − ρ") for column in columns], rows, gmean)


def filtered(run: Run) -> None:
    """After each pipeline: 1 − rank correlation of the radii, ranked and not; and the dimension."""
    rng, real, rows = np.random.default_rng(run.seed), list(run.real()), {}
    for pipeline in PIPELINES:
        errors, departures = [], []
        for case in real:
            lists, kept = pipeline(rng, *cases.exact_neighbors(case.points, case.k))
            results = [_density(neighbors=each) for each in (lists, list(map(sorted, lists)))]
            errors.append([_disagreement(each.radius, case.radius[kept]) for each in results])
            departures.append(abs(results[0].dimension / case.dimension - 1))
        rows[pipeline.__name__] = [*np.transpose(errors).ravel(), np.mean(departures)]
    names = [case.name.partition(",")[0] for case in real]
    _table([*names, *(f"{name}, unranked" for name in names), "dimension"], rows, np.mean)


def error_bars(run: Run) -> None:
    """The share of vertices whose error is within 1.645 × `log_density_error`."""
    rows = {}
    for case in run.simulated(DENSITIES):
        inputs = [
            {"neighbors": cases.exact_neighbors(case.points, case.k)[1]},
            {"neighbors": case.neighbors},
            {"adjacency": case.undirected},
            {"points": case.points},
        ]
        rows[case.name] = []
        for result in (_density(**given) for given in inputs):
            error = result.log_density - case.log_density
            error -= 0 if result.summary["density"]["absolute"] else error.mean()
            rows[case.name].append(np.mean(np.abs(error) < 1.645 * result.log_density_error))
    _table(["ranked", "links alone", "undirected", "points"], rows, np.mean)


def points(run: Run) -> None:
    """From points: the error of the absolute log density, and then the seconds taken."""
    peers = {"KernelDensity": _kernel_density}
    if run.dadapy:
        peers["kstar-NN"] = lambda case: _kstar(case, run.dadapy)
    errors, times = {}, {}
    for case in run.simulated(CLOUDS):
        results = [method(case) for method in (_from_points, *peers.values())]
        name = case.name.partition(", n =")[0]
        errors[name] = [np.abs(estimate - case.log_density).mean() for estimate, _ in results]
        times[name] = [seconds for _, seconds in results]
        bare = _density(points=case.points, distances="ignore").log_density
        errors[name].append(relative_error(bare, case.log_density))
    _table(["hopmap", *peers, "hopmap, graph alone"], errors, gmean)
    _table(["hopmap", *peers], times, gmean)


def dimension(run: Run) -> None:
    """Relative error of the dimension. For real data, the departure from Levina and Bickel's."""
    for group in (run.simulated(DIMENSIONS), run.real()):
        rows = {}
        for case in group:
            estimates = [
                _dimension(neighbors=case.neighbors)["estimate"],
                _dimension(adjacency=case.undirected)["estimate"],
                published.cap_dimension(case.arcs),
                published.doubling_dimension(case.arcs),
            ]
            rows[case.name] = np.abs(np.array(estimates) / case.dimension - 1)
        _table(["hopmap", "hopmap, undirected", "E_CAP", "doubling"], rows, np.mean)


def coverage(run: Run, samples: int = 20) -> None:
    """How often the range from `low` to `high` holds the true dimension. No range is a miss."""
    rng, rows = np.random.default_rng(run.seed), {}
    for family in FAMILIES:
        sizes = np.exp(rng.uniform(np.log([2, 500, 8]), np.log([21, 5000, 40]), (samples, 3)))
        held = []
        for case in run.simulated([(family, *size) for size in sizes.astype(int).tolist()]):
            inputs = {"neighbors": case.neighbors, "adjacency": case.undirected}
            inputs["points"] = case.points
            found = [_dimension(**{kind: data}) for kind, data in inputs.items()]
            low, high = (np.array([each[end] for each in found], float) for end in ("low", "high"))
            held.append((low <= case.dimension) & (case.dimension <= high))
        rows[family.__name__] = np.mean(held, axis=0)
    _table(["directed", "undirected", "points"], rows, np.mean)


def direction(run: Run) -> None:
    """The share of wrong arcs, and then how often arcs of each stated confidence are right."""
    rows, stated, right = {}, [], []
    for case in [*run.simulated(DENSITIES), *run.real()]:
        result = hopmap.analyze(adjacency=case.undirected, compute=["directed"])
        stated.append(result.confidence)
        right.append(case.arcs[result.directed.nonzero()])
        shared = published.shared_direction(case.undirected, case.k)
        rows[case.name] = [
            1 - right[-1].sum() / max(case.arcs.nnz, result.directed.nnz),
            1 - result.summary["directed"]["expected_correct"],
            1 - case.arcs[shared.nonzero()].mean(),
        ]
    _table(["hopmap", "as hopmap expects", "shared neighbours"], rows, gmean)
    confidence, correct = np.concatenate(stated), np.concatenate(right)
    ranges = {"under 0.6": 0.6, "0.6 to 0.8": 0.8, "0.8 to 0.95": 0.95, "0.95 to 0.99": 0.99}
    group, rows = np.digitize(confidence, list(ranges.values())), {}
    for index, name in enumerate([*ranges, "over 0.99"]):
        if (chosen := group == index).any():
            rows[name] = [chosen.mean(), confidence[chosen].mean(), correct[chosen].mean()]
    _table(["share of arcs", "stated", "right"], rows)


def relative_error(estimate: np.ndarray, truth: np.ndarray) -> float:
    """The mean absolute error, but for the constant that a graph cannot reveal."""
    return np.abs(estimate - truth - np.median(estimate - truth)).mean()


def _disagreement(estimate: np.ndarray, truth: np.ndarray) -> float:
    return 1 - spearmanr(estimate, truth, nan_policy="omit").statistic


def _least(error: Callable[..., float], tried: list[np.ndarray], truth: np.ndarray) -> float:
    return min(error(estimate, truth) for estimate in tried)


def _density(**data: object) -> hopmap.Result:
    return hopmap.analyze(**data, compute=["density"])


def _dimension(**data: object) -> dict[str, float]:
    return hopmap.analyze(**data, compute=["dimension"]).summary["dimension"]


def _from_points(case: Case) -> tuple[np.ndarray, float]:
    seconds = min(timeit.repeat(lambda: _density(points=case.points), number=1, repeat=2))
    return _density(points=case.points).log_density, seconds


def _kernel_density(case: Case) -> tuple[np.ndarray, float]:
    """At the bandwidth that does best on 300 of the points. Finding it is not timed."""

    def estimate(bandwidth: float, rows: slice) -> np.ndarray:
        return KernelDensity(bandwidth=bandwidth).fit(case.points).score_samples(case.points[rows])

    bandwidths, sample = np.median(case.radius) * np.geomspace(0.15, 5, 21), slice(300)
    errors = [np.abs(estimate(width, sample) - case.log_density[sample]) for width in bandwidths]
    start = timeit.default_timer()
    log_density = estimate(bandwidths[np.mean(errors, axis=1).argmin()], slice(None))
    return log_density, timeit.default_timer() - start


def _kstar(case: Case, python: Path) -> tuple[np.ndarray, float]:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "points.npy"), Path(folder, "result.npz")
        np.save(source, case.points)
        script = Path(__file__).with_name("kstar.py")
        subprocess.run([python, "-P", script, source, str(case.dimension), target], check=True)
        with np.load(target) as result:
            return result["log_density"], float(result["seconds"])


def _table(columns: list[str], rows: dict, average: Callable | None = None) -> None:
    if average:
        label = "**geometric mean**" if average is gmean else "**mean**"
        rows = rows | {label: average(list(rows.values()), axis=0)}
    cells = ([name, *(f"{value:.3f}" for value in values)] for name, values in rows.items())
    print_table(["", *columns], cells)


SECTIONS = {
    run.__name__: run
    for run in (
        density,
        radius,
        ranked,
        filtered,
        error_bars,
        points,
        dimension,
        coverage,
        direction,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dadapy", type=Path, metavar="PYTHON")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", hopmap.HopmapWarning)
    for name in arguments.sections or SECTIONS:
        print(f"\n## {name}\n\n{SECTIONS[name].__doc__}")
        SECTIONS[name](Run(arguments.seed, arguments.dadapy))
