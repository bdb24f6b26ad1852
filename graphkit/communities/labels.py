"""From a cut of the tree to communities that the graph itself bears out."""

from typing import Any

import numpy as np

from graphkit.arrays import UNASSIGNED, Array, Csr, Labels
from graphkit.compute.jit import inline, kernel

_MARGIN = 1.0  # of evidence beyond chance, in nats
_OFFERS = 2  # rounds; more change little


def settle(graph: Csr, proposed: Labels, hubs: Array, parts: Array, min_size: int) -> Labels:
    """Communities numbered from 1 by size, each of `min_size` or more accounts of one part.

    Hubs take the commonest label among their neighbours. Every account then keeps its label only
    if half its neighbours share it, or more do than chance would explain. Those left without one
    are offered their neighbours' commonest, on the same terms.
    """
    labels = np.where(hubs, UNASSIGNED, proposed).astype(np.int32)
    count = int(labels.max()) + 1
    if not count:
        return labels
    labels = _vote(graph.plain, labels, hubs, count)
    volumes = _volumes(graph.plain, labels)
    chances = volumes[:-1] / volumes.sum()
    labels = _supported(graph.plain, labels, np.ones(len(labels), np.bool_), chances)
    for _ in range(_OFFERS):
        unassigned = labels == UNASSIGNED
        offered = _vote(graph.plain, labels, unassigned, count)
        labels = _supported(graph.plain, offered, unassigned, chances)
    return _number_by_size(labels, parts, min_size)


def modularity(graph: Csr, labels: Labels) -> float:
    """Newman's, with each unassigned account as a community of its own."""
    return float(_modularity(graph.plain, labels))


def _number_by_size(labels: Labels, parts: Array, min_size: int) -> Labels:
    assigned = np.flatnonzero(labels != UNASSIGNED)
    groups = labels[assigned].astype(np.int64) << 32 | parts[assigned]
    _, first, group, sizes = np.unique(groups, True, True, True)
    numbers = np.empty(len(sizes), np.int32)
    numbers[np.lexsort((first, -sizes))] = np.arange(1, len(sizes) + 1)
    numbers[sizes < min_size] = UNASSIGNED
    numbered = np.full(len(labels), UNASSIGNED, np.int32)
    numbered[assigned] = numbers[group]
    return numbered


@inline
def _weight(weights: Array, edge: int) -> Any:
    return np.float64(weights[edge]) if len(weights) else 1.0


@kernel
def _vote(graph: Any, labels: Labels, voters: Array, count: int) -> Labels:
    indptr, indices, weights = graph
    voted, tally = labels.copy(), np.zeros(count + 1)  # UNASSIGNED counts into the last place
    for account in range(len(labels)):
        if not voters[account]:
            continue
        for edge in range(indptr[account], indptr[account + 1]):
            tally[labels[indices[edge]]] += _weight(weights, edge)
        most = 0.0
        for edge in range(indptr[account], indptr[account + 1]):
            label = labels[indices[edge]]
            if tally[label] > most and label != UNASSIGNED:
                most, voted[account] = tally[label], label
            tally[label] = 0
    return voted


@inline
def _strength(graph: Any, account: int) -> Any:
    indptr, _, weights = graph
    total = np.float64(0 if len(weights) else indptr[account + 1] - indptr[account])
    for edge in range(indptr[account], indptr[account + 1] if len(weights) else 0):
        total += weights[edge]
    return total


@inline
def _inside(graph: Any, labels: Labels, account: int) -> Any:
    """The weight of an account's edges to its own community."""
    indptr, indices, weights = graph
    total = 0.0
    for edge in range(indptr[account], indptr[account + 1]):
        total += _weight(weights, edge) * (labels[indices[edge]] == labels[account])
    return total


@kernel
def _volumes(graph: Any, labels: Labels) -> Array:
    """Each community's edge ends, and last those of the unassigned."""
    volumes = np.zeros(labels.max() + 2)
    for account in range(len(labels)):
        volumes[labels[account]] += _strength(graph, account)
    return volumes


@kernel
def _supported(graph: Any, labels: Labels, doubted: Array, chances: Array) -> Labels:
    indptr, _, weights = graph
    kept = np.where(doubted, np.int32(UNASSIGNED), labels)
    for account in range(len(labels)):
        if not doubted[account]:
            continue
        strength = _strength(graph, account)
        if labels[account] == UNASSIGNED or strength == 0:
            continue
        share, chance = _inside(graph, labels, account) / strength, chances[labels[account]]
        if share >= 0.5:
            kept[account] = labels[account]
        elif share > chance:
            squares = 0.0
            for edge in range(indptr[account], indptr[account + 1]):
                squares += _weight(weights, edge) ** 2
            trials = strength**2 / squares  # the degree, where weights are equal
            divergence = share * np.log(share / chance) + (1 - share) * np.log(
                (1 - share) / (1 - chance)
            )
            # The label is the best of about 1 / chance that the account could have been given.
            if trials * divergence >= _MARGIN - np.log(chance):
                kept[account] = labels[account]
    return kept


@kernel
def _modularity(graph: Any, labels: Labels) -> Any:
    volumes = _volumes(graph, labels)
    inside, squares, total = 0.0, 0.0, 0.0
    for label, volume in enumerate(volumes):
        total += volume
        squares += volume**2 * (label < len(volumes) - 1)
    for account in range(len(labels)):
        if labels[account] == UNASSIGNED:
            squares += _strength(graph, account) ** 2
        else:
            inside += _inside(graph, labels, account)
    return inside / total - squares / total**2
