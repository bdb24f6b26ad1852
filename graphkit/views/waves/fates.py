"""Two studies' communities as tables: fates, births and transitions, each beside chance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse

from graphkit.arrays import Array
from graphkit.communities.agreement import overlaps, scores
from graphkit.communities.fates import Fates, find_fates, jaccard
from graphkit.views.names import Communities
from graphkit.views.waves.pairing import Side

FEWEST_FOR_AN_EVENT = 10  # accounts
_CLEARLY_BELOW = 0.85  # of the Jaccard index that chance would leave


@dataclass(frozen=True)
class Flows:
    """Accounts by community, where 0 stands for none."""

    both: scipy.sparse.coo_array  # the shared, by the earlier and the later
    left: Array
    came: Array

    @property
    def before(self) -> Array:
        return self.both.sum(axis=1) + self.left

    @property
    def after(self) -> Array:
        return self.both.sum(axis=0) + self.came

    @property
    def assigned_alike(self) -> float:
        """The Jaccard index of the shared accounts that each study puts in some community.

        Which accounts have too few edges for a label is the luck of a crawl, and no stability
        holds it.
        """
        earlier, later, counts = self.both.row > 0, self.both.col > 0, self.both.data
        return float(counts[earlier & later].sum() / max(counts[earlier | later].sum(), 1))


@dataclass(frozen=True)
class Changes:
    flows: Flows
    found: Fates
    fates: pd.DataFrame
    born: pd.DataFrame
    transitions: pd.DataFrame
    ami: float


def count_flows(first: Side, second: Side, earlier: Communities, later: Communities) -> Flows:
    old, young = earlier.labels.clip(0), later.labels.clip(0)
    cells = overlaps(old[first.shared] - 1, young[first.there[first.shared]] - 1)
    shape = len(earlier) + 1, len(later) + 1
    return Flows(
        scipy.sparse.coo_array((cells.data.astype(np.int64), (cells.row, cells.col)), shape),
        np.bincount(old[first.alone], minlength=shape[0]),
        np.bincount(young[second.alone], minlength=shape[1]),
    )


def describe_changes(flows: Flows, earlier: Communities, later: Communities) -> Changes:
    """A community without any compared account has no row."""
    found = find_fates(flows.both, flows.before, flows.after)
    return Changes(
        flows,
        found,
        _fates(flows, found, earlier, later),
        _born(flows, found, earlier, later),
        _transitions(flows, earlier, later),
        scores(flows.both.astype(float))["ami"],
    )


def _fates(flows: Flows, found: Fates, earlier: Communities, later: Communities) -> pd.DataFrame:
    numbers = 1 + np.flatnonzero(flows.before[1:])
    match, fate, successors = found.match[numbers], found.fate[numbers], found.successors[numbers]
    stayed = flows.both.sum(axis=1)[numbers]
    alike = np.where(match > 0, jaccard(flows.both, numbers, match), np.nan)
    lost = fate == "dissolved"
    chance = flows.assigned_alike * _chance(earlier, numbers, later, np.where(lost, 0, match))
    doubtful = _weak(earlier)[numbers] | (successors @ _weak(later) > 0)
    doubtful |= np.where(lost, flows.before[numbers], stayed) < FEWEST_FOR_AN_EVENT
    columns = {
        "fate": fate.astype(str),
        "accounts": flows.before[numbers],
        "shared": stayed,
        "successors": [
            " ".join(map(str, successors.indices[a:b][np.argsort(-successors.data[a:b])])) or None
            for a, b in zip(successors.indptr[:-1], successors.indptr[1:], strict=True)
        ],
    }
    measures = {
        "jaccard": alike,
        "chance_jaccard": chance,
        "beyond_chance": _beyond(alike, chance, doubtful).where(fate != "continued"),
    }
    parts = [pd.DataFrame(columns), later.identified(match, "match"), pd.DataFrame(measures)]
    return pd.concat([earlier.identified(numbers), *parts], axis="columns")


def _born(flows: Flows, found: Fates, earlier: Communities, later: Communities) -> pd.DataFrame:
    numbers = 1 + np.flatnonzero((found.born & (flows.after > 0))[1:])
    source = found.source[numbers]
    alike = np.where(source > 0, jaccard(flows.both, source, numbers), np.nan)
    chance = flows.assigned_alike * _chance(later, numbers, earlier, np.zeros_like(numbers))
    doubtful = _weak(later)[numbers] | (flows.after[numbers] < FEWEST_FOR_AN_EVENT)
    columns = {"accounts": flows.after[numbers], "came": flows.came[numbers]}
    measures = {
        "jaccard": alike,
        "chance_jaccard": chance,
        "beyond_chance": _beyond(np.where(found.new[numbers], 0, alike), chance, doubtful),
    }
    parts = [pd.DataFrame(columns), earlier.identified(source, "match"), pd.DataFrame(measures)]
    return pd.concat([later.identified(numbers), *parts], axis="columns")


def _weak(communities: Communities) -> Array:
    weak = np.zeros(len(communities), bool) if communities.weak is None else communities.weak
    return np.append(False, weak)


def _chance(own: Communities, numbers: Array, other: Communities, matches: Array) -> Array:
    """The Jaccard index of two runs that each stray as far as their stability says.

    Where one of the two stabilities is lacking, the other stands in for it.
    """
    ours, theirs = (
        np.full(len(numbers), np.nan)
        if side.stability is None
        else np.append(np.nan, side.stability)[which]
        for side, which in ((own, numbers), (other, matches))
    )
    return np.where(np.isnan(ours), theirs, ours) * np.where(np.isnan(theirs), ours, theirs)


def _beyond(alike: Array, chance: Array, doubtful: Array) -> pd.Series:
    clear = (np.nan_to_num(alike) < _CLEARLY_BELOW * chance) & ~doubtful
    return pd.Series(clear, dtype="boolean").where(~np.isnan(chance))


def _transitions(flows: Flows, earlier: Communities, later: Communities) -> pd.DataFrame:
    """Every compared account is in one row."""
    both, left, came = flows.both, np.flatnonzero(flows.left), np.flatnonzero(flows.came)
    old = np.concatenate([both.row, left, np.zeros_like(came)])
    young = np.concatenate([both.col, np.zeros_like(left), came])
    counts = np.concatenate([both.data, flows.left[left], flows.came[came]])
    status = np.repeat(["shared", "left", "came"], [both.nnz, len(left), len(came)])
    share = np.where(status == "came", np.nan, counts / flows.before[old].clip(1))
    rest = pd.DataFrame({"status": status, "accounts": counts, "share": share})
    table = pd.concat(
        [earlier.identified(old, "from"), later.identified(young, "to"), rest], axis="columns"
    )
    return table.sort_values(["from", "accounts"], ascending=[True, False], ignore_index=True)
