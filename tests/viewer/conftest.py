"""A real browser in front of a real server, and two small jobs that have every feature."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.viewer import CHROMIUM, headless_chromium
from tests.samples import gaussian
from tests.viewer import shop as shop_data

LAPTOP = {"width": 1366, "height": 657}
PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with headless_chromium() as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Pages that fail their test if they log an error or call outside the service.

    Chromium logs each reply of 400 or more and each failure, such as `ERR_FAILED`, so a test names
    the `statuses` that it expects.
    """
    faults, pages = [], []

    def open_page(server, statuses=(), **settings):
        def check_message(message):
            expected = any(re.search(rf"(status of |net::){s}", message.text) for s in statuses)
            if message.type == "error" and not expected:
                faults.append(message.text)

        def check_request(request):
            if not request.url.removeprefix("blob:").startswith(f"{server.url}/"):
                faults.append(request.url)

        settings = {"viewport": LAPTOP, "reduced_motion": "reduce"} | settings
        page = browser.new_page(base_url=server.url, **settings)
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", check_message)
        page.on("pageerror", faults.append)
        page.on("request", check_request)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def page(new_page, server):
    return new_page(server)


@pytest.fixture(scope="session")
def points():
    """A tilted sheet in four dimensions, so that each point can pass for a 2 × 2 image."""
    return gaussian(150, 2) @ np.array([[2.0, 0, 1, 0], [0, 1, 0, 1]])


@pytest.fixture(scope="session")
def job(server, points):
    rows = np.arange(len(points))
    job = server.run(
        points=points,
        ids=[f"v{row}" for row in rows],
        labels={
            "side": np.where(points[:, 0] < 0, "west", "east"),
            "class": rows % 3,
            "reads": rows * 10,
            "score": [None, *points[1:, 1]],
        },
        k=8,
        sweep=[6, 40],
        image_shape="2x2",
        compute=["dimension", "density", "directed", "embedding", "eigenmap"],
        embedding_method="mds",
    )
    assert job["error"] is None
    return job


@pytest.fixture(scope="session")
def table(server, job):
    """The job's vertex table, by way of the JSON result."""
    return server.http.get(job["links"]["result"]).json()["vertices"]


@pytest.fixture(scope="session")
def shop(server):
    job = server.run(
        points=shop_data.POINTS,
        ids=shop_data.IDS,
        labels=shop_data.LABELS,
        k=shop_data.K,
        n_components=3,
        compute=["all"],
        compare="month",
        keep_input=True,
        embedding_method="mds",
    )
    assert job["error"] is None
    return job


@pytest.fixture(scope="session")
def shop_table(server, shop):
    return server.http.get(shop["links"]["result"]).json()["vertices"]
