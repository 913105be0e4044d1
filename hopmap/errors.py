"""The errors that hopmap raises. Each message names the value at fault and the remedy."""

from typing import SupportsIndex


class HopmapError(Exception):
    """The base of every hopmap error. `code` is stable, so programs may branch on it."""

    code = "error"


class HopmapWarning(UserWarning):
    """Something about the input limits what the result means. The summary holds it too."""


class InvalidInput(HopmapError, ValueError):
    """The data or an option cannot be used as given."""

    code = "invalid_input"


class LimitExceeded(InvalidInput):
    """The input is larger than a configured limit allows."""

    code = "limit_exceeded"


class PointsNotKept(InvalidInput):
    """New points cannot be placed, because the old result was saved without its own."""

    code = "points_not_kept"


class NotConverged(HopmapError):
    """A solver could not reach an answer that it can vouch for."""

    code = "not_converged"


def at_row(row: SupportsIndex) -> str:
    """How every message names a row."""
    return f"row {row} (counting from 0)"
