"""One call of `read`: what the caller asked for, and the notes that go back."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import pyarrow as pa

from hopmap.errors import counted, listed
from hopmap.options import Options
from hopmap.reading.numbering import Known
from hopmap.runtime.limits import Limits


@dataclass(frozen=True)
class Request:
    options: Options
    limits: Limits
    known: Known | None = None
    """The vertices that the rows list, if they do not list each other."""
    has_labels: bool = False
    """A table of labels comes beside the input, and may hold some of `label_columns`."""
    ids: pa.Array | None = None
    """The names of the vertices, if they came apart from the rows."""
    notes: list[str] = field(default_factory=list)

    @property
    def keeps_values(self) -> bool:
        return self.options.distances != "ignore"

    @property
    def needs_values(self) -> bool:
        """Whether the caller spoke of values, so that a fault in them is an error."""
        is_named = self.options.distance_key is not None and self.keeps_values
        return is_named or self.options.distances not in (None, "ignore", "rank")

    def with_options(self, **options: Any) -> Self:
        return replace(self, options=self.options.model_copy(update=options))

    def check_vertices(self, count: int) -> None:
        self.limits.check("max_vertices", count, "the number of vertices")

    def check_edges(self, count: int) -> None:
        self.limits.check("max_edges", count, "the number of edges")

    def check_size(self, size: int) -> None:
        self.limits.check("max_unpacked_bytes", size, "the unpacked size in bytes")

    def note(self, sentence: str) -> None:
        self.notes.append(sentence)

    def note_dropped(self, count: int, noun: str) -> None:
        if count:
            self.note(f"Dropped {counted(count, noun)}.")

    def note_ignored(self, names: list[str], noun: str) -> None:
        if names:
            self.note(f"Ignored the {noun}{'s' * (len(names) > 1)} {listed(names)}.")
