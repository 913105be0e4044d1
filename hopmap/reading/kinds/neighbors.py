"""A list for each vertex, of row numbers or of ids."""

import numpy as np
import pyarrow as pa

from hopmap.errors import InvalidInput
from hopmap.reading.column import Column, joined
from hopmap.reading.dataset import Dataset
from hopmap.reading.ids import as_ids, row_ids
from hopmap.reading.kinds.layout import Layout
from hopmap.reading.kinds.row_numbers import find_base, from_base, whole_numbers, without_padding
from hopmap.reading.kinds.values import find_values
from hopmap.reading.links import link_rows
from hopmap.reading.numbering import number
from hopmap.reading.request import Request
from hopmap.reading.table import Table
from hopmap.reading.wording import counted, listed


def from_table(table: Table, layout: Layout, given: Column | None, request: Request) -> Dataset:
    owner, n = layout.owner, len(table)
    unknown: list[str] = []
    request.limits.check("max_edges", layout.width * n, "the number of edges")
    lists = joined(layout.columns)
    if table.is_named:
        request.note(f"Took the neighbours from {listed(layout.columns)}.")
    if layout.known:
        ids, (targets, unknown) = row_ids(layout.ids, owner, n, request), layout.find_known(lists)
    elif layout.by_row:
        numbers = without_padding(whole_numbers(lists), lists.counts)
        if (base := find_base(numbers, n, lists)) is None:
            base = int(layout.evidence is not layout.evidence_by_base[0])
        request.note(f"Took the neighbours as {base}-based row numbers.")
        ids, targets = row_ids(layout.ids, owner, n, request, base), from_base(numbers, base)
    elif owner is None and layout.ids is None:
        raise InvalidInput("the lists hold ids, but no row says whose it is; give id_column or ids")
    else:
        # Ids that are given apart rename the rows, but the lists speak of the rows' own.
        ids = row_ids(layout.ids, owner, n, request)
        names = row_ids(None, owner, n, request) if owner and layout.ids else ids
        targets, names = number(as_ids(lists), names, layout.padding)
        if len(names) > n:
            request.note(f"Added {counted(len(names) - n, 'listed id')} that had no row.")
        ids = pa.concat_arrays([ids, names[n:]])
    columns, values = find_values(table, layout, given, request)
    indptr = np.pad(np.r_[0, lists.counts.cumsum()], (0, len(ids) - n), mode="edge")
    links = link_rows(indptr, targets, values, request, lists.locate_cell)
    table.note_unused([owner, *layout.columns, *columns, *table.label_columns(request)], request)
    return Dataset("neighbors", ids, **links._asdict(), unknown=unknown)
