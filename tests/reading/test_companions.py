"""The ids and the labels that come beside an input."""

import gzip
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

from hopmap import InvalidInput
from tests.reading.support import (
    INDICES,
    ISBNS,
    MATRIX,
    NAMES,
    NUMBERS,
    POINTS,
    SKUS,
    SOURCES,
    WORDS,
    assert_is_the_graph,
    edge_frame,
    lines,
    load,
)
from tests.reading.writers import written

TITLES = np.array(
    [f"{word} of {'Tea, Cake' if i % 3 == 0 else 'Milk'}" for i, word in enumerate(WORDS)]
)


@pytest.mark.parametrize(
    "ids",
    [NAMES, ISBNS, SKUS, TITLES, NUMBERS[::-1], np.char.add("cell_", NUMBERS.astype(str))],
    ids=lambda ids: str(ids[0]),
)
def test_ids_name_the_rows_of_a_matrix(saved, ids):
    series, text = pd.Series(ids), "\n".join(map(str, ids))
    files = [
        text,
        gzip.compress(f"barcode\r\n{text}\r\n".encode()),
        series.to_csv(),
        series.set_axis(NUMBERS + 1).rename("x").to_csv(),
        lines(zip(ids, NUMBERS % 2, strict=True), "\t"),
        json.dumps(ids.tolist()),
        written(np.save, ids),
        series.to_frame("sku").to_parquet(),
    ]
    for source in (ids, ids.tolist(), series, pd.Index(ids), pl.Series(ids), *map(saved, files)):
        assert_is_the_graph(load(adjacency=MATRIX, ids=source), ids)
    assert_is_the_graph(load(neighbors=INDICES, ids=ids), ids)


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (NAMES[1:], "39 ids for 40 rows"),
        ([*NAMES, "extra"], "41 ids for 40 rows"),
        ([*NAMES[:39], NAMES[2]], "in the ids, row 39 .* also the id of row 2"),
        ([*NAMES[:39], None], "row 39 .* empty"),
    ],
)
def test_ids_must_fit(saved, ids, message):
    with pytest.raises(InvalidInput, match=message):
        load(points=POINTS, ids=ids)


def test_ids_rename_named_rows_but_never_shuffle_them():
    lists = {"a": ["b"], "b": ["c"], "c": ["a"]}
    assert load(neighbors=lists, ids=list("xyz")).ids.to_pylist() == list("xyz")
    with pytest.raises(InvalidInput, match=r"'b' .* elsewhere in the ids"):
        load(neighbors=lists, ids=list("acb"))


def test_a_surplus_id_is_not_taken_for_a_header(saved):
    with pytest.raises(InvalidInput, match="41 ids"):
        load(points=POINTS, ids=saved("\n".join(["extra", *WORDS])))


@pytest.mark.parametrize("ids", [ISBNS, NUMBERS, WORDS], ids=["isbns", "numbers", "words"])
def test_labels_are_joined_by_id(saved, ids):
    columns = {
        "genre": np.where(NUMBERS % 2, "=SUM(A1)", "<b>é"),
        "year": 1990 + NUMBERS,
        "price": NUMBERS / 4,
        "code": [f"{i:03}" for i in NUMBERS],
    }
    frame = pd.DataFrame({"book": ids, **columns})[:0:-1]
    files = (
        frame.to_csv(index=False),
        frame.to_csv(sep=";", decimal=","),
        frame.to_parquet(),
        frame.to_json(orient="records", lines=True),
    )
    for source in (
        frame,
        frame.set_index("book"),
        frame.set_index("book").to_dict("index"),
        *map(saved, files),
    ):
        dataset = load(neighbors=INDICES, ids=ids, labels=source)
        labels = {name: cells.to_pylist() for name, cells in dataset.labels.items()}
        assert labels == {name: [None, *cells[1:]] for name, cells in columns.items()}
        assert "39 of 40" in dataset.notes[-1]


def test_labels_without_ids_go_by_position(saved):
    values = (NUMBERS % 3).tolist()
    sources = (
        values,
        np.array(values),
        {"group": values},
        pd.Series(values),
        pd.DataFrame({"g": values}),
        dict(enumerate(values)),
        saved("\n".join(map(str, values))),
        saved("\n".join(map(str, ["group", *values]))),
    )
    for source in sources:
        (cells,) = load(points=POINTS, labels=source).labels.values()
        assert cells.to_pylist() == values
    labels = load(points=POINTS, labels={"rank": NUMBERS[::-1], "size": [np.nan] * 40}).labels
    assert (labels["rank"][0].as_py(), labels["size"].null_count) == (39, 40)


def test_plain_arrays_keep_their_type_and_a_series_of_ids_its_values():
    days = np.datetime64("2020-01-01") + NUMBERS
    for values, last in ((NUMBERS > 3, True), (days, "2020-02-09")):
        dataset = load(points=POINTS, ids=pd.Series(NAMES, SKUS), labels=values)
        assert (dataset.ids[0].as_py(), dataset.labels["label"][-1].as_py()) == (NAMES[0], last)


def test_row_numbers_never_shift_or_shuffle_labels(saved):
    groups = pd.Series(WORDS, name="group")
    for source in (
        saved(groups.set_axis(NUMBERS + 1).to_csv()),
        groups.set_axis(NAMES),
        {"store_id": 3 * NUMBERS, "group": WORDS},
    ):
        assert load(points=POINTS, labels=source).labels["group"].to_pylist() == WORDS.tolist()
    with pytest.raises(InvalidInput, match="name it id"):
        load(points=POINTS, labels=groups[::-1])
    for ids, source in ((None, groups.rename_axis("id")), (NAMES, groups.set_axis(NAMES))):
        labels = load(points=POINTS, ids=ids, labels=source[::-1]).labels
        assert labels["group"].to_pylist() == WORDS.tolist()


def test_shuffled_labels_that_count_from_one_are_refused(saved):
    table = pd.DataFrame({"id": NUMBERS + 1, "group": WORDS})[::-1]
    with pytest.raises(InvalidInput, match="lacks a few"):
        load(points=POINTS, labels=saved(table.to_csv(index=False)))


def test_labels_that_match_no_vertex_are_refused(saved):
    for source in (["a", "b"], saved(lines([("id", "label"), *zip(WORDS, NUMBERS, strict=True)]))):
        with pytest.raises(InvalidInput, match=r"in the labels, .* ids such as 'item-"):
            load(points=POINTS, ids=NAMES, labels=source)


def test_label_columns_are_set_aside_in_every_kind():
    sizes = NUMBERS % 7
    for source in (
        {"points": pd.DataFrame(POINTS).add_prefix("p").assign(size=sizes)},
        {"adjacency": pd.DataFrame(MATRIX, NAMES, NAMES).assign(size=sizes)},
        {"neighbors": pd.DataFrame(INDICES).add_prefix("n").assign(size=sizes)},
        {"edges": edge_frame(NAMES, size=sizes[SOURCES])},
    ):
        dataset = load(**source, label_columns="size")
        assert dataset.labels["size"].to_pylist() == sizes.tolist()
        assert (
            dataset.points.shape == POINTS.shape if "points" in source else dataset.links.nnz == 200
        )
