"""Takes the layout that the evidence supports. Where two remain, or none, the caller is asked."""

from enum import IntEnum

import numpy as np

from hopmap.errors import InvalidInput, listed
from hopmap.reading.column import Column, is_whole
from hopmap.reading.kinds.adjacency import holds_adjacency, matrix_layout
from hopmap.reading.kinds.candidates import edge_layouts, list_layouts
from hopmap.reading.kinds.layout import Layout
from hopmap.reading.kinds.onto import layout_onto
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
    if request.known:
        return layout_onto(table, request)
    if kind is None and not (options.id_column or table.is_named):
        _refuse_edges_or_grid(table)
    graphs: list[Layout] = []
    if kind in (None, "neighbors"):
        graphs += list_layouts(table, request)
    graphs = [layout for layout in graphs if kind or _could_be_meant(layout)]
    # Any two columns of lists that overlap would make edges that do, but explain fewer cells.
    is_settled = kind or options.id_column or options.key or Grade.OVERLAPS in map(_grade, graphs)
    if kind == "edges" or not is_settled:
        graphs += [it for it in edge_layouts(table, request) if kind or _could_be_meant(it)]
    graph = _best(graphs, table, is_asked=kind is not None)
    if kind in ("neighbors", "edges"):
        if graph is None and kind == "neighbors" and table.bare:
            return Layout(kind, None, table.columns, request, by_row=True)
        if graph is None:
            wanted = "a source and a target" if kind == "edges" else "ids or row numbers"
            raise InvalidInput(
                f"kind={kind} needs {wanted}, and the columns are {listed(table.columns)}; check "
                "the delimiter, or name them as source_column and target_column"
            )
        return graph
    if graph and graph.columns[0].is_list and _grade(graph) == Grade.OVERLAPS:
        return graph
    points = point_layout(table, request)
    if graph and _is_preferred(graph, points):
        return graph
    # Scores beside ids that lead nowhere are no cloud of points either.
    has_end = kind is None and any(c.role in ("source", "target") for c in table.columns)
    has_end = has_end or (graph is not None and not graph.is_numeric)
    if points is None or (has_end and all(column.role == "value" for column in points.columns)):
        raise InvalidInput(
            f"none of the columns {listed(table.columns)} holds coordinates, or ids of the rows; "
            "check the delimiter, or set kind to points, edges or neighbors"
        )
    return points


def _refuse_edges_or_grid(table: Table) -> None:
    """The pixels of a shape overlap as a graph's edges do, so no evidence tells them apart."""
    columns = table.without()
    if any(column.dtype != "whole" for column in table.columns):
        return
    widths = sum(column.counts for column in columns)
    usual = int(np.median(widths))
    is_spread = table.raggedness or not any(column.is_list for column in columns)
    is_narrow = usual in (2, 3) and is_spread and np.mean(widths == usual) >= 0.9
    if is_narrow or (table.bare and len(table) == 2):
        raise InvalidInput(
            "two or three unnamed runs of whole numbers could be edges, or points on a grid; "
            "set kind=edges or kind=points (or kind=neighbors, for lists of row numbers)"
        )


def _could_be_meant(layout: Layout) -> bool:
    first, owner = layout.columns[0], layout.owner
    if layout.kind == "edges" and owner:
        is_alike = owner.is_numeric == first.is_numeric
        return owner.role != "coordinate" and (is_alike or not _is_named(layout))
    return len(layout.columns) > 1 or first.is_list


def _is_named(layout: Layout) -> bool:
    owner, first = layout.owner, layout.columns[0]
    if not all(says_only(column.name, "target") for column in layout.columns):
        return False
    if layout.kind == "neighbors" or owner is None:
        return (first.is_list or not layout.is_numeric) and layout.evidence.reach >= 0.1
    # A lone `target` is what machine learning predicts.
    is_label = first.name.casefold() == "target"
    return says_only(owner.name, "source") or (owner.role == "id" and not is_label)


def _grade(layout: Layout) -> Grade:
    evidence, owner = layout.evidence, layout.owner
    if evidence.closure >= 0.25 and evidence.overlaps:
        return Grade.OVERLAPS
    if _is_named(layout) and evidence.repeats <= 0.6 * len(evidence):
        return Grade.NAMED
    if evidence.closure < 0.25 or evidence.reach < 0.1:
        return Grade.NONE
    if not layout.is_numeric:
        return Grade(evidence.repeats <= 0.6 * len(evidence))
    # Any small whole numbers are among the row numbers, but only links span them without repeats.
    highest = _highest([owner]) if owner and not layout.by_row else len(layout.columns[0])
    spans = evidence.closure >= 0.9 and _highest(layout.columns) >= 0.9 * (highest - 1)
    rows_per_repeat = 50 if layout.columns[0].is_named else 4
    return Grade(spans and rows_per_repeat * evidence.repeats <= evidence.listers)


def _highest(columns: list[Column]) -> float:
    cells = (str(cell) for column in columns[:5] for cell in column.sample)
    return max((float(cell) for cell in cells if is_whole(cell)), default=0)


def _best(layouts: list[Layout], table: Table, *, is_asked: bool) -> Layout | None:
    if len(layouts) < 2:
        return next(iter(layouts), None)

    def rank(layout: Layout) -> tuple:
        ends = [layout.owner, layout.columns[0]] if layout.kind == "edges" else layout.columns[:1]
        roles = [end.role for end in ends if end]
        hints = "value" not in roles, roles.count("source") + roles.count("target")
        is_list = layout.kind == "neighbors" and (layout.width > 1 or layout.columns[0].is_list)
        return _grade(layout), is_list, layout.evidence.closure >= 0.25, *hints

    def merit(layout: Layout) -> tuple:
        # The titles of both ends make the same graph as their ids.
        last_words = "".join(words_of(layout.columns[0].name)[-1:])
        overlap = layout.evidence.support * layout.evidence.overlaps
        return overlap, role_of(last_words) == "id"

    top = max(map(rank, layouts))
    tied = [layout for layout in layouts if rank(layout) == top]
    best = max(tied, key=merit)
    # Equal support means the same graph. Without support, the first two columns are the ends.
    if top[0] == Grade.OVERLAPS:
        tied = [it for it in tied if it.evidence.support != best.evidence.support]
    elif best.kind == "edges" or not (top[0] or is_asked):
        return best
    rivals = {it.columns[0] for it in tied if table.is_named} - {*best.columns, best.owner}
    if rivals:
        option = "key" if best.kind == "neighbors" else "target_column"
        names = listed([best.columns[0], *sorted(rivals, key=str)])
        raise InvalidInput(f"{names} could each hold the neighbours; choose one as {option}")
    return best


def _is_preferred(graph: Layout, points: Layout | None) -> bool:
    """Whether a table that could be either is the graph. Raises if that stays open."""
    grade, first, owner = _grade(graph), graph.columns[0], graph.owner
    if points is None:
        return grade > Grade.NONE or graph.evidence.closure >= 0.25 or graph.by_row
    is_edges = graph.kind == "edges" and owner is not None
    if not grade or (is_edges and grade != Grade.NAMED and owner and owner.is_distinct):
        return False
    others = points.width - sum(c in points.columns for c in [owner, *graph.columns])
    if grade > Grade.CLOSES or not graph.is_numeric:
        room = 3 * graph.width + 5 if grade > Grade.CLOSES else graph.width + 2
        if others <= room:
            return True
        is_open = True
    else:
        is_run = graph.is_run and not any(are_sparse(first, c) for c in points.columns)
        is_hinted = first.role == "id" or not first.is_named if is_edges else is_run
        if is_hinted and others <= graph.width + 2 and first.role != "coordinate":
            return True
        is_open = not graph.evidence.repeats and others <= 1 and not (points.owner and is_edges)
    if is_open:
        raise InvalidInput(
            f"{listed(graph.columns, 3)} could hold neighbours, or {listed(points.columns, 3)} "
            f"could be coordinates; set kind={graph.kind} or kind=points"
        )
    return False
