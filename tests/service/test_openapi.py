"""openapi.yaml is current, and the service keeps to it."""

import re
from pathlib import Path
from urllib.parse import urljoin

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.specs.openapi import checks

from tests.samples import gaussian, knn_matrix, undirected

DOCUMENT = Path(__file__).parents[2] / "openapi.yaml"
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]

schema = schemathesis.openapi.from_path(DOCUMENT)
schema.config.phases.coverage.enabled = False
schema.config.generation.update(modes=list(schemathesis.GenerationMode))


@pytest.fixture(scope="module")
def jobs(server):
    """Real jobs, so that generated requests reach real results."""
    return [
        server.run(points=gaussian(60, 4), image_shape="2x2", sweep=[5]),
        server.run(adjacency=undirected(knn_matrix(gaussian(80, 5), 6)).toarray()),
    ]


def test_the_file_is_current(api):
    remedy = "run: python -m hopmap_service.openapi > openapi.yaml"
    assert api().get("/openapi.yaml").text == DOCUMENT.read_text(encoding="utf-8"), remedy


def test_the_docs_page_needs_no_other_host(api):
    client = api()
    files = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert files and all("//" not in name for name in files)
    assert all(client.head(urljoin("/docs", name)).status_code == 200 for name in files)


def test_the_examples_run(server):
    body = schema.raw_schema["paths"]["/v1/jobs"]["post"]["requestBody"]
    for example in body["content"]["application/json"]["examples"].values():
        assert server.run(**example["value"])["status"] == "succeeded"


@schema.parametrize()
@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
def test_the_service_keeps_to_it(server, jobs, case):
    case.call_and_validate(base_url=server.url, checks=CHECKS)
    if "id" in (case.path_parameters or {}) and case.method != "DELETE":
        for job in jobs:
            case.path_parameters["id"] = job["id"]
            case.call_and_validate(base_url=server.url, checks=CHECKS)
