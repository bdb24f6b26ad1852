"""The report of `leaning`: the landscape, its dependence on single anchors, and its validation."""

import pandas as pd

from graphkit.options.analyses import ValidationOptions
from graphkit.reports import leaning_figures as figures
from graphkit.reports.report import Report, settings_of
from graphkit.stages.summaries import heavy_pruning
from graphkit.views.anchors import anchor_accounts, doubtful_shift
from graphkit.views.graph import GraphView
from graphkit.views.origin import origin_of
from graphkit.views.validation import PartyComparison, Validation
from graphkit.wording import decimals, with_interval


def leaning_report(
    view: GraphView, validation: Validation | None, options: ValidationOptions
) -> Report:
    settings = {"options": view.chain.options("leaning").as_record() | settings_of(options)}
    report = Report("Political leaning", settings, origins=[origin_of(view.chain)])
    _landscape(report, view)
    _anchors(report, view)
    if validation:
        report.inputs += options.files
        _validation(report, validation, view)
    return report


def _landscape(report: Report, view: GraphView) -> None:
    facts, threshold = view.facts("leaning"), view.chain.options("leaning").min_confidence
    placed = f"{facts['placed']:,} of {facts['nodes']:,} kept accounts of the {view.name} graph"
    sentences = [f"{placed} have a leaning."]
    if facts["unsure"]:
        sentences.append(
            f"{facts['unsure']:,} have a confidence below {threshold:g}, and get none."
        )
    if facts.get("unconnected"):
        sentences.append(f"{facts['unconnected']:,} of those have no path to an anchor.")
    if facts["without_vectors"]:
        sentences.append(f"{facts['without_vectors']:,} have no vector.")
    if loss := heavy_pruning(view.facts("prune"), view.chain.options("prune")):
        sentences.append(f"Before that, {loss}.")
    report.find(" ".join(sentences))

    places = ", ".join(f"{each['name']} {each['position']:+.2f}" for each in facts["anchors"])
    scale = "a circle, where -1 meets +1" if view.leaning_is_circular else "an axis"
    sentences = [f"The anchors stand on {scale}: {places}."]
    if facts.get("median_se"):
        sentences.append(f"The median standard error of a leaning is {facts['median_se']:.3f}.")
    report.find(" ".join(sentences))
    if view.chain.by_earlier_method("leaning"):
        report.find("An earlier method made this leaning; `leaning --force` makes it anew.")

    report.section(
        "The landscape",
        "Confidence, from 0 to 1, says how far an account or its surroundings are like an anchor. "
        "An account that is far from every anchor is not taken for a centrist, and is not drawn.",
    )
    report.draw("landscape", figures.landscape(view))


def _anchors(report: Report, view: GraphView) -> None:
    table = report.tables["anchors"] = anchor_accounts(view)
    report.section(
        "Anchors",
        "Each row leaves one account out of its anchor, and places everyone again. A shift is how "
        "far an account then moves, on the scale from -1 to 1: half move by less than the median "
        "shift, and 95% by less than the shift 95. The share unplaced lose their leaning. An "
        "anchor of one account cannot be tested so. The leaning is the anchor account's own.",
        "An account is doubtful if it is more like another anchor than the rest of its own, if it "
        "has no leaning, or if it is one of three or more and its shift 95 is over "
        f"{doubtful_shift(view):.2f}, a quarter of the way to the next anchor.",
    )
    if (tested := table.dropna(subset="shift_95")).empty:
        report.find("No anchor account could be left out to test how much rests on it.")
    else:
        worst = tested.sort_values("shift_95").iloc[-1]
        report.find(
            "Leaving one anchor account out moves the median account by up to "
            f"{tested['median_shift'].max():.3f}. At worst, without {worst['account']}, 5% of "
            f"accounts move by over {worst['shift_95']:.3f}."
        )
    doubts = [
        f"{row.account}, of the anchor {row.anchor}, is doubtful: {row.doubt}."
        for row in table.dropna(subset="doubt").itertuples()
    ]
    if doubts:
        report.warn(" ".join(doubts))
    report.show(table.drop(columns="position"))


def _validation(report: Report, found: Validation, view: GraphView) -> None:
    report.tables["validation"] = measures = found.measures
    report.find(
        f"The validation uses {found.used:,} of the {found.used + sum(found.left_out.values()):,} "
        "rows of its table: known accounts with a leaning, beside the anchors."
    )
    report.section("Validation")
    if view.leaning_is_circular:
        report.say("Here the circle is cut at ±1, and read as an axis.")
    is_auc = measures["measure"] == "AUC"
    if found.by_party:
        _parties(report, found.by_party, measures[is_auc], view)
    if found.by_score:
        report.draw("validation_scores", figures.against_scores(found.by_score))
    if not is_auc.all():
        report.say("Spearman's correlation is 1 if two orders agree wholly, and 0 if by chance.")
        report.show(measures[~is_auc])
    for row in measures[~is_auc].itertuples():
        value = "cannot be computed" if pd.isna(row.value) else f"is {decimals(row.value)}"
        name = str(row.measure).replace("Spearman", "Spearman's correlation", 1)
        report.find(f"{name} {value}, over {row.accounts:,} accounts.")
    report.show_rows(
        pd.DataFrame({"kind": ["known, with a leaning"], "rows": [found.used]}),
        pd.DataFrame(found.left_out.items(), columns=["reason", "rows"]),
    )


def _parties(report: Report, found: PartyComparison, aucs: pd.DataFrame, view: GraphView) -> None:
    parties = report.tables["parties"] = found.parties
    order = "as they were given" if found.order_was_given else "as their AUCs order them"
    report.say(
        f"Parties run from the left, {order}; any that are not compared come last. A point is an "
        "account, and the black bar is its party's median leaning."
    )
    report.draw("validation", *figures.by_party(found, view))
    report.show(parties.drop(columns="centre"), "Parties")
    if aucs.empty:
        return
    report.say(
        "The AUC of two parties is the chance that an account of the right one stands to the right "
        "of an account of the left one. At 1 the two do not overlap, and 0.5 is a coin's toss."
    )
    report.show(aucs.drop(columns="measure").rename(columns={"value": "AUC"}), "Pairs of parties")
    compared = parties["party"][parties["party"].isin({*aucs["left"], *aucs["right"]})]
    worst = aucs.sort_values("value", kind="stable").iloc[0]
    lowest = with_interval(worst, "value")
    if len(aucs) == 1:
        apart = f"They are told apart with an AUC of {lowest}, where 0.5 is chance."
    else:
        apart = (
            f"Two parties are told apart with a median AUC of {decimals(aucs['value'].median())}, "
            f"where 0.5 is chance. The lowest is {lowest}, for {worst['left']} and "
            f"{worst['right']}."
        )
    report.find(f"From the left, {order}, the parties are {', '.join(compared)}. {apart}")
