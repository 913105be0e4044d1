import csv
import datetime
import io
import json

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from hopmap.output import tables


def csv_rows(table):
    return list(csv.reader(io.StringIO(b"".join(tables.to_csv(table)).decode(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-", "-1\n=2"])
@pytest.mark.parametrize("encode", [pa.array, lambda cells: pa.array(cells).dictionary_encode()])
def test_csv_defuses_a_formula_in_cells_and_headers(text, encode):
    table = pa.table({text: encode([text, "plain"])})
    assert csv_rows(table) == [[f"'{text}"], [f"'{text}"], ["plain"]]


def test_csv_leaves_numbers_and_other_text_alone():
    cells = ["-1", "+1.5", "-.5e-3", "007", "a=b", "NA"]
    table = pa.table({"text": cells, "number": [-1.5] * 5 + [None]})
    assert csv_rows(table)[1:] == [[cell, "-1.5"] for cell in cells[:5]] + [["NA", ""]]


@pytest.mark.parametrize("rows", [0, 1, 4 * tables.BATCH_ROWS + 1])
def test_pieces_join_into_one_file(rows):
    columns = {"id": [f"v{i}" for i in range(rows)], "value": (np.arange(rows) + 0.5).tolist()}
    table = pa.table(columns, pa.schema({"id": pa.string(), "value": pa.float64()}))
    files = {name: b"".join(write(table)) for name, write in tables.WRITERS.items()}
    assert json.loads(files["json"]) == columns
    assert pl.read_csv(files["csv"]).to_dict(as_series=False) == columns
    assert pl.read_parquet(files["parquet"]).to_dict(as_series=False) == columns


def test_json_is_strict_for_any_label():
    table = pa.table({"x": [float("nan"), float("inf")], "day": [datetime.date(2020, 1, 2), None]})
    expected = b'{"x":[null,null],"day":["2020-01-02",null]}'
    assert b"".join(tables.to_json_columns(table)) == expected


@pytest.mark.parametrize("name", tables.WRITERS)
def test_long_ids_make_no_long_pieces(name, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_BYTES", 10_000)
    ids = pa.array([np.random.default_rng(i).bytes(1000 * (i % 2)).hex() for i in range(100)])
    edges = tables.edge_table(ids, np.arange(0, 1001, 10), np.arange(1000) % 100, None, None)
    pieces = list(tables.WRITERS[name](edges))
    assert max(map(len, pieces[:-1])) < 60_000
    monkeypatch.undo()
    read = {"csv": pl.read_csv, "parquet": pl.read_parquet, "json": pl.read_json}[name]
    assert read(b"".join(pieces)).equals(read(b"".join(tables.WRITERS[name](edges))))
