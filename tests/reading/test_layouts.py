"""Tables that lie another way than usual, or that carry columns which are not the data."""

import json
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from hopmap import InvalidInput
from hopmap.options import Options
from hopmap.reading.formats.delimited import Delimited
from hopmap.reading.request import Request
from hopmap.runtime.limits import Limits
from tests.reading.support import (
    DISTANCES,
    INDICES,
    MATRIX,
    NAMES,
    NUMBERS,
    POINTS,
    SKUS,
    SOURCES,
    TARGETS,
    WITH_SELF,
    N,
    assert_is_the_graph,
    edge_frame,
    lines,
    links_of,
    load,
)

FEATURES = pd.DataFrame(POINTS, columns=["a", "b", "c"])
SERIALS = 1000 + 3 * np.random.default_rng(1).permutation(N)
SCATTERED = np.random.default_rng(2).integers(0, 10**6, N)


def assert_is_the_cloud(dataset, ids=NUMBERS):
    assert dataset.ids.to_pylist() == list(map(str, ids)), dataset.notes
    np.testing.assert_allclose(dataset.points, POINTS, atol=1e-9)


@pytest.mark.parametrize("ids", [NUMBERS, NAMES, SKUS])
def test_the_end_that_repeats_k_times_is_the_source(saved, ids):
    frame = edge_frame(ids, "film", "other")[["other", "film"]]
    assert_is_the_graph(load(saved(frame.to_csv(index=False))), ids)
    assert_is_the_graph(load(edges=frame, ids=ids), ids)


def test_the_degrees_outrank_names_and_order():
    for edges in (edge_frame(NAMES, "target", "source"), np.c_[NAMES[TARGETS], NAMES[SOURCES]]):
        assert_is_the_graph(load(edges=edges), NAMES)


def test_names_and_options_direct_edges_whose_degrees_are_uneven():
    backwards = set(zip(NAMES[TARGETS[::3]], NAMES[SOURCES[::3]], strict=True))
    for dataset in (
        load(edges=edge_frame(NAMES, "target", "source")[::3]),
        load(edges=edge_frame(NAMES, "a", "b")[::3], source_column="b"),
        load(edges=sorted(backwards)),
    ):
        assert links_of(dataset).keys() == backwards


@pytest.mark.parametrize("ids", [NUMBERS, NAMES])
def test_edges_as_long_columns(saved, ids):
    assert_is_the_graph(load(edges=(ids[SOURCES], ids[TARGETS])), ids)
    columns = edge_frame(ids, "row", "col", data=DISTANCES.ravel()).to_dict("list")
    assert_is_the_graph(load(edges=columns, distances="plain"), ids)
    assert_is_the_graph(load(saved(json.dumps(columns))), ids)


def test_two_long_rows_are_not_taken_for_two_points(saved):
    path = saved(lambda file: np.save(file, [SOURCES, TARGETS]))
    with pytest.raises(InvalidInput, match="kind=edges or kind=points"):
        load(path)
    assert_is_the_graph(load(path, kind="edges"))


def test_points_as_a_dict_of_columns():
    assert_is_the_cloud(load(points=FEATURES.to_dict("list")))
    assert_is_the_cloud(load(points=dict(zip(NAMES, POINTS, strict=True))), NAMES)
    with pytest.raises(InvalidInput, match="40 rows of 200 cells, or 40 columns"):
        load(points=dict.fromkeys(NAMES, np.ones(200)))


@pytest.mark.parametrize("orient", ["columns", "index", "table", "split"])
@pytest.mark.parametrize("ids", [NUMBERS, NAMES])
def test_each_way_in_which_pandas_writes_json(saved, orient, ids):
    for columns in (None, ["a", "b", "c"]):
        frame = pd.DataFrame(POINTS, index=ids, columns=columns)
        assert_is_the_cloud(load(saved(frame.to_json(orient=orient))), ids)
    frame = pd.DataFrame(ids[INDICES], index=ids)
    assert_is_the_graph(load(saved(frame.to_json(orient=orient))), ids)


def test_a_square_of_nested_objects_is_not_taken_for_a_complete_graph(saved):
    with pytest.raises(InvalidInput, match="by row or by column"):
        load(saved(pd.DataFrame(MATRIX, NAMES, NAMES).to_json()))


@pytest.mark.parametrize("header", [True, False])
def test_serial_numbers_under_any_name_are_the_ids(saved, header):
    frame = FEATURES.set_axis(pd.Index(SERIALS, name="customer"))
    assert_is_the_cloud(load(saved(frame.to_csv(header=header))), SERIALS)


def test_scattered_whole_numbers_are_ids_only_as_an_index_or_by_name():
    frame = FEATURES.set_axis(pd.Index(SCATTERED, name="patient"))
    assert_is_the_cloud(load(points=frame), SCATTERED)
    assert_is_the_cloud(load(points=frame.reset_index(names="userid")), SCATTERED)
    assert load(points=frame.reset_index(names="income")).points.shape == (N, 4)


def test_no_row_counter_is_a_coordinate(saved):
    assert_is_the_cloud(load(saved(FEATURES.reset_index().reset_index().to_csv())))
    assert_is_the_cloud(load(points=FEATURES.assign(name=NAMES, row=NUMBERS + 1)), NAMES)


def test_named_counts_are_points():
    counts = np.random.default_rng(0).integers(0, N, (N, 4))
    frame = pd.DataFrame(counts, columns=["ash", "elm", "fir", "oak"])
    assert load(frame).kind == "points"


def test_an_index_before_lists_that_start_with_their_vertex(saved):
    assert_is_the_graph(load(saved(pd.DataFrame(WITH_SELF).to_csv(header=False))))


def test_numeric_ids_above_a_matrix_of_marks(saved):
    frame = pd.DataFrame((MATRIX > 0).astype(int), columns=SERIALS)
    assert_is_the_graph(load(saved(frame.to_csv(index=False))), SERIALS)


def test_a_short_header_does_not_shift_over_the_columns(saved):
    rows = zip(NAMES[SOURCES], NAMES[TARGETS], DISTANCES.ravel(), strict=True)
    with pytest.raises(InvalidInput, match="2 names for 3 columns"):
        load(saved("source,target\n" + lines(rows)))


def test_any_word_above_numeric_ids_is_their_header(saved):
    ids = saved(pd.Series(SERIALS, name="patient").to_csv(index=False))
    assert_is_the_graph(load(neighbors=INDICES, ids=ids), SERIALS)


def test_polars_categories():
    frame = pl.DataFrame({"source": NAMES[SOURCES], "target": NAMES[TARGETS]})
    assert_is_the_graph(load(edges=frame.cast(pl.Categorical)), NAMES)


def test_a_dictionary_of_keys_is_a_sparse_matrix():
    assert_is_the_graph(load(adjacency=sparse.dok_array(MATRIX), distances="plain"))


@pytest.mark.parametrize(
    ("name", "dialect"), [(0, {}), ("height", {}), ("height", {"sep": ";", "decimal": ","})]
)
def test_a_single_column(saved, name, dialect):
    path = saved(pd.Series(POINTS[:, 0], name=name).to_csv(index=False, **dialect))
    np.testing.assert_allclose(load(path).points, POINTS[:, :1])


def test_a_single_column_may_start_at_zero(saved):
    assert load(saved("0\n0.25\n0.5\n0.75\n")).points.ravel().tolist() == [0, 0.25, 0.5, 0.75]


def test_a_file_of_several_slabs_is_read_whole(saved, monkeypatch):
    monkeypatch.setattr("hopmap.reading.formats.delimited._SLAB_BYTES", 64)
    ids = np.array([*NAMES[:30], "two\nlines", *NAMES[31:]])
    for names in (NAMES, ids):
        assert_is_the_graph(load(saved(edge_frame(names).to_csv(index=False))), names)


def test_no_thread_still_holds_a_small_file_when_the_process_may_end():
    data = lines(INDICES).encode()
    text, reading = Delimited(data, ",", ""), Request(Options(), Limits())
    holders = sys.getrefcount(data)
    for _ in range(200):
        text.table(1, reading)
        assert sys.getrefcount(data) == holders
