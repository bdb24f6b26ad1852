"""A trial: one layout's tree and one division into pieces, which can answer for any size."""

from typing import Any, NamedTuple

import numpy as np

from graphkit.arrays import UNASSIGNED, Array, Labels
from graphkit.communities.agreement import commonest, overlaps
from graphkit.communities.groups import Groups, compact, joined
from graphkit.communities.moves import Mover
from graphkit.communities.pieces import make_pieces
from graphkit.communities.polish import polish
from graphkit.communities.tree import Tree, cut_tree
from graphkit.compute.jit import kernel
from graphkit.compute.random import scramble, stream
from graphkit.compute.threads import fine_shares, in_threads

_FINEST_POINTS = 5  # in a cluster of the cut that pieces are made from


class Trial(NamedTuple):
    tree: Tree
    piece: Labels  # of each account
    pieces: Groups


def make_trial(mover: Mover, tree: Tree, sample: Array, seed: int) -> tuple[Trial, Labels]:
    """`sample` has the account at each point. Also returns each account's finest cluster."""
    proposed = np.full(mover.graph.rows, UNASSIGNED, np.int32)
    proposed[sample] = cut_tree(tree, np.ones(len(sample)), _FINEST_POINTS)[0]
    clusters, inside, _ = mover.settle(mover.spread(proposed))
    piece = make_pieces(mover, clusters, inside, seed)
    return Trial(tree, piece, joined(mover.groups, piece, mover.threads)), clusters


def answer(trial: Trial, sample: Array, weights: Array, size: int, seed: int) -> Labels:
    """Each piece's community, and last UNASSIGNED, for the accounts that are in no piece."""
    clusters = compact(cut_tree(trial.tree, weights, size)[0])
    most = commonest(overlaps(trial.piece[sample], clusters, weights)).label
    proposed = np.full(trial.pieces.ties.rows, UNASSIGNED, np.int32)
    proposed[: len(most)] = most
    points = np.bincount(trial.piece[sample] + 1, minlength=len(proposed) + 1)[1:]
    return np.append(polish(trial.pieces, proposed, points, size, seed), np.int32(UNASSIGNED))


def borrowed_points(mover: Mover, sample: Array, clusters: Labels, seed: int) -> Array:
    """Each account's point of the tree: its own, or a neighbour's, if possible of its cluster."""
    points = np.full(len(clusters), UNASSIGNED, np.int32)
    points[sample] = np.arange(len(sample))
    indptr, indices, _ = mover.graph

    def borrow(accounts: Array) -> Array:
        return _borrow(accounts, indptr, indices, points, clusters, seed)

    while len(waiting := np.flatnonzero((points == UNASSIGNED) & mover.linked)):
        parts = [waiting[share] for share in fine_shares(len(waiting), mover.threads)]
        points[waiting] = np.concatenate(in_threads(borrow, parts, mover.threads))
        if (points[waiting] == UNASSIGNED).all():
            break
    return points


@kernel
def _borrow(
    accounts: Array, indptr: Array, indices: Array, points: Array, clusters: Labels, seed: int
) -> Array:
    """From a random place in each row on, so that no neighbour is favoured."""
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
