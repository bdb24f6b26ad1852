"""Pieces: small groups of accounts that belong together, of which every resolution is made.

A graph of pieces is small, so a size can be tried on it many times for the cost of one pass over
the accounts. In a small graph, each account is a piece.
"""

import numpy as np

from graphkit.arrays import UNASSIGNED, Array, Labels, offsets
from graphkit.communities.agreement import commonest, overlaps
from graphkit.communities.groups import (
    Groups,
    Objective,
    agglomerate,
    compact,
    densities,
    fitted_resolution,
    members_in_batches,
    small_labels,
    within,
)
from graphkit.communities.moves import Mover
from graphkit.communities.sizes import MOST_UNPIECED_EDGES
from graphkit.compute.threads import in_threads

_FINENESS = 3.0  # times the fitted resolution, so that a piece seldom spans two communities
_SMALLEST_PIECE = 5  # accounts; smaller ones are most of all pieces, and decide nothing


def make_pieces(mover: Mover, clusters: Labels, inside: Array, seed: int) -> Labels:
    """Divide the clusters of a fine cut where the graph does.

    That also finds the communities which are too small for the tree, such as one with only five
    crawled accounts. `inside` is the weight of each account's edges to its own cluster.
    """
    if len(mover.graph.indices) <= 2 * MOST_UNPIECED_EDGES:
        return compact(np.where(mover.linked, np.arange(len(clusters)), UNASSIGNED))
    inner, outside = densities(*mover.totals(clusters, inside)[:2], mover.ends)
    modularity = Objective(mover.ends, outside, _FINENESS * fitted_resolution(inner, outside))
    pieces = divide(mover.groups, compact(clusters), modularity, seed, mover.threads)
    dust = (np.bincount(pieces + 1) < _SMALLEST_PIECE)[pieces + 1]
    largest = commonest(overlaps(clusters, pieces)).label
    pieces = np.where((dust | _loose(mover, pieces)) & mover.linked, largest[clusters], pieces)
    return compact(without_outsiders(mover, pieces))


def _loose(mover: Mover, pieces: Labels) -> Array:
    """Who is held by one of several edges. A small piece draws in every such outsider."""
    return np.asarray((mover.inside(pieces) < 2) & (mover.strengths > 2))


def without_outsiders(mover: Mover, pieces: Labels) -> Labels:
    """Where most of a piece is loose, those leave, or it would seem thin and be merged away."""
    loose = _loose(mover, pieces)
    swamped = 2 * np.bincount(pieces + 1, loose) > np.bincount(pieces + 1)
    return mover.offer(np.where(loose & swamped[pieces + 1], UNASSIGNED, pieces))


def divide(groups: Groups, labels: Labels, objective: Objective, seed: int, threads: int) -> Labels:
    """Each community on its own, in the parts that agglomeration finds within it."""
    batches, small = members_in_batches(labels, groups.volumes), small_labels(labels)
    places = np.empty(len(labels), np.uint32)
    for members in batches:
        places[members] = np.arange(len(members))

    def parts_of(members: Array) -> Labels:
        return agglomerate(within(groups, members, small, places), objective, seed)

    found = in_threads(parts_of, batches, threads)
    parts = np.full(len(labels), UNASSIGNED, np.int32)
    firsts = offsets([each.max() + 1 for each in found])
    for members, own, first in zip(batches, found, firsts, strict=False):
        parts[members] = first + own
    return parts
