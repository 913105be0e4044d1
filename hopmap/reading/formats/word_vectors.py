"""The text of word2vec, GloVe, fastText and node2vec: any token, then its numbers."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput
from hopmap.reading.column import NUMBER, Column, as_text, is_whole
from hopmap.reading.table import Content, Table

_FRACTION = r"-?\d*\.\d+([eE][-+]?\d+)?"
_FEWEST_NUMBERS = 4
"""Without the line of sizes, narrower rows may as well be a table of another kind."""


def read_word_vectors(data: pa.Buffer, may_lack_sizes: bool) -> Content | None:
    """None if the top of the text is laid out otherwise."""
    top = data[: min(2**17, data.size)].to_pybytes().decode("utf-8-sig", "replace")
    head = [line.rstrip(" \r").split(" ") for line in top.split("\n")[:-1][:50]]
    width = Counter(map(len, head[1:])).most_common(1)[0][0] - 1 if head[1:] else 0
    has_sizes = width > 0 and head[0][0].isdecimal() and head[0][1:] == [str(width)]
    rows = head[has_sizes:]
    cells = [cell for row in rows for cell in row[-width:]]
    if not width or all(map(is_whole, cells)) or not all(map(NUMBER.fullmatch, cells)):
        return None
    # R quotes every name, and a matrix without names starts with a number like the others.
    words = {row[0] for row in rows if not re.fullmatch(f'".+"|{NUMBER.pattern}|', row[0])}
    has_counts = any(all(map(is_whole, cells[place::width])) for place in range(width))
    is_glove = width >= _FEWEST_NUMBERS and 2 * len(words) > len(rows) and not has_counts
    if not (has_sizes or (may_lack_sizes and is_glove and "." in "".join(cells[:width]))):
        return None

    buffers = [None, pa.py_buffer(np.array([0, data.size], np.int64)), data]
    text = pa.chunked_array([pa.Array.from_buffers(pa.large_binary(), 1, buffers)])
    text = text.cast(pa.large_string())
    lines = pc.ascii_rtrim(pc.list_flatten(pc.split_pattern(text, "\n")), " \r")
    numbers = np.flatnonzero(pc.binary_length(lines).to_numpy())[has_sizes:]
    fields = pc.split_pattern(lines.take(numbers), " ", max_splits=width, reverse=True)
    tokens = pc.utf8_ltrim(pc.list_element(fields, 0), "\ufeff")
    lengths = pc.list_value_length(fields).to_numpy() - 1
    lengths += pc.match_substring_regex(tokens, f" {_FRACTION}$").to_numpy()
    if len(odd := np.flatnonzero(lengths != width)):
        raise InvalidInput(
            f"line {numbers[odd[0]] + 1} does not have a token and {width} numbers like the "
            "others; mend or drop it, or check that the file is not cut off"
        )
    if has_sizes and int(head[0][0]) > len(numbers):
        raise InvalidInput(
            f"line 1 announces {head[0][0]} vectors, but the file is cut off after "
            f"{len(numbers):,}; send it again, or correct that line"
        )

    def locate(row: int) -> str:
        return f"line {numbers[row] + 1}"

    vectors = Column("vector", as_text(pc.list_flatten(pc.list_slice(fields, 1))), lengths, locate)
    table = Table([Column("token", as_text(tokens), None, locate), vectors])
    return Content(table, {"id_column": "token"})
