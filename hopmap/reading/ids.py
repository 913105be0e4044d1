"""The names of vertices: labels that are kept to the letter, compared as text, and numbered."""

import re
from dataclasses import replace
from functools import cache, partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput
from hopmap.reading.column import BLOCK_SIZE, FILL_IN, TEXT, Column, rows_of
from hopmap.runtime.threads import thread_map

# A whole number as R and NumPy write floats: 3.0, 1e+05, 2.000e+00.
_FLOAT_SPELLING = r"^-?(\d+\.0*|\d(\.\d+)?[eE]\+\d+)$"
_SPREADSHEET_ROUNDING = r"^\d\.\d{1,5}E\+(1[1-9]|[2-9]\d)$"
Numbered = tuple[np.ndarray, pa.Array]
"""The position of each cell among the ids, and the new ids, which are numbered after them."""
PADDING = -1

_FEWEST_HASHED_IDS, _LONGEST_HASHED_ID = 2_000, 64
_decomposed = partial(pc.utf8_normalize, form="NFD")
_MIXER = np.uint64(0x9E3779B97F4A7C15)
"""2⁶⁴ over the golden ratio, as in Fibonacci hashing."""


def as_ids(column: Column, *, strict: bool = True) -> pa.ChunkedArray:
    """The cells in one spelling for each vertex. Unless `strict`, an inexact id stays as it is."""
    cells = column.cells
    if pa.types.is_floating(cells.type):
        exact_below = 2.0 ** (np.finfo(cells.type.to_pandas_dtype()).nmant + 1)
        numbers = cells.to_numpy()
        is_inexact = (np.abs(numbers) >= exact_below) | (numbers > np.floor(numbers))
        remedy = "store ids as text or integers, and check that this is the right column"
        column.refuse_any(is_inexact & strict, "is no exact id", remedy)
        is_gap = is_inexact | np.isnan(numbers)
        return pa.chunked_array([pa.array(numbers, mask=is_gap)]).cast(pa.int64())
    if not column.is_string:
        return cells
    is_suspect = column.dtype == "whole" or re.search(r"\dE\+\d", "".join(column.sample))
    if not is_suspect or pc.all(pc.ascii_is_decimal(cells)).as_py():
        return cells
    is_rounded = pc.and_(pc.match_substring_regex(cells, _SPREADSHEET_ROUNDING), strict)
    column.refuse_any(is_rounded, "is an id that a spreadsheet rounded", "export it as text")
    if column.dtype != "whole":
        return cells
    floats = pc.if_else(pc.match_substring_regex(cells, _FLOAT_SPELLING), cells, None)
    integers = as_ids(replace(column, cells=floats.cast(pa.float64())), strict=strict)
    return pc.coalesce(integers.cast(cells.type), cells)


def filled_ids(column: Column) -> pa.ChunkedArray:
    if column.is_list:
        raise InvalidInput(f"{column} holds lists, and no ids; choose another column")
    if (cells := as_ids(column)).null_count:
        column.refuse_any(cells.is_null(), "names no vertex", FILL_IN)
    return cells


def distinct_ids(column: Column) -> pa.Array:
    """The ids of a column that names each row."""
    ids = filled_ids(column).cast(pa.string()).combine_chunks()
    codes = ids.dictionary_encode().indices.to_numpy()
    if (is_repeat := codes != np.arange(len(ids))).any():
        fault = f"is also the id of {column.locate(int(codes[is_repeat.argmax()]))}"
        remedy = "make the ids distinct, choose another id_column, or give ids"
        column.refuse_any(is_repeat, fault, remedy)
    return ids


class Index:
    """Distinct ids, hashed once so that millions of cells can be found among them.

    Arrow's hash table waits for memory at each cell. NumPy is three times as fast, by fetching a
    block of slots at once. Each slot holds one id, and the few that get none are left to Arrow.
    """

    def __init__(self, ids: pa.Array) -> None:
        self.ids = ids = ids.cast(TEXT)
        self._left, self._width = np.arange(len(ids), dtype=np.int32), 0
        longest = pc.max(pc.binary_length(ids)).as_py()
        if len(ids) >= _FEWEST_HASHED_IDS and longest <= _LONGEST_HASHED_ID:
            self._width = longest + -longest % 8
            self._words = _as_words(ids, self._width)
            self._table = np.zeros(2 ** (6 * len(ids)).bit_length(), np.int32)
            self._table[slots := self._slots(self._words)] = self._left
            # An id with accents may also be listed in another spelling.
            has_accents = ~np.asarray(pc.string_is_ascii(ids))
            self._left = self._left[(self._table[slots] != self._left) | has_accents]

    def number(self, cells: pa.ChunkedArray, padding: tuple[str, ...] = ()) -> Numbered:
        """An empty cell is `PADDING`, and so is each word of `padding` that is no id."""
        codes = np.full(len(cells), PADDING, np.int32)

        def look_up(start: int) -> pa.Array:
            block = cells[start : start + BLOCK_SIZE].combine_chunks().cast(TEXT)
            return self._find(block, codes[start:])

        if self._width:
            cells = pa.chunked_array(thread_map(look_up, range(0, len(cells), BLOCK_SIZE)), TEXT)
        missed = cells.cast(TEXT).dictionary_encode("encode").combine_chunks()
        others, left = missed.dictionary, self.ids.take(self._left)
        found = pc.index_in(others, left)
        if has_accents := pc.string_is_ascii(others.filter(found.is_null())).false_count:
            found = pc.coalesce(found, pc.index_in(_decomposed(others), _decomposed(left)))
        found = pa.array(self._left).take(found).fill_null(PADDING).to_numpy().copy()
        is_padding = np.asarray(pc.is_in(others, pa.array([None, *padding], TEXT)))
        new = others.filter(is_new := (found == PADDING) & ~is_padding)
        order = np.arange(len(new))
        if has_accents:
            order = _decomposed(new).dictionary_encode().indices.to_numpy()
            new = new.take(np.unique(order, return_index=True)[1])
        found[is_new] = len(self.ids) + order
        codes[codes == PADDING] = found[missed.indices]
        return codes, new

    def is_distinct(self) -> bool:
        """A quick test, which may miss that the ids are distinct but never claims so wrongly."""
        left = self.ids.take(self._left)
        is_ascii = not pc.string_is_ascii(left).false_count
        return is_ascii and np.array_equal(self.number(pa.chunked_array([left]))[0], self._left)

    def _find(self, cells: pa.Array, codes: np.ndarray) -> pa.Array:
        """Write the positions of the cells that are in their slot, and return the others."""
        words = _as_words(cells, self._width)
        guesses = self._table.take(self._slots(words), out=codes[: len(cells)], mode="clip")
        missed = np.flatnonzero(reduce(np.logical_or, (self._words.take(guesses, 0) != words).T))
        codes[missed] = PADDING
        return cells.take(missed)

    def _slots(self, words: np.ndarray) -> np.ndarray:
        hashes = np.zeros(len(words), np.uint64)
        for word in words.T:
            hashes ^= word
            hashes *= _MIXER
            hashes ^= hashes >> np.uint64(32)
        return (hashes * _MIXER >> np.uint64(65 - len(self._table).bit_length())).view(np.int64)


def _as_words(strings: pa.Array, width: int) -> np.ndarray:
    """Each string as `width` bytes in 64-bit words, padded with 0xFF, which UTF-8 never holds."""
    _, offsets, text = strings.buffers()
    offsets = np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset)
    text = np.r_[np.frombuffer(text, np.uint8), np.zeros(width, np.uint8)]
    windows = np.ndarray(len(text) - width + 1, f"V{width}", text, strides=1)
    words = windows[offsets[:-1]].view(np.uint64).reshape(len(strings), -1)
    paddings = np.triu(np.full((width + 1, width), 0xFF, np.uint8)).view(np.uint64)
    words |= paddings.take(lengths := np.diff(offsets), axis=0, mode="clip")
    # Nor does it hold 0xFE, so a null or a longer string matches nothing.
    is_null = np.asarray(strings.is_null()) if strings.null_count else False
    words[(lengths > width) | is_null] = 0xFEFE_FEFE_FEFE_FEFE
    return words


def numbered(n: int, base: int = 0) -> pa.Array:
    return pa.array(np.arange(base, n + base)).cast(pa.string())


def number_anew(cells: pa.ChunkedArray) -> tuple[np.ndarray, Index]:
    """Number ids as they first appear."""
    runs = thread_map(pc.run_end_encode, cells.chunks)
    values = pa.chunked_array([run.values for run in runs], cells.type)
    lengths = np.concatenate([np.diff(run.run_ends, prepend=np.int32(0)) for run in runs])
    if len(values) <= (top := len(cells) // 8) and not values.null_count:
        # Grouped cells need no look-up, once the runs that chunks cut in two are joined.
        whole = pc.run_end_encode(values.combine_chunks())
        if (index := Index(whole.values)).is_distinct():
            codes = rows_of(np.diff(whole.run_ends, prepend=0))
            return codes.repeat(lengths), index
    # In no order, the top already holds most of the ids.
    index = Index(Index(pa.array([], TEXT)).number(values[:top])[1])
    codes, new = index.number(values)
    return codes.repeat(lengths), Index(pa.concat_arrays([index.ids, new])) if len(new) else index


class Known(Index):
    """The vertices of an earlier result, ready to be looked up again and again."""

    def __init__(self, ids: pa.Array, point_columns: int = 0, has_distances: bool = False) -> None:
        super().__init__(ids)
        self.point_columns, self.has_distances = point_columns, has_distances
        self._are_numbers = not pc.ascii_is_decimal(self.ids).false_count
        self._by_row = cache(lambda: Index(numbered(len(ids))))

    def number(self, cells: pa.ChunkedArray, padding: tuple[str, ...] = ()) -> Numbered:
        """Whole numbers are rows, if none of them is an id and the ids are no numbers."""
        codes, new = super().number(cells, padding)
        has_ids = self._are_numbers or ((codes != PADDING) & (codes < len(self.ids))).any()
        if has_ids or pc.ascii_is_decimal(new).false_count:
            return codes, new
        return self._by_row().number(cells, padding)
