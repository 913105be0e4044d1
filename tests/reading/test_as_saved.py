"""Tables whose first reading is tempting and wrong."""

import json

import numpy as np
import pandas as pd
import pytest

from hopmap import InvalidInput
from tests.reading.support import DISTANCES, INDICES, NAMES, POINTS, N, assert_is_the_graph, load

RNG = np.random.default_rng(5)
WIDE = pd.DataFrame(NAMES[INDICES]).add_prefix("similar_").assign(sku=NAMES)
SCORED = [
    list(zip(ids, scores, strict=True))
    for ids, scores in zip(NAMES[INDICES].tolist(), DISTANCES.tolist(), strict=True)
]


@pytest.mark.parametrize("names", [[0, 1, 2], [400, 410, 420], [2018, 2019, 2020]])
@pytest.mark.parametrize("cells", [POINTS, RNG.integers(100, 900, (N, 3))], ids=["real", "whole"])
def test_a_header_of_numbers_is_no_row(saved, names, cells):
    frame = pd.DataFrame(cells, columns=names).assign(id=NAMES)
    dataset = load(saved(frame.to_csv(index=False)))
    assert dataset.ids.to_pylist() == NAMES.tolist()
    np.testing.assert_array_equal(dataset.points, cells)


def test_a_first_list_that_rises_by_chance_is_a_row(saved):
    lists = np.r_[[[5, 6, 7, 8, 9]], INDICES[1:]]
    assert len(load(saved(pd.DataFrame(lists).to_csv(index=False, header=False))).ids) == N


def test_a_first_point_of_round_numbers_is_a_row(saved):
    points = np.r_[[[1.0, 2.0, 3.0]], POINTS[1:]]
    text = pd.DataFrame(points).to_csv(index=False, header=False)
    np.testing.assert_array_equal(load(saved(text)).points, points)


def test_another_column_of_ids_is_no_neighbour():
    assert_is_the_graph(load(WIDE.assign(parent=RNG.permutation(NAMES))), NAMES)


@pytest.mark.parametrize(("ids", "filler"), [(NAMES, "-"), (1000 + 7 * np.arange(N), 0)])
def test_a_filler_that_is_no_id_is_padding(saved, ids, filler):
    frame = pd.DataFrame(ids[INDICES]).add_prefix("rec").assign(rec5=filler, rec6=filler, id=ids)
    assert_is_the_graph(load(saved(frame.to_csv(index=False))), ids)


@pytest.mark.parametrize(
    "write",
    [
        lambda pairs: json.dumps([{"id": name, "distance": value} for name, value in pairs]),
        lambda pairs: json.dumps(dict(pairs)),
        lambda pairs: ",".join(f"{name}:{value}" for name, value in pairs),
    ],
    ids=["records", "object", "joined"],
)
def test_scored_neighbours_in_one_cell(saved, write):
    frame = pd.DataFrame({"id": NAMES, "related": map(write, SCORED), "price": POINTS[:, 0]})
    assert_is_the_graph(load(saved(frame.to_csv(index=False))), NAMES)


def test_a_tab_parts_an_id_from_a_list_with_commas(saved):
    rows = zip(NAMES, NAMES[INDICES], strict=True)
    assert_is_the_graph(load(saved("".join(f"{a}\t{','.join(b)}\n" for a, b in rows))), NAMES)


def test_eastings_and_northings_are_no_accounts():
    east, north = (start + RNG.choice(50_000, N, replace=False) for start in (500_000, 5_400_000))
    frame = pd.DataFrame({"east": east, "north": north, "height": POINTS[:, 0]})
    with pytest.raises(InvalidInput, match="kind=points"):
        load(frame)
    assert load(points=frame).coordinates == list(frame)


def test_pages_of_vectors_are_not_joined_into_one():
    pages = [
        {"data": [{"embedding": x} for x in page]} for page in POINTS.reshape(8, 5, 3).tolist()
    ]
    with pytest.raises(InvalidInput, match="several vectors"):
        load(pages)


def test_a_place_is_its_geometry_and_not_its_box():
    places = POINTS[:, :2].tolist()
    features = [{"bbox": xy * 2, "geometry": {"coordinates": xy}} for xy in places]
    pairs = [{"latlng": xy[::-1]} for xy in places]
    columns = [{"platform_lon": x, "platform_lat": y} for x, y in places]
    for records in (features, pairs, columns):
        assert load(records, metric="haversine").points.tolist() == places


def test_metadata_with_ids_of_its_own_goes_by_position(saved):
    titles = [f"a {'long ' * (row % 3)}title" for row in range(N)]
    with_ids = pd.DataFrame({"id": np.arange(1, N + 1), "label": titles})
    for text in (with_ids.to_csv(index=False, sep="\t"), "\n".join(titles)):
        assert load(points=POINTS, labels=saved(text)).labels["label"].to_pylist() == titles


def test_graphml_keeps_ids_that_are_no_mere_numbers(saved):
    nodes = "".join(f'<node id="{n}"><data key="t">The {n}</data></node>' for n in "ab")
    text = (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        '<key id="t" for="node" attr.name="name" attr.type="string"/>'
        f'<graph edgedefault="directed">{nodes}<edge source="a" target="b"/></graph></graphml>'
    )
    assert load(saved(text)).ids.to_pylist() == ["a", "b"]


def test_a_delta_table_is_refused(tmp_path):
    (tmp_path / "_delta_log").mkdir()
    (tmp_path / "_delta_log" / "0.json").write_text("{}")
    WIDE.to_parquet(tmp_path / "part-0.parquet")
    with pytest.raises(InvalidInput, match="Delta"):
        load(tmp_path)
