"""What must not matter to the default density and dimension, on data without ties."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ortho_group

import hopmap
from benchmarks import cases
from tests.samples import knn

quick = settings(max_examples=12, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32 - 1)


@st.composite
def clouds(draw):
    family = draw(st.sampled_from([cases.clusters, cases.banana, cases.cap, cases.stairs]))
    n, d = draw(st.integers(300, 900)), draw(st.integers(2, 9))
    return family(np.random.default_rng(draw(seeds)), n, d)[0]


def analyze(**data):
    return hopmap.analyze(**data, compute=["density", "dimension"])


def assert_same(changed, original, *, rows=slice(None), shift=0.0):
    """The solver stops within about 0.01 of its optimum, a tenth of the estimate's own error."""
    assert changed.dimension == pytest.approx(original.dimension, rel=1e-3)
    np.testing.assert_allclose(changed.log_density, original.log_density[rows] + shift, atol=0.02)


@quick
@given(clouds(), st.integers(8, 30), seeds)
def test_renumbering_vertices(points, k, seed):
    neighbors = knn(points, k)[1]
    order = np.random.default_rng(seed).permutation(len(points))
    renumbered = np.argsort(order)[neighbors[order]]
    assert_same(analyze(neighbors=renumbered), analyze(neighbors=neighbors), rows=order)


@quick
@given(clouds(), st.integers(8, 30), seeds)
def test_reordering_unranked_lists(points, k, seed):
    neighbors = np.sort(knn(points, k)[1])
    shuffled = np.random.default_rng(seed).permuted(neighbors, axis=1)
    assert_same(analyze(neighbors=shuffled), analyze(neighbors=neighbors))


@quick
@given(clouds(), seeds)
def test_reordering_points(points, seed):
    order = np.random.default_rng(seed).permutation(len(points))
    assert_same(analyze(points=points[order]), analyze(points=points), rows=order)


@quick
@given(clouds(), st.floats(-1e4, 1e4), seeds)
def test_rotating_and_shifting_points(points, offset, seed):
    rotation = ortho_group.rvs(points.shape[1], random_state=seed)
    assert_same(analyze(points=points @ rotation + offset), analyze(points=points))


@quick
@given(clouds(), st.floats(-12, 12))
def test_scaling_points_only_dilutes_the_density(points, log_scale):
    original, scaled = analyze(points=points), analyze(points=points * np.exp(log_scale))
    assert_same(scaled, original, shift=-original.summary["density"]["dimension"] * log_scale)
    np.testing.assert_allclose(scaled.radius, original.radius * np.exp(log_scale), rtol=1e-5)
