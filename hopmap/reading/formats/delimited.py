"""Splits a CSV, TSV or space-separated file into cells, without judging what they mean."""

import codecs
import csv
import io
import mmap
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from hopmap.errors import InvalidInput
from hopmap.reading.column import Column
from hopmap.reading.formats.header import Row
from hopmap.reading.request import Request
from hopmap.reading.table import FEWEST_THREADED_BYTES, Table, automatic_name, spread
from hopmap.runtime.threads import thread_map

Bytes = bytes | mmap.mmap

HEAD_ROWS, _BATCH_ROWS = 100, 50_000
_TRAILING_REMARK = re.compile(r" # .*")
# A vector as text is one cell, and may be longer than the module allows by default.
csv.field_size_limit(max(csv.field_size_limit(), 2**24))


@dataclass(frozen=True)
class Delimited:
    data: Bytes
    delimiter: str
    escape: str | None = None
    quotes: bool = True
    is_comment: Callable[[str, bool], bool] = lambda line, is_above: False
    skipped_lines: int = 0
    last_comment: str = ""
    """The comment just above the table, where NumPy and SNAP put the header."""
    comments: set[int] = field(default_factory=set)
    """The lines within the table that were passed over."""

    @cached_property
    def is_hash_an_id(self) -> bool:
        """Whether a hash between spaces is a cell. No remark would end with it."""
        return self.delimiter == " " and re.search(rb" #\r?\n", self.data) is not None

    def reader(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            escapechar=self.escape,
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each row that holds anything, with the line on which it starts."""
        first = last = self.skipped_lines

        def lines() -> Iterator[str]:
            nonlocal last
            for line in islice(lines_of(self.data), self.skipped_lines, None):
                last += 1
                # A quoted cell may go on over several lines.
                if last == first + 1 and self.is_comment(line, False):
                    self.comments.add(last)
                    line = ""
                if self.delimiter == " ":
                    line = line.replace("\t", " ").strip()
                    line = line if self.is_hash_an_id else _TRAILING_REMARK.sub("", line)
                yield line

        try:
            for cells in self.reader(lines()):
                if "\0" in "".join(cells):
                    raise ValueError(f"line {last} holds a NUL byte")
                if any(row := [cell.strip() or None for cell in cells]):
                    yield first + 1, row
                first = last
        except csv.Error as error:
            raise InvalidInput(
                f"line {first + 1}: a quotation mark is not closed at the end of its cell "
                f"({error}); double the marks inside a quoted cell, or check that the file is whole"
            ) from None

    def locate(self, row: int) -> str:
        return f"line {next(islice(self.rows(), row, None))[0]}"

    def starting_at(self, line: int) -> "Delimited":
        return replace(self, skipped_lines=line - 1)

    def table(self, request: Request) -> Table:
        """All cells as unnamed columns of strings."""
        if regular := list(enumerate(self._regular_columns())):
            return Table([Column(automatic_name(i), c, None, self.locate) for i, c in regular])
        rows = (row for _, row in self.rows())
        chunks, lengths = [], []
        while batch := list(islice(rows, _BATCH_ROWS)):
            chunks.append(pa.array(list(chain.from_iterable(batch)), pa.string()))
            lengths.append(np.array(list(map(len, batch))))
            request.limits.check("max_edges", _BATCH_ROWS * (len(chunks) - 1), "the number of rows")
        return spread(Column("", pa.chunked_array(chunks), np.concatenate(lengths), self.locate))

    def _regular_columns(self) -> list[pa.ChunkedArray]:
        """What `rows` gives, many times faster, if each line is a row and all are of one width."""
        data, delimiter = self.data, self.delimiter
        start = len(codecs.BOM_UTF8) * (data[:3] == codecs.BOM_UTF8)
        start += sum(len(line.encode()) for line in islice(lines_of(data), self.skipped_lines))
        names = list(map(str, range(len(next(self.rows())[1]))))
        is_threaded, block = len(data) >= FEWEST_THREADED_BYTES, 2**20 + 2**12 * len(names)
        reading = ReadOptions(use_threads=is_threaded, block_size=block, column_names=names)
        quote, escape = self.quotes and '"', self.escape or False
        parsing = ParseOptions(delimiter=delimiter, quote_char=quote, escape_char=escape)
        types = dict.fromkeys(names, pa.string())
        as_text = ConvertOptions(column_types=types, strings_can_be_null=True, null_values=[""])
        try:
            source = pa.BufferReader(pa.py_buffer(data)[start:])
            columns = read_csv(source, reading, parsing, as_text).columns
        except pa.ArrowInvalid:
            return []
        has_gaps = [bool(cells.null_count) for cells in columns]
        if any(has_gaps) if delimiter == " " else all(has_gaps):
            return []
        # Line breaks, spaces, quotation marks and the hash all sort at or below the hash.
        chunks = [chunk for cells in columns for chunk in cells.chunks]
        if min(thread_map(_lowest_byte, chunks)) > ord("#"):
            return columns
        # Left to `rows`: comments, spaces alone, and quotation marks that may have been misread.
        if delimiter == " " or _any_match(columns[:1], r"^\s*([#%`]|$)"):
            return []
        return [] if _any_match(columns, r'^\s+"|[\r\n\x00]') else list(map(_trimmed, columns))


def _any_match(columns: list[pa.ChunkedArray], pattern: str) -> bool:
    chunks = [chunk for cells in columns for chunk in cells.chunks]
    return any(thread_map(lambda c: pc.match_substring_regex(c, pattern).true_count, chunks))


def _lowest_byte(cells: pa.Array) -> int:
    return np.frombuffer(cells.buffers()[2] or b"", np.uint8).min(initial=255)


def _trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    cells = pc.utf8_trim_whitespace(cells)
    is_empty = pc.equal(pc.binary_length(cells), 0)
    return pc.if_else(is_empty, None, cells) if pc.any(is_empty).as_py() else cells


def lines_of(data: Bytes) -> Iterator[str]:
    return io.TextIOWrapper(pa.BufferReader(data), "utf-8-sig", newline="")
