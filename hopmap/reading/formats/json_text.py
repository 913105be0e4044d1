"""JSON, and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.json

from hopmap.errors import InvalidInput, shown
from hopmap.reading.formats.documents import read_value
from hopmap.reading.formats.flattening import table_of_arrow
from hopmap.reading.formats.objects import table_of_rows
from hopmap.reading.request import Request
from hopmap.reading.table import FEWEST_THREADED_BYTES, Content, Table

_TYPED_BY_LINES = 1000


def read_json(stream: IO[bytes], request: Request) -> Content:
    value = parse_json(stream.read(), request)
    return Content(value) if isinstance(value, Table) else read_value(value, request)


def parse_json(data: bytes, request: Request) -> Any:
    """The value of a document, or the `Table` of a file with a value on each line."""
    text = data.decode("utf-8-sig")
    try:
        return json.loads(text, object_pairs_hook=_without_repeated_keys)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise _explained(error, error.lineno) from None

    def locate(row: int) -> str:
        return f"line {next(islice(_filled_lines(text), row, None))[0]}"

    rows = (_parse_line(number, line) for number, line in _filled_lines(text))
    head = list(islice(rows, _TYPED_BY_LINES))
    if len(head) == _TYPED_BY_LINES and isinstance(head[0], dict):
        # Left to guess, Arrow would turn ids into dates or floats. It gives up if types or keys
        # change, so records with keys of their own never cost it rows × keys.
        with suppress(pa.ArrowException, OverflowError):
            schema = pa.schema(pa.infer_type(head[:2]))
            options = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error")
            threads = pyarrow.json.ReadOptions(use_threads=len(data) >= FEWEST_THREADED_BYTES)
            table = pyarrow.json.read_json(pa.BufferReader(data), threads, options)
            return table_of_arrow(table, locate)
    return table_of_rows([*head, *rows], request, locate)


def _filled_lines(text: str) -> Iterator[tuple[int, str]]:
    lines = (match[1] for match in re.finditer(r"([^\r\n]*)(?:\r\n?|\n|$)", text))
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _parse_line(number: int, line: str) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise _explained(error, number) from None


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InvalidInput(f"the key {shown(key)} stands twice in one JSON object; keep one")
    return value


def _explained(error: json.JSONDecodeError, line: int) -> InvalidInput:
    return InvalidInput(
        f"line {line}, character {error.colno} is not valid JSON ({error.msg}); "
        "mend it, or check that the file is not cut off"
    )
