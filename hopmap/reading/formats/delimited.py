"""Splits text into rows and cells, after finding its delimiter, its quoting and its comments."""

import codecs
import csv
import io
import mmap
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from hopmap.errors import InvalidInput, shown
from hopmap.reading.column import TEXT, Column
from hopmap.reading.formats.header import Row, is_number, numeric_columns, usual_width
from hopmap.reading.names import automatic_name
from hopmap.reading.request import Request
from hopmap.reading.table import Table, spread
from hopmap.runtime.threads import thread_map

Bytes = bytes | mmap.mmap

HEAD_ROWS, _BATCH_ROWS = 100, 50_000
_SLAB_BYTES, _SNIFFED_CHARACTERS = 2**22, 2**14
# A spreadsheet's "#N/A" or "#DIV/0!" is a cell. Postgres ends with "\." or a count, after a rule.
_POSTGRES = r"(\\\.|\(\d+ rows\)|-+(\+-+)+)\s*$"
_MARKED = re.compile(rf' *(#(?!N/A|[A-Z/0]+[!?])|%|```|{_POSTGRES}|"?sep=(?P<sep>.)"?[,;\s]*$)')
_ODD_QUOTES = re.compile(rb'^[^"\n]*+(?:"[^"\n]*+"[^"\n]*+)*+"[^"\n]*+\n[^\n]*', re.MULTILINE)
# A vector as text is one cell, and may be longer than the module allows by default.
csv.field_size_limit(max(csv.field_size_limit(), 2**24))


def contents(source: IO[bytes] | Bytes) -> Bytes:
    """Mapped where possible: copying a large file takes as long as parsing it."""
    if isinstance(source, io.BufferedReader):
        return mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_READ)
    return source if isinstance(source, Bytes) else source.read()


def lines_of(data: Bytes) -> Iterator[str]:
    return io.TextIOWrapper(pa.BufferReader(data), "utf-8-sig", newline="")


class Delimited:
    def __init__(self, data: Bytes, delimiter: str | None, candidates: str) -> None:
        self.data, self.comments = data, dict[int, str]()
        top = [line for line in islice(lines_of(data), 10 * HEAD_ROWS) if line.strip()]
        lines = [line for line in top if not _MARKED.match(line)][:HEAD_ROWS]
        if len(lines) < 2:
            # Every id may be a hashtag.
            lines = [line for line in top if not re.match(r"[#%]+\s", line)][:HEAD_ROWS]
        if not lines:
            raise InvalidInput("the file holds no data; export it again")
        if not delimiter and (marked := _MARKED.match(top[0])):
            delimiter = marked["sep"]
        delimiter, self._is_escaped = (delimiter, False) if delimiter else _sniff(lines, candidates)
        self.delimiter = delimiter = delimiter.replace("\\t", "\t")
        if len(delimiter.encode()) != 1 or delimiter in '"\r\n\0':
            raise InvalidInput(f"delimiter={shown(delimiter)} is not valid; give one such as ;")
        self._quotes = _has_quoting(data, delimiter, lines)
        # No remark would end with a hash.
        self._is_hash_an_id = delimiter == " " and re.search(rb" #\r?\n", data) is not None
        rows = list(map(self._split, lines[len(lines) // 2 :]))
        self._width, self._is_ragged = usual_width(rows), len(set(map(len, rows))) > 1
        self._numeric = numeric_columns(rows, self._width)

    def _reader(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[list[str]]:
        quoting = csv.QUOTE_MINIMAL if self._quotes else csv.QUOTE_NONE
        escape = "\\" if self._is_escaped else None
        dialect: dict = {"delimiter": self.delimiter, "escapechar": escape, "quoting": quoting}
        return csv.reader(lines, skipinitialspace=True, strict=strict, **dialect)

    def _split(self, line: str) -> list[str]:
        return next(self._reader([line.strip("\r\n ")[: csv.field_size_limit()]], strict=False))

    def _is_comment(self, line: str, is_above: bool) -> bool:
        """A line that starts with # is a comment only if it is no row of the table."""
        if not (marked := _MARKED.match(line)):
            return False
        cells, width, is_ragged = self._split(line), self._width, self._is_ragged
        fits = (is_ragged or len(cells) == width) and not marked["sep"]
        if not fits or not all(is_number(c) for i, c in enumerate(cells) if i in self._numeric):
            return True
        if len(self._numeric) > 1 and not is_ragged:
            return False
        # Prose fits a table of text by chance if that is narrow, or by a comma before a space.
        is_prose = width < 4 if self.delimiter == " " else width < 2 or f"{self.delimiter} " in line
        if re.match(r" *([#%]+ +\S|```|\\\.)", line) and (is_ragged or is_prose):
            return not self._is_hash_an_id or is_above
        # Above a table of text it may be a commented header, unless its first cell recurs.
        return is_above and width > 1 and self.data[: 2**24].count(cells[0].encode()) < 2

    def rows(self, start: int = 0) -> Iterator[tuple[int, Row]]:
        """Each row that holds anything, with its line, from the top or from the line `start` on."""
        first = last = max(start - 1, 0)

        def lines() -> Iterator[str]:
            nonlocal last
            for line in islice(lines_of(self.data), last, None):
                last += 1
                # A quoted cell may go on over several lines.
                if last == first + 1 and self._is_comment(line, not start):
                    self.comments[last], line = line.strip().lstrip("#% "), ""
                if self.delimiter == " ":
                    line = line.replace("\t", " ").strip()
                    line = line if self._is_hash_an_id else line.partition(" # ")[0]
                yield line

        try:
            for cells in self._reader(lines()):
                if "\0" in "".join(cells):
                    raise ValueError(f"line {last} holds a NUL byte")
                if any(row := [cell.strip() or None for cell in cells]):
                    yield (start := first + 1), row
                first = last
        except csv.Error as error:
            raise InvalidInput(
                f"line {first + 1}: a quotation mark is not closed at the end of its cell "
                f"({error}); double the marks inside a quoted cell, or check that the file is whole"
            ) from None

    def table(self, start: int, request: Request) -> Table:
        """The rows from the line `start` on, as unnamed columns of text."""

        def locate(row: int) -> str:
            return f"line {next(islice(self.rows(start), row, None))[0]}"

        with suppress(pa.ArrowInvalid):
            columns = enumerate(self._regular_columns(start))
            return Table([Column(automatic_name(i), cells, None, locate) for i, cells in columns])
        rows, chunks, lengths = (row for _, row in self.rows(start)), [], []
        while batch := list(islice(rows, _BATCH_ROWS)):
            chunks.append(pa.array(list(chain.from_iterable(batch)), TEXT))
            lengths.append(np.array(list(map(len, batch))))
            request.limits.check("max_edges", _BATCH_ROWS * (len(chunks) - 1), "the number of rows")
        return spread(Column("", pa.chunked_array(chunks), np.concatenate(lengths), locate))

    def _regular_columns(self, start: int) -> list[pa.ChunkedArray]:
        """What `rows` gives, many times faster. Raises unless each line is a row, of one width."""
        data, delimiter = self.data, self.delimiter
        first = len(codecs.BOM_UTF8) * (data[:3] == codecs.BOM_UTF8)
        first += sum(len(line.encode()) for line in islice(lines_of(data), start - 1))
        names = list(map(str, range(len(next(self.rows(start))[1]))))
        quote, escape = self._quotes and '"', self._is_escaped and "\\"
        reading = ReadOptions(use_threads=False, block_size=2 * _SLAB_BYTES, column_names=names)
        parsing = ParseOptions(delimiter=delimiter, quote_char=quote, escape_char=escape)
        types = dict.fromkeys(names, pa.string())
        as_text = ConvertOptions(column_types=types, strings_can_be_null=True, null_values=[""])

        def parse(bounds: tuple[int, int]) -> pa.Table:
            slab = pa.py_buffer(data)[slice(*bounds)]
            columns = read_csv(pa.BufferReader(slab), reading, parsing, as_text).columns
            if isinstance(data, mmap.mmap) and hasattr(data, "madvise"):
                # The file would otherwise stay in memory beside its table.
                page = bounds[0] - bounds[0] % mmap.PAGESIZE
                data.madvise(mmap.MADV_DONTNEED, page, slab.size)
            return pa.table(_checked(columns, delimiter), names)

        cuts = range(first + _SLAB_BYTES, len(data), _SLAB_BYTES)
        bounds = sorted({first, *(data.find(b"\n", cut) + 1 or first for cut in cuts), len(data)})
        return pa.concat_tables(thread_map(parse, list(pairwise(bounds)))).columns


def _checked(columns: list[pa.ChunkedArray], delimiter: str) -> list[pa.ChunkedArray]:
    """Trimmed. Blank rows, comments and marks that Arrow may have misread are left to `rows`."""
    has_gaps = [bool(cells.null_count) for cells in columns]
    is_irregular = any(has_gaps) if delimiter == " " else all(has_gaps)
    for place, cells in enumerate(columns):
        # Line breaks, spaces, quotation marks and the hash all sort at or below the hash.
        texts = (np.frombuffer(chunk.buffers()[2] or b"", np.uint8) for chunk in cells.chunks)
        if any(text.min(initial=255) <= ord("#") for text in texts):
            odd = r'^\s+"|[\r\n\x00]' + r"|^\s*([#%`]|$)|\t" * (place == 0 or delimiter == " ")
            is_irregular |= bool(pc.any(pc.match_substring_regex(cells, odd)).as_py())
            cells = pc.utf8_trim_whitespace(cells)
            columns[place] = pc.if_else(pc.equal(cells, ""), None, cells)
    if is_irregular:
        raise pa.ArrowInvalid
    return columns


def _has_quoting(data: Bytes, delimiter: str, lines: list[str]) -> bool:
    """Writers of tabs and spaces seldom quote. A lone mark in a row that is whole is then text."""
    is_sure = delimiter not in "\t " or data.find(b'"') < 0 or all('"' in line for line in lines)
    if is_sure or (odd := _ODD_QUOTES.search(data)) is None:
        return True
    width = usual_width([line.split(delimiter) for line in lines])
    return any(line.count(delimiter.encode()) + 1 != width for line in odd[0].splitlines())


def _sniff(lines: list[str], candidates: str) -> tuple[str, bool]:
    """The delimiter and whether a backslash escapes."""
    if "," not in lines[0] and re.search(r"(?m)^(-0,\d+|-?\d+,0\d+)\s*$", "".join(lines)):
        # The likes of -0,5 and 3,07 under one name are no pairs of numbers.
        candidates = candidates.replace(",", "")
    # What parts the items of a list within a cell is no delimiter.
    lines = re.sub(r"\[[^][]*\]|\{[^{}]*\}", "0", "".join(lines)).splitlines()
    usual = [c for c in candidates if 2 * sum(c in line for line in lines) >= len(lines)]
    everywhere = [c for c in usual if c != " " and all(c in line for line in lines)]
    everywhere = ["\t"] if "\t" in everywhere and ",\t" not in lines[0] else everywhere
    choices = [c for c in everywhere if f"{c} " not in lines[0]] or usual or ["\t"]
    count = max(2, min(30, _SNIFFED_CHARACTERS // max(map(len, lines))))
    sample = "\n".join(line[:_SNIFFED_CHARACTERS].strip("\r\n ") for line in lines[-count:])
    if len(choices) == 1 and "\\" not in sample:
        return choices[0], False
    # It is slow to load.
    from clevercsv import Detector

    if (dialect := Detector().detect(sample, delimiters=choices)) and dialect.delimiter:
        return dialect.delimiter, dialect.escapechar == "\\"
    if dialect is None and len(choices) > 1:
        raise InvalidInput("the delimiter of the file is unclear; give it as delimiter")
    return choices[0], False
