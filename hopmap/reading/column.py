"""One column of a table, and what its cells mean."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NoReturn, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, at_row
from hopmap.reading.context import shown
from hopmap.reading.roles import Role, is_row_names, role_of

Nature = Literal["whole", "real", "text", "list", "other"]

MISSING = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "None", "NULL", "null", "\\N")
"""How tools write a missing number. Among ids, these are ids."""
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# Wider than NUMBER, so that 1,234.5, (3), 5% and 2.5 kg are refused and not taken for labels.
_NUMERAL = re.compile(
    r"[-+−(]?[$€£]?([.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[-)%€]?|\d+[.,]\d+ [^\W\d]{1,4}|[iI]nf(inity)?)"
)
_CODE_NAMES = ("id", "source", "target", "from", "to")
_ZERO_LED = re.compile(r"0\d+")
_SAMPLE_SIZE = 200


def is_numeral(cell: str | None) -> bool:
    return cell is not None and bool(_NUMERAL.fullmatch(cell))


def is_whole(cell: str | None) -> bool:
    return cell is not None and bool(NUMBER.fullmatch(cell)) and float(cell).is_integer()


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pa.ChunkedArray
    """Cells of a text file stay strings until their part is known, so `007` loses nothing."""
    locate: Callable[[int], str] = at_row
    """Where the caller finds a row."""
    decimal_comma: bool = False
    is_index: bool = False
    """A pandas frame was indexed by this column."""

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self.cells)

    def __str__(self) -> str:
        return f"column {shown(self.name)}" if self.name else "the row names"

    @cached_property
    def role(self) -> Role | None:
        return role_of(self.name)

    @property
    def is_row_names(self) -> bool:
        return is_row_names(self.name)

    @cached_property
    def sample(self) -> list:
        """Some filled cells, from the top, the middle and the end."""
        step = max(len(self) // 4, _SAMPLE_SIZE // 4)
        starts = [*range(0, len(self), step)]
        runs = (self.cells.slice(start, _SAMPLE_SIZE // 4).drop_null() for start in starts)
        return [cell for run in runs for cell in run.to_pylist()]

    @cached_property
    def nature(self) -> Nature:
        """What most cells are. The odd one out is reported when the column is used."""
        kind = self.cells.type
        if pa.types.is_large_list(kind):
            return "list"
        if pa.types.is_integer(kind) or pa.types.is_null(kind):
            return "whole"
        if pa.types.is_floating(kind):
            return "real" if any(cell % 1 > 0 for cell in self.sample) else "whole"
        if not is_text(kind):
            return "other"
        cells = [cell for cell in self.sample if cell not in MISSING]
        numerals = list(filter(is_numeral, cells))
        if 2 * len(numerals) < len(cells):
            return "text"
        if not all(is_whole(cell.replace(",", ".")) for cell in numerals):
            return "real"
        return "text" if any(map(_ZERO_LED.fullmatch, numerals)) else "whole"

    @property
    def is_numeric(self) -> bool:
        return self.nature in ("whole", "real")

    @property
    def may_hold_ids(self) -> bool:
        # Text such as 250.01 is a code if its column is named as one.
        is_code = is_text(self.cells.type) and self.name.casefold() in _CODE_NAMES
        return self.nature in ("whole", "text") or is_code

    @cached_property
    def is_distinct(self) -> bool:
        # The top alone nearly always shows a repeat, and spares hashing a long edge list.
        parts = (self.cells.slice(0, 20_000), self.cells)
        return all(len(part.unique()) == len(part) for part in parts)

    @cached_property
    def counts_rows(self) -> bool:
        """Whether the cells run 0, 1, 2... or 1, 2, 3..."""
        try:
            return bool(self.sample[:1]) and self.nature == "whole" and counts_up(self.numbers())
        except InvalidInput:
            return False

    @cached_property
    def lengths(self) -> np.ndarray:
        """How many items each row holds."""
        if self.nature != "list":
            return np.ones(len(self), np.int64)
        return pc.list_value_length(self.cells).fill_null(0).to_numpy()

    @cached_property
    def items(self) -> Self:
        """The lists laid end to end, or the column itself if it holds none."""
        if self.nature != "list":
            return self

        def locate(item: int) -> str:
            return self.locate(int(np.searchsorted(self.lengths.cumsum(), item, side="right")))

        return replace(self, cells=pc.list_flatten(self.cells), locate=locate)

    def numbers(self) -> np.ndarray:
        """The cells as numbers, with NaN for a missing one."""
        cells = self.cells
        if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            return cells.to_numpy()
        if self.decimal_comma and is_text(cells.type):
            # Beside decimal commas a point groups thousands, or the file mixes conventions.
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "'"), ",", ".")
        try:
            return cells.cast(pa.float64()).to_numpy()
        except pa.ArrowNotImplementedError:
            self.refuse(0, "is not a number", "give one number in each cell")
        except pa.ArrowInvalid:
            pass
        for words, number in ((MISSING, "nan"), (("TRUE", "True"), "1"), (("FALSE", "False"), "0")):
            cells = pc.if_else(pc.is_in(cells, pa.array(words)), number, cells)
        valid = pc.match_substring_regex(cells, f"^({NUMBER.pattern}|nan|-?[iI]nf)$")
        if (row := pc.index(valid, False).as_py()) >= 0:
            remedy = "write it plainly, with no unit or thousands separator"
            self.refuse(row, "is not a number", f"{remedy}, or name the column in label_columns")
        return cells.cast(pa.float64()).to_numpy()

    def finite_numbers(self) -> np.ndarray:
        numbers = self.numbers()
        if not (finite := np.isfinite(numbers)).all():
            self.refuse(int(finite.argmin()), "is no finite number", "fill it in or drop the row")
        return numbers

    def check_filled(self) -> None:
        if self.cells.null_count or pa.types.is_floating(self.cells.type):
            row = pc.index(self.cells.is_null(nan_is_null=True), True).as_py()
            if row >= 0:
                self.refuse(row, "names no vertex", "fill it in or drop the row")

    def refuse(self, row: int, fault: str, remedy: str) -> NoReturn:
        cell = self.cells[row].as_py()
        what = "the empty cell" if cell is None else shown(cell)
        raise InvalidInput(f"{self.locate(row)}: {what} in {self} {fault}; {remedy}")


def counts_up(numbers: np.ndarray) -> bool:
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())
