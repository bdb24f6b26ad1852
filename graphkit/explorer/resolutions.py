"""What the page holds of each labelling: its resolutions, and their communities."""

from dataclasses import dataclass
from itertools import combinations, pairwise, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from graphkit.communities.descriptions import Profile
from graphkit.core.arrays import FEWEST_USERS, Array, Csr
from graphkit.core.compute.machine import allotted_threads
from graphkit.core.compute.progress import progress
from graphkit.core.pipeline.levels import HDBSCAN, LEVELS
from graphkit.core.report.colours import inherited_colours
from graphkit.core.results.anonymity import SharedColumn
from graphkit.core.results.labelling import Labelling, Level
from graphkit.core.results.names import Names
from graphkit.explorer.disagreement import Comparison, compare_both_ways
from graphkit.explorer.packing import as_lists, packed, packed_with_gaps
from graphkit.measures.mixing import mixing_matrix

_ENOUGH_LEANINGS = 30
_LEAST_LINK = 0.005  # of the smaller of two communities
_MOST_TARGETS = 8  # of a row of the mixing matrix; the rest are summed
_CONFIDENCE_STEPS = 10  # finer ones would match a named account with its pseudonym in an export

Comparisons = dict[str, dict[str, Any]]  # by the keys of two resolutions


def key_of(labelling: Labelling, level: Level) -> str:
    """The exports' name for these labels, which the page's address uses too."""
    return labelling.method.column(level)


def compare_methods(shown: list[Labelling]) -> Comparisons:
    """Every resolution against every resolution of the other methods."""
    found: Comparisons = {key_of(each, level): {} for each in shown for level in each.filled_levels}
    pairs = [
        ((first, ours), (second, theirs))
        for first, second in combinations(shown, 2)
        for ours, theirs in product(first.filled_levels, second.filled_levels)
    ]
    if not pairs:
        return found
    with progress("comparing the methods") as advance:
        for done, pair in enumerate(pairs, 1):
            there, back = compare_both_ways(*(each.labels(level) for each, level in pair))
            one, other = (key_of(*each) for each in pair)
            found[one][other], found[other][one] = _comparison(there), _comparison(back)
            advance(done / len(pairs))
    return found


def _comparison(comparison: Comparison) -> dict[str, Any]:
    return {
        "ami": None if np.isnan(comparison.ami) else round(comparison.ami, 4),
        "both": comparison.both,
        "counterparts": packed(comparison.counterparts),
        "shared": packed(comparison.shared),
    }


@dataclass(frozen=True)
class LabellingPart:
    labelling: Labelling
    profiles: dict[Level, Profile]
    names: Names

    def data(
        self, places: Array, columns: list[SharedColumn], comparisons: Comparisons, directed: Csr
    ) -> dict[str, Any]:
        """Return what the page holds of this labelling.

        `places` are the accounts on the map, and `directed` is the pruned graph.
        """
        labelling, method = self.labelling, self.labelling.method
        levels, table = labelling.filled_levels, labelling.table().set_index(method.level)
        colours = inherited_colours(labelling)
        links = dict(zip(levels[-2::-1], labelling.flows(), strict=True))
        point_of = dict(zip(places.tolist(), range(len(places)), strict=True))
        resolutions = []
        for level in levels:
            labels, key = labelling.labels(level), key_of(labelling, level)
            leanings = self.profiles[level].leanings
            resolutions.append(
                {
                    **self._standing(level, table),
                    "key": key,
                    "labels": packed(labels[places].clip(0)),
                    "confidence": self._confidence(level, places),
                    "rows": self._communities(level, colours[level], point_of)
                    | _mixing_rows(mixing_matrix(directed, labels, allotted_threads())),
                    "leanings": None if leanings is None else packed(_of_large_groups(leanings)),
                    "links": _links(*links[level]) if level in links else None,
                    "compositions": [packed(column.counts(labels)) for column in columns],
                    "comparisons": comparisons[key],
                }
            )
        return {
            "method": method.name,
            "level": method.level,
            "level_title": method.level_title,
            "ranked_by": self._ranked_by(table),
            "resolutions": resolutions,
        }

    def _ranked_by(self, table: pd.DataFrame) -> str | None:
        """The measure behind the suggestions. Release 0.1 stored none."""
        if self.labelling.method == LEVELS:  # whose suggestion the user may have chosen
            return None
        if self.labelling.method == HDBSCAN:
            return "score" if "score" in table else None
        return "modularity" if self.labelling.suggested else None

    def _standing(self, level: Level, table: pd.DataFrame) -> dict[str, Any]:
        # The page rounds these, and rounding twice could change the last digit that it shows.
        figures = {name: own for name, (own,) in as_lists(table.loc[[level]], 12).items()}
        suggested = self.labelling.suggested
        if (weak := self.labelling.weak(level)) is not None:  # an older study's count may be stale
            figures["weak"] = int(weak.sum())
        suggestion = suggested.index(level) + 1 if level in suggested else None
        return figures | {"level": level, "suggestion": suggestion}

    def _confidence(self, level: Level, places: Array) -> dict[str, str] | None:
        if (confidence := self.labelling.confidence(level)) is None:
            return None
        steps = np.floor(confidence[places] * _CONFIDENCE_STEPS)
        return packed_with_gaps(np.minimum(steps, _CONFIDENCE_STEPS - 1))

    def _communities(
        self, level: Level, colours: Array, point_of: dict[int, int]
    ) -> dict[str, list[Any]]:
        profile = self.profiles[level]
        table = profile.table.assign(colour=colours[1:], withheld=profile.withheld)
        if profile.leanings is not None:
            table["leaning"] = table["leaning"].where(table["with_leaning"] >= FEWEST_USERS)
            table["thin_leaning"] = _is_thin(table["with_leaning"], table["accounts"])
            table["mixed_leaning"] &= table["leaning"].notna()
        names = self.names[level].to_pylist() if level in self.names else [None] * len(table)
        return as_lists(table) | {
            "name": names,
            "fingerprint": self.labelling.fingerprints(level),
            "characteristic": [
                [point_of[place] for place in own if place in point_of] for own in profile.accounts
            ],
            "words": profile.words,
            "closest": profile.neighbours,
        }


def _mixing_rows(matrix: csr_array) -> dict[str, list[Any]]:
    """Each community's edges sent and received, and the largest entries of its row.

    An entry is a community, or 0 for the accounts in none, and the edges that lead there.
    """
    targets = []
    for first, stop in pairwise(matrix.indptr[1:]):
        largest = first + np.argsort(-matrix.data[first:stop], kind="stable")[:_MOST_TARGETS]
        targets.append(np.column_stack([matrix.indices[largest], matrix.data[largest]]).tolist())
    sent, received = (matrix.sum(axis=axis)[1:].tolist() for axis in (1, 0))
    return {"targets": targets, "sent": sent, "received": received}


def _is_thin(known: pd.Series, accounts: pd.Series) -> pd.Series:
    """Whether a mean rests on too few of a community's accounts to speak for it."""
    return (known < accounts / 10) | ((known < accounts / 2) & (known < _ENOUGH_LEANINGS))


def _of_large_groups(counts: Array) -> Array:
    return np.where(counts.sum(axis=1, keepdims=True) >= FEWEST_USERS, counts, 0)


def _links(coarse: Array, fine: Array, accounts: Array) -> dict[str, Any]:
    smaller = np.minimum(np.bincount(coarse, accounts)[coarse], np.bincount(fine, accounts)[fine])
    kept = accounts >= _LEAST_LINK * smaller
    parts = {"coarse": coarse, "fine": fine, "accounts": accounts}
    return {name: packed(values[kept]) for name, values in parts.items()}
