"""Approximate search that goes on until a sample, with exact answers, has its neighbours.

Cells find the near ones cheaply. In many dimensions the last few are scattered over a large share
of the cells, and NN-descent reaches them sooner.
"""

import numpy as np

from hopmap.graph.search.cells import Cells, probes_needed
from hopmap.graph.search.descent import Descent
from hopmap.graph.search.kmeans import cell_centers
from hopmap.graph.search.scan import Scan, rerank
from hopmap.graph.search.sketch import sketched
from hopmap.runtime.progress import Progress, portion

_PROMISED_RECALL = 0.98
_AIMED_RECALL = 0.987
"""By cells alone. It leaves room for the sketch, and for the error of the sample."""
_RECALL_FOR_DESCENT = 0.935
"""From which descent reaches the promise on sentence embeddings."""
_STALLED = 0.8
"""A round of descent that leaves this share of the missing neighbours is the last for now."""
_WIDE, _CIRCLE = 4, 1.6
"""The length of the sample's exact lists, and the size of descent's circles, in shortlists."""
_SAMPLE, _SKETCH_SAMPLE, _MOST_PAIRS = 1000, 200, 5000


def search_approximately(
    points: np.ndarray, k: int, *, seed: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray, float]:
    """Indices, distances and the share of true neighbours found for a sample of the points."""
    scan, n = Scan(points), len(points)
    indices, distances = np.empty((n, k), np.int32), np.full((n, k), np.inf)
    # Strays would rule the axes and the cells. They take no part in those, and are searched apart.
    usual, recall = np.delete(np.arange(n), scan.bulk.strays), 1.0
    if len(usual) > 2 * _WIDE * _width(k):
        search = _Search(scan, usual, k, np.random.default_rng(seed), portion(progress, 0, 0.3))
        if (reached := search.run(portion(progress, 0.3, 0.95))) is not None:
            indices[search.rows], distances[search.rows] = search.neighbors(slice(None))
            recall = reached
    if len(left := np.flatnonzero(np.isinf(distances[:, -1]))):
        indices[left], distances[left] = scan.of_rows(left, k, portion(progress, 0.95, 1))
    return indices, distances, recall


def _width(k: int) -> int:
    """Of a shortlist. The spare slots make up for the sketch, and give descent more to go on."""
    return k + 1 + max(k // 2, 10)


class _Search:
    """Among the `usual` rows of a scan's points. `rows` are those in the order of the cells."""

    def __init__(
        self, scan: Scan, usual: np.ndarray, k: int, rng: np.random.Generator, progress: Progress
    ) -> None:
        n, width, self._points, self._k = len(usual), _width(k), scan.points, k
        sample = rng.permutation(n)[:_SAMPLE]
        near, distances = scan.of_rows(usual[sample], _WIDE * width, portion(progress, 0, 0.3))
        near, self._true_radius = np.searchsorted(usual, near), distances[:, k - 1 : k]
        rough = scan.rough[usual] if n < len(scan.points) else scan.rough
        sketch = sketched(rough, sample[:_SKETCH_SAMPLE], near[:_SKETCH_SAMPLE], k, width)
        centers = cell_centers(sketch, min(round(2 * n**0.5), n // (2 * width)), rng)
        progress(0.6)
        pairs = rng.permutation([sample.repeat(k), near[:, :k].ravel()], axis=1)[:, :_MOST_PAIRS]
        circle = round(_CIRCLE * width)
        self._probes, self._descends = _plan(
            probes_needed(sketch, centers, pairs), n / len(centers), circle
        )
        self._cells = cells = Cells(sketch, centers, width, self._probes)
        self._descent = Descent(cells.points, cells.shortlists, circle)
        self.rows, self._sample = usual[cells.order], np.argsort(cells.order)[sample]

    def run(self, progress: Progress) -> float | None:
        """The recall that was reached. None if even all the cells do not keep the promise."""
        cells, missing, left = self._cells, np.inf, 0.4
        cells.probe(self._probes, portion(progress, 0, 1 - left))
        while True:
            recalls = (self.neighbors(self._sample)[1] <= self._true_radius * (1 + 1e-9)).mean(1)
            recall = float(recalls.mean())
            if recall - 2 * recalls.std() / len(recalls) ** 0.5 >= _PROMISED_RECALL:
                return recall
            report, left = portion(progress, 1 - left, 1 - left / 2), left / 2
            if self._descends and 1 - recall < _STALLED * missing:
                missing = 1 - recall
                self._descent.round(report)
            elif cells.probed < cells.count:
                missing = np.inf
                cells.probe(cells.probed * 3 // 2 + 1, report)
            else:
                return None

    def neighbors(self, chosen: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        """Indices and distances for some of `rows`. A distance is infinite where one is lacking."""
        shortlist = np.append(self.rows, -1).astype(np.int32)[self._cells.shortlists.rows[chosen]]
        return rerank(self._points, self.rows[chosen], shortlist, self._k)


def _plan(needed: np.ndarray, cell_size: float, circle: int) -> tuple[int, bool]:
    """How many cells to probe, and whether to go on by descent."""
    alone, first = np.quantile(needed, [_AIMED_RECALL, _RECALL_FOR_DESCENT], method="higher")
    # Its rounds together take as long as about this many comparisons for each point.
    descends = (alone - first) * cell_size > 2 * circle**2
    return int(first if descends else alone), bool(descends)
