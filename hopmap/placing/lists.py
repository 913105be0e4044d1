"""Lists of old vertices, and how the members of a list list each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from hopmap.runtime.kernels import in_parallel, kernel

_BATCH_ENTRIES = 2**18


@dataclass(frozen=True)
class Batch:
    """Lists of one length."""

    members: np.ndarray
    """(lists, length) rows of the old result."""
    distances: np.ndarray | None
    owners: np.ndarray
    """The old row whose own list each is, or −1."""

    def take(self, order: np.ndarray) -> Self:
        """The entries of each list that a row of `order` names."""
        lengths = None if self.distances is None else np.take_along_axis(self.distances, order, 1)
        return type(self)(np.take_along_axis(self.members, order, 1), lengths, self.owners)


@dataclass(frozen=True)
class Lists:
    """Lists of any length, end to end, which run from near to far if `ranked`."""

    indptr: np.ndarray
    members: np.ndarray
    distances: np.ndarray | None
    ranked: bool

    @classmethod
    def of(cls, links: csr_array, ranks: np.ndarray | None, distances: np.ndarray | None) -> Self:
        """`ranks` and `distances` are aligned with the entries of `links`."""
        indptr, members = links.indptr.astype(np.int32), links.indices.astype(np.int32)
        if ranks is None:
            return cls(indptr, members, None, False)
        order = np.empty(len(members), np.int32)
        order[np.repeat(indptr[:-1], np.diff(indptr)) + ranks] = np.arange(len(members))
        return cls(indptr, members[order], None if distances is None else distances[order], True)

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.indptr)

    def batches(
        self, rows: np.ndarray, longest: int, *, are_old: bool = False
    ) -> Iterator[tuple[np.ndarray, Batch]]:
        """The lists of `rows` that are not empty, each cut to `longest`, and whose they are."""
        lengths = np.minimum(self.indptr[rows + 1] - self.indptr[rows], longest)
        for length in np.unique(lengths[lengths > 0]):
            alike = rows[lengths == length]
            for some in np.array_split(alike, -(-len(alike) * int(length) // _BATCH_ENTRIES)):
                entries = self.indptr[some, None] + np.arange(length)
                distances = None if self.distances is None else self.distances[entries]
                owners = some.astype(np.int32) if are_old else np.full(len(some), -1, np.int32)
                yield some, Batch(self.members[entries], distances, owners)

    def overlap(self, batch: Batch) -> np.ndarray:
        """(4, lists, length) shares, for each member j of each list:

        0. of the vertices that j lists, those in the list;
        1. the same, counting the list's nearer members for more;
        2. of the list, those who list j;
        3. the same for the vertices that j lists, on average.

        An old row is hidden from the lists of others, as a new one is. Time: O(k²) a list.
        """
        shares = np.zeros((4, *batch.members.shape))
        old = self.indptr, self.members, self.ranked
        work = batch.members.size * len(self.members) // len(self.indptr)
        in_parallel(
            _overlap, len(batch.owners), *old, batch.members, batch.owners, shares, work=work
        )
        return shares

    def central_first(self, batch: Batch) -> Batch:
        """A stand-in for an unknown order: nearer members share more with the rest of the list."""
        batch = batch.take(np.argsort(batch.members, axis=1))
        return batch.take(np.argsort(-self.centrality(batch), axis=1, kind="stable"))

    def centrality(self, batch: Batch) -> np.ndarray:
        return self.overlap(batch)[[0, 2, 3]].sum(axis=0)


@kernel
def _overlap(
    start: int,
    stop: int,
    indptr: np.ndarray,
    listed: np.ndarray,
    ranked: bool,
    members: np.ndarray,
    owners: np.ndarray,
    shares: np.ndarray,
) -> None:
    n, length = len(indptr) - 1, members.shape[1]
    nearness, mentions = np.zeros(n, np.int32), np.zeros(n, np.int32)
    stops = np.empty(length, np.int64)
    for row in range(start, stop):
        for slot, j in enumerate(members[row]):
            nearness[j], stops[slot] = length - slot, indptr[j + 1]
            # Hiding the owner shortens a list, so the others lose their farthest to match.
            if ranked and owners[row] not in listed[indptr[j] : indptr[j + 1]]:
                stops[slot] = max(stops[slot] - 1, indptr[j])
            for other in listed[indptr[j] : stops[slot]]:
                mentions[other] += 1
        for slot, j in enumerate(members[row]):
            seen, inside, weighted, mentioned = 0, 0, 0, 0
            for other in listed[indptr[j] : stops[slot]]:
                if other != owners[row]:
                    seen += 1
                    inside += int(nearness[other] > 0)
                    weighted += int(nearness[other])
                    mentioned += int(mentions[other])
            seen = max(seen, 1)
            shares[0, row, slot] = inside / seen
            shares[1, row, slot] = weighted / (seen * length)
            shares[2, row, slot] = mentions[j] / length
            shares[3, row, slot] = mentioned / (seen * length)
        for j in members[row]:
            nearness[j] = 0
            for other in listed[indptr[j] : indptr[j + 1]]:
                mentions[other] = 0
