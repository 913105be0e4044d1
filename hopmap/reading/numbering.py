"""Numbers the vertices that a column of ids refers to."""

from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.reading.lookup import ABSENT, Index, are_surely_distinct
from hopmap.reading.threads import BLOCK_SIZE, map_blocks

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
    if 2 * len(_runs(cells, 0)[0]) > BLOCK_SIZE:
        # In no order, the top already holds most of the ids.
        return number(cells, _first_spellings(cells[: len(cells) // 8].unique()))
    runs = map_blocks(partial(_runs, cells), range(0, len(cells), BLOCK_SIZE))
    starts, firsts = zip(*runs, strict=True)
    ids = pa.concat_arrays(firsts)
    if are_surely_distinct(ids) and not _has_accents(ids):
        codes = np.arange(len(ids), dtype=np.int32)
    else:
        codes, ids = number(pa.chunked_array([ids]), _first_spellings(ids.unique()))
    return np.repeat(codes, np.diff(np.concatenate(starts), append=len(cells))), ids


def _runs(cells: pa.ChunkedArray, start: int) -> tuple[np.ndarray, pa.Array]:
    """The runs of equal cells that begin in the block at `start`: where, and of what."""
    before = max(start - 1, 0)
    block = cells[before : start + BLOCK_SIZE].combine_chunks()
    changes = pc.indices_nonzero(pc.not_equal(block[1:], block[:-1])).to_numpy().astype(int) + 1
    changes = changes if start else np.r_[0, changes]
    return before + changes, block.take(changes)


def without_words(ids: pa.Array, words: tuple[str, ...]) -> pa.Array:
    is_word = pc.is_in(ids.cast(pa.string()), pa.array(words, pa.string()))
    return ids.filter(pc.invert(is_word)).drop_null()
