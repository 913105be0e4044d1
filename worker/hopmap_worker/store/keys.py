"""Idempotency keys: each stands for one job, whoever races for it."""

from hopmap_worker.problems import Refusal
from hopmap_worker.store.objects import Objects
from hopmap_worker.store.records import Outcome, Reservation, load, new_job_id


class Keys:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects

    def find(self, key: str, fingerprint: str) -> str | None:
        """The job that `key` stands for, which a crash may have kept from being admitted."""
        reservation = self._reservation(key, fingerprint)
        return reservation.job_id if reservation and not self._may_retry(reservation) else None

    def reserve(self, key: str, fingerprint: str) -> str:
        """The job that `key` stands for from now on: a new one, unless it has one already."""
        while True:
            ours = Reservation(job_id=new_job_id(), fingerprint=fingerprint).encode()
            if (reservation := self._reservation(key, fingerprint)) is None:
                self._objects.create(f"keys/{key}", ours)
            elif self._may_retry(reservation):
                # Racing retries agree on the successor here, so all write the same to the key.
                successor = f"jobs/{reservation.job_id}/retry.json"
                self._objects.create(successor, ours)
                if agreed := self._objects.read(successor):
                    self._objects.replace(f"keys/{key}", agreed)
            else:
                return reservation.job_id

    def release(self, key: str, job_id: str) -> None:
        reservation = load(self._objects, f"keys/{key}", Reservation)
        if reservation and reservation.job_id == job_id:
            self._objects.delete(f"keys/{key}", durable=True)

    def _reservation(self, key: str, fingerprint: str) -> Reservation | None:
        reservation = load(self._objects, f"keys/{key}", Reservation)
        if reservation and reservation.fingerprint != fingerprint:
            raise Refusal(
                "idempotency_key_reused",
                f"this Idempotency-Key stands for job {reservation.job_id}, which has other "
                "options or data; use a new key",
            )
        return reservation

    def _may_retry(self, reservation: Reservation) -> bool:
        outcome = load(self._objects, f"jobs/{reservation.job_id}/outcome.json", Outcome)
        return bool(outcome and outcome.error and outcome.error.retryable)
