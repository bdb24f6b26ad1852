"""Levels of communities from coarse to fine, by modularity at several resolutions."""

from typing import Any, NamedTuple

import numpy as np

from graphkit.arrays import UNASSIGNED, Array, Labels
from graphkit.communities.consensus import recovery
from graphkit.communities.evidence import Tally
from graphkit.communities.groups import Objective, agglomerate, joined
from graphkit.communities.labels import describe, number_by_size
from graphkit.communities.moves import Mover

_RESOLUTIONS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
_REPEATS = 2  # further searches, against which the first is measured


class Level(NamedTuple):
    labels: Labels  # from 1, the largest community first; or UNASSIGNED
    confidence: Array  # of each account, as float32; NaN where it has no label
    stability: Array  # of each community, as float32
    facts: dict[str, Any]  # `resolution`, and those of `labels.summary`


def find_levels(mover: Mover, parts: Array, seed: int) -> tuple[list[Level], int | None]:
    """Return the levels from coarse to fine, and the index of the one to suggest.

    A graph without structure has one level, in which nobody has a label, and no suggestion.
    """
    accounts = mover.graph.rows
    groups = joined(mover.groups, np.arange(accounts, dtype=np.int32))

    def search(resolution: float, repeat: int) -> Labels:
        found = agglomerate(groups, Objective(mover.ends, 0.0, resolution), seed + repeat)
        return number_by_size(found, parts, 2)

    levels: list[Level] = []
    for resolution in _RESOLUTIONS:
        labels = search(resolution, 0)
        tally = Tally.of(mover, labels, mover.inside(labels))
        if tally.evidence <= 0 or (levels and labels.max() <= levels[-1].labels.max()):
            continue
        repeats = [search(resolution, 1 + repeat) for repeat in range(_REPEATS)]
        found = recovery(labels, repeats, np.ones(accounts), labels.max())
        confidence = np.where(labels == UNASSIGNED, np.nan, found.agreeing).astype(np.float32)
        facts = {"resolution": resolution, **describe(tally, accounts)}
        levels.append(Level(labels, confidence, found.stability.astype(np.float32), facts))
    if not levels:
        return [_without_communities(mover)], None
    return levels, int(np.argmax([level.facts["modularity"] for level in levels]))


def _without_communities(mover: Mover) -> Level:
    labels = np.full(mover.graph.rows, UNASSIGNED, np.int32)
    facts = describe(Tally.of(mover, labels, mover.inside(labels)), len(labels))
    confidence = np.full(len(labels), np.nan, np.float32)
    return Level(labels, confidence, np.empty(0, np.float32), {"resolution": 1.0, **facts})
