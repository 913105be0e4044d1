"""Whole numbers that stand for rows, counted from 0 or from 1."""

import numpy as np

from hopmap.errors import InvalidInput
from hopmap.reading.column import Column
from hopmap.reading.numbering import PADDING


def whole_numbers(column: Column) -> np.ndarray:
    """Signed integers, with `PADDING` for NaN and for a -1 that was stored unsigned."""
    numbers = column.numbers()
    if numbers.dtype.kind == "i":
        return numbers
    if numbers.dtype.kind == "u":
        return numbers.astype(f"i{max(numbers.itemsize, 4)}")
    numbers = np.where(np.isnan(numbers), PADDING, numbers.astype(np.float64))
    is_whole = (numbers == np.rint(numbers)) & (np.abs(numbers) < 2**53)
    if not is_whole.all():
        remedy = "give the indices of the neighbours and not their distances, or set kind=points"
        column.refuse(int(is_whole.argmin()), "is no row number", remedy)
    return numbers.astype(np.int64)


def fit_rows(numbers: np.ndarray, n: int) -> bool:
    """Whether `numbers` can all be among `n` rows, or padding."""
    highest = numbers.max(initial=0)
    is_low_enough = highest < n or (highest == n and numbers.all())
    return bool(is_low_enough and numbers.min(initial=0) >= PADDING)


def without_padding(numbers: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """SciPy fills 0-based lists up with n, and R's RANN fills 1-based ones up with 0."""
    n = len(lengths)
    for filler, other in ((n, 0), (0, n)) if numbers.max(initial=0) == n else ():
        is_filler, is_last = numbers == filler, np.zeros(len(numbers), bool)
        is_last[lengths.cumsum() - 1] = True
        is_followed = np.r_[is_filler[1:], False] & ~is_last
        is_at_ends = is_filler.any() and (is_last | is_followed)[is_filler].all()
        if is_at_ends and ((numbers == other).any() or (is_filler & is_followed).any()):
            return np.where(is_filler, PADDING, numbers)
    return numbers


def find_base(numbers: np.ndarray, n: int, column: Column) -> int | None:
    """The number of the first row, or None if neither 0 nor n occurs."""
    if not fit_rows(numbers, n):
        is_one_based = np.count_nonzero(numbers == 0) < np.count_nonzero(numbers == n)
        base = int(is_one_based or numbers.all())
        cell = int((((numbers < base) & (numbers != PADDING)) | (numbers >= n + base)).argmax())
        raise InvalidInput(
            f"{column.locate_cell(cell)}: the index {numbers[cell]} is out of range for {n:,} rows "
            f"({base} to {n - 1 + base}); search the set against itself, and pad with -1"
        )
    return 0 if not numbers.all() else 1 if numbers.max(initial=0) == n else None


def from_base(numbers: np.ndarray, base: int) -> np.ndarray:
    return np.maximum(numbers - base, PADDING) if base else numbers
