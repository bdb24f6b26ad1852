"""The shape of an undirected graph: its connected parts, and the hubs of a crawl."""

from typing import Any

import numpy as np

from graphkit.arrays import Array, Csr
from graphkit.compute.jit import inline, kernel

_COVERED = 0.9  # share of edges that touch a hub, above which a graph is taken for a crawl


@inline
def root_of(parents: Array, account: Any) -> Any:
    """In a union-find forest, whose paths it shortens."""
    while parents[account] != account:
        parents[account] = parents[parents[account]]
        account = parents[account]
    return account


@kernel
def _parts(indptr: Array, indices: Array) -> Array:
    parents = np.arange(len(indptr) - 1).astype(np.int32)
    for account in range(len(parents)):
        mine = account
        for edge in range(indptr[account], indptr[account + 1]):
            if indices[edge] > account:
                break
            theirs = root_of(parents, np.int64(indices[edge]))
            if theirs != mine:
                parents[max(mine, theirs)] = min(mine, theirs)
                mine = min(mine, theirs)
    for account in range(len(parents)):
        parents[account] = parents[parents[account]]
    return parents


def connected_parts(graph: Csr) -> Array:
    """For each account, the lowest-numbered account that a path joins it to.

    SciPy's would copy the graph twice over, with a float for each edge.
    """
    return _parts(graph.indptr, graph.indices)


def find_hubs(graph: Csr) -> Array:
    """The smaller side of a nearly two-sided graph; nobody, in any other graph.

    In a snowball crawl these are the crawled accounts. The first guess is everyone with more
    neighbours than their neighbours have; then each account takes the side that most of its
    neighbours are not on, which also finds crawled accounts of low degree.
    """
    degrees = graph.degrees
    hubs = _above_neighbours(graph.indptr, graph.indices, np.log1p(degrees).astype(np.float32))
    for _ in range(2):
        uncovered = _take_other_side(graph.indptr, graph.indices, hubs)
    if uncovered > (1 - _COVERED) * len(graph.indices) or 2 * hubs.sum() > (degrees > 0).sum():
        hubs[:] = False
    return hubs


@kernel
def _above_neighbours(indptr: Array, indices: Array, values: Array) -> Array:
    above = np.zeros(len(values), np.bool_)
    for account in range(len(values)):
        lead = 0.0
        for edge in range(indptr[account], indptr[account + 1]):
            lead += values[account] - values[indices[edge]]
        above[account] = lead > 0
    return above


@kernel
def _take_other_side(indptr: Array, indices: Array, hubs: Array) -> int:
    """One sweep, in place. Returns the number of edge ends that have no hub at either end."""
    uncovered = 0
    for account in range(len(hubs)):
        degree, to_hubs = indptr[account + 1] - indptr[account], 0
        for edge in range(indptr[account], indptr[account + 1]):
            to_hubs += hubs[indices[edge]]
        if 2 * to_hubs != degree:
            hubs[account] = 2 * to_hubs < degree
        if not hubs[account]:
            uncovered += degree - to_hubs
    return uncovered
