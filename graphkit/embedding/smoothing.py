"""Smoothing: each account takes the mean of its neighbours' vectors."""

from collections.abc import Sequence

import numpy as np

from graphkit.core.arrays import Array, Csr, Vectors
from graphkit.core.compute.jit import kernel
from graphkit.core.compute.simd import CACHE_LINE, prefetch

_EDGES_AHEAD = 6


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


def neighbour_means(rows: Csr, vectors: Vectors, wanted: Array) -> Vectors:
    """For each wanted row, the direction of the mean of its neighbours' vectors; else NaN."""
    return normalise(_neighbour_sums(*rows.plain, vectors, wanted))


@kernel
def _neighbour_sums(
    indptr: Array, indices: Array, weights: Array, vectors: Vectors, wanted: Array
) -> Vectors:
    dim = vectors.shape[1]
    totals = np.zeros((len(indptr) - 1, dim), np.float32)
    for row in range(len(indptr) - 1):
        found, heaviest = False, np.float32(0)  # in whose unit no sum can overflow or vanish
        for edge in range(indptr[row], indptr[row + 1] if len(weights) else 0):
            heaviest = max(heaviest, weights[edge])
        for edge in range(indptr[row], indptr[row + 1] if wanted[row] else 0):
            coming = indices[min(edge + _EDGES_AHEAD, len(indices) - 1)] * dim
            for k in range(0, dim + 1, CACHE_LINE // 4):
                prefetch(vectors, coming + k)
            neighbour = indices[edge]
            weight = np.float32(np.float64(weights[edge]) / heaviest if len(weights) else 1)
            if weight > 0 and not np.isnan(vectors[neighbour, 0]):
                found = True
                for k in range(dim):
                    totals[row, k] += weight * vectors[neighbour, k]
        if not found:
            totals[row] = np.nan
    return totals
