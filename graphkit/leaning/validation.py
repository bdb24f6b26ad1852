"""Leanings against known parties and scores."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from graphkit.arrays import Array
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
    """The parties from left to right, and the AUC of every two. `order` overrides their centres."""
    groups = {
        party: each.dropna().to_numpy() for party, each in accounts.groupby("party")["leaning"]
    }
    if not 0 < len(groups) <= _MOST_PARTIES:
        raise InputError(
            f"There are {len(groups):,} parties, and 1 to {_MOST_PARTIES} are compared."
        )
    spellings = {party.casefold(): party for party in groups} | {party: party for party in groups}
    ranks: dict[str, int] = {}
    for rank, party in enumerate(order or []):
        if not (found := spellings.get(party) or spellings.get(party.strip().casefold())):
            raise InputError(f"--order names {party!r}; the parties are {', '.join(groups)}.")
        if ranks.setdefault(found, rank) != rank:
            raise InputError(f"--order names {party!r} twice.")
    parties = pd.DataFrame(
        {
            "party": list(groups),
            "accounts": accounts.groupby("party").size().to_numpy(),
            "placed": [len(values) for values in groups.values()],
            "centre": [centre(v, circular) if len(v) else np.nan for v in groups.values()],
        }
    )
    parties = parties.assign(rank=parties["party"].map(ranks)).sort_values(["rank", "centre"])

    measures = []
    if ranks:
        ranked = accounts.assign(rank=accounts["party"].map(ranks)).dropna()
        measures.append(spearman("the parties' order", ranked["rank"], ranked["leaning"]))
    compared = parties[(parties["placed"] > 0) & (parties["rank"].notna() | (not ranks))]
    for left, right in combinations(compared["party"], 2):
        wins = stats.mannwhitneyu(groups[right], groups[left], method="asymptotic").statistic
        sizes = len(groups[left]), len(groups[right])
        pair = {"left": left, "right": right, "accounts": sum(sizes)}
        measures.append({"measure": "AUC", **pair, "value": wins / np.prod(sizes)})
    return parties.drop(columns="rank").reset_index(drop=True), measures
