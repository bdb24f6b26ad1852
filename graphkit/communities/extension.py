"""From communities of the core to those of every account, with how sure they are."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from graphkit.communities.assignment import Neighbourhoods
from graphkit.communities.labels import number_by_size
from graphkit.communities.tally import Tally
from graphkit.communities.trials import recovery
from graphkit.core.arrays import UNASSIGNED, Array, Labels


class Level(NamedTuple):
    """One labelling of every account."""

    labels: Labels  # from 1, the largest community first; or UNASSIGNED
    confidence: Array  # of each account; NaN where it has no label
    stability: Array  # of each community
    tally: Tally
    facts: dict[str, Any]  # what the method says of it, beside the tally's summary


class Extension(NamedTuple):
    graph: Neighbourhoods
    parts: Array  # for each account, the lowest-numbered account of its connected part
    core: Array  # the accounts whose labels are given

    @property
    def core_degree(self) -> float:
        """The mean degree of the core's accounts, in the whole graph."""
        return float(self.graph.graph.degrees[self.core].mean())

    def level(self, found: Labels, trials: Sequence[Labels], least: int, **facts: Any) -> Level:
        """Give everyone a label from the core's, and keep those that the edges bear out.

        Args:
            found: The community of each account of the core.
            trials: Other labellings of the core, from which stability and confidence follow.
            least: The fewest accounts of a community.
        """
        labels = np.full(len(self.parts), UNASSIGNED, np.int32)
        confidence = np.full(len(self.parts), np.nan, np.float32)
        labels[self.core], confidence[self.core] = found, recovery(found, trials).agreeing
        for _ in range(2):  # whoever loses a label chooses once more, now from all its neighbours
            self.graph.fill(labels, confidence)
            unchecked, inside = labels, self.graph.inside(labels)
            labels = number_by_size(self.graph.borne_out(unchecked, inside), self.parts, least)
        leaving = np.flatnonzero((labels == UNASSIGNED) & (unchecked != UNASSIGNED))
        self.graph.leave(leaving, unchecked, inside)
        confidence[labels == UNASSIGNED] = np.nan
        stability = np.zeros(max(labels.max(), 0), np.float32)
        measured = recovery(labels[self.core], trials).stability[1:]
        stability[: len(measured)] = measured
        return Level(labels, confidence, stability, Tally.of(self.graph, labels, inside), facts)

    def empty_level(self, **facts: Any) -> Level:
        """Return the labelling in which nobody has a community."""
        nobody = np.full(len(self.core), UNASSIGNED, np.int32)
        return self.level(nobody, [nobody], 1, **facts)
