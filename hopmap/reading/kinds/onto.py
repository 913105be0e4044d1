"""The layout of new rows that list known vertices.

A few rows give no evidence of overlap, and a row should read alike in any batch. So the names and
the types of the columns decide, and failing those, which of them hold known ids.
"""

from hopmap.errors import InvalidInput, listed
from hopmap.reading.column import Column
from hopmap.reading.kinds.candidates import free_columns
from hopmap.reading.kinds.cell_lists import split_joined
from hopmap.reading.kinds.layout import Layout
from hopmap.reading.kinds.points import point_layout
from hopmap.reading.names import says_only, words_of
from hopmap.reading.request import Request
from hopmap.reading.table import Table, runs_of

_SAMPLED_ROWS = 200
_PLACE_WORDS = frozenset({"position", "pos", "order", "slot"})


def layout_onto(table: Table, request: Request) -> Layout:
    kind = request.options.kind
    graph = None if kind == "points" else _links(table, request)
    if graph and (kind or _is_stated(graph, request)):
        return graph
    points = point_layout(table, request) if kind in (None, "points") else None
    if graph and not (points and _is_likelier(points, graph)):
        return graph
    if points is None:
        raise InvalidInput(
            f"none of the columns {listed(table.columns)} holds {kind or 'coordinates or ids'}; "
            "check the delimiter, or name them as source_column and target_column"
        )
    return points


def _is_stated(graph: Layout, request: Request) -> bool:
    owner, first = graph.owner, graph.columns[0]
    # A lone `target` is what machine learning predicts.
    is_target = says_only(first.name, "target") and first.name.casefold() != "target"
    is_source = owner is not None and says_only(owner.name, "source")
    return bool(
        request.options.target_column or is_target or (is_source and graph.evidence.closure)
    )


def _is_likelier(points: Layout, graph: Layout) -> bool:
    """Small whole coordinates are row numbers too, but a list does not repeat them."""
    known = graph.request.known
    evidence, fits = graph.evidence, bool(known and points.width == known.point_columns)
    if not graph.is_numeric:
        return evidence.closure < 0.5 and (fits or points.width > 2)
    is_beside_points = graph.kind == "edges" and points.width > 4
    has_repeats = evidence.repeats > len(evidence) / 5
    return fits or is_beside_points or has_repeats or evidence.closure < 0.5


def _links(table: Table, request: Request) -> Layout | None:
    options = request.options
    owner = table.find(options.source_column or options.id_column, "source_column")
    targets = table.find_run(options.target_column or options.key, "target_column")
    free = [
        column
        for column in free_columns(table, request)
        if column is not owner and column not in targets
        if column.may_hold_ids and column.role not in ("value", "label", "coordinate")
    ]
    if table.is_named:
        plain = [column for column in free if not column.is_list]
        owner = owner or next((column for column in plain if column.role == "source"), None)
        rest = [column for column in free if column is not owner]
        targets = targets or _named_targets(rest, request, has_owner=owner is not None)
        others = [column for column in plain if column not in targets]
        owner = owner or min(others, key=lambda c: (c.role != "id", c.counts_rows), default=None)
    else:
        if owner is None and len(free) > 1 and _starts_with_owner(table, free, request):
            owner, *free = free
        is_long = options.kind == "edges" or (owner and len(free) < 3 and not owner.is_distinct)
        targets = targets or (free[:1] if is_long else free)
    if not targets or not all(column.may_hold_ids for column in targets):
        return None
    is_long = owner is not None and len(targets) == 1 and not targets[0].is_list
    if options.kind == "edges" and not is_long:
        return None
    kind = options.kind or ("edges" if is_long else "neighbors")
    return Layout(kind, owner, targets, request)


def _named_targets(columns: list[Column], request: Request, *, has_owner: bool) -> list[Column]:
    """A column of lists, a run such as n1, n2..., or else one plain column."""
    plain = (c for c in columns if not c.is_row_names and _PLACE_WORDS.isdisjoint(words_of(c.name)))
    runs = runs_of(plain)
    if not any(_lists_known(run, request) for run in runs):
        for column in columns[0 if has_owner else 1 :]:
            if request.known and (split := split_joined(column, request.known.ids)):
                return [split]

    def merit(run: list[Column]) -> tuple[bool, ...]:
        is_list, role = len(run) > 1 or run[0].is_list, run[0].role
        is_later = has_owner or run is not runs[0]
        return _lists_known(run, request), is_list, role == "target", is_later, role == "id"

    return max(runs, key=merit, default=[])


def _starts_with_owner(table: Table, columns: list[Column], request: Request) -> bool:
    first = columns[0]
    if request.options.kind == "edges" or first.is_row_names:
        return True
    if request.ids is not None or first.is_list or (table.bare and request.options.kind):
        return False
    if first.is_numeric and first.counts_rows and len(first) > 2:
        return True
    return first.dtype != columns[1].dtype or not _lists_known([first], request)


def _lists_known(columns: list[Column], request: Request) -> bool:
    top = [column.head(_SAMPLED_ROWS) for column in columns]
    return Layout("neighbors", None, top, request).evidence.closure > 0.25
