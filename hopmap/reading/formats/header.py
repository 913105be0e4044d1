"""Tells the title and the header of a text table from its data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice, takewhile, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.options import Options
from hopmap.reading.column import MISSING, NUMBER, is_numeral, is_whole
from hopmap.reading.names import role_of
from hopmap.reading.table import Table

Row = Sequence[str | None]
Body = Callable[[], Table]
"""Reads all the rows below the first."""
HeaderTest = Callable[[Row, list[Row], Body], bool]

_LONGEST_TITLE = 20
_MARKS = {"0", "1", "0.0", "1.0", "True", "False", "TRUE", "FALSE"}


def usual_width(rows: Sequence[Row]) -> int:
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def trimmed(row: Row) -> Row:
    return row[: max(place for place, cell in enumerate(row) if cell) + 1]


def count_title_rows(rows: list[Row]) -> int:
    """How many of a file's first rows stand above its table."""
    margin = min(next(i for i, cell in enumerate(row) if cell) for row in rows)
    # Files that were joined repeat their header.
    rows = [row[margin:] for place, row in enumerate(rows) if not place or row != rows[0]]
    widest, width = usual_width(rows), usual_width(rows := list(map(trimmed, rows)))
    numeric = numeric_columns(rows[len(rows) // 2 :], width)
    shapes = Counter(shape for row in rows for shape in {shape_of(cell) for cell in row if cell})

    def is_odd(row: Row) -> bool:
        is_usual = [cell is not None and shapes[shape_of(cell)] > 1 for cell in row]
        has_numbers = len(row) >= width and all(is_number(row[place]) for place in numeric)
        is_alike = has_numbers if numeric else 2 * sum(is_usual) > len(row)
        return not (is_numeral(row[0]) or is_usual[0] or is_alike)

    above = list(takewhile(is_odd, rows[:-1][:_LONGEST_TITLE]))
    # R's header lacks the name of the first column.
    fitting = [row for row in above if width - all(row) <= len(row) <= widest]
    fitting = [row for row in fitting if width == 1 or any(row[1:])]
    best = max(fitting, key=lambda row: (_count_roles(row), len(row)), default=[])
    if best and (numeric or _count_roles(best) > 1):
        return above.index(best)
    # Short rows are titles only above a regular table; in a ragged one they are short lists.
    titles = list(takewhile(lambda row: row not in fitting, above))
    is_title = numeric or all(shapes[shape_of(cell)] == 1 for row in titles for cell in row if cell)
    return len(titles) if is_title and all(len(row) == width for row in rows[len(titles) :]) else 0


def lacks_corner(first: Row, rows: list[Row]) -> bool:
    """Whether `first`, a row that is one short, is R's header and not the list of a vertex."""
    names_the_rows = len(set(first)) == len(first) > 2 and {row[0] for row in rows} <= set(first)
    return names_the_rows or is_over_numbers(first, [row[1:] for row in rows])


def is_header(options: Options, first: Row, rows: list[Row], body: Body) -> bool:
    """Whether `first` names the columns of `body`, whose top is `rows`."""
    asked = {options.id_column, options.source_column, options.target_column, options.distance_key}
    words, filled = _unlike_below(first, rows), [cell for cell in first if cell]
    if any(first[place] in (*asked, *options.label_columns) for place in words):
        return True
    has_corner = not first[0] and rows[0][0] and all(map(is_whole, filter(is_number, filled)))
    is_over_marks = all(_MARKS.issuperset(row[1:]) for row in rows) and len(set(first) - _MARKS) > 2
    is_plain = len(words) == len(filled) or not re.search(r"\d", "".join(filled))
    if has_corner or is_over_marks or (is_plain and _count_roles(first) == len(filled)):
        return True
    if _numbers_the_columns(first, rows, options):
        return True
    start = first.index(filled[0])
    starts_with_ids = start in words and role_of(filled[0]) in ("id", "source")
    if numeric := numeric_columns(rows, len(first)):
        return starts_with_ids or 2 * len(numeric & words) > len(numeric)
    names = first[: start + 1] if starts_with_ids else first
    return (starts_with_ids or len(words) == len(filled)) and not _recurs(names, body())


def is_over_numbers(row: Row, rows: list[Row]) -> bool:
    """Whether `row` has words, such as units, over every column of numbers."""
    return set() < numeric_columns(rows, len(row)) <= _unlike_below(row, rows)


def _numbers_the_columns(first: Row, rows: list[Row], options: Options) -> bool:
    """Whether `first` is a header like 0,1,2, as pandas writes, or a scale of years or lengths."""
    places = [place for place, cell in enumerate(first) if is_numeral(cell)]
    run, *others = ([row[i] for i in places if i < len(row)] for row in (first, *rows))
    below = [cell for row in others for cell in row if cell]
    if list(first) == ["0"]:
        # A writer that gives every number a point would have written 0.0.
        return all("." in cell for cell in below) and below != sorted(below)
    if len(rows) > 10 and _is_scale(run) and 2 * len(set(run) & set(below)) <= len(run):
        return 10 * sum(map(_is_scale, others)) < len(others)
    lowest = int(run[0]) if run[1:] and run[0] and run[0].isdecimal() else -1
    if lowest < 0 or run != [str(lowest + place) for place in range(len(run))]:
        return False
    if 2 * sum(not cell.lstrip("-").isdecimal() for cell in below) > len(below):
        return True
    if len(run) > 3 or options.kind == "neighbors":
        # It could be the list of vertex 0, if each row lists its own vertex.
        return not lowest and 2 * sum(str(i) in row for i, row in enumerate(rows, 1)) <= len(rows)
    # It could be an edge, unless it would give vertex 0 another degree than all the others.
    degrees = list(Counter(row[0] for row in rows if row[0] != rows[-1][0]).values())
    return not lowest and len(degrees) > 2 and min(degrees) == max(degrees) > 1


def _is_scale(cells: Row) -> bool:
    """Whether numbers rise as they would not by chance: by equal steps, or by many."""
    steps = np.diff([float(cell) if cell and NUMBER.fullmatch(cell) else np.nan for cell in cells])
    is_even = len(steps) > 1 and not np.ptp(steps) and "".join(map(str, cells)).isdecimal()
    return (is_even or len(steps) > 8) and steps.min() > 0


def numeric_columns(rows: Sequence[Row], width: int) -> set[int]:
    """The positions of the columns of numbers, of which padding alone makes none."""
    columns = islice(zip_longest(*rows[:20]), width)
    filled = ([cell for cell in cells if cell and cell != "-1"] for cells in columns)
    return {i for i, cells in enumerate(filled) if 2 * sum(map(is_numeral, cells)) > len(cells)}


def _unlike_below(row: Row, rows: list[Row]) -> set[int]:
    """The positions at which `row` has a word that is like no cell under it."""
    words = {i: shape_of(cell) for i, cell in enumerate(row) if cell and not is_number(cell)}
    below = {(i, shape_of(cell)) for r in rows for i, cell in enumerate(r) if cell and i in words}
    return {place for place, _ in words.items() - below}


def _recurs(row: Row, body: Table) -> bool:
    """Whether cells of `row` turn up below as ids would, and not as copies of a header."""
    found = [c.cells.filter(pc.is_in(c.cells, pa.array(filter(None, row)))) for c in body.columns]
    pairs = list(zip_longest(row[: len(found)], found))
    is_elsewhere = any(set(cells.unique().to_pylist()) - {name} for name, cells in pairs)
    return is_elsewhere or len({len(cells) for name, cells in pairs if name}) > 1


def _count_roles(row: Row) -> int:
    return sum(role_of(cell) is not None for cell in row if cell and len(cell.split()) < 4)


def shape_of(cell: str) -> str:
    return "[]" if cell[0] in "[{" else re.sub(r"[\da-fA-F-]{16,}|\d+", "0", cell)


def is_number(cell: str | None) -> bool:
    return is_numeral(cell) or cell in MISSING
