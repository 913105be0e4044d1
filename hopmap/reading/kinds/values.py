"""Finds the value of each link, such as a distance, a score or a rank."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from hopmap.errors import InvalidInput, listed
from hopmap.reading.column import Column, joined, rows_of
from hopmap.reading.ids import PADDING
from hopmap.reading.kinds.evidence import Layout
from hopmap.reading.request import Request
from hopmap.reading.table import Table, runs_of

Run = Sequence[Column]

_SAMPLED_ROWS = 2000


def find_values(
    table: Table, layout: Layout, sources: np.ndarray | None, targets: np.ndarray, request: Request
) -> np.ndarray | None:
    """A finite value for each link, if there is one. The `sources` of lists are their rows."""
    rest = table.without(layout.owner, *layout.columns)
    run = (table.values or _likeliest(rest, layout, request)) if request.keeps_values else []
    request.note_ignored(table.columns, [layout.owner, *layout.columns, *run], "column")
    if not run:
        return None
    try:
        if not _is_aligned(run, layout):
            raise InvalidInput(f"the neighbours and {listed(run)} differ in shape; give one each")
        values = (column := joined(run)).numbers()
        if (is_faulty := ~np.isfinite(values) & (targets != PADDING)).any():
            is_loop = targets == (rows_of(column.counts) if sources is None else sources)
            is_faulty &= ~is_loop | bool(request.known)
            remedy = "fill it in, drop that edge, or set distances=ignore"
            column.refuse_any(is_faulty, "is no finite distance", remedy)
    except InvalidInput as error:
        if request.needs_values:
            raise
        request.note(f"Ignored the values: {str(error).partition(';')[0]}.")
        return None
    request.note(f"Took the values from {listed(run)}.")
    return values


def _is_aligned(run: Run, layout: Layout) -> bool:
    values, links = (reduce(np.add, [c.counts for c in side]) for side in (run, layout.columns))
    return np.array_equal(values, links)


def _likeliest(columns: list[Column], layout: Layout, request: Request) -> Run:
    """Values that tell nearness rise or fall along each list."""

    def named(*words: str) -> Callable[[Run], bool]:
        return lambda run: any(word in run[0].name.casefold() for word in words)

    columns = [column for column in columns if column.is_numeric]
    runs = runs_of(columns) if layout.kind == "neighbors" else [[column] for column in columns]
    runs = [run for run in runs if _is_aligned(run, layout)]
    reals = [run for run in runs if run[0].dtype == "real"]
    tests = [lambda run: _is_monotone(run, layout), named("dist"), named("sim", "score", "weight")]
    tests += [lambda run: reals == [run], named("rank")]
    if request.needs_values:
        runs = [run for run in runs if not named("rank")(run)]
        tests.insert(0, tests[2 if request.options.distances == "similarity" else 1])
    elif request.known and not request.known.has_distances:
        # Only the order can be used, and a few rows may not show which way a score runs.
        tests.insert(0, named("rank"))
    for test in tests:
        runs = list(filter(test, runs)) or runs if len(runs) > 1 else runs
    if len(runs) > 1 and request.needs_values:
        names = listed(run[0] for run in runs)
        raise InvalidInput(f"{names} could each be the distances; give one as distance_key")
    return runs[0] if len(runs) == 1 else []


def _is_monotone(run: Run, layout: Layout) -> bool:
    lists = joined([column.head(_SAMPLED_ROWS) for column in run])
    steps = np.diff(lists.numbers(strict=False).astype(np.float64).clip(-1e300, 1e300))
    owner = layout.owner if layout.kind == "edges" else None
    sources = owner.cells[:_SAMPLED_ROWS].to_numpy() if owner else rows_of(lists.counts)
    steps = steps[sources[1:] == sources[:-1]]
    fewer, more = sorted([(steps > 0).sum(), (steps < 0).sum()])
    return bool(fewer < 0.02 * more)
