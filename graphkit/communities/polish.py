"""From a cut of one tree to communities of pieces: the graph splits, merges and moves them."""

from typing import Any

import numpy as np

from graphkit.arrays import UNASSIGNED, Array, Labels
from graphkit.communities.groups import (
    Groups,
    Objective,
    agglomerate,
    climb,
    compact,
    densities,
    fitted_resolution,
    joined,
    reweighted,
)
from graphkit.communities.moves import Mover
from graphkit.communities.pieces import divide
from graphkit.communities.profiles import top_of_each
from graphkit.compute.jit import kernel

# The graph overrules the tree only if it still would with the edges at stake doubled, or halved.
_DOUBT = 2.0
_FEWEST_SEEN_POINTS = 10  # about a layout's number of neighbours
_LEAST_LIFT = 1.25  # over chance, of the ties by which a group too small joins another


def polish(pieces: Groups, proposed: Labels, points: Array, min_size: int, seed: int) -> Labels:
    """Each piece's community, of `min_size` accounts or more.

    `proposed` may leave pieces out, and `points` counts each one's points of the tree.
    """
    labels = Mover(pieces.ties).spread(proposed)
    inner, outside = _densities(pieces, labels)
    likelihood = Objective(float(pieces.volumes.sum()), outside)
    modularity = likelihood._replace(resolution=fitted_resolution(inner, outside))

    # The tree has no say on a piece that is large enough to matter, but too small for it to see.
    unseen = (points < _FEWEST_SEEN_POINTS) & (2 * pieces.accounts >= min_size)
    parts = divide(pieces, _each_alone(np.where(unseen, UNASSIGNED, labels)), modularity, seed, 1)
    clusters, seen = np.empty(parts.max() + 1, np.int32), np.empty(parts.max() + 1, bool)
    clusters[parts], seen[parts] = labels, ~unseen
    doubled = reweighted(joined(pieces, parts), _DOUBT, among=seen)
    labels = divide(doubled, clusters, likelihood, seed, threads=1)[parts]
    labels = _move(pieces, labels, likelihood, min_size, seed)
    labels = agglomerate(reweighted(joined(pieces, labels), 1 / _DOUBT), likelihood, seed)[labels]

    labels = _each_alone(enlarge(joined(pieces, labels), min_size)[labels])
    likelihood = likelihood._replace(outside=_densities(pieces, labels)[1])
    labels = _move(pieces, labels, likelihood, min_size, seed)
    return enlarge(joined(pieces, labels), min_size)[labels]


def _move(pieces: Groups, labels: Labels, objective: Objective, min_size: int, seed: int) -> Labels:
    """A community's main piece stays, since moving it would be a merge without the doubt."""
    main = top_of_each(labels, pieces.volumes, 1)
    fixed = np.zeros(len(labels), bool)
    fixed[main] = 2 * pieces.accounts[main] >= min_size
    return climb(pieces, labels, objective, seed, fixed)


def _each_alone(labels: Labels) -> Labels:
    """With a label of its own for each of the unassigned."""
    unassigned = labels == UNASSIGNED
    return np.where(unassigned, labels.max() + np.cumsum(unassigned), labels).astype(np.int32)


def _densities(pieces: Groups, labels: Labels) -> tuple[float, float]:
    whole = joined(pieces, labels)
    return densities(whole.matrix.diagonal(), whole.volumes, whole.volumes.sum())


def enlarge(groups: Groups, min_size: int) -> Labels:
    """From the smallest up, each group below the size joins the one that it is most tied to.

    One with no clear tie is left unassigned, unless others join it and make it large enough.
    """
    labels = np.arange(groups.ties.rows, dtype=np.int32)
    limit = 2 * groups.accounts.min()
    while True:
        order = np.argsort(groups.accounts, kind="stable")
        bound = float(min(limit, min_size))
        step = compact(
            _join_small(groups.ties.plain, groups.volumes, groups.accounts, order, bound)
        )
        if step.max() + 1 < len(step):
            groups, labels = joined(groups, step), step[labels]
        elif limit >= min_size:
            return compact(np.where(groups.accounts[labels] >= min_size, labels, UNASSIGNED))
        else:
            limit *= 2


@kernel
def _join_small(graph: Any, volumes: Array, accounts: Array, order: Array, bound: float) -> Labels:
    """One round. A group that another has joined waits for the next, when its ties are known."""
    indptr, indices, weights = graph
    count, ends = len(volumes), volumes.sum()
    labels, volumes = np.arange(count).astype(np.int32), volumes.copy()
    grown, tally = np.zeros(count, np.bool_), np.zeros(count)
    for group in order:
        if accounts[group] >= bound or grown[group]:
            continue
        row, leaving = range(indptr[group], indptr[group + 1]), 0.0
        for edge in row:
            if indices[edge] != group:
                tally[labels[indices[edge]]] += weights[edge]
                leaving += weights[edge]
        best, most = group, -np.inf
        for edge in row:
            other = labels[indices[edge]]
            ties, tally[other] = tally[other], 0
            expected = leaving * volumes[other] / (ends - volumes[group])
            if ties > 0 and (ties >= _LEAST_LIFT * expected or ties >= leaving / 2):
                surprise = np.sign(ties - expected) * (
                    ties * np.log(ties / expected) - ties + expected
                )
                if surprise > most:
                    best, most = other, surprise
        if best != group:
            labels[group], grown[best] = best, True
            volumes[best] += volumes[group]
    return labels
