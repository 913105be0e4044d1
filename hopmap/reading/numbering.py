"""Numbers the vertices that cells refer to, by their ids or as rows counted from 0 or from 1."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput
from hopmap.reading.column import BLOCK_SIZE, Column, blocks_of
from hopmap.reading.lookup import ABSENT, Index, are_surely_distinct
from hopmap.runtime.threads import thread_map

PADDING = -1


class Known:
    """The vertices of an earlier result, ready to be looked up again and again."""

    def __init__(
        self, ids: pa.Array, *, point_columns: int = 0, has_distances: bool = False
    ) -> None:
        self.ids = ids.cast(pa.string())
        self.point_columns, self.has_distances = point_columns, has_distances

    @cached_property
    def are_numbers(self) -> bool:
        return not pc.ascii_is_decimal(self.ids).false_count

    @cached_property
    def _index(self) -> Index:
        return Index(self.ids)

    def find(self, cells: pa.ChunkedArray) -> np.ndarray:
        """The position of each cell among the ids, or `ABSENT`."""
        cells = cells.cast(pa.string())
        codes = self._index.find(cells)
        if _has_accents(missed := cells.filter(codes == ABSENT).combine_chunks()):
            codes[codes == ABSENT] = match_ids(missed, self.ids).fill_null(ABSENT)
        return codes


def number(
    cells: pa.ChunkedArray, known: pa.Array, padding: tuple[str, ...] = ()
) -> tuple[np.ndarray, pa.Array]:
    """The position of each cell in `known`, which grows by the ids that it lacks.

    An empty cell is `PADDING`, and so is each word of `padding` that is not `known`.
    """
    if cells.type != known.type:
        cells, known = cells.cast(pa.string()), known.cast(pa.string())
    codes = Index(known).find(cells)
    is_new = codes == ABSENT
    if not is_new.any():
        return codes, known
    others = cells.filter(is_new).dictionary_encode(null_encoding="encode").combine_chunks()
    distinct = others.dictionary
    found = match_ids(distinct, known)
    new = _first_spellings(without_words(distinct.filter(found.is_null()), padding))
    added = pc.add(match_ids(distinct, new), pa.scalar(len(known), pa.int32()))
    found = pc.coalesce(found, added)
    codes[is_new] = found.fill_null(PADDING).take(others.indices).to_numpy()
    return codes, pa.concat_arrays([known, new])


def match_ids(ids: pa.Array, known: pa.Array) -> pa.Array:
    """The position of each id in `known`, or null. An accent is the same, composed or not."""
    found = pc.index_in(ids, known)
    if not _has_accents(ids):
        return found
    return pc.coalesce(
        found, pc.index_in(*(pc.utf8_normalize(part, "NFD") for part in (ids, known)))
    )


def _first_spellings(ids: pa.Array) -> pa.Array:
    if not _has_accents(ids):
        return ids
    decomposed = pc.utf8_normalize(ids, "NFD")
    return ids.take(pc.index_in(decomposed.unique(), decomposed))


def _has_accents(ids: pa.Array) -> bool:
    return ids.type == pa.string() and pc.string_is_ascii(ids).false_count > 0


def number_anew(cells: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """`number` with nothing known, so that ids are numbered as they first appear."""
    if 2 * len(pc.run_end_encode(cells[:BLOCK_SIZE].combine_chunks()).values) > BLOCK_SIZE:
        # In no order, the top already holds most of the ids.
        return number(cells, _first_spellings(cells[: len(cells) // 8].unique()))
    # Threads may cut a run of equal cells in two, so the runs' cells are encoded once more.
    blocks = thread_map(pc.run_end_encode, blocks_of(cells))
    runs = pc.run_end_encode(pa.concat_arrays([block.values for block in blocks]))
    if are_surely_distinct(ids := runs.values) and not _has_accents(ids):
        codes = np.arange(len(ids), dtype=np.int32)
    else:
        codes, ids = number(pa.chunked_array([ids]), _first_spellings(ids.unique()))
    return codes.repeat(_lengths(runs)).repeat(np.concatenate([*map(_lengths, blocks)])), ids


def _lengths(runs: pa.RunEndEncodedArray) -> np.ndarray:
    return np.diff(runs.run_ends, prepend=0)


def without_words(ids: pa.Array, words: tuple[str, ...]) -> pa.Array:
    is_word = pc.is_in(ids.cast(pa.string()), pa.array(words, pa.string()))
    return ids.filter(pc.invert(is_word)).drop_null()


def whole_numbers(column: Column) -> np.ndarray:
    """Signed integers, with `PADDING` for NaN and for a -1 that was stored unsigned."""
    numbers = column.numbers()
    if numbers.dtype.kind == "i":
        return numbers
    if numbers.dtype.kind == "u":
        return numbers.astype(f"i{max(numbers.itemsize, 4)}")
    numbers = np.where(np.isnan(numbers), PADDING, numbers.astype(np.float64))
    is_whole = (numbers == np.rint(numbers)) & (np.abs(numbers) < 2**53)
    remedy = "give the indices of the neighbours and not their distances, or set kind=points"
    column.refuse_any(~is_whole, "is no row number", remedy)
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
