"""Smoothing: each account takes the mean of its neighbours' vectors."""

from collections.abc import Sequence

import numpy as np

from graphkit.core.arrays import Array, Csr, Vectors
from graphkit.core.compute.jit import kernel
from graphkit.core.compute.simd import CACHE_LINE, prefetch

_EDGES_AHEAD = 16
_FLOATS_IN_LINE = CACHE_LINE // 4


@kernel
def normalise(vectors: Vectors) -> Vectors:
    """Scale rows to unit length, in place. Zero rows stay zero, and missing ones missing."""
    for row in range(len(vectors)):
        squared = np.float32(0)
        for k in range(vectors.shape[1]):
            squared += vectors[row, k] * vectors[row, k]
        if squared > 0:
            for k in range(vectors.shape[1]):
                vectors[row, k] /= np.sqrt(squared)
    return vectors


def centred(vectors: Vectors, mean: Sequence[float] | Array) -> Vectors:
    """In place, and of unit length again."""
    vectors -= np.asarray(mean, np.float32)
    return normalise(vectors)


def neighbour_means(
    rows: Csr, vectors: Vectors, wanted: Array, out: Vectors | None = None
) -> Vectors:
    """For each wanted row, the direction of the mean of its neighbours' vectors, or NaN if none.

    The other rows stay as they are in `out`, and without it they are NaN.
    """
    if out is None:
        out = np.full((rows.rows, vectors.shape[1]), np.nan, np.float32)
    _fill_means(*rows.plain, vectors, wanted, out)
    return out


@kernel
def _fill_means(
    indptr: Array, indices: Array, weights: Array, vectors: Vectors, wanted: Array, out: Vectors
) -> None:
    dim = vectors.shape[1]
    total = np.empty((1, dim), np.float32)
    for row in range(len(indptr) - 1):
        if not wanted[row]:
            continue
        total[:] = 0
        found, heaviest = False, np.float32(0)  # in whose unit no sum can overflow or vanish
        for edge in range(indptr[row], indptr[row + 1] if len(weights) else 0):
            heaviest = max(heaviest, weights[edge])
        for edge in range(indptr[row], indptr[row + 1]):
            coming = indices[min(edge + _EDGES_AHEAD, len(indices) - 1)] * dim
            for line in range(dim // _FLOATS_IN_LINE + 1):
                prefetch(vectors, coming + line * _FLOATS_IN_LINE)
            neighbour = indices[np.uint64(edge)]
            weight = np.float32(np.float64(weights[edge]) / heaviest if len(weights) else 1)
            if weight > 0 and not np.isnan(vectors[neighbour, 0]):
                found = True
                for k in range(np.uint64(dim)):  # unsigned, which spares numba a test
                    total[0, k] += weight * vectors[neighbour, k]
        normalise(total)
        for k in range(dim):
            out[row, k] = total[0, k] if found else np.nan
