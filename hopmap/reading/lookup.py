"""Finds millions of string ids among the known ones, exactly, and faster than Arrow alone.

Arrow's hash table waits for memory at each id. Here NumPy fetches a whole block of slots at once,
from a table with one id in each slot. Ids that lost their slot to another go to a further table.
"""

import math
from collections.abc import Iterator
from functools import cache, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.reading.column import blocks_of
from hopmap.runtime.threads import thread_map

ABSENT = -1

_FEWEST_IDS, _LONGEST_ID = 2_000, 64
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Index:
    """Distinct ids, hashed once."""

    def __init__(self, ids: pa.Array) -> None:
        self.ids, self._width = ids, _width(ids)
        if self._width:
            self._words = _words(ids, self._width)
            self._tables = list(_tables(_hashes(self._words)))

    def find(self, cells: pa.ChunkedArray) -> np.ndarray:
        """The position of each cell among the ids, or `ABSENT`."""
        if not self._width or not len(cells):
            return pc.index_in(cells, self.ids).fill_null(ABSENT).to_numpy().copy()
        return np.concatenate(thread_map(self._find_block, blocks_of(cells)))

    def _find_block(self, cells: pa.Array) -> np.ndarray:
        words = _words(cells, self._width)
        hashes, (first_table, *later_tables) = _hashes(words), self._tables
        found = first_table.take(_slots(hashes, first_table))
        missed = self._misses(found, words)
        hashes = hashes[missed]
        for table in later_tables:
            hashes *= _MIXER
            found[missed] = guesses = table.take(_slots(hashes, table))
            again = self._misses(guesses, words.take(missed, 0))
            missed, hashes = missed[again], hashes[again]
        found[missed] = ABSENT
        return found

    def _misses(self, guesses: np.ndarray, words: np.ndarray) -> np.ndarray:
        return np.flatnonzero(reduce(np.logical_or, (self._words.take(guesses, 0) != words).T))


def _tables(hashes: np.ndarray) -> Iterator[np.ndarray]:
    """Tables of positions. Each holds those that lost their slot in the one before."""
    waiting = np.arange(len(hashes), dtype=np.int32)
    while len(waiting):
        table = np.zeros(2 ** max((3 * len(waiting)).bit_length(), 19), np.int32)
        slots = _slots(hashes, table)
        table[slots] = waiting
        has_lost = table.take(slots) != waiting
        waiting, hashes = waiting[has_lost], hashes[has_lost] * _MIXER
        yield table


def _slots(hashes: np.ndarray, table: np.ndarray) -> np.ndarray:
    return (hashes >> np.uint64(65 - len(table).bit_length())).view(np.int64)


def are_surely_distinct(ids: pa.Array) -> bool:
    """A quick test that may miss that `ids` are distinct, but never claims so wrongly."""
    width = _width(ids)
    return bool(width and np.diff(np.sort(_hashes(_words(ids, width)))).all())


def _width(ids: pa.Array) -> int:
    """The bytes that hold any of `ids` in whole words, or 0 if Arrow is as quick with them."""
    if len(ids) < _FEWEST_IDS or ids.type != pa.string():
        return 0
    longest = pc.max(pc.binary_length(ids)).as_py()
    return 8 * math.ceil(longest / 8) if longest <= _LONGEST_ID else 0


def _words(strings: pa.Array, width: int) -> np.ndarray:
    """Each string as `width` bytes in 64-bit words, padded with 0xFF, which UTF-8 never holds."""
    _, offset_buffer, text_buffer = strings.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(strings) + 1, 4 * strings.offset)
    text = np.frombuffer(text_buffer, np.uint8)[offsets[0] : offsets[-1]]
    text = np.concatenate([text, np.zeros(width, np.uint8)])
    windows = np.ndarray(len(text) - width + 1, f"V{width}", text, strides=1)
    words = windows[offsets[:-1] - offsets[0]].view(np.uint64).reshape(len(strings), -1)
    lengths = np.minimum(np.diff(offsets), width + 1)
    if strings.null_count:
        lengths[strings.is_null().to_numpy(zero_copy_only=False)] = width + 1
    words |= _paddings(width).take(lengths, axis=0)
    # Nor does it hold 0xFE, so a null or a longer string matches nothing.
    words[lengths > width] = np.frombuffer(b"\xfe" * 8, np.uint64)
    return words


@cache
def _paddings(width: int) -> np.ndarray:
    """For each length, the words that are 0xFF from that byte on."""
    return np.triu(np.full((width + 2, width), 0xFF, np.uint8)).view(np.uint64)


def _hashes(words: np.ndarray) -> np.ndarray:
    hashes = np.zeros(len(words), np.uint64)
    for word in words.T:
        hashes ^= word
        hashes *= _MIXER
        hashes ^= hashes >> np.uint64(32)
    return hashes * _MIXER
