"""Density from who lists whom alone."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import block_diag, csr_array
from scipy.special import expit, log_expit
from scipy.stats import rankdata, spearmanr

import hopmap
from benchmarks import cases, published
from benchmarks.accuracy import relative_error
from hopmap.density.path import path_log_density
from hopmap.density.stage import estimate_density, estimate_radius
from hopmap.graph.structure import build_graph
from hopmap.runtime.progress import unreported
from hopmap.solvers.bradley_terry import fit_strengths
from tests.samples import gaussian, knn, knn_graph, knn_matrix


def density(**data):
    return hopmap.analyze(**data, compute=["density"])


def test_path_matches_the_plain_formula():
    graph, _ = knn_graph(gaussian(600, 2), 20)
    arcs = graph.arcs.astype(float)
    # SciPy's search visits out-neighbours first, so its tree may differ; the formula may not.
    ours, plain = path_log_density(graph, 2), published.path_density(arcs, 2)
    anchor = graph.in_degree.argmax()
    linked = (arcs + arcs.T).toarray() > 0
    routes = linked[anchor].astype(int) @ linked
    forced = (routes == 1) & ~linked[anchor]
    assert forced.sum() >= 3
    assert ours[forced].any()
    np.testing.assert_allclose(ours[forced], plain[forced])
    assert spearmanr(ours, plain).statistic > 0.7


def test_strengths_maximise_the_likelihood():
    graph, _ = knn_graph(gaussian(150, 3), 8)
    lists = graph.arcs.toarray().astype(float)
    linked, overlap = lists + lists.T > 0, lists @ lists.T + 1
    weights = np.where(lists * lists.T, overlap[linked].mean() / overlap, 1)
    losses = linked * weights * (lists + 0.005)

    def objective(v):
        lead = v - v[:, None]
        pull = losses * expit(-lead)
        return -(losses * log_expit(lead)).sum(), pull.sum(axis=1) - pull.sum(axis=0)

    best = minimize(objective, np.zeros(graph.n), jac=True, tol=1e-9).x
    # The last Newton step is under 0.03, and is solved to a tenth.
    np.testing.assert_allclose(fit_strengths(graph, unreported), best - best.mean(), atol=0.01)


@pytest.mark.parametrize(
    ("family", "d", "n", "k", "share"),
    [
        (cases.clusters, 2, 4000, 15, 0.75),
        (cases.stairs, 2, 3000, 20, 0.75),
        # The hardest kind: a hill in high dimension has the hubs of a flat ball.
        (cases.cap, 7, 2000, 20, 0.9),
    ],
)
def test_balance_beats_the_best_walk(family, d, n, k, share):
    case = cases.simulated(family, d=d, n=n, k=k, seed=11)
    walks = published.walk_densities(case.arcs, d)
    best = min(relative_error(walk, case.log_density) for walk in walks)
    ours = density(neighbors=case.neighbors).log_density
    assert relative_error(ours, case.log_density) < share * best


@pytest.mark.parametrize("name", ["zipcodes", "digits", "pbmc"])
def test_radius_follows_the_true_one_on_real_data(name):
    case = cases.real(name, k=15, n=3000)
    walks = published.walk_densities(case.arcs, case.dimension)
    best = max(spearmanr(-walk, case.radius).statistic for walk in walks)
    ours = spearmanr(density(neighbors=case.neighbors).radius, case.radius).statistic
    assert 1 - ours < 0.7 * (1 - best)


def test_an_undirected_graph_still_shows_its_density():
    case = cases.simulated(cases.normal, d=3, n=1500, k=15)
    estimate = density(adjacency=case.undirected).log_density
    assert spearmanr(estimate, case.log_density).statistic > 0.9


def test_short_and_missing_lists_do_not_pass_for_density():
    points = gaussian(3000, 2)
    truth, neighbors = -0.5 * (points**2).sum(axis=1), knn(points, 20)[1]
    short = points[:, 0] > 0.6
    neighbors[short, 10:] = -1
    neighbors[:30] = -1
    error = density(neighbors=neighbors, dimension=2).log_density - truth
    # Taking the short lists for small balls would add log 2 = 0.69.
    assert abs(np.nanmedian(error[short]) - np.nanmedian(error[~short])) < 0.3
    assert np.array_equal(np.flatnonzero(np.isnan(error)), range(30))


@pytest.mark.parametrize("method", ["balance", "path"])
def test_each_component_stands_alone(method):
    parts = [knn_matrix(gaussian(n, 2, seed=n), 12) for n in (500, 300, 13)]
    options = {"density_method": method, "dimension": 2}
    result = density(adjacency=block_diag(parts, format="csr"), **options)
    second = slice(500, 800)
    alone = density(adjacency=parts[1], **options)
    np.testing.assert_allclose(result.log_density[second], alone.log_density, atol=0.03)
    assert result.log_density[second].mean() == pytest.approx(0, abs=1e-9)
    ranks = rankdata(result.log_density[second])
    np.testing.assert_allclose(result.density_percentile[second], 100 * (ranks - 0.5) / 300)
    for column in (result.log_density, result.density_percentile, result.radius):
        assert np.isnan(column[800:]).all()
    assert not result.summary["density"]["absolute"]


@pytest.mark.parametrize("method", ["balance", "path"])
def test_every_vertex_gets_a_radius_for_the_map(method):
    pair, isolated = (
        csr_array(np.array([[0, 1], [0, 0]], np.int8)),
        csr_array((3, 3), dtype=np.int8),
    )
    links = block_diag([knn_matrix(gaussian(300, 2), 10), pair, isolated], format="csr")
    radius = estimate_radius(build_graph(links, k=10)[0], method=method, dimension=2).radius
    assert (np.isfinite(radius) & (radius > 0)).all()


def test_a_one_way_bridge_does_not_run_away():
    points = np.r_[0.01 * gaussian(400, 2), gaussian(400, 2, seed=1) + 2]
    result = density(neighbors=knn(points, 10)[1])
    assert result.summary["input"]["components"] == 1
    step = np.median(result.log_density[:400]) - np.median(result.log_density[400:])
    # Arcs that all point one way show which side is denser, but only a least amount.
    assert 1 < step < np.log(100**2)


def test_a_ring_of_equal_vertices_is_flat():
    neighbors = (np.arange(500)[:, None] + np.r_[-5:0, 1:6]) % 500
    np.testing.assert_allclose(density(neighbors=neighbors).log_density, 0, atol=1e-5)


def test_progress_rises_in_both_steps():
    graph, _ = knn_graph(gaussian(1000, 2), 10)
    first, second = [], []
    raw = estimate_radius(graph, method="balance", dimension=2, progress=first.append)
    estimate_density(graph, raw, progress=second.append)
    assert len(set(first)) > 5
    assert first == sorted(first)
    assert 0 < second[-1] <= 1
