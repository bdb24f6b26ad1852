"""Static figures of a study's communities."""

from typing import Any

import numpy as np
from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from graphkit.arrays import Array
from graphkit.reports.style import FAINT, INK, SERIES, Figure, count_axis, panels, styled
from graphkit.views.colours import community_palette, inherited_colours
from graphkit.views.labelling import Labelling
from graphkit.views.names import communities_at

_MOST_BANDS = 600


@styled
def resolution_curves(labelling: Labelling) -> Figure:
    table, method = labelling.table(), labelling.method
    levels = table[method.level]
    scale = "log" if levels.min() > 0 and method.level != "level" else "linear"
    titles = {"communities": "Communities", "unassigned": "Unassigned", "modularity": "Modularity"}
    titles |= {"ami": "Agreement across seeds (AMI)"} if "ami" in table else {}
    figure, axes = panels(len(titles), across=len(titles) % 2 + 2, height=2.6)
    for panel, (name, title) in zip(axes, titles.items(), strict=True):
        panel.plot(levels, table[name].astype(float), "o-", markersize=4)
        for level in levels[table["suggested"]]:
            panel.axvline(level, color=SERIES[1], linewidth=0.8, linestyle=":")
        panel.set(title=title, xscale=scale, xlabel=labelling.method.level_title)
        panel.set_ylim(0, 1.1 * np.nanmax([table[name].astype(float).max(), 0.01]))
        ticks = levels[:: -(-len(table) // 4)]
        panel.set_xticks(ticks, [f"{level:,}" for level in ticks])
        panel.minorticks_off()
    if table["suggested"].any():
        figure.footnote(f"Dotted lines mark the suggested {method.level}s.")
    count_axis(axes[0].yaxis)
    axes[1].yaxis.set_major_formatter(PercentFormatter(1))
    return figure


@styled
def flow_diagram(labelling: Labelling) -> Figure:
    """Each community lies across from its parent, so that few bands cross."""
    levels, palette = labelling.filled_levels[::-1], np.array([*community_palette(), FAINT])
    colours = {level: palette[own] for level, own in inherited_colours(labelling).items()}
    figure, (panel,) = panels(height=5.2)
    curve = np.linspace(0, 1, 24)
    eased, links, tops = curve**2 * (3 - 2 * curve), list(labelling.flows()), np.empty(0)
    any_weak, bands_left_out = False, 0
    for column, level in enumerate(levels):
        communities = communities_at(labelling, level, {})
        members = np.bincount(communities.labels.clip(0))
        weak = np.array(
            [number > 0 and communities.is_weak(number) for number in range(len(members))]
        )
        any_weak |= bool(weak.any())
        pull = np.arange(len(members), dtype=float)
        if column:
            sources, targets, counts = links[column - 1]
            pull = np.bincount(targets, counts * tops[sources] * (sources > 0), len(members))
            pull = pull / np.bincount(targets, counts * (sources > 0), len(members)).clip(1)
        pull[0] = np.inf
        order, leaving = np.argsort(pull, kind="stable"), tops.copy()
        tops = np.empty(len(members))
        tops[order] = np.cumsum(members[order]) - members[order]
        if column:
            arriving, widest = tops.copy(), np.argsort(-counts)[:_MOST_BANDS]
            bands_left_out += len(counts) - len(widest)
            for link in widest[np.lexsort((leaving[sources[widest]], tops[targets[widest]]))]:
                source, target, count = sources[link], targets[link], counts[link]
                top = leaving[source] + eased * (arriving[target] - leaving[source])
                panel.fill_between(
                    column - 0.94 + 0.88 * curve,
                    top,
                    top + count,
                    color=colours[level][target],
                    alpha=0.15 if weak[target] else 0.4,
                    linewidth=0,
                )
                leaving[source] += count
                arriving[target] += count
        _draw_bars(panel, column, tops, members, colours[level], weak)
    panel.set_xticks(range(len(levels)), [f"{level:,}" for level in levels])
    panel.set(xlabel=labelling.method.level_title, ylabel="accounts", ylim=(members.sum(), 0))
    panel.set_xlim(-0.2, len(levels) - 0.8)
    panel.set_title("How communities split; grey is unassigned")
    count_axis(panel.yaxis)
    footnotes = ["Hatched and starred: weak. Another run may not find these."] if any_weak else []
    if bands_left_out:
        footnotes.append(f"The {bands_left_out:,} thinnest bands are not drawn.")
    figure.footnote(*footnotes)
    return figure


def _draw_bars(
    panel: Any, column: int, tops: Array, members: Array, colours: Array, weak: Array
) -> None:
    """One collection for many bars, which is quick however many communities there are."""
    middles = (tops + members / 2)[weak]  # a thin bar shows no hatching, so it has a star too
    panel.plot(np.full(len(middles), column + 0.1), middles, "*", color=INK, markersize=5, mew=0)
    for chosen, hatch in ((~weak, None), (weak, "//////")):
        bars = [
            Rectangle((column - 0.06, top), 0.12, height)
            for top, height in zip(tops[chosen], members[chosen], strict=True)
        ]
        if bars:
            panel.add_collection(
                PatchCollection(
                    bars, hatch=hatch, facecolors=colours[chosen], edgecolors="white", linewidths=0
                )
            )
