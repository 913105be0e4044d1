"""Which kind an input is taken for, and when the caller is asked."""

import numpy as np
import pandas as pd
import pytest

from hopmap import InvalidInput
from tests.reading.support import (
    DISTANCES,
    INDICES,
    MATRIX,
    NAMES,
    NUMBERS,
    POINTS,
    SOURCES,
    TARGETS,
    WITH_SELF,
    WORDS,
    N,
    assert_is_the_graph,
    edge_frame,
    lines,
    links_of,
    load,
)

RNG = np.random.default_rng(1)
GRID = np.array([(x, y) for x in range(7) for y in range(7)])
PAIRS = np.c_[SOURCES, TARGETS]


@pytest.fixture(params=["text", "npy", "json", "parquet"])
def unnamed(request, saved):
    writers = {
        "text": lambda array: saved(lines(array)),
        "npy": lambda array: saved(lambda file: np.save(file, array)),
        "json": lambda array: saved(str(array.tolist())),
        "parquet": lambda array: saved(pd.DataFrame(array).rename(columns=str).to_parquet),
    }
    return writers[request.param]


def test_the_first_reading_that_fits(unnamed):
    assert_is_the_graph(load(unnamed((MATRIX > 0).astype(int))), kind="adjacency")
    assert_is_the_graph(load(unnamed(np.c_[PAIRS, DISTANCES.ravel()])), kind="edges")
    assert_is_the_graph(load(unnamed(WITH_SELF)), kind="neighbors")
    for points in (
        POINTS,
        POINTS[:, :1],
        RNG.random((N, N)),
        RNG.integers(0, 17, (N, 30)),
        RNG.integers(0, 9999, (N, 4)),
    ):
        np.testing.assert_array_equal(load(unnamed(points)).points, points)


@pytest.mark.parametrize(
    "array", [GRID, PAIRS, np.c_[PAIRS, TARGETS % 3]], ids=["grid", "pairs", "triples"]
)
def test_few_columns_of_whole_numbers_are_edges_or_points(unnamed, array):
    path = unnamed(array)
    with pytest.raises(InvalidInput, match="kind=edges or kind=points"):
        load(path)
    np.testing.assert_array_equal(load(path, kind="points").points, array)
    assert links_of(load(path, kind="edges")).keys() == {
        (str(a), str(b)) for a, b in array[:, :2] if a != b
    }


def test_a_zero_diagonal_is_distances_or_points(unnamed):
    with pytest.raises(InvalidInput, match="kind=adjacency or kind=points"):
        load(unnamed(MATRIX))


def test_a_bad_index_does_not_turn_lists_into_points(unnamed):
    indices = WITH_SELF.copy()
    indices[7, 3] = 999
    with pytest.raises(InvalidInput, match=r"(line 8|row 7 .*): '?999'? is out of range"):
        load(unnamed(indices))


def test_a_cut_off_edge_list_is_no_ragged_neighbor_table(saved):
    with pytest.raises(InvalidInput):
        load(saved(lines(PAIRS) + "7\n"))
    with pytest.raises(InvalidInput, match="line 201 has 1 cell"):
        load(saved(lines(PAIRS) + "7\n"), kind="edges")


def test_a_ring_without_self_is_not_keyed_by_its_first_column(saved):
    ring = (NUMBERS[:, None] + [1, -1, 2, -2]) % N
    assert links_of(load(saved(lines(ring)))) == links_of(load(neighbors=ring))


def test_rows_in_no_order_are_keyed_by_their_first_column(saved):
    dataset = load(saved(lines(RNG.permutation(WITH_SELF))))
    assert links_of(dataset) == links_of(load(neighbors=INDICES))


XY = {"a": POINTS[:, 0], "b": POINTS[:, 1]}
COLOURS = np.array(["red", "green", "blue"])


@pytest.mark.parametrize(
    ("columns", "coordinates"),
    [
        ({"x": GRID[:, 0], "y": GRID[:, 1]}, ["x", "y"]),
        ({"id": NAMES, "width": NUMBERS % 6, "height": NUMBERS // 6}, ["width", "height"]),
        ({**XY, "truth": COLOURS[NUMBERS % 3], "guess": COLOURS[NUMBERS // 2 % 3]}, ["a", "b"]),
        ({**XY, "source": COLOURS[NUMBERS % 3], "target": NUMBERS % 2}, ["a", "b"]),
        ({**XY, "store_id": NUMBERS // 2, "cluster": NUMBERS % 4}, ["a", "b"]),
        (
            {"zip": [f"{i:05}" for i in 400 * NUMBERS], **XY, "town": WORDS[NUMBERS // 2]},
            ["a", "b"],
        ),
        ({"name": WORDS, "age": 20 + NUMBERS % 30, **XY}, ["age", "a", "b"]),
        ({"no": NUMBERS + 1, **XY}, ["a", "b"]),
    ],
    ids=lambda value: " ".join(value),
)
def test_tables_that_only_resemble_graphs_are_points(saved, columns, coordinates):
    frame = pd.DataFrame(columns)
    dataset = load(saved(frame.to_csv(index=False)))
    np.testing.assert_array_equal(dataset.points, frame[coordinates], dataset.notes)


def test_options_override_the_choice_of_columns(saved):
    frame = edge_frame(NAMES, "to", "from", other=NAMES[SOURCES[::-1]], d=DISTANCES.ravel(), e=0.5)
    path = saved(frame.to_csv())
    options = {"source_column": "TO", "target_column": "from", "distances": "plain"}
    dataset = load(path, **options, distance_key="d")
    assert_is_the_graph(dataset, NAMES)
    assert "Ignored the columns 'row names', 'other', 'e'." in dataset.notes
    with pytest.raises(InvalidInput, match=r"'d', 'e' .* distance_key"):
        load(edges=frame.assign(e=frame.d**2), **options)
    with pytest.raises(InvalidInput, match=r"source_column='form' .* 'to', 'from'"):
        load(path, source_column="form")

    path = saved(pd.DataFrame({"name": WORDS, "code": NUMBERS + 500, **XY}).to_csv(index=False))
    dataset = load(path, id_column="code")
    assert (dataset.ids[0].as_py(), dataset.points.shape, list(dataset.labels)) == (
        "500",
        (N, 2),
        ["name"],
    )


def test_named_latitude_and_longitude_may_come_in_either_order():
    dataset = load(
        points=pd.DataFrame({"Lat": [50.5, 51.5], "Lon": [3.5, 4.5]}), metric="haversine"
    )
    assert dataset.points.tolist() == [[3.5, 50.5], [4.5, 51.5]]
