import pytest

from hopmap.options import Options
from hopmap_worker.queue.broker import Broker
from hopmap_worker.queue.intake import Intake
from hopmap_worker.settings import Settings
from hopmap_worker.store.jobs import Store


@pytest.fixture
def settings(tmp_path):
    return Settings(data_dir=tmp_path / "data", broker_url=None)


@pytest.fixture
def store(settings):
    store = Store(settings.data_dir)
    store.prepare()
    return store


@pytest.fixture
def broker(settings):
    return Broker(settings)


@pytest.fixture
def intake(settings, store, broker):
    return Intake(settings, store, broker)


@pytest.fixture
def admit(intake):
    """Queues a job that no worker will run."""

    def admit(content=b"data", key=None, **options):
        with intake.stage() as folder:
            (folder / "file").write_bytes(content)
            return intake.admit(folder, Options(**options), key=key)

    return admit
