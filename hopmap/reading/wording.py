"""Counts, values and names as messages and notes spell them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from hopmap.errors import InvalidInput


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown(value: object) -> str:
    """A value of the caller's, short enough for a message."""
    text = repr(value.item() if isinstance(value, np.generic) else value)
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
