"""The errors that hopmap raises, and their wording. Each names the value at fault and a remedy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, SupportsIndex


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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown(value: Any) -> str:
    """A value of the caller's, short enough for a message."""
    text = repr(value.item() if getattr(value, "ndim", None) == 0 else value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def listed(names: Iterable[object], at_most: int = 8) -> str:
    """Values, or the names of columns."""
    names = [getattr(name, "name", name) for name in names]
    more = f" and {len(names) - at_most:,} more" if len(names) > at_most else ""
    return ", ".join(map(shown, names[:at_most])) + more or "none"


@contextmanager
def within(place: str) -> Iterator[None]:
    """Say in which of several files a fault lies."""
    try:
        yield
    except InvalidInput as error:
        raise type(error)(f"in {place}, {error}") from None
