"""The audit's report: what is said, drawn and shown for each analysis."""

from typing import Any

import pandas as pd

from graphkit.audit.amplification import ALL, LEVEL
from graphkit.audit.analyses import Audit
from graphkit.audit.inequality import NEUTRAL_DRAWS
from graphkit.audit.inputs import ENGAGEMENTS
from graphkit.audit.paper import DRAWS_PER_SUBSET, SUBSETS
from graphkit.audit.plan import Labels
from graphkit.options.analyses import AuditOptions
from graphkit.reports import audit_figures as figures
from graphkit.reports.report import Report, settings_of

_HEADLINES = 12


def audit_report(found: Audit, study: dict[str, Any] | None) -> Report:
    """`study` is the provenance of the labels, if there are any."""
    options, tables = found.options, found.tables
    settings = {"options": settings_of(options), "split": found.split, "study": study}
    report = Report("Feed audit", settings, tables)
    covered = tables["coverage"].set_index("measure")["value"]
    counted = (
        f"{covered['impressions counted']:,.0f} impressions of "
        f"{covered['participants with a counted impression']:,.0f} participants, who follow "
        f"{covered['distinct friends fetched']:,.0f} fetched accounts."
    )
    report.say(
        f"{counted} Amplification is how much more often a group's posts were seen than their "
        "share of what friends published. Bars are 95% intervals, and a filled point is "
        "significant after adjustment.",
        "There is no control feed, so this shows over-representation against supply, and not its "
        "cause. Even a chronological feed is not neutral when reading and posting hours differ.",
    )
    if options.method == "paper":
        report.say(
            "The intervals and tests are the paper's, which are uncalibrated: they find effects in "
            "neutral feeds."
        )
    report.headlines = [counted, *_findings(tables["amplification"])]
    if options.by:
        analysis = tables["amplification"]["analysis"].iloc[0]
        report.section(f"By {analysis}")
        report.draw("by_group", figures.by_group(tables["amplification"], {analysis: analysis}))
        _details(report, [analysis])
    else:
        _accounts(report, found.labels)
        _posts(report, found.split)
        _beyond_amplification(report)
    if "placebo" in tables:
        report.section(
            "Placebo",
            f"The same tests on {options.placebo_runs} neutral feeds, in which each participant "
            f"sees as many posts, drawn evenly. A calibrated test finds {LEVEL:.0%} or fewer.",
        )
        report.show(tables["placebo"])
        report.headlines += ["On neutral feeds:", tables["placebo"]]
    report.section("Coverage")
    report.show(tables["coverage"])
    report.section("Rows left out")
    report.show(tables["ledger"])
    if len(tables["skipped"]):
        report.section("Skipped")
        report.show(tables["skipped"])
        report.headlines += [f"Skipped {a}: {why}." for a, why in tables["skipped"].to_numpy()]
    report.section("Methods", _methods(options, study or {}))
    return report


def _findings(table: pd.DataFrame) -> list[str | pd.DataFrame]:
    overall = table[table["segment"] == ALL]
    columns = ["analysis", "group", "amplification_pct", "ci_low", "ci_high", "p_adjusted"]
    if len(overall) <= _HEADLINES:
        return [overall[columns]] if len(overall) else []
    found = overall[overall["p_adjusted"] < LEVEL]
    count = f"{len(found):,} of {len(overall):,} groups differ from their share of the supply"
    strongest = found.loc[found["amplification_pct"].abs().groupby(found["analysis"]).idxmax()]
    if strongest.empty:
        return [f"{count}."]
    return [f"{count}. The largest difference of each analysis:", strongest.sort_index()[columns]]


def _present(report: Report, titles: dict[str, str]) -> dict[str, str]:
    analyses = set(report.tables["amplification"]["analysis"])
    return {name: title for name, title in titles.items() if name in analyses}


def _details(report: Report, analyses: Any) -> None:
    for name, label in (("amplification", "Estimates"), ("differences", "Differences")):
        if name in report.tables:
            rows = report.tables[name][report.tables[name]["analysis"].isin(analyses)]
            report.show(rows.drop(columns=["low", "high"], errors="ignore"), label)


def _accounts(report: Report, labels: Labels) -> None:
    table = report.tables["amplification"]
    if titles := _present(report, {"followers": "Followers", "activity": "Posts a week"}):
        report.section("Size and activity", "Friends in deciles. Equal values share a decile.")
        report.draw("size_and_activity", figures.by_group(table, titles))
        _details(report, titles)
    if _present(report, {"leaning": ""}):
        report.section("Leaning", "Friends in windows 0.2 wide, which overlap by half.")
        report.draw("leaning", figures.by_leaning(table))
        _details(report, ["leaning"])
    communities = table[table["analysis"].isin(labels.levels)]
    if len(communities):
        report.section("Communities", "A pair is unassigned if either account has no community.")
        report.draw(
            "communities", figures.by_resolution(communities, labels.levels, labels.level_title)
        )
        _details(report, communities["analysis"])


def _posts(report: Report, split: str | None) -> None:
    table = report.tables["amplification"]
    if titles := _present(report, {"toxicity": "Toxicity", "sentiment": "Sentiment"}):
        report.section("Toxicity and sentiment")
        if split:
            report.say(f"Period 2 holds the posts from {split} UTC.")
        report.draw("toxicity_and_sentiment", figures.by_group(table, titles))
        _details(report, titles)
        report.show(report.tables["spread"], "Spread over participants")
    kinds = {f"engagement_{kind}": f"{kind.capitalize()} per view" for kind in ENGAGEMENTS}
    if titles := _present(report, kinds):
        report.section(
            "Engagement",
            "Posts with none (0), then twelve bins of the rate; ? is unknown. This is descriptive "
            "only: being shown causes engagement, so even a random feed can give such curves.",
        )
        report.draw("engagement", figures.by_group(table, titles, numbered=True))
        _details(report, titles)


def _beyond_amplification(report: Report) -> None:
    tables = report.tables
    report.section(
        "Inequality",
        "A short feed is unequal by chance. The excess is what was seen, less the mean of "
        f"{NEUTRAL_DRAWS} neutral feeds of the same length. Unseen friends count as zeros.",
    )
    report.draw("lorenz", figures.lorenz(tables["lorenz"], tables["measures_by_participant"]))
    _summary(report, tables["inequality"])
    if "out_of_network" in tables:
        report.section(
            "Out of network",
            "The authors of posts from outside a participant's friends, against those of friends' "
            "posts as published and as seen. The Wasserstein ratio is how many times farther the "
            "first are from the published than the last are. Means of ratios are geometric.",
        )
        _summary(report, tables["out_of_network"])


def _summary(report: Report, table: pd.DataFrame) -> None:
    table = table.assign(measure=table["measure"].str.replace("_", " "))
    report.show(table[table["segment"] == ALL].drop(columns="segment"))
    report.show(table[table["segment"] != ALL], "By segment")


def _methods(options: AuditOptions, study: dict[str, Any]) -> str:
    estimator = (
        "Amplification is the mean of participants' ratios of observed to expected impressions, "
        f"less one. Intervals come from {SUBSETS * DRAWS_PER_SUBSET} bootstrap draws of friends "
        "and participants, and p from a Mann-Whitney test against random subsets, as Bouchaud, "
        "Chavalarias and Panahi describe; this test is uncalibrated. Differences between segments "
        "and periods are of pooled ratios, by the jackknife."
        if options.method == "paper"
        else "Amplification is the ratio of observed to expected impressions, summed over "
        "participants, less one. Intervals and tests come from a jackknife over participants, "
        "authors and their pairs, on the log of the ratio, with Student's t. The estimator and the "
        "jackknife are graphkit's; for one participant the ratio is that of Bouchaud, Chavalarias "
        "and Panahi."
    )
    window = (
        "from their first to their last impression"
        if options.windows == "seen"
        else "between observed_from and observed_to, where given"
    )
    sentences = [
        "Only friends' original posts were counted, each once for a participant. A group's "
        "expected impressions are a participant's impressions times its share of what their "
        f"fetched friends published. {estimator} P values were adjusted within each analysis by "
        "Benjamini and Hochberg's method.",
        f"Posts were kept from {options.from_ or 'the first'} to {options.to or 'the last'}, and "
        f"for each participant {window}; times are UTC.",
        f"The one grouping was by {options.by}."
        if options.by
        else f"A post is toxic from a score of {options.toxic_from:g}. Intervals for inequality "
        "and for out-of-network posts come from resampling participants only.",
    ]
    if options.drop_unlisted:
        sentences.append("Impressions that outnumber a friend's listed posts were left out.")
    if options.ids:
        sentences.append(f"Ids were treated as {options.ids}.")
    sentences.append(f"The seed was {options.seed}.")
    for graph, stages in study.items():
        if "embed" in stages:
            pruned, embedded = (stages[name]["options"] for name in ("prune", "embed"))
            sentences.append(
                f"The {graph} graph was pruned at degree {pruned['min_degree']} and embedded by "
                f"node2vec (p = {embedded['p']:g}, q = {embedded['q']:g}, {embedded['dim']} "
                f"dimensions, seed {embedded['seed']})."
            )
        if "leaning" in stages:
            chosen = stages["leaning"]["options"]
            sentences.append(
                f"Leaning in it is among the anchors {', '.join(n for n, _ in chosen['anchors'])}, "
                f"from a confidence of {chosen['min_confidence']:g}."
            )
    return " ".join(sentences)
