"""A labelling: one method's communities of a graph, at each of its levels."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from graphkit.arrays import UNASSIGNED, Array, Labels
from graphkit.communities.agreement import overlaps
from graphkit.communities.evidence import STABLE
from graphkit.communities.tree import Tree, cut_tree, point_weights
from graphkit.errors import InputError, StudyError
from graphkit.options.base import flag
from graphkit.stages.chain import Chain
from graphkit.stages.table import STAGES, labellings
from graphkit.store.arrays import read_array

Level = float  # a minimum size, a block model's level, or the like


class Labelling:
    """Levels are listed from the finest to the coarsest."""

    def __init__(self, chain: Chain, stage: str):
        self.stage, self.method = chain[stage], labellings()[stage]
        self._chain, self._kind = chain, STAGES[stage]
        self._rows: list[dict[str, Any]] = self.stage.record.facts[self.method.rows]
        self.levels: list[Level] = [row[self.method.level] for row in self._rows]
        self.suggested: list[Level] = chain.suggested(stage)
        self._has_stability = "stability" in chain and STAGES["stability"].reads == stage

    @property
    def filled_levels(self) -> list[Level]:
        """Those with communities."""
        levels = [row[self.method.level] for row in self._rows if row["communities"]]
        if not levels:
            advice = " Try `graphkit cluster --sizes` with smaller sizes."
            raise StudyError(
                f"The {self._chain.graph} graph has no communities by {self.method.name}."
                + (advice if self.method.level == "size" else "")
            )
        return levels

    def level(self, chosen: Level | None = None) -> Level:
        """By default the level nearest to the best suggestion or, without one, the finest."""
        if chosen is None:
            if not self.suggested:
                return self.filled_levels[0]
            return min(self.filled_levels, key=lambda each: abs(np.log(each / self.suggested[0])))
        if chosen not in self.levels:
            problem = f"There is no resolution {chosen:.12g}, only {listed(self.levels)}."
            if (option := f"{self.method.level}s") in self._kind.options.parameters():
                command = self._chain.command(self._kind.name, flag(option), f"{chosen:.12g}")
                problem += f" Add it with `{command}`."
            raise InputError(problem)
        return self.levels[self.levels.index(chosen)]

    def next_coarser(self, level: Level) -> Level | None:
        """Of those with communities."""
        later = self.levels[self.levels.index(level) + 1 :]
        return next((each for each in self.filled_levels if each in later), None)

    def labels(self, level: Level) -> Labels:
        return read_array(self.stage / self.method.column(self.level(level)))

    def columns(self, level: Level) -> list[str]:
        """The stage's arrays with an entry for each account: the labels, and any beside them."""
        return [self.method.column(level), *self._stored(self.method.of_accounts, level).values()]

    def _stored(self, prefixes: tuple[str, ...], level: Level) -> dict[str, str]:
        """An earlier method may not have written them all."""
        names = {prefix: self.method.column(level, prefix) for prefix in prefixes}
        return {prefix: name for prefix, name in names.items() if name in self.stage.record.arrays}

    def table(self) -> pd.DataFrame:
        """A row for each level."""
        table, level = pd.DataFrame(self._rows), self.method.level
        table["suggested"] = table[level].isin(self.suggested)
        if self._has_stability:
            runs = pd.DataFrame(self._chain.facts("stability")["resolutions"])
            table = table.merge(runs[[level, "ami", "stable"]], on=level)
        return table.astype({"largest": "Int64"})

    def measures(self, level: Level, labels: Labels) -> dict[str, Array]:
        """What the method itself says of each community of a level, given that level's labels."""
        stored = self._stored(self.method.of_communities, level)
        found = {prefix: read_array(self.stage / name) for prefix, name in stored.items()}
        if self._kind.reads == "tree":
            found["persistence"] = self._persistence(int(level), labels)
        if self._has_stability and labels.max() > 0:
            matches = read_array(self._chain["stability"] / self.method.column(level, "jaccard"))
            found["stability"] = matches.mean(axis=1)
            found["weak"] = found.get("weak", False) | (found["stability"] < STABLE)
        return found

    def _persistence(self, size: int, labels: Labels) -> Array:
        """The one place where a view reads the tree itself."""
        fitted = self._chain["tree"]
        tree = Tree(*(read_array(fitted / name) for name in Tree._fields))
        points = read_array(fitted / "point")
        placed = (points != UNASSIGNED) & (labels != UNASSIGNED)
        _, of_points = cut_tree(tree, point_weights(tree, points), size)
        totals = np.bincount(labels[placed], of_points[points[placed]], max(1, labels.max() + 1))
        return totals[1:] / np.bincount(np.maximum(labels, 0))[1:]

    def flows(self) -> Iterator[tuple[Array, Array, Array]]:
        """From each level to the next finer: two communities, 0 for none, and their accounts."""
        for coarse, fine in pairwise(self.filled_levels[::-1]):
            table = overlaps(self.labels(coarse), self.labels(fine))
            yield np.maximum(table.row - 1, 0), np.maximum(table.col - 1, 0), table.data.astype(int)


def listed(levels: list[Level]) -> str:
    return ", ".join(f"{level:.12g}" for level in levels)
