"""Who follows whom: the mixing matrix of a graph's groups, and the measures that sum it up."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphkit.communities.profiles import count_ties
from graphkit.core.arrays import Array, Csr, Labels


def mixing_matrix(graph: Csr, labels: Labels, threads: int = 1) -> csr_array:
    """Count the edges from each group to each group. Weights are ignored.

    Args:
        graph: Directed. Of an undirected graph, each edge is counted in both directions.
        labels: Each account's group, from 1, or UNASSIGNED.

    Returns:
        A matrix whose row and column 0 stand for the accounts that have no group.
    """
    return count_ties(graph, labels, threads).between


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
