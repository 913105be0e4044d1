"""The neighbour graph that every stage works on, renumbered so that neighbours lie close."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import csr_array

from hopmap.graph.copies import near_heaps
from hopmap.graph.summary import FILTERED_KINDS, GraphKind
from hopmap.runtime.kernels import in_parallel, kernel

OUTWARD, INWARD, MUTUAL = 1, 2, 3
"""The data of `Graph.union` at (i, j): i lists j, j lists i, or both."""
ArcData = Literal["distances", "keys", "values"]
# Only two hubs could share more. It leaves room to double a count in 16 bits.
_MOST_SHARED = 2**15 - 1


@dataclass(frozen=True, kw_only=True, eq=False)
class Graph:
    """Who lists whom. Each weak component is a run of vertices, and the largest comes first."""

    arcs: csr_array
    """(n, n) int8 ones with sorted int32 indices; symmetric unless `directed`."""
    starts: np.ndarray
    """Component c is made of the vertices from starts[c] up to starts[c + 1]."""
    k: int
    directed: bool = True
    recovered: bool = False
    """The direction is an estimate: the input had none."""
    confirmed: bool = False
    """A layout bears that estimate out, so its arcs are sure enough to rank as given ones are."""
    log_volume: np.ndarray | None = None
    """Each vertex's d · log r, if that was estimated along with the direction."""
    distances: np.ndarray | None = None
    """The plain length of each arc."""
    ranks: np.ndarray | None = None
    """The place of each arc in its list, from 0 for the nearest, if that is known."""
    values: np.ndarray | None = None
    """An undirected input's own value for each arc, such as a weight."""
    trust: np.ndarray | None = None
    """How much each recovered arc's pair counts as evidence of the radii, from 0 to 1."""
    kind: GraphKind = "knn"
    points: np.ndarray | None = None
    """Coordinates whose Euclidean distances are `distances`."""
    counts: np.ndarray | None = None
    """How many equal input points each vertex stands for."""

    @property
    def n(self) -> int:
        return self.arcs.shape[0]

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def weights(self) -> np.ndarray:
        """How many input rows each vertex stands for."""
        return np.ones(self.n, np.int64) if self.counts is None else self.counts

    @property
    def out_degree(self) -> np.ndarray:
        return np.diff(self.arcs.indptr)

    @cached_property
    def in_degree(self) -> np.ndarray:
        return np.bincount(self.arcs.indices, minlength=self.n)

    @cached_property
    def component(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sizes), dtype=np.int32), self.sizes)

    @property
    def is_filtered(self) -> bool:
        return self.kind in FILTERED_KINDS

    @property
    def scale(self) -> np.ndarray:
        """Groups within which links tie the radii together: components, unless a threshold does."""
        return np.zeros(self.n, np.int32) if self.kind == "threshold" else self.component

    @property
    def has_list(self) -> np.ndarray:
        """Whether each vertex's list is known. Under a threshold, an unlinked vertex's is empty."""
        return (self.out_degree > 0) | ((self.in_degree == 0) & (self.kind == "threshold"))

    @cached_property
    def is_ordinary(self) -> np.ndarray:
        """Whether each vertex is clear of heaps of copies. If most are not, all count as clear."""
        clear = ~near_heaps(self.arcs, directed=self.directed)
        return clear if clear.mean() > 0.1 else np.ones(self.n, bool)

    @cached_property
    def union(self) -> csr_array:
        """Every linked pair in both orders, with data `OUTWARD`, `INWARD` or `MUTUAL`."""
        if not self.directed:
            return with_data(self.arcs, np.full(self.arcs.nnz, MUTUAL, np.int8))
        return self.arcs + with_data(self.arcs, np.full(self.arcs.nnz, INWARD, np.int8)).T.tocsr()

    @cached_property
    def mirror(self) -> np.ndarray:
        """For the entry (i, j) of `union`, the position of the entry (j, i)."""
        return _mirror(self.union.indptr, self.union.indices)

    @cached_property
    def shared(self) -> np.ndarray:
        """For the entry (i, j) of `union`, how many vertices both i and j list."""
        union, arcs = self.union, self.arcs
        shared = np.empty(union.nnz, np.uint16)
        lists = union.indptr, union.indices, self.mirror, arcs.indptr, arcs.indices
        in_parallel(_count_shared, self.n, *lists, shared, work=union.nnz * self.k)
        return shared

    @cached_property
    def union_distances(self) -> np.ndarray:
        """The known length of each entry of `union`."""
        return self._by_pair(self.distances, np.float64)

    @cached_property
    def union_trust(self) -> np.ndarray | np.float32:
        """The `trust` of each entry of `union`, or 1 for all."""
        return np.float32(1) if self.trust is None else self._by_pair(self.trust, np.float32)

    def forget(self, *properties: str) -> None:
        """Free these cached properties. They are computed again if they are asked for."""
        for name in properties:
            vars(self).pop(name, None)

    def _by_pair(self, by_arc: np.ndarray | None, dtype: type) -> np.ndarray:
        values: np.ndarray = np.zeros(self.union.nnz, dtype)
        values[self.union.data & OUTWARD > 0] = by_arc
        return np.maximum(values, values[self.mirror])

    @property
    def grounding(self) -> np.ndarray:
        """A shift of a Laplacian that pins one vertex of each component.

        It changes only a solution's level. Without it, rounding errors grow in the null space
        along a long chain.
        """
        return np.bincount(self.starts[:-1], minlength=self.n).astype(float)

    def components(self) -> Iterator[slice]:
        return (slice(*bounds) for bounds in pairwise(self.starts.tolist()))

    def component_means(self, values: np.ndarray) -> np.ndarray:
        """The mean of `values`, which has a row for each vertex, over each component."""
        totals = np.add.reduceat(values, self.starts[:-1], axis=0, dtype=np.float64)
        return (totals.T / self.sizes).T

    def centered(self, values: np.ndarray) -> np.ndarray:
        """`values` less their mean in each component."""
        return values - self.component_means(values)[self.component]

    def arc_data(self, arcs: slice | np.ndarray) -> dict[str, Any]:
        """The fields that have an entry for each arc, for some arcs."""
        fields = {name: getattr(self, name) for name in ("distances", "ranks", "values", "trust")}
        return {name: data[arcs] for name, data in fields.items() if data is not None}

    def largest(self, count: int) -> Self:
        """The graph of the `count` largest components, whose vertices keep their numbers."""
        if count == len(self.sizes):
            return self
        n = self.starts[count]
        return replace(
            self,
            arcs=diagonal_block(self.arcs, slice(0, n)),
            starts=self.starts[: count + 1],
            **self.arc_data(slice(self.arcs.indptr[n])),
            log_volume=None if self.log_volume is None else self.log_volume[:n],
            points=None if self.points is None else self.points[:n],
            counts=None if self.counts is None else self.counts[:n],
        )


def build_graph(
    links: csr_array,
    *,
    k: int,
    directed: bool = True,
    data: ArcData | None = None,
    kind: GraphKind = "knn",
) -> tuple[Graph, np.ndarray]:
    """Renumber `links` breadth first, which keeps every kernel's reads in the cache.

    `data` says what the data of `links` are: `distances`, `keys` that grow with those, or other
    `values`. Returns the graph, and for each of its vertices the row of `links` that it came from.
    """
    backward = links.T.tocsr() if directed else links
    order, starts = _breadth_first(links.indptr, links.indices, backward.indptr, backward.indices)
    sizes = np.diff(starts)
    if (np.diff(sizes) > 0).any():
        order = order[np.argsort(-np.repeat(sizes, sizes), kind="stable")]
        starts = np.r_[0, np.cumsum(np.sort(sizes)[::-1])]
    # Transposing sorts each row in linear time.
    arcs = renumbered(backward, order).T.tocsr()
    graph = Graph(
        arcs=with_data(arcs, np.ones(arcs.nnz, np.int8)),
        starts=starts,
        k=k,
        directed=directed,
        kind=kind,
        distances=arcs.data if data == "distances" else None,
        ranks=ranks_of(arcs, arcs.data) if directed and data in ("distances", "keys") else None,
        values=arcs.data if data == "values" else None,
    )
    return graph, order


def renumbered(matrix: csr_array, order: np.ndarray) -> csr_array:
    """matrix[order][:, order], with its stored zeros, and with rows left unsorted."""
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order), dtype=np.int32)
    rows = matrix[order]
    return csr_array((rows.data, rank[rows.indices], rows.indptr), shape=matrix.shape)


def diagonal_block(matrix: csr_array, part: slice) -> csr_array:
    """matrix[part, part], where no entry of those rows lies outside those columns."""
    indptr = matrix.indptr[part.start : part.stop + 1]
    entries = slice(indptr[0], indptr[-1])
    indices = matrix.indices[entries]
    if part.start:
        indices = indices - np.int32(part.start)
    size = len(indptr) - 1
    return csr_array((matrix.data[entries], indices, indptr - indptr[0]), shape=(size, size))


def keep_best(matrix: csr_array, scores: np.ndarray, k: int) -> tuple[csr_array, np.ndarray]:
    """The k entries of each row with the highest scores, and which stored entries they were."""
    kept = _mark_best(matrix.indptr, scores.astype(np.float64, copy=False), k)
    indptr = np.r_[0, np.cumsum(np.minimum(np.diff(matrix.indptr), k))].astype(np.int32)
    return csr_array((matrix.data[kept], matrix.indices[kept], indptr), shape=matrix.shape), kept


def ranks_of(matrix: csr_array, keys: np.ndarray) -> np.ndarray:
    """The place of each entry in its row, from 0 for the least of `keys`."""
    ranks, keys = np.empty(matrix.nnz, np.uint16), keys.astype(np.float64, copy=False)
    in_parallel(_rank_rows, matrix.shape[0], matrix.indptr, keys, ranks, work=10 * matrix.nnz)
    return ranks


def with_data(pattern: csr_array, data: np.ndarray) -> csr_array:
    """A matrix that shares the entries of `pattern` and holds `data` in them."""
    return csr_array((data, pattern.indices, pattern.indptr), shape=pattern.shape)


def entry_rows(matrix: csr_array) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


@kernel
def _breadth_first(
    indptr: np.ndarray, indices: np.ndarray, back_indptr: np.ndarray, back_indices: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    n = len(indptr) - 1
    order = np.empty(n, np.int32)
    starts = np.zeros(n + 1, np.int64)
    seen = np.zeros(n, np.bool_)
    components = head = tail = 0
    for root in range(n):
        if seen[root]:
            continue
        seen[root] = True
        order[tail] = root
        tail += 1
        while head < tail:
            i = order[head]
            head += 1
            for linked in (
                indices[indptr[i] : indptr[i + 1]],
                back_indices[back_indptr[i] : back_indptr[i + 1]],
            ):
                for j in linked:
                    if not seen[j]:
                        seen[j] = True
                        order[tail] = j
                        tail += 1
        components += 1
        starts[components] = tail
    return order, starts[: components + 1].copy()


@kernel
def _mark_best(indptr: np.ndarray, scores: np.ndarray, k: int) -> np.ndarray:
    kept = np.zeros(len(scores), np.bool_)
    best = np.empty(k + 1, np.int64)
    for i in range(len(indptr) - 1):
        count = 0
        for entry in range(indptr[i], indptr[i + 1]):
            slot = count
            while slot and scores[entry] > scores[best[slot - 1]]:
                best[slot] = best[slot - 1]
                slot -= 1
            best[slot] = entry
            count = min(count + 1, k)
        for entry in best[:count]:
            kept[entry] = True
    return kept


@kernel
def _rank_rows(
    start: int, stop: int, indptr: np.ndarray, keys: np.ndarray, ranks: np.ndarray
) -> None:
    # Counting has no branches, and beats sorting at the lengths that lists have.
    for i in range(start, stop):
        row = keys[indptr[i] : indptr[i + 1]]
        for position, key in enumerate(row):
            count = 0
            for other in range(len(row)):
                count += (row[other] < key) | ((row[other] == key) & (other < position))
            ranks[indptr[i] + position] = count


@kernel
def _mirror(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    # Rows are sorted, so the entries that point at j turn up in the order of row j.
    following = indptr.copy()
    mirror = np.empty(len(indices), np.int32)
    for entry, j in enumerate(indices):
        mirror[entry] = following[j]
        following[j] += 1
    return mirror


@kernel
def _count_shared(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    mirror: np.ndarray,
    list_indptr: np.ndarray,
    list_indices: np.ndarray,
    shared: np.ndarray,
) -> None:
    listed = np.zeros(len(indptr) - 1, np.uint8)
    for i in range(start, stop):
        own = list_indices[list_indptr[i] : list_indptr[i + 1]]
        for member in own:
            listed[member] = 1
        for entry in range(indptr[i], indptr[i + 1]):
            j = indices[entry]
            # The end with the longer list counts for both, so a hub's list is read once.
            if (list_indptr[j + 1] - list_indptr[j], j) > (len(own), i):
                continue
            count = 0
            for position in range(list_indptr[j], list_indptr[j + 1]):
                count += listed[np.uint32(list_indices[np.uint32(position)])]
            shared[entry] = shared[mirror[entry]] = min(count, _MOST_SHARED)
        for member in own:
            listed[member] = 0
