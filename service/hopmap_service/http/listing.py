"""Finding jobs, newest first, without reading the records of those that the index rules out."""

import logging
import time
import unicodedata
from collections.abc import Iterator
from functools import partial

from pydantic import ValidationError

from hopmap_service.http.lookup import as_job
from hopmap_service.http.schemas import JobPage, ListQuery
from hopmap_worker.store.index import OPEN
from hopmap_worker.store.jobs import Store
from hopmap_worker.store.records import History, earliest_id, time_of

log = logging.getLogger(__name__)

MOST_EXAMINED = 2000
"""A search that has read this many jobs ends its page, so that no call takes long."""
WINDOW_SECONDS = (3600, 86400, 30 * 86400)
"""A bucket lists oldest first, so the newest are sought in ever longer spans before the cursor."""


def find_jobs(store: Store, query: ListQuery, team: str | None) -> JobPage:
    found: list[History] = []
    examined = 0
    for ids in _candidates(store, query, team):
        histories = store.objects.each(partial(_if_matching, store, query, team), ids)
        for job_id, history in zip(ids, histories, strict=True):
            if history and len(found) == query.limit:
                return JobPage(jobs=list(map(as_job, found)), next_cursor=found[-1].job_id)
            found += [history] if history else []
            if (examined := examined + 1) == MOST_EXAMINED:
                return JobPage(jobs=list(map(as_job, found)), next_cursor=job_id)
    return JobPage(jobs=list(map(as_job, found)), next_cursor=None)


def _candidates(store: Store, query: ListQuery, team: str | None) -> Iterator[list[str]]:
    status = OPEN if query.status and not query.status.is_final else query.status
    end = time_of(query.cursor) if query.cursor else time.time()
    before = query.cursor
    windows = WINDOW_SECONDS if store.objects.lists_in_order else ()
    for since in (*(earliest_id(end - seconds) for seconds in windows), ""):
        ids = store.index.matching(status, team, query.name, query.tag, since)
        yield sorted((i for i in ids if since <= i and not (before and before <= i)), reverse=True)
        before = since


def _if_matching(store: Store, query: ListQuery, team: str | None, job_id: str) -> History | None:
    try:
        if query.search:
            request = store.request(job_id)
            texts = (request.name or "", *request.tags) if request else ()
            if not any(_folded(query.search) in _folded(text) for text in texts):
                return None
        history = store.history(job_id)
    except ValidationError:
        log.exception("a job's records cannot be read", extra={"job_id": job_id})
        return None
    if history is None or not history.request.is_visible_to(team):
        return None
    is_match = query.status in (None, history.status) and (
        not query.name or query.name == history.request.name
    )
    return history if is_match else None


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
