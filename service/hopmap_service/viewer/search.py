"""Finding ids and labels by a part of their text, whatever its case and accents."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from hopmap_service.http.schemas import Schema
from hopmap_service.viewer import columns

MOST_MATCHES = 10
BATCH_ROWS = 2**18
MOST_CANDIDATES = 5000
"""A scan stops once it has this many distinct values to rank, so that short text is no slower."""


class Match(Schema):
    column: str
    value: str
    row: int
    """The first that has the value."""
    count: int
    """How many rows have it."""


def best_matches(table: pa.Table, text: str) -> list[Match]:
    """The text itself first, then what begins with it, the shortest first. Numbers match whole."""
    folded = _without_accents(text).casefold()

    def rank(match: tuple[str, str]) -> tuple[bool, bool, int, int]:
        value = match[1]
        position = _without_accents(value).casefold().find(folded)
        return value != text, position != 0, position, len(value)

    found = [(name, value) for name in table.column_names for value in _values(table[name], text)]
    matches = []
    for name, value in sorted(found, key=rank)[:MOST_MATCHES]:
        rows = columns.rows_holding(table[name], value)
        matches.append(Match(column=name, value=value, row=int(rows[0]), count=len(rows)))
    return matches


def _values(column: pa.ChunkedArray, text: str) -> list[str]:
    """The distinct values that match."""
    exact = columns.rows_holding(column, text)[:1].tolist()
    found = dict.fromkeys(columns.as_text(column[row]) for row in exact)
    if columns.is_number(column) or pa.types.is_boolean(column.type):
        return list(found)
    pattern, repeats = _pattern(text), not columns.names_rows(column[:BATCH_ROWS])
    for start in range(0, len(column), BATCH_ROWS):
        batch = column[start : start + BATCH_ROWS]
        batch = pc.unique(batch) if repeats else batch
        matching = batch.filter(pc.match_substring_regex(batch, pattern, ignore_case=True))
        found |= dict.fromkeys(matching[:MOST_CANDIDATES].to_pylist())
        if len(found) >= MOST_CANDIDATES:
            break
    return list(found)


def _pattern(text: str) -> str:
    """Matches each letter in every spelling, which is far quicker than normalising a column."""

    def spellings(letter: str) -> str:
        forms = {letter, unicodedata.normalize("NFD", letter), *_accented().get(letter, ())}
        return rf"(?:{'|'.join(map(re.escape, sorted(forms)))})\p{{Mn}}*"

    return "".join(map(spellings, _without_accents(text).lower()))


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    parts = unicodedata.normalize("NFD", text)
    return unicodedata.normalize("NFC", "".join(c for c in parts if not unicodedata.combining(c)))


@cache
def _accented() -> dict[str, list[str]]:
    """The precomposed forms of each letter. Alphabets and kana all lie below U+3100."""
    forms = defaultdict(list)
    for letter in map(chr, range(0x80, 0x3100)):
        if (plain := _without_accents(letter)) != letter:
            forms[plain.lower()].append(letter)
    return dict(forms)
