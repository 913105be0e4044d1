"""Takes the layout that the evidence supports. Where two remain, or none, the caller is asked."""

from enum import IntEnum

import numpy as np

from hopmap.errors import InvalidInput, listed
from hopmap.reading.column import Column, is_whole
from hopmap.reading.kinds.adjacency import holds_adjacency, matrix_layout
from hopmap.reading.kinds.candidates import edge_layouts, list_layouts
from hopmap.reading.kinds.evidence import Layout
from hopmap.reading.kinds.points import are_sparse, point_layout
from hopmap.reading.names import role_of, says_only, words_of
from hopmap.reading.request import Request
from hopmap.reading.table import Table


class Grade(IntEnum):
    NONE = 0
    CLOSES = 1
    """What is listed has rows, but the lists are too few or too random to overlap."""
    NAMED = 2
    """The names say plainly that these are links, and the data do not speak against it."""
    OVERLAPS = 3


def choose_layout(table: Table, request: Request) -> Layout:
    options, kind = request.options, request.options.kind
    if kind is None and (options.source_column or options.target_column):
        target = table.find(options.target_column, "target_column")
        kind = "neighbors" if target and target.is_list else "edges"
    if kind == "adjacency" or (kind is None and holds_adjacency(table, request)):
        return matrix_layout(table, request)
    if not (kind or options.id_column or table.is_named or request.known):
        _refuse_edges_or_grid(table)
    graphs = list(list_layouts(table, request)) if kind in (None, "neighbors") else []
    graphs = [layout for layout in graphs if kind or _could_be_meant(layout)]
    # Any two columns of lists that overlap would make edges that do, but explain fewer cells.
    is_settled = kind or options.key or (options.id_column and not request.known)
    if kind == "edges" or not (is_settled or Grade.OVERLAPS in map(_grade, graphs)):
        graphs += [it for it in edge_layouts(table, request) if kind or _could_be_meant(it)]
    graph = _best(graphs, table)
    if graph and (kind or (graph.first.is_list and _grade(graph) == Grade.OVERLAPS)):
        return graph
    if kind == "neighbors" and table.bare:
        return Layout(kind, None, table.columns, request, by_row=True)
    points = point_layout(table, request) if kind in (None, "points") else None
    if graph and _is_preferred(graph, points):
        return graph
    # Scores beside ids that lead nowhere are no cloud of points either.
    has_end = kind is None and any(c.role in ("source", "target") for c in table.columns)
    has_end = has_end or (graph is not None and not graph.is_numeric)
    if points is None or (has_end and all(column.role == "value" for column in points.columns)):
        wanted = {"edges": "a source and a target", None: "points or links"}.get(kind, kind)
        raise InvalidInput(
            f"the columns {listed(table.columns)} do not hold {wanted}; check the delimiter, set "
            "kind, or name the ends of the links as source_column and target_column"
        )
    return points


def _refuse_edges_or_grid(table: Table) -> None:
    """The pixels of a shape overlap as a graph's edges do, so no evidence tells them apart."""
    columns = table.without()
    if any(column.dtype != "whole" for column in table.columns):
        return
    widths = sum(column.head(1000).counts for column in columns)
    is_spread = table.raggedness or not any(column.is_list for column in columns)
    is_narrow = is_spread and max(np.mean(widths == 2), np.mean(widths == 3)) >= 0.9
    if is_narrow or (table.bare and table.rows == 2):
        raise InvalidInput(
            "two or three unnamed runs of whole numbers could be edges, or points on a grid; "
            "set kind=edges or kind=points (or kind=neighbors, for lists of row numbers)"
        )


def _could_be_meant(layout: Layout) -> bool:
    first, owner, known = layout.first, layout.owner, layout.request.known
    if layout.kind == "edges" and owner:
        is_place = all(end.role == "coordinate" and end.is_numeric for end in (owner, first))
        is_alike = bool(known) or owner.is_numeric == first.is_numeric
        return not is_place and (is_alike or not _is_named(layout))
    return first.is_list or (len(layout.columns) > 1 and (layout.is_run or not known))


def _is_named(layout: Layout) -> bool:
    owner, first = layout.owner, layout.first
    if not all(says_only(column.name) == "target" for column in layout.columns):
        return False
    if layout.kind == "neighbors" or owner is None:
        return (first.is_list or not layout.is_numeric) and layout.evidence.reach >= 0.1
    # A lone `target` is what machine learning predicts, and `rec_1` is part of a list.
    is_end = first.name.casefold() != "target" and not first.name[-1].isdigit()
    return says_only(owner.name) == "source" or (owner.role == "id" and is_end)


def _grade(layout: Layout) -> Grade:
    evidence, owner = layout.evidence, layout.owner
    is_varied = evidence.repeats <= 0.6 * evidence.links
    # One link from each row is a list's first column, or a parent, more often than it is a graph.
    if evidence.closure >= 0.25 and evidence.overlaps and evidence.links > evidence.listers:
        return Grade.OVERLAPS
    if is_varied and _is_named(layout):
        return Grade.NAMED
    if evidence.closure < 0.25 or evidence.reach < 0.1:
        return Grade.NONE
    if not layout.is_numeric or layout.request.known:
        return Grade(is_varied)
    # Any small whole numbers are among the row numbers, but only links span them without repeats.
    highest = _highest([owner]) if owner and not layout.by_row else layout.first.rows
    spans = evidence.closure >= 0.9 and _highest(layout.columns) >= 0.9 * (highest - 1)
    rows_per_repeat = 50 if layout.first.is_named else 4
    return Grade(spans and rows_per_repeat * evidence.repeats <= evidence.listers)


def _highest(columns: list[Column]) -> float:
    cells = (str(cell) for column in columns[:5] for cell in column.sample)
    return max((float(cell) for cell in cells if is_whole(cell)), default=0)


def _best(layouts: list[Layout], table: Table) -> Layout | None:
    if len(layouts) < 2:
        return next(iter(layouts), None)

    def rank(layout: Layout) -> tuple:
        ends = [layout.owner, layout.first] if layout.kind == "edges" else layout.columns[:1]
        roles = [end.role for end in ends if end]
        hints = "value" not in roles, roles.count("source") + roles.count("target")
        is_list = layout.kind == "neighbors" and (layout.width > 1 or layout.first.is_list)
        return _grade(layout), is_list, layout.evidence.closure >= 0.25, *hints

    def merit(layout: Layout) -> tuple:
        # The titles of both ends make the same graph as their ids.
        last_word = "".join(words_of(layout.first.name)[-1:])
        return layout.evidence.support * layout.evidence.overlaps, role_of(last_word) == "id"

    top = max(map(rank, layouts))
    tied = [layout for layout in layouts if rank(layout) == top]
    best = max(tied, key=merit)
    # Equal support means the same graph. Without support, the first two columns are the ends.
    if top[0] == Grade.OVERLAPS:
        tied = [it for it in tied if it.evidence.support != best.evidence.support]
    elif best.kind == "edges" or not (top[0] or best.request.options.kind):
        return best
    if rivals := {it.first for it in tied if table.is_named} - {*best.columns, best.owner}:
        option = "key" if best.kind == "neighbors" else "target_column"
        names = listed([best.first, *sorted(rivals, key=str)])
        raise InvalidInput(f"{names} could each hold the neighbours; choose one as {option}")
    return best


def _is_preferred(graph: Layout, points: Layout | None) -> bool:
    """Whether a table that could be either is the graph. Raises if that stays open."""
    grade, first, known = _grade(graph), graph.first, graph.request.known
    source = graph.owner if graph.kind == "edges" else None
    if points is None:
        return bool(grade or graph.evidence.closure >= 0.25 or graph.by_row or known)
    others = points.width - sum(c in points.columns for c in [graph.owner, *graph.columns])
    if known and grade == Grade.CLOSES and graph.is_numeric:
        # A few rows show no overlap, and a row should read alike in any batch.
        fits = points.width == known.point_columns or (source and points.width > 4)
        return (source and source.role == "source") or not fits
    if not grade or (source and source.is_distinct and grade != Grade.NAMED and not known):
        return False
    if grade > Grade.CLOSES or not graph.is_numeric:
        room = 3 * graph.width + 5 if grade > Grade.CLOSES else graph.width + 2
        if others <= room and not (source and points.first.is_list):
            return True
    else:
        is_run = graph.is_run and not any(are_sparse(first, c) for c in points.columns)
        is_hinted = first.role == "id" or not first.is_named if source else is_run
        if is_hinted and others <= graph.width + 2 and first.role != "coordinate":
            return True
        if graph.evidence.repeats or others > 1 or (points.owner and source):
            return False
    raise InvalidInput(
        f"{listed(graph.columns, 3)} could hold neighbours, or {listed(points.columns, 3)} "
        f"could be coordinates; set kind={graph.kind} or kind=points"
    )
