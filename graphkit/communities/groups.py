"""A graph of groups of accounts, and the two objectives by which its groups are joined.

*Modularity* only proposes. What decides is the likelihood of a planted partition in which each
community has a density of its own, less the cost of saying who is in which community. Unlike
modularity, it can keep a tiny, tight community beside a huge, loose one.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from graphkit.arrays import UNASSIGNED, Array, Csr, Labels, offsets
from graphkit.compute.jit import inline, kernel
from graphkit.compute.simd import CACHE_LINE, EDGES_AHEAD, prefetch
from graphkit.compute.threads import in_threads

_LEAST_GAIN = 1e-6  # so that rounding cannot move a group back and forth
_BATCH_ENDS = 1 << 21


class Groups(NamedTuple):
    ties: Csr  # in no order within a row; a group's own edge ends are a tie to itself
    volumes: Array  # edge ends, with any that `ties` leaves out
    accounts: Array

    @property
    def matrix(self) -> scipy.sparse.csr_array:
        indptr, indices, weights = self.ties
        return scipy.sparse.csr_array((weights, indices, indptr), (self.ties.rows,) * 2)


class Objective(NamedTuple):
    ends: float  # of the whole graph
    outside: float  # the density between communities, where 1 is what degrees alone would give
    resolution: float = 0.0  # of modularity; at 0, the objective is the likelihood


def densities(inside: Array, volumes: Array, ends: float) -> tuple[float, float]:
    """Within communities and between them, from each one's edge ends that stay inside."""
    expected = float(volumes @ volumes) / ends
    stay = min(float(inside.sum(dtype=float)), ends)  # a large tie is rounded, and may pass it
    return stay / expected, (ends - stay + 1) / (ends - expected + 1)


def fitted_resolution(within: float, outside: float) -> float:
    """The one at which modularity is the likelihood of equal densities (Newman, 2016)."""
    return (within - outside) / float(np.log(within / outside)) if within > outside else 1.0


def compact(labels: Array) -> Labels:
    """The same communities, numbered from 0 without gaps."""
    used = np.bincount(labels + 1)[1:] > 0
    return np.append(np.cumsum(used) - 1, UNASSIGNED).astype(np.int32)[labels]


def small_labels(labels: Array) -> Array:
    """Every pass reads labels at random, so it matters how many fit in the cache."""
    return labels.astype(np.int16 if labels.max() < 2**15 - 1 else np.int32)


def members_in_batches(labels: Labels, volumes: Array) -> list[Array]:
    """The members of whole communities, in their order and in batches of like work."""
    order = np.argsort(small_labels(labels), kind="stable")
    starts = offsets(np.bincount(labels + 1))[1:]
    work = offsets(np.bincount(labels + 1, volumes)[1:]) // _BATCH_ENDS
    cuts = starts[np.flatnonzero(np.diff(work[:-1])) + 1]
    return np.split(order[starts[0] :], cuts - starts[0])


def joined(groups: Groups, labels: Labels, threads: int = 1) -> Groups:
    """A group for each of these compact labels. Ties to the unassigned are left out."""
    count, small = int(labels.max()) + 1, small_labels(labels)

    def join(members: Array) -> tuple[Array, Array, Array]:
        return _join(groups.ties.plain, members, small, count)

    batches = members_in_batches(labels, groups.volumes)
    rows = in_threads(join, batches, threads)
    lengths, indices, weights = map(np.concatenate, zip(*rows, strict=True))
    volumes, accounts = (
        np.bincount(labels + 1, each, count + 1)[1:] for each in (groups.volumes, groups.accounts)
    )
    return Groups(Csr(offsets(lengths), indices, weights), volumes, accounts)


@kernel
def _join(graph: Any, members: Array, labels: Labels, count: int) -> tuple[Array, Array, Array]:
    indptr, indices, weights = graph
    room = 0
    for member in members:
        room += indptr[member + 1] - indptr[member]
    lengths = np.empty(len(members), np.int64)
    others, totals = np.empty(room, np.uint32), np.empty(room, np.float32)
    tally, seen = np.zeros(count + 1), np.empty(count + 2, np.int64)
    rows = filled = kinds = 0
    for place, member in enumerate(members):
        _fetch_rows(indptr, indices, members, place)
        for edge in range(indptr[member], indptr[member + 1]):
            label, weight = neighbour(indices, weights, labels, edge)
            kinds = count_edge(label, weight, tally, seen, kinds)
        if place + 1 == len(members) or labels[members[place + 1]] != labels[member]:
            first = filled
            for label in seen[:kinds]:
                if label != UNASSIGNED:
                    others[filled], totals[filled] = label, tally[label + 1]
                    filled += 1
                tally[label + 1] = 0
            lengths[rows] = filled - first
            rows, kinds = rows + 1, 0
    return lengths[:rows].copy(), others[:filled].copy(), totals[:filled].copy()


@inline
def _fetch_rows(indptr: Array, indices: Array, members: Array, place: Any) -> None:
    """Start loading the rows that come next, where those are scattered over the graph."""
    last = len(members) - 1
    prefetch(indptr, members[min(place + 6, last)])
    first = indptr[members[min(place + 3, last)]]
    for line in range(4):
        prefetch(indices, first + line * (CACHE_LINE // 4))


@inline
def neighbour(indices: Array, weights: Array, labels: Labels, edge: Any) -> Any:
    """The label at the other end of an edge, and its weight."""
    prefetch(labels, indices[np.uint64(min(edge + EDGES_AHEAD, len(indices) - 1))])
    weight = np.float64(weights[np.uint64(edge)]) if len(weights) else 1.0
    return labels[indices[np.uint64(edge)]], weight


@inline
def count_edge(label: Any, weight: Any, tally: Array, seen: Array, kinds: Any) -> Any:
    """Add to `tally[label + 1]`, and return how many labels have been seen."""
    place = np.uint64(label + 1)
    seen[np.uint64(kinds)] = label
    kinds += (tally[place] == 0) & (weight > 0)
    tally[place] += weight
    return kinds


def within(groups: Groups, members: Array, labels: Labels, places: Array) -> Groups:
    """These members alone, each tied only to its own community. `places` numbers them anew."""
    ties = Csr(*_within(groups.ties.plain, members, labels, places))
    return Groups(ties, groups.volumes[members], groups.accounts[members])


@kernel
def _within(
    graph: Any, members: Array, labels: Labels, places: Array
) -> tuple[Array, Array, Array]:
    indptr, indices, weights = graph
    room = 1
    for member in members:
        room += indptr[member + 1] - indptr[member]
    starts = np.zeros(len(members) + 1, np.int64)
    others, kept = np.empty(room, np.uint32), np.empty(room, np.float32)
    filled = 0
    for place, member in enumerate(members):
        _fetch_rows(indptr, indices, members, place)
        own = labels[member]
        for edge in range(indptr[member], indptr[member + 1]):
            label, kept[filled] = neighbour(indices, weights, labels, edge)
            others[filled] = indices[edge]
            filled += label == own
        starts[place + 1] = filled
    for edge in range(filled):
        prefetch(places, others[min(edge + EDGES_AHEAD, filled - 1)])
        others[edge] = places[others[edge]]
    return starts, others[:filled], kept[:filled]


def reweighted(groups: Groups, factor: float, among: Array | None = None) -> Groups:
    """With each tie between two groups multiplied by a factor; or each tie `among` some."""
    indptr, indices, weights = groups.ties.plain
    rows = np.repeat(np.arange(groups.ties.rows), groups.ties.degrees)
    changed = rows != indices
    if among is not None:
        changed &= among[rows] & among[indices]
    return groups._replace(ties=Csr(indptr, indices, np.where(changed, factor * weights, weights)))


def climb(
    groups: Groups, labels: Labels, objective: Objective, seed: int, fixed: Array | None = None
) -> Labels:
    """Move groups one at a time to a neighbour's community, while the objective rises.

    The ties need weights, as those of `joined` and `within` have. `fixed` groups stay.
    """
    order = np.random.default_rng(seed).permutation(len(labels))
    moved = labels.astype(np.int32)
    queue = order if fixed is None else order[~fixed[order]]
    _climb(groups.ties, groups.volumes, groups.accounts, moved, objective, queue)
    return compact(moved)


def agglomerate(groups: Groups, objective: Objective, seed: int) -> Labels:
    """Louvain's method: climb from lone groups, join those that came together, and repeat."""
    labels = np.arange(groups.ties.rows, dtype=np.int32)
    while True:
        step = climb(groups, np.arange(groups.ties.rows, dtype=np.int32), objective, seed)
        labels = step[labels]
        if step.max() + 1 == len(step):
            return labels
        groups = joined(groups, step)


@inline
def worth(inside: Any, volume: Any, accounts: Any, objective: Any) -> Any:
    """A community's term of the objective."""
    ends, outside, resolution = objective
    if resolution > 0:
        return (inside - resolution * volume * volume / ends) / 2
    if accounts <= 0:
        return 0.0
    expected = outside * volume * volume / ends
    if inside <= expected or expected <= 0:
        return accounts * np.log(accounts)
    return (
        accounts * np.log(accounts) + (inside * np.log(inside / expected) - inside + expected) / 2
    )


@kernel
def _climb(
    graph: Any, volumes: Array, accounts: Array, labels: Labels, objective: Any, queue: Array
) -> None:
    """`queue` is a ring of the groups to look at. A move puts the group's neighbours back in."""
    indptr, indices, weights = graph
    count = len(labels)
    inside, volume, size = np.zeros(count), np.zeros(count), np.zeros(count)
    for group, label in enumerate(labels):
        volume[label] += volumes[group]
        size[label] += accounts[group]
        for edge in range(indptr[group], indptr[group + 1]):
            inside[label] += weights[edge] * (labels[indices[edge]] == label)
    worths = np.array([worth(inside[n], volume[n], size[n], objective) for n in range(count)])

    tally, seen = np.zeros(count), np.empty(count + 1, np.uint32)
    queued, head, waiting = np.ones(count, np.bool_), 0, len(queue)
    while waiting:
        group = queue[head]
        head, waiting, queued[group] = (head + 1) % len(queue), waiting - 1, False
        own, kinds, loop = labels[group], 0, 0.0
        for edge in range(np.uint64(indptr[group]), np.uint64(indptr[group + 1])):
            label = np.uint32(labels[indices[edge]])
            loop += weights[edge] * (indices[edge] == group)
            seen[kinds] = label
            kinds += (tally[label] == 0) & (weights[edge] > 0)
            tally[label] += weights[edge]
        left = inside[own] - 2 * tally[own] + loop
        rest = worth(left, volume[own] - volumes[group], size[own] - accounts[group], objective)
        best, best_gain, best_inside = own, worths[own] - rest + _LEAST_GAIN, 0.0
        for label in seen[:kinds]:
            grown = inside[label] + 2 * tally[label] + loop
            tally[label] = 0
            if label != own:
                totals = volume[label] + volumes[group], size[label] + accounts[group]
                gain = worth(grown, totals[0], totals[1], objective) - worths[label]
                if gain > best_gain:
                    best, best_gain, best_inside = np.int32(label), gain, grown
        if best == own:
            continue
        labels[group] = best
        inside[own], inside[best] = left, best_inside
        worths[own], worths[best] = rest, worths[best] + best_gain
        volume[own], volume[best] = volume[own] - volumes[group], volume[best] + volumes[group]
        size[own], size[best] = size[own] - accounts[group], size[best] + accounts[group]
        for other in indices[indptr[group] : indptr[group + 1]]:
            if not queued[other] and labels[other] != best:
                queue[(head + waiting) % len(queue)], queued[other] = other, True
                waiting += 1
