"""The reports on one pair of rivals, and on a table of them."""

from graphkit.cofollow.classifiers import FOLDS, NEAREST
from graphkit.reports.cofollow import figures
from graphkit.reports.cofollow.opening import start_report
from graphkit.reports.report import Report
from graphkit.views.cofollow.rivals import RivalPairs, Rivals

_CLASSIFIERS = (
    "The global classifier is the difference of a user's cosines to the two sides' summed vectors, "
    f"knn the share of the {NEAREST} nearest users on one side, and logistic a regression as a "
    f"baseline. AUCs are means over {FOLDS} folds, with 95% intervals; weights are fitted on "
    "training users only."
)


def rivals_report(found: Rivals) -> Report:
    names, middle = found.names, found.auc_middle
    report = start_report(f"Co-following: {names[0]} and {names[1]}", found.sampling)
    report.tables |= {
        "auc": found.auc,
        "auc_shuffled": found.auc_shuffled,
        "auc_without_top": found.auc_without_top,
        "auc_by_friends": found.auc_by_friends,
        "telling": found.telling,
        "user_scores": found.user_scores,
    }
    report.headlines.append(found.auc)
    report.section("Telling the sides apart", _CLASSIFIERS)
    report.show(found.auc)
    report.show(found.auc_shuffled, "With the sides shuffled, which should give 0.5")
    report.draw("robustness", figures.robustness(found.auc_without_top, found.auc_by_friends))
    report.section("Telling accounts")
    report.draw("telling", figures.telling(found.telling, names))
    report.section("The middle", "Users who follow both took no part in the fits above.")
    report.draw("middle", figures.positions(found.user_scores, names))
    if middle is None:
        report.say("Too few usable users follow both for a classifier to look for them.")
    else:
        report.tables["auc_middle"] = middle
        report.say("How well they are told from those who follow one:")
        report.show(middle)
    return report


def pairs_report(found: RivalPairs) -> Report:
    auc, summary, signs = found.auc, found.summary, found.sign_tests
    report = start_report(f"Co-following: {len(summary):,} pairs of rivals", found.sampling)
    report.inputs.append(found.source)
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
    if len(found.skipped):
        report.tables["skipped"] = found.skipped
        report.section("Skipped")
        report.show(found.skipped)
        report.headlines += [
            f"Skipped {a} and {b}: {why}" for a, b, why in found.skipped.to_numpy()
        ]
    return report
