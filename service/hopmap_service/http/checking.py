"""Checking the data of a JSON body in another process, so that its time and memory are bounded.

The check only lets a client hear of bad input at once. A body that it cannot settle cheaply
becomes a job all the same, and is checked by the worker, under the limits of a job.
"""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

from pydantic_core import to_json

from hopmap.options import Options
from hopmap.runtime.limits import Limits
from hopmap_worker.problems import Problem, Refusal
from hopmap_worker.processes import Helper, HelperDied

log = logging.getLogger(__name__)

CHECK_SECONDS = 5
"""For one body. Others wait as long for their turn."""
START_SECONDS = 60
SPARE_BYTES, BYTES_PER_BYTE = 2**27, 30
"""What a check may add to its process. As Python objects, JSON is up to 30 times its text."""
WATCH_SECONDS = 0.01


class Checker:
    def __init__(self) -> None:
        # One lasting thread starts the process, which Linux kills when that thread ends.
        self._thread = ThreadPoolExecutor(1)
        self._process: Helper | None = None
        self._ready = self._thread.submit(self._start)

    def check(self, data: bytes, options: Options, limits: Limits) -> None:
        """Raises a `Refusal` if the data are found to be unusable with these options."""
        self._ready.result()
        terms = {"options": options, "limits": limits.model_dump(include=set(Limits.model_fields))}
        deadline = time.monotonic() + CHECK_SECONDS
        if verdict := self._thread.submit(self._ask, to_json(terms), data, deadline).result():
            problem = Problem.model_validate_json(verdict)
            raise Refusal(problem.code, problem.detail)

    def _start(self) -> None:
        if self._process is None or not self._process.is_alive:
            self._process = Helper("hopmap_service.http.checker")
            with suppress(HelperDied):
                if self._process.receive(START_SECONDS) is None:
                    self._process.kill()

    def _ask(self, terms: bytes, data: bytes, deadline: float) -> bytes | None:
        if time.monotonic() > deadline:
            return None
        self._start()
        process = self._process
        assert process is not None
        memory = process.resident_bytes + SPARE_BYTES + BYTES_PER_BYTE * len(data)
        # A process that has frozen takes no body, and would keep `send` waiting.
        timer = threading.Timer(CHECK_SECONDS, process.kill)
        timer.start()
        try:
            process.send(terms)
            process.send(data)
            while process.resident_bytes < memory:
                if (verdict := process.receive(WATCH_SECONDS)) is not None:
                    return verdict
        except HelperDied:
            pass
        finally:
            timer.cancel()
        process.kill()
        log.warning("a JSON body is too costly to check at once, and is left to a worker")
        self._ready = self._thread.submit(self._start)
        return None


@cache
def shared_checker() -> Checker:
    return Checker()
