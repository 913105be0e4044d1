"""Aggregation multigrid for graph Laplacians, under the density, the maps and the eigenmap.

General libraries build a smoothed hierarchy, which on kNN graphs takes longer than our solves and
fills in at high dimension. Plain aggregates cost one pass over the edges, survive a change of
weights, and let one threaded kernel treat a block of vectors at once.
"""

from typing import Self

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array

from hopmap.errors import NotConverged
from hopmap.graph.structure import with_data
from hopmap.runtime.kernels import in_parallel, kernel

_DENSE_SIZE = 200
_JACOBI_DAMPING = 0.85
# Piecewise constant vectors overstate the energy of smooth ones, so their correction falls short.
# Any factor below 2 keeps the cycle positive definite.
_OVERCORRECTION = 1.7
_MAX_STEPS = 2000


class Multigrid:
    """The matrix M = diag(W·1 + shift) − W, with a hierarchy of coarser copies.

    W is symmetric and non-negative, on any number of components. Vectors are (n,) or (n, m).
    """

    def __init__(
        self, weights: csr_array, shift: np.ndarray | float = 0.0, *, like: Self | None = None
    ) -> None:
        self.n = weights.shape[0]
        weights = with_data(weights, weights.data.astype(np.float32, copy=False))
        self._edges = weights.indptr, weights.indices, weights.data
        self._shift = np.broadcast_to(shift, self.n).astype(np.float64)
        degree = _row_sums(self._edges[0], self._edges[2])
        self.diagonal = degree + self._shift
        self.coarse: Self | None = None
        if self.n <= _DENSE_SIZE:
            self._inverse = self._dense_inverse()
            return
        # A vertex with no edges is solved exactly here, and takes no part in the coarser levels.
        damping = np.where(degree > 0, _JACOBI_DAMPING, 1.0)
        self._step = (damping / np.where(self.diagonal > 0, self.diagonal, np.inf))[:, None]
        self.aggregate: np.ndarray = like.aggregate if like else find_aggregates(*self._edges)
        self._size = int(self.aggregate.max()) + 1
        if like and like.coarse and like._fills_in:
            self.coarse = like.coarse
        else:
            self.coarse = type(self)(
                contracted(weights, self.aggregate),
                self.restrict(self._shift[:, None])[:, 0],
                like=like and like.coarse,
            )
        # In high dimension the coarse rows fill in. That level is then dear and matters little, so
        # it gets one visit, and keeps its first weights.
        self._fills_in: bool = len(self.coarse._edges[1]) * self.n > 2 * weights.nnz * self._size
        inexact = self.coarse.coarse is not None
        self._revisit = inexact and not self._fills_in and 2 * self._size < self.n
        # After a single inexact visit the factors would compound from level to level.
        self._gain = _OVERCORRECTION if self._revisit or not inexact else 1.0

    def reweighted(self, weights: csr_array, shift: np.ndarray | float = 0.0) -> Self:
        """The hierarchy for other weights on the same edges, with the same aggregates."""
        return type(self)(weights, shift, like=self)

    def __matmul__(self, x: np.ndarray) -> np.ndarray:
        block = _as_block(x)
        product, work = np.empty(block.shape), len(self._edges[1]) * block.shape[1] // 2
        in_parallel(_multiply, self.n, *self._edges, self.diagonal, block, product, work=work)
        return product.reshape(x.shape)

    def restrict(self, block: np.ndarray) -> np.ndarray:
        """Sum the rows of `block` over each aggregate."""
        return _sum_by(self.aggregate, self._size, block)

    def cycle(self, b: np.ndarray) -> np.ndarray:
        """Approximate M⁻¹b by a fixed, symmetric, positive definite operator."""
        if self.coarse is None:
            return self._inverse @ b
        block = _as_block(b)
        x = block * self._step
        residual = self @ x
        residual = self.restrict(np.subtract(block, residual, out=residual))
        correction = self.coarse.cycle(residual)
        if self._revisit:
            correction += self.coarse.cycle(residual - self.coarse @ correction)
        _add_by(self.aggregate, self._gain * correction, x)
        _relax(x, self._step, block, self @ x)
        return x.reshape(b.shape)

    def solve(
        self, b: np.ndarray, *, tolerance: float = 1e-6, start: np.ndarray | None = None
    ) -> np.ndarray:
        """Solve Mx = b for one vector by conjugate gradients.

        Stops once the error, in the energy norm, is about `tolerance` of the solution. The plain
        residual would hide the error in smooth modes. In a component with no shift, b must sum
        to zero and x is known up to a constant.
        """
        x = np.zeros(self.n) if start is None else start.astype(np.float64)
        residual = b.astype(np.float64) if start is None else b - self @ x
        direction = self.cycle(residual)
        error = residual @ direction
        for _ in range(_MAX_STEPS):
            if error <= tolerance**2 * abs(x @ b):
                return x
            image = self @ direction
            length = error / (direction @ image)
            x += length * direction
            residual -= length * image
            preconditioned = self.cycle(residual)
            previous, error = error, residual @ preconditioned
            direction *= error / previous
            direction += preconditioned
        raise NotConverged(f"a Laplacian system was still unsolved after {_MAX_STEPS} steps")

    def _dense_inverse(self) -> np.ndarray:
        if not self.n:
            return np.empty((0, 0))
        scale = np.where(self.diagonal > 0, self.diagonal, np.inf) ** -0.5
        scaled = scale[:, None] * (self @ np.diag(scale))
        # The small excess on the diagonal makes a component with no shift invertible.
        np.fill_diagonal(scaled, 1 + 1e-10)
        return scale[:, None] * inv(scaled, check_finite=False) * scale


def contracted(weights: csr_array, part: np.ndarray, rim: np.ndarray | bool = True) -> csr_array:
    """The total of the float32 `weights` between each two parts. A part of −1 is left out.

    Only the rows of `rim` are read. It must mark each vertex with a link that leaves its part.
    """
    count, is_read = int(part.max()) + 1, (part >= 0) & rim
    data, indices = np.empty(weights.nnz, np.float32), np.empty(weights.nnz, np.int32)
    entries = weights.indptr, weights.indices, weights.data
    indptr = _contract(*entries, part, is_read, count, data, indices)
    for array in (data, indices):
        array.resize(indptr[-1], refcheck=False)
    return csr_array((data, indices, indptr), shape=(count, count))


def _as_block(x: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(x if x.ndim == 2 else x[:, None], dtype=np.float64)


@kernel
def _row_sums(indptr: np.ndarray, weights: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(indptr) - 1)
    for i in range(len(sums)):
        for entry in range(indptr[i], indptr[i + 1]):
            sums[i] += weights[entry]
    return sums


@kernel
def _multiply(
    start: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    diagonal: np.ndarray,
    x: np.ndarray,
    product: np.ndarray,
) -> None:
    m = x.shape[1]
    for i in range(start, stop):
        # Unsigned positions spare numba's test for negative indices.
        entries = range(np.uint32(indptr[i]), np.uint32(indptr[i + 1]))
        # Two columns at a time share each read of the matrix and still add in registers.
        for column in range(0, m - 1, 2):
            first = second = 0.0
            left, right = np.uint32(column), np.uint32(column + 1)
            for entry in entries:
                j = np.uint32(indices[entry])
                first += weights[entry] * x[j, left]
                second += weights[entry] * x[j, right]
            product[i, left] = diagonal[i] * x[i, left] - first
            product[i, right] = diagonal[i] * x[i, right] - second
        if m % 2:
            total, last = 0.0, np.uint32(m - 1)
            for entry in entries:
                total += weights[entry] * x[np.uint32(indices[entry]), last]
            product[i, last] = diagonal[i] * x[i, last] - total


@kernel
def _relax(x: np.ndarray, step: np.ndarray, b: np.ndarray, image: np.ndarray) -> None:
    for i in range(x.shape[0]):
        for column in range(x.shape[1]):
            x[i, column] += step[i, 0] * (b[i, column] - image[i, column])


@kernel
def _sum_by(aggregate: np.ndarray, size: int, fine: np.ndarray) -> np.ndarray:
    coarse = np.zeros((size, fine.shape[1]))
    for i, group in enumerate(aggregate):
        if group >= 0:
            for column in range(fine.shape[1]):
                coarse[group, column] += fine[i, column]
    return coarse


@kernel
def _add_by(aggregate: np.ndarray, coarse: np.ndarray, fine: np.ndarray) -> None:
    for i, group in enumerate(aggregate):
        if group >= 0:
            for column in range(fine.shape[1]):
                fine[i, column] += coarse[group, column]


@kernel
def find_aggregates(indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Group each vertex with strongly linked ones; −1 marks a vertex with no edges."""
    n = len(indptr) - 1
    aggregate = np.full(n, -1, np.int32)
    size = 0
    # 1. A vertex whose strong links are mostly to free vertices gathers those.
    for i in range(n):
        if aggregate[i] >= 0:
            continue
        entries = range(indptr[i], indptr[i + 1])
        threshold = free = taken = 0.0
        for entry in entries:
            threshold = max(threshold, 0.5 * weights[entry])
        for entry in entries:
            if weights[entry] >= threshold:
                if aggregate[indices[entry]] < 0:
                    free += weights[entry]
                else:
                    taken += weights[entry]
        if free > taken:
            aggregate[i] = size
            for entry in entries:
                if weights[entry] >= threshold and aggregate[indices[entry]] < 0:
                    aggregate[indices[entry]] = size
            size += 1
    # 2. Each of the rest joins the aggregate that it is linked to most heavily.
    pull = np.zeros(size)
    for i in range(n):
        if aggregate[i] >= 0:
            continue
        strongest = 0.0
        for entry in range(indptr[i], indptr[i + 1]):
            group = aggregate[indices[entry]]
            if group >= 0:
                pull[group] += weights[entry]
                if pull[group] > strongest:
                    aggregate[i], strongest = group, pull[group]
        for entry in range(indptr[i], indptr[i + 1]):
            if aggregate[indices[entry]] >= 0:
                pull[aggregate[indices[entry]]] = 0.0
    return aggregate


@kernel
def _contract(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    aggregate: np.ndarray,
    is_read: np.ndarray,
    size: int,
    coarse_weights: np.ndarray,
    coarse_indices: np.ndarray,
) -> np.ndarray:
    """Fill the front of the coarse arrays, and return each row's offset there."""
    first_member = np.full(size, -1, np.int32)
    next_member = np.empty(len(aggregate), np.int32)
    for i in range(len(aggregate) - 1, -1, -1):
        if is_read[i]:
            next_member[i] = first_member[aggregate[i]]
            first_member[aggregate[i]] = i
    coarse_indptr = np.zeros(size + 1, np.int32)
    # The slot past the last aggregate takes the vertices that have none.
    seen_by, totals = np.full(size + 1, -1, np.int32), np.zeros(size + 1)
    met = np.empty(size + 1, np.uint32)
    for group in range(size):
        seen_by[group] = seen_by[size] = group
        i, count = first_member[group], 0
        while i >= 0:
            for entry in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
                other = min(np.uint32(aggregate[np.uint32(indices[entry])]), np.uint32(size))
                # Writing always, and advancing only past a new one, is quicker than a branch.
                met[count] = other
                count += seen_by[other] != group
                seen_by[other] = group
                totals[other] += weights[entry]
            i = next_member[i]
        first = coarse_indptr[group]
        for slot, other in enumerate(met[:count]):
            coarse_indices[first + slot], coarse_weights[first + slot] = other, totals[other]
            totals[other] = 0
        coarse_indptr[group + 1], totals[group] = first + count, 0
    return coarse_indptr
