"""Which accounts a shared page shows, and which of them it may name."""

from copy import deepcopy
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.arrays import Array
from graphkit.communities.profiles import top_of_each
from graphkit.options.analyses import CofollowOptions, ExploreOptions
from graphkit.options.reading import TableSource
from graphkit.stages.chain import Chain
from graphkit.stages.crawls import recorded_as_private
from graphkit.store.accounts import find_accounts
from graphkit.store.crawled import profiles_of
from graphkit.tables.named import ACCOUNT, table_batches
from graphkit.views.cofollow.population import Population
from graphkit.views.graph import GraphView
from graphkit.views.labelling import Labelling

POINTS = 60_000  # drawn evenly; the next two add to them
MOST_PROMINENT, _FROM_EACH_COMMUNITY = 20_000, 12
_PROMINENT_SHARE, _FEWEST_FOLLOWERS = 0.01, 50


def private_ids(study: Path, accounts: TableSource | None = None) -> pa.Array:
    """Those that the study's crawls, or the `status` of a table of accounts, record as private."""
    found = [recorded_as_private(study)]
    if accounts is not None and accounts.origin is not None:
        for table in table_batches(accounts, ACCOUNT, {"status": ""}, lambda name: False):
            if "status" not in table or pa.types.is_nested(table.columns["status"].type):
                break
            closed = pc.equal(pc.utf8_lower(table.text("status")), "private")
            found.append(table.ids("account").filter(closed).cast(pa.large_string()))
    return pa.concat_arrays(found)


def _private_numbers(chain: Chain, accounts: TableSource | None = None) -> Array:
    """As `build` numbers them."""
    ids = private_ids(chain.store.root, accounts)
    return find_accounts(chain["build"], ids) if len(ids) else np.empty(0, int)


def is_private(view: GraphView, accounts: TableSource | None = None) -> Array:
    """For each kept account."""
    return np.isin(view.array("prune", "accounts"), _private_numbers(view.chain, accounts))


class SharedView(GraphView):
    """A graph whose facts may stand on a page: they name no private anchor."""

    def facts(self, stage: str) -> dict[str, Any]:
        facts = super().facts(stage)
        if stage != "leaning":
            return facts
        facts = deepcopy(facts)
        accounts = [each for anchor in facts["anchors"] for each in anchor["accounts"]]
        hidden = compress(accounts, self._private_anchors)
        for number, account in enumerate(hidden, 1):
            account["account"] = _stand_in(number)
        return facts

    @cached_property
    def _private_anchors(self) -> Array:
        private: Array = is_private(self)[self.array("leaning", "anchor_accounts")]
        return private


class SharedPopulation(Population):
    """It calls accounts by their crawled handles, and private ones by a number."""

    def __init__(self, chain: Chain, options: CofollowOptions):
        super().__init__(chain["build"], options)
        self._private = _private_numbers(chain, options.table(options.accounts))
        self._stand_ins: dict[int, str] = {}

    def described(self, numbers: Array) -> pd.DataFrame:
        table = super().described(numbers)
        if crawled := profiles_of(self.source.built, pa.array(table["account"]), ["handle"]):
            handles, unnamed = crawled["handle"].to_pandas(), table["name"] == table["account"]
            table["name"] = table["name"].mask(unnamed & handles.notna(), handles)
        for row in np.flatnonzero(np.isin(numbers, self._private)):
            name = self._stand_ins.setdefault(numbers[row], _stand_in(len(self._stand_ins) + 1))
            table.loc[row, ["account", "name"]] = name
        return table


def _stand_in(number: int) -> str:
    return f"private account {number}"


def prominent_accounts(view: GraphView, options: ExploreOptions) -> tuple[Array, str]:
    """Who may be named, and the rule in words."""
    public = ~is_private(view, options.table(options.accounts))
    exception = "" if public.all() else " Those that a crawl found private never are."
    if options.name_all:
        return public, f"Every account shown is named. Keep this page private.{exception}"
    usual = max(_FEWEST_FOLLOWERS, int(np.quantile(view.followers, 1 - _PROMINENT_SHARE)) + 1)
    least = options.min_followers or usual
    kind = "followers" if view.name == "follows" else "retweeters"
    rule = f"Only accounts with {least:,} or more {kind} in this graph are named.{exception}"
    return public & (view.followers >= least), rule


def shown_accounts(
    view: GraphView, labelling: Labelling, prominent: Array, wanted: list[int]
) -> Array:
    """An even sample, some of every community, and the `wanted` and most prominent accounts."""
    across = view.map[:, 0]
    luck = np.random.default_rng(0).random(len(view))
    chosen = luck < POINTS / len(view)
    for level in labelling.filled_levels:
        chosen[top_of_each(labelling.labels(level), -luck, _FROM_EACH_COMMUNITY)] = True
    candidates = np.flatnonzero(prominent)
    chosen[candidates[np.argsort(-view.followers[candidates])[:MOST_PROMINENT]]] = True
    chosen[wanted] = True
    places = np.flatnonzero(chosen & ~np.isnan(across))
    return places[np.argsort(across[places])]  # any order that follows the ids could name them
