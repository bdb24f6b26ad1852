"""What a resolution's communities are like: their ties, their members, and their kin."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from graphkit.communities.assignment import small_labels
from graphkit.core.arrays import Array, Csr, Labels, offsets
from graphkit.core.compute.jit import kernel
from graphkit.core.compute.simd import EDGES_AHEAD, prefetch
from graphkit.core.compute.threads import in_threads
from graphkit.core.graph.groups import top_of_each


class Ties(NamedTuple):
    between: scipy.sparse.csr_array  # edges by community at either end; 0 is the unassigned
    inside: Array  # each account's edges to its own community

    def conductance(self) -> Array:
        """Of an undirected graph: the share of the smaller side's edge ends that cross."""
        volumes = self.between.sum(axis=1)
        smaller = np.minimum(volumes, volumes.sum() - volumes)
        return (volumes - self.between.diagonal()) / np.where(smaller > 0, smaller, np.nan)

    def closest(self, most: int) -> tuple[Array, Array, Array]:
        """Each community's neighbours by their share of its edges: both ends, and the share."""
        ties = self.between.tocoo()
        other = (ties.row != ties.col) & (ties.row > 0) & (ties.col > 0)
        rows, columns = ties.row[other], ties.col[other]
        shares = ties.data[other] / self.between.sum(axis=1)[rows]
        best = top_of_each(rows, shares, most)
        return rows[best], columns[best], shares[best]


def count_ties(graph: Csr, labels: Labels, threads: int) -> Ties:
    groups = small_labels(np.maximum(labels, 0))
    order, starts = np.argsort(groups, kind="stable"), offsets(np.bincount(groups))
    count, inside = len(starts) - 1, np.zeros(len(labels), np.int32)
    volumes = np.bincount(groups, graph.degrees)

    def tally(own: Array) -> Any:
        room = int(np.minimum(volumes[own], count).sum())
        return _tally(graph.indptr, graph.indices, groups, order, starts, own, room, inside)

    shares = [np.arange(first, count, 4 * threads) for first in range(4 * threads)]
    rows, columns, edges = np.concatenate(in_threads(tally, shares, threads), axis=1)
    return Ties(scipy.sparse.csr_array((edges, (rows, columns)), (count, count)), inside)


@kernel
def _tally(
    indptr: Array,
    indices: Array,
    groups: Array,
    order: Array,
    starts: Array,
    own: Array,
    room: int,
    inside: Array,
) -> Array:
    found, filled = np.empty((3, room), np.int64), 0
    tally, seen = np.zeros(len(starts), np.int64), np.empty(len(starts), np.int64)
    for group in own:
        kinds = 0
        for account in order[starts[group] : starts[group + 1]]:
            before = tally[group]
            for edge in range(indptr[account], indptr[account + 1]):
                prefetch(groups, indices[np.uint64(min(edge + EDGES_AHEAD, len(indices) - 1))])
                other = np.uint64(groups[indices[np.uint64(edge)]])
                seen[kinds] = other
                kinds += tally[other] == 0
                tally[other] += 1
            inside[account] = tally[group] - before
        for other in seen[:kinds]:
            found[0, filled], found[1, filled], found[2, filled] = group, other, tally[other]
            tally[other] = 0
            filled += 1
    return found[:, :filled].copy()


def typicality(ties: Ties, degrees: Array) -> Array:
    """High for an account with many edges inside its community, and few outside."""
    return ties.inside.astype(float) ** 2 / np.maximum(degrees, 1)
