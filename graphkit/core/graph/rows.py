"""Making, filtering and joining CSR rows."""

from typing import Any

import numpy as np
import scipy.sparse

from graphkit.core.arrays import Array, Csr
from graphkit.core.compute.jit import kernel

REMOVED = -1  # the new number of an account that pruning removes


def rows_from_edges(
    rows: Array, columns: Array, weights: Array | None, shape: tuple[int, int], add_repeats: bool
) -> Csr:
    """Repeated edges become one, with the sum of their weights or else the mean."""

    def summed(values: Array) -> Any:
        return scipy.sparse.coo_matrix((values, (rows, columns)), shape).tocsr()

    matrix = summed(np.ones(len(rows), np.bool_) if weights is None else weights.astype(np.float64))
    if weights is not None:
        repeats = 1 if add_repeats else summed(np.ones(len(rows))).data
        weights = (matrix.data / repeats).astype(np.float32)
    return Csr(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), weights)


def heavy_edges(rows: Csr, min_weight: float) -> Csr:
    """Without the edges below a weight. Where there are no weights, each edge weighs 1."""
    if rows.weights is None:
        return rows if min_weight <= 1 else Csr(np.zeros_like(rows.indptr), rows.indices[:0])
    heavy = rows.weights >= np.float32(min_weight)
    indptr = np.searchsorted(np.flatnonzero(heavy), rows.indptr)
    return Csr(indptr, rows.indices[heavy], rows.weights[heavy])


def with_mean_weight_one(rows: Csr) -> Csr:
    """So that the unit of the weights changes nothing. They are scaled in place."""
    if rows.weights is not None and rows.weights.any():
        np.divide(rows.weights, rows.weights.max(), out=rows.weights)
        np.divide(rows.weights, np.float32(rows.weights.mean(dtype=float)), out=rows.weights)
    return rows


def numbers_of(kept: Array) -> Array:
    """Each kept account's place among those kept, and REMOVED for the others."""
    numbers = np.cumsum(kept, dtype=np.int32) - 1
    numbers[~kept] = REMOVED
    return numbers


def only_neighbours(rows: Csr, numbers: Array) -> Csr:
    """Every row, with only the neighbours that are not REMOVED, under their new numbers."""
    return _like(rows, _renumber(rows.plain, np.zeros(rows.rows, np.int32), numbers))


def renumber(rows: Csr, first_row: int, numbers: Array) -> Csr:
    """Only the rows and neighbours that are not REMOVED, under their new, ascending numbers."""
    return _like(rows, _renumber(rows.plain, numbers[first_row:], numbers))


def union(outgoing: Csr, incoming: Csr) -> Csr:
    """Neighbours in either direction. A mutual pair is one edge, with the sum of its weights."""
    return _like(outgoing, _union(outgoing.plain, incoming.plain))


def _like(model: Csr, plain: tuple[Array, Array, Array]) -> Csr:
    return Csr(plain[0], plain[1], None if model.weights is None else plain[2])


@kernel
def _renumber(rows: Any, of_rows: Array, numbers: Array) -> tuple[Array, Array, Array]:
    indptr, indices, weights = rows
    new_indptr = np.zeros(len(indptr), np.int64)
    new_indices, new_weights = np.empty_like(indices), np.empty_like(weights)
    kept = count = 0
    for row in range(len(indptr) - 1):
        if of_rows[row] == REMOVED:
            continue
        for edge in range(indptr[row], indptr[row + 1]):
            number = numbers[indices[edge]]
            new_indices[count] = number
            if len(weights):
                new_weights[count] = weights[edge]
            count += number != REMOVED
        kept += 1
        new_indptr[kept] = count
    return new_indptr[: kept + 1], new_indices[:count], new_weights[:count]


@kernel
def _union(left: Any, right: Any) -> tuple[Array, Array, Array]:
    indptr = np.zeros(len(left[0]), np.int64)
    indices = np.empty(len(left[1]) + len(right[1]), np.uint32)
    weights = np.zeros(len(left[2]) + len(right[2]), np.float32)
    count = 0
    for row in range(len(indptr) - 1):
        i, left_end, j, right_end = left[0][row], left[0][row + 1], right[0][row], right[0][row + 1]
        while i < left_end or j < right_end:
            a = np.int64(left[1][i]) if i < left_end else 1 << 32
            b = np.int64(right[1][j]) if j < right_end else 1 << 32
            indices[count] = min(a, b)
            if len(weights):
                weights[count] = (left[2][i] if a <= b else 0) + (right[2][j] if b <= a else 0)
            i, j, count = i + (a <= b), j + (b <= a), count + 1
        indptr[row + 1] = count
    return indptr, indices[:count], weights[:count]


@kernel
def in_k_core(indptr: Array, indices: Array, k: int) -> Array:
    """Which accounts of an undirected graph are in its k-core, in time linear in the edges."""
    degrees = indptr[1:] - indptr[:-1]
    leaving, count = np.empty(len(degrees), np.int64), 0
    for account in range(len(degrees)):
        if degrees[account] < k:
            leaving[count], count = account, count + 1
    while count:
        count -= 1
        account = leaving[count]
        for edge in range(indptr[account], indptr[account + 1]):
            degrees[indices[edge]] -= 1
            if degrees[indices[edge]] == k - 1:
                leaving[count], count = indices[edge], count + 1
    return degrees >= k
