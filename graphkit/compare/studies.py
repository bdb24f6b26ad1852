"""`compare` of two studies: the first is the earlier."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from graphkit.compare.fate_tables import Changes, describe_changes
from graphkit.compare.options import CompareOptions
from graphkit.compare.pairing import (
    Neighbours,
    Side,
    compare_neighbours,
    only_listed,
    pair_accounts,
)
from graphkit.compare.shifts import AlignedMaps, Lacking, LeaningShift, align_maps, leaning_shift
from graphkit.core.arrays import Array
from graphkit.core.compute.progress import log
from graphkit.core.pipeline.levels import HDBSCAN, LEVELS
from graphkit.core.report.colours import NO_COMMUNITY, community_colours, community_palette
from graphkit.core.results.graph_view import GraphView
from graphkit.core.results.label_table import LabelTable
from graphkit.core.results.labelling import Chosen, Level
from graphkit.core.results.names import Communities, communities_at, read_names
from graphkit.core.results.options import Choice
from graphkit.core.store.accounts import PRUNED
from graphkit.errors import InputError
from graphkit.spelling import mention


@dataclass(frozen=True)
class Snapshot:
    name: str  # its folder's
    side: Side
    communities: Communities
    colours: Array  # of each community, after that of none
    turnover: pd.DataFrame  # by community, the accounts that the other study does not keep
    alone: pd.DataFrame  # and each of those


@dataclass(frozen=True)
class Comparison:
    first: Snapshot
    second: Snapshot
    listed: str | None  # what became of the rows of `only`
    neighbours: Neighbours | None
    changes: Changes
    leaning: LeaningShift | Lacking
    maps: AlignedMaps | Lacking


def compare_studies(first: LabelTable, second: LabelTable, options: CompareOptions) -> Comparison:
    if options.column:
        raise InputError(
            f"{mention('column')} is for a table of labels, and not for another study."
        )
    chosen = _chosen_in_both(first.views[0], second.views[0], options.choice)
    labellings, levels = [each.labelling for each in chosen], _levels(*chosen)
    earlier, later = (
        communities_at(labelling, level, read_names(options.table(names), labelling, [level]))
        for labelling, level, names in zip(
            labellings, levels, (options.names, options.other_names), strict=True
        )
    )
    ours, theirs = pair_accounts(first.views[0], second.views[0])
    listed = None
    if options.only is not None:
        ours, theirs, listed = only_listed(ours, theirs, options.table(options.only))
    neighbours = compare_neighbours(ours, theirs)
    if neighbours and not neighbours.related:
        log.warning("The studies' ids may not stand for the same accounts.")
    changes = describe_changes(ours, theirs, earlier, later)
    colours = community_colours(earlier.labelling, earlier.level)
    return Comparison(
        _snapshot(ours, earlier, colours, "left"),
        _snapshot(theirs, later, _passed_on(colours, changes), "came"),
        listed,
        neighbours,
        changes,
        leaning_shift(first, second, ours, earlier),
        align_maps(ours, theirs),
    )


def _chosen_in_both(first: GraphView, second: GraphView, choice: Choice) -> list[Chosen]:
    """Where only one study has levels, the two are compared by the method that they share."""
    both = [view.choose(choice) for view in (first, second)]
    if {each.labelling.method for each in both} == {LEVELS, HDBSCAN} and not choice.levels:
        return [view.choose(replace(choice, method=HDBSCAN.name)) for view in (first, second)]
    return both


def _levels(ours: Chosen, theirs: Chosen) -> tuple[Level, Level]:
    """Each study's `community`. Of another method, one that both have, near the first's choice."""
    first, second, own = ours.labelling, theirs.labelling, ours.level
    if ours.asked or first.method == LEVELS or first.method != second.method:
        return own, theirs.level

    def distance(level: Level) -> float:
        return float(abs(np.log1p(level) - np.log1p(own)))

    common = [level for level in first.filled_levels if level in second.filled_levels]
    if common:
        return min(common, key=distance), min(common, key=distance)
    return own, min(second.filled_levels, key=distance)


def _snapshot(side: Side, communities: Communities, colours: Array, verb: str) -> Snapshot:
    groups, alone = communities.labels.clip(0), np.flatnonzero(side.alone)
    pruned = side.there[alone] == PRUNED
    members, missing, cut = (
        np.bincount(groups[which], minlength=len(communities) + 1)
        for which in (side.chosen, alone, alone[pruned])
    )
    numbers = np.roll(np.arange(len(members)), -1)  # the unassigned last
    numbers = numbers[members[numbers] > 0]
    turnover = communities.identified(numbers).assign(
        accounts=members[numbers],
        **{verb: missing[numbers]},
        share=missing[numbers] / members[numbers],
        pruned=cut[numbers],
    )
    accounts = pa.table({"account": side.view.ids(alone), "pruned": pruned})
    name = side.view.chain.store.root.resolve().name
    return Snapshot(
        name, side, communities, colours, turnover, accounts.to_pandas(types_mapper=pd.ArrowDtype)
    )


def _passed_on(colours: Array, changes: Changes) -> Array:
    """A later community has the colour of the largest whose main successor it is, or a new one."""
    found, palette = changes.found, np.array(community_palette())
    later = np.full(len(found.born), "", colours.dtype)
    alive = np.flatnonzero(found.fate != "dissolved")
    heirs, largest = np.unique(found.match[alive], return_index=True)
    later[heirs], later[0] = colours[alive[largest]], NO_COMMUNITY
    fresh = np.flatnonzero(later == "")
    unused_first = palette[np.argsort(np.isin(palette, colours), kind="stable")]
    later[fresh] = unused_first[np.arange(len(fresh)) % len(palette)]
    return later
