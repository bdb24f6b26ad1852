"""The report of `leaning`: the landscape, its dependence on single anchors, and its validation."""

import numpy as np
import pandas as pd

from graphkit.options.analyses import ValidationOptions
from graphkit.reports.report import Report, settings_of
from graphkit.reports.style import FAINT, INK, Figure, leaning_map, panels, short, styled
from graphkit.stages.summaries import heavy_pruning
from graphkit.views.graph import GraphView
from graphkit.views.validation import PartyComparison, ScoreComparison, Validation

_POINTS = 30_000


def leaning_report(
    view: GraphView, validation: Validation | None, options: ValidationOptions
) -> Report:
    facts, chosen = view.facts("leaning"), view.chain.options("leaning")
    report = Report("Political leaning", {"options": chosen.as_record() | settings_of(options)})
    report.say(
        f"{facts['placed']:,} of {facts['nodes']:,} kept accounts of the {view.name} graph have a "
        f"leaning. The others have a confidence below {chosen.min_confidence:g}, or no "
        "vector. An account that is far from every anchor is not taken for a centrist."
    )
    if loss := heavy_pruning(view.facts("prune"), view.chain.options("prune")):
        report.say(f"Before that, {loss}.")
    if facts.get("median_se"):
        report.say(f"The median standard error of a leaning is {facts['median_se']:.3f}.")
    report.section("The landscape")
    report.draw("landscape", landscape(view))
    report.section(
        "Anchors",
        "Each row leaves one account out of its anchor, and gives how far the placed accounts then "
        "move, on the scale from -1 to 1. An anchor of one account cannot be tested so.",
    )
    report.tables["anchors"] = pd.DataFrame(
        [
            {"anchor": anchor["name"], "position": anchor["position"], **account}
            for anchor in facts["anchors"]
            for account in anchor["accounts"]
        ]
    )
    report.show(report.tables["anchors"])
    if validation:
        report.inputs += options.files
        _show_validation(report, validation, view.leaning_is_circular)
    return report


def _show_validation(report: Report, found: Validation, circular: bool) -> None:
    counts = (
        f"{found.tested:,} known accounts beside the anchors, of which {found.placed:,} have a "
        "leaning."
    )
    report.section("Validation", f"Rows: {found.rows}. That gives {counts}")
    if found.by_party:
        report.tables["parties"] = found.by_party.parties
        report.draw("validation", _by_party(found.by_party, circular))
    if found.by_score:
        report.draw("validation_scores", _against_scores(found.by_score))
    report.tables["validation"] = found.measures
    report.show(found.measures)
    if found.by_party:
        report.show(found.by_party.parties, "Parties")
    largest = found.measures.sort_values("accounts", ascending=False, kind="stable").head(8)
    report.headlines += [f"Validation on {counts}", largest]


@styled
def landscape(view: GraphView) -> Figure:
    leaning, confidence = (view.array("leaning", name) for name in ("leaning", "confidence"))
    anchors, placed = view.facts("leaning")["anchors"], np.flatnonzero(~np.isnan(leaning))
    circular, shown = (
        view.leaning_is_circular,
        np.random.default_rng(0).permutation(placed)[:_POINTS],
    )
    colours = leaning_map(circular)
    figure = Figure((8.6, 3.9), layout="constrained")
    left = figure.add_subplot(1, 2, 1, polar=circular)
    right = figure.add_subplot(1, 2, 2)
    turn = np.pi if circular else 1
    left.scatter(
        turn * leaning[shown],
        confidence[shown],
        min(14, 1 + 8000 / max(len(shown), 1)),
        colours((leaning[shown] + 1) / 2),
        linewidths=0,
        alpha=0.7,
        rasterized=True,
    )
    places = np.array([anchor["position"] for anchor in anchors])
    names = [short(anchor["name"], 16) for anchor in anchors]
    left.set_xticks(np.pi * (places % 2) if circular else places, names)
    if circular:
        left.set(theta_zero_location="N", theta_direction=-1, ylim=(0, 1.03), yticklabels=[])
        left.tick_params(axis="x", pad=8)
        left.set_title("Accounts; farther out is more confident")
    else:
        left.set(title="Accounts", ylabel="confidence", xlim=(-1.05, 1.05), ylim=(0, 1.03))
    counts, edges = np.histogram(leaning[placed], 50, (-1, 1))
    right.bar(edges[:-1], counts, 0.04, align="edge", color=colours((edges[:-1] + 1.02) / 2))
    right.set(xlabel="leaning, where -1 meets +1" if circular else "leaning", ylabel="accounts")
    right.set_xticks(np.linspace(-1, 1, 5))
    right.secondary_xaxis("top").set_xticks(places, names)
    return figure


@styled
def _by_party(compared: PartyComparison, circular: bool) -> Figure:
    accounts, parties = compared.accounts, compared.parties
    figure, (panel,) = panels(height=1 + 0.36 * len(parties))
    random = np.random.default_rng(0)
    for row, party in enumerate(parties.itertuples()):
        values = accounts["leaning"][accounts["party"] == party.party].dropna().to_numpy()[:3000]
        heights, colours = random.uniform(-0.3, 0.3, len(values)), leaning_map(circular)
        panel.scatter(values, row + heights, 10, colours((values + 1) / 2), linewidths=0, alpha=0.8)
        panel.vlines(party.centre, row - 0.4, row + 0.4, INK)
    labels = [f"{short(each.party)} ({each.placed:,})" for each in parties.itertuples()]
    panel.set_yticks(range(len(parties)), labels)
    panel.set(xlabel="leaning", xlim=(-1.05, 1.05), ylim=(len(parties) - 0.4, -0.6))
    panel.axvline(0, color=FAINT, zorder=0)
    return figure


@styled
def _against_scores(compared: ScoreComparison) -> Figure:
    scores, leaning = compared.scores[:_POINTS], compared.leaning[:_POINTS]
    figure, (panel,) = panels(height=4)
    panel.scatter(scores, leaning, 8, linewidths=0, alpha=0.5, rasterized=True)
    panel.set(xlabel=f"known {short(compared.name)}", ylabel="leaning")
    return figure
