"""Long polls, which must neither take every thread nor keep the interpreter busy."""

import threading
import time
from collections.abc import Callable

THREADS = 512
MAX_WAITERS = 384


class WaitingRoom:
    def __init__(self, poll_seconds: float) -> None:
        self._poll_seconds = poll_seconds
        self.is_serving: Callable[[], bool] = lambda: True
        self._waiters: set[int] = set()

    def wait_while(self, is_pending: Callable[[], bool], seconds: float) -> None:
        """Returns early if the room is full or the server is stopping: clients ask again."""
        if len(self._waiters) >= MAX_WAITERS:
            return
        start = time.monotonic()
        self._waiters.add(threading.get_ident())
        try:
            while (waited := time.monotonic() - start) < seconds:
                if not (is_pending() and self.is_serving()):
                    return
                # All waiters together look about once in `poll_seconds`, but a newcomer looks more
                # often, so that a quick job is not noticed late.
                least = self._poll_seconds
                pause = min(least * len(self._waiters), least / 8 + waited / 16)
                time.sleep(min(pause, seconds - waited))
        finally:
            self._waiters.remove(threading.get_ident())
