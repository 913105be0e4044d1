"""One way to read a table: which column names the rows, and which hold the data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from hopmap.errors import InvalidInput
from hopmap.options import Kind
from hopmap.reading.column import MISSING, Column, joined, rows_of
from hopmap.reading.ids import as_ids, numbered
from hopmap.reading.kinds.evidence import Evidence, rows_to_sample
from hopmap.reading.names import family
from hopmap.reading.numbering import (
    PADDING,
    from_base,
    number,
    number_anew,
    whole_numbers,
    without_words,
)
from hopmap.reading.request import Request


@dataclass(frozen=True, eq=False)
class Layout:
    kind: Kind
    owner: Column | None
    """The column that names each row, or the source of each edge."""
    columns: list[Column]
    """The coordinates, the matrix, the lists, or the target of each edge."""
    request: Request
    by_row: bool = False
    """The lists hold row numbers, and not ids."""

    @cached_property
    def width(self) -> int:
        """How many cells of a row it explains, besides the id."""
        return max(sum(len(column.cells) for column in self.columns) // len(self.columns[0]), 1)

    @property
    def is_numeric(self) -> bool:
        return all(column.is_numeric for column in self.columns)

    @property
    def is_run(self) -> bool:
        """Whether the columns belong together by their names, as n1, n2... do."""
        return len({family(column.name) for column in self.columns}) == 1

    @property
    def padding(self) -> tuple[str, ...]:
        """What stands for no neighbour, unless it is the id of a row."""
        has_gaps = len(self.columns) > 1 or self.is_numeric
        return ("-1", "", *(MISSING if has_gaps else ()))

    @cached_property
    def evidence(self) -> Evidence:
        first, last = self.evidence_by_base[0], self.evidence_by_base[-1]
        return first if first is last or first.support >= last.support else last

    @cached_property
    def evidence_by_base(self) -> list[Evidence]:
        """For rows counted from 0 and, if that could be, from 1."""
        n = len(self.columns[0])
        rows = rows_to_sample(n, self.width)
        lists = joined([column.head(rows) for column in self.columns])
        sources, request = rows_of(lists.counts), self.request
        places = np.arange(len(sources)) - lists.starts[sources]

        def weigh(sources: np.ndarray, targets: np.ndarray, closing: np.ndarray) -> Evidence:
            links = np.flatnonzero((targets != PADDING) & (targets != sources))
            links = links[np.argsort(sources[links], kind="stable")]
            return Evidence(sources[links], targets[links], places[links], closing[links])

        if request.known:
            found, _ = self.find_known(lists)
            targets, _ = number(_texts(lists), pa.array([], pa.string()), self.padding)
            return [weigh(sources, np.where(targets < 0, PADDING, targets + rows), found >= 0)]
        if not self.by_row:
            given = pa.chunked_array([request.ids or numbered(rows)])
            names = _texts(self.owner.head(rows)) if self.owner else given
            codes, names = number_anew(names[:rows].fill_null(""))
            targets, _ = number(_texts(lists), names, self.padding)
            return [weigh(codes[sources], targets, (targets < len(names)) * n / rows)]
        try:
            numbers = whole_numbers(lists).astype(np.int64).clip(-2, 2**31)
        except InvalidInput:
            numbers = np.full(len(sources), -2)
        closing = (numbers >= 0) & (numbers <= n)
        from_zero = np.where(numbers == n, PADDING, numbers)
        bases = [from_zero, from_base(numbers, 1)][: 1 + (numbers.all() or n in numbers)]
        return [weigh(sources, targets, closing) for targets in bases]

    def find_known(self, lists: Column) -> tuple[np.ndarray, list[str]]:
        """Where each cell is among the known vertices, and the distinct cells that are not."""
        cells, known = _texts(lists), self.request.known
        assert known is not None
        found = known.find(cells)
        is_number = lists.cells.type != pa.string() or lists.dtype == "whole"
        if is_number and not known.are_numbers and (found < 0).all():
            numbers = whole_numbers(lists)
            found = np.where((numbers >= 0) & (numbers < len(known.ids)), numbers, PADDING)
        return found, without_words(cells.filter(found < 0).unique(), self.padding).to_pylist()


def _texts(column: Column) -> pa.ChunkedArray:
    """Ids as far as they are sound. A fault is reported only if the column is used."""
    try:
        return as_ids(column).cast(pa.string())
    except InvalidInput:
        return column.cells.cast(pa.string())
