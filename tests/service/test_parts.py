"""One table in several files: uploaded together, or a folder in a bucket."""

import io

import numpy as np
import polars as pl

from tests.samples import gaussian

TABLE = pl.DataFrame({"id": [f"v{i}" for i in range(120)], "vector": gaussian(120, 3).tolist()})


def parquet_parts(count):
    for part in TABLE.iter_slices(len(TABLE) // count):
        part.write_parquet(content := io.BytesIO())
        yield content.getvalue()


def result(server, job):
    job = server.finished(job)
    assert job["error"] is None
    return server.http.get(job["links"]["result"]).json()["vertices"]


def upload(server, parts, **fields):
    files = [("file", (name, content)) for name, content in parts]
    return server.http.post("/v1/jobs", files=files, data={"compute": "density", **fields}).json()


def test_several_files_are_one_table_in_the_order_sent_and_can_be_run_again(server):
    whole = result(server, upload(server, [("all.parquet", *parquet_parts(1))]))
    names = ["z.parquet", "../a.parquet", "_same", "_same", *map(str, range(8))]
    job = upload(server, zip(names, parquet_parts(12), strict=True), keep_input="true")
    assert (job["name"], result(server, job)) == ("z.parquet", whole)
    assert result(server, server.submit(input_from=job["id"], compute=["density"])) == whole


def test_a_bad_part_is_named_without_a_server_path(server):
    first, second = parquet_parts(2)
    job = server.finished(upload(server, [("good.parquet", first), ("cut.parquet", second[:-9])]))
    assert "cut.parquet" in job["error"]["detail"]
    assert "staging" not in job["error"]["detail"]


def test_text_in_json_never_names_a_file(api, tmp_path):
    np.save(path := tmp_path / "points.npy", gaussian(20, 2))
    for kind in ("points", "adjacency", "neighbors", "edges"):
        assert api().post("/v1/jobs", json={kind: [str(path)]}).status_code == 422
