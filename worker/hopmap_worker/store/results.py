"""The saved results of jobs. Each attempt writes its own, and the outcome says whose stands."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import pyarrow as pa

from hopmap.output.saved import MANIFEST, SavedResult, manifest, write_members
from hopmap_worker.store.folder import pieces_of
from hopmap_worker.store.objects import Objects
from hopmap_worker.store.records import Outcome


class Results:
    """Reading one raises `FileNotFoundError` if its job has been deleted."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects

    @contextmanager
    def new(self, job_id: str, attempt: int) -> Iterator[IO[bytes]]:
        with self._objects.scratch.folder() as folder:
            with (folder / "result").open("wb") as file:
                yield file
            self._objects.replace(f"{_stem(job_id, attempt)}.hopmap", folder / "result")

    def open(self, job_id: str, outcome: Outcome) -> SavedResult:
        assert outcome.options and outcome.summary
        stem = _stem(job_id, outcome.attempt)
        if outcome.format > 1:
            return SavedResult.from_ranges(self._objects.ranges(f"{stem}.hopmap"))
        # Format 1 kept the members side by side, and their manifest in the outcome.
        members = {MANIFEST: pa.py_buffer(manifest(outcome.options, outcome.summary))}
        for name in sorted({"vertices.arrow", "graph.arrow", *self._objects.names(stem)}):
            file = self._objects.ranges(f"{stem}/{name}")
            members[name] = file.slice(0, file.size)
        return SavedResult(members)

    def stream(self, job_id: str, outcome: Outcome) -> tuple[int, Iterator[bytes]]:
        """The size and the pieces of the file."""
        if outcome.format > 1:
            return self._objects.stream(f"{_stem(job_id, outcome.attempt)}.hopmap")
        with self._objects.scratch.folder() as folder:
            with (folder / "result").open("wb") as file:
                write_members(self.open(job_id, outcome).members, file)
            return (folder / "result").stat().st_size, pieces_of((folder / "result").open("rb"))

    def drop_all_but(self, job_id: str, attempt: int | None) -> None:
        standing = (f"result-{attempt}.", f"result-{attempt}/")
        for name in self._objects.keys(f"jobs/{job_id}"):
            if name.startswith("result-") and not name.startswith(standing):
                self._objects.delete(f"jobs/{job_id}/{name}")

    def drop(self, job_id: str, attempt: int) -> None:
        self._objects.delete(f"{_stem(job_id, attempt)}.hopmap")


def _stem(job_id: str, attempt: int | None) -> str:
    return f"jobs/{job_id}/result-{attempt}"
