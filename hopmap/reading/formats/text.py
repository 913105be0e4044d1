"""Makes a `Table` of a text file as people save one: title, header, row names, decimal commas."""

import re
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, counted, listed, shown
from hopmap.reading.column import Column
from hopmap.reading.formats import header
from hopmap.reading.formats.delimited import HEAD_ROWS, Delimited, contents
from hopmap.reading.formats.header import HeaderTest, Row
from hopmap.reading.names import role_of
from hopmap.reading.request import Request
from hopmap.reading.table import Table

_DECIMAL = re.compile(r"[-+]?\d*([.,])\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_TOTAL = re.compile(r"(Grand [Tt]otal|Totals?|TOTALS?|Sum|SUM|Summe|Gesamt|All|Average|Mean):?")


def table_of_text(
    data: Any, request: Request, delimiters: str = ",;\t| ", is_header: HeaderTest | None = None
) -> Table:
    text = Delimited(data := contents(data), request.options.delimiter, delimiters)
    if not (head := list(islice(text.rows(), HEAD_ROWS))):
        raise InvalidInput("the file holds no data; export it again")
    if titles := header.count_title_rows([row for _, row in head]):
        request.note(f"Ignored {counted(titles, 'line')} above the table.")
    (line, first), *below = head[titles:]
    if not below and not request.known:
        raise InvalidInput(f"the file has one row, {listed(first)}; give a row for each vertex")
    names, rows = header.trimmed(first), [row for _, row in below if row != first]
    body = cache(lambda: text.table(below[0][0], request))
    is_short = {len(row) for row in rows} == {len(first) + 1}
    is_header = is_header or partial(header.is_header, request.options)
    if rows and ((is_short and header.lacks_corner(names, rows)) or is_header(names, rows, body)):
        request.note(f"Took line {line} as the header.")
        names, table = [None] * is_short + [*names], body()
        if not table.raggedness:
            _check_header(names, rows, table, is_short)
            table = Table(_without_repeated_header(names, table.columns, request))
    else:
        above = [comment for number, comment in text.comments.items() if number < line]
        names = _commented_header("".join(above[-1:]), text.delimiter, len(first))
        table = text.table(line, request)
    _check_last_row(table, is_ended=data[-1] in b"\r\n")
    comma = _has_decimal_commas([first, *rows], text.delimiter)
    request.note(f"Split cells at {shown(text.delimiter)}{', with decimal commas' * comma}.")
    request.note_dropped(sum(number > line for number in text.comments), "comment line")
    # Columns with neither a name nor a cell go. A nameless first one holds the row names.
    named: dict[str, Column] = {}
    for name, column in zip_longest(names[: len(table.columns)], table.columns):
        if name or column.cells.null_count < len(column.cells):
            name = name or ("" if names and not named else column.name)
            name = f"{name}.{len(named)}" if name in named else name
            named[name] = replace(column, name=name, decimal_comma=comma)
    return Table(list(named.values()), table.raggedness)


def _check_header(names: Row, rows: list[Row], table: Table, is_short: bool) -> None:
    width, line = len(table.columns), table.columns[0].locate(0)
    # R writes no name above its row names. Cells that repeat are no row names.
    lacks_name = is_short and len({row[0] for row in rows}) < 0.75 * len(rows)
    if lacks_name or (len(names) > width and role_of(names[-1] or "") != "target"):
        raise InvalidInput(
            f"there are {counted(len(names) - is_short, 'name')} for {width} columns in {line}; "
            "name each column, quote names that hold the delimiter, or give the right delimiter"
        )
    is_alien = set(filter(None, rows[0])).isdisjoint(chain.from_iterable(rows[1:]))
    if is_alien and len(rows) > 3 and header.is_over_numbers(rows[0], rows[1:]):
        words = listed(filter(None, rows[0]))
        raise InvalidInput(f"{line} has {words} where numbers should be; drop any row of units")


def _check_last_row(table: Table, *, is_ended: bool) -> None:
    first, lengths, last = table.columns[0], table.columns[-1].counts, table.rows - 1
    if not is_ended and last > 4 and lengths[-1] < lengths[:-1].min() == lengths.max():
        raise InvalidInput(f"{first.locate(last)} seems cut off; send it again, or end that line")
    name = first.cells[-1].as_py() or ""
    if _TOTAL.fullmatch(name) and pc.index(first.cells, name).as_py() == last:
        raise InvalidInput(f"{first.locate(last)}: {shown(name)} starts a row of totals; drop it")


def _without_repeated_header(names: Row, columns: list[Column], request: Request) -> list[Column]:
    """Drop the copies of the header that joining the parts of an export leaves."""
    pairs = [(column.cells, name) for column, name in zip(columns, names, strict=False) if name]
    if len(pairs) < 2 or pairs[0][1].isdecimal() or pc.index(*pairs[0]).as_py() < 0:
        return columns
    is_copy = reduce(pc.and_, (pc.equal(*pair).fill_null(False) for pair in pairs))
    kept, locate = np.flatnonzero(~is_copy.to_numpy()), columns[0].locate
    request.note_dropped(len(is_copy) - len(kept), "repeated header")
    parts = ((column.name, column.cells.filter(pc.invert(is_copy))) for column in columns)
    return [Column(*part, None, lambda row: locate(kept[row])) for part in parts]


def _commented_header(comment: str, delimiter: str, width: int) -> Row:
    """The last comment above the table, if it names the columns and is no sentence."""
    names = re.split(r"\s*[,;\t|]\s*", comment)
    is_sure = " " not in comment and comment.count(delimiter) + 1 == width > 1
    names = names if len(names) == width else comment.split()
    known = sum(role_of(name) is not None for name in names)
    return names if len(names) == width and (is_sure or known >= min(width, 2)) else []


def _has_decimal_commas(rows: list[Row], delimiter: str) -> bool:
    """1,234 alone says nothing, unless semicolons part the cells; it is then refused in use."""
    decimals = filter(None, (_DECIMAL.fullmatch(cell or "") for row in rows for cell in row[:200]))
    marks = [d[1] for d in decimals if not _THOUSANDS.fullmatch(d[0]) or delimiter + d[1] == ";,"]
    return marks.count(",") > marks.count(".")
