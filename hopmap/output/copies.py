"""Equal points are one vertex, and the lists of a result name only the first of their rows."""

import numpy as np

from hopmap.output.columns import Heading
from hopmap.output.saved import SavedResult
from hopmap.stages import Role


def is_copy(result: SavedResult, rows: slice) -> np.ndarray:
    """A copy has its vertex's in-degree, although no list names it."""
    offsets = result.table("graph")["incoming"].chunk(0)[rows].offsets.to_numpy()
    in_degree: np.ndarray = result.vertices["in_degree"][rows].to_numpy()
    return (np.diff(offsets) == 0) & (in_degree > 0)


def original_of(result: SavedResult, row: int) -> int | None:
    """The row that lists name in place of a copy. None if `row` is no such copy."""
    if not is_copy(result, slice(row, row + 1))[0]:
        return None
    table, lists = result.vertices, result.lists(row)
    findings = table.select(
        [field.name for field in table.schema if Heading.of(field).role is Role.MEASURE]
    )
    # The original lists the same neighbours, so each of them is listed by it.
    for other in sorted(result.listed_by(lists["row"][0].as_py())["row"].to_pylist()):
        if other >= row:
            break
        if findings.slice(other, 1) == findings.slice(row, 1) and result.lists(other) == lists:
            return int(other)
    return None
