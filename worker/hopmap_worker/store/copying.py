"""Copying the jobs of one data directory into another, such as a bucket."""

from collections.abc import Iterator
from functools import partial

from hopmap.errors import HopmapError
from hopmap_worker.store.jobs import Store
from hopmap_worker.store.records import FORMAT

REQUEST = "request.json"


def copy_jobs(origin: Store, target: Store) -> Iterator[str]:
    """Yields each job that the target lacked. Safe to repeat, and the origin is only read."""
    if origin.stored_format() not in range(1, FORMAT + 1):
        raise HopmapError(
            f"{origin.objects.location} is no data directory of this release or older"
        )
    target.prepare()
    copied = target.objects.each(partial(_copy_job, origin, target), sorted(origin.ids()))
    yield from filter(None, copied)
    for key in origin.objects.names("keys"):
        if content := origin.objects.read(f"keys/{key}"):
            target.objects.create(f"keys/{key}", content)


def _copy_job(origin: Store, target: Store, job_id: str) -> str | None:
    if not origin.exists(job_id):
        return None
    is_new = not target.exists(job_id)
    # The request goes last, since with it the job exists.
    names = sorted(origin.objects.keys(f"jobs/{job_id}"), key=lambda name: name == REQUEST)
    for name in names if is_new else ():
        with target.objects.scratch.folder() as folder:
            origin.objects.fetch(f"jobs/{job_id}/{name}", folder / "copy")
            target.objects.replace(f"jobs/{job_id}/{name}", folder / "copy")
    target.repair(job_id)
    return job_id if is_new else None
