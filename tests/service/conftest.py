import pytest

from hopmap_service.app import create_app
from hopmap_worker.settings import Settings
from hopmap_worker.store.jobs import open_store
from tests.samples import gaussian, knn


@pytest.fixture
def api(tmp_path):
    """Makes a client of an API with no workers, in this process. Keywords are settings."""

    def api(**settings):
        defaults = {"data_dir": tmp_path / "data", "broker_url": None, "api_token": None}
        open_store(settings := Settings(**defaults | settings)).prepare()
        return create_app(settings).test_client()

    return api


@pytest.fixture(scope="session")
def body():
    return {"neighbors": knn(gaussian(200, 2), 8)[1].tolist()}
