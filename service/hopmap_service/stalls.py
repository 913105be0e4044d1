"""A gunicorn worker whose threads no client can hold, in its headers, its body or its download.

Each connection runs up a debt: the time that a thread has waited for it, less what its bytes have
earned. It is dropped when that passes the limit, or at once if threads run short.
"""

import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from gunicorn.workers.gthread import ThreadWorker

from hopmap_worker.processes import in_background

SLOWEST_BYTES_PER_SECOND = 1024
CROWDED_SECONDS = 0.25
"""The debt for which a connection may be dropped when threads run short."""
SPARE_THREADS = 16
WATCH_SECONDS = 0.1
LINGER_SECONDS = 2
PIECE_BYTES = 2**16

Value = TypeVar("Value")


class _Client(socket.socket):
    settled_debt = 0.0
    waiting: tuple[float, int] | None = None
    """Since when, and which way to shut the socket to end that."""

    def debt(self) -> float:
        """0 unless a thread is waiting for this client now."""
        waiting = self.waiting
        return self.settled_debt + time.monotonic() - waiting[0] if waiting else 0

    def drop(self) -> None:
        if waiting := self.waiting:
            with suppress(OSError):
                self.shutdown(waiting[1])

    def recv(self, *arguments: Any) -> bytes:
        # Only reading is shut, so that a stalled upload is still told why it failed.
        data = self._wait(socket.SHUT_RD, super().recv, *arguments)
        self._earn(len(data))
        return data

    def sendall(self, data: Any, *_: Any) -> None:
        content = memoryview(data)
        for start in range(0, len(content), PIECE_BYTES):
            piece = content[start : start + PIECE_BYTES]
            self._wait(socket.SHUT_RDWR, super().sendall, piece)
            self._earn(len(piece))

    def linger(self) -> None:
        """Let the client read the reply before the socket closes, which could reset it."""
        deadline = time.monotonic() + LINGER_SECONDS
        with suppress(OSError):
            self.shutdown(socket.SHUT_WR)
            self.settimeout(LINGER_SECONDS)
            while time.monotonic() < deadline and self.recv(PIECE_BYTES):
                pass
        with suppress(OSError):
            self.shutdown(socket.SHUT_RD)

    def _wait(self, shut: int, transfer: Callable[..., Value], *arguments: Any) -> Value:
        self.waiting = (start := time.monotonic()), shut
        try:
            return transfer(*arguments)
        finally:
            self.waiting = None
            self.settled_debt += time.monotonic() - start

    def _earn(self, size: int) -> None:
        self.settled_debt = max(0, self.settled_debt - size / SLOWEST_BYTES_PER_SECOND)


class StallProofWorker(ThreadWorker):
    stall_seconds: float

    def run(self) -> None:
        self._clients: set[_Client] = set()
        """Those that have a thread, or wait for one."""
        in_background(self._drop_debtors)
        super().run()

    def enqueue_req(self, conn: Any) -> None:
        if not isinstance(conn.sock, _Client):
            conn.sock = _Client(fileno=conn.sock.detach())
            # Or gunicorn would wait for the first byte in a way that cannot be cut short.
            conn.data_ready = True
        conn.sock.settled_debt = 0
        self._clients.add(conn.sock)
        super().enqueue_req(conn)

    def handle(self, conn: Any) -> Any:
        try:
            if not (keeps_alive := super().handle(conn)):
                # gunicorn would linger in its one loop, and accept nobody meanwhile.
                conn.sock.linger()
            return keeps_alive
        finally:
            self._clients.discard(conn.sock)

    def _drop_debtors(self) -> None:
        while True:
            time.sleep(WATCH_SECONDS)
            debts = {client: client.debt() for client in self._clients.copy()}
            shortage = len(debts) + SPARE_THREADS - self.cfg.threads
            for rank, client in enumerate(sorted(debts, key=debts.__getitem__, reverse=True)):
                if debts[client] > (CROWDED_SECONDS if rank < shortage else self.stall_seconds):
                    client.drop()
