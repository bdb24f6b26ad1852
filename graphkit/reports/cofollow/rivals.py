"""The reports on one pair of rivals, and on a table of them."""

from typing import Any

import numpy as np
import pandas as pd

from graphkit.arrays import Array
from graphkit.cofollow.audiences import TooThin
from graphkit.cofollow.classifiers import FOLDS, NEAREST
from graphkit.cofollow.rivals import Rivalry
from graphkit.cofollow.several import audience_table, sign_test
from graphkit.compute.progress import progress
from graphkit.errors import InputError
from graphkit.reports.cofollow import figures
from graphkit.reports.cofollow.inquiry import Inquiry
from graphkit.reports.report import Report
from graphkit.tables.named import read_table

_PAIR = {"a": "first accounta account1 rival1 left", "b": "second accountb account2 rival2 right"}
_CLASSIFIERS = (
    "The global classifier is the difference of a user's cosines to the two sides' summed vectors, "
    f"knn the share of the {NEAREST} nearest users on one side, and logistic a regression as a "
    f"baseline. AUCs are means over {FOLDS} folds, with 95% intervals; weights are fitted on "
    "training users only."
)


def rivals_report(inquiry: Inquiry, first: Any, second: Any) -> Report:
    rivalry = Rivalry(inquiry.source, *inquiry.seeds([first, second]))
    names = rivalry.names
    samples = pd.DataFrame([each.row() for each in rivalry.audiences])
    report = inquiry.report(f"Co-following: {names[0]} and {names[1]}", samples)
    telling, middle = rivalry.telling(), rivalry.middle()
    described = inquiry.described(telling.pop("account").to_numpy())
    tables = report.tables
    tables |= {
        "auc": rivalry.auc(),
        "auc_shuffled": rivalry.shuffled(),
        "auc_without_top": rivalry.without_top_features(),
        "auc_by_friends": rivalry.by_friends(),
        "telling": described.join(telling),
        "user_scores": rivalry.positions(),
    }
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


def pairs_report(inquiry: Inquiry, source: Any) -> Report:
    sizes = {"followers_a": "", "followers_b": ""}
    table = read_table(source, _PAIR, sizes, inquiry.options.encoding, lambda name: False)
    listed = list(zip(*(table.ids(end).to_pylist() for end in _PAIR), strict=True))
    for row, ends in enumerate(listed):
        if None in ends:
            raise InputError(f"{table.locate(row)}: a pair needs two accounts.")
    flat, names = inquiry.seeds([account for pair in listed for account in pair])
    seeds, aucs, skipped, kept = flat.reshape(-1, 2), [], [], list[int]()
    with progress("pairs") as advance:
        for row, pair in enumerate(seeds):
            a, b = names[2 * row : 2 * row + 2]
            try:
                if any(set(pair) == set(seeds[earlier]) for earlier in kept):
                    raise TooThin("The pair is listed twice.")
                aucs.append(Rivalry(inquiry.source, pair, [a, b]).auc().assign(a=a, b=b))
                kept.append(row)
            except TooThin as error:
                skipped.append((a, b, str(error)))
            advance((row + 1) / len(seeds))
    if not kept:
        raise TooThin(f"No pair can be compared. {skipped[0][2]}")
    name_of = dict(zip(seeds.ravel(), names, strict=True))
    distinct, places = np.unique(seeds[kept].ravel(), return_inverse=True)
    audiences, _ = audience_table(inquiry.source, distinct, [name_of[each] for each in distinct])
    auc = pd.concat(aucs, ignore_index=True)[["a", "b", "classifier", "auc", "ci_low", "ci_high"]]
    summary = auc[auc["classifier"] == "global"][["a", "b", "auc"]].reset_index(drop=True)
    for measure in ("followers", "mainstream", "homogeneity"):
        summary[[f"{measure}_a", f"{measure}_b"]] = (
            audiences[measure].to_numpy()[places].reshape(-1, 2)
        )
    for column in sizes.keys() & table.columns.keys():
        summary[column] = table.numbers(column, counts=True)[kept]
    report = _summarised(inquiry, audiences, auc, summary, skipped)
    report.inputs.append(table.name)
    return report


def _summarised(
    inquiry: Inquiry,
    audiences: pd.DataFrame,
    auc: pd.DataFrame,
    summary: pd.DataFrame,
    skipped: list[Any],
) -> Report:
    def both(measure: str) -> Array:
        return summary[[f"{measure}_a", f"{measure}_b"]].to_numpy(float)

    signs = pd.DataFrame(
        [
            {"score": score, **sign_test(both(score), both("followers"))}
            for score in ("mainstream", "homogeneity")
        ]
    )
    report = inquiry.report(f"Co-following: {len(summary):,} pairs of rivals", audiences)
    report.tables |= {"auc": auc, "summary": summary, "sign_tests": signs}
    report.headlines += [summary[["a", "b", "auc"]], signs]
    report.section("Telling the sides apart", _CLASSIFIERS)
    report.draw("auc", figures.pair_aucs(auc))
    report.section(
        "Mainstream and homogeneity",
        "Mainstream is an audience's cosine to the mean of all these audiences, corrected for "
        "the sizes of the samples. Homogeneity is the mean cosine of two of its users. The "
        "two-sided sign tests ask whether the rival with the higher score has more followers.",
    )
    report.show(summary)
    report.show(signs)
    if skipped:
        report.tables["skipped"] = pd.DataFrame(skipped, columns=["a", "b", "reason"])
        report.section("Skipped")
        report.show(report.tables["skipped"])
        report.headlines += [f"Skipped {a} and {b}: {why}" for a, b, why in skipped]
    return report
