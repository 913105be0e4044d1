"""One column of a table, and the type of its cells."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, at_row, shown
from hopmap.reading.names import AUTOMATIC, ROW_NAMES, role_of
from hopmap.runtime.threads import thread_map

TEXT = pa.large_string()
"""Holds more than 2 GiB in one array, which plain strings cannot."""
BLOCK_SIZE = 2**17
"""Cells that a thread takes at once: few enough that its temporaries stay in the cache."""
MISSING = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "None", "NULL", "null", "\\N")
"""How tools write a missing number. Among ids, these are ids."""
FILL_IN = "fill it in or drop the row"
NUMBER = re.compile(r"[-+]?(\d+(?:\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# Wider than NUMBER, so that 1,234.5, (3), 5% and 2.5 kg are refused and not taken for labels.
_NUMERAL = re.compile(
    r"[-+−(]?[$€£]?([.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[-)%€]?|\d+[.,]\d+ [^\W\d]{1,4}|[iI]nf(inity)?)"
)
_TRUTHS = ("TRUE|[Tt]rue", "1"), ("FALSE|[Ff]alse", "0")
_SAMPLED_RUN = 50


def is_numeral(cell: str | None) -> bool:
    return cell is not None and (cell.isdecimal() or bool(_NUMERAL.fullmatch(cell)))


def is_whole(cell: str | None) -> bool:
    return cell is not None and bool(NUMBER.fullmatch(cell)) and float(cell).is_integer()


@dataclass(eq=False)
class Column:
    name: str
    cells: pa.ChunkedArray
    """Cells of a text file stay strings until their part is known, so `007` loses nothing."""
    lengths: np.ndarray | None = None
    """If each row holds a list, how long it is. The lists then lie end to end in `cells`."""
    locate: Callable[[int], str] = at_row
    """Where the caller finds a row."""
    decimal_comma: bool = False
    is_index: bool = False
    """A pandas frame was indexed by this column."""
    is_batch: bool = False
    """A row joins the lists of several records, as a page of an API's answers does."""

    def __post_init__(self) -> None:
        # How many cells each row holds.
        self.counts = np.broadcast_to(1, len(self.cells)) if self.lengths is None else self.lengths
        self.rows, self.is_list = len(self.counts), self.lengths is not None
        self.is_string = self.cells.type in (pa.string(), TEXT)
        self.role = role_of(self.name)
        self.is_named = not AUTOMATIC.fullmatch(self.name)
        is_named_so = bool(ROW_NAMES.fullmatch(self.name)) and not self.is_list
        self.is_row_names = is_named_so and (self.name != "index" or self.dtype != "real")

    def __str__(self) -> str:
        return f"column {shown(self.name)}" if self.name else "the row names"

    @cached_property
    def sample(self) -> list:
        """Some filled cells, from the top and from each quarter on."""
        starts = range(0, len(self.cells), max(len(self.cells) // 4, _SAMPLED_RUN))
        runs = (self.cells.slice(start, _SAMPLED_RUN).to_pylist() for start in starts)
        return [cell for run in runs for cell in run if cell is not None]

    @cached_property
    def dtype(self) -> Literal["whole", "real", "text", "other"]:
        """What most cells are. The odd one out is reported when the column is used."""
        if pa.types.is_floating(kind := self.cells.type):
            return "real" if any(cell % 1 > 0 for cell in self.sample) else "whole"
        if not self.is_string:
            return "whole" if pa.types.is_integer(kind) or pa.types.is_null(kind) else "other"
        cells = [cell for cell in self.sample if cell not in MISSING]
        numerals = list(filter(is_numeral, cells))
        if 2 * len(numerals) < len(cells):
            return "text"
        if not all(cell.isdecimal() or is_whole(cell.replace(",", ".")) for cell in numerals):
            return "real"
        return "text" if re.search(r"(?m)^0\d+$", "\n".join(numerals)) else "whole"

    @property
    def is_numeric(self) -> bool:
        return self.dtype in ("whole", "real")

    @property
    def may_hold_ids(self) -> bool:
        # Text such as 250.01 is a code if its column is named as one.
        is_code = self.name.casefold() in ("id", "source", "target", "from", "to")
        return self.dtype in ("whole", "text") or (is_code and self.is_string)

    @cached_property
    def is_distinct(self) -> bool:
        # The top alone nearly always shows a repeat, and spares hashing a long edge list.
        parts = self.cells[:2_000], self.cells[:50_000], self.cells
        return all(len(part.unique()) == len(part) for part in parts)

    @cached_property
    def counts_rows(self) -> bool:
        """Whether the cells run 0, 1, 2... or 1, 2, 3..."""
        if self.is_list or self.dtype != "whole":
            return False
        numbers = (part.numbers(strict=False) for part in (self.head(100), self))
        return all(part[0] in (0, 1) and (np.diff(part) == 1).all() for part in numbers)

    def has(self, pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(self.cells, pattern)).as_py())

    def head(self, rows: int) -> Self:
        lengths = self.counts[:rows] if self.is_list else None
        return replace(self, cells=self.cells[: self.counts[:rows].sum()], lengths=lengths)

    def numbers(self, *, strict: bool = True) -> np.ndarray:
        """The cells as numbers, with NaN for a missing one and, unless `strict`, for any other."""
        if pa.types.is_integer(self.cells.type) or pa.types.is_floating(self.cells.type):
            return self.cells.to_numpy()
        cells = self.cells if self.is_string else self.cells.cast(TEXT)
        if self.decimal_comma:
            # Beside decimal commas a point groups thousands, or the file mixes conventions.
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "'"), ",", ".")
        try:
            runs = [cells[start : start + 2**20] for start in range(0, len(cells) + 1, 2**20)]
            return np.concatenate(thread_map(lambda run: run.cast(pa.float64()).to_numpy(), runs))
        except pa.ArrowInvalid:
            for words, number in (("|".join(map(re.escape, MISSING)), "nan"), *_TRUTHS):
                cells = pc.replace_substring_regex(cells, f"^({words})$", number)
        is_valid = pc.match_substring_regex(cells, f"^({NUMBER.pattern}|nan|-?[iI]nf)$")
        if strict:
            remedy = "write it with no unit or thousands separator, or name it in label_columns"
            self.refuse_any(pc.invert(is_valid), "is not a number", remedy)
        return pc.if_else(is_valid, cells, None).cast(pa.float64()).to_numpy()

    def integers(self, *, strict: bool = True) -> np.ndarray:
        """With -1 for a missing one and for a -1 that was stored unsigned, and -2 for any other."""
        numbers = self.numbers(strict=strict)
        if numbers.dtype.kind != "f":
            return numbers.astype(f"i{max(numbers.itemsize, 4)}", copy=False)
        numbers = np.where(np.isnan(numbers), -1, numbers.astype(np.float64))
        is_odd = (numbers != np.rint(numbers)) | (np.abs(numbers) >= 2**53)
        remedy = "give the indices of the neighbours and not their distances, or set kind=points"
        self.refuse_any(is_odd & strict, "is no row number", remedy)
        return np.where(is_odd, -2, numbers).astype(np.int64)

    def refuse_any(self, is_faulty: np.ndarray | pa.ChunkedArray, fault: str, remedy: str) -> None:
        if pc.any(is_faulty).as_py():
            cell = pc.indices_nonzero(is_faulty)[0].as_py()
            what = "the empty cell" if (value := self.cells[cell].as_py()) is None else shown(value)
            where = "" if self.is_list and not self.is_named else f" in {self}"
            row = int(np.searchsorted(self.counts.cumsum(), cell, side="right"))
            raise InvalidInput(f"{self.locate(row)}: {what}{where} {fault}; {remedy}")


def rows_of(counts: np.ndarray) -> np.ndarray:
    """The row of each cell, for rows that hold so many cells."""
    return np.repeat(np.arange(len(counts), dtype=np.int32), counts)


def joined(columns: Sequence[Column]) -> Column:
    """Columns side by side as one, whose rows list their cells."""
    if len(columns) == 1:
        return columns[0]
    lengths = np.sum([column.counts for column in columns], axis=0)
    order = np.argsort(np.concatenate([rows_of(c.counts) for c in columns]), kind="stable")
    cells = concatenated([c.cells.cast(TEXT) if c.is_string else c.cells for c in columns])
    return replace(columns[0], cells=cells.take(order), lengths=lengths)


def concatenated(parts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Cells end to end, as text if no other type holds them all."""
    try:
        tables = [pa.table([part], [""]) for part in parts]
        return pa.concat_tables(tables, promote_options="permissive")[0]
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return concatenated([part.cast(TEXT) for part in parts])
