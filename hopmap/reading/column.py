"""One column of a table, and the type of its cells."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NoReturn, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, at_row, shown
from hopmap.reading.names import AUTOMATIC, ROW_NAMES, Role, role_of
from hopmap.runtime.threads import thread_map

MISSING = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "None", "NULL", "null", "\\N")
"""How tools write a missing number. Among ids, these are ids."""
NUMBER = re.compile(r"[-+]?(\d+(?:\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# Wider than NUMBER, so that 1,234.5, (3), 5% and 2.5 kg are refused and not taken for labels.
_NUMERAL = re.compile(
    r"[-+−(]?[$€£]?([.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[-)%€]?|\d+[.,]\d+ [^\W\d]{1,4}|[iI]nf(inity)?)"
)
FILL_IN = "fill it in or drop the row"
_CODE_NAMES = ("id", "source", "target", "from", "to")
_ZERO_LED = re.compile(r"^0\d+$", re.MULTILINE)
_SAMPLED_RUN = 50
BLOCK_SIZE = 2**17
"""Cells that a thread takes at once: few enough that its temporaries stay in the cache."""


def is_numeral(cell: str | None) -> bool:
    return cell is not None and (cell.isdecimal() or bool(_NUMERAL.fullmatch(cell)))


def is_whole(cell: str | None) -> bool:
    return cell is not None and bool(NUMBER.fullmatch(cell)) and float(cell).is_integer()


@dataclass(frozen=True, eq=False)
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

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self.cells if self.lengths is None else self.lengths)

    def __str__(self) -> str:
        return f"column {shown(self.name)}" if self.name else "the row names"

    @cached_property
    def role(self) -> Role | None:
        return role_of(self.name)

    @property
    def is_row_names(self) -> bool:
        return bool(ROW_NAMES.fullmatch(self.name)) and not self.is_list

    @property
    def is_named(self) -> bool:
        return not AUTOMATIC.fullmatch(self.name)

    @property
    def is_list(self) -> bool:
        return self.lengths is not None

    @property
    def counts(self) -> np.ndarray:
        """How many cells each row holds."""
        return np.ones(len(self), np.int64) if self.lengths is None else self.lengths

    @property
    def starts(self) -> np.ndarray:
        """Where each row begins among the cells."""
        return self.counts.cumsum() - self.counts

    @cached_property
    def sample(self) -> list:
        """Some filled cells, from the top and from each quarter on."""
        starts = range(0, len(self.cells), max(len(self.cells) // 4, _SAMPLED_RUN))
        runs = (self.cells.slice(start, _SAMPLED_RUN).to_pylist() for start in starts)
        return [cell for run in runs for cell in run if cell is not None]

    @cached_property
    def dtype(self) -> Literal["whole", "real", "text", "other"]:
        """What most cells are. The odd one out is reported when the column is used."""
        kind = self.cells.type
        if pa.types.is_integer(kind) or pa.types.is_null(kind):
            return "whole"
        if pa.types.is_floating(kind):
            return "real" if any(cell % 1 > 0 for cell in self.sample) else "whole"
        if kind != pa.string():
            return "other"
        cells = [cell for cell in self.sample if cell not in MISSING]
        numerals = list(filter(is_numeral, cells))
        if 2 * len(numerals) < len(cells):
            return "text"
        if not all(cell.isdecimal() or is_whole(cell.replace(",", ".")) for cell in numerals):
            return "real"
        return "text" if _ZERO_LED.search("\n".join(numerals)) else "whole"

    @property
    def is_numeric(self) -> bool:
        return self.dtype in ("whole", "real")

    @property
    def may_hold_ids(self) -> bool:
        # Text such as 250.01 is a code if its column is named as one.
        is_code = self.cells.type == pa.string() and self.name.casefold() in _CODE_NAMES
        return self.dtype in ("whole", "text") or is_code

    @cached_property
    def is_distinct(self) -> bool:
        # The top alone nearly always shows a repeat, and spares hashing a long edge list.
        parts = self.cells[:2_000], self.cells[:50_000], self.cells
        return all(len(part.unique()) == len(part) for part in parts)

    @cached_property
    def counts_rows(self) -> bool:
        """Whether the cells run 0, 1, 2... or 1, 2, 3..."""
        if self.is_list or self.dtype != "whole" or not self.sample:
            return False
        try:
            return all(counts_up(part.numbers()) for part in (self.head(100), self))
        except InvalidInput:
            return False

    def head(self, rows: int) -> Self:
        if self.lengths is None:
            return replace(self, cells=self.cells[:rows])
        lengths = self.lengths[:rows]
        return replace(self, cells=self.cells[: lengths.sum()], lengths=lengths)

    def numbers(self) -> np.ndarray:
        """The cells as numbers, with NaN for a missing one."""
        cells = self.cells
        if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            return cells.to_numpy()
        if self.decimal_comma and cells.type == pa.string():
            # Beside decimal commas a point groups thousands, or the file mixes conventions.
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "'"), ",", ".")
        try:
            runs = [cells[start : start + 2**20] for start in range(0, len(cells) + 1, 2**20)]
            return np.concatenate(thread_map(lambda run: run.cast(pa.float64()).to_numpy(), runs))
        except pa.ArrowNotImplementedError:
            self.refuse(0, "is not a number", "give one number in each cell")
        except pa.ArrowInvalid:
            pass
        for words, number in ((MISSING, "nan"), (("TRUE", "True"), "1"), (("FALSE", "False"), "0")):
            cells = pc.if_else(pc.is_in(cells, pa.array(words)), number, cells)
        valid = pc.match_substring_regex(cells, f"^({NUMBER.pattern}|nan|-?[iI]nf)$")
        remedy = "write it plainly, with no unit or thousands separator"
        self.refuse_any(
            pc.invert(valid), "is not a number", f"{remedy}, or name the column in label_columns"
        )
        return cells.cast(pa.float64()).to_numpy()

    def finite_numbers(self) -> np.ndarray:
        numbers = self.numbers()
        if not np.isfinite([numbers.min(), numbers.max()]).all():
            self.refuse_any(~np.isfinite(numbers), "is no finite number", FILL_IN)
        return numbers

    def check_filled(self) -> None:
        if self.cells.null_count or pa.types.is_floating(self.cells.type):
            is_empty = self.cells.is_null(nan_is_null=True)
            self.refuse_any(is_empty, "names no vertex", FILL_IN)

    def locate_cell(self, cell: int) -> str:
        return self.locate(int(np.searchsorted(self.counts.cumsum(), cell, side="right")))

    def refuse_any(self, is_faulty: np.ndarray | pa.ChunkedArray, fault: str, remedy: str) -> None:
        if pc.any(is_faulty).as_py():
            self.refuse(pc.indices_nonzero(is_faulty)[0].as_py(), fault, remedy)

    def refuse(self, cell: int, fault: str, remedy: str) -> NoReturn:
        value = self.cells[cell].as_py()
        what = "the empty cell" if value is None else shown(value)
        where = "" if self.is_list and not self.is_named else f" in {self}"
        raise InvalidInput(f"{self.locate_cell(cell)}: {what}{where} {fault}; {remedy}")


def counts_up(numbers: np.ndarray) -> bool:
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def rows_of(counts: np.ndarray) -> np.ndarray:
    """The row of each cell, for rows that hold so many cells."""
    return np.repeat(np.arange(len(counts), dtype=np.int32), counts)


def joined(columns: Sequence[Column]) -> Column:
    """Columns side by side as one, whose rows list their cells."""
    lengths = np.sum([column.counts for column in columns], axis=0)
    if len(columns) == 1:
        return replace(columns[0], lengths=lengths)
    order = np.argsort(np.concatenate([rows_of(c.counts) for c in columns]), kind="stable")
    cells = taken(concatenated([column.cells for column in columns]), order)
    return replace(columns[0], cells=cells, lengths=lengths)


def concatenated(parts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Cells end to end, as text if no other type holds them all."""
    try:
        tables = [pa.table([part], [""]) for part in parts]
        return pa.concat_tables(tables, promote_options="permissive")[0]
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return concatenated([part.cast(pa.string()) for part in parts])


def taken(cells: pa.ChunkedArray, indices: np.ndarray) -> pa.ChunkedArray:
    if cells.type != pa.string():
        return cells.take(indices)
    return as_text(cells.cast(pa.large_string()).take(indices))


def blocks_of(cells: pa.ChunkedArray) -> list[pa.Array]:
    return [c[at : at + BLOCK_SIZE] for c in cells.chunks for at in range(0, len(c), BLOCK_SIZE)]


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells as strings, in chunks that stay within the 2 GiB that Arrow allows to one."""
    if cells.nbytes > 2**30:
        cells = pa.chunked_array([pa.concat_arrays([block]) for block in blocks_of(cells)])
    return cells.cast(pa.string())
