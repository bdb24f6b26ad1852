"""An ordinary account's score is the mean of its neighbours' scores.

A score is any number for each account: a leaning, a position or an axis. The same rule gives one
to an account that pruning removed.
"""

import numpy as np

from graphkit.core.arrays import Array, Csr
from graphkit.core.compute.jit import kernel
from graphkit.core.compute.simd import EDGES_AHEAD, prefetch
from graphkit.core.compute.threads import fine_shares, in_threads
from graphkit.leaning.circle import from_mean_point

_ORDINARY_SHARE = 1 / 30  # of its neighbours' mean degree, below which an account is ordinary


def is_ordinary(graph: Csr, followees: Array, hubs: Array, threads: int = 1) -> Array:
    """Mark the accounts whose neighbours are placed far more surely than they are.

    They are those with far fewer links than their neighbours and, in a two-sided graph such as one
    of users and politicians, all that follow the smaller side.

    Args:
        graph: Undirected.
        followees: How many of its neighbours each account follows.
        hubs: The smaller side of the graph, from `find_hubs`.
        threads: How many to use.
    """
    degrees = graph.degrees.astype(np.float32)
    minor = degrees < _ORDINARY_SHARE * mean_of_neighbours(graph, degrees, threads=threads)
    return ~hubs & (minor | (hubs.any() & (2 * followees > degrees)))


def with_ordinary_averaged(
    graph: Csr, scores: Array, ordinary: Array, circular: bool = False, threads: int = 1
) -> Array:
    """Give each ordinary account that has a score the mean of its neighbours', if they have any."""
    means = mean_of_neighbours(graph, scores, circular, ordinary & ~np.isnan(scores), threads)
    return np.where(np.isnan(means), scores, means)


def mean_of_neighbours(
    rows: Csr, scores: Array, circular: bool = False, wanted: Array | None = None, threads: int = 1
) -> Array:
    """Return each wanted row's mean score, over its neighbours that have one, and else NaN."""
    if circular:
        across, up = (
            mean_of_neighbours(rows, part(np.pi * scores), False, wanted, threads)
            for part in (np.cos, np.sin)
        )
        return from_mean_point(across + 1j * up).astype(np.float32)
    indptr, indices, weights = rows.plain
    scores = np.ascontiguousarray(scores, np.float32)
    chosen = np.ones(rows.rows, bool) if wanted is None else wanted
    means = np.full(rows.rows, np.nan, np.float32)

    def fill(part: slice) -> None:
        _means(indptr[part.start :], indices, weights, scores, chosen[part], means[part])

    in_threads(fill, fine_shares(rows.rows, threads), threads)
    return means


@kernel
def _means(
    indptr: Array, indices: Array, weights: Array, scores: Array, wanted: Array, means: Array
) -> None:
    for row in range(len(means)):
        total = total_weight = 0.0
        for edge in range(indptr[row], indptr[row + 1] if wanted[row] else 0):
            prefetch(scores, indices[min(edge + EDGES_AHEAD, len(indices) - 1)])
            score = scores[indices[edge]]
            if not np.isnan(score):
                weight = weights[edge] if len(weights) else 1.0
                total += weight * score
                total_weight += weight
        if total_weight > 0:
            means[row] = total / total_weight
