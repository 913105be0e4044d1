"""What the readers share: the caller's wishes, and the form in which a format is handed over."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from hopmap.options import Kind, Options
from hopmap.runtime.limits import Limits


@dataclass(frozen=True)
class Reading:
    """One call of `read`."""

    options: Options
    limits: Limits
    notes: list[str] = field(default_factory=list)

    @property
    def wants_distances(self) -> bool:
        """Whether the caller spoke of values, so that a fault in them is an error."""
        is_named = self.options.distance_key is not None and self.keeps_values
        return is_named or self.options.distances not in (None, "ignore", "rank")

    @property
    def keeps_values(self) -> bool:
        return self.options.distances != "ignore"

    def note(self, sentence: str) -> None:
        self.notes.append(sentence)

    def note_dropped(self, count: int, noun: str) -> None:
        if count:
            self.note(f"Dropped {counted(count, noun)}.")

    def note_ignored(self, names: list[str], noun: str) -> None:
        if names:
            self.note(f"Ignored the {noun}{'s' * (len(names) > 1)} {listed(names)}.")


@dataclass(frozen=True)
class Content:
    """An input whose format has been undone, and whose meaning is still to be settled."""

    data: Any
    """A `Table`, a 2-D array of numbers or a sparse matrix."""
    kind: Kind | None = None
    """What the format itself says that the data are."""
    distances: np.ndarray | None = None
    ids: pa.Array | None = None
    labels: dict[str, pa.Array] = field(default_factory=dict)
    recorded_meaning: str | None = None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown(value: object) -> str:
    """A value of the caller's, short enough for a message."""
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def listed(names: Iterable[object], at_most: int = 8) -> str:
    names = list(names)
    more = f" and {len(names) - at_most:,} more" if len(names) > at_most else ""
    return ", ".join(map(shown, names[:at_most])) + more or "none"
