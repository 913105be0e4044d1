"""Settles what some content holds, and hands it to the reader of that kind."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from hopmap.errors import InvalidInput, shown
from hopmap.reading.dataset import Dataset
from hopmap.reading.formats.flattening import table_of_columns
from hopmap.reading.kinds import adjacency, graphs, points
from hopmap.reading.kinds.cell_lists import with_lists
from hopmap.reading.kinds.choice import choose_layout
from hopmap.reading.request import Request
from hopmap.reading.table import Content, Table, automatic_name, find_labels, spread


def interpret(content: Content, request: Request) -> Dataset:
    table, kind = content.data, request.options.kind
    if not isinstance(table, Table):
        for option in ("id_column", "source_column", "target_column"):
            if name := getattr(request.options, option):
                raise InvalidInput(
                    f"{option}={shown(name)} names a column, but the input is a matrix without "
                    "names; leave it out, and give ids beside the input"
                )
        if kind in (None, "adjacency"):
            return adjacency.from_sparse(table, None, request)
        if kind != "points":
            raise InvalidInput(f"a sparse matrix cannot be {kind}; give it as adjacency")
        request.check_size(8 * int(table.shape[0]) * int(table.shape[1]))
        table = table_of_columns({automatic_name(0): table.toarray()}, bare=True)
    if not request.known and all(c.cells.null_count == len(c.cells) for c in table.columns):
        raise InvalidInput("every row of the input is empty; check what was exported")
    by_name = {column.name: column for column in table.columns}
    labels = [by_name[name] for name in find_labels(list(by_name), request)]
    table = with_lists(replace(_in_columns(table, request), labels=labels), request)
    layout = choose_layout(table, request)
    if layout.kind == "points":
        return points.from_table(table, layout, request)
    if layout.kind == "adjacency":
        return adjacency.from_table(table, layout, request)
    return graphs.from_table(table, layout, content.values, request)


def _in_columns(table: Table, request: Request) -> Table:
    """The rows of an array as columns, if those may play different parts."""
    rows, options = table.columns[0], request.options
    if not (table.bare and len(table.columns) == 1 and rows.is_list):
        return table
    if options.kind == "edges" and len(rows) in (2, 3) and rows.counts.min() > len(rows) + 1:
        # Graph learning libraries keep the sources, the targets and the values as long rows.
        parts = zip(rows.starts, rows.counts, strict=True)
        named = {automatic_name(i): rows.cells.slice(*part) for i, part in enumerate(parts)}
        return table_of_columns(named, bare=True)
    is_mixed = rows.cells.type == pa.string() and options.kind != "neighbors"
    is_narrow = options.kind is None and rows.counts.max() <= 3
    if options.kind == "edges" or ((is_mixed or is_narrow) and not np.ptp(rows.counts)):
        return spread(rows, bare=True)
    return table
