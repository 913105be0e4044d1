"""A slot's handle on its runner process, and the messages that pass between the two."""

import os
from contextlib import suppress
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Annotated

import psutil
from pydantic import BaseModel, Field, TypeAdapter

from hopmap_worker.processes import Child
from hopmap_worker.settings import Settings
from hopmap_worker.store.records import Outcome, Progress

COMPILING = "compiling"
"""The stage that a job is in while it waits for numba."""
THREAD_VARIABLES = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


class Order(BaseModel):
    """From the slot: run this attempt."""

    job_id: str
    attempt: int


Report = Annotated[Progress | Outcome, Field(union_mode="left_to_right")]
"""From the runner: any number of `Progress`, then the `Outcome` that it proposes."""
_REPORT: TypeAdapter[Report] = TypeAdapter(Report)


class RunnerDied(Exception):
    pass


class Runner:
    def __init__(self, settings: Settings, threads: int) -> None:
        environment = dict.fromkeys(THREAD_VARIABLES, str(threads))
        # Spinning threads would take the cores from the other slots.
        environment["OMP_WAIT_POLICY"] = "passive"
        # With a read-only install numba caches in the user's home. That may be read-only too.
        if not os.access(Path("~").expanduser(), os.W_OK):
            environment["XDG_CACHE_HOME"] = str(settings.local_dir / "cache")
        self._connection, theirs = Pipe()
        with theirs:
            self._process = Child(
                "hopmap_worker.running.runner",
                [str(theirs.fileno())],
                {name: value for name, value in environment.items() if name not in os.environ},
                [theirs.fileno()],
            ).start()
        self._handle = psutil.Process(self._process.pid)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def resident_bytes(self) -> int:
        try:
            return self._handle.memory_info().rss
        except psutil.NoSuchProcess:
            return 0

    def send(self, order: Order) -> None:
        try:
            self._connection.send_bytes(order.model_dump_json().encode())
        except OSError as error:
            raise RunnerDied from error

    def receive(self, timeout: float | None) -> Report | None:
        try:
            if self._connection.poll(timeout):
                return _REPORT.validate_json(self._connection.recv_bytes())
        except (EOFError, OSError) as error:
            raise RunnerDied from error
        return None

    def kill(self) -> int | None:
        """Returns the exit status, which is the runner's own if it had already died."""
        # Not through Popen, whose lock would deadlock a signal handler that calls this.
        with suppress(psutil.NoSuchProcess):
            self._handle.kill()
        return self._handle.wait()
