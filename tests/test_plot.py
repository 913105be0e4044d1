import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import hopmap
from hopmap.output import plot
from tests.samples import uniform


@pytest.fixture(scope="module")
def result():
    return hopmap.analyze(points=uniform(60, 2), compute=["embedding"], embedding_method="mds")


def dots(result, **changes):
    """The (x, y) and the colour of each blot above the footer, from left to right."""
    picture = Image.open(io.BytesIO(plot.draw(replace(result, columns=result.columns | changes))))
    assert picture.format == "PNG"
    pixels = np.array(picture)[: -plot.FOOTER].astype(int)
    blots, count = ndimage.label((pixels != pixels[0, 0]).any(axis=2))
    middles = np.array(ndimage.center_of_mass(blots > 0, blots, range(1, count + 1)))[:, ::-1]
    middles = middles[np.argsort(middles[:, 0])]
    x, y = middles.round().astype(int).T
    return middles, pixels[y, x]


def lightness(colors):
    return colors @ [0.3, 0.6, 0.1]


CORNER = np.array([[0, 0], [1, 2], [4, 0]], float)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_dots_lie_to_scale_with_the_second_axis_upward(result, scale):
    middles, _ = dots(result, embedding=(CORNER + 50) * scale, log_density=np.arange(3.0))
    pixels_per_unit = (middles[2, 0] - middles[0, 0]) / 4
    assert pixels_per_unit > plot.WIDTH / 5
    np.testing.assert_allclose(middles - middles[0], CORNER * [1, -1] * pixels_per_unit, atol=1)


def test_denser_is_lighter_and_unknown_is_grey(result):
    _, colors = dots(result, embedding=CORNER, log_density=np.array([2, np.nan, -1]))
    assert lightness(colors[0]) > lightness(colors[2]) + 100
    assert np.ptp(colors[1]) < 30


def test_an_even_density_looks_even(result):
    _, colors = dots(result, embedding=CORNER, log_density=np.array([0, 1e-4, -1e-4]))
    assert np.ptp(lightness(colors)) < 2


@pytest.mark.parametrize("log_density", [None, np.full(3, np.nan)])
def test_in_degree_stands_in_for_density(result, log_density):
    _, colors = dots(
        result, embedding=CORNER, log_density=log_density, in_degree=np.array([1, 9, 5])
    )
    assert list(np.argsort(lightness(colors))) == [0, 2, 1]


@pytest.mark.parametrize("columns", [1, 5])
def test_any_number_of_columns_keeps_the_first_across(result, columns):
    layout = np.tile(CORNER, 3)[:, :columns]
    middles, _ = dots(result, embedding=None, eigenmap=layout, log_density=np.zeros(3))
    np.testing.assert_allclose(
        np.diff(middles[:, 0]) / np.ptp(middles[:, 0]), [0.25, 0.75], atol=0.002
    )


def test_vertices_in_one_spot_make_one_dot(result):
    middles, _ = dots(result, embedding=np.ones((60, 2)))
    assert middles[:, 0] == pytest.approx([plot.WIDTH / 2], abs=0.5)


def test_a_result_with_no_map_is_refused(result):
    with pytest.raises(hopmap.InvalidInput, match="add embedding"):
        plot.draw(replace(result, columns=result.columns | {"embedding": None}))


def test_the_caption_gives_k_only_where_there_is_one(result):
    graph = result.summary["input"]
    assert f"k = {graph['k']}" in plot._caption(result)
    without_k = replace(result, summary={**result.summary, "input": {**graph, "k": 0}})
    assert "k =" not in plot._caption(without_k)
