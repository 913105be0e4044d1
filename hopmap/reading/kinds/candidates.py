"""The layouts of lists and of edges that the types of a table's columns allow."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations, pairwise

import numpy as np

from hopmap.errors import InvalidInput
from hopmap.reading.column import Column
from hopmap.reading.kinds.cell_lists import split_joined
from hopmap.reading.kinds.evidence import Layout
from hopmap.reading.names import family
from hopmap.reading.request import Request
from hopmap.reading.table import Table, runs_of

_MOST_ID_COLUMNS = 10


def _id_columns(table: Table, request: Request) -> list[Column]:
    """The few plain columns that may hold ids, in their own order. None of n1, n2, n3... does."""
    columns = [c for c in table.columns if c.may_hold_ids and not c.is_list]
    if table.is_named and request.options.kind != "edges":
        columns = [c for run in runs_of(columns) if len(run) < 3 for c in run]
    if request.known:
        # Ranks and classes are among numbered vertices by chance, and few rows cannot show it.
        columns = [c for c in columns if c.role not in ("value", "label", "coordinate")]
    columns.sort(key=lambda c: (c.role not in ("source", "target", "id"), c.is_numeric))
    return sorted(columns[:_MOST_ID_COLUMNS], key=table.columns.index)


def edge_layouts(table: Table, request: Request) -> Iterator[Layout]:
    options, columns = request.options, _id_columns(table, request)
    source = table.find(options.source_column, "source_column")
    target = table.find(options.target_column, "target_column")
    if source and source is target:
        raise InvalidInput(f"{source} cannot be both the source and the target; choose two")
    # A pandas index is the source only where nothing else can be, as after `explode`.
    plain = [column for column in columns if not column.is_row_names]
    if len(plain) > 1 and (columns[0] in plain or columns[0].is_distinct):
        columns = plain
    if not table.is_named and options.kind == "edges" and (table.bare or len(columns) < 2):
        columns = table.without()[:2]

    def lateness(end: Column) -> tuple[bool, ...]:
        return end is target, end is not source, end.role == "target", end.role != "source"

    for ends in combinations(dict.fromkeys([*columns, *filter(None, (source, target))]), 2):
        if {source, target} <= {*ends, None}:
            first, second = sorted(ends, key=lateness)
            yield Layout("edges", first, [second], request)
            if request.known and table.is_named and not (source or target):
                yield Layout("edges", second, [first], request)


def list_layouts(table: Table, request: Request) -> Iterator[Layout]:
    options = request.options
    chosen = table.find_run(options.key or options.target_column, "key")
    free = replace(table, columns=[column for column in table.columns if column not in chosen])
    named = table.find(options.source_column or options.id_column, "id_column")
    usual = named or _usual_owner(free, request)

    def layouts(owner: Column | None) -> Iterator[Layout]:
        rest = [column for column in free.without() if column is not owner]
        for columns in [chosen] if chosen else _groups(rest, table):
            layout = Layout("neighbors", owner, columns, request)
            yield _by_id_or_row(layout) if owner is usual else _without_strays(layout)
        ids = request.known.ids if request.known else owner and owner.cells
        for column in (chosen or rest) if ids else ():
            if split := split_joined(column, ids):
                yield Layout("neighbors", owner, [split], request)

    yield from (usual_layouts := list(layouts(usual)))
    if named or request.known:
        return
    lone = (run[0] for run in runs_of(_id_columns(free, request)) if len(run) == 1)
    others = filter(_is_nearly_distinct, lone) if table.is_named else _first_cells(table, request)
    others = [column for column in others if column is not usual]
    if table.is_named or (others and not any(it.evidence.overlaps for it in usual_layouts)):
        yield from chain.from_iterable(map(layouts, others))


def _is_nearly_distinct(column: Column) -> bool:
    """A few repeats pass, so that they get reported and do not change the reading."""
    top = column.cells[:20_000]
    return len(top.unique()) >= 0.9 * len(top)


def _usual_owner(table: Table, request: Request) -> Column | None:
    """The column that names the rows whatever they list: by its name, or by standing first."""
    if table.bare or not table.columns:
        return None
    first, *rest = table.without() or table.columns
    has_names = table.is_named or table.columns[0].is_row_names
    found = table.find_ids(None) if has_names else None
    if found and not (found.is_row_names and found.counts_rows):
        return found
    if not rest or first.is_list or not first.may_hold_ids or not _is_nearly_distinct(first):
        return found
    if table.is_named:
        is_apart = family(first.name) != family(rest[0].name)
        is_apart &= first.role in (None, "id", "source")
    elif request.known:
        is_apart = Layout("neighbors", None, [first], request).evidence.closure <= 0.25
        is_apart |= first.dtype != rest[0].dtype or (first.counts_rows and first.rows > 2)
    elif first.dtype == "text":
        is_apart = (request.ids is None and not found) or rest[0].dtype == "whole"
    elif first.counts_rows:
        # A row number before its list is a harmless self loop, unless the list has one of its own.
        is_apart = rest[0].counts_rows or rest[0].dtype == "text"
    else:
        is_apart = first.head(20_000).integers(strict=False).max() > table.rows
    return first if is_apart else found


def _first_cells(table: Table, request: Request) -> list[Column]:
    """Rows without names may each start with their own id, as a search returns them."""
    first = (table.without() or table.columns)[0]
    is_array = table.bare and first.counts.all() and first.rows > 20
    if request.ids or not first.may_hold_ids or (first.is_list and not is_array):
        return []
    for part in (first.head(2000), first):
        cells = part.cells.take(part.counts.cumsum() - part.counts)
        if (ids := replace(part, cells=cells, lengths=None)).counts_rows or not ids.is_distinct:
            return []
    return [ids]


def _groups(columns: list[Column], table: Table) -> Iterator[list[Column]]:
    """Each column of lists, and the plain columns that may together be a list."""
    rest = columns[-1:] if table.raggedness else []
    # A run of values starts with whole numbers if each vertex is its own first neighbour.
    own = [a for a, b in pairwise(columns) if b.dtype == "real" and len(set(a.sample)) == 1]
    columns = [c for c in columns if c.may_hold_ids and (c.is_list or c not in own)]
    # Of pairs, the first half is the neighbour, even if the values are whole numbers too.
    columns = [c for c in columns if c not in rest and not c.name.endswith(".value")]
    yield from ([column] for column in columns if column.is_list)
    families = runs_of(column for column in columns if not column.is_list)
    runs, loose = [run for run in families if run[1:]], [run[0] for run in families if not run[1:]]
    for group in [*runs, loose]:
        if group or (rest and not runs):
            yield [*group, *rest]


def _by_id_or_row(layout: Layout) -> Layout:
    """Whole numbers are ids or row numbers, whichever makes the lists overlap more."""
    owner, request = layout.owner, layout.request
    numeric = [column for column in layout.columns if column.is_numeric]
    if not numeric or request.known:
        return _without_strays(layout) if owner or request.ids or request.known else layout
    by_row = _without_strays(replace(layout, columns=numeric, by_row=True))
    if owner is None and request.ids is None:
        return by_row
    by_id = _without_strays(layout)
    rows, ids = by_row.evidence, by_id.evidence
    if rows.closure < 0.95 or ids.closure < 0.5:
        is_whole = owner is not None and owner.dtype == "whole" and not owner.is_row_names
        return by_id if ids.closure > rows.closure or (is_whole and rows.closure < 0.95) else by_row
    if (rows.overlaps or ids.overlaps) and rows.support != ids.support:
        return by_row if rows.support > ids.support else by_id
    closes_better = (rows.links, rows.closure) > (ids.links, ids.closure)
    is_unnamed = owner is None or (owner.is_row_names and owner.counts_rows)
    return by_row if closes_better or is_unnamed else by_id


def _without_strays(layout: Layout) -> Layout:
    """Without the plain columns that do not link as the others do, such as a title or a count."""
    columns, width = layout.columns, len(layout.columns)
    is_whole = layout.is_run and layout.first.is_named
    if width < 2 or is_whole or not (evidence := layout.evidence).closure:
        return layout
    closure = evidence.by_place(evidence.closing, width)
    is_stray = closure < 0.1 * np.nanmax(closure)
    is_count = np.array([column.is_numeric and column.is_named for column in columns])
    if evidence.surplus > 0:
        rates = evidence.by_place(evidence.is_supported, width)
        chance, typical = evidence.chance / evidence.links, np.nanpercentile(rates, 75)
        is_stray |= is_count & ~(rates >= chance + (typical - chance) / 4)
    kept = [c for c, is_out in zip(columns, is_stray, strict=True) if c.is_list or not is_out]
    return replace(layout, columns=kept) if 0 < len(kept) < width else layout
