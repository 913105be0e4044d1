"""Finds a text table's delimiter, whether it quotes, and which of its lines are comments."""

import csv
import re
from collections.abc import Callable
from itertools import islice

from clevercsv import Detector

from hopmap.errors import InvalidInput, shown
from hopmap.reading.formats import header
from hopmap.reading.formats.delimited import HEAD_ROWS, Bytes, Delimited, lines_of

_SNIFFED_CHARACTERS = 16_384
# A spreadsheet's "#N/A" or "#DIV/0!" is a cell. "\." ends what Postgres copies.
_MARKED = re.compile(r" *(#(?!N/A|[A-Z/0]+[!?])|%|```|\\\.\s*$)")
_ODD_QUOTES = re.compile(rb'^[^"\n]*+(?:"[^"\n]*+"[^"\n]*+)*+"[^"\n]*+\n', re.MULTILINE)


def open_delimited(data: Bytes, delimiter: str | None, candidates: str) -> Delimited:
    top = [pair for pair in islice(enumerate(lines_of(data)), 10 * HEAD_ROWS) if pair[1].strip()]
    if top and (declared := re.fullmatch(r'"?sep=(.)"?[,;\s]*', top[0][1])):
        delimiter, top = delimiter or declared[1], top[1:]
    lines = [line for _, line in top if not _MARKED.match(line)][:HEAD_ROWS]
    if len(lines) < 2:
        # Every id may be a hashtag.
        lines = [line for _, line in top if not re.match(r"[#%]+\s", line)][:HEAD_ROWS]
    if not lines:
        raise InvalidInput("the file holds no data; export it again")
    delimiter, escape = (delimiter, None) if delimiter else _sniff(lines, candidates)
    delimiter = delimiter.replace("\\t", "\t")
    if len(delimiter.encode()) != 1 or delimiter in '"\r\n\0':
        raise InvalidInput(f"delimiter={shown(delimiter)} cannot part cells; give one such as ;")
    text = Delimited(data, delimiter, escape, _has_quoting(data, delimiter, lines))
    is_comment = _comment_test(text, lines)
    start = next((i for i, (_, line) in enumerate(top) if not is_comment(line, True)), 0)
    last_comment = top[start - 1][1].strip().lstrip("#% ") if start else ""
    return Delimited(data, delimiter, escape, text.quotes, is_comment, top[start][0], last_comment)


def _has_quoting(data: Bytes, delimiter: str, lines: list[str]) -> bool:
    """Writers of tabs and spaces seldom quote. A lone mark in a row that is whole is then text."""
    if delimiter not in "\t " or data.find(b'"') < 0 or all('"' in line for line in lines):
        return True
    if (odd := _ODD_QUOTES.search(data)) is None:
        return True
    width = header.usual_width([line.split(delimiter) for line in lines])
    pair = data[odd.start() : odd.end() + 2**20].split(b"\n")[:2]
    return any(line.count(delimiter.encode()) + 1 != width for line in pair if line)


def _comment_test(text: Delimited, lines: list[str]) -> Callable[[str, bool], bool]:
    """A line that starts with # is a comment only if it is no row of the table of `lines`."""

    def split(line: str) -> list[str]:
        return next(text.reader([line.strip("\r\n ")[: csv.field_size_limit()]], strict=False))

    rows = [split(line) for line in lines[len(lines) // 2 :]]
    width, is_ragged = header.usual_width(rows), len(set(map(len, rows))) > 1
    numeric = header.numeric_columns(rows, width)

    def is_comment(line: str, is_above: bool) -> bool:
        if not _MARKED.match(line):
            return False
        cells = split(line)
        fits = is_ragged or len(cells) == width
        if not fits or not all(header.is_number(c) for i, c in enumerate(cells) if i in numeric):
            return True
        if len(numeric) > 1 and not is_ragged:
            return False
        # Prose fits a table of text by chance if that is narrow, or by a comma before a space.
        is_prose = width < 4 if text.delimiter == " " else width < 2 or f"{text.delimiter} " in line
        if re.match(r" *([#%]+ +\S|```|\\\.)", line) and (is_ragged or is_prose):
            return not text.is_hash_an_id or is_above
        # Above a table of text it may be a commented header, unless its first cell recurs.
        return is_above and width > 1 and text.data[: 2**24].count(cells[0].encode()) < 2

    return is_comment


def _is_one_decimal_column(lines: list[str]) -> bool:
    """Whether one name stands over the likes of -0,5 and 3,07, which are no pairs of numbers."""
    first, *cells = map(str.strip, lines)
    are_decimals = all(re.fullmatch(r"-?(0|[1-9]\d*)(,\d+([eE][-+]\d+)?)?", c) for c in cells)
    return "," not in first and are_decimals and any(re.search(r"^-0,|,0\d", c) for c in cells)


def _sniff(lines: list[str], candidates: str) -> tuple[str, str | None]:
    """The delimiter and the escape character."""
    if _is_one_decimal_column(lines):
        return ";", None
    # What parts the items of a list within a cell is no delimiter.
    lines = re.sub(r"\[[^][]*\]|\{[^{}]*\}", "0", "".join(lines)).splitlines()
    usual = [c for c in candidates if 2 * sum(c in line for line in lines) >= len(lines)]
    everywhere = [c for c in usual if c != " " and all(c in line for line in lines)]
    choices = [c for c in everywhere if f"{c} " not in lines[0]] or usual
    if not choices:
        return "\t", None
    count = max(2, min(30, _SNIFFED_CHARACTERS // max(map(len, lines))))
    sample = "\n".join(line[:_SNIFFED_CHARACTERS].strip("\r\n ") for line in lines[-count:])
    dialect = Detector().detect(sample, delimiters=choices)
    if dialect is None and len(choices) > 1:
        raise InvalidInput("the delimiter of the file is unclear; give it as delimiter")
    if dialect is None:
        return choices[0], None
    return dialect.delimiter or choices[0], "\\" if dialect.escapechar == "\\" else None
