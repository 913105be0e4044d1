"""The parents that a runner keeps in memory, with all that placing has prepared on them."""

from hopmap.output.restore import restore
from hopmap.result import Result
from hopmap_worker.store import parents
from hopmap_worker.store.jobs import Store
from hopmap_worker.store.records import Kind, Request

MOST_KEPT = 2


class LoadedParents:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._results: dict[str, Result] = {}
        """The last used comes last."""

    def keywords(self, request: Request) -> dict[str, Result]:
        """What `analyze` needs of a job's parent. The store is asked whether it still may."""
        if (job_id := request.parent) is None:
            return {}
        field = parents.FIELDS[request.kind]
        outcome = parents.succeeded(self._store, job_id, request.kind, request.team)
        if (result := self._results.pop(job_id, None)) is None:
            try:
                result = restore(self._store.results.open(job_id, outcome))
            except FileNotFoundError:
                raise parents.gone(job_id, field) from None
        if request.kind == Kind.PLACEMENT:
            self._results = dict([*self._results.items(), (job_id, result)][-MOST_KEPT:])
        return {field: result}

    def forget_deleted(self) -> None:
        self._results = {i: result for i, result in self._results.items() if self._store.exists(i)}

    def forget_all(self) -> None:
        self._results.clear()
