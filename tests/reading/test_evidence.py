"""A table is read by what its data show, whatever its columns are called."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopmap import InvalidInput
from tests.reading.support import links_of, load
from tests.samples import gaussian, knn

N, K = 150, 6
POINTS = gaussian(N, 4)
DISTANCES, INDICES = knn(POINTS, K)
RNG = np.random.default_rng(3)
IDS = {
    "text": np.array([f"item-{i}" for i in RNG.permutation(N)]),
    "serial": 5000 + RNG.permutation(3 * N)[:N],
    "row": np.arange(N),
}
NAMES = st.lists(
    st.sampled_from(
        [
            "brand",
            "days_to_ship",
            "income",
            "score",
            "from_home",
            "a",
            "item",
            "n_tokens",
            "year",
            "also",
            "count",
            "payload",
            "title",
            "match_rate",
            "origin_country",
            "stock",
            "vec",
            "source",
            "target",
            "related",
            "x",
        ]
    ),
    min_size=10,
    max_size=10,
    unique=True,
)
EXTRAS = {
    "category": np.array(["cat", "dog", "fox"])[RNG.integers(0, 3, N)],
    "prose": np.array([f"A fine item, number {i % 50}" for i in range(N)]),
    "price": RNG.random(N).round(2) * 50,
    "year": RNG.integers(1990, 2025, N),
    "stock": RNG.integers(0, N, N),
    "flag": RNG.integers(0, 2, N),
}


def columns_of(layout, ids):
    if layout == "vectors":
        return [ids, POINTS.tolist()]
    if layout == "lists":
        return [ids, ids[INDICES].tolist()]
    if layout == "spread lists":
        return [ids, *ids[INDICES].T]
    return [ids.repeat(K), ids[INDICES].ravel()]


@pytest.mark.parametrize("layout", ["vectors", "lists", "spread lists", "edges"])
@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(
    ids=st.sampled_from(list(IDS)),
    names=NAMES,
    extras=st.lists(st.sampled_from(list(EXTRAS)), max_size=3, unique=True),
    seed=st.integers(0, 1000),
)
def test_names_order_and_other_columns_never_change_the_result(layout, ids, names, extras, seed):
    ids = IDS[ids]
    columns = columns_of(layout, ids)
    columns += [EXTRAS[name].repeat(len(columns[0]) // N) for name in extras]
    order = np.random.default_rng(seed).permutation(len(columns))
    try:
        dataset = load(pd.DataFrame({names[i]: columns[i] for i in order}))
    except InvalidInput:
        return
    if layout == "vectors":
        np.testing.assert_array_equal(dataset.points, POINTS, dataset.notes)
    else:
        assert dataset.links is not None, dataset.notes
        pairs = zip(ids.repeat(K).astype(str), ids[INDICES].ravel().astype(str), strict=True)
        assert links_of(dataset).keys() == set(pairs), dataset.notes


def test_the_id_need_not_come_first_or_be_named():
    ids = IDS["text"]
    frame = pd.DataFrame({"b": EXTRAS["category"], "c": ids[INDICES].tolist(), "a": ids})
    dataset = load(frame)
    assert (dataset.ids.to_pylist(), dataset.links.nnz) == (ids.tolist(), N * K)


@pytest.mark.parametrize("n", [100, 3000])
def test_whole_measurements_are_points(n):
    rng = np.random.default_rng(0)
    height = rng.integers(0, n // 3, n)
    for columns in (
        {name: rng.integers(0, top, n) for name, top in (("days_to_ship", 40), ("income", 150))},
        {"minutes_from_home": rng.integers(5, 40, n), "minutes_to_work": rng.integers(5, 40, n)},
        {"before": height, "after": height + rng.integers(-3, 4, n)},
        {f"match_{i}": rng.integers(0, 60, n) for i in range(5)},
    ):
        np.testing.assert_array_equal(load(pd.DataFrame(columns)).points, pd.DataFrame(columns))


def test_codes_and_quantised_vectors_are_no_lists():
    quantised = RNG.integers(0, N, (N, 8))
    frame = pd.DataFrame({"id": np.arange(N), "v": quantised.tolist(), "tags": [[1, 2]] * N})
    np.testing.assert_array_equal(load(frame).points, quantised)


def test_a_graph_that_lacks_its_sources_is_refused():
    targets = IDS["text"][INDICES]
    scored = pd.DataFrame({"related": targets.ravel(), "score": DISTANCES.ravel()})
    for frame in (pd.DataFrame(targets).add_prefix("n"), scored):
        with pytest.raises(InvalidInput, match="kind"):
            load(frame)


@pytest.mark.parametrize("kind", [None, "neighbors"])
def test_ids_that_hold_a_separator_are_not_split(saved, kind):
    ids = ["v00", "v00;", "v0", "v0;"]
    frame = pd.DataFrame({"id": ids, "neighbor_1": ["v00;", "v0;", "v00;", "v00;"]})
    dataset = load(saved(frame.to_csv(index=False, sep=";")), kind=kind)
    assert links_of(dataset).keys() == set(map(tuple, frame.to_numpy()))


def test_a_tiny_table_is_not_keyed_by_one_of_its_neighbours(saved):
    text = "id,neighbor_1,neighbor_2\na,d,\nb,e,c\nc,b,a\nd,a,\ne,c,a\n"
    for kind in (None, "neighbors"):
        dataset = load(saved(text), kind=kind)
        assert (dataset.ids.to_pylist(), dataset.links.nnz) == (list("abcde"), 8)


def test_prose_with_a_number_in_it_lists_no_rows():
    notes = [f"fine, no {i % 7}" for i in range(N)]
    frame = pd.DataFrame({"id": np.arange(N), "a": POINTS[:, 0], "note": notes})
    assert load(frame).coordinates == ["a"]


def test_a_distance_of_zero_to_itself_is_no_neighbour():
    ids = IDS["row"]
    frame = pd.DataFrame(np.c_[ids, INDICES]).add_prefix("n").assign(id=ids)
    frame = frame.join(pd.DataFrame(np.c_[0 * ids, DISTANCES]).add_prefix("dist_"))
    dataset = load(frame, distances="plain")
    assert (dataset.links.nnz, dataset.has_values) == (N * K, True)


def test_lists_in_the_json_that_pandas_writes_by_default(saved):
    ids = IDS["text"]
    path = saved(pd.DataFrame({"movie": ids, "neighbors": ids[INDICES].tolist()}).to_json())
    assert load(path).ids.to_pylist() == ids.tolist()


def test_a_ring_is_not_keyed_by_its_nearest_neighbours():
    ring = (np.arange(N)[:, None] + [3, 1, 2, 4, 5]) % N
    assert load(neighbors=ring).ids.to_pylist() == list(map(str, range(N)))


def test_two_sets_of_lists_need_a_key():
    ids, others = IDS["text"], knn(POINTS[:, :2], K)[1]
    frame = pd.DataFrame({"id": ids, "a": ids[INDICES].tolist(), "b": ids[others].tolist()})
    with pytest.raises(InvalidInput, match=r"'[ab]', '[ab]' .* key"):
        load(frame)
    assert (load(frame, key="b").links != load(neighbors=others).links).nnz == 0


def test_account_numbers_are_no_coordinate():
    accounts = RNG.choice(900_000, N, replace=False) + 100_000
    dataset = load(pd.DataFrame({"u": POINTS[:, 0], "konto": accounts, "v": POINTS[:, 1]}))
    assert (dataset.ids[0].as_py(), dataset.coordinates) == (str(accounts[0]), ["u", "v"])
    with pytest.raises(InvalidInput, match=r"'konto' .* id_column"):
        load(pd.DataFrame({"u": POINTS[:, 0], "konto": accounts - 99_000, "v": POINTS[:, 1]}))


def test_longitude_and_latitude_are_found_among_other_numbers():
    frame = pd.DataFrame({"decimalLatitude": [5.5, 6.5], "m": [0.5, 9], "decimalLongitude": [1, 2]})
    assert load(points=frame, metric="haversine").points.tolist() == [[1, 5.5], [2, 6.5]]


def test_lists_of_the_callers_own_ids(saved):
    ids = IDS["serial"]
    lists = np.c_[ids, ids[INDICES]]
    for given_ids in (ids, None):
        dataset = load(saved(lambda file: np.save(file, lists)), ids=given_ids)
        assert dataset.ids.to_pylist() == ids.astype(str).tolist()
        assert (dataset.links != load(neighbors=INDICES).links).nnz == 0


@pytest.mark.parametrize(("base", "filler"), [(0, N), (1, 0)])
def test_lists_that_scipy_or_rann_filled_up(base, filler):
    is_near = np.median(DISTANCES) > DISTANCES
    lists = np.c_[np.arange(N) + base, np.where(is_near, INDICES + base, filler)]
    assert (load(lists).links != load(neighbors=np.where(is_near, INDICES, -1)).links).nnz == 0


def test_a_symmetric_table_is_not_taken_for_points():
    with pytest.raises(InvalidInput, match="kind=adjacency or kind=points"):
        load(np.corrcoef(POINTS))


def test_records_with_keys_of_their_own_take_linear_memory():
    n = 3000
    records = [
        {"id": f"v{i}", f"own{i}": "x", "near": {f"v{(i + j) % n}": j / 2 for j in (1, -1, 2)}}
        for i in range(n)
    ]
    tracemalloc.start()
    dataset = load(neighbors=records)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (dataset.links.nnz, dataset.has_values) == (3 * n, True)
    # A cell for each row and key would take 400 times the text.
    assert peak < 30 * len(json.dumps(records))


@pytest.mark.parametrize("seed", range(3))
def test_lists_that_span_a_third_of_a_small_table_still_show(saved, seed):
    ids, lists = IDS["serial"][:30], knn(POINTS[30 * seed :][:30], 10)[1]
    edges = pd.DataFrame({"gene": ids.repeat(10), "partner": ids[lists].ravel(), "year": 2001})
    for table in (edges, saved(pd.DataFrame(ids[lists], ids).to_csv(header=False))):
        assert (load(table).links != load(neighbors=lists).links).nnz == 0


def test_a_few_chance_overlaps_make_no_graph():
    for seed in range(40):
        counts = np.random.default_rng(seed).integers(0, 50, (120, 8))
        assert load(pd.DataFrame(counts, columns=list("abcdefgh"))).kind == "points"


def test_a_headerless_distance_to_itself_is_no_neighbour(saved):
    rows = np.c_[IDS["row"], INDICES, np.zeros(N), DISTANCES]
    dataset = load(saved(lambda file: np.savetxt(file, rows)), distances="plain")
    assert (dataset.links.nnz, dataset.has_values) == (N * K, True)


def test_scattered_numbers_before_a_run_of_coordinates_are_its_ids():
    frame = pd.DataFrame(POINTS).add_prefix("pc")
    frame.insert(0, "gene", ids := 100 + 37 * IDS["serial"] % 9973)
    dataset = load(frame)
    assert (dataset.ids.to_pylist(), dataset.points.shape) == (list(map(str, ids)), POINTS.shape)


def test_a_price_with_a_decimal_comma_lists_nobody(saved):
    frame = pd.DataFrame({"id": IDS["row"], "also": INDICES.tolist(), "price": EXTRAS["price"]})
    assert load(saved(frame.to_csv(index=False, sep=";", decimal=","))).links.nnz == N * K
