"""What is particular to JSON, Parquet, frames, NumPy, Matrix Market and HDF5."""

import gzip
import io
import json
import pickle
import subprocess
import sys
import zipfile

import h5py
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from hopmap import InvalidInput, LimitExceeded
from tests.reading.support import (
    DISTANCES,
    INDICES,
    ISBNS,
    MATRIX,
    NAMES,
    NUMBERS,
    POINTS,
    SKUS,
    N,
    assert_is_the_graph,
    edge_frame,
    links_of,
    load,
)
from tests.reading.writers import write_h5ad, written

SCORED = [
    list(zip(ISBNS[row].tolist(), lengths.tolist(), strict=True))
    for row, lengths in zip(INDICES, DISTANCES, strict=True)
]
RECORDS = [
    {"sku": str(sku), "tags": ["new", "sale"], "top": [{"sku": a, "distance": b} for a, b in pairs]}
    for sku, pairs in zip(ISBNS, SCORED, strict=True)
]
EDGES = edge_frame(ISBNS, distance=DISTANCES.ravel())


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    "content",
    [
        json_lines(RECORDS),
        "\ufeff" + json_lines(RECORDS).replace("\n", "\r\n\r\n"),
        json_lines(RECORDS).replace("\n", "\r"),
        gzip.compress(json_lines(RECORDS).encode()),
        json.dumps(RECORDS, indent=2),
        pd.DataFrame(RECORDS).to_parquet(),
        json.dumps(dict(zip(ISBNS, SCORED, strict=True))),
        json.dumps(dict(zip(ISBNS, map(dict, SCORED), strict=True))),
        json_lines({sku: pairs} for sku, pairs in zip(ISBNS, SCORED, strict=True)),
        json_lines({"sku": a, "top": b} for a, b in zip(ISBNS, SCORED, strict=True)),
        json.dumps(
            {"indices": INDICES.tolist(), "distances": DISTANCES.tolist(), "ids": ISBNS.tolist()}
        ),
        json.dumps(
            {
                "directed": True,
                "nodes": [{"id": i} for i in ISBNS],
                "links": EDGES.to_dict("records"),
            }
        ),
        json.dumps(EDGES.to_dict("list")),
        *(EDGES.to_json(orient=orient) for orient in ("columns", "records", "values", "split")),
        EDGES.astype({"source": "category"}).to_parquet(),
        EDGES.set_index(["source", "target"]).to_parquet(),
        pd.DataFrame({"nn": list(INDICES), "d": list(DISTANCES)}, ISBNS).to_parquet(),
    ],
    ids=lambda _: "",
)
def test_nested_layouts(saved, content):
    dataset = load(saved(content), distances="plain")
    assert dataset.has_values
    assert_is_the_graph(dataset, ISBNS)


def test_long_json_lines_keep_their_ids(saved):
    days = [str(day) for day in np.datetime64("2020-01-01") + np.arange(1200)]
    for ids in (days, [*range(5, 1204), "x"], [*range(5, 1204), 2**64 + 1]):
        records = ({"id": a, "near": [b]} for a, b in zip(ids, ids[1:] + ids[:1], strict=True))
        dataset = load(saved(json_lines(records)))
        assert (dataset.ids.to_pylist(), dataset.links.nnz) == (list(map(str, ids)), 1200)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_frames(frame):
    assert_is_the_graph(load(edges=frame(EDGES.to_dict("list")), distances="plain"), ISBNS)
    assert_is_the_graph(load(neighbors=frame({"id": SKUS, "top": SKUS[INDICES].tolist()})), SKUS)
    for columns in (
        {"vector": POINTS.tolist(), "price": NUMBERS},
        dict(zip("abc", POINTS.T, strict=True)),
    ):
        dataset = load(points=frame({"name": NAMES, **columns}))
        np.testing.assert_array_equal(dataset.points, POINTS)
        assert dataset.ids.to_pylist() == NAMES.tolist()


def test_a_pandas_index_names_the_rows():
    assert_is_the_graph(load(adjacency=pd.DataFrame(MATRIX, NAMES, NAMES)), NAMES)
    assert_is_the_graph(load(neighbors=pd.Series(NAMES[INDICES].tolist(), NAMES)), NAMES)
    for rows in (slice(10, None), [4, 9, 2]):
        dataset = load(points=pd.DataFrame(POINTS).iloc[rows])
        assert dataset.ids.to_pylist() == NUMBERS[rows].astype(str).tolist()
        np.testing.assert_array_equal(dataset.points, POINTS[rows])


def test_npz_needs_a_key_among_several_arrays(saved):
    path = saved(written(np.savez, I=INDICES, D=DISTANCES, ids=NAMES, kind=NUMBERS % 3))
    with pytest.raises(InvalidInput, match=r"'I', 'D'.* key"):
        load(path)
    with pytest.raises(InvalidInput, match=r"key='J'.* 'I', 'D'"):
        load(path, key="J")
    assert "Ignored the array 'kind'." in load(path, key="I").notes
    dataset = load(path, key="I", distance_key="D", distances="plain", label_columns="kind")
    assert_is_the_graph(dataset, NAMES)
    assert dataset.has_values
    assert dataset.labels["kind"].to_pylist() == (NUMBERS % 3).tolist()


def test_arrays_of_any_order_and_precision(saved):
    for dtype in (">f8", "<f4", "f2"):
        points = np.asfortranarray(POINTS.astype(dtype))
        np.testing.assert_array_equal(load(saved(written(np.save, points))).points, points)


def test_matrix_market_mirrors_a_symmetric_matrix_and_keeps_zeros(saved):
    text = "%%MatrixMarket matrix coordinate real symmetric\n% hello\n3 3 3\n1 1 1\n2 1 0\n3 2 .5"
    for content in (
        text,
        "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n",
        gzip.compress(text.encode()),
    ):
        links = links_of(load(saved(content), distances="plain"))
        assert links == {("0", "1"): 0, ("1", "0"): 0, ("1", "2"): 0.5, ("2", "1"): 0.5}


@pytest.fixture
def h5ad(saved):
    graphs = {
        "connectivities": sparse.csr_array(MATRIX + MATRIX.T),
        "distances": sparse.csc_array(MATRIX),
    }
    return saved(
        written(
            write_h5ad, NAMES.tolist(), obsp=graphs, obsm={"X_pca": POINTS, "X_umap": POINTS[:, :2]}
        )
    )


def test_h5ad_gives_distances_first_and_never_its_expression_matrix(h5ad):
    assert_is_the_graph(load(h5ad, distances="plain"), NAMES, kind="adjacency")
    for options in ({"key": "obsm/X_pca"}, {"key": "X_pca"}, {"kind": "points"}):
        np.testing.assert_array_equal(load(h5ad, **options).points, POINTS)
    with pytest.raises(InvalidInput, match=r"key='X' .* 'obsm/X_pca'"):
        load(h5ad, key="X")


def test_h5ad_labels_may_be_categorical_or_nullable(h5ad):
    with h5py.File(h5ad, "r+") as file:
        names = file["obs"].pop("_index")[()]
        file["obs"].update({"_index/values": names.astype("S"), "_index/mask": np.zeros(N, bool)})
        file["obs"].update(
            {"type/categories": [b"B", "Té".encode()], "type/codes": NUMBERS % 3 - 1}
        )
        file["obs"].update({"age/values": NUMBERS, "age/mask": NUMBERS == 1, "size": POINTS[:, 0]})
    dataset = load(h5ad, label_columns="type,age")
    assert dataset.ids.to_pylist() == NAMES.tolist()
    assert {name: cells[:3].to_pylist() for name, cells in dataset.labels.items()} == {
        "type": [None, "B", "Té"],
        "age": [0, None, 2],
    }


@pytest.mark.parametrize("way", ["external link", "soft link", "external storage", "virtual"])
def test_hdf5_never_reaches_outside_its_file(h5ad, saved, way):
    other = str(saved(written(write_h5ad, NAMES.tolist(), obsm={"X_pca": POINTS})))
    with h5py.File(h5ad, "r+") as file:
        file["elsewhere"] = h5py.ExternalLink(other, "obsm")
        if way == "external link":
            file["obsm/X_new"] = h5py.ExternalLink(other, "obsm/X_pca")
        elif way == "soft link":
            file["obsm/X_new"] = h5py.SoftLink("/elsewhere/X_pca")
        elif way == "external storage":
            file.create_dataset("obsm/X_new", (N, 3), "u1", external=[(other, 0, 3 * N)])
        else:
            layout = h5py.VirtualLayout((N, 3), "f8")
            layout[:] = h5py.VirtualSource(other, "obsm/X_pca", (N, 3))
            file.create_virtual_dataset("obsm/X_new", layout)
    with pytest.raises(InvalidInput, match="never followed"):
        load(h5ad, key="obsm/X_new")


def zipped(name, data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return buffer.getvalue()


MARKET = "%%MatrixMarket matrix "


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps(POINTS), "never a pickle"),
        (written(np.save, np.array([{}, {}])), "pickled"),
        (written(np.savez, a=np.array([{}, {}])), "pickled"),
        (written(np.save, MATRIX * 1j), "complex"),
        (zipped("mimetype", ""), "spreadsheet as CSV"),
        (MARKET + "array complex general\n1 1\n1 1\n", "complex"),
        (MARKET + "coordinate real skew-symmetric\n2 2 1\n2 1 1\n", "skew"),
        (MARKET + "coordinate real general\n2 3 1\n2 1 1\n", "square"),
        (MARKET + "coordinate real general\n3 3 0\n", "empty"),
        (MARKET + "coordinate real general\n3 3 2\n1 2 1\n4 1 1\n", "Line 4"),
        (MARKET + "coordinate real general\n3 3 400000000\n1 2 1\n", "cut off"),
        (json_lines(RECORDS)[:-20], "line 40, .* cut off"),
        ('{"a": ["b"], "b": ["a"], "a": []}', "'a' stands twice"),
        ("[" * 100_000, "JSON"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals(saved, content, message):
    with pytest.raises(InvalidInput, match=message):
        load(saved(content))


def test_a_missing_file_is_named_without_its_folder(tmp_path):
    with pytest.raises(InvalidInput, match=r"^cannot open 'gone\.csv': No such file"):
        load(tmp_path / "gone.csv")


HUGE_NPY = written(
    np.lib.format.write_array_header_1_0,
    {"descr": "<f8", "fortran_order": False, "shape": (10**9, 10**3)},
)
SMALL = {"max_unpacked_bytes": 100_000}


def huge_hdf5(file):
    with h5py.File(file, "w") as root:
        root.create_dataset("points", (10**9, 10**3), "f8", chunks=(1, 10))


@pytest.mark.parametrize(
    ("content", "limits", "name"),
    [
        (HUGE_NPY, {}, "UNPACKED_BYTES"),
        (zipped("a.npy", HUGE_NPY), {}, "UNPACKED_BYTES"),
        (huge_hdf5, {}, "UNPACKED_BYTES"),
        (MARKET + "coordinate pattern general\n2000000000 2000000000 1\n1 2\n", {}, "VERTICES"),
        (MARKET + "coordinate pattern general\n9 9 90000000000\n1 2\n", {}, "EDGES"),
        (MARKET + "array real general\n9000000 9000000\n1\n", {}, "UNPACKED_BYTES"),
        (
            written(sparse.save_npz, sparse.coo_array(([1], ([0], [1])), shape=(10**10,) * 2)),
            {},
            "VERTICES",
        ),
        ('{"indptr": [0, 1], "indices": [0], "shape": [1, 1000000000000]}', {}, "VERTICES"),
        (gzip.compress(b"1.5,2.5\n" * 100_000), SMALL, "UNPACKED_BYTES"),
        (written(np.savez_compressed, np.zeros((100_000, 2))), SMALL, "UNPACKED_BYTES"),
        (lambda f: pq.write_table(pa.table({"x": np.zeros(100_000)}), f), SMALL, "UNPACKED_BYTES"),
        (lambda f: pq.write_table(pa.table({"x": ["a" * 5000] * 100}), f), SMALL, "UNPACKED_BYTES"),
        (EDGES.to_csv(), {"max_edges": 199}, "EDGES"),
        (EDGES.to_csv(), {"max_vertices": 39}, "VERTICES"),
        (written(np.save, POINTS), {"max_vertices": 39}, "VERTICES"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isupper() else "",
)
def test_limits_are_named(saved, content, limits, name):
    with pytest.raises(LimitExceeded, match=f"HOPMAP_MAX_{name}"):
        load(saved(content), limits=limits)


def test_reading_imports_no_kernel_and_no_unused_format():
    heavy = {"numba", "h5py", "clevercsv", "pandas", "polars", "scipy.io"}
    code = f"import sys, hopmap.reading; print(*{heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
