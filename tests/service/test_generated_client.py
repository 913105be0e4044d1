"""openapi.yaml is valid, and a client generated from it does a whole job."""

import io
from importlib import import_module

import numpy as np
import polars as pl
import pytest
import yaml
from openapi_python_client.cli import app as generator
from openapi_spec_validator import validate
from typer.testing import CliRunner

from tests.samples import gaussian
from tests.service.test_openapi import DOCUMENT

POINTS = gaussian(80, 2)


def test_the_description_is_valid():
    validate(yaml.safe_load(DOCUMENT.read_text(encoding="utf-8")))


@pytest.fixture
def generated(tmp_path, monkeypatch):
    """Imports a module of the client."""
    (tmp_path / "config.json").write_text('{"post_hooks": []}')
    places = {"--path": DOCUMENT, "--config": tmp_path / "config.json"}
    places["--output-path"] = tmp_path / "generated"
    flags = [str(word) for pair in places.items() for word in pair]
    outcome = CliRunner().invoke(
        generator, ["generate", "--meta=none", "--fail-on-warning", *flags]
    )
    assert outcome.exit_code == 0, outcome.output
    monkeypatch.syspath_prepend(tmp_path)
    return lambda name: import_module(f"generated.{name}")


def test_a_generated_client_submits_waits_and_downloads_every_table(server, generated):
    client = generated("client").Client(
        server.url, raise_on_unexpected_status=True, httpx_args={"trust_env": False}
    )
    models, content = generated("models"), io.BytesIO()

    def call(operation, *path, **arguments):
        return generated(f"api.{operation}").sync(*path, client=client, **arguments)

    np.save(content, POINTS)
    file = generated("types").File(io.BytesIO(content.getvalue()), "points.npy")
    fields = {"k": 5, "compute": ["all"], "tags": ["generated", "b"]}
    upload = models.UploadJob.from_dict(fields)
    upload.file = file
    for body in (upload, models.JsonJob.from_dict(fields | {"points": POINTS.tolist()})):
        job = call("jobs.submit_job", body=body)
        while job.finished_at is None:
            job = call("jobs.show_job", job.id, wait=60)
        assert (job.status, job.options.k, job.tags) == ("succeeded", 5, fields["tags"])
    assert call("jobs.list_jobs", tag=["generated"]).jobs[0].id == job.id

    def sent(name):
        return server.http.get(f"/v1/jobs/{job.id}/{name}").content

    for name in ("vertices.csv", "edges.csv", "edges.mtx", "clusters.csv"):
        assert call(f"results.get_{name.replace('.', '_')}", job.id) == sent(name).decode()
    for name in ("vertices.parquet", "edges.parquet"):
        assert call(f"results.get_{name.replace('.', '_')}", job.id).payload.read() == sent(name)
    assert call("results.get_saved_result", job.id).payload.read() == sent("result.hopmap")
    assert call("results.get_plot", job.id).payload.read() == sent("plot.png")
    table = pl.read_parquet(sent("vertices.parquet")).to_dict(as_series=False)
    assert call("results.get_result", job.id).vertices.to_dict() == table
    assert len(call("results.get_edges_json", job.id).source) == 5 * len(POINTS)
    assert len(call("results.get_vertex", job.id, "3").lists) == 5
    assert call("jobs.show_job", "0" * 38).code == "not_found"
    client.get_httpx_client().close()
