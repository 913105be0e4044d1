"""The radii of a bare undirected graph."""

import numpy as np
import pytest
from scipy.sparse import block_diag, csgraph
from scipy.stats import spearmanr

import hopmap
from benchmarks import cases
from hopmap.direction.learned import learned_beliefs
from hopmap.direction.volumes import OUTPUTS, Field
from hopmap.graph.structure import build_graph
from tests.samples import gaussian, knn, knn_matrix, undirected


def radius(matrix):
    return hopmap.analyze(adjacency=matrix, compute=["density"], direction_method="learned").radius


def test_the_field_is_the_least_squares_fit_to_its_opinions():
    graph, _ = build_graph(undirected(knn_matrix(gaussian(300, 3), 6)), k=6, directed=False)
    field = Field.of(graph, learned_beliefs(graph))
    said = field.opinions(gaussian(len(field.ends), OUTPUTS).astype(np.float32))
    i, j = np.eye(graph.n)[field.ends.T]
    scale = np.sqrt(np.r_[said.weight, said.precisions.T.ravel()])
    wanted = np.r_[said.difference, said.means.T.ravel()]
    exact = np.linalg.lstsq(np.r_[i - j, i, j] * scale[:, None], wanted * scale)[0]
    assert np.abs(field.solve(said)[0] - exact).mean() < 0.02 * exact.std()


@pytest.mark.parametrize(("name", "least"), [("zipcodes", 0.7), ("digits", 0.8), ("pbmc", 0.7)])
def test_real_radii_are_ranked(name, least):
    case = cases.real(name, k=15, n=2000)
    assert spearmanr(radius(case.undirected), case.radius)[0] > least


def test_a_few_edges_do_not_shift_like_clusters_apart():
    shifts = []
    for seed in range(6):
        points = gaussian(1000, 8, seed)
        points[500:, 0] += 7
        links = undirected(knn_matrix(points, 15))
        assert csgraph.connected_components(links)[0] == 1
        found = hopmap.analyze(adjacency=links, dimension=8, compute=["density"]).radius
        error = np.log(found / knn(points, 15)[0][:, -1])
        shifts.append(error[500:].mean() - error[:500].mean())
    # Within a cluster, log r has a standard deviation of 0.18.
    assert np.abs(shifts).mean() < 0.07


def test_a_component_does_not_depend_on_the_others():
    first, second = (undirected(knn_matrix(gaussian(n, 5, n), 12)) for n in (500, 300))
    together = radius(block_diag([first, second], format="csr"))[:500]
    assert spearmanr(together, radius(first))[0] > 0.999


def test_a_lattice_has_no_slope():
    grid = np.argwhere(np.ones((40, 40)))
    inside = np.abs(grid - 19.5).max(axis=1) < 15
    assert np.log(radius(undirected(knn_matrix(grid, 8)))[inside]).std() < 0.05
