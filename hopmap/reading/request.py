"""One call of `read`: what the caller asked for, and the notes that go back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, counted, listed
from hopmap.options import Options
from hopmap.reading.column import Column
from hopmap.reading.ids import Known, as_ids, distinct_ids, numbered
from hopmap.reading.names import find_name, matching
from hopmap.runtime.limits import Limits


@dataclass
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

    def __post_init__(self) -> None:
        meaning, key = self.options.distances, self.options.distance_key
        self.keeps_values = meaning != "ignore"
        # If the caller spoke of values, a fault in them is an error.
        self.needs_values = self.keeps_values and (key is not None or meaning not in (None, "rank"))

    def with_options(self, **options: Any) -> Self:
        return replace(self, options=self.options.model_copy(update=options))

    def find_labels(self, names: Sequence[str]) -> list[str]:
        """Those of `names` that `label_columns` asks for."""
        asked = [n for n in self.options.label_columns if not self.has_labels or matching(n, names)]
        return [find_name(name, names, "label_columns") for name in asked]

    def row_ids(self, column: Column | None, n: int, base: int = 0) -> pa.Array:
        """The names of `n` rows: those given apart, else those of `column`, else their numbers."""
        self.check_vertices(n)
        if (given := self.ids) is None:
            if column:
                self.note(f"Took the ids from {column}.")
            return distinct_ids(column) if column else numbered(n, base)
        if len(given) != n:
            raise InvalidInput(
                f"got {counted(len(given), 'id')} for {counted(n, 'row')}; give one for each "
                "row, in the same order, with no header or under the header id"
            )
        if column and not column.counts_rows:
            # New names may replace the rows' own, but the same in another order are a mistake.
            rows = pc.index_in(as_ids(column).cast(pa.string()), given)
            remedy = "leave the ids out, or order them alike"
            column.refuse_any(pc.not_equal(rows, np.arange(n)), "is elsewhere in the ids", remedy)
        return given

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

    def note_ignored(self, things: Iterable[Any], used: Iterable[Any], noun: str) -> None:
        """Of columns, or of the names of arrays."""
        kept = {getattr(thing, "name", thing) for thing in used}
        if names := [n or "row names" for t in things if (n := getattr(t, "name", t)) not in kept]:
            self.note(f"Ignored the {noun}{'s' * (len(names) > 1)} {listed(names)}.")
