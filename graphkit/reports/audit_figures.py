"""The figures of the audit's report."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import FuncFormatter, PercentFormatter

from graphkit.audit.amplification import ALL, LEVEL
from graphkit.reports.style import FAINT, INK, MUTED, SERIES, Figure, panels, short, styled

_MOST_GROUPS = 40


def _points(axes: Any, x: Any, rows: pd.DataFrame, colour: str, label: str | None = None) -> None:
    """Every estimate is drawn. One that stays significant after adjustment is filled."""
    y, found = rows["amplification_pct"].to_numpy(), (rows["p_adjusted"] < LEVEL).to_numpy()
    axes.vlines(x, rows["ci_low"], rows["ci_high"].clip(upper=1e6), colour, linewidth=1.2)
    axes.scatter(x, y, 24, np.where(found, colour, "white"), edgecolors=colour, zorder=3)
    if label:
        axes.plot([], [], "o", color=colour, label=short(label))


def _scale(axes: Any, rows: pd.DataFrame) -> None:
    """A few very wide intervals run off the panel, so as not to flatten the rest."""
    axes.axhline(0, color=INK, linewidth=1)
    axes.grid(axis="y")
    axes.yaxis.set_major_formatter(
        FuncFormatter(lambda value, _: f"{value:+,g}%" if value else "0")
    )
    values = rows["amplification_pct"]
    low = np.nanmin([0, values.min(), rows["ci_low"].min()])
    high = np.nanmax([0, values.max(), min(rows["ci_high"].max(), 2 * max(values.max(), 0) + 60)])
    margin = 0.06 * max(high - low, 1)
    axes.set_ylim(low - margin, high + margin)


@styled
def by_group(table: pd.DataFrame, titles: Mapping[str, str], numbered: bool = False) -> Figure:
    """A panel for each analysis in `titles`, and a colour for each segment."""
    figure, axes = panels(len(titles), height=3.4)
    for panel, (analysis, title) in zip(axes, titles.items(), strict=True):
        rows = table[(table["analysis"] == analysis) & table["amplification_pct"].notna()]
        overall = rows[rows["segment"] == ALL]
        groups = overall.nlargest(_MOST_GROUPS, "expected").sort_index()["group"].tolist()
        rows = rows[rows["group"].isin(groups)]
        segments = rows["segment"].unique()[: len(SERIES)]
        for number, segment in enumerate(segments):
            own = rows[rows["segment"] == segment]
            x = own["group"].map(groups.index) + 0.6 * ((number + 0.5) / len(segments) - 0.5)
            _points(panel, x, own, SERIES[number], segment if len(segments) > 1 else None)
        labels = [
            short(g.partition(":")[0][:2].replace("un", "?") if numbered else g) for g in groups
        ]
        slanted = {"rotation": 40, "ha": "right"} if sum(map(len, labels)) > 40 else {}
        panel.set_xticks(range(len(groups)), labels, **slanted)
        panel.set_xlim(-0.6, len(groups) - 0.4)
        some = " (largest groups)" if len(groups) < len(overall) else ""
        panel.set_title(short(title, 50) + some)
        _scale(panel, rows)
    if len(segments) > 1:
        figure.legend(*panel.get_legend_handles_labels(), loc="outside right upper")
    axes[0].set_ylabel("amplification")
    return figure


@styled
def by_leaning(table: pd.DataFrame) -> Figure:
    rows = table[(table["analysis"] == "leaning") & table["low"].notna()]
    segments = rows["segment"].unique()[: len(SERIES)]
    figure, axes = panels(len(segments), height=2.8)
    for panel, segment, colour in zip(axes, segments, SERIES, strict=False):
        own = rows[rows["segment"] == segment]
        _points(panel, (own["low"] + own["high"]) / 2, own, colour)
        name = "All participants" if segment == ALL else f"Participants: {short(segment)}"
        panel.set(title=name, xlabel="friends' leaning", xlim=(-1.05, 1.05))
        _scale(panel, own)
    axes[0].set_ylabel("amplification")
    return figure


@styled
def by_resolution(rows: pd.DataFrame, level_of: dict[str, float], title: str) -> Figure:
    figure, (panel,) = panels()
    order = list(level_of)
    for number, (group, own) in enumerate(rows.groupby("group", sort=False)):
        x = own["analysis"].map(order.index) + 0.16 * (number - 1)
        _points(panel, x, own, [*SERIES[:2], MUTED][number], group)
    panel.set_xticks(range(len(order)), [f"{level:,}" for level in level_of.values()])
    panel.set(xlabel=title, ylabel="amplification")
    panel.set_title("The friend's community and the participant's")
    figure.legend(loc="outside right upper")
    _scale(panel, rows)
    return figure


@styled
def lorenz(curves: pd.DataFrame, each: pd.DataFrame) -> Figure:
    figure, (left, right) = panels(2, height=3.6)
    left.plot([0, 1], [0, 1], color=FAINT)
    for name, dashes in (("published", "-"), ("seen", "-"), ("neutral", "--")):
        label = "seen in a neutral feed" if name == "neutral" else name
        left.plot(curves["share_of_friends"], curves[name], dashes, label=label)
    left.set(title="Mean Lorenz curves", xlabel="friends, from the least", ylabel="posts")
    for axis in (left.xaxis, left.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    left.legend()
    right.axline((0.7, 0.7), slope=1, color=FAINT)
    right.scatter(each["gini_neutral"], each["gini_seen"], 8, alpha=0.5, linewidths=0)
    right.set(title="Each participant's Gini", xlabel="in a neutral feed", ylabel="as seen")
    return figure
