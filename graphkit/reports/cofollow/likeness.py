"""The reports on how alike audiences are: a map, and a ranking."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from graphkit.cofollow.audiences import TooThin
from graphkit.cofollow.features import classical_mds
from graphkit.cofollow.several import audience_table
from graphkit.cofollow.similar import Ranking
from graphkit.errors import InputError
from graphkit.reports.cofollow import figures
from graphkit.reports.cofollow.inquiry import Inquiry
from graphkit.reports.report import Report
from graphkit.store.arrays import read_csr

_MOST_MAPPED, _NEAREST_LISTED = 500, 3


def map_report(inquiry: Inquiry, accounts: Sequence[Any]) -> Report:
    if not 2 <= len(accounts) <= _MOST_MAPPED:
        raise InputError(f"A map has 2 to {_MOST_MAPPED} accounts, not {len(accounts):,}.")
    seeds, names = inquiry.seeds(accounts)
    if len(set(names)) < len(names):
        raise InputError(f"{max(names, key=names.count)} is listed twice.")
    audiences, cosines = audience_table(inquiry.source, seeds, names)
    places, fit = classical_mds(1 - cosines)
    table = inquiry.described(seeds).assign(x=places[:, 0], y=places[:, 1])
    table["followers"] = audiences["followers"]
    order = np.argsort(2 * np.eye(len(names)) - cosines, kind="stable")[:, :-1]
    nearest = pd.DataFrame(
        [
            (names[own], rank, names[other], cosines[own, other])
            for own in range(len(names))
            for rank, other in enumerate(order[own, :_NEAREST_LISTED], 1)
        ],
        columns=["account", "rank", "nearest", "similarity"],
    )
    report = inquiry.report(f"Co-following: a map of {len(names):,} audiences", audiences)
    similarity = pd.DataFrame(
        {
            "a": np.repeat(names, len(names)),
            "b": np.tile(names, len(names)),
            "similarity": cosines.ravel(),
        }
    )
    report.tables |= {
        "map": table,
        "fit": pd.DataFrame([fit]),
        "nearest": nearest,
        "similarity": similarity,
    }
    said = f"Two dimensions hold {fit['explained']:.0%}; the stress is {fit['stress']:.2f}."
    report.headlines += [said, nearest[nearest["rank"] == 1].drop(columns="rank").head(20)]
    report.section(
        "The map",
        f"Distances are 1 less the cosine between audiences. {said}",
        "A name is left out where there is no room; map.csv has every place.",
    )
    report.draw("map", figures.audience_map(table))
    report.section("Nearest audiences", "By the cosines themselves, which the map distorts.")
    report.show(nearest)
    return report


def similar_report(inquiry: Inquiry, account: Any, fewest: int) -> Report:
    source, options = inquiry.source, inquiry.options
    seeds, names = inquiry.seeds([account])
    followers = source.followers(seeds)
    audience = source.sample(names, followers, seeds, followers)[0].checked()
    out, into = (read_csr(source.built.path / side) for side in ("out", "in"))
    usable = (out.degrees > options.min_friends) & (source.allowed is None or source.allowed)
    ranked = Ranking(out, into, seeds[0], audience.users, usable, options.seed).table(
        fewest, options.sample
    )
    if ranked.empty:
        raise TooThin(f"No other account has {fewest:,} usable followers. Lower --min-followers.")
    ranked = inquiry.described(ranked.pop("account").to_numpy()).join(ranked)
    report = inquiry.report(
        f"Co-following: audiences like {names[0]}'s", pd.DataFrame([audience.row()])
    )
    report.tables["similar"] = ranked
    said = f"{len(ranked):,} accounts with {fewest:,} or more usable followers are ranked."
    report.headlines += [said, ranked.drop(columns="account").head(20)]
    report.section(
        "Ranking",
        f"{said} Here the weights come from the whole graph, and the cosine is corrected for "
        "the sizes of the samples, so that large accounts have no advantage.",
    )
    report.draw("similar", figures.most_similar(ranked, names[0]))
    report.show(ranked, "The ranking")
    return report
