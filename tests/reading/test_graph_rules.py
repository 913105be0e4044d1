"""Ids, self loops, padding, index bases and values, whatever the format."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hopmap import InvalidInput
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
    K,
    N,
    assert_is_the_graph,
    edge_frame,
    lines,
    links_of,
    load,
)


def test_ids_are_kept_to_the_letter(saved):
    ids = ["0439023483", "439023483", "NA", "9007199254740993", "null", "1e5", "2024-01-01"]
    pairs = [(source, target) for source in ids[:-1] for target in ids if source != target]
    dataset = load(saved("source,target\n" + lines(pairs)))
    assert dataset.ids.to_pylist() == ids
    assert links_of(dataset).keys() == set(pairs)


def test_whole_number_ids_are_labels_in_the_order_that_they_first_list():
    dataset = load(edges=[[10**15, 7, 0.5], [2**53 + 1, 3, 0.5], [7, 10**15, 1], [7, 2**64, 1]])
    assert dataset.ids.to_pylist() == [str(i) for i in (10**15, 2**53 + 1, 7, 3, 2**64)]


@pytest.mark.parametrize("base", [0, 1])
def test_vertices_numbered_without_a_gap_keep_their_rows(base):
    edges = np.random.default_rng(0).permutation(np.c_[SOURCES, TARGETS]) + base
    assert_is_the_graph(load(edges=edges), NUMBERS + base)
    assert_is_the_graph(load(edges=edges.T), NUMBERS + base)
    assert_is_the_graph(load(edges=edges, ids=NAMES), NAMES)


def test_ids_give_an_edge_list_its_order_and_its_isolated_vertices():
    dataset = load(edges=[("a", "b"), ("b", "a")], ids=["c", "b", "a"])
    assert dataset.links.toarray().tolist() == [[0, 0, 0], [0, 0, 1], [0, 1, 0]]
    with pytest.raises(InvalidInput, match=r"row 1 .* 'z' .* not among the ids"):
        load(edges=[("a", "b"), ("b", "z")], ids=["a", "b"])


def test_a_vertex_that_is_only_listed_is_a_vertex():
    for lists in ({"a": ["NA", "b"], "b": ["a"]}, {5: [9, 6], 6: [5]}, {0: [2, 1], 1: [0]}):
        assert load(neighbors=lists).links.toarray().tolist() == [[0, 1, 1], [1, 0, 0], [0, 0, 0]]


def test_self_loops_padding_and_repeats_are_dropped_and_counted():
    indices = np.c_[
        INDICES[:, :2], np.where(NUMBERS % 2, NUMBERS, -1), INDICES[:, 2:], INDICES[:, 0]
    ]
    distances = np.c_[
        DISTANCES[:, :2], np.where(NUMBERS % 2, 0, 3.4e38), DISTANCES[:, 2:], np.full(N, 9)
    ]
    rows = NUMBERS.repeat(indices.shape[1])
    for dataset in (
        load(neighbors=indices),
        load(neighbors=indices.astype(np.uint64)),
        load(neighbors=np.where(indices < 0, np.nan, indices)),
        load(neighbors={"indices": indices, "distances": distances}, distances="plain"),
        load(edges=np.c_[rows, indices.ravel(), distances.ravel()][::-1], distances="plain"),
    ):
        assert_is_the_graph(dataset)
        assert dataset.notes[-3:] == [
            "Dropped 20 self loops.",
            "Dropped 20 padding cells.",
            "Dropped 40 repeated edges.",
        ]


def test_lists_may_be_short_or_empty(saved):
    expected = [[0, 1, 1, 1], [1, 0, 0, 0], [0, 0, 0, 0], [0, 1, 1, 0]]
    for dataset in (
        load(neighbors=[[1, 2, 3], [0], [], [1, 2]]),
        load(neighbors=[[1, 2, 3], [0, None, None], [None] * 3, [1, 2, None]]),
        load(neighbors=[["b", "c", "d"], ["a"], [], ["b", "c"]], ids=list("abcd")),
        load(saved("a b c d\nb a\nc\nd b c\n")),
        load(saved('"","V1","V2","V3"\n"a",2,3,4\n"b",1,NA,NA\n"c",NA,NA,NA\n"d",2,3,NA\n')),
    ):
        assert dataset.links.toarray().tolist() == expected, dataset.notes


def test_short_lists_carry_their_distances():
    for lists in (
        {"indices": [[1, 2], [0], []], "distances": [[1, 2], [3], []]},
        [[(1, 1.0), (2, 2.0)], [(0, 3.0)], []],
    ):
        links = links_of(load(neighbors=lists, distances="plain"))
        assert links == {("0", "1"): 1, ("0", "2"): 2, ("1", "0"): 3}


def test_vertices_may_be_named_like_columns():
    lists = {"id": ["source"], "source": ["id", "target"], "target": ["indices"], "indices": []}
    assert load(neighbors=lists).ids.to_pylist() == list(lists)


def test_the_base_is_decided_from_the_values_and_told():
    for base in (0, 1):
        dataset = load(neighbors=INDICES + base)
        assert_is_the_graph(dataset, NUMBERS + base)
        assert f"Took the neighbours as {base}-based row numbers." in dataset.notes


@pytest.mark.parametrize("base", [0, 1])
def test_the_base_is_found_when_nobody_lists_the_first_or_the_last_row(base):
    indices = np.r_[INDICES[:1], INDICES, INDICES[:1]] + 1
    assert (load(neighbors=indices + base).links != load(neighbors=indices).links).nnz == 0
    assert load(neighbors=indices + base).links[1, indices[1, 0]] == 1


def test_row_numbers_are_told_from_ids_that_are_whole_numbers():
    for ids in (NUMBERS + 1, 2 * NUMBERS, SKUS):
        for lists in (INDICES, ids[INDICES]):
            assert_is_the_graph(load(neighbors=pd.DataFrame({"id": ids, "nn": list(lists)})), ids)
    assert_is_the_graph(load(neighbors=SKUS[INDICES], ids=SKUS), SKUS)


def test_r_writes_large_indices_with_an_exponent(saved):
    dataset = load(saved("from,to\n99999,1e+05\n100000,99999\n1e+05,3.0\n"))
    assert links_of(dataset).keys() == {("99999", "100000"), ("100000", "99999"), ("100000", "3")}
    assert_is_the_graph(load(saved(lines(WITH_SELF + 1).replace(",10,", ",1e+01,"))), NUMBERS + 1)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_a_stored_zero_is_an_edge(saved, layout):
    matrix = sparse.coo_array(([0.0, 2.0, 0.0], ([0, 1, 2], [1, 2, 0]))).asformat(layout)
    for source in ({"adjacency": matrix}, {"path": saved(lambda f: sparse.save_npz(f, matrix))}):
        assert links_of(load(**source, distances="plain")) == {
            ("0", "1"): 0,
            ("1", "2"): 2,
            ("2", "0"): 0,
        }


def test_values_are_kept_unless_they_are_to_be_ignored():
    for source in ({"adjacency": MATRIX}, {"edges": edge_frame(NUMBERS, score=DISTANCES.ravel())}):
        assert set(links_of(load(**source)).values()) == set(DISTANCES.ravel())
        assert not load(**source, distances="ignore").has_values
        assert load(**source, distances="squared").has_values


def test_pair_keys_do_not_overflow():
    n = 70_000
    rows = np.arange(n)
    dataset = load(edges=np.c_[rows, (rows + 61_356) % n][::-1])
    np.testing.assert_array_equal(dataset.links.indices, (rows + 61_356) % n)


def test_inputs_are_not_modified():
    indices = INDICES.astype(np.int32)
    matrix = sparse.csr_array((DISTANCES.ravel(), indices.ravel(), np.arange(N + 1) * 5), copy=True)
    load(neighbors=indices)
    load(adjacency=matrix, distances="plain")
    np.testing.assert_array_equal(indices, INDICES)
    np.testing.assert_array_equal(matrix.indices, TARGETS)
    np.testing.assert_array_equal(matrix.data, DISTANCES.ravel())


def changed(array, value):
    array = array.astype(np.result_type(array, value))
    array[7, 2] = value
    return array


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"points": changed(POINTS, np.nan)}, "row 7 .* nan"),
        ({"points": changed(POINTS, np.inf).tolist()}, "row 7 .* inf"),
        ({"points": [[1, 2], [3], [4, 5]]}, "row 1 .* 1 cell"),
        ({"points": [[1, 2], [3, None], [4, 5]]}, "row 1 .* empty"),
        ({"points": [[1, 2], [3, "x"], [4, 5]]}, "row 1 .* 'x'"),
        ({"points": [[1, 2], 3]}, "row 1"),
        ({"points": np.zeros((3, 2, 2))}, "shape"),
        ({"points": []}, "no rows"),
        ({"points": "/some/file.csv"}, "no table"),
        ({"neighbors": changed(INDICES, N)}, "row 7 .* 40 is out of range"),
        ({"neighbors": changed(INDICES, -2)}, "row 7 .* -2 is out of range"),
        ({"neighbors": changed(INDICES, 10**12)}, "row 7 .* out of range"),
        ({"neighbors": DISTANCES}, "not their distances"),
        ({"neighbors": INDICES, "distances": "plain"}, "has none"),
        ({"neighbors": INDICES, "distance_key": "D"}, "distance_key='D' is not in"),
        (
            {"neighbors": {"I": INDICES, "D": changed(DISTANCES, np.nan)}, "distances": "plain"},
            "row 7",
        ),
        ({"neighbors": {"I": INDICES, "D": DISTANCES[:, 1:]}, "distances": "plain"}, "shape"),
        ({"neighbors": {"a": "b"}}, "a list for each id"),
        ({"neighbors": INDICES, "label_columns": ["x"]}, "label_columns"),
        ({"neighbors": INDICES, "kind": "points"}, "contradicts"),
        ({"adjacency": MATRIX[:, 1:]}, "40 × 39.* square"),
        ({"adjacency": sparse.csr_array(MATRIX * 1j)}, "complex"),
        ({"adjacency": sparse.csr_array(changed(MATRIX, np.nan))}, "row 7"),
        ({"adjacency": sparse.csr_array(MATRIX > 0), "distances": "plain"}, "only marks"),
        ({"adjacency": np.eye(3)}, "no edge"),
        ({"adjacency": {"indptr": [0, 1, 2], "indices": [1, 2]}}, "row 1 .* out of range"),
        ({"adjacency": {"indptr": [0, 3, 2], "indices": [1, 0]}}, "indptr must rise"),
        ({"adjacency": {"indptr": [0, 1, 2], "indices": [1, 0], "data": [1]}}, "data must"),
        ({"edges": [[0, 1], [1]]}, "row . .* cell"),
        ({"edges": [[0.5, 1], [1, 0]]}, "row 0 .* no exact id"),
        ({"edges": [[0], [1]]}, "a source and a target"),
        ({"edges": INDICES}, "5 cells"),
        ({"edges": [[0, 1]], "distances": "plain"}, "has none"),
        ({"edges": [[0, 1]], "points": POINTS}, "2 inputs"),
        ({}, "0 inputs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_are_named(arguments, message):
    with pytest.raises(InvalidInput, match=message):
        load(**arguments)


@pytest.mark.parametrize("is_grouped", [True, False])
def test_a_long_edge_list_agrees_with_a_dictionary(is_grouped):
    # Enough ids for the block-wise look-up, some a prefix of others and some only listed.
    rng = np.random.default_rng(0)
    ids = np.array([f"{i:x}".ljust(i % 17, "_") for i in range(16_000)], object)
    strangers = np.array([f"{name}é{'_' * 20}" for name in ids[:50]] + [ids[16] + "_"], object)
    sources = ids.repeat(10) if is_grouped else rng.choice(ids, 160_000)
    targets = rng.choice(np.r_[ids, strangers], len(sources))
    dataset = load(edges=pd.DataFrame({"source": sources, "target": targets}))
    assert dataset.ids.to_pylist() == list(dict.fromkeys([*sources, *targets]))
    assert links_of(dataset).keys() == {
        (a, b) for a, b in zip(sources, targets, strict=True) if a != b
    }


def test_a_gap_among_many_sources_is_named():
    ids = np.array([f"v{i}" for i in range(3000)], object)
    edges = pd.DataFrame({"a": ids.repeat(9), "b": ids[(np.arange(27_000) // 9 + 1) % 3000]})
    edges.loc[20, "a"] = None
    with pytest.raises(InvalidInput, match=r"row 20 .* names no vertex"):
        load(edges=edges.assign(c="x"))


def test_an_accent_is_the_same_composed_or_not():
    dataset = load(
        neighbors={"caf\u00e9": ["b"], "b": ["cafe\u0301"]}, labels={"cafe\u0301": 1, "b": 2}
    )
    assert dataset.ids.to_pylist() == ["caf\u00e9", "b"]
    assert dataset.labels["label"].to_pylist() == [1, 2]
    dataset = load(edges=[("\u00e9", "\u00f6"), ("e\u0301", "o\u0308")])
    assert dataset.ids.to_pylist() == ["\u00e9", "\u00f6"]


def test_positions_are_those_of_the_lists_as_written():
    lists = [[0, 3, -1, 1, 3, 2], [2, 0, 1, -1, -1, -1], [3, 1, 0, 0, 0, 0], [2, 1, 0, 3, 3, 3]]
    ragged = [[cell for cell in row if cell >= 0] for row in lists]
    assert load(neighbors=lists).positions.tolist() == [3, 5, 1, 1, 0, 2, 1, 0, 2, 1, 0]
    assert load(neighbors=ragged).positions.tolist() == [2, 4, 1, 1, 0, 2, 1, 0, 2, 1, 0]
    assert load(neighbors=lists, distances="ignore").positions is None
    assert load(adjacency=MATRIX).positions is None


def test_unasked_values_are_those_that_run_along_the_lists():
    noise = np.random.default_rng(0).random(N * K)
    edges = edge_frame(NAMES, score=noise, gap=DISTANCES.ravel())
    assert load(edges=edges).has_values
    assert_is_the_graph(load(edges=edges), NAMES)
    edges.loc[7, "gap"] = np.nan
    assert not load(edges=edges).has_values
