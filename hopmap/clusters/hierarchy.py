"""Partitions at every resolution, from parts as small as a list up to whole components."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from hopmap.clusters.communities import moved, outside_weight, without_gaps
from hopmap.graph.structure import entry_rows
from hopmap.runtime.progress import Progress
from hopmap.solvers.multigrid import contracted

# Of each level's cost over the next one's. Parts grow by somewhat less.
_COST_RATIO = 2.2
# A vertex with less of its weight outside its part all but never gains by leaving it.
_RESTLESS = 0.35
_TINY = 1e-3


@dataclass(frozen=True, kw_only=True, eq=False)
class Level:
    """A partition. Arrays have a row for each part, and the mean vertex weighs 1."""

    cost: float
    size: np.ndarray
    volume: np.ndarray
    """The weight of its vertices' links."""
    section: np.ndarray
    """The weight of a cut through its middle."""
    boundary: np.ndarray
    """The weight of the links that leave it."""
    heaviest_cut: np.ndarray
    nearest: np.ndarray
    """The part across the heaviest cut, or itself if no link leaves it."""
    means: np.ndarray
    """Of each of the vertices' `values`: over the part, and then over its boundary."""
    successor: np.ndarray
    """For each part of the level below, or each vertex, the part that it joined, or −1."""
    movers: np.ndarray
    """The vertices that did not follow their parts, with `destinations`."""
    destinations: np.ndarray


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Arrays that pass in and out have a row for each part of each level, finest level first."""

    weights: csr_array
    levels: list[Level]

    def stacked(self, field: str) -> np.ndarray:
        return np.concatenate([getattr(level, field) for level in self.levels])

    @cached_property
    def size(self) -> np.ndarray:
        return self.stacked("size")

    @cached_property
    def _spans(self) -> list[slice]:
        bounds = np.cumsum([0, *(len(level.size) for level in self.levels)])
        return [slice(*pair) for pair in pairwise(bounds)]

    @cached_property
    def parent(self) -> np.ndarray:
        """The part that each became. −1 at the top, and where its vertices went their own ways."""
        upper = zip(self.levels[1:], self._spans[1:], strict=True)
        below = [np.where(each.successor < 0, -1, each.successor + at.start) for each, at in upper]
        return np.concatenate([*below, np.full(len(self.levels[-1].size), -1)])

    @cached_property
    def nearest(self) -> np.ndarray:
        spans = zip(self.levels, self._spans, strict=True)
        return np.concatenate([level.nearest + span.start for level, span in spans])

    def partitions(self) -> Iterator[np.ndarray]:
        """The part of each vertex, level by level. Keeping all would take n log n memory."""
        part = np.arange(len(self.levels[0].successor))
        for level, span in zip(self.levels, self._spans, strict=True):
            part = level.successor[part]
            part[level.movers] = level.destinations
            yield part + span.start

    def mean_of_children(self, values: np.ndarray) -> np.ndarray:
        """By vertex, over the parts that each was made of. The finest keep their own values."""
        slot, count = self.parent + 1, len(values) + 1
        total = np.bincount(slot, self.size, count)[1:]
        weighted = np.bincount(slot, self.size * values, count)[1:]
        return np.where(total > 0, weighted / total.clip(1), values)

    def best_inside(self, score: np.ndarray) -> np.ndarray:
        """The highest mean score, by vertex, of smaller parts that together make up each part."""
        inside = np.zeros(len(score))
        for level, (lower, span) in zip(self.levels[1:], pairwise(self._spans), strict=True):
            slot, size = level.successor + 1, self.size[lower]
            best = np.maximum(score[lower], inside[lower])
            inside[span] = np.bincount(slot, size * best)[1:] / np.bincount(slot, size)[1:]
        return inside

    def best_cover(self, score: np.ndarray) -> np.ndarray:
        """Which parts to take so that each vertex is in one, and their mean score is highest."""
        wins = score >= self.best_inside(score)
        is_lost = self.parent < 0
        is_lost[self._spans[-1]] = False
        return wins & ~is_lost & (self.most_around(wins | is_lost) == 0)

    def most_around(self, values: np.ndarray) -> np.ndarray:
        """The highest of `values`, or 0, among the larger parts that each lies in."""
        values, most = np.append(values, 0), np.zeros(len(values) + 1)
        for span in reversed(self._spans):
            most[span] = np.maximum(values[self.parent[span]], most[self.parent[span]])
        return most[:-1]


def build_hierarchy(
    weights: csr_array, values: np.ndarray, *, k: float, progress: Progress
) -> Hierarchy:
    """Optimise modularity at ever lower cost, each time from the partition before.

    Parts join as in Louvain (Blondel and others, 2008), and then single vertices move, so that
    every cut runs where the graph is thinnest. `values` is (m, n). Time: O(edges) a level.
    """
    n, levels = weights.shape[0], list[Level]()
    degree = weights.sum(axis=1).astype(float)
    part = np.arange(n, dtype=np.int32)
    cuts, volume, cost = weights, degree, 0.5 * _COST_RATIO / k
    while cuts.nnz:
        cost /= _COST_RATIO
        alone = np.arange(len(volume), dtype=np.int32)
        joined = moved(cuts, volume, alone, cost=cost, sweeps=4)
        joined = without_gaps(joined)[joined]
        if (count := int(joined.max()) + 1) == len(volume):
            continue
        section = _joined_sections(cuts, levels[-1], joined) if levels else None
        followed = joined[part]
        outside = outside_weight(weights, followed)
        restless = outside > _RESTLESS * degree if levels else np.zeros(n, bool)
        part = moved(weights, degree, followed, cost=cost, sweeps=2, restless=restless)
        movers, number = np.flatnonzero(part != followed), without_gaps(part, count)
        part, rim = number[part], outside > 0
        rim[weights[movers].indices] = True
        cuts, volume = contracted(weights, part, rim), np.bincount(part, degree)
        boundary, (heaviest, nearest) = cuts.sum(axis=1), heaviest_cuts(cuts)
        levels.append(
            Level(
                cost=cost,
                size=np.bincount(part),
                volume=volume,
                # A cut through a clique takes half of its links, each of which has two ends.
                section=(volume - boundary) / 4 + _TINY
                if section is None
                else section[number >= 0],
                boundary=boundary,
                heaviest_cut=heaviest,
                nearest=nearest,
                means=_means(values, followed, degree, outside)[number >= 0],
                successor=number[joined],
                movers=movers.astype(np.int32),
                destinations=part[movers],
            )
        )
        progress(1 - np.log(len(volume)) / np.log(n))
    return Hierarchy(weights, levels)


def heaviest_cuts(cuts: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each part's heaviest cut and the part across it, or 0 and itself."""
    rows, heaviest = entry_rows(cuts), np.zeros(cuts.shape[0], np.float32)
    np.maximum.at(heaviest, rows, cuts.data)
    nearest, entries = np.arange(len(heaviest)), np.flatnonzero(cuts.data == heaviest[rows])
    nearest[rows[entries]] = cuts.indices[entries]
    return heaviest, nearest


def _joined_sections(cuts: csr_array, below: Level, joined: np.ndarray) -> np.ndarray:
    """What a cut between halves would weigh, were they linked as tightly as the parts that joined.

    A crumb that joins a large part tells little, so there the large part's own section prevails.
    """
    volume, section = below.volume, below.section
    total = np.bincount(joined, volume) + _TINY
    within = np.bincount(joined, below.boundary - outside_weight(cuts, joined)).clip(0) / 2
    balance = 2 - 2 * np.bincount(joined, (volume + _TINY) ** 2) / total**2
    trust = balance.clip(0, 1)
    inherited = np.bincount(joined, (volume + _TINY) * np.log(section)) / total
    return np.exp(trust * np.log(within / balance.clip(_TINY) + _TINY) + (1 - trust) * inherited)


def _means(
    values: np.ndarray, part: np.ndarray, degree: np.ndarray, outside: np.ndarray
) -> np.ndarray:
    """With no boundary, the second mean equals the first."""
    part, means = part.astype(np.intp), []
    for weight in (degree + _TINY, outside + _TINY * (degree + _TINY)):
        total = np.bincount(part, weight)
        means += [np.bincount(part, weight * row) / total for row in values]
    return np.array(means).T
