"""A map that starts from an earlier one, and gives way only as far as the graph has changed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hopmap.aligning.earlier import Earlier
from hopmap.embedding import stage
from hopmap.embedding.recall import neighbor_recall
from hopmap.embedding.sharpening import sharpen
from hopmap.embedding.summary import EmbeddingSummary
from hopmap.embedding.superposing import local_offset, superposed, superposed_by_component
from hopmap.embedding.tsne import tsne
from hopmap.findings import Findings
from hopmap.graph.structure import Graph, entry_rows, with_data
from hopmap.runtime.progress import Progress, portion, unreported
from hopmap.section import Caveat
from hopmap.solvers.arrangement import set_aside
from hopmap.solvers.diffusion import diffused

# Chosen on runs of nightly changes to real data, as in `benchmarks.reuse`.
_LEAST_RECALL = 0.92
"""As a share of a fresh map's."""
_LEAST_KEPT = 0.2
"""A vertex that keeps less of its list has no place to hold to."""
_LEAST_SETTLED = 0.1
_NEGLIGIBLE_MOVES = (0.02, 0.06)
"""The median and the ninth decile, as shares of the map's radius."""
_MOBILITY_POWERS = (1.0, 0.3)

_REDRAWN = Caveat(
    code="map_redrawn",
    message="Too much has changed for the earlier map to serve, so this is a new one.",
)


def run(found: Findings, earlier: Earlier, progress: Progress) -> EmbeddingSummary:
    """Take the stillest of several maps that keeps nearly as many neighbours as a fresh one."""
    before = earlier.column("embedding")
    if before is None:
        return stage.run(found, progress)
    summary = stage.run(found, portion(progress, 0, 0.45))
    graph, fresh = stage.as_lists(found.graph), found.columns["embedding"]
    known = np.isfinite(before[:, 0])
    settled, change = _compare_lists(graph, earlier, known)
    if found.options.embedding_method not in ("auto", earlier.section("embedding")["method"]):
        change = np.ones(graph.n)
    hold = _Hold(graph, before, settled, change)
    if settled.sum() > max(1, _LEAST_SETTLED * known.sum()) and hold.spread:
        is_new = graph.component_means(known)[graph.component] == 0
        for layout in hold.maps(fresh, summary.method, portion(progress, 0.45, 1)):
            layout = set_aside(layout, is_new)
            recall = neighbor_recall(graph, layout, seed=found.options.seed)
            if recall >= _LEAST_RECALL * summary.recall:
                found.columns["embedding"] = layout
                return summary.model_copy(update={"recall": recall})
    found.columns["embedding"] = superposed(fresh, before, known)
    found.warnings.append(_REDRAWN)
    return summary


def _compare_lists(
    graph: Graph, earlier: Earlier, known: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Who is still among old neighbours, and the share of each vertex's list that is new."""
    sources, targets = earlier.rows[entry_rows(graph.arcs)], earlier.rows[graph.arcs.indices]
    is_old = (sources >= 0) & (targets >= 0)
    is_kept = is_old & (earlier.result.graph[sources, targets] > 0)
    old, kept = (with_data(graph.arcs, each).sum(axis=1) for each in (is_old, is_kept))
    settled = known & (kept >= _LEAST_KEPT * old)
    return settled, np.where(settled, (graph.out_degree - kept) / graph.out_degree.clip(1), 1)


@dataclass(frozen=True)
class _Hold:
    graph: Graph
    before: np.ndarray
    settled: np.ndarray
    change: np.ndarray

    @property
    def spread(self) -> float:
        return float(np.linalg.norm(self.before[self.settled].std(axis=0)))

    def maps(self, fresh: np.ndarray, method: str, progress: Progress) -> Iterator[np.ndarray]:
        """From the stillest to the freest."""
        graph, before, settled = self.graph, self.before, self.settled
        whole = superposed(fresh, before, settled)
        guide = superposed_by_component(graph, whole, before, settled)
        if method == "tsne":
            guide = self._tsne_from_before(guide, portion(progress, 0, 0.7))
        else:
            # A true shape comes out much the same each time, and is best left as it is.
            untouched = (graph.component_means(self.change) == 0)[graph.component, None]
            for layout in filter(self._is_still, (whole, guide)):
                yield np.where(untouched, before, layout)
        yield from self._towards(guide, is_sharpened=method == "tsne")
        yield guide

    def _is_still(self, layout: np.ndarray) -> bool:
        moves = np.linalg.norm(layout - self.before, axis=1)[self.settled]
        return all(np.quantile(moves / self.spread, (0.5, 0.9)) < _NEGLIGIBLE_MOVES)

    def _tsne_from_before(self, fresh: np.ndarray, progress: Progress) -> np.ndarray:
        """A fresh t-SNE map may arrange the groups otherwise, so this one starts as before."""
        graph, before, settled = self.graph, self.before, self.settled
        start = np.where(settled[:, None], before, fresh + local_offset(fresh, before, settled))
        # A far group would be pushed farther by each run in a row.
        center = fresh.mean(axis=0)
        reach, own = (
            np.linalg.norm(each - center, axis=1, keepdims=True) for each in (fresh, start)
        )
        drawn_in = center + (start - center) * reach.max() / own.clip(reach.max())
        layout = tsne(graph, drawn_in, arranged=True, progress=progress)
        linked = graph.sizes[graph.component] > 1
        if not (settled & linked).any():
            return start
        return np.where(linked[:, None], superposed(layout, before, settled & linked), start)

    def _towards(self, guide: np.ndarray, *, is_sharpened: bool) -> Iterator[np.ndarray]:
        """Each vertex goes as far towards `guide` as the lists around it have changed.

        So a region that did not change stays, and none is left stale by many small changes.
        """
        graph, before, settled = self.graph, self.before, self.settled
        give = diffused(graph.union, self.change, 3)[:, None]
        stays = settled[:, None] & (give < 0.5)
        follows = guide + (1 - give) * local_offset(guide, before, settled)
        layout = np.where(stays, before + give * (guide - before), follows)
        if not is_sharpened:
            yield layout
        for power in _MOBILITY_POWERS:
            mobility = np.where(stays, give**power, 1)[:, 0]
            sharp = sharpen(graph, layout, unreported, mobility=mobility)
            # Sharpening also swells each group, which run after run would close the gaps.
            swelling = local_offset(layout, sharp, np.ones(graph.n, bool))
            yield sharp - (give > 0) * (1 - give) * swelling
