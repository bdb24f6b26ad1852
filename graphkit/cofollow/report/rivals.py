"""The reports on one pair of rivals, and on a table of them."""

import pandas as pd

from graphkit.cofollow.classifiers import FOLDS, NEAREST
from graphkit.cofollow.report import figures
from graphkit.cofollow.report.opening import describe_samples, start_report
from graphkit.cofollow.rival_tables import RivalPairs, Rivals
from graphkit.core.report.report import Report
from graphkit.core.wording import counted, with_interval

_CLASSIFIERS = (
    "An AUC is the chance that a classifier puts two users, one of each side, in the right order: "
    f"0.5 is a coin's toss, and 1 is never wrong. It is a mean over {FOLDS} folds, with a 95% "
    "interval from ci low to ci high; weights are fitted on training users only.",
    "The global classifier is the difference of a user's cosines to the two sides' summed vectors, "
    f"knn the share of the {NEAREST} nearest users on one side, and logistic a regression as a "
    "baseline.",
)
_TELLING_FOUND = 3


def rivals_report(found: Rivals) -> Report:
    a, b = found.names
    report = start_report(f"Co-following: {a} and {b}", found.sampling)
    report.tables |= {
        "auc": found.auc,
        "auc_shuffled": found.auc_shuffled,
        "auc_without_top": found.auc_without_top,
        "auc_by_friends": found.auc_by_friends,
        "robustness": _robustness(found),
        "telling": found.telling,
        "user_scores": found.user_scores,
    }
    told = _told_from(f"those who follow {b} alone", found.auc)
    report.find(f"By their other friends, those who follow {a} alone {told}")
    report.section("Telling the sides apart", *_CLASSIFIERS)
    report.show(found.auc)
    report.show(found.auc_shuffled, "With the sides shuffled, which should give 0.5")
    report.draw("robustness", figures.robustness(found.auc_without_top, found.auc_by_friends))
    report.show(found.auc_without_top, "The global classifier without the most telling accounts")
    report.show(found.auc_by_friends, "By number of friends")
    _telling(report, found)
    _middle(report, found)
    describe_samples(report, found.sampling)
    return report


def _robustness(found: Rivals) -> pd.DataFrame:
    """Return the points of both panels of the figure, as one table."""
    removed = found.auc_without_top.assign(panel="without_top", classifier="global")
    table = pd.concat([removed, found.auc_by_friends.assign(panel="by_friends")], ignore_index=True)
    counts = dict.fromkeys(["removed", "fewest_friends", "most_friends", "users"], "Int64")
    return table[["panel", "classifier", *counts, "auc", "ci_low", "ci_high"]].astype(counts)


def _told_from(others: str, aucs: pd.DataFrame) -> str:
    first, *rest = aucs.to_dict("records")
    verb = "can" if (aucs["ci_low"] > 0.5).any() else "cannot clearly"
    return (
        f"{verb} be told from {others}. The {first['classifier']} classifier's AUC is "
        f"{with_interval(first, 'auc')}, where 0.5 is chance"
        + "".join(f"; {row['classifier']} gives {with_interval(row, 'auc')}" for row in rest)
        + "."
    )


def _telling(report: Report, found: Rivals) -> None:
    a, b = found.names
    report.section(
        "Telling accounts",
        "These accounts weigh most in the global classifier. The figure, and the columns marked "
        "alone, count only the sampled users who follow one rival and not the other. The columns "
        "marked all count every follower of a rival in the graph, also those who follow both, and "
        f"can be far higher. A is {a}, and B is {b}.",
    )
    report.draw("telling", figures.telling(found.telling, found.names))
    rates = {
        "follow_rate_a": "A_alone_pct",
        "follow_rate_b": "B_alone_pct",
        "follow_rate_all_a": "all_of_A_pct",
        "follow_rate_all_b": "all_of_B_pct",
    }
    sentences = []
    for side, rows in found.telling.groupby("side", sort=False):
        shown = rows[["name", "weight"]].join(100 * rows[list(rates)].rename(columns=rates))
        report.show(shown, f"Accounts that point to {side}, and who follows them")
        sentences.append(f"for {side} are {', '.join(rows['name'][:_TELLING_FOUND])}")
    if sentences:
        report.find(f"The most telling accounts {'; those '.join(sentences)}.")


def _middle(report: Report, found: Rivals) -> None:
    report.section("The middle", "Users who follow both took no part in the fits above.")
    report.draw("middle", figures.positions(found.user_scores, found.names))
    both = f"Those who follow both, {found.sampling.audiences['followers'].iloc[-1]:,} in all,"
    if found.auc_middle is None:
        report.find(f"{both} are too thin a sample for a classifier to look for them.")
    else:
        report.tables["auc_middle"] = found.auc_middle
        report.find(f"{both} {_told_from('the others', found.auc_middle)}")
        report.show(found.auc_middle, "How well they are told from those who follow one")


def pairs_report(found: RivalPairs) -> Report:
    auc, summary, signs = found.auc, found.summary, found.sign_tests
    title = f"Co-following: {counted(len(summary), 'pair')} of rivals"
    report = start_report(title, found.sampling)
    report.inputs.append(found.source)
    report.tables |= {"auc": auc, "summary": summary, "sign_tests": signs}
    report.find(_range_of(auc[auc["classifier"] == "global"]), *_sign_findings(signs))
    report.section("Telling the sides apart", *_CLASSIFIERS)
    report.draw("auc", *figures.pair_aucs(auc))
    report.show(auc)
    report.section(
        "Mainstream and homogeneity",
        "Mainstream is an audience's cosine to the mean of all these audiences, corrected for "
        "the sizes of the samples. Homogeneity is the mean cosine of two of its users. The "
        "two-sided sign tests ask whether the rival with the higher score has more followers.",
    )
    report.show(summary.drop(columns="auc"))
    report.show(signs, "Sign tests")
    describe_samples(report, found.sampling)
    if len(found.skipped):
        report.tables["skipped"] = found.skipped
        report.section("Pairs left out")
        report.show(found.skipped)
        report.find(*(f"Skipped {a} and {b}: {why}" for a, b, why in found.skipped.to_numpy()))
    return report


def _range_of(pairs: pd.DataFrame) -> str:
    ranked = pairs.sort_values("auc", kind="stable").to_dict("records")
    aucs = [f"{with_interval(row, 'auc')} for {row['a']} and {row['b']}" for row in ranked]
    found = f"from {aucs[0]}, to {aucs[-1]}" if len(aucs) > 1 else f"of {aucs[0]}"
    return f"Their other friends tell rivals' followers apart with an AUC {found}; 0.5 is chance."


def _sign_findings(signs: pd.DataFrame) -> list[str]:
    return [
        f"The rival with the higher {row['score']} score has more followers in "
        f"{row['higher_is_larger']:,} of {counted(row['pairs'], 'pair')} (p = {row['p']:.2g})."
        for row in signs.to_dict("records")
        if row["pairs"]
    ]
