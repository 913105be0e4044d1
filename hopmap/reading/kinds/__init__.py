"""Settles what a table holds, and hands it to the reader of that kind."""

from dataclasses import replace

import numpy as np

from hopmap.errors import InvalidInput
from hopmap.reading.dataset import Dataset
from hopmap.reading.formats.flattening import of_columns, of_matrix
from hopmap.reading.kinds import adjacency, graphs, points
from hopmap.reading.kinds.cell_lists import as_columns, as_lists
from hopmap.reading.kinds.choice import choose_layout
from hopmap.reading.names import automatic_name
from hopmap.reading.request import Request
from hopmap.reading.table import Table, as_labels, spread

_READERS = {"points": points.read, "adjacency": adjacency.read}


def interpret(table: Table, request: Request) -> Dataset:
    table = _set_aside(table, request)
    if table.matrix is not None and request.options.kind != "points":
        dataset = adjacency.of_sparse(table.matrix, None, request)
    else:
        table = _in_columns(table, request)
        filled = sum(len(column.cells) - column.cells.null_count for column in table.columns)
        if not (filled or (request.known and table.columns)):
            raise InvalidInput("every row of the input is empty; check what was exported")
        layout = choose_layout(table, request)
        dataset = _READERS.get(layout.kind, graphs.read)(table, layout, request)
    return replace(dataset, labels=dataset.labels or as_labels(table.labels))


def _set_aside(table: Table, request: Request) -> Table:
    """Take out the columns that `label_columns` and `distance_key` name, and parse any lists."""
    options, by_name = request.options, {column.name: column for column in table.columns}
    labels = [by_name[name] for name in request.find_labels(list(by_name))]
    values = table.find_run(options.distance_key, "distance_key")
    ids = [table.find(getattr(options, name), name) for name in ("id_column", "source_column")]
    kept = [c for c in table.columns if c in ids or c not in (*labels, *values)]
    columns = [part for c in kept for part in ([c] if c in ids else as_columns(c))]
    values = [*table.values, *map(as_lists, values)]
    return replace(table, columns=columns, values=values, labels=[*table.labels, *labels])


def _in_columns(table: Table, request: Request) -> Table:
    """The rows of an array as columns, if those may play different parts."""
    if table.matrix is not None:
        request.check_size(8 * table.rows * int(table.matrix.shape[1]))
        return replace(table, columns=of_matrix(table.matrix.toarray()).columns)
    if not (table.bare and len(table.columns) == 1 and table.columns[0].is_list):
        return table
    rows, kind, counts = table.columns[0], request.options.kind, table.columns[0].counts
    is_mixed = (rows.is_string and kind != "neighbors") or (kind is None and counts.max() <= 3)
    if kind == "edges" and rows.rows in (2, 3) and counts.min() > rows.rows + 1:
        # Graph learning libraries keep the sources, the targets and the values as long rows.
        parts = enumerate(zip(counts.cumsum() - counts, counts, strict=True))
        turned = of_columns({automatic_name(i): rows.cells.slice(*part) for i, part in parts})
    elif kind == "edges" or (is_mixed and not np.ptp(counts)):
        turned = spread(rows)
    else:
        return table
    return replace(table, columns=list(map(as_lists, turned.columns)), raggedness=turned.raggedness)
