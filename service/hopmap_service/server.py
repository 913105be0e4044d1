"""The API process: gunicorn, on a socket that `hopmap serve` has opened."""

import logging
import resource
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from hopmap_service.app import create_app
from hopmap_service.http.checking import shared_checker
from hopmap_service.http.waiting import THREADS
from hopmap_service.stalls import StallProofWorker
from hopmap_worker.logs import configure_logging
from hopmap_worker.processes import die_with_parent
from hopmap_worker.settings import Settings

DISCARD_SECONDS = 5
STACK_BYTES = 2**20
OPEN_FILES = 16 * THREADS
"""The usual 1,024 would not even hold the connections."""


class _RootLogger(Logger):
    """Sends gunicorn's warnings where ours go."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.WARNING
        self.error_log.propagate = True


def _after_fork(arbiter: Any, _: Any) -> None:
    # At once, or the port would stay taken when the service is restarted after SIGKILL.
    die_with_parent(signal.SIGKILL, parent=arbiter.pid)


def _after_loading(worker: Any) -> None:
    parts = worker.wsgi.extensions["hopmap"]
    parts.waiting_room.is_serving = lambda: worker.alive
    worker.stall_seconds = parts.settings.stall_seconds
    shared_checker()


def _after_reply(_: Any, request: Any, environ: dict[str, Any]) -> None:
    """Discard the rest of a refused body, since many clients read no reply until it is sent."""
    if connection := environ.get("gunicorn.socket"):
        deadline = time.monotonic() + DISCARD_SECONDS
        with suppress(OSError):
            connection.settimeout(DISCARD_SECONDS)
            while time.monotonic() < deadline and request.body.read(2**18):
                pass


class Server(BaseApplication):
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        super().__init__()

    def load_config(self) -> None:
        configuration = {
            "bind": f"fd://{self.descriptor}",
            "worker_class": StallProofWorker,
            "sendfile": False,
            "workers": 1,
            "threads": THREADS,
            "worker_connections": 2 * THREADS,
            # Longer than a proxy keeps an idle connection, or the two would race to close it.
            "keepalive": 75,
            "graceful_timeout": 2,
            "limit_request_line": 8190,
            "control_socket_disable": True,
            "logger_class": _RootLogger,
            "post_fork": _after_fork,
            "post_worker_init": _after_loading,
            "post_request": _after_reply,
        }
        for name, value in configuration.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return create_app(Settings())


if __name__ == "__main__":
    die_with_parent(signal.SIGKILL)
    configure_logging()
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, min(OPEN_FILES, most)), most))
    threading.stack_size(STACK_BYTES)
    Server(int(sys.argv[1])).run()
