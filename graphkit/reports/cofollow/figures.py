"""The figures of the co-following reports."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.transforms import Bbox

from graphkit.reports.style import FAINT, MUTED, SERIES, Figure, panels, short, styled

_NEAREST_SHOWN = 25


def _bars(panel: Any, x: Any, rows: pd.DataFrame, **style: Any) -> None:
    reach = [rows["auc"] - rows["ci_low"], rows["ci_high"] - rows["auc"]]
    panel.errorbar(x, rows["auc"], reach, fmt="o-", markersize=4, linewidth=1.2, **style)
    panel.axhline(0.5, color=MUTED, linewidth=0.8)
    panel.grid(axis="y")


@styled
def robustness(removed: pd.DataFrame, by_friends: pd.DataFrame) -> Figure:
    figure, (left, right) = panels(2, sharey=True)
    _bars(left, range(len(removed)), removed)
    left.set_xticks(range(len(removed)), removed["removed"])
    left.set(title="Without the most telling accounts", xlabel="accounts removed", ylabel="AUC")
    for number, (name, rows) in enumerate(by_friends.groupby("classifier", sort=False)):
        _bars(right, np.arange(len(rows)) + 0.08 * (number - 1), rows, label=name)
    ranges = [f"{row.fewest_friends}\N{EN DASH}{row.most_friends}" for row in rows.itertuples()]
    right.set_xticks(range(len(ranges)), ranges)
    right.set(title="By number of friends", xlabel="friends")
    right.legend()
    return figure


@styled
def telling(table: pd.DataFrame, names: list[str]) -> Figure:
    figure, axes = panels(2, height=4.6)
    for panel, side in zip(axes, names, strict=True):
        rows = table[table["side"] == side]
        y = np.arange(len(rows))
        panel.hlines(y, 100 * rows["follow_rate_a"], 100 * rows["follow_rate_b"], FAINT, zorder=0)
        for column, name, colour in zip("ab", names, SERIES, strict=False):
            panel.scatter(
                100 * rows[f"follow_rate_{column}"], y, 22, colour, label=f"of {short(name)}"
            )
        panel.set_yticks(y, map(short, rows["name"]))
        panel.set(title=f"Points to {short(side, 22)}", xlabel="followed by % of the followers")
        panel.invert_yaxis()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@styled
def positions(users: pd.DataFrame, names: list[str]) -> Figure:
    figure, (panel,) = panels()
    edges = np.histogram_bin_edges(users["score"], 40)
    labels = {"a": f"{short(names[0])} alone", "b": f"{short(names[1])} alone", "both": "both"}
    for (side, rows), colour in zip(users.groupby("follows"), SERIES, strict=False):
        shares = np.histogram(rows["score"], edges)[0] / len(rows)
        panel.stairs(shares, edges, color=colour, linewidth=1.6, label=f"follow {labels[side]}")
    panel.set(xlabel="global score", ylabel="share of the group", title="Where users stand")
    panel.legend()
    return figure


@styled
def pair_aucs(table: pd.DataFrame) -> Figure:
    pairs = table["a"].map(short) + " / " + table["b"].map(short)
    rows = table.groupby(["a", "b"], sort=False).ngroup()
    figure, (panel,) = panels(height=1.4 + 0.36 * rows.nunique())
    for number, (name, own) in enumerate(table.groupby("classifier", sort=False)):
        y = rows[own.index] + 0.2 * (number - 1)
        panel.hlines(y, own["ci_low"], own["ci_high"], SERIES[number])
        panel.scatter(own["auc"], y, 20, SERIES[number], label=name)
    panel.set_yticks(rows[own.index], pairs[own.index])
    panel.axvline(0.5, color=MUTED, linewidth=0.8)
    panel.set(xlabel="AUC", ylim=(rows.max() + 0.6, -0.6))
    figure.legend(loc="outside right upper")
    return figure


@styled
def audience_map(table: pd.DataFrame) -> Figure:
    figure, (panel,) = panels(height=6.6)
    groups = table["group"].fillna("(none)") if "group" in table else pd.Series("", table.index)
    for number, (group, rows) in enumerate(table.groupby(groups)):
        look = {"c": SERIES[number % len(SERIES)], "marker": "os^D"[number // len(SERIES) % 4]}
        panel.scatter(rows["x"], rows["y"], 34, label=f" {short(group)}", **look)
    if groups.nunique() > 1:
        figure.legend(loc="outside right upper")
    panel.set(xticks=[], yticks=[], title="Audiences, by classical MDS")
    panel.set_aspect("equal", "datalim")
    panel.margins(0.12)
    figure.draw_without_rendering()
    _name_points(panel, table.sort_values("followers", ascending=False))
    return figure


def _name_points(panel: Any, table: pd.DataFrame) -> None:
    """Each name takes the nearest free place around its point."""
    taken = [Bbox([spot - 4, spot + 4]) for spot in panel.transData.transform(table[["x", "y"]])]
    pixel = panel.figure.dpi / 72
    turns = np.radians([0, 180, 90, 270, 45, 135, 225, 315])
    for row in table.itertuples():
        name, spot = short(row.name, 20), panel.transData.transform((row.x, row.y))
        half = np.array([2.2 * len(name), 4.2]) * pixel
        for reach, turn in ((reach, turn) for reach in (5, 14, 24, 36, 52, 72) for turn in turns):
            direction = np.array([np.cos(turn), np.sin(turn)])
            shift = direction * reach * pixel + np.round(direction) * half
            box = Bbox([spot + shift - half, spot + shift + half])
            if not box.count_overlaps(taken) and all(
                panel.bbox.contains(*c) for c in box.corners()
            ):
                taken.append(box)
                line = (
                    {"arrowstyle": "-", "color": FAINT, "shrinkA": 0, "zorder": 0, "lw": 0.6}
                    if reach > 5
                    else None
                )
                panel.annotate(
                    name,
                    (row.x, row.y),
                    shift / pixel,
                    textcoords="offset points",
                    fontsize=7,
                    ha="center",
                    va="center",
                    arrowprops=line,
                )
                break


@styled
def most_similar(table: pd.DataFrame, name: str) -> Figure:
    rows = table.head(_NEAREST_SHOWN)
    figure, (panel,) = panels(height=1.2 + 0.2 * len(rows))
    panel.scatter(rows["similarity"], range(len(rows)), 24)
    panel.set_yticks(range(len(rows)), map(short, rows["name"]))
    panel.set(title=f"Audiences most like that of {short(name)}", xlabel="similarity")
    panel.grid(axis="y")
    panel.invert_yaxis()
    return figure
