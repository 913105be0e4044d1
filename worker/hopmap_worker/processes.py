"""Child processes that are restarted when they die, and that never outlive their parent."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

log = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
STOPPING_SECONDS = 5
RESTART_SECONDS = 1
"""The least time between two starts of one child."""
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Child:
    """A module to run with `python -m`. Its main function must call `die_with_parent`."""

    module: str
    arguments: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    descriptors: Sequence[int] = ()

    def start(self) -> subprocess.Popen[bytes]:
        # -P keeps a user's own worker.py, in the current folder, from being imported.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", self.module, *self.arguments],
            env={**os.environ, **self.environment, "HOPMAP_PARENT_PID": str(os.getpid())},
            stdin=subprocess.DEVNULL,
            pass_fds=self.descriptors,
        )


def die_with_parent(signal_number: int, parent: int | None = None) -> None:
    """Have this process get a signal when its parent ends, even by SIGKILL."""
    parent = parent or int(os.environ["HOPMAP_PARENT_PID"])

    def signal_once_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.kill(os.getpid(), signal_number)

    # Linux signals at once, even while a compiled kernel keeps Python's threads from running.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal_number)
    in_background(signal_once_orphaned)


def in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def supervise(children: Sequence[Child]) -> None:
    """Keep `children` running until SIGINT or SIGTERM, then stop them all."""
    received: list[int] = []
    for signal_number in STOP_SIGNALS:
        signal.signal(signal_number, lambda number, _: received.append(number))
    processes = [child.start() for child in children]
    started = [time.monotonic()] * len(children)
    try:
        while not received:
            for i, process in enumerate(processes):
                if process.poll() is not None and time.monotonic() - started[i] > RESTART_SECONDS:
                    log.warning("restarting %s (exit %d)", children[i].module, process.returncode)
                    processes[i], started[i] = children[i].start(), time.monotonic()
            time.sleep(0.1)
    finally:
        _stop(processes)


def _stop(processes: Sequence[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + STOPPING_SECONDS
    for process in processes:
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
