"""Each account's point among the core's, and from those its place on the map."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphkit.communities.assignment import Neighbourhoods
from graphkit.core.arrays import UNASSIGNED, Array, Labels, Vectors
from graphkit.core.compute.jit import kernel
from graphkit.core.compute.random import scramble, stream
from graphkit.core.compute.threads import fine_shares, in_threads

_SCATTER = 0.1  # so that accounts which share their points do not hide each other


def borrowed_points(graph: Neighbourhoods, core: Array, clusters: Labels, seed: int) -> Array:
    """Return each account's point: its own, or a neighbour's, if possible of its own cluster."""
    points = np.full(len(clusters), UNASSIGNED, np.int32)
    points[core] = np.arange(len(core))
    indptr, indices, _ = graph.graph

    def borrow(accounts: Array) -> Array:
        return _borrow(accounts, indptr, indices, points, clusters, seed)

    while len(waiting := np.flatnonzero((points == UNASSIGNED) & graph.linked)):
        parts = [waiting[share] for share in fine_shares(len(waiting), graph.threads)]
        points[waiting] = np.concatenate(in_threads(borrow, parts, graph.threads))
        if (points[waiting] == UNASSIGNED).all():
            break
    return points


def points_of_everyone(
    graph: Neighbourhoods, core: Array, clusters: Labels, seeds: Sequence[int]
) -> list[Array]:
    """Return each account's point under each seed, given the clusters of the core."""
    labels = np.full(graph.graph.rows, UNASSIGNED, np.int32)
    labels[core] = clusters
    graph.fill(labels, np.ones(len(labels), np.float32))
    return [borrowed_points(graph, core, labels, seed) for seed in seeds]


def map_of_everyone(
    graph: Neighbourhoods, core: Array, places: Vectors, clusters: Labels, seed: int
) -> tuple[Array, Vectors]:
    """Return each account's point and place, given the places and clusters of the core.

    An account outside the core lies near one neighbour's point, a little way towards another's.
    """
    points, second = points_of_everyone(graph, core, clusters, [seed, seed + 1])
    everyone, random = places[points], np.random.default_rng(seed)
    gaps = places[second] - everyone
    gaps /= 1 + np.linalg.norm(gaps, axis=1, keepdims=True)  # a far point would draw a streak
    everyone += random.random((len(points), 1), np.float32) * gaps
    everyone += _SCATTER * random.standard_normal(everyone.shape, np.float32)
    everyone[core] = places
    everyone[points == UNASSIGNED] = np.nan
    return points, everyone


@kernel
def _borrow(
    accounts: Array, indptr: Array, indices: Array, points: Array, clusters: Labels, seed: int
) -> Array:
    """Each row is read from a random place on, so that no neighbour is favoured."""
    found = np.full(len(accounts), UNASSIGNED, np.int32)
    for place, account in enumerate(accounts):
        first, degree = indptr[account], indptr[account + 1] - indptr[account]
        start: Any = np.int64(scramble(stream(seed, account)) % np.uint64(degree))
        for step in range(degree):
            other = indices[first + (start + step) % degree]
            if points[other] != UNASSIGNED:
                found[place] = points[other]
                if clusters[other] == clusters[account]:
                    break
    return found
