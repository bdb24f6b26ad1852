"""Colours that communities keep as they split."""

import numpy as np

from graphkit.arrays import Array
from graphkit.communities.agreement import commonest, overlaps
from graphkit.reports.style import community_palette
from graphkit.views.labelling import Labelling, Level


def inherited_colours(labelling: Labelling) -> dict[Level, Array]:
    """For each level, each community's place in the palette; entry 0 is for the unassigned.

    From the coarsest level down, a community's largest child takes its colour.
    """
    colours: dict[Level, Array] = {}
    palette, given, coarser = len(community_palette()), 0, None
    for level in labelling.filled_levels[::-1]:
        labels = labelling.labels(level)
        own = np.full(labels.max() + 1, -1)
        if coarser:
            parent, share = commonest(overlaps(labels, coarser[0]))
            children = np.flatnonzero(share >= 0.5)
            parents, largest = np.unique(parent[children], return_index=True)
            own[children[largest]] = coarser[1][parents]
        fresh = 1 + np.flatnonzero(own[1:] < 0)
        own[fresh] = (given + np.arange(len(fresh))) % palette
        given += len(fresh)
        colours[level], coarser = own, (labels, own)
    return colours
