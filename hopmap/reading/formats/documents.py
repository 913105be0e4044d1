"""Finds the data within a value in memory, or in JSON such as a database's response."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice, starmap
from typing import IO, Any

import pyarrow as pa
import pyarrow.json
from scipy import sparse

from hopmap.errors import InvalidInput, listed, shown
from hopmap.reading.formats.bundle import KIND_OF_ARRAY, SLOTS, read_anndata, read_bundle
from hopmap.reading.formats.delimited import lines_of
from hopmap.reading.formats.flattening import ROW, of_arrow, of_columns
from hopmap.reading.formats.objects import MOST_COLUMNS, are_column_names, as_table, of_rows
from hopmap.reading.names import matching, role_of
from hopmap.reading.request import Request
from hopmap.reading.table import Table

_TYPED_BY_LINES = 1000
_FEWEST_THREADED_BYTES = 2**22
"""Arrow's threads let go of their input a moment after a read returns. A process that ends in that
moment aborts, and only with a small input can it end so soon."""


def read_value(value: Any, request: Request) -> Table:
    if all(hasattr(type(value), name) for name in ("obs_names", *SLOTS)):
        slots = {name: getattr(value, name) for name in SLOTS}
        return read_anndata(slots, value.obs_names, request)
    if not _may_wrap(value):
        return as_table(value, request)
    arrays = {str(name): part for name, part in value.items() if _has_rows(part)}
    if value.keys() - {"index"} == {"columns", "data"} and _is_table(value["data"]):
        # What pandas writes with orient="split".
        if {len(row) for row in value["data"]} != {len(value["columns"])}:
            raise InvalidInput("each row of the data must have a cell for each of the columns")
        index = {"": value["index"]} if "index" in value else {}
        places = enumerate(value["columns"])
        return of_columns(index | {name: [row[i] for row in value["data"]] for i, name in places})
    roles = {role_of(str(name)) for name, part in value.items() if isinstance(part, str | int)}
    if request.known and (roles & {"id", "source"} or (roles and not _is_envelope(value))):
        # One record, as in JSON Lines with one line.
        return as_table([value], request)
    # By default pandas writes {column: {row: cell}}.
    rows = [isinstance(part, Mapping) and part.keys() for part in value.values()]
    is_frame = len(rows) > 1 and all(keys and keys == rows[0] for keys in rows)
    if is_frame or (are_column_names(value) and len(arrays) == len(value)):
        return as_table(value, request)
    for key in (request.options.key, *KIND_OF_ARRAY):
        if key in arrays and _is_table(arrays[key]) and not _is_envelope(arrays[key]):
            return read_bundle(list(arrays), arrays.__getitem__, request.with_options(key=key))
    if _is_envelope(value) and not (request.known and len(value) == 1):
        return _read_envelope(dict(_leaves(value, "")), request)
    return as_table(value, request)


def _may_wrap(value: Any) -> bool:
    is_dict = isinstance(value, Mapping) and not sparse.issparse(value)
    return is_dict and len(value) <= MOST_COLUMNS and "indptr" not in value


def _has_rows(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def _is_table(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and isinstance(value[0], (*ROW, Mapping))
    if isinstance(value, dict):
        return any(map(_has_rows, value.values()))
    return len(getattr(value, "shape", ())) == 2


def _is_envelope(value: Any) -> bool:
    """Whether a dict wraps a table, and is none itself: its values are then unlike each other."""
    parts = value.values() if _may_wrap(value) else ()
    parts = [part for part in parts if (len(part) if _has_rows(part) else part is not None)]
    shapes = {(_is_table(part), isinstance(part, Mapping)) for part in parts}
    return any(map(_is_table, parts)) and (len(shapes) > 1 or len(parts) == 1)


def _leaves(value: Mapping, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, part in value.items():
        if _is_envelope(part):
            yield from _leaves(part, f"{prefix}{name}.")
        elif _has_rows(part) and len(part):
            yield f"{prefix}{name}", part


def _read_envelope(leaves: dict[str, Any], request: Request) -> Table:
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
        return replace(as_table(leaves[path], request), settled={"key": key or None})
    return of_columns(beside)


def read_json(stream: IO[bytes], request: Request) -> Any:
    """The value of a document, or the `Table` of a file with a value on each line."""
    data = stream.read()

    def lines() -> Iterator[tuple[int, str]]:
        return ((number, line) for number, line in enumerate(lines_of(data), 1) if line.strip())

    def locate(row: int) -> str:
        return f"line {next(islice(lines(), row, None))[0]}"

    try:
        (_, first), _ = islice(lines(), 2)
        json.loads(first)
    except ValueError:
        return _parse(1, data.decode("utf-8-sig"), _without_repeated_keys)
    head = list(starmap(_parse, islice(lines(), _TYPED_BY_LINES)))
    if len(head) == _TYPED_BY_LINES and isinstance(head[0], dict):
        # Left to guess, Arrow would turn ids into dates or floats. It gives up if types or keys
        # change, so records with keys of their own never cost it rows × keys.
        with suppress(pa.ArrowException, OverflowError):
            schema = pa.schema(pa.infer_type(head[:2]))
            options = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error")
            threads = pyarrow.json.ReadOptions(use_threads=len(data) >= _FEWEST_THREADED_BYTES)
            table = pyarrow.json.read_json(pa.BufferReader(data), threads, options)
            return of_arrow(table).located(locate)
    return of_rows(list(starmap(_parse, lines())), request).located(locate)


def _parse(line: int, text: str, hook: Any = None) -> Any:
    try:
        return json.loads(text, object_pairs_hook=hook)
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"line {line + error.lineno - 1}, character {error.colno} is not valid JSON "
            f"({error.msg}); mend it, or check that the file is not cut off"
        ) from None


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(value := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InvalidInput(f"the key {shown(key)} stands twice in one JSON object; keep one")
    return value
