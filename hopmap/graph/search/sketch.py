"""Points on as few principal axes as keep their neighbours on a shortlist."""

import numpy as np

from hopmap.graph.search.shortlists import lifted
from hopmap.runtime.threads import thread_map

_RECALL = 0.997
_AXES_AT_ONCE = 16
_SAMPLE, _BATCH = 10_000, 2048


def sketched(
    points: np.ndarray, rows: np.ndarray, near: np.ndarray, k: int, width: int
) -> np.ndarray:
    """`points` and their sketch are `lifted`.

    `near` lists the points around each of `rows`, nearest first, and is far wider than a shortlist.
    The norms keep what the axes drop, which is nearly at right angles from point to point.
    """
    columns = points.shape[1] - 2
    # The projection has its own cost, so it must drop a good part of the columns.
    counts = np.arange(2 * _AXES_AT_ONCE, 3 * columns // 4, _AXES_AT_ONCE)
    if not len(counts):
        return points
    some = points[:: len(points) // _SAMPLE + 1, :-2]
    axes = np.linalg.eigh(some.T @ some)[1][:, ::-1][:, : counts[-1]].copy()

    def recall(i: int) -> np.ndarray:
        others = points[near[i]]
        terms = (others[:, :-2] @ axes) * (points[rows[i], :-2] @ axes)
        scores = others[:, -1:] - 2 * terms.cumsum(axis=1)[:, counts - 1]
        return (scores[:k] < np.sort(scores, axis=0)[width - 1]).mean(axis=0)

    enough = counts[np.mean(thread_map(recall, range(len(rows))), axis=0) >= _RECALL]
    if not len(enough):
        return points
    axes, sketch = axes[:, : enough[0]].copy(), np.empty((len(points), enough[0] + 2), np.float32)

    def project(start: int) -> None:
        batch = points[start : start + _BATCH]
        sketch[start : start + _BATCH] = lifted(batch[:, :-2] @ axes, batch[:, -1])

    thread_map(project, range(0, len(points), _BATCH))
    return sketch
