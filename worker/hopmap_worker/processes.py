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
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, Pipe

import psutil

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


class HelperDied(Exception):
    pass


class Helper:
    """A child that exchanges messages with this process. Its main calls `become_helper`."""

    def __init__(self, module: str, environment: Mapping[str, str] | None = None) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            descriptor = theirs.fileno()
            self._process = Child(
                module, [str(descriptor)], environment or {}, [descriptor]
            ).start()
        self._handle = psutil.Process(self._process.pid)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def resident_bytes(self) -> int:
        with suppress(psutil.NoSuchProcess):
            return self._handle.memory_info().rss
        return 0

    @property
    def cpu_seconds(self) -> float:
        with suppress(psutil.NoSuchProcess):
            return sum(self._handle.cpu_times()[:2])
        return 0

    def send(self, message: bytes) -> None:
        try:
            self._connection.send_bytes(message)
        except OSError as error:
            raise HelperDied from error

    def receive(self, timeout: float) -> bytes | None:
        try:
            return self._connection.recv_bytes() if self._connection.poll(timeout) else None
        except (EOFError, OSError) as error:
            raise HelperDied from error

    def kill(self) -> int | None:
        """Returns the exit status, which is the helper's own if it had already died."""
        # Not through Popen, whose lock would deadlock a signal handler that calls this.
        with suppress(psutil.NoSuchProcess):
            self._handle.kill()
        return self._handle.wait()


def become_helper() -> Connection:
    die_with_parent(signal.SIGKILL)
    # Ctrl-C reaches the whole process group, but it is for the parent to decide what ends.
    for signal_number in STOP_SIGNALS:
        signal.signal(signal_number, signal.SIG_IGN)
    return Connection(int(sys.argv[1]))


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
