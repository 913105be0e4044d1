"""Tells the title and the header of a text table from its data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice, takewhile, zip_longest
from typing import TypeGuard

import pyarrow as pa
import pyarrow.compute as pc

from hopmap.options import Options
from hopmap.reading.column import MISSING, NUMBER, Column, is_numeral, is_whole
from hopmap.reading.names import role_of

Row = Sequence[str | None]
HeaderTest = Callable[[Row, Sequence[Row], list[Column]], bool]

_LONGEST_TITLE = 20
_MARKS = {"0", "1", "0.0", "1.0"}


def usual_width(rows: Sequence[Row]) -> int:
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def without_empty_end(row: Row) -> Row:
    return row[: max(position for position, cell in enumerate(row) if cell) + 1]


def count_title_rows(rows: Sequence[Row]) -> int:
    """How many of a file's first rows stand above its table."""
    margin = min(next(i for i, cell in enumerate(row) if cell) for row in rows)
    # Files that were joined repeat their header.
    rows = [row[margin:] for position, row in enumerate(rows) if not position or row != rows[0]]
    widest, rows = usual_width(rows), list(map(without_empty_end, rows))
    width = usual_width(rows)
    numeric = numeric_columns(rows[len(rows) // 2 :], width)
    shapes = Counter(shape for row in rows for shape in {_shape(cell) for cell in row if cell})

    def is_data(row: Row) -> bool:
        is_usual = [cell is not None and shapes[_shape(cell)] > 1 for cell in row]
        if is_numeral(row[0]) or is_usual[0] or (not numeric and 2 * sum(is_usual) > len(row)):
            return True
        return bool(numeric) and len(row) >= width and all(is_number(row[i]) for i in numeric)

    def may_be_header(row: Row) -> bool:
        is_from_r = len(row) == width - 1 and all(row)
        return (width <= len(row) <= widest or is_from_r) and (width == 1 or any(row[1:]))

    above = list(takewhile(lambda row: not is_data(row), rows[:-1][:_LONGEST_TITLE]))
    headers = list(filter(may_be_header, above))
    best = max(headers, key=lambda row: (_count_roles(row), len(row)), default=None)
    if best is not None and (numeric or _count_roles(best) > 1):
        return above.index(best)
    # Short rows are titles only above a regular table; in a ragged one they are short lists.
    misfits = len(list(takewhile(lambda row: not may_be_header(row), above)))
    is_title = numeric or all(shapes[_shape(c)] == 1 for row in above[:misfits] for c in row if c)
    return misfits if is_title and all(len(row) == width for row in rows[misfits:]) else 0


def lacks_corner(first: Row, rows: Sequence[Row]) -> bool:
    """Whether `first`, a row that is one short, is R's header and not the list of a vertex."""
    numbers = [[None, *row[1:]] for row in rows]
    return _names_the_rows(first, rows) or is_second_header([None, *first], numbers)


def is_header(options: Options, first: Row, rows: Sequence[Row], body: list[Column]) -> bool:
    """Whether `first` names the columns of `body`, whose top is `rows`."""
    asked = {options.id_column, options.source_column, options.target_column, options.distance_key}
    if not (asked | set(options.label_columns)).isdisjoint(filter(_is_word, first)):
        return True
    if first[0] is None and rows[0][0] and all(_is_word(c) or is_whole(c) for c in first[1:]):
        return True
    is_square = len(body[0]) == len(body) - 1 and not is_numeral(first[0])
    if is_square and _names_the_rows(first[1:], rows):
        return True
    is_marked = len(body[0]) == len(body) and all(set(row) <= _MARKS for row in rows)
    if is_marked and len(set(first)) == len(first) > 2:
        return True
    if _numbers_the_columns(first, rows, options):
        return True
    names, filled = _unlike_below(first, rows), [cell for cell in first if cell]
    is_plain = len(names) == len(filled) or not re.search(r"\d", "".join(filled))
    if is_plain and _count_roles(first) == len(filled):
        return True
    starts_with_ids = first.index(filled[0]) in names and role_of(filled[0]) in ("id", "source")
    if numeric := numeric_columns(rows, len(first)):
        is_scale = 0 in numeric or _ascends(first[1:])
        return 2 * len(numeric & names) > len(numeric) or (starts_with_ids and is_scale)
    if starts_with_ids:
        return not _recurs(first[: first.index(filled[0]) + 1], body)
    return len(names) == len(filled) and not _recurs(first, body)


def is_second_header(row: Row, rows: Sequence[Row]) -> bool:
    """Whether `row` has words, such as units, over every column of numbers."""
    numeric = numeric_columns(rows, len(row))
    return bool(numeric) and numeric <= _unlike_below(row, rows)


def _names_the_rows(names: Row, rows: Sequence[Row]) -> bool:
    return len(set(names)) == len(names) > 2 and {row[0] for row in rows} <= set(names)


def _numbers_the_columns(first: Row, rows: Sequence[Row], options: Options) -> bool:
    """Whether `first` is a header like 0,1,2, which pandas writes for unnamed columns."""
    if list(first) == ["0"]:
        # A writer that gives every number a point would have written 0.0.
        cells = [row[0] for row in rows]
        return all(is_numeral(cell) and "." in str(cell) for cell in cells) and not _ascends(cells)
    start = int(not is_whole(first[0]))
    run = first[start:]
    if len(run) < 2 or not all(cell and cell.isdecimal() and len(cell) < 9 for cell in run):
        return False
    numbers = [int(cell or 0) for cell in run]
    if numbers != list(range(numbers[0], numbers[0] + len(run))):
        return False
    below = [cell for row in rows for cell in row[start:] if cell]
    if 2 * sum(not cell.lstrip("-").isdecimal() for cell in below) > len(below):
        return True
    if numbers[0] != 0:
        return False
    if len(run) > 3 or options.kind == "neighbors":
        # It could be the list of vertex 0, if each row lists its own vertex.
        return 2 * sum(str(vertex) in row for vertex, row in enumerate(rows, 1)) <= len(rows)
    # It could be an edge, unless it would give vertex 0 another degree than all the others.
    degrees = Counter(row[0] for row in rows if row[0] != rows[-1][0])
    return len(degrees) > 2 and len(set(degrees.values())) == 1 and degrees[rows[0][0]] > 1


def _ascends(cells: Row) -> bool:
    """Whether `cells` could be the times or the wavelengths that name some columns."""
    numbers = [float(cell) for cell in cells if cell and NUMBER.fullmatch(cell)]
    return len(numbers) == len(cells) > 2 and numbers == sorted(set(numbers))


def numeric_columns(rows: Sequence[Row], width: int) -> set[int]:
    """The positions of the columns of numbers, of which padding alone makes none."""
    columns = islice(zip_longest(*rows[:20]), width)
    filled = ([cell for cell in cells if cell and cell != "-1"] for cells in columns)
    return {i for i, cells in enumerate(filled) if 2 * sum(map(is_numeral, cells)) > len(cells)}


def _unlike_below(row: Row, rows: Sequence[Row]) -> set[int]:
    """The positions at which `row` has a word that is like no cell under it."""
    return {
        position
        for position, (cell, *below) in enumerate(zip_longest(row, *rows))
        if _is_word(cell) and _shape(cell) not in {_shape(other) for other in below if other}
    }


def _recurs(row: Row, body: list[Column]) -> bool:
    """Whether cells of `row` turn up below as ids would, and not as copies of a header."""
    words = pa.array(row, pa.string()).drop_null()
    counts = set()
    for position, column in enumerate(body):
        found = column.cells.filter(pc.is_in(column.cells, words))
        if set(found.unique().to_pylist()) - set(row[position : position + 1]):
            return True
        if position < len(row) and row[position]:
            counts.add(len(found))
    return len(counts) > 1


def _count_roles(row: Row) -> int:
    return sum(role_of(cell) is not None for cell in row if cell and len(cell.split()) < 4)


def _shape(cell: str) -> str:
    return "[]" if cell[0] in "[{" else re.sub(r"\d+", "0", cell)


def is_number(cell: str | None) -> bool:
    return is_numeral(cell) or cell in MISSING


def _is_word(cell: str | None) -> TypeGuard[str]:
    return bool(cell) and not is_number(cell)
