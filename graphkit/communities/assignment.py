"""Labels from neighbours: filling in the accounts that have none, and checking every label.

One measure serves both. If an account has d edges, of which a share s go to a community that holds
a share c of all edge ends, the *evidence* for that community is d KL(s, c) + ln c. The first term
is the log likelihood ratio against following at random, and the second pays for the choice among
about 1 / c communities.
"""

from typing import Any, NamedTuple

import numpy as np

from graphkit.core.arrays import UNASSIGNED, Array, Csr, Labels
from graphkit.core.compute.jit import inline, kernel
from graphkit.core.compute.simd import EDGES_AHEAD, prefetch
from graphkit.core.compute.threads import fine_shares, in_threads

LEAST_EVIDENCE = 1.0  # in nats, for an account with under half of its edges in its community
LEEWAY = 6.0  # nats below a typical member's evidence, which is enough in a faint community
_NEGLIGIBLE = 8  # nats below the best evidence, from where a community adds nothing to the doubt
_SMALLEST_SHARED = 4096  # accounts; for fewer, starting threads costs more than it saves


class Bar(NamedTuple):
    """What an account must show to keep its label. The arrays have an entry for each label."""

    chances: Array  # the community's share of all edge ends
    least: Array  # the evidence that it asks of an account with under half of its edges inside

    @classmethod
    def of(cls, stay: Array, volumes: Array, mean_edges: Array, ends: float) -> "Bar":
        """From each community's edge ends that stay inside, all its edge ends, and mean degree."""
        typical = _evidence(stay / np.maximum(volumes, 1e-30), mean_edges, volumes / ends)
        return cls(volumes / ends, np.minimum(LEAST_EVIDENCE, typical - LEEWAY))

    def applied(self, labels: Labels, inside: Array, strengths: Array, edges: Array) -> Labels:
        """Return the labels without those of the accounts that do not reach the bar."""
        tested = np.flatnonzero((labels != UNASSIGNED) & (2 * inside < strengths))
        own, kept = labels[tested], labels.copy()
        evidence = _evidence(inside[tested] / strengths[tested], edges[tested], self.chances[own])
        kept[tested[evidence <= self.least[own]]] = UNASSIGNED
        return kept


class Neighbourhoods:
    """An undirected graph, with what every pass over it needs. Threads change no result."""

    def __init__(self, graph: Csr, threads: int = 1):
        """Any weights should have a mean of 1, so that each counts for about one edge."""
        self.graph, self.threads = graph, threads
        self.strengths, self.edges = strengths_and_edges(*graph.plain)
        self.ends = float(self.strengths.sum())
        self.linked = self.strengths > 0

    def _each(self, function: Any, accounts: Array, *arguments: Any) -> list[Any]:
        if len(accounts) < _SMALLEST_SHARED:
            return [function(accounts, *arguments)]
        parts = [accounts[share] for share in fine_shares(len(accounts), self.threads)]
        return in_threads(lambda part: function(part, *arguments), parts, self.threads)

    def inside(self, labels: Labels) -> Array:
        """Return the weight of each account's edges to its own community."""
        inside, labelled = np.zeros(len(labels), np.float32), np.flatnonzero(labels != UNASSIGNED)
        self._each(_inside, labelled, self.graph.plain, small_labels(labels), inside)
        return inside

    def totals(self, labels: Labels, values: Array) -> Array:
        """Return the sum of the accounts' values in each community, by its label."""
        return _totals(labels, values, labels.max() + 1)

    def fill(self, labels: Labels, confidence: Array) -> None:
        """In place, give each account without a label the one with the most evidence.

        Each round reaches one step farther from the accounts that had a label. The confidence is
        the label's probability, times the mean confidence at an edge of those that had it.
        """
        waiting = np.flatnonzero((labels == UNASSIGNED) & self.linked)
        while len(waiting) and labels.max() != UNASSIGNED:
            volumes = self.totals(labels, self.strengths)
            usual = self.totals(labels, self.strengths * confidence) / np.maximum(volumes, 1e-30)
            given = self.graph.plain, self.edges, small_labels(labels), volumes / volumes.sum()
            chosen = self._each(choose, waiting, *given)
            found, probability = map(np.concatenate, zip(*chosen, strict=True))
            labels[waiting], confidence[waiting] = found, probability * usual[found]
            unreached = waiting[found == UNASSIGNED]
            waiting = unreached if len(unreached) < len(waiting) else unreached[:0]

    def borne_out(self, labels: Labels, inside: Array) -> Labels:
        """Return the labels without those that the accounts' own edges do not bear out."""
        volumes = self.totals(labels, self.strengths)
        stay, edges = self.totals(labels, inside), self.totals(labels, self.edges)
        bar = Bar.of(stay, volumes, edges / np.bincount(labels + 1)[1:].clip(1), self.ends)
        return bar.applied(labels, inside, self.strengths, self.edges)

    def leave(self, leaving: Array, labels: Labels, inside: Array) -> None:
        """Take these accounts' edges out of their neighbours' `inside`, in place."""
        _leave(leaving, self.graph.plain, labels, inside)


def small_labels(labels: Array) -> Array:
    """Every pass reads labels at random, so it matters how many of them fit in the cache."""
    return labels.astype(np.int16 if labels.max() < 2**15 - 1 else np.int32)


@kernel
def strengths_and_edges(indptr: Array, indices: Array, weights: Array) -> tuple[Array, Array]:
    """Return each row's total weight, and the number of equal edges that would tell as much."""
    strengths = (indptr[1:] - indptr[:-1]).astype(np.float64)
    if not len(weights):
        return strengths, strengths
    edges = strengths.copy()
    for row in range(len(strengths)):
        total = squares = 0.0
        for edge in range(indptr[row], indptr[row + 1]):
            total, squares = total + weights[edge], squares + np.float64(weights[edge]) ** 2
        strengths[row], edges[row] = total, total**2 / squares if squares else 0
    return strengths, edges


@inline
def _neighbour(indices: Array, weights: Array, labels: Labels, edge: Any) -> Any:
    """Return the label at the other end of an edge, and the edge's weight."""
    prefetch(labels, indices[np.uint64(min(edge + EDGES_AHEAD, len(indices) - 1))])
    weight = weights[np.uint64(edge)] if len(weights) else np.float32(1)
    return labels[indices[np.uint64(edge)]], weight


@kernel
def _inside(accounts: Array, graph: Any, labels: Labels, inside: Array) -> None:
    indptr, indices, weights = graph
    for account in accounts:
        count, total, own = 0, 0.0, labels[account]
        for edge in range(indptr[account], indptr[account + 1]):
            label, weight = _neighbour(indices, weights, labels, edge)
            count += label == own  # an integer sum has no branch to mispredict
            if len(weights):
                total += weight * (label == own)
        inside[account] = total if len(weights) else count


@kernel
def _leave(accounts: Array, graph: Any, labels: Labels, inside: Array) -> None:
    indptr, indices, weights = graph
    for account in accounts:
        for edge in range(indptr[account], indptr[account + 1]):
            label, weight = _neighbour(indices, weights, labels, edge)
            if label == labels[account]:
                inside[indices[edge]] -= weight


@kernel
def _totals(labels: Labels, values: Array, count: int) -> Array:
    totals = np.zeros(count)
    for account, label in enumerate(labels):
        if label != UNASSIGNED:
            totals[label] += values[account]
    return totals


@inline
def _surprise(share: Any) -> Any:
    """Return the part of the divergence KL(share, chance) that does not depend on the chance."""
    share = min(share, 1 - 1e-9)
    return share * np.log(share) + (1 - share) * np.log(1 - share)


@kernel
def choose(
    rows: Array, graph: Any, edges: Array, labels: Labels, chances: Array
) -> tuple[Labels, Array]:
    """Return for each of these rows its neighbours' label with the most evidence, and how sure.

    That is the label's probability among the neighbours' labels. `chances` has each label's share
    of the labelled edge ends.
    """
    indptr, indices, weights = graph
    chosen = np.full(len(rows), UNASSIGNED, np.int32)
    sure = np.full(len(rows), np.nan, np.float32)
    log_in, log_out = np.log(chances + 1e-30), np.log(1 - chances + 1e-9)
    tally, seen = np.zeros(len(chances) + 1, np.float32), np.empty(len(chances) + 2, np.int32)
    evidence = np.empty(len(chances) + 1)
    for place, row in enumerate(rows):
        kinds, whole = 0, np.float32(0)
        for edge in range(indptr[row], indptr[row + 1]):
            label, weight = _neighbour(indices, weights, labels, edge)
            seen[np.uint64(kinds)] = label
            kinds += tally[np.uint64(label + 1)] == 0 and weight > 0
            tally[np.uint64(label + 1)] += weight
            whole += weight
        labelled = whole - tally[0]
        if kinds == (tally[0] > 0):
            tally[0] = 0
            continue
        count, of_one = edges[row] * labelled / whole, _surprise(1 / labelled)
        best, most = UNASSIGNED, -np.inf
        for kind in range(kinds):
            label = seen[kind]
            weight, tally[label + 1], evidence[kind] = tally[label + 1], 0, -np.inf
            if label == UNASSIGNED:
                continue
            share = weight / labelled
            divergence = of_one if weight == 1 else _surprise(share)  # most labels have one edge
            divergence -= share * log_in[label] + (1 - share) * log_out[label]
            evidence[kind] = np.sign(share - chances[label]) * count * divergence + log_in[label]
            if evidence[kind] > most:
                best, most = label, evidence[kind]
        odds = 0.0
        for kind in range(kinds):
            if evidence[kind] > most - _NEGLIGIBLE:
                odds += np.exp(evidence[kind] - most)
        chosen[place], sure[place] = best, 1 / odds
    return chosen, sure


@kernel
def _evidence(shares: Array, edges: Array, chances: Array) -> Array:
    evidence = np.full(len(shares), -np.inf)
    for place, share in enumerate(shares):
        chance = chances[place]
        if share > chance > 0:
            divergence = _surprise(share) - share * np.log(chance) - (1 - share) * np.log1p(-chance)
            evidence[place] = edges[place] * divergence + np.log(chance)
    return evidence
