"""How a labelling divides a graph's edges: its modularity, and how much it tells of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import entr, rel_entr

from graphkit.communities.assignment import Neighbourhoods
from graphkit.core.arrays import UNASSIGNED, Array, Labels

DETAIL_PENALTY = 1 / 3  # the power of the entropy by which the score is divided, in a dense graph
_MOST_PENALTY = 0.9  # from 1 on, not even a perfect split would raise the score


@dataclass(frozen=True)
class Tally:
    """The arrays have an entry for each community. Edge ends are shares of the graph's."""

    inside: Array
    volumes: Array
    accounts: Array
    strays: int  # accounts without a community
    expected: float  # the share of edges that chance would put inside, or on one of those accounts

    @classmethod
    def of(cls, graph: Neighbourhoods, labels: Labels, inside: Array | None = None) -> "Tally":
        """`inside` is the weight of each account's edges to its community, if it is known."""
        accounts = np.bincount(labels + 1)[1:]
        stay, volumes = (
            graph.totals(labels, each)[accounts > 0] / graph.ends
            for each in (graph.inside(labels) if inside is None else inside, graph.strengths)
        )
        strays = graph.strengths[labels == UNASSIGNED] / graph.ends
        expected = float(volumes @ volumes + strays @ strays)
        return cls(stay, volumes, accounts[accounts > 0], len(strays), expected)

    def modularity(self, resolution: float = 1) -> float:
        """Return Newman's modularity, with each unassigned account as a community of its own."""
        return float(self.inside.sum() - resolution * self.expected)

    @property
    def information(self) -> float:
        """Nats for each edge: how far edges fall inside communities, beyond what degrees give."""
        expected = self.volumes**2
        rest = max(0.0, 1 - self.inside.sum()), max(1e-12, 1 - expected.sum())
        return float(rel_entr(self.inside, expected).sum() + rel_entr(*rest))

    @property
    def entropy(self) -> float:
        """Nats: of the community at an end of an edge. It grows with the labelling's detail."""
        return float(entr(self.volumes).sum())

    def score(self, mean_degree: float) -> float:
        """Return the information, discounted for the detail that it takes. It is never negative.

        The sparser the graph, the more of a fine labelling's information is chance, so the power
        grows by the number of accounts for each edge.
        """
        if len(self.volumes) < 2 or self.modularity() <= 0:
            return 0.0
        power = min(DETAIL_PENALTY + 2 / mean_degree, _MOST_PENALTY)
        return float(self.information / self.entropy**power)

    def summary(self) -> dict[str, Any]:
        """Return the figures that every method reports of a labelling."""
        sizes, total = self.accounts, self.accounts.sum() + self.strays
        return {
            "communities": len(sizes),
            "unassigned": self.strays / int(total),
            "largest": int(sizes.max()) if len(sizes) else None,
            "median": float(np.median(sizes)) if len(sizes) else None,
            "modularity": self.modularity() if len(sizes) else None,
        }
