"""Which waiting job a free slot takes, so that one team's backlog does not hold up the others."""

from collections import Counter
from contextlib import suppress
from itertools import count

from hopmap_worker.queue.broker import Broker
from hopmap_worker.store.index import OPEN
from hopmap_worker.store.jobs import Store
from hopmap_worker.store.records import Request


class Turns:
    """A message is a ticket: it may be spent on another team's job, whose own is spent later."""

    def __init__(self, store: Store, broker: Broker) -> None:
        self._store, self._broker = store, broker
        self._requests: dict[str, Request] = {}
        self._clock = count(1)
        self._last_served: dict[str | None, int] = {}

    def choose(self, ticket: str) -> str:
        """The oldest job, of the ticket's size, of the team that runs the fewest.

        Between equals, it is the team that this slot has passed over for longest.
        """
        requests = self._open_requests()
        if (asked := requests.get(ticket) or self._store.request(ticket)) is None:
            return ticket
        if requests.keys() == {ticket}:
            self._last_served[asked.team] = next(self._clock)
            return ticket
        small = self._broker.is_small(asked, self._store.leases(ticket))
        running: Counter[str | None] = Counter()
        oldest: dict[str | None, str] = {}
        for job_id, request in requests.items():
            # A team's jobs start in order, so those behind a waiting one are not running.
            if request.team in oldest or (small and not self._broker.is_small(request)):
                continue
            leases = self._store.leases(job_id)
            if leases and leases[-1].is_live:
                running[request.team] += 1
            elif self._broker.is_small(request, leases) == small and self._store.is_open(job_id):
                oldest[request.team] = job_id
        if not oldest:
            return ticket
        team = min(oldest, key=lambda team: (running[team], self._last_served.get(team, 0)))
        self._last_served[team] = next(self._clock)
        return oldest[team]

    def _open_requests(self) -> dict[str, Request]:
        job_ids = sorted(self._store.index.ids(OPEN))
        requests = zip(job_ids, self._store.objects.each(self._request, job_ids), strict=True)
        self._requests = {job_id: request for job_id, request in requests if request}
        return self._requests

    def _request(self, job_id: str) -> Request | None:
        with suppress(ValueError):
            return self._requests.get(job_id) or self._store.request(job_id)
        return None
