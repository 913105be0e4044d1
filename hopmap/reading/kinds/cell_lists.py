"""Lists that are kept as text: [1 2], ['a', 'b'], {a,b}, tensor([1., 2.]) or 1.5;2.5;3."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.reading.column import NUMBER, TEXT, Column
from hopmap.reading.formats.flattening import flatten

_LIST = r"(?s)^(?:[\w.]+\()?[\[{]+(?P<items>.*?)[\]}]+(?:,\s*\w+=.*)?\)?$"
_NUMBERS = rf"^(?:[a-zA-Z]*\()?{NUMBER.pattern}(?:[,;|\s]+{NUMBER.pattern}){{2,}}\)?$"
_EMPTY = ("", "\\N", "NULL")
_NUMPY_SCALAR = r"np\.\w+\(([^)]*)\)"
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,]+""")


def as_columns(column: Column) -> list[Column]:
    """Cells of JSON that list records, or ids with a number each, give a column for each field."""
    first = "".join(column.sample[:1]) if column.is_string and not column.is_list else ""
    if re.match(r'\[\s*\{|\{\s*"[^"]*":\s*[-\d]', first):
        with suppress(ValueError, RecursionError):
            values = [json.loads(cell or "null") for cell in column.cells.to_pylist()]
            fields = flatten(column.name, values)
            if fields and all(field.is_list for field in fields):
                return [replace(field, locate=column.locate) for field in fields]
    return [as_lists(column)]


def as_lists(column: Column) -> Column:
    if column.is_list or not column.is_string:
        return column
    sample = pa.array([c for c in column.sample[:50] if c not in _EMPTY], pa.string())

    def count(pattern: str) -> int:
        return pc.match_substring_regex(sample, pattern).true_count

    if count(r"""[\s,'"]""") and count(_LIST) == len(sample) and not count("""['"]:"""):
        items = pc.struct_field(pc.extract_regex(column.cells, _LIST), "items")
    elif count(r"\..*\.") and count(_NUMBERS) == len(sample):
        items = pc.replace_substring_regex(column.cells, r"^\w*\(|[;|)]", " ")
    else:
        return column
    is_filled = pc.invert(pc.is_in(column.cells.fill_null(""), pa.array(_EMPTY)))
    is_cut = pc.match_substring_regex(items, r"(^|[\s,])\.\.\.[\s,]|^\(").fill_null(True)
    remedy = "save it as a list, in Parquet or JSON Lines"
    column.refuse_any(pc.and_(is_filled, is_cut), "is no plain, whole list", remedy)
    items = items.fill_null("")
    if count(_NUMPY_SCALAR):
        items = pc.replace_substring_regex(items, _NUMPY_SCALAR, r"\1")
    if pc.any(pc.match_substring_regex(items, "['\"]")).as_py():
        rows = [list(map(_unquoted, _ITEM.findall(cell))) for cell in items.to_pylist()]
        return _listing(column, pa.chunked_array([rows], pa.large_list(TEXT)))
    items = pc.ascii_trim_whitespace(pc.replace_substring(items, ",", " "))
    return _listing(column, pc.ascii_split_whitespace(pc.if_else(pc.equal(items, ""), None, items)))


def _unquoted(item: str) -> str:
    if item[0] not in "'\"":
        return item
    try:
        return ast.literal_eval(item) if "\\" in item else item[1:-1]
    except SyntaxError:
        return item


def split_joined(column: Column, ids: pa.Array | pa.ChunkedArray) -> Column | None:
    """Cells such as a|b|c as lists, if their parts are among `ids` and they themselves are not."""
    is_number = column.dtype == "whole" or (column.is_numeric and column.decimal_comma)
    if column.is_list or not column.is_string or is_number:
        return None

    def are_ids(words: list[str]) -> bool:
        return 2 * pc.is_in(pa.array(words, TEXT), ids.cast(TEXT)).true_count > len(words)

    if column.sample and all(re.search(r":-?\d*\.\d+$", cell) for cell in column.sample):
        # Of a:0.9|b:0.8, the order tells enough.
        bare = pc.replace_substring_regex(column.cells, f":{NUMBER.pattern}", "")
        column = replace(column, cells=bare)
    for separator in "|;, ":
        cells = [cell for cell in column.sample if separator in cell]
        parts = [part.strip() for cell in cells for part in cell.split(separator)]
        if 2 * len(cells) > len(column.sample) and are_ids(parts) and not are_ids(cells):
            return _listing(column, pc.split_pattern_regex(column.cells, rf"\s*[{separator}]\s*"))
    return None


def _listing(column: Column, lists: pa.ChunkedArray) -> Column:
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy().astype(np.int64)
    return replace(column, cells=pc.list_flatten(lists), lengths=lengths, decimal_comma=False)
