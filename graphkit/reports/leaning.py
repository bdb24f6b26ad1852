"""The report of `leaning`: the landscape, its dependence on single anchors, and its validation."""

from typing import Any

import numpy as np
import pandas as pd

from graphkit.arrays import Array
from graphkit.errors import InputError
from graphkit.leaning.validation import compare_parties, spearman
from graphkit.options.analyses import ValidationOptions
from graphkit.reports.report import Report, settings_of
from graphkit.reports.style import FAINT, INK, Figure, leaning_map, panels, short, styled
from graphkit.views.accounts import Matched, match_table
from graphkit.views.graph import GraphView

_POINTS = 30_000
_KNOWN = {"party": "label side group partyname", "score": "leaning ideology position lrgen"}


Known = tuple[Matched, dict[str, Any]]  # a table, and the columns to compare with, by account


def leaning_report(view: GraphView, known: Known | None, options: ValidationOptions) -> Report:
    facts, record = view.facts("leaning"), view.current["leaning"].record
    report = Report("Political leaning", {"options": record.options | settings_of(options)})
    report.say(
        f"{facts['placed']:,} of {facts['nodes']:,} kept accounts of the {view.name} graph have a "
        f"leaning. The others have a confidence below {record.options['min_confidence']:g}, or no "
        "vector. An account that is far from every anchor is not taken for a centrist."
    )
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
    if known:
        report.inputs += options.files
        _validate(report, view, known, options)
    return report


def read_known(view: GraphView, options: ValidationOptions) -> Known | None:
    if options.validate is None:
        if options.column or options.order:
            raise InputError("--column and --order are about a table. Give it as --validate.")
        return None
    known = match_table(
        view, options.validate, options.encoding, {} if options.column else _KNOWN, strict=True
    )
    table = known.table
    others = [name for name in table.columns if name not in ("account", "handle")]
    usual = [n for n in _KNOWN if n in table and table.labels(n).null_count < len(table)]
    names = [table.require(options.column)] if options.column else usual or others
    if not names or (len(names) > 1 and not usual):
        raise InputError(f"Say which column of {table.name} to compare with, by --column.")
    # The first column holds parties if it is named so, or if they are given an order.
    first = names[0]
    if first == "party" or options.order:
        values = {first: known.column("labels", first)}
    else:
        values = {first: known.column("values", first, first == "score")}
    if names[1:] and isinstance(scores := known.column("values", "score", True), np.ndarray):
        values["score"] = scores
    return known, values


def _validate(report: Report, view: GraphView, read: Known, options: ValidationOptions) -> None:
    known, columns = read
    leaning, circular = view.array("leaning", "leaning"), len(view.facts("leaning")["anchors"]) > 2
    tested = known.rows >= 0
    tested[view.array("leaning", "anchor_accounts")] = False
    placed = tested & ~np.isnan(leaning)
    counts = (
        f"{tested.sum():,} known accounts beside the anchors, of which {placed.sum():,} have a "
        "leaning."
    )
    report.section("Validation", f"Rows: {known.summary}. That gives {counts}")
    report.headlines.append(f"Validation on {counts}")
    measures, figures = [], {}
    for name, values in columns.items():
        if isinstance(values, np.ndarray):
            both = placed & ~np.isnan(values)
            measures.append(spearman(name, values[both], leaning[both]))
            figures["validation_scores"] = _against_scores(name, values[both], leaning[both])
            continue
        accounts = pd.DataFrame(
            {"party": values.filter(tested).to_pandas(), "leaning": leaning[tested]}
        )
        parties, found = compare_parties(accounts.dropna(subset="party"), options.order, circular)
        report.tables["parties"] = parties
        measures += found
        figures["validation"] = _by_party(accounts, parties, circular)
    table = pd.DataFrame(measures, columns=["measure", "left", "right", "accounts", "value"])
    report.tables["validation"] = table
    for name, figure in figures.items():
        report.draw(name, figure)
    report.show(table)
    report.show(report.tables.get("parties", pd.DataFrame()), "Parties")
    report.headlines.append(table.sort_values("accounts", ascending=False, kind="stable").head(8))


@styled
def landscape(view: GraphView) -> Figure:
    leaning, confidence = (view.array("leaning", name) for name in ("leaning", "confidence"))
    anchors, placed = view.facts("leaning")["anchors"], np.flatnonzero(~np.isnan(leaning))
    circular, shown = len(anchors) > 2, np.random.default_rng(0).permutation(placed)[:_POINTS]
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
    right.set(xlabel="leaning" + ", where -1 meets +1" * circular, ylabel="accounts")
    right.set_xticks(np.linspace(-1, 1, 5))
    right.secondary_xaxis("top").set_xticks(places, names)
    return figure


@styled
def _by_party(accounts: pd.DataFrame, parties: pd.DataFrame, circular: bool) -> Figure:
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
def _against_scores(name: str, scores: Array, leaning: Array) -> Figure:
    figure, (panel,) = panels(height=4)
    panel.scatter(scores[:_POINTS], leaning[:_POINTS], 8, linewidths=0, alpha=0.5, rasterized=True)
    panel.set(xlabel=f"known {short(name)}", ylabel="leaning")
    return figure
