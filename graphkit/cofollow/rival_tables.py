"""How well rivals' followers are told apart: for one pair, and for a table of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphkit.cofollow.audiences import TooThin
from graphkit.cofollow.population import Population, Sampling
from graphkit.cofollow.rivals import Rivalry
from graphkit.cofollow.several import audience_table, sign_test
from graphkit.core.arrays import Array
from graphkit.core.compute.progress import progress
from graphkit.core.io.named import read_table
from graphkit.errors import InputError
from graphkit.spelling import as_flag, spelled

_PAIR = {"a": "first accounta account1 rival1 left", "b": "second accountb account2 rival2 right"}


@dataclass(frozen=True)
class Rivals:
    sampling: Sampling
    names: list[str]
    telling: pd.DataFrame
    auc_middle: pd.DataFrame | None  # None if too few follow both
    auc: pd.DataFrame
    auc_shuffled: pd.DataFrame
    auc_without_top: pd.DataFrame
    auc_by_friends: pd.DataFrame
    user_scores: pd.DataFrame


@dataclass(frozen=True)
class RivalPairs:
    sampling: Sampling
    source: str  # the name of the table of pairs
    auc: pd.DataFrame
    summary: pd.DataFrame
    sign_tests: pd.DataFrame
    skipped: pd.DataFrame


def compare_rivals(population: Population, first: Any, second: Any) -> Rivals:
    rivalry = Rivalry(population.source, *population.seeds([first, second]))
    telling, scores = rivalry.telling(), rivalry.positions()
    scores["account"] = scores["account"].where(population.nameable(rivalry.users))
    return Rivals(
        sampling=population.sampling(
            pd.DataFrame([each.row() for each in rivalry.audiences]), len(rivalry.users)
        ),
        names=rivalry.names,
        telling=population.described(telling.pop("account").to_numpy()).join(telling),
        auc_middle=rivalry.middle(),
        auc=rivalry.auc(),
        auc_shuffled=rivalry.shuffled(),
        auc_without_top=rivalry.without_top_features(),
        auc_by_friends=rivalry.by_friends(),
        user_scores=scores,
    )


def compare_pairs(population: Population, source: Any) -> RivalPairs:
    sizes = {"followers_a": "", "followers_b": ""}
    table = read_table(population.options.table(source), _PAIR, sizes, lambda name: False)
    listed = list(zip(*(table.ids(end).to_pylist() for end in _PAIR), strict=True))
    for row, ends in enumerate(listed):
        if None in ends:
            raise InputError(f"{table.locate(row)}: a pair needs two accounts.")
    flat, names = population.seeds([account for pair in listed for account in pair])
    seeds, aucs, skipped, kept = flat.reshape(-1, 2), [], [], list[int]()
    with progress("pairs") as advance:
        for row, pair in enumerate(seeds):
            a, b = names[2 * row : 2 * row + 2]
            try:
                if any(set(pair) == set(seeds[earlier]) for earlier in kept):
                    raise TooThin("The pair is listed twice.")
                aucs.append(Rivalry(population.source, pair, [a, b]).auc().assign(a=a, b=b))
                kept.append(row)
            except TooThin as error:
                skipped.append((a, b, error.message))
            advance((row + 1) / len(seeds))
    if not kept:
        raise TooThin(f"No pair can be compared. {skipped[0][2]}")
    skipped = [(a, b, spelled(reason, as_flag)) for a, b, reason in skipped]
    name_of = dict(zip(seeds.ravel(), names, strict=True))
    distinct, places = np.unique(seeds[kept].ravel(), return_inverse=True)
    audiences, _, users = audience_table(
        population.source, distinct, [name_of[each] for each in distinct]
    )
    auc = pd.concat(aucs, ignore_index=True)[["a", "b", "classifier", "auc", "ci_low", "ci_high"]]
    summary = auc[auc["classifier"] == "global"][["a", "b", "auc"]].reset_index(drop=True)
    for measure in ("followers", "mainstream", "homogeneity"):
        summary[[f"{measure}_a", f"{measure}_b"]] = (
            audiences[measure].to_numpy()[places].reshape(-1, 2)
        )
    for column in sizes.keys() & table.columns.keys():
        summary[column] = table.numbers(column, counts=True)[kept]
    return RivalPairs(
        population.sampling(audiences, users),
        table.name,
        auc,
        summary,
        _sign_tests(summary),
        pd.DataFrame(skipped, columns=["a", "b", "reason"]),
    )


def _sign_tests(summary: pd.DataFrame) -> pd.DataFrame:
    def both(measure: str) -> Array:
        return summary[[f"{measure}_a", f"{measure}_b"]].to_numpy(float)

    return pd.DataFrame(
        [
            {"score": score, **sign_test(both(score), both("followers"))}
            for score in ("mainstream", "homogeneity")
        ]
    )
