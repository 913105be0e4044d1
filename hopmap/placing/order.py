"""The order of nearness within new lists that come with values."""

import numpy as np
from scipy.sparse import csr_array

from hopmap.errors import InvalidInput
from hopmap.graph.structure import entry_rows
from hopmap.placing.lists import Lists

_ROWS_READ, _LONGEST_READ = 500, 200
_STANDARD_ERRORS = 3


def ranks_by(links: csr_array, keys: np.ndarray, positions: np.ndarray | None) -> np.ndarray:
    """Each entry's place in its row by rising keys. Ties keep the order in which they came."""
    rows = entry_rows(links)
    order = np.lexsort((keys, rows) if positions is None else (positions, keys, rows))
    ranks = np.empty(links.nnz, np.int32)
    ranks[order] = np.arange(links.nnz) - links.indptr[rows]
    return ranks


def written_trend(links: csr_array, positions: np.ndarray | None) -> int:
    """1 if the values rise along every list as it was written, −1 if they fall, else 0."""
    if positions is None:
        return 0
    steps = _steps(links, positions)
    return int((steps > 0).any()) - int((steps < 0).any())


def are_ranks(links: csr_array) -> bool:
    """Whether the values count up within each list, but for the gaps that unknown ids leave."""
    if (links.data % 1).any():
        return False
    steps = _steps(links, ranks_by(links, links.data, None))
    return not len(steps) or bool(steps.min() == 1 and np.median(steps) <= 2)


def _steps(links: csr_array, order: np.ndarray | None) -> np.ndarray:
    """From each value to the next of its list."""
    values = links.data if order is None else Lists.of(links, order, links.data).distances
    assert values is not None
    return np.diff(values)[np.diff(entry_rows(links)) == 0]


def which_way(links: csr_array, positions: np.ndarray | None, old: Lists) -> int:
    """1 if values of unknown meaning grow with distance, and −1 if they fall.

    Unless they are ranks, or the order of the lists tells, the old graph does: nearer
    members share more with the rest of their list. Doubt is an error, so that no answer depends
    on the batch.
    """
    if are_ranks(links):
        return 1
    if trend := written_trend(links, positions):
        return trend
    if not _steps(links, positions).any():
        return 1
    lists = Lists.of(links, ranks_by(links, links.data, positions), None)
    falls = []
    for _, batch in lists.batches(np.flatnonzero(lists.lengths > 2)[:_ROWS_READ], _LONGEST_READ):
        centrality = old.centrality(batch)
        place = np.linspace(1, -1, centrality.shape[1])
        falls.append(((centrality - centrality.mean(axis=1, keepdims=True)) * place).ravel())
    fall = np.concatenate([[0.0], *falls])
    if abs(fall.sum()) <= _STANDARD_ERRORS * np.linalg.norm(fall):
        raise InvalidInput(
            "the links do not show whether a lower or a higher value is nearer; write each list "
            "nearest first, or set distances to plain (lower), similarity (higher) or ignore"
        )
    return 1 if fall.sum() > 0 else -1
