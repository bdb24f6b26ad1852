"""The communities of one minimum size: the trials' consensus, settled and checked on the graph."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from graphkit.arrays import UNASSIGNED, Array, Labels
from graphkit.communities.consensus import consensus, recovery
from graphkit.communities.evidence import Tally, is_weak, score
from graphkit.communities.labels import describe, number_by_size
from graphkit.communities.moves import Mover
from graphkit.communities.trials import Trial, answer


class Resolution(NamedTuple):
    labels: Labels  # from 1, by size
    confidence: Array  # of each account; NaN where it has no label
    stability: Array  # of each community
    facts: dict[str, Any]


class Resolver:
    """`sample` has the account at each point, and `weights` the accounts that each stands for."""

    def __init__(
        self, mover: Mover, parts: Array, trials: Sequence[Trial], sample: Array, weights: Array
    ):
        self._mover, self._parts, self._trials = mover, parts, trials
        self._sample, self._weights = sample, weights
        # Accounts that share a piece in every trial are one cell, and are voted on together.
        self._cell = np.zeros(mover.graph.rows, np.int64)
        for trial in trials:
            keys = self._cell * (trial.pieces.ties.rows + 1) + trial.piece
            self._cell = pd.factorize(keys)[0]
        self._cell_sizes = np.bincount(self._cell)
        self._member = np.empty(len(self._cell_sizes), np.int64)
        self._member[self._cell] = np.arange(len(self._cell))

    def resolve(self, size: int, seed: int, threads: int) -> Resolution:
        mover, sample = self._mover.on(threads), self._sample
        answers = [
            (answer(trial, sample, self._weights, size, seed + number), trial.piece)
            for number, trial in enumerate(self._trials)
        ]
        of_cells = [labels[piece[self._member]] for labels, piece in answers]
        voted = consensus(of_cells, self._cell_sizes)[self._cell]
        labels, certainty = self._settle(mover, voted, size)

        inside = mover.inside(labels)
        tally = Tally.of(mover, labels, inside)
        by_chance = len(tally.accounts) > 0 and tally.evidence <= 0
        if by_chance:
            labels = np.full_like(labels, UNASSIGNED)
            tally = Tally.of(mover, labels, inside)

        # The other accounts' labels follow from those of the fitted ones.
        of_points = [labels[piece[sample]] for labels, piece in answers]
        found = recovery(labels[sample], of_points, self._weights, len(tally.accounts))
        agreeing = np.append(found.agreement, np.nan).astype(np.float32)[np.maximum(labels, 0) - 1]
        agreeing[sample] = np.where(labels[sample] == UNASSIGNED, np.nan, found.agreeing)
        offered = np.flatnonzero(np.isnan(certainty) & (labels != UNASSIGNED))
        certainty[offered] = np.minimum(1, inside[offered] / mover.strengths[offered])

        stability = found.stability.astype(np.float32)
        facts = describe(tally, len(labels)) | {
            "weak": int(is_weak(stability).sum()),
            "by_chance": by_chance,
            "score": score(tally, found.stability),
        }
        return Resolution(labels, certainty * agreeing, stability, facts)

    def _settle(self, mover: Mover, voted: Labels, size: int) -> tuple[Labels, Array]:
        """Also the certainty of each label, which is NaN for one that came of a later offer."""
        if voted.max() == UNASSIGNED:
            return voted, np.zeros(len(voted), np.float32)
        labels, inside, certainty = mover.settle(voted)
        labels = number_by_size(mover.checked(labels, inside), self._parts, size)
        certainty[labels == UNASSIGNED] = np.nan
        return number_by_size(mover.offer(labels, checked=True), self._parts, size), certainty
