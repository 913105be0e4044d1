"""What other tools export in a way of their own: word vectors, dumps, workbooks and networks."""

import csv
import io
import re
import warnings
from dataclasses import replace
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.errors import InvalidInput, listed
from hopmap.options import Options
from hopmap.reading.column import NUMBER, TEXT, Column, is_whole
from hopmap.reading.formats.bundle import take_beside
from hopmap.reading.formats.delimited import Bytes, contents, lines_of
from hopmap.reading.formats.flattening import flat_column, of_columns
from hopmap.reading.formats.header import usual_width
from hopmap.reading.formats.text import table_of_text
from hopmap.reading.names import matching
from hopmap.reading.request import Request
from hopmap.reading.table import Table

_NETWORKX_DATA = re.compile(rb" \{(?:.*'weight': (?:np\.\w+\()?([^,})]+))?.*\}")
_GWT_HEADER = re.compile(rb"(0 \d+ \S+ [a-zA-Z]\S*|[1-9]\d+)(?=( *\r?\n *\S+ +\S+ +[-+.\de]+){4})")
_POSTGRES_COPY = re.compile(rb"^COPY \S+ \((.*)\) FROM stdin;", re.MULTILINE)
_FEWEST_NUMBERS = 4
"""Without the line of sizes, narrower rows may as well be a table of another kind."""


def read_text(stream: IO[bytes], request: Request) -> Table:
    """What NetworkX, PySAL and pg_dump write is made a plain table, with each row on its line."""
    head = (data := contents(stream))[: 2**16]
    if re.match(rb"\S+ \S+ \{('|\})", head):
        data = _NETWORKX_DATA.sub(rb" \1", data).replace(b" \n", b"\n")
    elif gwt := _GWT_HEADER.match(head):
        data = b"source target weight" + data[gwt.end() :]
    elif copy := _POSTGRES_COPY.search(head):
        above = b"\n" * head.count(b"\n", 0, copy.start())
        data = above + copy[1].replace(b", ", b"\t") + data[copy.end() :].partition(b"\n\\.")[0]
    return _read_word_vectors(data, request.options) or table_of_text(data, request)


def _read_word_vectors(data: Bytes, options: Options) -> Table | None:
    """word2vec, GloVe, fastText and node2vec: any token, then its numbers. None for other text."""
    top = islice(filter(str.strip, lines_of(data)), 50)
    head = [line.rstrip(" \r\n").split(" ") for line in top] or [[""]]
    width = usual_width(head) - 1
    has_sizes = head[0][0].isdecimal() and head[0][1:] == [str(width)]
    rows = head[has_sizes:]
    cells = [cell for row in rows for cell in row[-width:]]
    if not width or all(map(is_whole, cells)) or not all(map(NUMBER.fullmatch, cells)):
        return None
    # R quotes every name, and a matrix without names starts with a number like the others.
    words = {row[0] for row in rows if not re.fullmatch(f'".+"|{NUMBER.pattern}|', row[0])}
    has_counts = any(all(map(is_whole, cells[place::width])) for place in range(width))
    is_glove = width >= _FEWEST_NUMBERS and 2 * len(words) > len(rows) and not has_counts
    is_open = not (options.delimiter or options.id_column or options.label_columns)
    if not (has_sizes or (is_glove and is_open and options.kind in (None, "points"))):
        return None
    lines = pc.ascii_rtrim(pa.chunked_array([pa.array(lines_of(data), TEXT)]), " \r\n")
    numbers = np.flatnonzero(pc.binary_length(lines).to_numpy())[has_sizes:]
    if has_sizes and int(head[0][0]) > len(numbers):
        raise ValueError(f"line 1 announces {head[0][0]}, but it is cut off after {len(numbers):,}")

    def locate(row: int) -> str:
        return f"line {numbers[row] + 1}"

    fields = pc.split_pattern(lines.take(numbers), " ", max_splits=width, reverse=True)
    tokens = Column("token", pc.list_element(fields, 0), None, locate)
    is_overlong = pc.match_substring_regex(tokens.cells, r" -?\d*\.\d+([eE][-+]?\d+)?$")
    tokens.refuse_any(is_overlong, f"stands before {width} more numbers", "mend or drop that line")
    lengths = pc.list_value_length(fields).to_numpy() - 1
    vectors = Column("vector", pc.list_flatten(pc.list_slice(fields, 1)), lengths, locate)
    return Table([tokens, vectors], settled={"id_column": "token"})


def read_xlsx(stream: IO[bytes], request: Request) -> Table:
    """The only sheet with a table, or the one that `key` names."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        # Some writers state a wrong extent.
        sheet.reset_dimensions()
    key = request.options.key
    name = matching(key, book.sheetnames) if key else None
    # A sheet of a few remarks is no rival to a table.
    rows = {s.title: len(list(islice(filter(any, s.values), 10))) for s in book.worksheets}
    sheets = [title for title, count in rows.items() if count == max(rows.values())]
    if name is None and len(sheets) != 1:
        raise InvalidInput(f"the sheets {listed(sheets)} all hold tables; choose one as key")
    writer, width = csv.writer(text := io.StringIO()), 0
    for row in book[name or sheets[0]].values:
        # A row ends with its last filled cell.
        writer.writerow([*row, *[None] * ((width := max(width, len(row))) - len(row))])
        request.check_size(8 * text.tell())
    table = table_of_text(text.getvalue().encode(), request.with_options(delimiter=","))
    return replace(table, settled={"key": None if name else key})


def read_network(stream: IO[bytes], request: Request) -> Table:
    """GraphML or GML."""
    import networkx as nx

    if "<!ENTITY" in (text := stream.read().decode("utf-8-sig").strip()):
        raise InvalidInput("the GraphML declares entities, which are never expanded; remove them")
    graph = nx.parse_graphml(text) if text[0] == "<" else nx.parse_gml(text, label=None)
    names = list(dict.fromkeys(name for node in graph.nodes.values() for name in node))

    def attribute(name: str) -> list:
        return [node.get(name) for node in graph.nodes.values()]

    # igraph and GML number the vertices, and keep their names beside the numbers.
    are_numbers = all(re.fullmatch(r"n?\d+", str(node)) for node in graph)
    named = [c for c in map(attribute, ("name", "label")) if len(set(c) - {None}) == len(graph)]
    nodes = Table([], ids=flat_column("id", named[0] if named and are_numbers else list(graph)))
    nodes = take_beside(nodes, names, attribute, request)
    ids = dict(zip(graph, nodes.ids.cells.to_pylist() if nodes.ids else (), strict=True))
    edges = graph.to_directed(as_view=True).edges(data=True)
    table = of_columns({"": [{**e, "source": ids[a], "target": ids[b]} for a, b, e in edges]})
    nodes.settled |= {"kind": "edges", "source_column": "source", "target_column": "target"}
    return replace(nodes, columns=table.columns)
