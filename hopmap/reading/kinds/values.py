"""Finds the value of each link, such as a distance, a score or a rank."""

from collections.abc import Callable

import numpy as np

from hopmap.errors import InvalidInput, listed
from hopmap.reading.column import Column, joined, rows_of
from hopmap.reading.kinds.layout import Layout
from hopmap.reading.request import Request
from hopmap.reading.table import Table, runs_of

Run = list[Column]

_SAMPLED_ROWS = 2000


def find_values(
    table: Table, layout: Layout, given: Column | None, request: Request
) -> tuple[Run, np.ndarray | None]:
    """The columns with a value for each link, and those values. `given` came apart from `table`."""
    options = request.options
    if not request.keeps_values:
        return [], None
    run = [given] if given else table.find_run(options.distance_key, "distance_key")
    run = run or _likeliest(_candidates(table, layout), layout, request)
    try:
        if not run:
            option = "distances" if options.distance_key is None else "distance_key"
            raise InvalidInput(
                f"{option}={getattr(options, option)} needs a distance for each edge, and the "
                "input has none; add them and name them in distance_key, or leave the option out"
            )
        if not _is_aligned(run, layout):
            raise InvalidInput(
                f"the neighbours and {listed(run)} differ in shape; give a distance for each"
            )
        values = (run[0] if len(run) == 1 else joined(run)).numbers()
    except InvalidInput as error:
        if request.needs_values:
            raise
        if run:
            request.note(f"Ignored the values: {str(error).partition(';')[0]}.")
        return [], None
    request.note(f"Took the values from {listed(run)}.")
    return run, values


def _is_aligned(run: Run, layout: Layout) -> bool:
    if layout.kind == "edges":
        return len(run) == 1 and len(run[0].cells) == len(layout.columns[0])
    return np.array_equal(sum(c.counts for c in run), sum(c.counts for c in layout.columns))


def _candidates(table: Table, layout: Layout) -> list[Run]:
    columns = [c for c in table.without(layout.owner, *layout.columns) if c.is_numeric]
    runs = runs_of(columns) if layout.kind == "neighbors" else [[column] for column in columns]
    return [run for run in runs if _is_aligned(run, layout)]


def _likeliest(runs: list[Run], layout: Layout, request: Request) -> Run:
    """Values that tell nearness rise or fall along each list."""

    def named(*words: str) -> Callable[[Run], bool]:
        return lambda run: any(word in run[0].name.casefold() for word in words)

    tests = [lambda run: _is_monotone(run, layout), named("dist"), named("sim", "score", "weight")]
    reals = [run for run in runs if run[0].dtype == "real"]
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
    try:
        steps = np.diff(lists.numbers().astype(np.float64).clip(-1e300, 1e300))
    except InvalidInput:
        return False
    owner = layout.owner if layout.kind == "edges" else None
    sources = owner.cells[:_SAMPLED_ROWS].to_numpy() if owner else rows_of(lists.counts)
    steps = steps[sources[1:] == sources[:-1]]
    fewer, more = sorted([(steps > 0).sum(), (steps < 0).sum()])
    return bool(fewer < 0.02 * more)
