"""The one test of whether some columns are links: they close on themselves, and they overlap."""

from dataclasses import dataclass
from functools import cached_property
from math import isqrt, sqrt

import numpy as np


def rows_to_sample(n: int, width: int) -> int:
    """Among the first 10√n rows, each column links about 100 pairs, in whatever order they are."""
    return min(n, max(20_000 // width, min(10 * isqrt(n), 500_000 // width), 10))


@dataclass(frozen=True)
class Evidence:
    """The links of the first rows, less self loops and padding, grouped by source."""

    sources: np.ndarray
    targets: np.ndarray
    places: np.ndarray
    """Each link's place in its row."""
    closing: np.ndarray
    """For each link, 0 if it leads to no row that was seen, else 1 over the share that was seen."""

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def closure(self) -> float:
        """The share of the links that lead to a row."""
        return min(float(self.closing.sum()) / max(len(self), 1), 1)

    @cached_property
    def listers(self) -> int:
        return count_distinct(self.sources)

    @property
    def reach(self) -> float:
        """Distinct targets for each distinct source. Codes and counts take few values."""
        return count_distinct(self.targets) / max(self.listers, 1)

    @cached_property
    def repeats(self) -> int:
        return len(self) - count_distinct(_keys(self.sources, self.targets))

    @cached_property
    def is_supported(self) -> np.ndarray:
        return _supported(self.sources, self.targets)

    @cached_property
    def support(self) -> int:
        return int(self.is_supported.sum())

    @cached_property
    def chance(self) -> int:
        """The support that is left when the targets are shuffled, which keeps hubs as they are."""
        shuffled = np.random.default_rng(0).permutation(self.targets)
        return int(_supported(self.sources, shuffled).sum())

    def beats_chance(self, handicap: int = 0) -> bool:
        margin = min(self.chance, (len(self) - self.chance) / 2) + 3 * sqrt(self.chance + 1)
        return self.support > self.chance + margin + handicap

    @cached_property
    def overlaps(self) -> bool:
        """Correlated measurements beat chance too, but only by repeating about as often."""
        # A handful of codes that all rows share would beat a shuffle, which repeats them.
        is_varied = self.reach * self.listers**2 > 2 * len(self) > 20 * self.repeats
        return is_varied and self.beats_chance(10 * self.repeats)

    def by_place(self, weights: np.ndarray, width: int) -> np.ndarray:
        """The mean of a number for each link, at each place. NaN where there is no link."""
        counts = np.bincount(self.places, minlength=width)
        return (np.bincount(self.places, weights, width) / np.where(counts, counts, np.nan))[:width]


def count_distinct(values: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(values)))) + bool(len(values))


def _keys(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return (sources.astype(np.int64) << 32) + targets


def _supported(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Whether each link i → j is returned, or j also lists the next vertex that i lists."""
    keys = np.r_[np.sort(_keys(sources, targets)), np.iinfo(np.int64).max]

    def is_listed(others: np.ndarray) -> np.ndarray:
        wanted = _keys(targets, others)
        return (keys[np.searchsorted(keys, wanted)] == wanted) & (targets != others)

    has_next = np.roll(sources, -1) == sources
    return is_listed(sources) | (has_next & is_listed(np.roll(targets, -1)))
