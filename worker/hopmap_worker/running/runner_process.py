"""A slot's handle on its runner process, and the messages that pass between the two."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from hopmap_worker.processes import Helper, HelperDied
from hopmap_worker.settings import Settings
from hopmap_worker.store.records import Outcome, Progress

COMPILING = "compiling"
"""The stage that a job is in while it waits for numba."""
BACKWARDS = "HOPMAP_WARM_UP_BACKWARDS"
"""Set for a runner that compiles the kernels from the other end, while its sibling begins."""
THREAD_VARIABLES = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
HEARTBEAT_SECONDS = 1
GRACE_SECONDS = 10
"""How much longer than a lease a runner may show no sign of life."""


class Order(BaseModel):
    """From the slot: run this attempt."""

    job_id: str
    attempt: int
    small_only: bool


class Outgrown(BaseModel):
    """From the runner: the job is too large for the slot for small ones."""

    outgrown: Literal[True]


Report = Annotated[Progress | Outcome | Outgrown, Field(union_mode="left_to_right")]
"""From the runner: any number of `Progress`, then one of the others. A heartbeat is empty."""
_REPORT: TypeAdapter[Report] = TypeAdapter(Report)


class Runner(Helper):
    def __init__(self, settings: Settings, threads: int, *, backwards: bool) -> None:
        environment = dict.fromkeys(THREAD_VARIABLES, str(threads))
        if backwards:
            environment[BACKWARDS] = "1"
        # Spinning threads would take the cores from the other slots.
        environment["OMP_WAIT_POLICY"] = "passive"
        # With a read-only install numba caches in the user's home. That may be read-only too.
        if not os.access(Path("~").expanduser(), os.W_OK):
            environment["XDG_CACHE_HOME"] = str(settings.local_dir / "cache")
        unset = {name: value for name, value in environment.items() if name not in os.environ}
        super().__init__("hopmap_worker.running.runner", unset)
        self._patience = settings.lease_seconds + GRACE_SECONDS
        self._silence = self._cpu_seconds = 0.0

    def report(self, timeout: float) -> Report | None:
        """The next one, if it comes in time. A runner that has frozen is killed."""
        message = self.receive(timeout)
        # Native code can keep the heartbeat's thread from running, but not without working.
        worked, self._cpu_seconds = self._cpu_seconds, self.cpu_seconds
        # Only our own waits count, so a host that was frozen whole is not held against it.
        is_silent = message is None and worked == self._cpu_seconds
        self._silence = self._silence + timeout if is_silent else 0
        if self._silence > self._patience:
            self.kill()
            raise HelperDied
        return _REPORT.validate_json(message) if message else None
