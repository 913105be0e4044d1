"""Errors as clients see them: RFC 9457 problem details, in replies and in failed jobs."""

import errno
from typing import Self

from pydantic import BaseModel, ConfigDict

from hopmap.errors import HopmapError

# code: (status, title, whether sending the same request again can help)
CATALOGUE = {
    "bad_request": (400, "The request is malformed", False),
    "incomplete_upload": (400, "The upload was cut off", True),
    "unauthorized": (401, "A token is needed", False),
    "forbidden": (403, "The request came from another site", False),
    "not_found": (404, "Not found", False),
    "not_computed": (404, "The job did not compute this", False),
    "method_not_allowed": (405, "Method not allowed", False),
    "not_finished": (409, "The job has not finished", True),
    "cancelled": (409, "The job was cancelled", False),
    "already_finished": (409, "The job has already finished", False),
    "too_large": (413, "The request is too large", False),
    "unsupported_media_type": (415, "The body is neither JSON nor a form", False),
    "invalid_input": (422, "The input or an option is not valid", False),
    "limit_exceeded": (422, "The input is past a limit", False),
    "idempotency_key_reused": (422, "The key belongs to another request", False),
    "not_converged": (422, "A solver did not converge", False),
    "time_limit": (422, "The job ran out of time", False),
    "memory_limit": (422, "The job ran out of memory", False),
    "queue_full": (429, "The queue is full", True),
    "crashed": (500, "The job crashed on every try", False),
    "internal_error": (500, "Internal error", False),
    "not_ready": (503, "The service is not ready", True),
    "storage_unavailable": (503, "The server's storage does not answer", True),
    "source_unavailable": (503, "The source could not be read", True),
    "storage_full": (507, "The server's disk is full", True),
}


class Problem(BaseModel):
    """What went wrong, and what to do about it."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    type: str
    title: str
    status: int
    detail: str
    """Names the value at fault and the remedy."""
    code: str
    """Stable, so programs may branch on it."""
    retryable: bool
    """Whether the same request can succeed later."""

    @classmethod
    def of(cls, code: str, detail: str) -> Self:
        status, title, retryable = CATALOGUE[code]
        return cls(
            type=f"urn:hopmap:{code}",
            title=title,
            status=status,
            detail=detail,
            code=code,
            retryable=retryable,
        )


STORAGE_FULL = Problem.of(
    "storage_full", "the data directory has no room left; delete jobs or enlarge it, then retry"
)
STORAGE_UNAVAILABLE = Problem.of(
    "storage_unavailable",
    "the server cannot reach its bucket; retry, with the same Idempotency-Key",
)
OUT_OF_MEMORY = Problem.of(
    "memory_limit", "the server could not allocate enough memory; send less or give it more"
)
INTERNAL_ERROR = Problem.of("internal_error", "hopmap itself is at fault; its log has the details")


class Refusal(HopmapError):
    """A request that the service turns down, with a `code` from the catalogue."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


class StorageUnavailable(OSError):
    """The bucket is away, or refuses us. Nothing is known of the request that met this."""


def is_storage_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def explain(error: Exception) -> Problem:
    """The problem to show for `error`. Only hopmap's own messages ever reach a client."""
    if isinstance(error, HopmapError) and error.code in CATALOGUE:
        return Problem.of(error.code, str(error))
    if isinstance(error, StorageUnavailable):
        return STORAGE_UNAVAILABLE
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    return STORAGE_FULL if is_storage_full(error) else INTERNAL_ERROR
