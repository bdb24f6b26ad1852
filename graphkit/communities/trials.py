"""Several trials of one method: what they share, and how well they bear out a result."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphkit.core.arrays import UNASSIGNED, Array, Labels
from graphkit.core.graph.agreement import most_alike, overlaps

TRIALS = 5


def trial_seed(seed: int, number: int) -> int:
    return int(np.random.default_rng([seed, number]).integers(2**31))


def always_together(trials: Sequence[Labels]) -> Labels:
    """Return the groups of nodes that share a community in every trial, numbered from 0."""
    groups = np.zeros(len(trials[0]), np.int64)
    for labels in trials:
        groups = np.unique(groups * (int(labels.max()) + 1) + labels, return_inverse=True)[1]
    return groups.astype(np.int32)


class Recovery(NamedTuple):
    """A community's *match* in a trial is the one there with the highest Jaccard index."""

    stability: Array  # of each label from 0: its mean Jaccard index with its matches
    agreeing: Array  # of each node: the share of the trials that have it in its community's match


def recovery(labels: Labels, trials: Sequence[Labels]) -> Recovery:
    """Return how well the trials bear out the labels, among the nodes that have one."""
    labelled = labels != UNASSIGNED
    stability, agreeing = np.zeros(labels.max() + 1), np.zeros(len(labels))
    for trial in trials if labelled.any() else []:
        match, jaccard = most_alike(overlaps(labels[labelled], trial[labelled]))
        stability += jaccard
        agreeing += (np.append(match, UNASSIGNED)[labels] == trial) & (trial != UNASSIGNED)
    return Recovery(*((each / len(trials)).astype(np.float32) for each in (stability, agreeing)))
