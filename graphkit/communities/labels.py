"""From a cut of the tree to communities that the graph itself bears out."""

from typing import Any

import numpy as np
from scipy.special import rel_entr

from graphkit.arrays import UNASSIGNED, Array, Csr, Labels
from graphkit.compute.jit import inline, kernel
from graphkit.compute.simd import prefetch
from graphkit.compute.threads import in_threads, shares

_MARGIN = 1.0  # of evidence beyond chance, in nats
_OFFERS = 2  # rounds; more change little
_EDGES_AHEAD = 48


def settle(
    graph: Csr, proposed: Labels, hubs: Array, parts: Array, min_size: int, threads: int
) -> Labels:
    """Communities numbered from 1 by size, each of `min_size` or more accounts of one part.

    Hubs take the commonest label among their neighbours. Every account then keeps its label only
    if half its neighbours share it, or more do than chance would explain. Those left without one
    are offered their neighbours' commonest, on the same terms.
    """
    used = np.bincount(proposed + 1)[1:] > 0
    labels = _compact(np.append(np.cumsum(used) - 1, UNASSIGNED))[proposed]
    labels[hubs] = UNASSIGNED
    strengths, trials = _strengths(*graph.plain)

    def vote(voters: Array) -> None:
        labels[voters] = _for_each(voters, threads, _commonest, graph.plain, labels, used.sum())

    def check(accounts: Array) -> None:
        accounts = accounts[labels[accounts] != UNASSIGNED]
        inside = _for_each(accounts, threads, _inside, graph.plain, labels, False)
        share = np.minimum(1, inside / np.maximum(strengths[accounts], 1e-300))
        chance = chances[labels[accounts]]
        evidence = trials[accounts] * (rel_entr(share, chance) + rel_entr(1 - share, 1 - chance))
        # The label is the best of about 1 / chance that the account could have been given.
        surprising = (share > chance) & (chance >= np.exp(_MARGIN - evidence))
        labels[accounts[(share < 0.5) & ~surprising]] = UNASSIGNED

    vote(np.flatnonzero(hubs))
    chances = np.bincount(labels.astype(np.int64) + 1, strengths)[1:] / strengths.sum()
    check(np.arange(len(labels)))
    for _ in range(_OFFERS):
        unassigned = np.flatnonzero(labels == UNASSIGNED)
        vote(unassigned)
        check(unassigned)
    return number_by_size(labels, parts, min_size)


def summary(graph: Csr, labels: Labels, threads: int) -> dict[str, Any]:
    sizes = np.bincount(labels[labels != UNASSIGNED])[1:]
    return {
        "communities": len(sizes),
        "unassigned": float(1 - sizes.sum() / len(labels)),
        "largest": int(sizes.max()) if len(sizes) else None,
        "median": float(np.median(sizes)) if len(sizes) else None,
        "modularity": modularity(graph, labels, threads) if len(sizes) else None,
    }


def modularity(graph: Csr, labels: Labels, threads: int) -> float:
    """Newman's, with each unassigned account as a community of its own."""
    strengths, assigned = _strengths(*graph.plain)[0], labels != UNASSIGNED
    ends = strengths.sum()
    inside = _for_each(
        np.flatnonzero(assigned), threads, _inside, graph.plain, _compact(labels), True
    )
    volumes = np.append(np.bincount(labels[assigned], strengths[assigned]), strengths[~assigned])
    return float(2 * inside.sum() / ends - ((volumes / ends) ** 2).sum())


def _compact(labels: Array) -> Array:
    """Every pass reads labels at random, so it matters how many fit in the cache."""
    return labels.astype(np.int16 if labels.max() < 2**15 else np.int32)


def _for_each(accounts: Array, threads: int, function: Any, *args: Any) -> Array:
    pieces = [accounts[share] for share in shares(len(accounts), 8 * threads)] or [accounts]
    return np.concatenate(in_threads(lambda piece: function(piece, *args), pieces, threads))


def number_by_size(labels: Labels, parts: Array, min_size: int) -> Labels:
    assigned = np.flatnonzero(labels != UNASSIGNED)
    groups = labels[assigned].astype(np.int64) << 32 | parts[assigned]
    _, first, group, sizes = np.unique(groups, True, True, True)
    numbers = np.empty(len(sizes), np.int32)
    numbers[np.lexsort((first, -sizes))] = np.arange(1, len(sizes) + 1)
    numbers[sizes < min_size] = UNASSIGNED
    numbered = np.full(len(labels), UNASSIGNED, np.int32)
    numbered[assigned] = numbers[group]
    return numbered


@kernel
def _strengths(indptr: Array, indices: Array, weights: Array) -> tuple[Array, Array]:
    """Each account's total weight, and the number of equal edges that would tell as much."""
    strengths = (indptr[1:] - indptr[:-1]).astype(np.float64)
    trials = strengths.copy()
    for account in range(len(strengths) if len(weights) else 0):
        total = squares = 0.0
        for edge in range(indptr[account], indptr[account + 1]):
            total, squares = total + weights[edge], squares + np.float64(weights[edge]) ** 2
        strengths[account], trials[account] = total, total**2 / squares if squares else 0
    return strengths, trials


@inline
def _neighbour(indices: Array, weights: Array, labels: Labels, edge: Any) -> Any:
    """The label at the other end of an edge, and its weight."""
    prefetch(labels, indices[np.uint64(min(edge + _EDGES_AHEAD, len(indices) - 1))])
    weight = np.float64(weights[np.uint64(edge)]) if len(weights) else 1.0
    return labels[indices[np.uint64(edge)]], weight


@kernel
def _commonest(accounts: Array, graph: Any, labels: Labels, count: int) -> Labels:
    indptr, indices, weights = graph
    commonest = np.full(len(accounts), UNASSIGNED, labels.dtype)
    tally, seen = np.zeros(count + 1), np.empty(count + 2, np.int64)  # UNASSIGNED tallies last
    for place, account in enumerate(accounts):
        kinds, most = 0, 0.0
        for edge in range(indptr[account], indptr[account + 1]):
            label, weight = _neighbour(indices, weights, labels, edge)
            seen[kinds] = label
            kinds += (tally[label] == 0) & (weight > 0)
            tally[label] += weight
        for kind in range(kinds):
            label = seen[kind]
            if tally[label] > most and label != UNASSIGNED:
                most, commonest[place] = tally[label], label
            tally[label] = 0
    return commonest


@kernel
def _inside(accounts: Array, graph: Any, labels: Labels, once: bool) -> Array:
    """The weight of each account's edges to its own community; with `once`, to lower accounts."""
    indptr, indices, weights = graph
    inside = np.zeros(len(accounts))
    for place, account in enumerate(accounts):
        count, total, own = 0, 0.0, labels[account]
        limit = account if once else len(labels)
        for edge in range(indptr[account], indptr[account + 1]):
            if indices[np.uint64(edge)] >= limit:
                break
            label, weight = _neighbour(indices, weights, labels, edge)
            count += label == own  # an integer sum has no branch to mispredict
            if len(weights):
                total += weight * (label == own)
        inside[place] = total if len(weights) else count
    return inside
