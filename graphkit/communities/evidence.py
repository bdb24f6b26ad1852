"""How much a labelling says about a graph's edges, and so which sizes are worth suggesting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import entr, rel_entr

from graphkit.arrays import UNASSIGNED, Array, Labels
from graphkit.communities.moves import Mover

STABLE = 0.75  # the mean Jaccard index of a community that counts as found again
_PRICE = 0.1  # nats of information that a nat of entropy must bring
_MOST_SUGGESTED = 3
_MOST_WEAK = 0.1  # of the communities of a further suggestion
_UNLIKE = 1.5  # times as many communities, for two suggestions to be worth both


def is_weak(stability: Array) -> Array:
    """Whether each community is one that another run may well not find again."""
    return stability < STABLE


@dataclass(frozen=True)
class Tally:
    """The arrays have an entry for each community. Edge ends are shares of the graph's."""

    inside: Array
    volumes: Array
    accounts: Array
    stray_volumes: Array  # of each unassigned account that has an edge
    edges: float

    @classmethod
    def of(cls, mover: Mover, labels: Labels, inside: Array) -> "Tally":
        """`labels` count from 1, and `inside` is the weight of each account's edges to its own."""
        stay, volumes, accounts = (each[1:] for each in mover.totals(labels, inside))
        strays = mover.strengths[(labels == UNASSIGNED) & mover.linked]
        ends = mover.ends
        return cls(stay / ends, volumes / ends, accounts, strays / ends, ends / 2)

    @property
    def modularity(self) -> float:
        """Newman's, with each unassigned account as a community of its own."""
        expected = self.volumes @ self.volumes + self.stray_volumes @ self.stray_volumes
        return float(self.inside.sum() - expected)

    @property
    def conductance(self) -> Array:
        smaller = np.minimum(self.volumes, 1 - self.volumes)
        return (self.volumes - self.inside) / np.maximum(smaller, 1e-12)

    @property
    def information(self) -> float:
        """Nats an edge: how far edges fall inside communities, beyond what degrees would give."""
        expected = self.volumes**2
        rest = max(0.0, 1 - self.inside.sum()), max(1e-12, 1 - expected.sum())
        return float(rel_entr(self.inside, expected).sum() + rel_entr(*rest))

    @property
    def entropy(self) -> float:
        """Nats: of the community at an end of an edge."""
        return float(entr(self.volumes).sum())

    @property
    def evidence(self) -> float:
        """The information of all edges, less what it takes to write the labels down.

        In a random graph, the best of all labellings gains about as much as it costs, or less.
        """
        classes = np.append(self.accounts, len(self.stray_volumes))
        cost = classes.sum() * entr(classes / classes.sum()).sum()
        return float(self.edges * self.information - cost) if self.entropy > 1e-9 else 0.0


def score(tally: Tally, stability: Array) -> float:
    """What a resolution tells of the edges, less a price on its detail, as far as it repeats."""
    if not len(stability):
        return 0.0
    worth = tally.information - _PRICE * tally.entropy
    return float(worth * stability.mean()) if worth > 0 else worth


def suggest_sizes(rows: Sequence[dict[str, Any]]) -> list[int]:
    """The best first, and then sound ones that show the graph at a clearly different grain."""
    worthwhile = (row for row in rows if row["communities"] and row["score"] > 0)
    ranked = sorted(worthwhile, key=lambda row: -row["score"])
    chosen = ranked[:1]
    for row in ranked[1:]:
        ratios = [row["communities"] / other["communities"] for other in chosen]
        unlike = all(max(ratio, 1 / ratio) >= _UNLIKE for ratio in ratios)
        sound = row["weak"] <= _MOST_WEAK * row["communities"]
        if unlike and sound:
            chosen.append(row)
    return [row["size"] for row in chosen[:_MOST_SUGGESTED]]
