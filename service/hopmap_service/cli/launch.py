"""The commands on a data directory. `serve` and `worker` keep their child processes running."""

import os
import socket
import time

import click

from hopmap.errors import HopmapError
from hopmap.options import Options
from hopmap_service.examples import EXAMPLES
from hopmap_service.http.addresses import is_loopback, web_address
from hopmap_worker.logs import configure_logging
from hopmap_worker.processes import Child, in_background, supervise
from hopmap_worker.queue.broker import Broker
from hopmap_worker.queue.intake import Intake
from hopmap_worker.queue.reconciler import Reconciler
from hopmap_worker.running.slot import slots
from hopmap_worker.settings import Settings
from hopmap_worker.store.copying import copy_jobs
from hopmap_worker.store.jobs import Store, open_store
from hopmap_worker.store.location import Address

COPY_PATIENCE = 10
"""Seconds for which a copy waits for a bucket."""
# Hundreds of threads must fit under a cap on the address space, and none of them computes.
API_ENVIRONMENT = {
    "MALLOC_ARENA_MAX": "2",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "OPENBLAS_NUM_THREADS": "1",
}


def serve(host: str, port: int, data_dir: str | None, workers: int, demo: bool) -> None:
    settings = _load_settings(data_dir)
    if not settings.needs_token and not is_loopback(host):
        raise HopmapError(
            f"--host {host} would open the service to other machines; set HOPMAP_API_TOKEN to a "
            "long random secret, or leave the host at 127.0.0.1"
        )
    store, broker = _prepared_store(settings), Broker(settings)
    # Opened here, so that a taken port is reported at once and a restarting API refuses nobody.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise HopmapError(f"{error.strerror}; choose another --host or --port") from None
    # Or the body of a reply waits 40 ms for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = web_address(host, listener.getsockname()[1]) + settings.url_prefix.rstrip("/")
    data = store.objects.location
    click.echo(f"hopmap is at {address} (API docs: {address}/docs), with its data in {data}")
    in_background(Reconciler(settings, store, broker).run_forever)
    if demo:
        in_background(lambda: _run_demo(Intake(settings, store, broker), address))
    api = Child(
        "hopmap_service.server", [str(listener.fileno())], API_ENVIRONMENT, [listener.fileno()]
    )
    supervise([api, *slots(settings, workers)])


def work(data_dir: str | None, workers: int) -> None:
    settings = _load_settings(data_dir)
    store = _prepared_store(settings)
    click.echo(f"hopmap is taking jobs from {store.objects.location}")
    if isinstance(settings.data_dir, Address) and settings.broker_url is None:
        # The embedded broker is then this machine's own, and no server elsewhere can fill it.
        in_background(Reconciler(settings, store, Broker(settings)).run_forever)
    supervise(slots(settings, workers))


def copy(origin: str, target: str) -> None:
    stores = [open_store(_load_settings(location), COPY_PATIENCE) for location in (origin, target)]
    try:
        copied = sum(1 for _ in copy_jobs(*stores))
    except OSError as error:
        raise HopmapError(f"the copy stopped ({error}); run it again to go on") from None
    click.echo(f"Copied {copied:,} jobs to {target}.")


def _load_settings(data_dir: str | None) -> Settings:
    configure_logging()
    # Celery would obey what was set for another program, and use that program's broker.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    # Child processes read their settings from the environment.
    if data_dir is not None:
        os.environ["HOPMAP_DATA_DIR"] = data_dir
    return Settings.from_environment()


def _prepared_store(settings: Settings) -> Store:
    store = open_store(settings)
    try:
        store.prepare()
    except OSError as error:
        raise HopmapError(
            f"{store.objects.location} cannot hold the data ({error.strerror}); give --data-dir "
            "a folder that this user owns"
        ) from None
    return store


def _run_demo(intake: Intake, address: str) -> None:
    example = EXAMPLES["zipcodes"]
    click.echo(f"Running the demo. {example.description}\nA first run also compiles the kernels.")
    with example.path.open("rb") as file:
        job_id = intake.admit_file(file, example.path.name, Options.parse(example.options))
    while intake.store.is_open(job_id):
        time.sleep(0.1)
    outcome = intake.store.outcome(job_id)
    if outcome and outcome.summary:
        lines = outcome.summary.in_words()
        click.echo("\n".join(["", *lines, "", f"See the map at {address}/view/{job_id}"]))
    elif outcome and outcome.error:
        click.echo(f"The demo failed: {outcome.error.detail}", err=True)
