import io
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

import hopmap
from hopmap.output import coloring, plot
from tests.samples import gaussian, uniform


@pytest.fixture(scope="module")
def result():
    return hopmap.analyze(points=uniform(60, 2), k=8)


def three(result, **changes):
    """The first three rows, with other values. A label's name starts with `label`."""
    labels = {name: pa.array(changes.pop(name)) for name in list(changes) if "label" in name}
    columns = {name: values[:3] for name, values in result.columns.items()} | changes
    columns = {name: values for name, values in columns.items() if values is not None}
    width = columns.get("embedding", columns.get("eigenmap", CORNER)).shape[1]
    options = result.options.model_copy(update={"n_components": width})
    ids = result.id_column[:3]
    return replace(result, id_column=ids, columns=columns, labels=labels, options=options)


def dots(result, color=None, **changes):
    """The (x, y) and the colour of each blot above the footer, from left to right."""
    picture = Image.open(io.BytesIO(plot.draw_result(three(result, **changes), color)))
    assert picture.format == "PNG"
    pixels = np.array(picture)[: -plot.FOOTER - 26].astype(int)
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
    middles, _ = dots(result, embedding=np.ones((3, 2)))
    assert middles[:, 0] == pytest.approx([plot.WIDTH / 2], abs=0.5)


def test_a_result_with_no_map_is_refused(result):
    with pytest.raises(hopmap.InvalidInput, match="add embedding"):
        plot.draw_result(three(result, embedding=None, eigenmap=None))


@pytest.fixture
def written(monkeypatch):
    """All text that is drawn."""
    texts, write = [], ImageDraw.ImageDraw.text

    def record(pen, place, text, *arguments, **keywords):
        texts.append(text)
        write(pen, place, text, *arguments, **keywords)

    monkeypatch.setattr(ImageDraw.ImageDraw, "text", record)
    return texts


@pytest.mark.parametrize("k", [0, 8])
def test_the_caption_gives_k_only_where_there_is_one(result, written, k):
    summary = {**result.summary, "input": {**result.summary["input"], "k": k}}
    plot.draw_result(replace(result, summary=summary))
    assert [f"k = {k}" in text for text in written if "60 vertices" in text] == [k > 0]


@pytest.mark.parametrize("values", [["b", "a", "b"], [7, 3, 7], [True, False, True], [2.0, 1, 2]])
def test_classes_get_a_colour_each_and_a_legend(result, written, values):
    _, colors = dots(result, "label", embedding=CORNER, label=values)
    np.testing.assert_array_equal(colors, coloring.PALETTE[[1, 0, 1]])
    assert written[:2] == pa.array(sorted(set(values))).cast(pa.string()).to_pylist()


def test_a_measured_label_gets_a_ramp_with_its_range(result, written):
    _, colors = dots(result, "label", embedding=CORNER, label=[2020.5, 2000.5, np.inf])
    assert lightness(colors[0]) > lightness(colors[1]) + 100
    assert np.ptp(colors[2]) < 30
    assert {"2000.7", "2020.3", "label"} <= set(written)


def test_users_text_stays_one_short_line(result, written):
    dots(result, "label", embedding=CORNER, label=["a\nb\0", "$x$ <b>雪", "w" * 10**6])
    assert written[:3] == ["$x$ <b>雪", "a b ", "w" * 21 + "..."]


def test_every_column_can_be_drawn_and_clusters_are_named_by_their_labels(written):
    points = np.r_[gaussian(150, 2), gaussian(100, 2, seed=1) + 30]
    labels = {"condition": ["a", "a", "a", "b", "b"] * 50}
    labels |= {"cluster": ["near"] * 150 + ["far"] * 100, "none": pa.nulls(250)}
    result = hopmap.analyze(points=points, labels=labels, compute=["all"], compare="cluster")
    for name in result.vertices().column_names:
        written.clear()
        result.plot(name)
        assert written[:2] == ["0: near", "1: far"]
    with pytest.raises(hopmap.InvalidInput, match=r"no column 'colour'.*log_density"):
        result.plot("colour")


@pytest.mark.parametrize("far", [50, 99999999, 9.97e36])
def test_a_far_stray_leaves_the_rest_their_room(written, far):
    points = np.r_[uniform(300, 2), [[0.5, far]]]
    pixels = np.array(hopmap.analyze(points=points).plot())[: -plot.FOOTER]
    assert ndimage.label((pixels != pixels[0, 0]).any(axis=2))[1] > 250
    assert any("1 far outside" in text for text in written)


def test_a_large_table_is_sampled_and_says_so(result, written, monkeypatch):
    monkeypatch.setattr(plot, "MOST_DOTS", 10)
    pixels = np.array(result.plot())[: -plot.FOOTER]
    assert 8 <= ndimage.label((pixels != pixels[0, 0]).any(axis=2))[1] <= 10
    assert written[0].startswith("10 of 60 vertices")


def test_a_row_with_no_place_is_left_out(result):
    assert len(dots(result, embedding=np.array([[0, 0], [np.nan, np.nan], [4, 1]]))[0]) == 2
