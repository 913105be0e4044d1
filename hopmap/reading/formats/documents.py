"""Finds the data within a value in memory, or in JSON such as a database's response."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.json
from scipy import sparse

from hopmap.errors import InvalidInput, listed, shown
from hopmap.reading.formats.bundle import KIND_OF_ARRAY, is_anndata, read_anndata, read_bundle
from hopmap.reading.formats.flattening import ROW, table_of_arrow, table_of_columns
from hopmap.reading.formats.objects import MOST_COLUMNS, are_column_names, as_data, table_of_rows
from hopmap.reading.names import matching, role_of
from hopmap.reading.request import Request
from hopmap.reading.table import FEWEST_THREADED_BYTES, Content, Table

_TYPED_BY_LINES = 1000


def read_value(value: Any, request: Request) -> Content:
    if is_anndata(value):
        slots = {name: getattr(value, name) for name in ("obs", "obsp", "obsm", "uns")}
        return read_anndata(slots, value.obs_names, request)
    is_dict = isinstance(value, Mapping) and not sparse.issparse(value)
    if not is_dict or len(value) > MOST_COLUMNS or "indptr" in value:
        return Content(as_data(value, request))
    if value.keys() - {"index"} == {"columns", "data"} and _is_table(value["data"]):
        return _read_split(value)
    if request.known and _is_record(value, request):
        return Content(as_data([value], request))
    if are_column_names(value) and all(map(_has_rows, value.values())):
        return Content(as_data(value, request))
    arrays = {str(name): part for name, part in value.items() if _has_rows(part)}
    for key in (request.options.key, *KIND_OF_ARRAY):
        if key in arrays and _is_table(arrays[key]) and not _is_envelope(arrays[key], request):
            return read_bundle(list(arrays), arrays.__getitem__, request.with_options(key=key))
    if _is_envelope(value, request):
        return _read_envelope(dict(_leaves(value, "", request)), request)
    return Content(as_data(value, request))


def _is_record(value: Mapping, request: Request) -> bool:
    """Whether a dict is one row, as in JSON Lines with one line."""
    roles = {role_of(str(name)) for name, part in value.items() if isinstance(part, str | int)}
    return bool(roles & {"id", "source"} or (roles and not _is_envelope(value, request)))


def _has_rows(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def _is_table(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and isinstance(value[0], (*ROW, Mapping))
    if isinstance(value, dict):
        return any(map(_has_rows, value.values()))
    return len(getattr(value, "shape", ())) == 2


def _is_envelope(value: Any, request: Request) -> bool:
    """Whether a dict wraps a table, and is none itself: its values are then unlike each other."""
    if not isinstance(value, dict) or len(value) > MOST_COLUMNS or "indptr" in value:
        return False
    parts = [
        part for part in value.values() if (len(part) if _has_rows(part) else part is not None)
    ]
    shapes = {(_is_table(part), isinstance(part, Mapping)) for part in parts}
    is_lone = len(parts) == 1 and not request.known
    return any(is_table for is_table, _ in shapes) and (len(shapes) > 1 or is_lone)


def _leaves(value: Mapping, prefix: str, request: Request) -> Iterator[tuple[str, Any]]:
    for name, part in value.items():
        if _is_envelope(part, request):
            yield from _leaves(part, f"{prefix}{name}.", request)
        elif _has_rows(part) and len(part):
            yield f"{prefix}{name}", part


def _read_envelope(leaves: dict[str, Any], request: Request) -> Content:
    """The table that `key` leads to, or else the longest, with the lists that are as long."""
    key = (request.options.key or "").strip("/").replace("/", ".")
    tables = {path: len(leaf) for path, leaf in leaves.items() if _is_table(leaf)}
    path = next((path for path in tables if key.startswith(f"{path}.")), None)
    if path := path or (key and matching(key, list(tables))):
        key = key.removeprefix(f"{path}.") if key.startswith(f"{path}.") else ""
    else:
        n = max(tables.values(), default=0)
        if not n or any(max(n / 10, 20) < rows < n for rows in tables.values()):
            raise InvalidInput(f"the input holds the lists {listed(leaves)}; choose one as key")
        path = max(tables, key=tables.__getitem__)
    request.note(f"Read the rows of {shown(path)}.")
    beside = {name: leaf for name, leaf in leaves.items() if len(leaf) == tables[path]}
    if len(beside) == 1 or any(isinstance(leaf, Mapping) for leaf in beside.values()):
        return Content(as_data(leaves[path], request), {"key": key or None})
    return Content(table_of_columns(beside))


def _read_split(value: Mapping) -> Content:
    """What pandas writes with orient="split"."""
    names, rows = value["columns"], value["data"]
    if not all(isinstance(row, ROW) and len(row) == len(names) for row in [names, *rows]):
        raise InvalidInput("each row of the data must have a cell for each of the columns")
    columns = {str(name): [row[position] for row in rows] for position, name in enumerate(names)}
    index = {"": value["index"]} if "index" in value else {}
    return Content(table_of_columns(index | columns))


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
