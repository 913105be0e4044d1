"""A line for each job that ends, through which workers on any host feed the API's metrics."""

import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from hopmap_worker.store.records import Outcome

KEPT_SECONDS = 2 * 86400


def append(folder: Path, outcome: Outcome) -> None:
    # A file for each host, because appends from several hosts can overwrite each other.
    path = folder / f"{outcome.finished_at:%Y-%m-%d}.{socket.gethostname()}.jsonl"
    line = outcome.model_dump_json(include={"status", "seconds"}) + "\n"
    # A full disk may cost a count, but not a job.
    with suppress(OSError), path.open("a") as file:
        file.write(line)


def prune(folder: Path) -> None:
    for path in folder.iterdir():
        if path.stat().st_mtime < time.time() - KEPT_SECONDS:
            path.unlink(missing_ok=True)


class Tail:
    """Reads each line that is appended after its creation, once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._offsets = {path: path.stat().st_size for path in folder.iterdir()}

    def read(self) -> Iterator[Outcome]:
        for path in self._folder.iterdir():
            with path.open("rb") as file:
                start = file.seek(self._offsets.get(path, 0))
                whole_lines, end, _ = file.read().rpartition(b"\n")
            self._offsets[path] = start + len(whole_lines) + len(end)
            for line in whole_lines.splitlines():
                with suppress(ValidationError):
                    yield Outcome.model_validate_json(line)
