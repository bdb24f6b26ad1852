"""The co-following reports."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from graphkit.arrays import Array
from graphkit.cofollow.audiences import Audiences, TooThin
from graphkit.cofollow.classifiers import FOLDS, NEAREST
from graphkit.cofollow.features import classical_mds
from graphkit.cofollow.rivals import Rivalry
from graphkit.cofollow.several import audience_table, sign_test
from graphkit.cofollow.similar import rank_similar
from graphkit.compute.progress import progress
from graphkit.errors import InputError
from graphkit.options.analyses import CofollowOptions
from graphkit.reports import cofollow_figures as figures
from graphkit.reports.report import Report, settings_of
from graphkit.store.accounts import require_accounts
from graphkit.store.arrays import read_csr
from graphkit.store.records import Stage
from graphkit.tables.named import at_rows, read_table
from graphkit.views.accounts import match_table

_MOST_MAPPED, _NEAREST_LISTED = 500, 3
_PAIR = {"a": "first accounta account1 rival1 left", "b": "second accountb account2 rival2 right"}
_CLASSIFIERS = (
    "The global classifier is the difference of a user's cosines to the two sides' summed vectors, knn the "
    f"share of the {NEAREST} nearest users on one side, and logistic a regression as a baseline. "
    f"AUCs are means over {FOLDS} folds, with 95% intervals; weights are fitted on training users only."
)


class Cofollowing:
    def __init__(self, built: Stage, options: CofollowOptions):
        self._source, self._options = Audiences(built, options), options
        self._known = None
        if options.accounts is not None:
            group = {"group": "party label category"}
            self._known = match_table(
                self._source, options.accounts, options.encoding, group, lambda name: False
            )
        if options.users is not None:
            self._source.allowed = self._allowed()
        elif options.where:
            raise InputError("--where chooses rows of a table. Give it as --users.")

    def _allowed(self) -> Array:
        options = self._options
        users = match_table(
            self._source, options.users, options.encoding, strict=bool(options.where)
        )
        if not options.where:
            return users.rows >= 0
        column, equals, value = options.where.partition("=")
        if not equals:
            raise InputError(f"--where is COLUMN=VALUE, not {options.where!r}.")
        text = pc.utf8_lower(users.table.text(users.table.require(column)))
        chosen = np.asarray(pc.equal(text, value.strip().lower()).fill_null(False))
        if not chosen.any():
            raise InputError(f"No row of {users.table.name} has {options.where}.")
        return np.append(chosen, False)[users.rows]

    def _described(self, numbers: Array) -> pd.DataFrame:
        ids = self._source.ids(numbers)
        columns = {"account": ids, "name": ids}
        for column, name in (("handle", "name"), ("group", "group")):
            if self._known and column in self._known.table:
                values = at_rows(self._known.table.text(column), self._known.rows[numbers])
                columns[name] = values.fill_null(ids) if name == "name" else values
        return pd.DataFrame({name: each.to_pandas() for name, each in columns.items()})

    def _seeds(self, accounts: Sequence[Any]) -> tuple[Array, list[str]]:
        seeds = require_accounts(self._source.built, accounts)
        described = self._described(seeds).assign(seed=seeds)
        clash = described.groupby("name")["seed"].transform("nunique") > 1
        return seeds, described["name"].mask(clash, described["account"]).tolist()

    def _report(self, title: str, audiences: pd.DataFrame) -> Report:
        options, graph = self._options, self._source.built.record.output
        report = Report(title, {"options": settings_of(options), "graph": graph})
        report.tables["audiences"] = audiences
        report.say(
            f"Up to {options.sample:,} followers were sampled for each row below, with the seed "
            f"{options.seed}, among those with {options.min_friends:,} or more other friends"
            + " in the given table" * (options.users is not None)
            + f" where {options.where}" * bool(options.where)
            + ". A user is a unit vector over their friends, weighted by ln(users / followers), "
            "without the compared accounts and those that fewer than two users follow. The method "
            "is Garimella and Weber's. In a snowball crawl most friend lists are partial."
        )
        report.show(audiences, "The samples" if len(audiences) > 8 else None)
        low, high = audiences["friends_median"].min(), audiences["friends_median"].max()
        report.headlines.append(
            f"{audiences['sampled'].sum():,} sampled users, with a median of {low:g}"
            + f" to {high:g}" * int(high > low)
            + " other friends."
        )
        return report

    def rivals(self, first: Any, second: Any) -> Report:
        rivalry = Rivalry(self._source, *self._seeds([first, second]))
        names = rivalry.names
        samples = pd.DataFrame([each.row() for each in rivalry.audiences])
        report = self._report(f"Co-following: {names[0]} and {names[1]}", samples)
        telling, middle = rivalry.telling(), rivalry.middle()
        described = self._described(telling.pop("account").to_numpy())
        tables = report.tables
        tables |= {
            "auc": rivalry.auc(), "auc_shuffled": rivalry.shuffled(),
            "auc_without_top": rivalry.without_top_features(), "auc_by_friends": rivalry.by_friends(),
            "telling": described.join(telling), "user_scores": rivalry.positions(),
        }  # fmt: skip
        report.headlines.append(tables["auc"])
        report.section("Telling the sides apart", _CLASSIFIERS)
        report.show(tables["auc"])
        report.show(tables["auc_shuffled"], "With the sides shuffled, which should give 0.5")
        report.draw(
            "robustness", figures.robustness(tables["auc_without_top"], tables["auc_by_friends"])
        )
        report.section("Telling accounts")
        report.draw("telling", figures.telling(tables["telling"], names))
        report.section("The middle", "Users who follow both took no part in the fits above.")
        report.draw("middle", figures.positions(tables["user_scores"], names))
        if middle is None:
            report.say("Too few usable users follow both for a classifier to look for them.")
        else:
            tables["auc_middle"] = middle
            report.say("How well they are told from those who follow one:")
            report.show(middle)
        return report

    def pairs(self, source: Any) -> Report:
        sizes = {"followers_a": "", "followers_b": ""}
        table = read_table(source, _PAIR, sizes, self._options.encoding, lambda name: False)
        listed = list(zip(*(table.ids(end).to_pylist() for end in _PAIR), strict=True))
        for row, pair in enumerate(listed):
            if None in pair:
                raise InputError(f"{table.locate(row)}: a pair needs two accounts.")
        seeds, names = self._seeds([account for pair in listed for account in pair])
        seeds, aucs, skipped, kept = seeds.reshape(-1, 2), [], [], []
        with progress("pairs") as advance:
            for row, pair in enumerate(seeds):
                a, b = names[2 * row : 2 * row + 2]
                try:
                    if any(set(pair) == set(seeds[earlier]) for earlier in kept):
                        raise TooThin("The pair is listed twice.")
                    aucs.append(Rivalry(self._source, pair, [a, b]).auc().assign(a=a, b=b))
                    kept.append(row)
                except TooThin as error:
                    skipped.append((a, b, str(error)))
                advance((row + 1) / len(seeds))
        if not kept:
            raise TooThin(f"No pair can be compared. {skipped[0][2]}")
        name_of = dict(zip(seeds.ravel(), names, strict=True))
        distinct, places = np.unique(seeds[kept].ravel(), return_inverse=True)
        audiences, _ = audience_table(self._source, distinct, [name_of[each] for each in distinct])
        auc = pd.concat(aucs, ignore_index=True)[
            ["a", "b", "classifier", "auc", "ci_low", "ci_high"]
        ]
        summary = auc[auc["classifier"] == "global"][["a", "b", "auc"]].reset_index(drop=True)
        for measure in ("followers", "mainstream", "homogeneity"):
            summary[[f"{measure}_a", f"{measure}_b"]] = (
                audiences[measure].to_numpy()[places].reshape(-1, 2)
            )
        for column in sizes.keys() & table.columns.keys():
            summary[column] = table.numbers(column, counts=True)[kept]
        return self._pairs_report(audiences, auc, summary, skipped)

    def _pairs_report(
        self, audiences: pd.DataFrame, auc: pd.DataFrame, summary: pd.DataFrame, skipped: list[Any]
    ) -> Report:
        def both(measure: str) -> Array:
            return summary[[f"{measure}_a", f"{measure}_b"]].to_numpy(float)

        signs = pd.DataFrame([
            {"score": score, **sign_test(both(score), both("followers"))}
            for score in ("mainstream", "homogeneity")
        ])  # fmt: skip
        report = self._report(f"Co-following: {len(summary):,} pairs of rivals", audiences)
        report.tables |= {"auc": auc, "summary": summary, "sign_tests": signs}
        report.headlines += [summary[["a", "b", "auc"]], signs]
        report.section("Telling the sides apart", _CLASSIFIERS)
        report.draw("auc", figures.pair_aucs(auc))
        report.section("Mainstream and homogeneity", (
            "Mainstream is an audience's cosine to the mean of all these audiences, corrected for "
            "the sizes of the samples. Homogeneity is the mean cosine of two of its users. The "
            "two-sided sign tests ask whether the rival with the higher score has more followers."
        ))  # fmt: skip
        report.show(summary)
        report.show(signs)
        if skipped:
            report.tables["skipped"] = pd.DataFrame(skipped, columns=["a", "b", "reason"])
            report.section("Skipped")
            report.show(report.tables["skipped"])
            report.headlines += [f"Skipped {a} and {b}: {why}" for a, b, why in skipped]
        return report

    def map(self, accounts: Sequence[Any]) -> Report:
        if not 2 <= len(accounts) <= _MOST_MAPPED:
            raise InputError(f"A map has 2 to {_MOST_MAPPED} accounts, not {len(accounts):,}.")
        seeds, names = self._seeds(accounts)
        if len(set(names)) < len(names):
            raise InputError(f"{max(names, key=names.count)} is listed twice.")
        audiences, cosines = audience_table(self._source, seeds, names)
        places, fit = classical_mds(1 - cosines)
        table = self._described(seeds).assign(x=places[:, 0], y=places[:, 1])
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
        report = self._report(f"Co-following: a map of {len(names):,} audiences", audiences)
        similarity = pd.DataFrame({
            "a": np.repeat(names, len(names)), "b": np.tile(names, len(names)),
            "similarity": cosines.ravel(),
        })  # fmt: skip
        report.tables |= {
            "map": table, "fit": pd.DataFrame([fit]), "nearest": nearest, "similarity": similarity
        }  # fmt: skip
        said = f"The map's two dimensions hold {fit['explained']:.0%}; its stress is {fit['stress']:.2f}."
        report.headlines += [said, nearest[nearest["rank"] == 1].drop(columns="rank").head(20)]
        report.section("The map", f"Distances are 1 less the cosine between audiences. {said}")
        report.draw("map", figures.audience_map(table))
        report.section("Nearest audiences", "By the cosines themselves, which the map distorts.")
        report.show(nearest)
        return report

    def similar(self, account: Any, fewest: int) -> Report:
        source, options = self._source, self._options
        seeds, names = self._seeds([account])
        followers = source.followers(seeds)
        audience = source.sample(names, followers, seeds, followers)[0].checked()
        out, into = (read_csr(source.built.path / side) for side in ("out", "in"))
        usable = (out.degrees > options.min_friends) & (source.allowed is None or source.allowed)
        ranked = rank_similar(
            out, into, seeds[0], audience.users, usable, fewest, options.sample, options.seed
        )
        if ranked.empty:
            raise TooThin(
                f"No other account has {fewest:,} usable followers. Lower --min-followers."
            )
        ranked = self._described(ranked.pop("account").to_numpy()).join(ranked)
        report = self._report(
            f"Co-following: audiences like {names[0]}'s", pd.DataFrame([audience.row()])
        )
        report.tables["similar"] = ranked
        said = f"{len(ranked):,} accounts with {fewest:,} or more usable followers are ranked."
        report.headlines += [said, ranked.drop(columns="account").head(20)]
        report.section("Ranking", (
            f"{said} Here the weights come from the whole graph, and the cosine is corrected for "
            "the sizes of the samples, so that large accounts have no advantage."
        ))  # fmt: skip
        report.draw("similar", figures.most_similar(ranked, names[0]))
        report.show(ranked, "The ranking")
        return report
