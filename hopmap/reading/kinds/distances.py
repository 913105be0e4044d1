"""Finds the columns of a table that hold the distances."""

from contextlib import suppress

import numpy as np

from hopmap.errors import InvalidInput
from hopmap.reading.column import Column
from hopmap.reading.context import Reading, listed
from hopmap.reading.kinds.lists import Lists
from hopmap.reading.roles import family, is_automatic
from hopmap.reading.table import Table


def find_values(
    table: Table,
    taken: list[Column | None],
    sources: np.ndarray,
    lists: Lists | None,
    reading: Reading,
) -> tuple[list[Column], np.ndarray | None]:
    """The columns with a value for each link, and those values. Edges have no `lists`."""

    def values_of(columns: list[Column]) -> np.ndarray:
        return columns[0].numbers() if lists is None else _matching_values(Lists(columns), lists)

    if reading.wants_distances:
        columns = _find_distances(table, taken, reading)
        return columns, values_of(columns)
    if not reading.keeps_values:
        return [], None
    groups: dict[object, list[Column]] = {}
    for column in table.without(*taken, *table.label_columns(reading)):
        if column.items.is_numeric:
            is_spread = lists is not None and len(lists.columns) > 1
            groups.setdefault(family(column.name) if is_spread else column, []).append(column)
    found = []
    for columns in groups.values():
        with suppress(InvalidInput):
            found.append((columns, values_of(columns)))
    if len(found) > 1:
        links = np.flatnonzero(sources <= np.median(sources[:2000]))[:20_000]
        links = links[np.argsort(sources[links], kind="stable")]
        found = [pair for pair in found if _is_monotone(pair[1][links], sources[links])] or found
    for word in ("dist", "sim", "score", "weight", "rank"):
        found = [pair for pair in found if word in pair[0][0].name.casefold()] or found
    if len(found) != 1:
        return [], None
    reading.note(f"Took the values from {listed(c.name for c in found[0][0])}.")
    return found[0]


def _is_monotone(values: np.ndarray, sources: np.ndarray) -> bool:
    is_inner = sources[1:] == sources[:-1]
    rises, falls = (values[1:] > values[:-1])[is_inner], (values[1:] < values[:-1])[is_inner]
    return bool(min(rises.sum(), falls.sum()) < 0.02 * max(rises.sum(), falls.sum()))


def _find_distances(table: Table, taken: list[Column | None], reading: Reading) -> list[Column]:
    """One column, or a family such as dist_1, dist_2..."""
    free = table.without(*taken, *table.label_columns(reading))
    if (key := reading.options.distance_key) is not None:
        relatives = [c for c in free if family(c.name) == key.casefold().rstrip("_")]
        fields = [c for c in free if c.name.endswith(f".{key}")]
        is_exact = any(column.name == key for column in table.columns)
        return (not is_exact and (relatives or fields)) or [table.find(key, "distance_key")]
    numeric = [c for c in free if c.items.is_numeric and "rank" not in c.name.casefold()]
    words = ("sim", "score") if reading.options.distances == "similarity" else ("dist",)
    named = [c for c in numeric if any(word in c.name.casefold() for word in words)]
    found = named or [c for c in numeric if c.items.nature == "real"] or numeric
    if not found:
        raise no_distances(reading)
    is_family = len({family(c.name) for c in found}) == 1 and not is_automatic(found[0].name)
    if len(found) > 1 and not is_family:
        raise InvalidInput(
            f"{listed(c.name for c in found)} could each be the distances; give one as distance_key"
        )
    if is_family:
        found = [column for column in numeric if family(column.name) == family(found[0].name)]
    reading.note(f"Took the distances from {listed(c.name for c in found)}.")
    return found


def no_distances(reading: Reading) -> InvalidInput:
    option = "distances" if reading.options.distance_key is None else "distance_key"
    return InvalidInput(
        f"{option}={getattr(reading.options, option)} needs a distance for each edge, and the "
        "input has none; add them and name them in distance_key, or leave the option out"
    )


def _matching_values(distances: Lists, lists: Lists) -> np.ndarray:
    if not np.array_equal(distances.rows, lists.rows):
        have, need = (np.sum([c.lengths for c in part.columns], 0) for part in (distances, lists))
        raise InvalidInput(
            f"{lists.columns[0].locate(int(np.argmax(have != need)))}: the neighbours and the "
            "distances differ in number or layout; give one distance for each neighbour"
        )
    return distances.numbers
