from contextlib import contextmanager, suppress

import pytest

from hopmap.options import Options
from hopmap_worker.queue.broker import Broker
from hopmap_worker.queue.intake import Intake
from hopmap_worker.queue.submission import Submission
from hopmap_worker.settings import Settings
from hopmap_worker.store.jobs import open_store


@pytest.fixture
def settings(data_dir):
    return Settings(data_dir=data_dir, broker_url=None)


@pytest.fixture
def store(settings):
    store = open_store(settings)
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

    def admit(content=b"data", key=None, team=None, submission=None, **options):
        with intake.store.inputs.new() as inputs:
            with inputs.open("file") as file:
                file.write(content)
            return intake.admit(
                inputs, Options(**options), Submission(**submission or {}), team=team, key=key
            )

    return admit


class Crash(BaseException):
    pass


@pytest.fixture
def crash_after(store):
    """A block that dies, with no chance to clean up, once it has made so many changes."""

    @contextmanager
    def crash_after(changes):
        left = iter(range(changes))

        def counted(operation):
            def call(*arguments, **keywords):
                if next(left, None) is None:
                    raise Crash
                return operation(*arguments, **keywords)

            return call

        with pytest.MonkeyPatch.context() as patch, suppress(Crash):
            for name in ("create", "replace", "delete", "delete_below"):
                patch.setattr(store.objects, name, counted(getattr(store.objects, name)))
            yield

    return crash_after
