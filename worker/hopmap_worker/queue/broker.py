"""The Celery app. Its messages carry only job ids, so a lost or repeated one does no harm."""

import logging
from collections.abc import Sequence

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

from hopmap_worker.queue.redis_url import celery_settings
from hopmap_worker.settings import Settings
from hopmap_worker.store.records import Lease, Request

log = logging.getLogger(__name__)

TASK = "hopmap.run"
GENERAL_QUEUE, SMALL_QUEUE = "hopmap.jobs", "hopmap.small"
UNREACHABLE = (OperationalError, RedisError, OSError)


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._small_job_bytes = settings.small_job_bytes
        self.celery = Celery("hopmap", set_as_current=False, fixups=[])
        self.celery.conf.update(
            # Leases give redelivery and retries, so messages are acknowledged early, as by default.
            task_ignore_result=True,
            task_publish_retry=False,
            task_default_queue=GENERAL_QUEUE,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
        )
        if settings.broker_url is None:
            self.celery.conf.update(
                broker_url="folder://localhost",
                broker_transport="hopmap_worker.queue.transport:Transport",
                broker_transport_options={"folder": str(settings.local_dir)},
            )
        else:
            self.celery.conf.update(celery_settings(str(settings.broker_url)))

    def is_small(self, request: Request, leases: Sequence[Lease] = ()) -> bool:
        """Whether the slot for small jobs may try it. Only reading tells a job's true size."""
        is_outgrown = any(lease.state == "outgrown" for lease in leases)
        fits = request.source is None and request.input_bytes <= self._small_job_bytes
        return fits and self._small_job_bytes > 0 and not is_outgrown

    def publish(self, job_id: str, *, small: bool) -> bool:
        """Announce a job. If the broker is down, the reconciler does so when it is back."""
        try:
            queue = SMALL_QUEUE if small else GENERAL_QUEUE
            self.celery.send_task(TASK, [job_id], queue=queue, ignore_result=True)
        except UNREACHABLE as error:
            log.warning("the broker is down: %s", error, extra={"job_id": job_id})
            return False
        return True

    def length(self, *, small: bool) -> int | None:
        """How many messages wait in a queue, or None if the broker does not answer."""
        try:
            with self.celery.pool.acquire(block=True) as connection:
                queue = SMALL_QUEUE if small else GENERAL_QUEUE
                return connection.default_channel.queue_declare(queue).message_count
        except UNREACHABLE:
            return None
