"""What vector stores, word-vector tools, graph libraries and archivers write."""

import base64
import bz2
import io
import json
import lzma
import zipfile

import anndata
import h5py
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pytest
import safetensors.numpy
import scipy.io
from scipy import sparse

from hopmap import InvalidInput, LimitExceeded
from tests.reading.support import (
    DISTANCES,
    INDICES,
    MATRIX,
    NAMES,
    NUMBERS,
    SOURCES,
    TARGETS,
    N,
    assert_is_the_graph,
    edge_frame,
    lines,
    load,
)
from tests.reading.writers import write_h5ad, written
from tests.samples import gaussian

VECTORS = (gaussian(N, 12) * 64).round() / 64
PAIRS = list(zip(NAMES.tolist(), VECTORS.tolist(), strict=True))
FRAME = pd.DataFrame({"id": NAMES, "price": NUMBERS / 4, "embedding": VECTORS.tolist()})
WIDE = pd.DataFrame(VECTORS, pd.Index(NAMES, name="word")).reset_index()
CSV = FRAME.to_csv(index=False).encode()
COPIED = lines(((name, json.dumps(row, separators=",:")) for name, row in PAIRS), "\t")


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=table.keys())


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def spelled(spell):
    return FRAME.assign(embedding=list(map(spell, VECTORS)))


def arrow_stream(file):
    table = pa.table(FRAME)
    with pa.ipc.new_stream(file, table.schema) as writer:
        writer.write(table)


def workbook(file):
    book = openpyxl.Workbook()
    book.active.append([*map("c{}".format, WIDE), "remark"])
    for row in WIDE.to_numpy().tolist():
        book.active.append([*row, "odd"] if row[1] > 1 else row)
    book.save(file)


def vecs(rows):
    return np.c_[np.full(len(rows), rows.shape[1], "<i4"), rows.view("<i4")].tobytes()


HITS = [{"_id": a, "_score": 1.5, "_source": {"price": 2.5, "vec": b}} for a, b in PAIRS]
DOCUMENTS = {
    "Qdrant": {
        "result": {
            "points": [{"id": a, "payload": {a: "x", "n": 1.5}, "vector": b} for a, b in PAIRS],
            "next_page_offset": None,
        },
        "status": "ok",
    },
    "Elasticsearch": {
        "took": 3,
        "_shards": {"total": 1},
        "hits": {"total": {"v": 1}, "hits": HITS},
    },
    "Chroma": {
        "ids": NAMES.tolist(),
        "embeddings": VECTORS.tolist(),
        "metadatas": [{"year": 2000 + i % 3} for i in range(N)],
        "uris": None,
        "included": ["embeddings", "metadatas"],
    },
    "Pinecone": {"vectors": {a: {"id": a, "values": b} for a, b in PAIRS}, "namespace": ""},
    "Weaviate": {
        "data": {"Get": {"Item": [{"_additional": {"id": a, "vector": b}} for a, b in PAIRS]}}
    },
    "Cohere": {"id": "x", "embeddings": {"float": VECTORS.tolist()}, "texts": NAMES.tolist()},
    "OpenAI": {"object": "list", "data": [{"index": a, "embedding": b} for a, b in PAIRS]},
}


@cases(
    {
        **{name: json.dumps(document) for name, document in DOCUMENTS.items()},
        "Feather": lambda file: pyarrow.feather.write_feather(FRAME, file),
        "Polars IPC": lambda file: pl.from_pandas(FRAME).write_ipc(file, compression="zstd"),
        "Arrow stream": arrow_stream,
        "zstd": pa.compress(CSV, "zstd", asbytes=True),
        "bz2": bz2.compress(CSV),
        "xz": lzma.compress(CSV),
        "zip": zipped({"a/items.csv": CSV, "__MACOSX/a/._items.csv": b"\0"}),
        "zip of parts": zipped({"p10": FRAME[9:].to_parquet(), "p2": FRAME[:9].to_parquet()}),
        "xlsx": lambda file: WIDE.to_excel(file, index=False, startrow=2),
        "xlsx with gaps": written(workbook),
        "tensor type": lambda file: pyarrow.feather.write_feather(
            pa.table({"id": NAMES, "v": pa.FixedShapeTensorArray.from_numpy_ndarray(VECTORS)}), file
        ),
        "images beside": FRAME.assign(image=b"\xff\xd8").to_parquet(),
        "bare numbers": spelled(lambda row: " ".join(map(str, row))).to_csv(),
        "word2vec": f"{N} 12\n" + WIDE.to_csv(sep=" ", header=False, index=False),
        "fastText": f"{N} 12\n" + lines(([*row, ""] for row in WIDE.to_numpy()), " "),
        "word2vec and blank lines": f"{N} 12\n" + lines(WIDE.to_numpy(), " ") + " \n\n",
        "GloVe": WIDE.to_csv(sep=" ", header=False, index=False),
        "NumPy's wrapped text": spelled(str).to_csv(),
        "wrapped text in tabs": spelled(str).to_csv(sep="\t"),
        "NumPy's repr": spelled(lambda row: repr(row.astype("f4"))).to_json(orient="records"),
        "tensors": spelled(lambda row: f"tensor([{row.tolist()}], device='cuda:0')").to_parquet(),
        "Postgres COPY": COPIED + "\\.\n",
        "psql": " id | v\n----+---\n" + COPIED.replace("\t", " | ") + f"({N} rows)\n",
        "an empty column": WIDE.assign(remark=None).to_csv(index=False),
        "pg_dump": f"SET a = 0;\n\nCOPY public.items (id, v) FROM stdin;\n{COPIED}\\.\n\n-- done\n",
    }
)
def test_named_vectors(saved, case):
    dataset = load(saved(case))
    np.testing.assert_array_equal(dataset.points, VECTORS, dataset.notes)
    assert dataset.ids.to_pylist() == NAMES.tolist(), dataset.notes


def test_unnamed_vectors_and_lists(saved):
    halves = (VECTORS.astype("<f4").view("<u4") >> 16).astype("<u2")
    bfloat = (
        safetensors.numpy.save({"e": halves}).replace(b'"U16",', b'"BF16",').replace(b" ", b"", 1)
    )
    for content in (vecs(VECTORS.astype("<f4")), safetensors.numpy.save({"e": VECTORS}), bfloat):
        np.testing.assert_array_equal(load(saved(content)).points, VECTORS)
    assert_is_the_graph(load(saved(vecs(INDICES.astype("<i4")))))


@pytest.mark.parametrize("key", ["result.points.vector.text", "result/points/vector/text", "text"])
def test_key_is_a_path(saved, key):
    points = [{"id": a, "vector": {"text": b, "image": b[::-1]}} for a, b in PAIRS]
    path = saved(json.dumps({"result": {"points": points}, "time": 0.1}))
    with pytest.raises(InvalidInput, match=r"'vector.text', 'vector.image' .* key"):
        load(path)
    np.testing.assert_array_equal(load(path, key=key).points, VECTORS)


@pytest.mark.parametrize("top", ["", f"{N} 12\n"])
def test_word_vectors_take_any_token(saved, top):
    tokens = ["#", "##ing", '"', '"a', ",", "%", "1.5", ". . .", "\u00a0", "NA", *NAMES[10:]]
    rows = ([token, *row] for token, row in zip(tokens, VECTORS, strict=True))
    dataset = load(saved(top + lines(rows, " ")))
    assert dataset.ids.to_pylist() == tokens
    np.testing.assert_array_equal(dataset.points, VECTORS)


def test_projector_metadata(saved):
    tokens = ["##s", ",", "#", '"', *NAMES[4:]]
    tensors = saved(lines(VECTORS, "\t"))
    assert load(tensors, ids=saved("\n".join(tokens) + "\n")).ids.to_pylist() == tokens
    metadata = saved(lines([("word", "count"), *zip(tokens, NUMBERS % 5, strict=True)], "\t"))
    assert load(tensors, labels=metadata, label_columns="word").labels["word"].to_pylist() == tokens


@pytest.mark.parametrize("delimiter", [",", "\t", " "])
def test_rows_that_start_with_a_hash_are_rows(saved, delimiter):
    ids = np.array(["#top", *NAMES[1:20], "#", "##ing", "%", *NAMES[23:]])
    text = lines(zip(ids[SOURCES], ids[TARGETS], strict=True), delimiter)
    assert_is_the_graph(load(saved(f"# made by me\n{text}# the very end\n")), ids)
    dataset = load(saved(lines(zip(ids, *VECTORS.T[:2], strict=True), delimiter) + "# the end\n"))
    assert dataset.ids.to_pylist() == ids.tolist()
    assert "Dropped 1 comment line." in dataset.notes


def test_parts_in_a_folder_or_a_list(tmp_path):
    edges = edge_frame(NAMES)
    edges[:70].to_parquet(tmp_path / "part-2")
    edges[70:].to_csv(tmp_path / "part-10", index=False)
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / ".part-2.crc").write_bytes(b"\0")
    assert_is_the_graph(load(tmp_path), NAMES)
    assert_is_the_graph(load([tmp_path / n for n in ("part-2", "_SUCCESS", "part-10")]), NAMES)
    (tmp_path / "other").write_bytes(FRAME.to_parquet()[:-9])
    with pytest.raises(InvalidInput, match=r"^in 'other', .* cut off"):
        load(tmp_path)
    FRAME.to_parquet(tmp_path / "other")
    with pytest.raises(InvalidInput, match="the parts differ"):
        load(tmp_path)


def test_hive_partitions_are_labels(tmp_path):
    WIDE.assign(year=2000 + NUMBERS // 20, place="São Paulo").rename(columns=str).to_parquet(
        tmp_path, partition_cols=["year", "place"]
    )
    dataset = load(tmp_path)
    np.testing.assert_array_equal(dataset.points, VECTORS)
    assert dataset.labels["year"].to_pylist() == ["2000"] * 20 + ["2001"] * 20
    assert dataset.labels["place"].to_pylist() == ["São Paulo"] * N


GRAPH = nx.DiGraph()
GRAPH.add_nodes_from((name, {"size": i % 3}) for i, name in enumerate(NAMES.tolist()))
GRAPH.add_weighted_edges_from(edge_frame(NAMES, d=DISTANCES.ravel()).to_numpy().tolist())


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gml])
def test_graphml_and_gml(saved, write):
    dataset = load(saved(lambda file: write(GRAPH, file)), distances="plain", label_columns="size")
    assert_is_the_graph(dataset, NAMES)
    assert dataset.labels["size"].to_pylist() == (NUMBERS % 3).tolist()


def test_pysal_weights_and_signed_matrix_market(saved):
    rows = lines(zip(SOURCES + 1, TARGETS + 1, DISTANCES.ravel(), strict=True), " ")
    assert_is_the_graph(load(saved(f"0 {N} towns.shp ID\n{rows}"), distances="plain"), NUMBERS + 1)
    top = f"%%MatrixMarket matrix coordinate real general\n{N} {N} {len(SOURCES)}\n"
    assert_is_the_graph(load(saved(top + rows.replace(" ", " +")), distances="plain"))


@pytest.mark.parametrize("is_saved", [False, True])
def test_anndata(tmp_path, is_saved):
    def read(data, **options):
        if is_saved:
            data.write_h5ad(tmp_path / "cells.h5ad")
        return load(tmp_path / "cells.h5ad" if is_saved else data, **options)

    obs = pd.DataFrame({"type": pd.Categorical(["B", None] * 20)}, index=NAMES)
    data = anndata.AnnData(obs=obs, obsm={"X_pca": VECTORS})
    np.testing.assert_array_equal(read(data).points, VECTORS)
    data.uns["neighbors"] = {"distances": sparse.csr_matrix(MATRIX), "params": {"metric": "cosine"}}
    dataset = read(data, label_columns="type")
    assert_is_the_graph(dataset, NAMES)
    assert dataset.recorded_meaning == "cosine"
    assert dataset.labels["type"].to_pylist() == ["B", None] * 20
    data.obs_names = ["AAAC", *NAMES[1:-1], "AAAC"]
    with pytest.raises(InvalidInput, match="or give ids"):
        read(data)
    assert_is_the_graph(read(data, ids=NAMES), NAMES)


@pytest.mark.parametrize("dtype", ["<f2", "<f4", "<f8"])
@pytest.mark.parametrize("encode", [bytes, lambda data: base64.b64encode(data).decode()])
def test_encoded_vectors_are_never_passed_over(saved, dtype, encode):
    plain = pd.DataFrame({"id": NAMES, "price": NUMBERS / 4, "weight": NUMBERS / 8})
    frame = plain.assign(blob=[encode(row.tobytes()) for row in gaussian(N, 96).astype(dtype)])
    for source in ({"path": saved(frame.to_parquet())}, {"points": frame}):
        with pytest.raises(InvalidInput, match=r"'blob' .* encoded"):
            load(**source)
    rng = np.random.default_rng(0)
    for codes in (
        [encode(rng.bytes(64)) for _ in NUMBERS],
        [rng.bytes(64).hex() for _ in NUMBERS],
        [f"{number:024}" for number in 7919 * NUMBERS],
    ):
        assert load(plain.assign(blob=codes)).coordinates == ["price", "weight"]


def zstd_h5ad(file):
    write_h5ad(file, NAMES.tolist())
    with h5py.File(file, "r+") as root:
        root.create_dataset(
            "obsm/X_pca", (N, 2), "f4", compression=32015, allow_unknown_filter=True
        )


SPARK = {"type": 0, "size": N, "values": [0.5, 1.5]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda file: nx.write_pajek(nx.path_graph(3), file), "Pajek"),
        ("ply\nformat ascii 1.0\n", "PLY"),
        ("# .PCD v0.7\nVERSION 0.7\nFIELDS x y z\n", "PCD"),
        ("% iris\n@RELATION iris\n\n@ATTRIBUTE a REAL\n", "ARFF"),
        (lambda file: scipy.io.savemat(file, {"A": MATRIX}), "MATLAB"),
        (b"2 12\nthe " + VECTORS[0].astype("f4").tobytes(), "binary word2vec"),
        (zstd_h5ad, "zstd"),
        (zipped({"a/data.pkl": b"."}), "PyTorch"),
        (json.dumps([{"v": {**SPARK, "indices": [i, i + 1]}} for i in range(N)]), "sparse"),
        (FRAME.assign(embedding="[0.5 0.25 ... 1.5]").to_csv(), "line 2: .* whole list"),
        ("41 12\n" + WIDE.to_csv(sep=" ", header=False, index=False), "cut off after 40"),
        (spelled(np.ndarray.tobytes).to_parquet(), "may hold encoded ones"),
        (vecs(VECTORS.astype("<f4"))[:-4], "cut off"),
        (pa.compress(CSV, "zstd", asbytes=True)[:-9], "cut off"),
        ('<!DOCTYPE graphml [<!ENTITY a "b">]><graphml/>', "entities"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_refusals_name_the_cause(saved, content, message):
    with pytest.raises(InvalidInput, match=message):
        load(saved(content))


ZEROS = b"0.5,0.5\n" * 100_000


@cases(
    {
        "zstd": pa.compress(ZEROS, "zstd", asbytes=True),
        "bz2": bz2.compress(ZEROS),
        "zip": zipped({"a.csv": ZEROS}),
        "zip in zip": zipped({f"{i}": zipped({"a.csv": ZEROS[:80_000]}) for i in range(9)}),
        "Feather": lambda file: pyarrow.feather.write_feather(pa.table({"x": ["a" * 10**6]}), file),
        "xlsx": written(lambda file: pd.DataFrame(np.ones((2000, 3))).to_excel(file)),
    }
)
def test_what_unpacks_past_the_limit_is_refused(saved, case):
    with pytest.raises(LimitExceeded, match="HOPMAP_MAX_UNPACKED_BYTES"):
        load(saved(case), limits={"max_unpacked_bytes": 100_000})
