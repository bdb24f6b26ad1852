"""Moving single accounts to the communities that their edges speak for, on any number of threads.

Accounts take turns in a few fixed blocks. All of a block choose at once, from the labels that
stood before it, so the threads change nothing.

A neighbour that is in a hub's community only because of that hub gives it a vote for its second
choice. Otherwise a star's followers would hold it wherever it began, and runs would differ.
"""

from copy import copy
from typing import Any, NamedTuple

import numpy as np

from graphkit.arrays import UNASSIGNED, Array, Csr, Labels
from graphkit.communities.groups import (
    Groups,
    compact,
    count_edge,
    densities,
    neighbour,
    small_labels,
)
from graphkit.compute.jit import inline, kernel
from graphkit.compute.simd import EDGES_AHEAD, prefetch
from graphkit.compute.threads import fine_shares, in_threads

_BLOCKS = 4  # beside the hubs'; if all chose at once, two neighbours could swap for ever
_RUNS = 2048  # of consecutive accounts, which are dealt to the blocks and read in one stream
_MOST_SWEEPS = 15
_SETTLED = 0.002  # the share that may still change in a last round
_MOST_OFFERS = 6  # rounds, each of which reaches one step farther
_MARGIN = 1.0  # of evidence beyond chance, in nats
_NEGLIGIBLE = 8  # nats below the best
_SMALLEST_SHARED = 4096  # accounts; for fewer, starting threads costs more than it saves


class Model(NamedTuple):
    """For each community, what an account's log likelihood there is made of."""

    gain: Array  # for each edge into it
    cost: Array  # for each pair of an edge end of the account's and one of the community's
    volume: Array
    prior: Array

    @classmethod
    def fit(cls, stay: Array, volumes: Array, accounts: Array, ends: float) -> "Model":
        """From each community's totals, and the edge ends of the whole graph."""
        outside = densities(stay, volumes, ends)[1]
        own = np.maximum(stay * ends / np.maximum(volumes**2, 1e-30), outside)
        prior = np.log(np.maximum(accounts, 1))
        return cls(np.log(own / outside), (own - outside) / ends, volumes, prior)


class Ballot(NamedTuple):
    """For each account."""

    votes: Array  # its community, and the one that it would choose with an edge fewer into that
    certainty: Array  # the model's probability of that community, among its neighbours'
    slack: Array  # how many of its edges can change sides before it must choose again


class Mover:
    def __init__(self, graph: Csr, hubs: Array | None = None, threads: int = 1):
        """Any weights should have a mean of 1, so that each counts for about one edge."""
        hubs = np.zeros(graph.rows, bool) if hubs is None else hubs
        self.graph, self._hubs, self.threads = graph, hubs, threads
        self.strengths, self._trials = _strengths(*graph.plain)
        self.ends = float(self.strengths.sum())
        self.linked = self.strengths > 0
        others = np.flatnonzero(self.linked & ~hubs)
        turns = np.arange(len(others)) // (1 + len(others) // _RUNS) % _BLOCKS
        self._blocks = [others[turns == turn] for turn in range(_BLOCKS)]
        self._blocks.append(np.flatnonzero(self.linked & hubs))

    def on(self, threads: int) -> "Mover":
        """The same, on another number of threads."""
        other = copy(self)
        other.threads = threads
        return other

    @property
    def groups(self) -> Groups:
        """Each account as a group of one."""
        return Groups(self.graph, self.strengths, np.ones(self.graph.rows))

    def _each(self, function: Any, accounts: Array, *args: Any) -> None:
        def run(share: slice) -> None:
            function(accounts[share], self.graph.plain, *args)

        if len(accounts) < _SMALLEST_SHARED:
            run(slice(None))
        else:
            in_threads(run, fine_shares(len(accounts), self.threads), self.threads)

    def inside(self, labels: Labels) -> Array:
        """The weight of each account's edges to its own community."""
        inside = np.zeros(len(labels), np.float32)
        self._each(_inside, np.flatnonzero(labels != UNASSIGNED), small_labels(labels), inside)
        return inside

    def totals(self, labels: Labels, inside: Array) -> tuple[Array, Array, Array]:
        """Each community's edge ends that stay inside it, all its edge ends, and its accounts."""
        labels = labels.astype(np.int32, copy=False)
        return _totals(labels, inside, self.strengths, int(labels.max()) + 1)

    def spread(self, proposed: Labels) -> Labels:
        """A compact label for each account with an edge. Those out of reach share one."""
        labels = self.offer(compact(proposed))
        labels[(labels == UNASSIGNED) & self.linked] = labels.max() + 1
        return labels

    def offer(self, labels: Labels, checked: bool = False) -> Labels:
        """Give the unassigned their neighbours' commonest label; or that of those borne out."""
        labels = small_labels(labels)
        offered = labels.copy()
        for _ in range(_MOST_OFFERS):
            waiting = np.flatnonzero((labels == UNASSIGNED) & self.linked)
            volumes = np.bincount(labels + 1, self.strengths)[1:]
            arguments = self.strengths, self._trials, volumes / self.ends, checked, offered
            self._each(_offer, waiting, labels, *arguments)
            labels[waiting] = offered[waiting]
            reached = np.count_nonzero(offered[waiting] != UNASSIGNED)
            if reached <= _SETTLED * len(waiting) or reached == len(waiting):
                break
        return labels.astype(np.int32)

    def settle(self, labels: Labels) -> tuple[Labels, Array, Array]:
        """Move each account that has a label to its likeliest community, until few move.

        Also the weight of each one's edges into that community, and its certainty.
        """
        votes, inside = np.repeat(small_labels(labels), 2).reshape(-1, 2), self.inside(labels)
        ballot = Ballot(votes.copy(), *np.zeros((2, len(labels)), np.float32))
        for sweep in range(_MOST_SWEEPS):
            model, moved = Model.fit(*self.totals(labels, inside), self.ends), 0.0
            for block in self._blocks:
                unsure = block[ballot.slack[block] < 1]
                self._each(_choose, unsure, votes, self.strengths, self._hubs, *model, *ballot)
                moved += _adopt(unsure, self.graph.plain, ballot.votes, votes, inside, ballot.slack)
            labels = votes[:, 0].astype(np.int32)
            if sweep > 0 and moved <= _SETTLED * self.ends:
                break
        return labels, inside, ballot.certainty

    def checked(self, labels: Labels, inside: Array) -> Labels:
        """Without the labels that the accounts' edges do not bear out."""
        chances = self.totals(labels, inside)[1] / self.ends
        return checked_labels(labels, inside, self.strengths, self._trials, chances)


@kernel
def _strengths(indptr: Array, indices: Array, weights: Array) -> tuple[Array, Array]:
    """Each account's total weight, and the number of equal edges that would tell as much."""
    strengths = (indptr[1:] - indptr[:-1]).astype(np.float64)
    if not len(weights):
        return strengths, strengths
    trials = strengths.copy()
    for account in range(len(strengths)):
        total = squares = 0.0
        for edge in range(indptr[account], indptr[account + 1]):
            total, squares = total + weights[edge], squares + np.float64(weights[edge]) ** 2
        strengths[account], trials[account] = total, total**2 / squares if squares else 0
    return strengths, trials


@kernel
def _totals(
    labels: Labels, inside: Array, strengths: Array, count: int
) -> tuple[Array, Array, Array]:
    stay, volumes, accounts = np.zeros(count), np.zeros(count), np.zeros(count)
    for account, label in enumerate(labels):
        if label != UNASSIGNED:
            stay[label] += inside[account]
            volumes[label] += strengths[account]
            accounts[label] += 1
    return stay, volumes, accounts


@kernel
def _adopt(
    accounts: Array, graph: Any, chosen: Array, votes: Array, inside: Array, slack: Array
) -> float:
    """Make the moves, tell the neighbours, and return the weight of the edges that moved."""
    indptr, indices, weights = graph
    moved = 0.0
    for account in accounts:
        before, after = votes[account, 0], chosen[account, 0]
        votes[account, 0], votes[account, 1] = after, chosen[account, 1]
        if before == after:
            continue
        inside[account] = 0
        for edge in range(indptr[account], indptr[account + 1]):
            other, weight = indices[edge], weights[edge] if len(weights) else np.float32(1)
            gained, lost = votes[other, 0] == after, votes[other, 0] == before
            inside[account] += weight * gained
            inside[other] += weight * gained - weight * lost
            slack[other] -= 2 * weight
            moved += float(weight)
    return moved


@kernel
def _inside(accounts: Array, graph: Any, labels: Labels, inside: Array) -> None:
    indptr, indices, weights = graph
    for account in accounts:
        count, total, own = 0, 0.0, labels[account]
        for edge in range(indptr[account], indptr[account + 1]):
            label, weight = neighbour(indices, weights, labels, edge)
            count += label == own  # an integer sum has no branch to mispredict
            if len(weights):
                total += weight * (label == own)
        inside[account] = total if len(weights) else count


@kernel
def _choose(
    accounts: Array,
    graph: Any,
    votes: Array,
    strengths: Array,
    hubs: Array,
    gain: Array,
    cost: Array,
    volume: Array,
    prior: Array,
    chosen: Array,
    certainty: Array,
    slack: Array,
) -> None:
    indptr, indices, weights = graph
    tally, seen = np.zeros(len(gain) + 1, np.float32), np.empty(len(gain) + 2, np.int32)
    scores, flat, steepest = np.empty(len(gain) + 1), votes.reshape(-1), gain.max() + 1e-9
    last = len(indices) - 1
    for account in accounts:
        own, strength, hub = votes[account, 0], strengths[account], hubs[account]
        if own == UNASSIGNED:
            continue
        kinds = 0
        for edge in range(indptr[account], indptr[account + 1]):
            prefetch(flat, 2 * indices[np.uint64(min(edge + EDGES_AHEAD, last))])
            place = np.uint64(2) * indices[np.uint64(edge)]
            label = flat[place]
            if hub:
                label = flat[place + np.uint64(label == own)]
            weight = weights[np.uint64(edge)] if len(weights) else np.float32(1)
            kinds = count_edge(label, weight, tally, seen, kinds)

        best, second, most, next_most = own, own, -np.inf, -np.inf
        for kind in range(np.uint64(kinds)):
            label, score = seen[kind], -np.inf
            if label != UNASSIGNED:
                at = np.uint64(label)
                pairs = strength * (volume[at] + strength * (0.5 - (label == own)))
                score = tally[np.uint64(label + 1)] * gain[at] - pairs * cost[at] + prior[at]
            scores[kind], tally[np.uint64(label + 1)] = score, 0
            if score > most:
                best, second, most, next_most = label, best, score, most
            elif score > next_most:
                second, next_most = label, score
        odds = 1.0 if most > -np.inf else np.inf
        if next_most > most - _NEGLIGIBLE:
            odds = 0.0
            for kind in range(np.uint64(kinds)):
                if scores[kind] > most - _NEGLIGIBLE:
                    odds += np.exp(scores[kind] - most)
        chosen[account, 0] = best
        chosen[account, 1] = second if most - next_most < gain[best] else best
        certainty[account] = 1 / odds
        slack[account] = min(strength, (most - next_most) / steepest) if odds < np.inf else 0


@inline
def _evidence(share: Any, chance: Any, trials: Any) -> Any:
    """In nats: how surprising a share of edges is, for the best of about 1 / chance labels."""
    share = min(share, 1 - 1e-9)
    if share <= chance:
        return -np.inf
    divergence = share * np.log(share / chance) + (1 - share) * np.log((1 - share) / (1 - chance))
    return trials * divergence + np.log(chance)


@inline
def _is_borne_out(share: Any, chance: Any, trials: Any) -> Any:
    return share >= 0.5 or _evidence(share, chance, trials) >= _MARGIN


@kernel
def checked_labels(
    labels: Labels, inside: Array, strengths: Array, trials: Array, chances: Array
) -> Labels:
    kept = labels.copy()
    for account, label in enumerate(labels):
        share = inside[account] / strengths[account]
        if label != UNASSIGNED and not _is_borne_out(share, chances[label], trials[account]):
            kept[account] = UNASSIGNED
    return kept


@kernel
def _offer(
    accounts: Array,
    graph: Any,
    labels: Labels,
    strengths: Array,
    trials: Array,
    chances: Array,
    checked: bool,
    offered: Labels,
) -> None:
    indptr, indices, weights = graph
    tally, seen = np.zeros(len(chances) + 1), np.empty(len(chances) + 2, np.int64)
    for account in accounts:
        best, most, kinds = UNASSIGNED, 0.0, 0
        for edge in range(indptr[account], indptr[account + 1]):
            label, weight = neighbour(indices, weights, labels, edge)
            kinds = count_edge(label, weight, tally, seen, kinds)
        for label in seen[:kinds]:
            weight, tally[label + 1] = tally[label + 1], 0
            if label == UNASSIGNED or weight <= most:
                continue
            share = weight / strengths[account]
            if not checked or _is_borne_out(share, chances[label], trials[account]):
                best, most = label, weight
        offered[account] = best
