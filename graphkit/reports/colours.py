"""Colours that communities keep as they split."""

import numpy as np

from graphkit.arrays import Array
from graphkit.communities.agreement import commonest, overlaps
from graphkit.reports.style import community_palette
from graphkit.views.graph import GraphView


def inherited_colours(view: GraphView) -> dict[int, Array]:
    """For each size, each community's place in the palette; entry 0 is for the unassigned.

    From the coarsest size down, a community's largest child takes its colour.
    """
    colours: dict[int, Array] = {}
    palette, given, coarser = len(community_palette()), 0, None
    for size in view.filled_sizes[::-1]:
        labels = view.labels(size)
        own = np.full(labels.max() + 1, -1)
        if coarser:
            parent, share = commonest(overlaps(labels, coarser[0]))
            children = np.flatnonzero(share >= 0.5)
            parents, largest = np.unique(parent[children], return_index=True)
            own[children[largest]] = coarser[1][parents]
        fresh = 1 + np.flatnonzero(own[1:] < 0)
        own[fresh] = (given + np.arange(len(fresh))) % palette
        given += len(fresh)
        colours[size], coarser = own, (labels, own)
    return colours
