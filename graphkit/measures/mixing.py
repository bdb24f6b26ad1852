"""Who follows whom: the mixing matrix of a graph's groups, and the measures that sum it up."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphkit.arrays import Array, Csr, Labels, offsets
from graphkit.compute.jit import kernel


def mixing_matrix(graph: Csr, labels: Labels) -> csr_array:
    """Count the edges from each group to each group. Weights are ignored.

    Args:
        graph: Directed. Of an undirected graph, each edge is counted in both directions.
        labels: Each account's group, from 1, or UNASSIGNED.

    Returns:
        A matrix whose row and column 0 stand for the accounts that have no group.
    """
    groups = labels.clip(0).astype(np.int32)
    members, starts = np.argsort(groups, kind="stable"), offsets(np.bincount(groups))
    rows, columns, counts = _count_edges(graph.indptr, graph.indices, groups, members, starts).T
    return csr_array((counts, (rows, columns)), (len(starts) - 1,) * 2)


@kernel
def _count_edges(
    indptr: Array, indices: Array, groups: Array, members: Array, starts: Array
) -> Array:
    """One row of the matrix at a time, so that many groups need little memory."""
    counts, cells = np.zeros(len(starts) - 1, np.int64), []
    for group in range(len(counts)):
        for account in members[starts[group] : starts[group + 1]]:
            for neighbour in indices[indptr[account] : indptr[account + 1]]:
                counts[groups[neighbour]] += 1
        for other in np.flatnonzero(counts):
            cells.append((group, other, counts[other]))
            counts[other] = 0
    return np.array(cells).reshape(-1, 3)


def ratio(numerator: Array | float, denominator: Array | float) -> Array:
    """Divide, with NaN where the denominator is 0."""
    return np.asarray(numerator / np.where(denominator == 0, np.nan, denominator))


class Mixing(NamedTuple):
    """For each group from 1, its edges among the accounts that have a group."""

    inside: Array
    sent: Array
    received: Array

    @classmethod
    def of(cls, matrix: csr_array) -> "Mixing":
        grouped = matrix[1:, 1:]
        return cls(grouped.diagonal(), grouped.sum(axis=1), grouped.sum(axis=0))

    @property
    def share_inside(self) -> float:
        return float(ratio(self.inside.sum(), self.sent.sum()))

    @property
    def share_received(self) -> Array:
        return ratio(self.received, self.received.sum())

    @property
    def expected_inside(self) -> float:
        """The share of edges that would be inside groups if their ends were paired at random."""
        return float(ratio(self.sent @ self.share_received, self.sent.sum()))

    @property
    def modularity(self) -> float:
        """Newman and Girvan's (2004), if the matrix is that of the undirected graph."""
        return self.share_inside - self.expected_inside

    @property
    def assortativity(self) -> float:
        """Newman's (2003): 0 if edges ignore the groups, and 1 if none leaves its group."""
        return float(ratio(self.modularity, 1 - self.expected_inside))

    @property
    def ei_index(self) -> float:
        """Krackhardt and Stern's (1988): edges between groups less those inside, over all."""
        return 1 - 2 * self.share_inside

    @property
    def group_ei_indices(self) -> Array:
        """The E-I index of the edges that each group sends."""
        return 1 - 2 * ratio(self.inside, self.sent)
