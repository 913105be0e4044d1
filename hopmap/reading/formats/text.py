"""Makes a `Table` of a text file as people save one: title, header, row names, decimal commas."""

import io
import mmap
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, islice, zip_longest
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, counted, listed, shown
from hopmap.reading.column import Column, concatenated
from hopmap.reading.formats import header
from hopmap.reading.formats.delimited import HEAD_ROWS, Bytes, Delimited
from hopmap.reading.formats.dialect import open_delimited
from hopmap.reading.formats.header import HeaderTest, Row
from hopmap.reading.formats.word_vectors import read_word_vectors
from hopmap.reading.names import role_of
from hopmap.reading.request import Request
from hopmap.reading.table import Content, Table
from hopmap.runtime.threads import thread_map

_COMMA_DECIMAL = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_POINT_DECIMAL = re.compile(r"[-+]?\d*\.\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_TOTAL = re.compile(r"(Grand [Tt]otal|Totals?|TOTALS?|Sum|SUM):?")
_NETWORKX_DATA = re.compile(rb" \{(?:.*'weight': (?:np\.\w+\()?([^,})]+))?.*\}")
_GWT_HEADER = re.compile(rb"(0 \d+ \S+ [a-zA-Z]\S*|[1-9]\d+)(?=( *\r?\n *\S+ +\S+ +[-+.\de]+){4})")
_POSTGRES_COPY = re.compile(rb"^COPY \S+ \((.*)\) FROM stdin;", re.MULTILINE)


def read_text(stream: IO[bytes], request: Request) -> Content:
    data = contents(stream)
    options = request.options
    is_open = not (options.delimiter or options.id_column or options.label_columns)
    vectors = read_word_vectors(pa.py_buffer(data), is_open and options.kind in (None, "points"))
    return vectors or Content(table_of_text(_as_plain_table(data), request))


def contents(stream: IO[bytes]) -> Bytes:
    """Mapped where possible: copying a large file takes as long as parsing it."""
    if isinstance(stream, io.BytesIO):
        return stream.getvalue()
    return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)


def _as_plain_table(data: Bytes) -> Bytes:
    """What NetworkX, PySAL and pg_dump write, with each row left on its line."""
    head = data[: 2**16]
    if re.match(rb"\S+ \S+ \{('|\})", head):
        return _NETWORKX_DATA.sub(rb" \1", data).replace(b" \n", b"\n")
    if gwt := _GWT_HEADER.match(head):
        return b"source target weight" + data[gwt.end() :]
    if copy := _POSTGRES_COPY.search(head):
        above = b"\n" * head.count(b"\n", 0, copy.start())
        return above + copy[1].replace(b", ", b"\t") + data[copy.end() :].partition(b"\n\\.")[0]
    return data


def table_of_text(
    data: Bytes, request: Request, delimiters: str = ",;\t| ", is_header: HeaderTest | None = None
) -> Table:
    text = open_delimited(data, request.options.delimiter, delimiters)
    if not (head := list(islice(text.rows(), HEAD_ROWS))):
        raise InvalidInput("the file holds no data; export it again")
    if titles := header.count_title_rows([row for _, row in head]):
        request.note(f"Ignored {counted(titles, 'line')} above the table.")
    (line, first), *below = head[titles:]
    text = text.starting_at(line)
    if not below and request.known:
        return text.table(request)
    if not below:
        raise InvalidInput(f"the file has one row, {listed(first)}; give a row for each vertex")
    table = text.starting_at(below[0][0]).table(request)
    columns, rows = table.columns, [row for _, row in below if row != first] or [first]
    if table.raggedness and data[-1] not in b"\r\n":
        _check_last_row(columns[-1])

    names = header.without_empty_end(first)
    is_short = len(first) == len(columns) - 1 and not table.raggedness
    is_header = is_header or partial(header.is_header, request.options)
    if (is_short and header.lacks_corner(names, rows)) or is_header(names, rows, columns):
        if is_short:
            _check_row_names(names, rows, line)
            names = [None, *names]
        request.note(f"Took line {line} as the header.")
        if not table.raggedness:
            _check_header(names, rows, columns)
            columns = _without_repeated_header(names, columns, request)
    elif table.raggedness or len(first) != len(columns):
        names, table = _commented_header(text, len(first)), text.table(request)
        columns = table.columns
    else:
        names = _commented_header(text, len(first))
        tops = (pa.chunked_array([[cell]], pa.string()) for cell in first)
        columns = [
            replace(column, cells=concatenated([top, column.cells]), locate=text.locate)
            for top, column in zip(tops, columns, strict=True)
        ]

    comma = _has_decimal_commas(rows, text.delimiter)
    request.note(f"Split cells at {shown(text.delimiter)}{', with decimal commas' * comma}.")
    request.note_dropped(len(text.comments), "comment line")
    columns = [replace(column, decimal_comma=comma) for column in _named(names, columns)]
    _check_no_total(columns[0])
    return Table(columns, table.raggedness)


def _named(names: Row, columns: list[Column]) -> list[Column]:
    """Columns with neither a name nor a cell go. A nameless first one holds the row names."""
    named: dict[str, Column] = {}
    for name, column in zip_longest(names[: len(columns)], columns):
        if name or column.cells.null_count < len(column.cells):
            name = name or ("" if names and not named else column.name)
            name = f"{name}.{len(named)}" if name in named else name
            named[name] = replace(column, name=name)
    return list(named.values())


def _check_last_row(rest: Column) -> None:
    lengths = rest.counts
    if len(lengths) > 5 and lengths[-1] < lengths[:-1].min() == lengths.max():
        raise InvalidInput(
            f"{rest.locate(len(lengths) - 1)} stops short, so the file seems to be cut off; "
            "send it again, or end that line if it is whole"
        )


def _check_row_names(names: Row, rows: Sequence[Row], line: int) -> None:
    """R writes no name above its row names. Cells that repeat are no row names."""
    if len({row[0] for row in rows}) < 0.75 * len(rows):
        raise InvalidInput(
            f"line {line} has {counted(len(names), 'name')} for {len(names) + 1} columns; "
            "name each column, or give the right delimiter"
        )


def _check_header(names: Row, rows: Sequence[Row], columns: list[Column]) -> None:
    width, body = len(columns), columns[0]
    is_alien = set(filter(None, rows[0])).isdisjoint(chain.from_iterable(rows[1:]))
    if is_alien and len(rows) > 3 and header.is_second_header(rows[0], rows[1:]):
        raise InvalidInput(
            f"{body.locate(0)} has {listed(filter(None, rows[0]))} where numbers should be; "
            "keep one header row, and drop any row of units"
        )
    if len(names) > width and role_of(names[-1] or "") != "target":
        raise InvalidInput(
            f"the header has {len(names)} names but {body.locate(0)} has {counted(width, 'cell')}; "
            "quote names that hold the delimiter, or give the right delimiter"
        )


def _without_repeated_header(names: Row, columns: list[Column], request: Request) -> list[Column]:
    """Drop the copies of the header that joining the parts of an export leaves."""
    pairs = [(column.cells, name) for column, name in zip(columns, names, strict=False) if name]
    if len(pairs) < 2 or all(name.isdecimal() for _, name in pairs) or not _holds(*pairs[0]):
        return columns
    is_copy = reduce(pc.and_, (pc.equal(*pair).fill_null(False) for pair in pairs))
    kept = np.flatnonzero(~is_copy.to_numpy())
    request.note_dropped(len(is_copy) - len(kept), "repeated header")

    def locate(row: int) -> str:
        return columns[0].locate(int(kept[row]))

    return [replace(c, cells=c.cells.filter(pc.invert(is_copy)), locate=locate) for c in columns]


def _holds(cells: pa.ChunkedArray, text: str) -> bool:
    return any(thread_map(lambda chunk: pc.index(chunk, text).as_py() >= 0, cells.chunks))


def _commented_header(text: Delimited, width: int) -> Row:
    """The last comment above the table, if it names the columns and is no sentence."""
    comment = text.last_comment
    names = comment.split(text.delimiter)
    if len(names) == width > 1 and " " not in comment:
        return names
    names = re.split(r"\s*[,;\t|]\s*", comment)
    names = names if len(names) == width else comment.split()
    known = sum(role_of(name) is not None for name in names)
    return names if len(names) == width and known >= min(width, 2) else []


def _has_decimal_commas(rows: Sequence[Row], delimiter: str) -> bool:
    """1,234 alone says nothing, unless semicolons part the cells; it is then refused in use."""
    cells = [cell for row in rows for cell in row[:200] if cell]
    telling = [cell for cell in cells if not _THOUSANDS.fullmatch(cell)]
    commas = sum(map(bool, map(_COMMA_DECIMAL.fullmatch, cells if delimiter == ";" else telling)))
    return commas > sum(map(bool, map(_POINT_DECIMAL.fullmatch, telling)))


def _check_no_total(column: Column) -> None:
    last = column.cells[-1].as_py() if len(column.cells) else None
    is_total = isinstance(last, str) and _TOTAL.fullmatch(last)
    if is_total and pc.index(column.cells, last).as_py() == len(column) - 1:
        column.refuse(len(column) - 1, "starts a row of totals", "drop that row")
