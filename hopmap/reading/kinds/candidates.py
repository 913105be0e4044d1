"""The layouts of lists and of edges that the types of a table's columns allow."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations

import numpy as np
import pyarrow as pa

from hopmap.errors import InvalidInput
from hopmap.reading.column import Column, is_whole, taken
from hopmap.reading.ids import find_id_column
from hopmap.reading.kinds.cell_lists import split_joined
from hopmap.reading.kinds.evidence import count_distinct
from hopmap.reading.kinds.layout import Layout
from hopmap.reading.names import family
from hopmap.reading.numbering import fit_rows
from hopmap.reading.request import Request
from hopmap.reading.table import Table, runs_of

_MOST_ID_COLUMNS = 10


def free_columns(table: Table, request: Request) -> list[Column]:
    """Those to which no option gives another part."""
    values = table.find_run(request.options.distance_key, "distance_key")
    return [column for column in table.columns if column not in (*values, *table.labels)]


def _likeliest_ids(columns: list[Column]) -> list[Column]:
    """The few plain columns that may hold ids, in their own order."""
    columns = [column for column in columns if column.may_hold_ids and not column.is_list]
    ranked = sorted(columns, key=lambda c: (c.role not in ("source", "target", "id"), c.is_numeric))
    return sorted(ranked[:_MOST_ID_COLUMNS], key=columns.index)


def edge_layouts(table: Table, request: Request) -> Iterator[Layout]:
    options = request.options
    source = table.find(options.source_column, "source_column")
    target = table.find(options.target_column, "target_column")
    if source is not None and source is target:
        raise InvalidInput(f"{source} cannot be both the source and the target; choose two")
    columns = _likeliest_ids(free_columns(table, request))
    # A pandas index is the source only where nothing else can be, as after `explode`.
    plain = [column for column in columns if not column.is_row_names]
    if len(plain) > 1 and (columns[0] in plain or columns[0].counts_rows or columns[0].is_distinct):
        columns = plain
    if table.is_named and options.kind is None:
        # Two of n1, n2, n3... are no ends.
        sizes = Counter(family(column.name) for column in table.columns)
        columns = [c for c in columns if sizes[family(c.name)] < 3 or c in (source, target)]
    if not table.is_named and options.kind == "edges" and (table.bare or len(columns) < 2):
        columns = table.without()[:2]
    texts = {c for c in columns if c.dtype == "text" and not c.is_row_names}
    ranks = {c for c in columns if c.is_numeric and c.role == "value"} - {source, target}
    for ends in combinations(dict.fromkeys([*columns, *filter(None, (source, target))]), 2):
        # Text that leads to a rank never wins over two ends of text, so it is not weighed.
        is_idle = len(texts) > 1 and texts.intersection(ends) and ranks.intersection(ends)
        if {source, target} <= {*ends, None} and not is_idle:
            order = [
                (end is target, end is not source, end.role == "target", end.role != "source")
                for end in ends
            ]
            first, second = ends if order[0] <= order[1] else ends[::-1]
            yield Layout("edges", first, [second], request)


def list_layouts(table: Table, request: Request) -> Iterator[Layout]:
    options = request.options
    chosen = table.find_run(options.key or options.target_column, "key")
    free = [column for column in free_columns(table, request) if column not in chosen]
    named = table.find(options.source_column or options.id_column, "id_column")
    usual = named or _usual_owner(replace(table, columns=free), request)

    def layouts(owner: Column | None) -> Iterator[Layout]:
        rest = [c for c in free if c is not owner and not c.is_row_names]
        for columns in [chosen] if chosen else _groups(rest, table):
            layout = Layout("neighbors", owner, columns, request)
            yield _by_id_or_row(layout) if owner is usual else _without_strays(layout)
        for column in chosen or rest:
            if owner and (split := split_joined(column, owner.cells)):
                yield Layout("neighbors", owner, [split], request)

    yield from (usual_layouts := list(layouts(usual)))
    if named:
        return
    others = _likeliest_ids(free if table.is_named else [] if request.ids else _first_cells(table))
    others = [c for c in others if c is not usual and _is_nearly_distinct(c)]
    if table.is_named or (others and not any(it.evidence.overlaps for it in usual_layouts)):
        yield from chain.from_iterable(map(layouts, others))


def _is_nearly_distinct(column: Column) -> bool:
    """A few repeats pass, so that they get reported and do not change the reading."""
    if pa.types.is_integer(column.cells.type) and not column.cells.null_count:
        # Integers are cheap enough for a sample in which near neighbours surely repeat.
        return count_distinct(top := column.cells[:200_000].to_numpy()) >= 0.9 * len(top)
    top = column.cells[:20_000]
    return len(top.unique()) >= 0.9 * len(top)


def _usual_owner(table: Table, request: Request) -> Column | None:
    """The column that names the rows whatever they list: by its name, or by standing first."""
    if table.bare or not table.columns:
        return None
    first, *rest = table.without() or table.columns
    has_names = table.is_named or table.columns[0].is_row_names
    found = find_id_column(table, request) if has_names else None
    if found and not (found.is_row_names and found.counts_rows):
        return found
    if not rest or first.is_list or not first.may_hold_ids or not _is_nearly_distinct(first):
        return found
    if table.is_named:
        is_apart = family(first.name) != family(rest[0].name)
        is_apart &= first.role in (None, "id", "source")
    elif first.dtype == "text":
        is_apart = (request.ids is None and not found) or rest[0].dtype == "whole"
    else:
        # A row number before its list is a harmless self loop, unless the list has one of its own.
        numbers = np.array([float(cell) for cell in first.sample if is_whole(str(cell))])
        is_counter = first.counts_rows and (rest[0].counts_rows or rest[0].dtype == "text")
        is_apart = is_counter or not fit_rows(numbers, len(table))
    return first if is_apart else found


def _first_cells(table: Table) -> list[Column]:
    """Rows without names may each start with their own id, as a search returns them."""
    first = (table.without() or table.columns)[0]
    if first.is_list and table.bare and first.counts.all() and len(first) > 20:
        first = replace(first, cells=taken(first.cells, first.starts), lengths=None)
    return [] if first.counts_rows else [first]


def _groups(columns: list[Column], table: Table) -> Iterator[list[Column]]:
    """Each column of lists, and the plain columns that may together be a list."""
    rest = columns[-1:] if table.raggedness else []
    columns = [c for c in columns if c.may_hold_ids and c not in rest]
    # Of pairs, the first half is the neighbour, even if the values are whole numbers too.
    columns = [column for column in columns if not column.name.endswith(".value")]
    yield from ([column] for column in columns if column.is_list)
    families = runs_of(column for column in columns if not column.is_list)
    runs, loose = [run for run in families if run[1:]], [run[0] for run in families if not run[1:]]
    for group in [*runs, loose] if len(runs) > 1 else [[*(runs[0] if runs else ()), *loose]]:
        if group or rest:
            yield [*group, *rest]


def _by_id_or_row(layout: Layout) -> Layout:
    """Whole numbers are ids or row numbers, whichever makes the lists overlap more."""
    owner, given = layout.owner, layout.request.ids
    numeric = [column for column in layout.columns if column.is_numeric]
    if not numeric:
        return _without_strays(layout) if owner or given else layout
    by_row = _without_strays(replace(layout, columns=numeric, by_row=True))
    if owner is None and given is None:
        return by_row
    by_id = _without_strays(layout)
    rows, ids = by_row.evidence, by_id.evidence
    if rows.closure < 0.95 or ids.closure < 0.5:
        is_whole = owner is not None and owner.dtype == "whole" and not owner.is_row_names
        return by_id if ids.closure > rows.closure or (is_whole and rows.closure < 0.95) else by_row
    if (rows.overlaps or ids.overlaps) and rows.support != ids.support:
        return by_row if rows.support > ids.support else by_id
    return by_row if owner is None or (owner.is_row_names and owner.counts_rows) else by_id


def _without_strays(layout: Layout) -> Layout:
    """Without the plain columns that do not link as the others do, such as a title or a count."""
    columns, width = layout.columns, len(layout.columns)
    names = [family(column.name) for column in columns]
    run = Counter(names).most_common(1)[0][0] if len(set(names)) < width else None
    is_loose = np.array([n != run or not c.is_named for n, c in zip(names, columns, strict=True)])
    is_loose &= [not column.is_list for column in columns]
    if width < 2 or not is_loose.any() or not layout.evidence.closure:
        return layout
    evidence = layout.evidence
    closure = evidence.by_place(evidence.closing, width)
    is_stray = closure < 0.1 * np.nanmax(closure)
    is_count = np.array([column.is_numeric and column.is_named for column in columns]) & is_loose
    if is_count.any() and evidence.beats_chance():
        rates = evidence.by_place(evidence.is_supported, width)
        chance, typical = evidence.chance / len(evidence), np.nanpercentile(rates, 75)
        is_stray |= is_count & ~(rates >= chance + (typical - chance) / 4)
    elif run is not None:
        is_stray |= is_count
    kept = [c for c, is_out in zip(columns, is_stray & is_loose, strict=True) if not is_out]
    return replace(layout, columns=kept) if 0 < len(kept) < width else layout
