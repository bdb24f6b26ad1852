"""Leanings against known parties and scores."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from graphkit.arrays import Array
from graphkit.compute.auc import auc_interval, delong
from graphkit.errors import InputError
from graphkit.leaning.circle import centre

_MOST_PARTIES = 40


def spearman(name: str, known: Array, leaning: Array) -> dict[str, Any]:
    varied = min(len(np.unique(known)), len(np.unique(leaning))) > 1
    value = stats.spearmanr(known, leaning).statistic if varied else np.nan
    return {"measure": f"Spearman with {name}", "accounts": len(known), "value": value}


def compare_parties(
    accounts: pd.DataFrame, order: Sequence[str] | None, circular: bool
) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
    """The parties from left to right, by `order` or else by their AUCs; and those of every two."""
    leanings = accounts.groupby("party")["leaning"]
    if not 0 < leanings.ngroups <= _MOST_PARTIES:
        raise InputError(
            f"There are {leanings.ngroups:,} parties, and 1 to {_MOST_PARTIES} are compared."
        )
    groups = {str(party): each.dropna().to_numpy() for party, each in leanings}
    aucs = _aucs({party: values for party, values in groups.items() if len(values)})
    ranked = _as_spelled(order, list(groups)) if order else _ranked_by(aucs)
    ranks = {party: rank for rank, party in enumerate(ranked)}
    parties = pd.DataFrame(
        {
            "party": list(groups),
            "accounts": leanings.size().to_numpy(),
            "placed": leanings.count().to_numpy(),
            "centre": [centre(v, circular) if len(v) else np.nan for v in groups.values()],
            "median_leaning": leanings.median().to_numpy(),
        }
    )
    parties = parties.assign(rank=parties["party"].map(ranks)).sort_values(["rank", "centre"])

    measures = []
    if order:
        known = accounts.assign(rank=accounts["party"].map(ranks)).dropna()
        measures.append(spearman("the parties' order", known["rank"], known["leaning"]))
    for left, right in combinations([party for party in ranked if party in aucs], 2):
        pair = {"left": left, "right": right, "accounts": len(groups[left]) + len(groups[right])}
        auc, variance = delong(groups[left], groups[right])
        interval = auc_interval(auc, variance, min(len(groups[left]), len(groups[right])))
        measures.append({"measure": "AUC", **pair, "value": aucs.loc[left, right], **interval})
    return parties.drop(columns="rank").reset_index(drop=True), measures


def _aucs(groups: dict[str, Array]) -> pd.DataFrame:
    """The chance that an account of the column's party stands right of one of the row's."""
    aucs = pd.DataFrame(0.5, index=list(groups), columns=list(groups))
    for left, right in combinations(groups, 2):
        wins = stats.mannwhitneyu(groups[right], groups[left], method="asymptotic").statistic
        pairs = len(groups[left]) * len(groups[right])
        aucs.loc[left, right], aucs.loc[right, left] = wins / pairs, (pairs - wins) / pairs
    return aucs


def _ranked_by(aucs: pd.DataFrame) -> list[str]:
    """The mean AUC settles ties, as when three parties each beat the next."""
    return sorted(aucs.index, key=lambda party: ((aucs[party] > 0.5).sum(), aucs[party].mean()))


def _as_spelled(order: Sequence[str], parties: list[str]) -> list[str]:
    spellings = {party.casefold(): party for party in parties} | {party: party for party in parties}
    ranked: list[str] = []
    for party in order:
        if not (found := spellings.get(party) or spellings.get(party.strip().casefold())):
            raise InputError(f"--order names {party!r}; the parties are {', '.join(parties)}.")
        if found in ranked:
            raise InputError(f"--order names {party!r} twice.")
        ranked.append(found)
    return ranked
