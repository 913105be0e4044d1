"""A way to read a table, and the one test of links: they close on themselves, and they overlap."""

from dataclasses import dataclass
from functools import cached_property
from math import isqrt, sqrt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopmap.options import Kind
from hopmap.reading.column import MISSING, Column, joined, rows_of
from hopmap.reading.ids import PADDING, Index, as_ids, number_anew, numbered
from hopmap.reading.names import family
from hopmap.reading.request import Request


class Evidence:
    """What the links of the first rows show, less self loops and padding."""

    def __init__(self, places: np.ndarray, ends: tuple, closing: np.ndarray) -> None:
        """`closing` is 0 where a link leads to no row that was seen, else 1 over the share seen."""
        links = np.flatnonzero((ends[1] != PADDING) & (ends[1] != ends[0]))
        links = links[np.argsort(ends[0][links], kind="stable")]
        codes = pc.dictionary_encode(np.r_[ends[0][links], ends[1][links]]).indices
        sources, targets = np.reshape(codes, (2, -1)).astype(np.int64)
        self.closing, self.places = closing[links], places[links]
        self.links, self.listers = len(links), len(pc.unique(sources))
        self.closure = min(float(self.closing.sum()) / max(self.links, 1), 1)
        # Codes and counts take few values, and so reach few targets for each source.
        self.reach = len(pc.unique(targets)) / max(self.listers, 1)
        self.repeats = self.links - len(pc.unique((sources << 32) + targets))
        self.is_supported, odds = _supported(sources, targets)
        self.support, self.chance = int(self.is_supported.sum()), float(odds.sum())
        # Chance must be doubled or its misses halved, and beaten by four standard deviations.
        # Returned links come in pairs, which doubles the variance.
        noise = 4 * sqrt(2 * float(odds @ (1 - odds)) + 1)
        margin = max(min(self.chance, (self.links - self.chance) / 2), noise)
        self.surplus = self.support - self.chance - margin
        # Correlated measurements beat chance too, but only by repeating about as often.
        self.overlaps = self.surplus > 10 * self.repeats and self.links > 10 * self.repeats

    def by_place(self, weights: np.ndarray, width: int) -> np.ndarray:
        """The mean of a number for each link, at each place in a row. NaN where none stands."""
        counts = np.bincount(self.places, minlength=width)
        return (np.bincount(self.places, weights, width) / np.where(counts, counts, np.nan))[:width]


def _supported(sources: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each link i → j is returned, or j also lists the next vertex that i lists.

    Also the chance of that among random links with the same degrees (Chung and Lu).
    """
    others = np.stack([sources, np.roll(targets, -1)])
    is_asked = others != targets
    is_asked[1] &= np.roll(sources, -1) == sources
    is_link = pc.is_in(((targets << 32) + others).ravel(), pa.array((sources << 32) + targets))
    out_degree, in_degree = (np.bincount(end, minlength=2 * len(end)) for end in (sources, targets))
    odds = is_asked * (out_degree[targets] * in_degree[others] / max(len(targets), 1)).clip(max=1)
    return (np.reshape(is_link, others.shape) & is_asked).any(axis=0), 1 - (1 - odds).prod(axis=0)


@dataclass(eq=False)
class Layout:
    kind: Kind
    owner: Column | None
    """The column that names each row, or the source of each edge."""
    columns: list[Column]
    """The coordinates, the matrix, the lists, or the target of each edge."""
    request: Request
    by_row: bool = False
    """The lists hold row numbers, and not ids."""

    def __post_init__(self) -> None:
        columns, self.first = self.columns, self.columns[0]
        # How many cells of a row it explains, besides the id.
        self.width = max(sum(len(column.cells) for column in columns) // self.first.rows, 1)
        self.is_numeric = all(column.is_numeric for column in columns)
        self.is_run = len({family(column.name) for column in columns}) == 1
        # What stands for no neighbour, unless it is the id of a row.
        fillers = ("0", "-") if self.kind == "neighbors" else ()
        self.padding = ("-1", "", *fillers, *(MISSING if columns[1:] or self.is_numeric else ()))

    @property
    def evidence(self) -> Evidence:
        return max(self.evidence_by_base, key=lambda evidence: evidence.support)

    @cached_property
    def evidence_by_base(self) -> list[Evidence]:
        """For ids, or for rows counted from 0 and, if that could be, from 1."""
        n, known, given = self.first.rows, self.request.known, self.request.ids
        # Among the first 10√n rows, each column links about 100 pairs, in whatever order they are.
        top = min(n, max(20_000 // self.width, min(10 * isqrt(n), 500_000 // self.width), 10))
        lists = joined([column.head(top) for column in self.columns])
        rows = rows_of(lists.counts)
        places = np.arange(len(rows)) - rows.searchsorted(rows)
        if self.by_row:
            numbers = lists.integers(strict=False).astype(np.int64).clip(-2, 2**31)
            bases = [np.where(numbers == n, PADDING, numbers), np.maximum(numbers - 1, PADDING)]
            closing, count = (numbers >= 0) & (numbers <= n), 1 + (numbers.all() or n in numbers)
            return [Evidence(places, (rows, targets), closing) for targets in bases[:count]]
        cells = as_ids(lists, strict=False)
        if known:
            targets, _ = known.number(cells, self.padding)
            return [Evidence(places, (PADDING - 1 - rows, targets), targets < len(known.ids))]
        if self.owner:
            sources, index = number_anew(as_ids(self.owner.head(top), strict=False))
        else:
            sources, index = np.arange(top), Index(given[:top] if given else numbered(top))
        targets, _ = index.number(cells, self.padding)
        return [Evidence(places, (sources[rows], targets), (targets < len(index.ids)) * n / top)]
