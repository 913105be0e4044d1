"""Empty objects whose names list the jobs by status, team, name and tag.

The index can be rebuilt from the jobs, and may name a job that is on its way in or out.
"""

import hashlib
from collections.abc import Iterable

from hopmap_worker.store.objects import Objects
from hopmap_worker.store.records import JOB_ID, Request, Status

OPEN = "open"
BY_STATUS = (OPEN, *(status for status in Status if status.is_final))
"""Each job is in one of these lists."""


def lists_of(request: Request) -> list[str]:
    """Those that a job is in for as long as it exists."""
    return _lists(request.team, request.name, request.tags)


def entry(name: str, job_id: str) -> str:
    return f"index/{name}/{job_id}"


class Index:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects

    def ids(self, name: str, since: str = "") -> list[str]:
        """One list, in no order. Jobs older than `since` may be left out."""
        names = self._objects.names(f"index/{name}", since)
        return list(filter(JOB_ID.fullmatch, names))

    def matching(
        self,
        status: str | None = None,
        team: str | None = None,
        name: str | None = None,
        tags: Iterable[str] = (),
        since: str = "",
    ) -> set[str]:
        """The jobs that meet every condition."""
        lists = _lists(team, name, tags) + ([status] if status else [])
        if not lists:
            return {job_id for each in BY_STATUS for job_id in self.ids(each, since)}
        return set.intersection(*(set(self.ids(each, since)) for each in lists))

    def add(self, job_id: str, lists: Iterable[str], *, durable: bool = False) -> None:
        for name in lists:
            self._objects.replace(entry(name, job_id), b"", durable=durable)

    def remove(self, job_id: str, lists: Iterable[str]) -> None:
        for name in lists:
            self._objects.delete(entry(name, job_id))


def _lists(team: str | None, name: str | None, tags: Iterable[str]) -> list[str]:
    pairs = [("team", team), ("name", name), *(("tag", tag) for tag in tags)]
    return [
        f"{field}/{hashlib.sha256(value.encode()).hexdigest()[:32]}"
        for field, value in pairs
        if value
    ]
